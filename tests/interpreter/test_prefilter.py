import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd import Tagger
from rulewsd.interpreter import engine
from rulewsd.interpreter.finder import Finder
from rulewsd.interpreter.prefilter import prefilter_for
from rulewsd.rules import Block, RuleFile, Target, parse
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


def finder_of(*words, version=2):
    blocks = {Target(word): Block(Target(word)) for word in words}
    return Finder([RuleFile(blocks=blocks)], load_analyser(version=version))


def test_only_the_surroundings_of_possible_targets_are_analysed():
    prefilter, far = prefilter_for(finder_of("go", "line"), reach=10), "Far off. " * 300
    one, other = prefilter.excerpts(f"{far}They WENT on in-line skates. {far}The lines were long. {far}")
    assert [[part.passage.tokens[first] for first, _, _ in part.spans] for part in (one, other)] == [
        ["WENT", "line"],
        ["lines"],
    ]
    assert len(one.passage.text) + len(other.passage.text) < 700
    assert prefilter.excerpts("A good airline.") == []


@pytest.mark.parametrize("token", ["%", "café"])
def test_some_targets_cannot_be_filtered_for(token):
    assert prefilter_for(finder_of(token), reach=10) is None


@given(
    st.lists(st.sampled_from(PARTS), max_size=4), st.sampled_from(ENDINGS), st.sampled_from([1, 2]), st.data()
)
def test_no_word_or_lemma_slips_through(parts, ending, version, data):
    passage = load_analyser(version=version).analyse("".join(parts) + ending)
    word = data.draw(st.sampled_from([*passage.words, *passage.lemmas, "%"]))
    prefilter = prefilter_for(finder_of(word, version=version), reach=10)
    assert prefilter is None or prefilter.excerpts(passage.text)


def assert_filtering_changes_nothing(text, monkeypatch):
    filtered = Tagger(RULES).tag(text)
    monkeypatch.setattr(engine, "prefilter_for", lambda finder, reach: None)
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
