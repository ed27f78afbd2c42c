"""The cues of a learned block are skimmed. That must give what reading them in full gives."""

from hypothesis import given, settings
from hypothesis import strategies as st

from rulewsd import Tagger
from rulewsd.features import NAMED, Near, Phrase, Slot
from rulewsd.rules import (
    Block,
    Cue,
    CueList,
    Header,
    Match,
    Not,
    Otherwise,
    RuleFile,
    Target,
    WordList,
    parse,
    write,
)
from rulewsd.rules.skimming import WrittenCues

WORDS = ["river", "loan", "the", "river bank", "_ of the", '"', "\\", "#", "}", ",", "and", "é", "long" * 12]
FEATURES = st.sampled_from(
    [Near(), Near(2), Phrase(), Slot("lemma", -1), Slot("word", 1), NAMED["left_noun"]]
)
MATCHES = st.builds(Match, FEATURES, st.frozensets(st.sampled_from(WORDS))) | st.builds(
    Match, FEATURES, list_name=st.just("listed")
)
CUES = st.builds(
    Cue,
    st.integers(-9, 9),
    st.one_of(MATCHES, MATCHES.map(lambda match: match if match.values else Not(match)), st.none()),
    st.booleans(),
    beside=st.sampled_from(["", "", "", "", "# mine"]),
)
TEXT = 'The river bank of the river, and the "bank" loan by the river bank # of é bank.'


def both_ways(*cue_lists, header):
    """As `learn` would leave the file, and without the ledger that vouches for it."""
    listed = tuple(CueList(sense, tuple(cues)) for sense, cues in zip("ab", cue_lists, strict=True))
    block = Block(Target("bank"), otherwise=Otherwise("a", cues=True), cue_lists=listed, stamp="stamp")
    lists = {"listed": WordList("listed", frozenset({"river", "the", "river bank"}))}
    text = write(RuleFile(header, lists, {block.target: block}))
    return parse(text), parse(text.partition("#@")[0])


@settings(max_examples=100)
@given(st.lists(CUES, max_size=4), st.lists(CUES, max_size=4))
def test_skimming_gives_the_same_cues_on_the_same_lines(first, second):
    files = both_ways(first, second, header=Header(model="any"))  # with a model, any value is possible
    skimmed, full = (file.blocks[Target("bank")] for file in files)
    assert (skimmed, hash(skimmed), repr(skimmed)) == (full, hash(full), repr(full))


def test_skimmed_cues_give_the_same_points():
    first = [Cue(2, Match(Near(), list_name="listed")), Cue(-1, Match(Slot("word", 1), frozenset('"#,')))]
    second = [Cue(3, None), Cue(1, Match(Near(2), frozenset({"loan", "of the", "long" * 30})))]
    files = both_ways(first, second, header=Header())
    assert all(isinstance(one.cues, WrittenCues) for one in files[0].blocks[Target("bank")].cue_lists)
    skimmed, full = ([one.verdict.points for one in Tagger(file).tag(TEXT)] for file in files)
    assert skimmed == full
    assert full[0] == {"a": 6, "b": 4}
