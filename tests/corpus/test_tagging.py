import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.corpus import Record, Tagged, Writer, open_inputs, read
from rulewsd.corpus.marks import marked, unmark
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


def open_input(path, **options):
    return next(open_inputs(path, **options))


def tag_text(path, format="text", form="Banks", word="bank"):
    writer, written = Writer(format), ""
    for segment in open_input(path).segments(lambda known: known == word):
        starts = (at for at in range(segment.start, segment.stop) if segment.text.startswith(form, at))
        tagged = [Tagged(Record(word, segment.text, at, at + len(form)), "a|b c", "rule", 7) for at in starts]
        written += writer.write(tagged, segment)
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
        marks.append(("word", len(text) - len(form) - 2, len(text), f"s{sense}s"))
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
    record = Record("dish up", text, 18, 25, fields={"Lemma": "dish up"})
    (again,) = read(saved("out", Writer(format).write([Tagged(record, "-1, x|y", "cues", 3)]))).records
    assert (again.word, again.text, again.form, again.senses) == ("dish up", text, "serving", ("-1, x|y",))


def test_fields_are_kept_and_no_cell_is_a_formula():
    (record,) = read({"word": "bank", "text": "=a bank", "sense": ["x", "y"], "line": 9, "by": "@me"}).records
    (row,) = csv.DictReader(io.StringIO(Writer("csv").write([Tagged(record, "+z", "rule", 3)])))
    assert row == {
        **{"word": "bank", "text": "'=a bank", "start": "3", "end": "7", "by": "'@me", "input_line": "9"},
        **{"gold": '["x", "y"]', "sense": "'+z", "decided_by": "rule", "line": "3"},
        **{"description": "", "reliability": "", "tagged_as": "'+z"},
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


@pytest.mark.parametrize(
    "link",
    ["[[Banks|the branch on Main Street]]", "[[Banks|Lenders]]", "[Banks|our branch]", "[Banks|https://a.b]"],
)
def test_tagging_deletes_no_words_of_a_link(saved, link):
    once = tag_text(saved("a.txt", f"See {link}."))
    assert once.replace("[Banks|a\\|b c]", "Banks") == f"See {link}."
    assert tag_text(saved("b.txt", once)) == once


def test_a_sense_of_several_words_is_decided_again_if_the_rules_have_it(saved):
    (segment,) = open_input(saved("a.txt", "On [RA|room air].")).segments()
    marks = [("RA", 3, 5, "arthritis")]
    assert Writer().running_text(marks, segment, ("arthritis", "room air")) == "On [RA|arthritis]."
    assert Writer().running_text(marks, segment, ("arthritis",)) == "On [RA|room air]."


def test_a_wiki_link_is_no_label_but_a_mark_in_brackets_is(saved):
    written = tag_text(saved("a.txt", "[[shore|the coast]] [[File:a.png|thumb|a pier]] [Banks]"))
    corpus = read(saved("b.txt", written))
    assert ([(r.word, r.senses) for r in corpus.records], corpus.notes) == ([("bank", ("a|b c",))], [])


def test_marked_text_knows_the_heading_above_it(saved):
    assert read(saved("a.md", "# Imaging\n\nSmall [RA|atrium].")).records[0].section == "imaging"


def tagged_table(format, **fields):
    records = read([{"word": "bank", "text": f"{n} bank", **fields} for n in "abc"], labelled=False).records
    return Writer(format).write([Tagged(one, "firm", "rule", 3) for one in records])


@pytest.mark.parametrize(("format", "sense"), [("csv", ",firm,rule"), ("jsonl", '"sense": "firm"')])
def test_output_is_a_guess_until_it_is_corrected_or_confirmed(saved, format, sense):
    *head, first, second, third = tagged_table(format).splitlines()
    edited = [first.replace(sense, sense.replace("firm", "shore")), second.replace("rule", ""), third]
    corpus = read(saved(f"a.{format}", "\n".join([*head, *edited])))
    assert [(r.senses, r.gold) for r in corpus.records] == [
        (("shore",),) * 2,
        (("firm",),) * 2,
        (("firm",), ()),
    ]
    assert "1 record whose sense is a tagger's guess" in corpus.notes[0].message
    again = Writer("jsonl").write([Tagged(one, "x", "rule") for one in corpus.records])
    assert [json.loads(line).get("gold") or None for line in again.splitlines()] == ["shore", "firm", None]


def test_a_label_that_came_in_counts_over_the_guess_beside_it(saved):
    records = read(saved("a.csv", tagged_table("csv", sense="shore"))).records
    assert {one.gold for one in records} == {("shore",)}


def test_a_bare_newdoc_starts_a_document(saved):
    path = saved("a", f"# newdoc id = d1\n{CONLLU}{CONLLU}# newdoc\n{CONLLU}{CONLLU}")
    first, second, third, fourth = (one.document for one in read(path).records)
    assert "d1" == first == second != third == fourth is not None


@pytest.mark.parametrize(("tag", "form"), [("VERB", "did"), ("AUX", "didn't")])
def test_a_sense_on_a_range_line_is_that_of_its_content_word(saved, tag, form):
    text = CONLLU.replace("\t_\r\n2\t", "\tSense=act\r\n2\t").replace("AUX", tag)
    assert [(r.form, r.senses) for r in read(saved("a", text)).records][1:] == [(form, ("act",))]


def test_korean_particles_are_no_part_of_the_word(saved):
    rows = ["배가\t배+가\tNOUN\tncn+jcs", "배를\t배+를\tNOUN\t_", "C++\tC++\tPROPN\t_"]
    path = saved("a.conllu", "".join(f"1\t{row}\t_\t0\troot\t_\tSense=a\n\n" for row in rows))
    assert [one.word for one in read(path).records] == ["배", "배", "C++"]


def test_of_two_marks_that_overlap_the_earlier_stays():
    marks = [("interest rate", 0, 13, "price"), ("rate", 9, 13, "speed"), ("rise", 14, 18, "up")]
    assert marked("interest rate rise", marks, "en") == "[interest rate|price] [rise|up]"


def test_fields_that_a_table_has_no_column_for_are_named_once():
    writer = Writer("csv")
    for fields in ({}, {"b": 1}, {"a": 1, "b": 2}):
        writer.write([Tagged(Record("bank", "bank", 0, 4, fields=fields), "firm")])
    assert [note.message for note in writer.notes] == [
        "left out `a`, `b`, which the first records did not have"
    ]
