import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd import workers
from rulewsd.cli import COMMANDS, main

RULES = 'WORD "bank"\n  IF NEAR "river" THEN shore\n  OTHERWISE firm\n'
TAG = [sys.executable, "-m", "rulewsd", "tag"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("senses.rules").write_text(RULES)


def tag(*arguments, input=None, status=0):
    result = CliRunner().invoke(main, ["tag", *arguments], input=input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_text_comes_back_untouched_but_for_the_marks():
    text = "A  river\r\nBank.\r\n\r\n\r\nTwo banks [1], café."
    marked = "A  river\r\n[Bank|shore].\r\n\r\n\r\nTwo [banks|firm] [1], café."
    assert tag(input=text.encode()).stdout_bytes.decode() == marked
    assert tag(input=marked.replace("shore", "firm").encode()).stdout_bytes.decode() == marked


def test_lines_are_their_own_context_on_request():
    assert tag("--lines", input="river\nbank\n").stdout == "river\n[bank|firm]\n"


def test_jsonl_names_the_deciding_rule_and_the_place_in_the_source():
    (row,) = map(json.loads, tag("--format", "jsonl", input="Hi.\n\nSo. A river bank.").stdout.splitlines())
    wanted = {"word": "bank", "text": "A river bank.", "start": 8, "end": 12, "source_start": 17}
    wanted |= {"sense": "shore", "decided_by": "rule", "line": 2, "rule": 'IF NEAR "river" THEN shore'}
    assert {name: row[name] for name in wanted} == wanted


def test_records_keep_their_fields_and_those_with_no_block_are_counted():
    records = jsonl(
        {
            "id": "a",
            "word": "bank",
            "text": "bank or bank",
            "start": 8,
            "end": 12,
            "sense": "shore",
            "year": 1,
        },
        {"id": "b", "word": "line", "text": "a line"},
    )
    result = tag("--format", "jsonl", input=records)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["sense"], first["gold"], first["year"], second["sense"]) == ("firm", "shore", 1, None)
    assert "1 occurrence got no sense, as there are no rules for `line`" in result.stderr
    assert tag("--format", "key", input=records).stdout == "a firm\n"


def test_conllu_brings_its_own_parse():
    Path("senses.rules").write_text('WORD "bank"\nIF head = "rob" THEN firm\n')
    rows = "1\tRob\trob\tVERB\t_\t_\t0\troot\t_\t_\n2\tbanks\tbank\tNOUN\t_\t_\t1\tobj\t_\t"
    assert tag("--format", "conllu", input=f"{rows}_\n\n").stdout == f"{rows}Sense=firm\n\n"
    assert "senses.rules:2: error: `head` needs a parse" in tag(input="Rob banks", status=2).stderr


def test_files_do_not_run_together():
    Path("a.txt").write_text("river")
    Path("b.txt").write_text("bank")
    assert tag("a.txt", "b.txt").stdout == "river\n\n[bank|firm]"


def test_the_output_file_sets_the_format_and_survives_a_failure():
    tag("-o", "out.csv", input="A bank.")
    assert "missing.txt" in tag("-o", "out.csv", "missing.txt", status=2).stderr
    assert [row["sense"] for row in csv.DictReader(io.StringIO(Path("out.csv").read_text()))] == ["firm"]


def test_the_output_never_replaces_the_rules():
    tag("-o", "./senses.rules", input="A bank.", status=2)
    assert Path("senses.rules").read_text() == RULES


@pytest.mark.parametrize("format", ["key", "csv", "text"])
def test_good_records_are_answered_before_a_bad_one_is_reported(format):
    result = tag("--format", format, input=jsonl({"word": "bank", "text": "a bank"}) + "{oops\n", status=2)
    assert "firm" in result.stdout
    assert "<stdin>:2" in result.stderr


def test_text_in_another_language_draws_a_warning():
    text = "Die Bank ist nicht in der Stadt, und das Geld ist mit dem Mann auf eine Insel gereist. " * 3
    assert "seems to be in the language `de`" in tag(input=text).stderr
    with pytest.warns(UserWarning, match="`de`"):
        rulewsd.tag(text)


@pytest.mark.parametrize("format", ["text", "csv"])
def test_any_number_of_jobs_gives_the_same_bytes(format, monkeypatch):
    Path("long.txt").write_text("".join(f"Bank {n} by a {'river' * (n % 2)}.\n\n" for n in range(1500)))
    monkeypatch.setattr(workers, "LARGEST_BATCH", 1 << 14)
    monkeypatch.setattr(workers, "WORTH_SHARING", 0)
    alone = tag("long.txt", "long.txt", "--format", format, "--jobs", "1").stdout_bytes
    assert alone.count(b"firm") == 1500 * (2 if b"tagged_as" in alone else 1)
    assert tag("long.txt", "long.txt", "--format", format, "--jobs", "2").stdout_bytes == alone


def test_a_pipe_is_answered_line_by_line():
    with subprocess.Popen([*TAG, "--lines"], **PIPES) as process:
        for line, answer in ((b"A bank.\n", b"A [bank|firm].\n"), (b"river bank\n", b"river [bank|shore]\n")):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == answer


def test_a_closed_pipe_ends_the_run_quietly():
    Path("long.txt").write_text("A bank.\n\n" * 50_000)
    with subprocess.Popen([*TAG, "long.txt"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_the_function_takes_text_paths_and_dicts():
    Path("a.txt").write_text("A river bank.")
    Path("b.jsonl").write_text(jsonl({"text": "A river [bank]."}))
    for data in (
        "A river bank.",
        Path("a.txt"),
        Path("b.jsonl"),
        [{"word": "bank", "text": "A river bank."}],
    ):
        assert [(d.sense, d.start, d.end) for d in rulewsd.tag(data)] == [("shore", 8, 12)]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(name):
    assert f"rulewsd {name}" in CliRunner().invoke(main, [name, "--help"]).stdout.partition("Examples:")[2]


def test_commands_complete_in_a_shell():
    asked = {"_RULEWSD_COMPLETE": "bash_complete", "COMP_WORDS": "rulewsd ta", "COMP_CWORD": "1"}
    assert CliRunner().invoke(main, env=asked, prog_name="rulewsd").stdout == "plain,tag\n"


def test_a_long_paragraph_among_short_ones_has_every_mark_once(monkeypatch):
    """Workers write whole paragraphs, and leave the parts of a long one to be joined."""
    Path("senses.rules").write_text('WORD "river bank"\nOTHERWISE shore\n')
    text = "A river bank.\n\n" * 3 + "the river bank " * 10_000 + "\n\nA river bank.\n\nA river bank."
    Path("long.txt").write_text(text)
    monkeypatch.setattr(workers, "WORTH_SHARING", 0)
    assert tag("long.txt", "--jobs", "2").stdout == text.replace("river bank", "[river bank|shore]")


def test_named_columns_leave_the_others_as_they_are():
    Path("a.csv").write_text(
        "abbr,term,context,said,label,sense,right\nbank,Fall,ward 5,A bank.,urgent,?,firm\n"
    )
    named = ["--word-column", "abbr", "--text-column", "said", "--sense-column", "right"]
    row = json.loads(tag("a.csv", "--format", "jsonl", *named).stdout)
    kept = {"abbr": "bank", "term": "Fall", "context": "ward 5", "said": "A bank.", "label": "urgent"}
    assert row.items() >= (kept | {"input_sense": "?", "gold": "firm", "sense": "firm"}).items()


def test_a_table_to_tag_is_not_asked_for_senses():
    Path("a.csv").write_text("Satz,Wort\nA bank.,bank\n")
    assert "--word-column" in tag("a.csv", "--text-column", "Satz", status=2).stderr


@pytest.mark.parametrize("name", ["out.xlsx", "out.TSV", "out.json", "out.csv.gz"])
def test_an_ending_that_promises_another_format_is_refused(name):
    assert "end the name in .csv" in tag("-o", name, input="A bank.", status=2).stderr
    assert not Path(name).exists()
    tag("-o", name, "--format", "text", input="A bank.")
    assert Path(name).read_text() == "A [bank|firm]."


@pytest.mark.parametrize("header", ["id,word,text\n7,", "word,text\n"])
def test_a_written_key_labels_the_same_records(header):
    Path("senses.rules").write_text('WORD "bank"\n  OTHERWISE "river side"\n')
    Path("a.csv").write_text(f"{header}bank,A bank.\n")
    tag("a.csv", "-o", "a.key")
    assert rulewsd.eval("a.csv", key="a.key").accuracy == 1


def test_the_function_takes_the_options_of_reading():
    Path("a.dat").write_text("id,Wort,Satz\n7,bank,A river bank.\n")
    Path("a.key").write_text("7 firm\n")
    reading = {"key": "a.key", "columns": {"word": "Wort", "text": "Satz"}}
    rows = [{"id": "7", "Wort": "bank", "Satz": "A river bank."}]
    for (one,) in (rulewsd.tag(Path("a.dat"), input_format="csv", **reading), rulewsd.tag(rows, **reading)):
        assert (one.sense, one.record.senses) == ("shore", ("firm",))


def test_the_function_warns_of_what_reading_a_file_found():
    Path("a.jsonl").write_text(jsonl({"word": "bank", "text": "Café bank.", "start": 6, "end": 10}))
    with pytest.warns(UserWarning, match="offsets"):
        rulewsd.tag(Path("a.jsonl"))


def test_the_function_does_not_take_texts_for_file_names():
    with pytest.raises(rulewsd.RulewsdError, match="tag_texts"):
        rulewsd.tag(["A bank.", "A river bank."])


def test_a_data_frame_is_its_rows():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"word": "bank", "text": ["A river bank.", "A bank."], "sense": "shore"})
    assert [one.sense for one in rulewsd.tag(frame)] == ["shore", "firm"]
    assert rulewsd.eval(frame).accuracy == 0.5
    assert not rulewsd.diff("senses.rules", "senses.rules", frame).worse


@pytest.mark.parametrize("name", ["export", "review"])
def test_a_command_that_has_no_layers_refuses_them(name):
    result = CliRunner().invoke(main, [name, "-r", "other.rules", "-r", "senses.rules"])
    assert (result.exit_code, "one rule file" in result.stderr) == (2, True)


def test_the_output_never_replaces_other_rules_or_a_file_of_a_folder():
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("A bank.")
    Path("mine.rules").write_text(RULES)
    assert "name rules with -r" in tag("notes", "-o", "mine.rules", status=2).stderr
    assert "being read" in tag("notes", "-o", "notes/a.txt", status=2).stderr
    assert (Path("mine.rules").read_text(), Path("notes/a.txt").read_text()) == (RULES, "A bank.")


def test_data_in_the_place_of_rules_is_named_as_such(examples):
    assert "data, not a rule file" in tag("-r", str(examples / "corpus.csv"), input="", status=2).stderr


@pytest.mark.parametrize(("text", "noted"), [("A bank.", False), ("A bank.\n\nA [bank|shore].", True)])
def test_learning_from_the_output_points_to_gold_only_if_there_is_any(text, noted):
    tag("-o", "out.csv", input=text)
    assert any("`gold`" in note.message for note in rulewsd.learn("out.csv", None).notes) == noted


def test_a_sheet_of_sentences_gives_a_record_for_each_target():
    Path("notes.csv").write_text(
        "id,ward,text\n1,A,The bank [sic] and the banks.\n2,B,Nothing.\n3,C,One bank and a river [bank].\n"
    )
    result = tag("notes.csv", "--format", "jsonl")
    found = [
        (one["id"], one["ward"], one["start"], one["sense"])
        for one in map(json.loads, result.stdout.splitlines())
    ]
    assert found == [("1", "A", 4, "firm"), ("1", "A", 23, "firm"), ("3", "C", 21, "shore")]
    assert "none of the rules' words" in result.stderr
    assert [one.sense for one in rulewsd.tag([{"text": "A river bank."}])] == ["shore"]


def test_a_tagger_takes_one_text_whole_and_names_what_is_no_record():
    tagger = rulewsd.Tagger()
    assert [[one.sense for one in own] for own in tagger.tag_texts("A river bank.")] == [["shore"]]
    with pytest.raises(rulewsd.RulewsdError, match="a dict is not a `Record`"):
        list(tagger.tag_records([{"text": "A river bank."}]))


def test_with_no_rule_file_it_says_how_to_make_one(tmp_path, monkeypatch):
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    result = CliRunner().invoke(main, ["tag"], input="A bank.")
    assert (result.exit_code, "rulewsd learn DATA" in result.stderr) == (2, True)


def test_a_definition_in_running_text_is_named_as_the_rule():
    Path("senses.rules").write_text('WORD "MS"\nSENSE multiple_sclerosis\nSENSE other\nOTHERWISE other\n')
    (row,) = map(json.loads, tag("--format", "jsonl", input="Multiple sclerosis (MS).").stdout.splitlines())
    assert (row["sense"], row["rule"]) == ("multiple_sclerosis", "defined as multiple sclerosis")
