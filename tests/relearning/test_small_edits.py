"""One small edit changes no more than it must, and every command says the same of it."""

import csv
import io
import re
from pathlib import Path

import pytest

import rulewsd
from rulewsd.api.export import to_csv
from rulewsd.api.learn import learn
from rulewsd.corpus import read
from rulewsd.learning.tree_file import load_trees
from rulewsd.rules import check_rules, load
from rulewsd.rules.edits import edits, edits_in

RECORDS = [r for r in read(Path(__file__).parents[2] / "examples/corpus.csv").records if r.word == "bank"]
HALF = RECORDS[:35]


@pytest.fixture
def learned(tmp_path, learned_file):
    def make(data, name="senses"):
        learn(data, path := tmp_path / f"{name}.rules", jobs=1)
        return learned_file(path)

    return make


def test_a_renamed_sense_is_learned_as_before_and_its_lists_keep_their_comments(learned):
    files = learned(HALF, "plain"), learned(HALF, "renamed")
    for file in files:
        file.sub(r"^  LIST river_words", "  # Mine.\n  LIST river_words")
    files[1].sub(r"(SENSE|THEN|OTHERWISE) river", r"\1 rxyzw", count=0)
    for file in files:
        learn(RECORDS, file.path, jobs=1)
    assert files[1].body.replace("rxyzw", "river") == files[0].body


@pytest.mark.parametrize("size", [35, 69])
def test_the_other_rules_stand_after_a_deletion_and_one_more_example(learned, run, size):
    for at in range(len(learned(RECORDS[:size]).rules)):
        file = learned(RECORDS[:size], f"without{at}")
        file.change(rules=file.block.rules[:at] + file.block.rules[at + 1 :])
        rules, lists = file.rules, {name: file.lists[name] for name in file.block.list_names()}
        learn(RECORDS[: size + 1], file.path, jobs=1)
        assert (file.rules, file.lists) == (rules, lists)
        assert file.target in load_trees(load(file.path))
        assert rulewsd.check(rules=file.path, strict=True).ok
        run("report", "-r", file.path, "-o", "report.html")
        run("explain", "-r", file.path, "bank")


def test_check_finds_a_damaged_entry_and_learning_adds_no_unreachable_rule(learned):
    file = learned(HALF)
    rules, lists = file.rules, file.lists
    file.path.write_text(re.sub(r"(?m)^(#@ \S{8} \S+ \S{20}).*", r"\1", file.text))
    (warning,) = check_rules(load(file.path))
    assert "is lost or does not fit" in warning.message and warning.line == file.block.line
    learn(HALF, file.path, jobs=1)
    assert (file.rules, file.lists) == (rules, lists)
    assert rulewsd.check(rules=file.path, strict=True).ok


def test_check_export_and_explain_agree_on_the_figure_of_a_moved_rule(learned, run):
    file = learned(RECORDS)
    *others, last = file.block.rules
    file.change(rules=(last, *others))
    top, rules = file.block.rules[0], load(file.path)
    assert edits(file.block).is_stale(top)
    rows = csv.DictReader(io.StringIO(to_csv(rules)))
    assert [int(row["line"]) for row in rows if row["stale"] == "True"] == [top.line]
    assert [one.line for one in check_rules(rules) if "stale" in one.message] == [top.line]
    assert " ".join(run("explain", "-r", file.path, "bank").split()).count("before an edit") >= 1


def test_the_quick_look_at_a_file_misses_no_edit(learned):
    file = learned(HALF)
    assert not edits_in(load(file.path), file.target).edited
    file.sub(r"(_words = \{)", r'\1"otter", ')
    assert edits_in(load(file.path), file.target) == edits(file.block) and edits(file.block).stale


def test_a_copy_of_an_own_rule_makes_its_figure_stale(learned):
    file = learned(RECORDS)
    file.sub(r"^  IF", '  IF NEAR "the" THEN river\n  IF')
    learn(RECORDS, file.path, jobs=1)
    file.change(rules=(*file.block.rules, file.block.rules[0]))
    assert edits(file.block).is_stale(file.block.rules[-1])
