import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.features import DEPENDENCIES, NAMED, NEAREST, NOTHING, Near, Occurrence, Phrase, Slot
from rulewsd.text import Annotation, load_analyser


def occurrence(marked, reach=50, **columns):
    """Tokens are set off by spaces, and the target is in brackets."""
    text = marked.replace("[", "").replace("]", "")
    starts = [i for i in range(len(text)) if text[i] != " " and text[i - 1 : i] in ("", " ")]
    ends = [start + len(token) for start, token in zip(starts, text.split(), strict=True)]
    passage = load_analyser().analyse(text, Annotation(starts, ends, **columns))
    return Occurrence(passage, *passage.span(marked.index("["), marked.index("]") - 1), reach)


def values(feature, *arguments, **options):
    return set(feature.values(occurrence(*arguments, **options)))


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        (Slot("word", +1), {"rates"}),
        (Slot("lemma", +1), {"rate"}),
        (Slot("lemma", +2), {"be"}),
        (Slot("word", -1), {"us"}),
        (Slot("shape", -1), {"upper"}),
        (Slot("word", 0), {"interest"}),
        (Slot("ending", +1), {"s", "es", "tes", "ates"}),
        (Slot("word", -2), {NOTHING}),
    ],
)
def test_a_slot_reads_one_token_of_the_sentence(feature, expected):
    assert values(feature, "It fell . US [Interest] Rates were high .") == expected


def test_offsets_count_from_the_edges_of_a_long_target():
    text = "they [gave up] hope"
    assert (values(Slot("word", -1), text), values(Slot("word", +1), text)) == ({"they"}, {"hope"})


def test_near_crosses_sentences_and_leaves_the_target_out():
    assert values(Near(), "Mice ran . [Bank] it") == {"mice", "mouse", "ran", "run", ".", "it"}


def test_near_stops_at_its_window_and_at_the_reach():
    text = "one two three [bank] four five six"
    assert values(Near(1), text) == {"three", "four"}
    assert values(Near(), text, reach=2) == values(Near(3), text, reach=2) == {"two", "three", "four", "five"}


def test_near_finds_several_tokens_only_in_a_row():
    found = occurrence("rivers flow past the [bank] of dry land")
    assert Near().locate(found, "river flow") == [0, 1]
    assert Near().locate(found, "flow river") == Near().locate(found, "the of") == []
    assert Near(3).locate(found, "river flow") == []


@pytest.mark.parametrize(
    ("phrase", "tokens"),
    [
        ("rate of _", [1, 2]),
        ("rate of interest", [1, 2, 3]),
        ("_ grow", [4]),
        ("rates of", []),
        ("_ grew far", []),
    ],
)
def test_a_phrase_runs_through_the_target(phrase, tokens):
    assert Phrase().locate(occurrence("the rates of [interest] grew"), phrase) == tokens


def test_the_nearest_noun_and_verb_are_sought_on_each_side():
    tags = ["PROPN", "VERB", "DET", "NOUN", "ADP", "NOUN"]
    found = {f.name: values(f, "Ann showed an [interest] in boats", tags=tags) for f in NEAREST}
    assert found == {
        "left_noun": {"ann"},
        "right_noun": {"boat"},
        "left_verb": {"show"},
        "right_verb": {NOTHING},
        "left_preposition": {NOTHING},
        "right_preposition": {"in"},
    }


def test_dependency_features_walk_the_parse():
    parse = {"heads": [1, -1, 3, 1], "relations": ["nsubj:pass", "root", "amod", "obj"]}
    found = {f.name: values(f, "banks charge high [interest]", **parse) for f in DEPENDENCIES}
    assert {name: value for name, value in found.items() if value != {NOTHING}} == {
        "relation": {"obj"},
        "head": {"charge"},
        "modifier": {"high"},
        "head_subject": {"bank"},
        "head_object": {"interest"},
    }


def test_features_say_what_they_need():
    features = (Slot("word", 1), Near(), Slot("pos", 0), NAMED["left_noun"], NAMED["head"])
    assert [feature.needs for feature in features] == [None, None, "tags", "tags", "parse"]


WORDS = st.lists(st.sampled_from(["rates", "rate", "of", "was", ".", "The", "_"]), max_size=6)


@given(WORDS, WORDS, st.sampled_from([Slot("lemma", -1), Slot("ending", 2), Near(), Near(2), Phrase()]))
def test_every_value_that_a_feature_lists_can_be_located(left, right, feature):
    found = occurrence(" ".join([*left, "[bank]", *right]))
    for value in set(feature.values(found)) - {NOTHING}:
        assert feature.lists(value)
        assert feature.locate(found, value)


@given(
    WORDS,
    WORDS,
    st.sets(WORDS.filter(lambda words: words.count("_") <= 1).map(" ".join), max_size=5),
    st.sampled_from([Near(), Near(2), Phrase()]),
)
def test_a_search_finds_just_what_can_be_located(left, right, others, feature):
    found = occurrence(" ".join([*left, "[bank]", *right]))
    listed = set(feature.values(found))
    located = {value for value in others if feature.locate(found, value)}
    assert feature.search_for(frozenset(others))(found) == located
    assert all(feature.search_for(frozenset({value}))(found) == {value} for value in listed)
