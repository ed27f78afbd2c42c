import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.corpus import Record, Tagged, Writer, open_input, read
from rulewsd.corpus.marks import Mark, marked, unmark
from rulewsd.errors import RulewsdError

CONLLU = """# sent_id = s1\r
1\tBanks\tbank\tNOUN\t_\t_\t4\tnsubj\t_\tSense=shore|Note=x\r
2-3\tdidn't\t_\t_\t_\t_\t_\t_\t_\t_\r
2\tdid\tdo\tAUX\t_\t_\t4\taux\t_\t_\r
3\tn't\tnot\tPART\t_\t_\t4\tadvmod\t_\t_\r
4\tlend\tlend\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\r
5\t.\t.\tPUNCT\t_\t_\t4\tpunct\t_\t_\r
\r
"""
AWKWARD = st.text("[]|\\ a", max_size=8)


def tag_text(path, format="text", form="Banks", word="bank"):
    writer, written = Writer(format), ""
    for stretch in open_input(path).stretches(lambda known: known == word):
        starts = (at for at in range(stretch.start, stretch.stop) if stretch.text.startswith(form, at))
        tagged = [Tagged(Record(word, stretch.text, at, at + len(form)), "a|b c", "rule", 7) for at in starts]
        written += writer.write(tagged, stretch)
    return written + writer.end()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('{"text": "a [bank]"}', "records"),
        ("Title\nword;text\nbank;a bank\n", "records"),
        ("{braces} open this text\n", "text"),
        ('{"text": "x"} is an example of JSON.\n', "text"),
        ("Well, a word, a text, a sense\nand, so, on, again\n", "text"),
        ("word, text, sense.\n", "text"),
        ("<b>Bold</b> text\n", "text"),
        ("", "text"),
        (CONLLU, "conllu"),
    ],
)
def test_standard_input_is_told_by_content(monkeypatch, content, kind):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert open_input("-").kind == kind


def test_the_format_can_be_forced(saved):
    assert "".join(open_input(saved("a.csv", "word,text\n"), format="text").chunks) == "word,text\n"


def test_good_records_come_before_the_error_for_bad_ones(saved):
    records = open_input(saved("a.jsonl", '{"text": 1}\n{"text": "[bank]"}')).records()
    assert next(records).word == "bank"
    with pytest.raises(RulewsdError, match="jsonl:1"):
        next(records)


@given(st.lists(st.tuples(AWKWARD, AWKWARD, AWKWARD), max_size=3), AWKWARD)
def test_marks_read_back_whatever_the_text_and_senses(parts, ending):
    text, marks = "", []
    for before, form, sense in parts:
        text += f"{before}x{form}x"
        marks.append(Mark("word", len(text) - len(form) - 2, len(text), f"s{sense}s"))
    plain = unmark(marked(text + ending, marks, "en"), "en")
    assert (plain.text, plain.marks) == (text + ending, marks)


def test_text_is_unchanged_but_for_marks_and_tagging_again_changes_nothing(saved):
    once = tag_text(saved("a.txt", "Banks [1] C:\\x\r\n\r\n [Banks|old] use [-v|-q] "))
    assert once == "[Banks|a\\|b c] [1] C:\\x\r\n\r\n [Banks|a\\|b c] use \\[-v|-q] "
    assert tag_text(saved("b.txt", once)) == once
    assert [(r.text, r.line) for r in read(saved("b.txt", once)).records] == [
        ("Banks [1] C:\\x", 1),
        ("Banks use [-v|-q]", 3),
    ]


@pytest.mark.parametrize("unit", ["take place ", "[take place|old] "])
def test_marks_survive_the_cuts_in_a_very_long_paragraph(saved, unit):
    path = saved("a.txt", unit * 20_000)
    assert tag_text(path, form="take place", word="take place").split("] ") == [
        "[take place|a\\|b c"
    ] * 20_000 + [""]


def test_a_broken_mark_is_a_warning(saved):
    assert [note.line for note in read(saved("a.txt", "A [bank|money].\nA [bank|shore here.")).notes] == [2]


def test_running_text_gives_offsets_in_the_source_and_moves_a_mark_to_gold(saved):
    source = "x\n\n[Banks|old] and Banks"
    rows = [json.loads(line) for line in tag_text(saved("a.txt", source), "jsonl").splitlines()]
    assert [(source[r["source_start"] : r["source_end"]], r.get("gold")) for r in rows] == [
        ("Banks", "old"),
        ("Banks", None),
    ]


def test_csv_keeps_gold_that_only_later_records_have():
    writer, record = Writer("csv"), Record("bank", "bank", 0, 4)
    written = writer.write([Tagged(record, "a")]) + writer.write(
        [Tagged(replace(record, senses=("b",)), "a")]
    )
    assert [row["gold"] for row in csv.DictReader(io.StringIO(written))] == ["", "b"]


@pytest.mark.parametrize("format", ["text", "jsonl", "csv", "conllu"])
def test_output_reads_back_as_labelled_data(saved, format):
    text = "=SUM(1), \"he\" was serving 'tea' [a|b]"
    record = Record("dish up", text, 18, 25, ("old",), fields={"Lemma": "dish up", "label": "old"})
    (again,) = read(saved("out", Writer(format).write([Tagged(record, "-1, x|y", "cues", 3)]))).records
    assert (again.word, again.text, again.form, again.senses) == ("dish up", text, "serving", ("-1, x|y",))


def test_fields_are_kept_and_no_cell_is_a_formula():
    (record,) = read({"word": "bank", "text": "=a bank", "sense": ["x", "y"], "line": 9, "by": "@me"}).records
    (row,) = csv.DictReader(io.StringIO(Writer("csv").write([Tagged(record, "+z", "rule", 3)])))
    assert row == {
        **{"word": "bank", "text": "'=a bank", "start": "3", "end": "7", "by": "'@me", "input_line": "9"},
        **{"gold": '["x", "y"]', "sense": "'+z", "decided_by": "rule", "line": "3"},
    }


def test_a_key_has_a_line_for_each_decision():
    record = Record("bank", "bank", 0, 4, id="d.1")
    assert Writer("key").write([Tagged(record, "river side"), Tagged(record)]) == "d.1 river_side\n"


def test_conllu_keeps_its_analysis(saved):
    (record,) = read(saved("a", CONLLU)).records
    assert (record.word, record.text, record.senses, record.line) == (
        "bank",
        "Banks didn't lend.",
        ("shore",),
        2,
    )
    assert (record.annotation.heads, record.annotation.lemmas[2]) == ([3, 3, 3, -1, 3], "not")


def test_conllu_comes_out_unchanged_but_for_the_sense(saved):
    expected = CONLLU.replace("Sense=shore|Note=x", "GoldSense=shore|Note=x|Sense=a\\pb\\sc")
    assert tag_text(saved("a", CONLLU), "conllu") == expected
