"""Any file reads or is refused, any rules are read back as written, and limits are kept."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulewsd.errors import RulewsdError
from rulewsd.features import DEPENDENCIES, Near, Phrase, Slot
from rulewsd.interpreter.tagger import Tagger
from rulewsd.rules import (
    UNTAGGED,
    And,
    Block,
    Count,
    Cue,
    CueList,
    Example,
    Forms,
    Header,
    Match,
    Not,
    Or,
    Otherwise,
    Rule,
    RuleFile,
    Sense,
    Target,
    WordList,
    check_rules,
    loading,
    parse,
    write,
)
from rulewsd.rules.edits import with_fingerprint

TEXT = (Path(__file__).parent / "format1" / "corpus.rules").read_text(encoding="utf-8")
PIECES = re.findall(r"\w+|\s+|.", TEXT.partition("#@")[0]) + TEXT[TEXT.index("#@") :].splitlines(True)
SCRAPS = [
    "",
    "\n",
    "\n\n",
    "\r",
    "\t",
    "\0",
    "“",
    "'",
    "\\",
    "`",
    "-1",
    "9" * 30,
    "é",
    " 2 OF ",
    "UNTAGGED",
    "#@ ",
    " OR ",
    " NOT ",
]
PLACES = st.integers(0, len(PIECES) - 1)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(PLACES, st.integers(0, 4), st.sampled_from(SCRAPS + PIECES)), min_size=1, max_size=4)
)
def test_a_mutated_file_is_refused_or_tags(mutations):
    pieces = list(PIECES)
    for at, cut, scrap in mutations:
        pieces[at : at + cut] = [scrap]
    try:
        rules = parse("".join(pieces))
    except RulewsdError as fault:
        assert all(found.line for found in fault.diagnostics)
    else:
        assert all(found.line for found in check_rules(rules))
        assert parse(write(rules)) == rules
        text = "The bank lost interest in MS and a pen."
        assert all(text[one.start : one.end] == one.form for one in Tagger(rules).tag(text))


WORDS = st.text(min_size=1, max_size=6) | st.sampled_from(["if", "THEN", "NOUN", "a b", "0", "#", "은행"])
VALUES = st.frozensets(WORDS, max_size=30)
FEATURES = st.sampled_from([Near(), Near(3), Phrase(), Slot("word", -2), Slot("lemma", 0), *DEPENDENCIES[:2]])
MATCHES = st.builds(Match, FEATURES, VALUES) | st.builds(
    Match, FEATURES, list_name=st.sampled_from(["listed", "2_own"])
)
CONDITIONS = st.recursive(
    MATCHES | st.builds(Count, st.integers(1, 12), st.lists(MATCHES, min_size=1, max_size=3).map(tuple)),
    lambda part: (
        st.builds(Not, part) | st.builds(And, st.tuples(part, part)) | st.builds(Or, st.tuples(part, part))
    ),
    max_leaves=5,
)


@st.composite
def blocks(draw):
    names = draw(st.lists(WORDS, min_size=1, max_size=3, unique=True))
    sense, cues = st.sampled_from(names), st.builds(Cue, st.integers(-9, 9), st.none() | CONDITIONS)

    own = draw(st.lists(WORDS, max_size=30, unique=True))

    def some(strategy):
        return tuple(draw(st.lists(strategy, max_size=2)))

    return Block(
        Target(draw(WORDS), draw(st.sampled_from([None, "VERB"]))),
        Forms(draw(VALUES), draw(st.booleans())),
        tuple(Sense(name, draw(st.text(max_size=5))) for name in names),
        some(st.builds(Rule, CONDITIONS, sense | st.just(UNTAGGED))),
        Otherwise(draw(sense), cues=True),
        tuple(CueList(name, some(cues)) for name in names[:2]),
        some(st.builds(Example, WORDS, sense)),
        (WordList("2_own", frozenset(own), tuple(own), frozenset(own[draw(st.integers(0, 30)) :])),),
    )


@settings(max_examples=60)
@given(blocks(), VALUES)
def test_any_rules_are_read_back_as_written(block, values):
    """With a spaCy model, any value is possible."""
    rules = RuleFile(Header(model="any"), {"listed": WordList("listed", values)}, {block.target: block})
    for one in (
        rules,
        rules.with_block(with_fingerprint(block, rules.lists)),
    ):  # the second is parsed on demand
        again = parse(text := write(one))
        assert dict(again.listed_forms()) == {block.target: block.forms}
        assert again == rules and write(replace(again, blocks=dict(again.blocks))) == text
        (before,), (after,) = block.lists, again.blocks[block.target].lists
        assert (after.order, after.borrowed) == (before.order, before.borrowed)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("IF " + "NOT (" * 3000 + 'NEAR "a"' + ")" * 3000 + " THEN x", "nested more than 30 deep"),
        ("IF " + "(" * 1_000_000, "too long"),
        ("IF NEAR {" + '"abc", ' * 1_000_000 + "} THEN x", "too long"),
        ("IF\n" * 100_000, "stopped after 200 mistakes"),
    ],
    ids=["depth", "logic", "values", "mistakes"],
)
def test_what_is_past_a_limit_is_refused(lines, message):
    with pytest.raises(RulewsdError, match=message):
        parse(f'WORD "w"\n{lines}')


def test_too_large_a_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(loading, "LARGEST_FILE", 100)
    with pytest.raises(RulewsdError, match="more than 100 characters"):
        parse(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('left_verb = "pay"', 'left_verb = "earn"', "stale"),
        ('IF left_verb = "pay" THEN money ', 'IF pos[+1] = "NOUN" THEN money', "duplicates"),
        ('"japan"}', '"japan", "rates"}\nLIST spare = {"a"}', "never used"),
    ],
)
def test_tidying_a_file_hides_no_doubt(old, new, message):
    edited = TEXT.replace(old, new)
    for text in (edited, write(parse(edited)), write(parse(write(parse(edited))))):
        assert any(message in found.message for found in check_rules(parse(text)))


def test_a_mistake_in_a_list_is_found_through_an_untouched_block():
    with pytest.raises(RulewsdError, match='"new zealand" is 2 tokens'):
        parse(TEXT.replace('"japan"}', '"japan", "new zealand"}'))


def test_a_learned_value_is_no_mistake_when_its_rule_is_changed(as_learned):
    """CoNLL-U may have other lemmas than the analyser."""
    block = Block(Target("w"), rules=(Rule(Match(Slot("lemma", 1), frozenset({"rates"})), "x"),))
    text = write(as_learned(RuleFile(blocks={block.target: block})))
    parse(text.replace(" THEN", ' AND NEAR "a" THEN'))
    with pytest.raises(RulewsdError, match="inflected"):
        parse(text.replace("rates", "loans"))
