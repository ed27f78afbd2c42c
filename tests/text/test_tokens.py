import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.text import SHAPES, fold, shape, split
from rulewsd.text.tokens import cut, offsets

TRICKY = st.lists(st.sampled_from([*"an1.,:' -`_\n\t\x1c\0", "n't", "'s", "N'T", "u.s."])).map("".join)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("interest-rate s/p", "interest - rate s / p"),
        ("3.5% of 1,000, at 10:30.", "3.5 % of 1,000 , at 10:30 ."),
        ("B12 2.5mg", "b12 2.5mg"),
        ("the U.S. b.i.d. Mr. Li", "the u.s. b.i.d. mr . li"),
        ("_interest_ (banks')", "_ interest _ ( banks ' )"),
        ("'short' l’intérêt", "' short ' l ' intérêt"),
        ("Замок, м’яч", "замок , м'яч"),
        ("배가 हिन्दी", "배가 हिन्दी"),
        ("去银行", "去 银 行"),
        ("\ufeffin\u00adterest\u200brate\u00a0cut", "interest rate cut"),
        ("İstanbul", "istanbul"),
    ],
)
def test_text_splits_into(text, tokens):
    assert split(text) == tokens.split(" ")


@pytest.mark.parametrize(
    ("raw", "tokenised"),
    [("Didn’t", "did n't"), ("CAN'T", "ca n't"), ("bank's", "bank 's"), ("“We’ll”", "`` we 'll ''")],
)
def test_raw_and_pretokenised_text_give_the_same_tokens(raw, tokenised):
    assert split(raw) == split(tokenised) == [fold(token) for token in tokenised.split()]


@pytest.mark.parametrize("text", ["Café déjà", "배가 고프다", "Йод", "é.u. x"])
def test_decomposed_accents_give_the_same_tokens(text):
    assert split(unicodedata.normalize("NFD", text)) == split(text)


@given(st.text() | TRICKY)
def test_tokens_are_spans_that_miss_no_letter(text):
    parts = cut(text)
    assert [text[start:end] for start, end in zip(*offsets(parts), strict=True)] == parts[1::2]
    assert not any(map(str.isalnum, "".join(parts[::2])))


@given(TRICKY)
def test_a_foreign_letter_elsewhere_changes_no_token(text):
    assert split(f"{text} é") == [*split(text), "é"]


@given(st.text() | TRICKY)
def test_text_cut_at_a_token_gives_the_same_tokens(text):
    for i, start in enumerate(offsets(cut(text))[0]):
        assert split(text[start:]) == split(text)[i:]


@given(st.text())
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_each_shape_has_its_tokens():
    assert tuple(map(shape, ["bank", "Bank", "U.S.", "mRNA", "배", "3.5", "B12", "%"])) == SHAPES
