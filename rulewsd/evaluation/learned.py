"""What learning made of each word: its size from tree to rules, and its score in cross-validation."""

from collections.abc import Iterator, Sequence
from itertools import compress

from rulewsd.errors import counted
from rulewsd.evaluation.scores import total
from rulewsd.evaluation.tables import NO_FIGURE, more, percent, table
from rulewsd.learning.learner import Learned
from rulewsd.rules import Lists, Provenance, size_of

MOST_WORDS = 100
HEADINGS = (
    *(("", "word"), ("", "examples"), ("", "unlabelled"), ("", "senses"), ("tree", "nodes"), ("", "rules")),
    *(("words", "in rules"), ("", "cues"), ("cross-validated", "accuracy"), ("most frequent", "sense")),
)


def summarise(words: Sequence[Learned], lists: Lists) -> Iterator[str]:
    """A table without empty columns. Of too many words, those with the most examples are shown."""
    counts = [_counts(one, lists) for one in words]
    shown = list(zip(words, counts, strict=True))
    if len(words) > MOST_WORDS:
        shown = sorted(shown, key=lambda pair: -pair[1][0])[:MOST_WORDS]
    rows = [*zip(*HEADINGS, strict=True), *(_row(str(one.block.target), own, [one]) for one, own in shown)]
    sums = _row(f"all {len(words):,}", list(map(sum, zip(*counts, strict=True))), words)
    filled = [cell not in ("0", NO_FIGURE) for cell in sums]
    yield from table([list(compress(row, filled)) for row in rows + [sums] * (len(words) > 1)])
    yield from more(len(words), MOST_WORDS, "word", "`rulewsd report` shows them all")
    yield from _remarks(words)


def _counts(word: Learned, lists: Lists) -> list[int]:
    learned, size = _provenance(word), size_of(word.block, lists)
    senses, nodes = len(word.block.senses), len(word.tree.nodes) if word.tree else 0
    return [learned.examples, learned.unlabelled, senses, nodes, size.rules, size.words, size.cues]


def _row(name: str, counts: Sequence[int], words: Sequence[Learned]) -> tuple[str, ...]:
    score = total(_provenance(one).score for one in words)
    baseline = total(_provenance(one).baseline for one in words)
    return name, *(f"{count:,}" for count in counts), percent(score), percent(baseline)


def _remarks(words: Sequence[Learned]) -> Iterator[str]:
    unscored = [_provenance(one) for one in words if one.tree and not _provenance(one).score]
    if few := sum(one.examples > 0 for one in unscored):
        yield f"Not scored, for too few labelled examples: {counted(few, 'word')}."
    if len(unscored) > few:
        yield "Rules from no labels are unchecked: label a sample in `rulewsd review` to score them."
    if (agreed := total(one.tree_agreement for one in words)).total:
        yield f"The rules agree with their trees on {percent(agreed)} of the occurrences."
    if budgeted := [one for one in words if one.unbudgeted]:
        usual = total(one.unbudgeted for one in budgeted)
        now = total(_provenance(one).score for one in budgeted)
        cost = f"cost {100 * (usual.rate - now.rate):.1f} points" if usual.rate > now.rate else "cost nothing"
        yield f"The budget {cost}: {percent(now)}, against {percent(usual)} at the usual size."


def _provenance(word: Learned) -> Provenance:
    assert word.block.learned
    return word.block.learned
