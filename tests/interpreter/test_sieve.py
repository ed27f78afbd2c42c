import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.interpreter.sieve import sieve_for
from rulewsd.text import load_analyser

PARTS = [
    "went",
    "MICE",
    "Is",
    "don’t",
    "can't",
    "'s",
    "U.S.",
    "1,5",
    "é",
    "-",
    " ",
    "\u00ad",
    "blorb",
    "line",
]
ENDINGS = ["", "s", "ed", "isms", "ments", "ancies", "ized", "erves", "tions", "ships", "ums", "doms"]


def test_text_with_no_form_of_a_target_is_passed_over():
    passes = sieve_for({"go", "line"})
    assert [passes(text) for text in ("They WENT home.", "In-line", "A good airline.")] == [True, True, False]


@pytest.mark.parametrize("token", ["%", "café"])
def test_some_targets_cannot_be_sieved_for(token):
    assert sieve_for({token}) is None


@given(st.lists(st.sampled_from(PARTS), max_size=4), st.sampled_from(ENDINGS), st.data())
def test_no_word_or_lemma_slips_through(parts, ending, data):
    passage = load_analyser().analyse("".join(parts) + ending)
    token = data.draw(st.sampled_from([*passage.words, *passage.lemmas, "%"]))
    passes = sieve_for({token})
    assert passes is None or passes(passage.text)
