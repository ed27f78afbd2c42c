import pickle
import sqlite3

import pytest

from rulewsd.errors import RulewsdError
from rulewsd.text import VERSION, Annotation, Parse, load_analyser
from rulewsd.text.lemmas import Index, dictionary_languages, word_list


def sentences(marked, language="en", version=VERSION):
    passage = load_analyser(language, version=version).analyse(marked.replace("|", ""))
    ranges = sorted({passage.sentence(token) for token in range(len(passage.words))})
    return [passage.text[passage.starts[first] : passage.ends[stop - 1]] for first, stop in ranges]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "marked",
    [
        "Rates rose. |Did they? |Yes!",
        "Mr. J. Li of Acme Inc. paid 3.5 in the U.S. on Jan. 5. |So did I, e.g. the fee.",
        "It is made by Acme Inc. |The price is No. 1 in the U.S. |They said no. |Fine.",
        'He said "stop." |"Why?!" |(Nobody knew.) |See example.com now.',
        "mr . li works at acme corp . , he said . |`` rates rose . '' |then they fell .",
        "Это крепость. |Она стоит на горе.",
        "我去银行。|他来了。",
    ],
)
def test_sentences_start_at_the_marks_in_any_case(marked, case):
    assert sentences(case(marked)) == [case(sentence).strip() for sentence in marked.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        "She has MS. |Treatment began.",
        "She has MS. |MRI shows lesions. |History of MS. |Copaxone began.",
        "They lack vitamin D. |Patients were told.",
        "Take it b.i.d. |Patients forget.",
        "The pt. denies pain in the abd. and hx. of it.",
        "Ask MS. JONES or Ms. Carpenter. |THANK YOU, MR. CHAIRMAN.",
        "It is by John D. Carpenter and J. Baker of the U.S. Treasury.",
        "The bank closed. |rates fell.",
    ],
)
def test_letter_case_settles_doubtful_stops(marked):
    assert sentences(marked) == [sentence.strip() for sentence in marked.split("|")]


def test_japanese_has_its_own_stops():
    marked = "３．５倍だ．|彼は来た｡|「はい。」|行こう！"
    assert sentences(marked, "ja") == marked.split("|")


def test_version_1_keeps_its_sentence_ends():
    assert sentences("She has MS. Treatment of the pt. began.", version=1)[1:] == ["began."]


@pytest.mark.parametrize(
    ("start", "end", "tokens"), [(4, 12, (1, 2)), (5, 14, (1, 4)), (3, 4, (1, 1)), (6, 6, (1, 1))]
)
def test_span_gives_the_tokens_that_characters_touch(start, end, tokens):
    assert load_analyser().analyse("the interest-rate").span(start, end) == tokens


def test_empty_text_has_no_tokens():
    passage = load_analyser().analyse(" \n")
    assert (passage.words, passage.lemmas, passage.span(0, 2)) == ([], [], (0, 0))


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("en", "Banks weren’t SERVED", "bank be not serve"),
        ("de", "Die Rollen rollen HÄUSERN", "der rolle rollen haus"),
        ("ru", "Замками", "замок"),
    ],
)
def test_lemmas_are_folded(language, text, lemmas):
    assert load_analyser(language).analyse(text).lemmas == lemmas.split()


def test_given_analysis_is_kept_and_its_gaps_are_filled():
    given = Annotation(
        [0, 9, 15], [8, 14, 19], ["NY", "", ""], ["X", "", ""], [1, 2, -1], ["a", "b", "root"], [2]
    )
    analyser = load_analyser()
    passage = analyser.analyse("New York rates fell", given)
    passage.tag(1)
    assert passage.words == ["new york", "rates", "fell"]
    assert passage.lemmas == ["ny", "rate", "fall"]
    assert passage.tags == ["X", "NOUN", ""]
    assert passage.parse == Parse([1, 2, -1], ["a", "b", "root"])
    assert passage.sentence(2) == (2, 3)


def test_columns_of_unequal_length_are_refused():
    with pytest.raises(RulewsdError, match="2 tokens came with 1 tags"):
        Annotation([0, 2], [1, 3], tags=["NOUN"])


def test_an_analyser_can_be_sent_to_another_process():
    for analyser in (load_analyser(), load_analyser(version=1)):
        assert pickle.loads(pickle.dumps(analyser)) is analyser


def test_the_languages_are_simplemmas():
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert dictionary_languages() == SUPPORTED_LANGUAGES


def test_the_lemmas_of_version_1_are_simplemmas():
    import simplemma

    words = ["mice", "serving", "n't", "'s", "jan", "zorblat", "zorblations", "zorblized", "went", "u.s."]
    lemmas = list(map(load_analyser(version=1).lemma, [*words, "growing"]))
    assert lemmas.pop() == "growe"
    assert lemmas == [simplemma.lemmatize(w, "en").lower() for w in words]


load_anew = word_list.__wrapped__


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache?"))
    return tmp_path / "a cache?"


def test_the_index_holds_what_simplemma_does(cache):
    from simplemma.strategies import DefaultDictionaryFactory

    index, original = load_anew("ms"), DefaultDictionaryFactory().get_dictionary("ms")
    assert isinstance(index, Index)
    assert len(index) == len(original)
    assert dict(index) == dict(original)


@pytest.mark.parametrize("kept", [0, 50, 20_000])
def test_a_damaged_index_is_made_again(cache, kept):
    size = len(load_anew("ms"))
    [path] = cache.glob("*/*")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(sqlite3.Error):
        Index(path)
    assert len(load_anew("ms")) == len(Index(path)) == size


def test_lemmas_need_no_writable_cache(cache):
    cache.write_text("a file, where a folder should be")
    assert load_anew("en")["rates"] == "rate"
