"""The `#@` lines: what they hold, how large they are, and that those of format 1 are still read."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rulewsd
from rulewsd.corpus import Record
from rulewsd.rules import Target, load, write_rule
from rulewsd.rules.edits import edits
from rulewsd.rules.fingerprints import (
    FLAGS,
    SENSE_BITS,
    WORD_BITS,
    Fingerprint,
    HashedStatement,
    Kind,
    Origin,
    Training,
    read_fingerprints,
)
from rulewsd.rules.hashing import cue_values

BANK = Target("bank")
FORMAT1 = Path(__file__).parents[1] / "rules/format1/corpus.rules"

words = st.lists(st.integers(FLAGS, 2**WORD_BITS - 1)).map(lambda found: tuple(sorted(found)))
senses = st.integers(0, 2**SENSE_BITS - 1)
entries = st.builds(
    HashedStatement,
    st.sampled_from([Kind.RULE, Kind.LIST]),
    senses,
    st.integers(0, 999),
    words,
    st.sampled_from(Origin),
)


@given(st.lists(entries, max_size=5), st.dictionaries(senses, senses), words.filter(bool))
def test_a_fingerprint_is_read_as_it_was_written(entries, renamed, sample):
    fingerprint = Fingerprint(entries, 1, 2, 3, Training(70, sample, 5), renamed)
    text = f"- {fingerprint.text(BANK)}"
    assert read_fingerprints(BANK, text) == [fingerprint]
    assert read_fingerprints(BANK, text[:-1]) == read_fingerprints(Target("bond"), text) == []


def test_fingerprints_are_a_small_part_of_a_file_in_short_lines(examples):
    text = rulewsd.learn(examples / "corpus.csv", None, jobs=1).rules.text
    lines = [line for line in text.splitlines() if line.startswith("#@")]
    assert len("\n".join(lines)) <= 0.15 * len(text) and max(map(len, lines)) <= 110


def test_a_number_in_the_training_data_cannot_be_found_by_trying_candidates():
    def note(number):
        return [Record("RA", f"RA since 2019, record {number}.", 0, 2)]

    training = Training.of(note(4417093))
    matching = [number for number in range(4417000, 4418000) if training.share_among(note(number))]
    assert 4417093 in matching and len(matching) > 30


@pytest.mark.parametrize("cues", [False, True])
def test_a_file_of_format_1_keeps_its_edits(examples, tmp_path, cues):
    path = Path(shutil.copy(FORMAT1, tmp_path))
    text = path.read_text(encoding="utf-8")
    assert '"opposite"' in text
    path.write_text(text.replace('"opposite"', '"otter"'), encoding="utf-8")
    earlier = load(path).blocks
    own = edits(earlier[BANK]).own
    assert len(own) > 3
    for _ in range(2):
        rules = rulewsd.learn(examples / "corpus.csv", path, cues=cues, jobs=1).rules
        bank, interest, ms = (rules.blocks[Target(word)] for word in ("bank", "interest", "MS"))
        assert set(edits(bank).own) == set(own) <= {*bank.rules, *cue_values(bank), *bank.senses}
        assert bank.sense_names() == ["finance", "shore"] and not re.search(r"\bopposite", rules.text)
        assert 'IF right_noun = "rate" THEN money' not in map(write_rule, interest.rules)
        assert edits(ms).moved == edits(earlier[ms.target]).moved != ()
        assert Target("bond") not in rules.blocks
