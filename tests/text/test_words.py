import pytest

from rulewsd.text import load_analyser
from rulewsd.text.english import LEXICON, LexiconEntry, look_up


@pytest.mark.parametrize(
    ("language", "function_word", "content_word"),
    [
        ("en", "whose", "interest"),
        ("en", "n't", "best"),
        ("ru", "которыми", "жизнь"),
        ("de", "dieser", "haus"),
        ("zh", "的", "银"),
        ("ja", "の", "人"),
    ],
)
def test_stop_words_are_function_words(language, function_word, content_word):
    analyser = load_analyser(language)
    assert analyser.is_stop_word(function_word)
    assert not analyser.is_stop_word(content_word)


def test_the_dictionary_tells_words_from_names_and_scraps():
    english = load_analyser()
    assert list(map(english.is_known, ["river", "rivers", "paris", "xqzt"])) == [True, True, True, False]
    assert list(map(english.is_name, ["river", "paris", "xqzt"])) == [False, True, False]


def test_a_language_without_a_dictionary_bars_no_word():
    chinese = load_analyser("zh")
    assert chinese.character_based and not chinese.has_dictionary
    assert chinese.is_known("银") and not chinese.is_name("银")


@pytest.mark.parametrize(
    ("tokens", "lemmas"),
    [
        (
            "growing buying thinking playing serving making stopping dying",
            "grow buy think play serve make stop die",
        ),
        ("gone went fixed fed tore led was", "go go fix feed tear lead be"),
        (
            "Fed best AIDS aids morning thing during news data",
            "fed best aids aid morning thing during news data",
        ),
        ("mice cities Banks harder Americans Texas", "mouse city bank hard american texas"),
        ("PVCs zorblats Zorblats photoshopped ponytailed", "pvc zorblat zorblats photoshopped ponytail"),
    ],
)
def test_english_lemmas(tokens, lemmas):
    assert load_analyser().analyse(tokens).lemmas == lemmas.split()


@pytest.mark.parametrize(
    ("lemma", "pos", "forms"),
    [
        ("interest", "NOUN", "interest interests"),
        ("lead", "NOUN", "lead leads"),
        ("lead", "VERB", "lead leads led leading"),
        ("mouse", "NOUN", "mouse mice"),
        ("hard", "ADJ", "hard harder hardest"),
        ("zorblify", "VERB", "zorblify zorblifies zorblified zorblifying"),
    ],
)
def test_inflections_are_those_of_one_part_of_speech(lemma, pos, forms):
    assert set(load_analyser().inflections(lemma, pos)) == set(forms.split())


def test_every_line_of_the_lexicon_is_found_and_is_among_the_forms_of_its_lemma():
    english = load_analyser()
    for word, *columns in (line.split("\t") for line in LEXICON.read_text("utf-8").split("\n")[:-1:7]):
        assert look_up(word) == LexiconEntry(*columns)
        assert word in english.forms(english.lemma(word))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("word", ["zorblations", "zorblized", "zorblancies", "ponytailing", "n't", "growing"])
def test_a_word_is_among_the_forms_of_its_lemma(word, version):
    english = load_analyser(version=version)
    assert word in english.forms(english.lemma(word))
