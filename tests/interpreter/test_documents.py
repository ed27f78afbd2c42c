"""Headings and definitions, as rules and the command meet them."""

import json

import pytest
from click.testing import CliRunner

from rulewsd import Record, Tagger, explain, workers
from rulewsd.cli import main
from rulewsd.rules import parse

RULES = """\
WORD "MS"
  SENSE multiple_sclerosis
  SENSE valve "mitral stenosis, a narrowing of the valve"
  SENSE drug
  IF word[+1] = "word" THEN UNTAGGED
  IF section = "current medications" THEN drug
  OTHERWISE multiple_sclerosis
"""
FILLER = "Nothing was found on that day.\n\n" * 600
NOTE = (
    f"MS.\n\nCURRENT MEDICATIONS:\n\n{FILLER}MS daily.\n\nHEART:\n\n{FILLER}MS again.\n\n"
    f"Mitral stenosis (MS) is mild.\n\n{FILLER}Her MS is stable, says MS Word."
)
SENSES = ["multiple_sclerosis", "drug", "multiple_sclerosis", "valve", "valve", None]


def senses(rules, text):
    return [decision.sense for decision in Tagger(parse(rules)).tag(text)]


def test_headings_and_definitions_hold_across_paragraphs():
    assert senses(RULES, NOTE) == SENSES


def test_they_hold_within_one_endless_paragraph():
    assert senses(RULES, NOTE.replace(FILLER, FILLER * 4).replace("\n\n", "\n")) == SENSES


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_command_keeps_them_to_one_file_in_any_number_of_processes(tmp_path, monkeypatch, jobs):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "WORTH_SHARING", 0)
    for name, text in {"senses.rules": RULES, "a.txt": NOTE, "b.txt": "She has MS."}.items():
        (tmp_path / name).write_text(text)
    result = CliRunner().invoke(main, ["tag", "a.txt", "b.txt", "--format", "jsonl", "--jobs", jobs])
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [row["sense"] for row in rows] == [*SENSES, "multiple_sclerosis"]
    assert [rows[4][name] for name in ("decided_by", "line", "description")] == [
        "definition",
        3,
        "mitral stenosis, a narrowing of the valve",
    ]
    assert result.stderr == ""


def test_a_record_has_its_section_and_its_own_text():
    records = [
        Record("MS", "MS daily", 0, 2, section="Current  Medications"),
        Record("MS", "MS (mitral stenosis). MS", 22, 24),
        Record("MS", "MS", 0, 2),
    ]
    decided = Tagger(parse(RULES)).tag_records(records)
    assert [one.sense for one in decided] == ["drug", "valve", "multiple_sclerosis"]


def test_a_definition_that_fits_no_sense_leaves_it_to_the_rules():
    assert senses(RULES, "Mitral stenosis (MS). Mass spectrometry (MS).") == ["valve", "multiple_sclerosis"]


def test_a_block_that_asks_about_definitions_decides_for_itself():
    rules = RULES.replace('word[+1] = "word" THEN UNTAGGED', 'definition = "morphine sulfate" THEN drug')
    assert senses(rules, "Mitral stenosis (MS). Morphine sulfate (MS).") == ["multiple_sclerosis", "drug"]


def test_definitions_do_not_decide_in_format_1():
    rules = 'FORMAT 1\nWORD "MS"\nSENSE mitral_stenosis\nSENSE other\nOTHERWISE other\n'
    assert senses(rules, "Mitral stenosis (MS).") == ["other"]


def test_explain_names_the_definition():
    shown = str(explain("MS", "Mitral stenosis (MS) is mild. Her [MS] is stable.", rules=parse(RULES)))
    assert "because the document has defined it as “mitral stenosis”." in shown
