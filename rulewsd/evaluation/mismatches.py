"""Where rules and data do not speak of the same words or senses, so that a low score has another cause."""

from collections.abc import Iterator, Sequence

from rulewsd.errors import Diagnostic, counted
from rulewsd.evaluation.scores import Scores, WordScore


def mismatches(scores: Scores, file: str) -> Iterator[Diagnostic]:
    if unknown := [word for word in scores.words if not word.outcomes[0].decision.rules]:
        size = counted(sum(word.accuracy.total for word in unknown), "occurrence")
        message = f"there are no rules for {_named(unknown)}, which leaves {size} untagged, and so wrong"
        yield Diagnostic(message, file=file, severity="warning")
    if apart := [word for word in scores.words if _shares_no_sense(word)]:
        decision = apart[0].outcomes[0].decision
        assert decision.block
        theirs, ours = decision.record.senses[0], decision.block.senses[0].name
        message = f"the data and the rules have no sense in common for {_named(apart)}"
        remedy = f"name the senses alike: the data has `{theirs}`, and the rules have `{ours}`"
        yield Diagnostic(message, remedy, file, severity="warning")


def _shares_no_sense(word: WordScore) -> bool:
    """A few examples may all be of a sense that training lacked, so it takes two senses on each side."""
    block = word.outcomes[0].decision.block
    if word.accuracy.right or not block:
        return False
    ours = {sense.name for sense in block.senses}
    theirs = {sense for one in word.outcomes for sense in one.decision.record.senses}
    return len(ours) > 1 and len({one.gold for one in word.outcomes}) > 1 and ours.isdisjoint(theirs)


def _named(words: Sequence[WordScore]) -> str:
    return f"`{words[0].target}`" + f" and {counted(len(words) - 1, 'other word')}" * (len(words) > 1)
