import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd import Tagger
from rulewsd.interpreter import engine
from rulewsd.interpreter.prefilter import prefilter_for, widened
from rulewsd.rules import parse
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
    "6ft",
    "inter\u00ad\nest",
    "inter-\nest",
]
ENDINGS = ["", "s", "ed", "isms", "ments", "ancies", "ized", "erves", "tions", "ships", "ums", "doms"]
RULE = 'IF left_noun = "" OR NEAR "bank" THEN a\nOTHERWISE b\n'
RULES = parse("".join(f'WORD "{word}"\n{RULE}' for word in ("line", "go on", "interest")))


def narrowed(prefilter, text):
    return [text[slice(*widened(text, *stretch, margin=1))].strip() for stretch in prefilter.stretches(text)]


def test_only_the_surroundings_of_possible_targets_are_kept():
    prefilter = prefilter_for({"go", "line"}, load_analyser())
    text = f"One day they WENT on in-line skates to town.{' Far off.' * 100} The lines were long."
    assert narrowed(prefilter, text) == ["day they WENT on in-line skates", "off. The lines were"]
    assert narrowed(prefilter, "A good airline.") == []


@pytest.mark.parametrize("token", ["%", "café"])
def test_some_targets_cannot_be_filtered_for(token):
    assert prefilter_for({token}, load_analyser()) is None


@given(
    st.lists(st.sampled_from(PARTS), max_size=4), st.sampled_from(ENDINGS), st.sampled_from([1, 2]), st.data()
)
def test_no_word_or_lemma_slips_through(parts, ending, version, data):
    analyser = load_analyser(version=version)
    passage = analyser.analyse("".join(parts) + ending)
    prefilter = prefilter_for({data.draw(st.sampled_from([*passage.words, *passage.lemmas, "%"]))}, analyser)
    assert prefilter is None or narrowed(prefilter, passage.text)


def assert_filtering_changes_nothing(text, monkeypatch):
    filtered = Tagger(RULES).tag(text)
    monkeypatch.setattr(engine, "prefilter_for", lambda tokens, analyser: None)
    assert filtered
    assert filtered == Tagger(RULES).tag(text)


@pytest.mark.parametrize("between", ["\n\n", " It’s over. " * 60])
def test_a_long_sentence_is_not_cut_short(between, monkeypatch):
    sentences = (
        f"It rained. {'far ' * n}lines went on{' far' * (120 - n)}. It did." for n in range(0, 120, 3)
    )
    assert_filtering_changes_nothing(between.join(sentences), monkeypatch)


@pytest.mark.parametrize("markup", ["{{%s}}", "[[%s]]", '<a title="%s">'])
def test_markup_hides_a_target_however_long_it_is(markup, monkeypatch):
    hidden = markup % f"{'So. ' * 100}line{' so.' * 100}"
    assert_filtering_changes_nothing(f"{'It rained. ' * 200}\n\n{hidden}\n\nA line.", monkeypatch)


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_filtering_real_text_changes_nothing(line_end, data, monkeypatch):
    with gzip.open(data / "reuters.txt.gz", "rt", encoding="utf-8") as news:
        assert_filtering_changes_nothing(news.read(500_000).replace("\n", line_end), monkeypatch)
