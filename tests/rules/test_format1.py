"""The files in format1/ are frozen: they must always open."""

from pathlib import Path

import pytest

from rulewsd.errors import RulewsdError
from rulewsd.rules import Target, edits, load, parse, touched, write

FROZEN = Path(__file__).parent / "format1"
TEXT = (FROZEN / "learned.rules").read_text(encoding="utf-8")
WORD = Target("interest")


def test_typed_and_written_files_say_the_same():
    assert load(FROZEN / "typed.rules") == parse(TEXT)
    assert write(parse(TEXT)) == TEXT


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("IF NEAR", "if  near").replace("\n", "\r\n")])
def test_layout_is_no_edit(text):
    assert not touched(parse(text))
    assert not edits(parse(text).blocks[WORD]).any


def test_a_changed_rule_is_own_deleted_and_stale():
    old, new = parse(TEXT).blocks[WORD], parse(TEXT.replace("controlling", "major")).blocks[WORD]
    found = edits(new)
    assert found.own == found.stale == (new.rules[1],)
    assert found.is_deleted(old.rules[1])


@pytest.mark.parametrize("change", [("LIST loan_words", "LIST loans"), ("CONTEXT 50", "CONTEXT 2")])
def test_a_mistake_made_from_outside_a_block_is_found_at_once(change):
    with pytest.raises(RulewsdError):
        parse(TEXT.replace(*change))
