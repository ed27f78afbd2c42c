"""Learned blocks stay unparsed until they are used, and first senses are looked up in their sorted text."""

import pickle
from pathlib import Path

import pytest

from rulewsd.errors import RulewsdError
from rulewsd.rules import FirstSenses, Target, loading, parse, write

TEXT = (Path(__file__).parent / "format2" / "corpus.rules").read_text(encoding="utf-8")
SENSES = {Target(f"w{n}", pos): f"w{n}%{pos}" for n in range(100) for pos in ("NOUN", None)}
SENSES |= {Target("w1 up", "VERB"): "rise", Target('W "1"'): "a b"}


def test_opening_a_learned_file_parses_no_block(monkeypatch):
    assert "WITHIN" in TEXT
    monkeypatch.setattr(loading, "_read_part", lambda *_: pytest.fail("a block was parsed"))
    assert write(parse(TEXT)) == TEXT


def test_a_block_that_is_parsed_on_demand_is_as_if_parsed_at_once():
    lazy, eager = pickle.loads(pickle.dumps(parse(TEXT))), parse(TEXT.partition("\n#@")[0])
    assert lazy == eager
    for target, block in eager.blocks.items():
        lines = [(one.line, one.end) for one in block.statements()]
        assert [(one.line, one.end) for one in lazy.blocks[target].statements()] == lines


def test_a_block_may_be_typed_below_the_fingerprints():
    rules = parse(TEXT + '\nWORD "mole"\n  OTHERWISE spy\n')
    assert rules.blocks[Target("mole")].line == TEXT.count("\n") + 2
    assert all(block.fingerprint for block in list(rules.blocks.values())[:-1])


def test_a_shorter_context_is_refused_where_a_learned_block_looks_past_it():
    with pytest.raises(RulewsdError, match="looks past the context"):
        parse(TEXT.replace("CONTEXT 50", "CONTEXT 2"))


def test_every_first_sense_is_found_wherever_its_row_stands():
    table = FirstSenses.of(SENSES)
    assert len(table) == len(SENSES) and dict(table) == SENSES
    for prefix in ("", "w", "w1", "w1 ", "w99", 'W "', "a", "z"):
        assert dict(table.starting_with(prefix)) == {
            t: s for t, s in SENSES.items() if t.word.startswith(prefix)
        }
    assert table.unlike("w[0-9]+") == [Target('W "1"'), Target("w1 up", "VERB")]
