import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.text import SHAPES, fold, load_analyser, shape, split

TRICKY = st.lists(st.sampled_from([*"an1sD.,:' -`_\n\t\x1c\0", "n't", "'s", "N'T", "u.s."])).map("".join)


def letters(text):
    return "".join(filter(str.isalnum, text))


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
    passage = load_analyser().analyse(text)
    spelt = [text[start:end] for start, end in zip(passage.starts, passage.ends, strict=True)]
    assert list(map(letters, spelt)) == list(map(letters, passage.tokens))
    assert letters("".join(spelt)) == letters(text)


@given(
    st.lists(
        TRICKY | st.text(st.characters(max_codepoint=0x4FF), max_size=1) | st.sampled_from("’мя«—№")
    ).map("".join)
)
def test_a_foreign_letter_elsewhere_changes_no_token(text):
    for cut in (split, load_analyser().split):
        for letter in "é배":
            assert cut(f"{text} {letter}") == [*cut(text), letter]


def test_each_common_character_is_cut_alike_beside_a_rare_one():
    for character in map(chr, [*range(0x500), *range(0x2000, 0x2130)]):
        text = f"a{character}b {character}.{character}. 5{character} {character}'я {character}"
        assert load_analyser().split(f"{text} 배") == [*load_analyser().split(text), "배"]


@given(st.text() | TRICKY)
def test_text_cut_at_a_token_gives_the_same_tokens(text):
    analyser = load_analyser()
    passage = analyser.analyse(text.replace("\n", " ").replace("\r", " "))
    for i, start in enumerate(passage.starts):
        assert analyser.split(passage.text[start:]) == passage.words[i:]


@given(st.text())
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_each_shape_has_its_tokens():
    assert tuple(map(shape, ["bank", "Bank", "U.S.", "mRNA", "배", "3.5", "B12", "%"])) == SHAPES


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("6ft 2.5mg 10MG 10:30pm 5µg 3m", "6 ft 2.5 mg 10 mg 10:30 pm 5 µg 3 m"),
        ("4th 1990s 3D B12 5f3a", "4th 1990s 3d b12 5f3a"),
        ("the inter-\nest of a bank-\r\n  rupt", "the interest of a bankrupt"),
        ("INTER-\nEST in\u00ad\nterest", "interest interest"),
        ("long-\nterm interest-\nrate", "long - term interest - rate"),
        ("inter -\nest 1-\n2 inter-\n\nest", "inter - est 1 - 2 inter - est"),
    ],
)
def test_units_are_cut_off_and_broken_words_are_joined(text, tokens):
    assert load_analyser().split(text) == tokens.split()


def test_a_broken_word_spans_both_lines():
    passage = load_analyser().analyse("no inter-\nests here")
    assert (list(passage.starts), list(passage.ends)) == ([0, 3, 15], [2, 14, 19])
    assert passage.lemmas[1] == "interest"


def test_turkish_keeps_its_two_letters_i_apart():
    assert load_analyser("tr").split("KIR KİR Ilık İstanbul") == ["kır", "kir", "ılık", "istanbul"]
    assert load_analyser("tr").lemma("KIRLAR") == load_analyser("tr").lemma("kırlar")
    assert load_analyser().split("KIR") == ["kir"]


def test_version_1_keeps_its_tokens():
    assert load_analyser("tr", version=1).split("KIR 6ft ki-\ntap") == ["kir", "6ft", "ki", "-", "tap"]


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("zh", "他在ATM取了1,500元。", "他 在 atm 取 了 1,500 元 。"),
        ("ja", "人々はコーヒーを2杯", "人 々 は コ ー ヒ ー を 2 杯"),
    ],
)
def test_chinese_and_japanese_have_a_token_for_each_character(language, text, tokens):
    passage = load_analyser(language).analyse(text)
    assert passage.words == passage.lemmas == tokens.split()
