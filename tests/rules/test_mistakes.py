from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from rulewsd.features import Near, Slot
from rulewsd.rules import Block, Match, Rule, RuleFile, Target, check_rules, parse, size_of, write

TEXT = (Path(__file__).parent / "format1" / "learned.rules").read_text(encoding="utf-8")


def test_a_learned_file_raises_no_doubt():
    assert check_rules(parse(TEXT)) == []


def test_size_counts_values():
    rule_file = parse(TEXT)
    assert size_of(rule_file.blocks[Target("interest")], rule_file.lists) == (4, 6, 10, 10)


@given(st.text(min_size=1), st.text(min_size=1), st.sampled_from([Near(), Slot("word", 1), Slot("pos", 0)]))
def test_any_token_and_sense_can_be_written(value, sense, feature):
    block = Block(Target(value), rules=(Rule(Match(feature, frozenset({value})), sense),))
    rule_file = RuleFile(blocks={block.target: block}, first_senses={Target(sense, "NOUN"): value})
    assert parse(write(rule_file)) == rule_file
