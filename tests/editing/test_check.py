import csv
import json

import pytest

import rulewsd
from rulewsd.api.check import watch
from rulewsd.corpus import read
from rulewsd.editing.checking import Scoreboard
from rulewsd.rules import load

LOAN = '  IF NEAR "loan"'
STEEP = f'  IF word[-1] = "steep" THEN shore\n{LOAN}'


def test_a_sound_file_passes(run):
    assert run("check", "--strict") == "No mistakes found.\n"


def test_all_mistakes_come_at_once(run, edit):
    edit("THEN shore", "THEN shoer")
    edit('NEAR "yield"', 'left_nuon = "yield"')
    edit("  OTHERWISE CUES", f"{LOAN} THEN firm\n  OTHERWISE CUES")
    shown = run("check", "data.csv", status=1)
    assert all(part in shown for part in ("`shore`?", "`left_noun`?", "duplicates", "2 errors, 1 warning"))


def test_a_failed_test_names_what_decided(run, edit):
    tests = 'TEST "A loan from the [bank]." IS shore\nTEST "The river [bank]." IS shore\n'
    edit('WORD "bond"', f'{tests}WORD "bond"')
    shown = run("check", status=1)
    assert "senses.rules:14:1: error: the test fails: it gets `firm`, not `shore`" in shown
    assert "line 6 decided" in shown
    assert "1 of 2 tests passed" in shown


def test_a_layers_tests_fall_through_it_but_ignore_those_above(rules, edit, tmp_path):
    edit('WORD "bond"', 'TEST "The river [bank]." IS shore\nWORD "bond"')
    top = tmp_path / "top.rules"
    top.write_text('WORD "bank"\nSENSE firm\nIF NEAR "river" THEN firm\nTEST "A [bank] loan." IS firm\n')
    assert rulewsd.check(rules=[top, rules]).tests == (2, 2)


def test_data_shows_idle_and_harmful_rules_which_fail_only_a_strict_check(run, edit):
    edit(LOAN, f'  IF NEAR "fee" THEN shore\n{LOAN}')
    shown = run("check", "data.csv")
    assert "senses.rules:6:3: warning: this rule does more harm than good: it is right 0 of 1 time" in shown
    assert "senses.rules:8:3: warning: this rule never fires" in shown
    assert "bank   2 of 5     40.0%" in shown
    run("check", "data.csv", "--strict", status=1)


def test_what_was_just_learned_passes_a_strict_check_on_its_data(run, examples):
    run("learn", examples / "corpus.csv", "-o", "new.rules")
    assert "NOT held out" in run("check", "-r", "new.rules", examples / "corpus.csv", "--strict")


def test_a_rule_file_may_be_named_alone(run, edit, tmp_path):
    shown = run("check", edit("THEN shore", "THEN shoer", tmp_path / "other.rules"), status=1)
    assert "other.rules:5" in shown


def test_watching_scores_each_save_and_survives_broken_ones(rules, edit, tmp_path):
    checks = watch("data.csv")
    assert next(checks).scores.accuracy == (5, 7)
    edit(LOAN, "  IF NAER")
    assert not next(checks).ok
    edit("  IF NAER", STEEP, tmp_path / "draft").replace(rules)  # as editors save
    saved = next(checks)
    assert "Since the last score: 2 fixed." in str(saved)
    assert [(one.line, one.message[:21]) for one in saved.diagnostics] == [(8, "this rule never fires")]
    text = rules.read_text()
    rules.unlink()
    assert "cannot read" in str(next(checks))
    rules.write_text(f"# A line more.\n{text}")
    moved = next(checks)
    assert (moved.scores.accuracy, [one.line for one in moved.diagnostics]) == ((7, 7), [9])


def test_only_an_edited_word_is_rescored(rules, edit):
    board = Scoreboard(lambda _: read("data.csv").records)
    before = board.update([load(rules)]).words
    after = board.update([load(edit(LOAN, STEEP))]).words
    assert [old is new for old, new in zip(before, after, strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"yield"}', '{"grow", "yield"}'),
        ('WORD "bond"', 'WORD "band"'),
        ("LIST", "CONTEXT 1\nLIST"),
        ("OTHERWISE tie", "OTHERWISE debt"),
    ],
)
def test_rescoring_gives_what_scoring_afresh_does(rules, edit, old, new):
    edit('NEAR "yield"', "NEAR money")
    edit("WORD", 'LIST money = {"yield"}\nWORD')
    board = Scoreboard(lambda _: read("data.csv").records)
    before = board.update([load(rules)]).accuracy
    after = board.update([load(edit(old, new))]).accuracy
    assert before != after == rulewsd.eval("data.csv", notify=list).scores.accuracy


def test_format_tidies_in_place_and_keeps_comments_and_line_ends(run, rules):
    rules.write_bytes(b'word "bank"  # mine\r\n\tif  near "river"  then shore\r\n')
    assert "would be tidied" in run("format", "--check", status=1)
    run("format")
    assert b'WORD "bank"  # mine\r\n  IF NEAR "river" THEN shore\r\n' in rules.read_bytes()
    assert "already tidy" in run("format", "--check")


def test_format_leaves_a_broken_file_alone(run, edit):
    text = edit("THEN shore", "THEN").read_text()
    run("format", status=2)
    assert edit("", "").read_text() == text


def test_export_gives_the_same_rows_in_either_format(run):
    rows = json.loads(run("export"))
    assert [(row["line"], row["kind"]) for row in rows[2:5]] == [(7, "rule"), (8, "otherwise"), (10, "cue")]
    table = csv.DictReader(run("export", "--format", "csv").splitlines())
    assert [row["condition"] for row in table] == [row["text"] or "" for row in rows]
