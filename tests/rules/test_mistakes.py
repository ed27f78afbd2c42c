from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulewsd.errors import RulewsdError
from rulewsd.features import Near, Slot
from rulewsd.rules import Block, Match, Rule, RuleFile, Target, check_text, parse, size_of, write

TEXT = (Path(__file__).parent / "format1" / "learned.rules").read_text(encoding="utf-8")
SCRAPS = ["", "\n", "\n\n", '"', "{", "}", "(", "#", "\\", " NOT ", "WORD ", "9", "`", ",", " "]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('IF left_nuon = "a" THEN x', "unknown feature"),
        ('IF word[+1] = "new york" THEN x', "2 tokens"),
        ('IF NEAR "a" THEN x\nOTHERWIZE y', "cannot start"),
        ("IF " + "NOT " * 99 + 'NEAR "a" THEN x', "nested"),
        ('IF NEAR "a" THEN x\nIF NEAR "a" THEN x', "duplicates"),
        ('IF NEAR "a" THEN x\nIF NEAR "a" WITHIN 2 THEN y', "shadowed"),
        ('IF word[+1] = "a" AND word[+1] = "b" THEN x', "contradicts"),
        ('IF lemma[+1] = "rates" THEN x', "inflected"),
        ('LIST a = {"b"}', "never used"),
    ],
)
def test_a_mistake_is_named_once(lines, message):
    (found,) = check_text(f'WORD "w"\n{lines}')
    assert message in found.message


def test_a_learned_file_raises_no_doubt():
    assert check_text(TEXT) == []


def test_size_counts_values():
    rule_file = parse(TEXT)
    assert size_of(rule_file.blocks[Target("interest")], rule_file.lists) == (4, 6, 10, 10)


@settings(max_examples=400)
@given(st.integers(0, len(TEXT)), st.integers(0, 6), st.sampled_from(SCRAPS))
def test_a_mutated_file_is_refused_or_whole(at, cut, scrap):
    try:
        rule_file = parse(TEXT[:at] + scrap + TEXT[at + cut :])
    except RulewsdError as fault:
        assert all(found.line for found in fault.diagnostics)
    else:
        assert parse(write(rule_file)) == rule_file


@given(st.text(min_size=1), st.text(min_size=1), st.sampled_from([Near(), Slot("word", 1), Slot("pos", 0)]))
def test_any_token_and_sense_can_be_written(value, sense, feature):
    block = Block(Target(value), rules=(Rule(Match(feature, frozenset({value})), sense),))
    rule_file = RuleFile(blocks={block.target: block}, first_senses={Target(sense, "NOUN"): value})
    assert parse(write(rule_file)) == rule_file
