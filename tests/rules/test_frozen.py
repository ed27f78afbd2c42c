"""The files in format1/ and format2/ are frozen: they must always open, with the same tags and edits.

In each, `learn` wrote corpus.rules, it was edited and learned again, and corpus.csv has what it tagged.
"""

from pathlib import Path

import pytest

import rulewsd
from rulewsd.corpus import read
from rulewsd.errors import RulewsdError
from rulewsd.relearning.earlier import EarlierBlock
from rulewsd.rules import Target, load, parse, write, write_rule
from rulewsd.rules.edits import edits, renaming
from rulewsd.rules.fingerprints import key_of, training_of
from rulewsd.rules.hashing import ListWord

FROZEN = Path(__file__).parent / "format1"
TEXT = (FROZEN / "learned.rules").read_text(encoding="utf-8")
WORD = Target("interest")


def test_typed_and_written_files_say_the_same():
    assert load(FROZEN / "typed.rules") == parse(TEXT)
    assert parse(write(parse(TEXT))) == parse(TEXT)


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("IF NEAR", "if  near").replace("\n", "\r\n")])
def test_layout_is_no_edit(text):
    found = edits(parse(text).blocks[WORD])
    assert not (found.own or found.moved or found.deleted)


def test_a_changed_rule_is_own_deleted_and_stale():
    old, new = parse(TEXT).blocks[WORD], parse(TEXT.replace("controlling", "major")).blocks[WORD]
    found = edits(new)
    assert found.own == set(found.stale) == {new.rules[1]}
    earlier = EarlierBlock.of(parse(TEXT.replace("controlling", "major")), WORD)
    assert earlier.bars_rule(old.rules[1].sense, old.rules[1].condition)


@pytest.mark.parametrize("change", [("LIST loan_words", "LIST loans"), ("CONTEXT 50", "CONTEXT 2")])
def test_a_mistake_made_from_outside_a_block_is_found_at_once(change):
    with pytest.raises(RulewsdError):
        parse(TEXT.replace(*change))


REAL = (FROZEN / "corpus.rules").read_text(encoding="utf-8")
TAGGED = read(FROZEN / "corpus.csv").records
READINGS = pytest.mark.parametrize("text", [REAL, REAL.replace("\n  ", "\n\t")], ids=["on demand", "in full"])


@READINGS
def test_a_learned_file_gives_the_same_tags(text):
    decisions = rulewsd.Tagger(parse(text)).tag_records(TAGGED)
    assert [(one.sense, one.decided_by) for one in decisions] == [
        (*record.senses, record.fields["decided_by"]) for record in TAGGED
    ]
    assert parse(write(parse(text))) == parse(REAL)
    assert not rulewsd.check(rules=parse(text)).diagnostics


@READINGS
def test_a_learned_file_shows_the_same_edits(text):
    rules = parse(text)
    bank, interest, ms = (rules.blocks[Target(word)] for word in ("bank", "interest", "MS"))
    cue, rule, sense = sorted(edits(bank).own, key=lambda one: type(one).__name__)
    assert (rule, cue.points, sense.name) == (bank.rules[0], -2, "shore")
    assert renaming(bank)("river") == "shore"
    (deleted,) = parse('WORD "interest"\nIF right_noun = "rate" THEN money').blocks[WORD].rules
    assert EarlierBlock.of(rules, WORD).bars_rule(deleted.sense, deleted.condition)
    assert not edits(interest).own
    assert list(map(write_rule, edits(ms).moved)) == ['IF lemma[-1] = "relapse" THEN multiple_sclerosis']
    assert key_of(Target("bond")) in rules.deleted
    assert training_of(bank).examples == 70 and training_of(bank).share_among(TAGGED) > 0


SECOND = FROZEN.with_name("format2")
LEARNED = (SECOND / "corpus.rules").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", [LEARNED, LEARNED.replace("\n  ", "\n\t")], ids=["on demand", "in full"])
def test_a_file_of_format_2_gives_the_same_tags_and_shows_the_same_edits(text):
    rules, tagged = parse(text), read(SECOND / "corpus.csv").records
    assert [(one.sense, one.decided_by) for one in rulewsd.Tagger(rules).tag_records(tagged)] == [
        (*record.senses, record.fields["decided_by"]) for record in tagged
    ]
    assert write(rules) == LEARNED and not rulewsd.check(rules=rules).diagnostics
    bank = rules.blocks[Target("bank")]
    assert {bank.rules[0], ListWord("shore_words", "towpath")} <= set(edits(bank).own)
    assert bank.rules[0].beside == "# right 9 of 10 in the 2024 audit"
    assert "creek" not in bank.scope({})["shore_words"].values and edits(bank).deleted
    assert renaming(bank)("river") == "shore" and key_of(Target("bond")) in rules.deleted
    assert not edits(rules.blocks[Target("MS")]).own
