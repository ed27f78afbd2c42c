"""What learning made of each word: its size from tree to rules, and its score on held-out examples."""

from collections.abc import Iterable, Iterator, Sequence

from rulewsd.evaluation.scores import Share
from rulewsd.evaluation.tables import more, percent, table
from rulewsd.interpreter.prose import counted
from rulewsd.learning.word import FEWEST_TO_HOLD_OUT, Learned
from rulewsd.rules.model import Figure, matches_in

MOST_WORDS = 100
HEADINGS = (
    ("", "", "", "tree", "", "", "words", "", "held", "held-out", "most frequent"),
    (
        "word",
        "examples",
        "senses",
        "nodes",
        "rules",
        "conditions",
        "in rules",
        "cues",
        "out",
        "accuracy",
        "sense",
    ),
)


def summarise(words: Sequence[Learned], most: int | None = MOST_WORDS) -> Iterator[str]:
    """A table. Of too many words, those with the most examples are shown."""
    shown = (
        words
        if most is None or len(words) <= most
        else sorted(words, key=lambda one: -_counts(one)[0])[:most]
    )
    rows = [_row(str(one.block.target), [one]) for one in shown]
    if len(words) > 1:
        rows.append(_row(f"all {len(words):,}", words))
    yield from table([*HEADINGS, *rows])
    yield from more(len(words), most, "word", "`rulewsd report` shows them all")
    if few := sum(1 for one in words if one.tree and not (one.block.learned and one.block.learned.score)):
        yield f"Not scored, with under {FEWEST_TO_HOLD_OUT} different examples: {counted(few, 'word')}."
    if budgeted := [one for one in words if one.unbudgeted]:
        usual = _pooled(one.unbudgeted for one in budgeted)
        now = _pooled(one.block.learned and one.block.learned.score for one in budgeted)
        cost = f"cost {100 * (usual.rate - now.rate):.1f} points" if usual.rate > now.rate else "cost nothing"
        yield f"The budget {cost}: {percent(now)} held out, against {percent(usual)} at the usual size."


def _counts(one: Learned) -> tuple[int, ...]:
    block = one.block
    assert block.learned
    matches = [m for r in block.rules for m in matches_in(r.condition)]
    cues = sum(
        len(m.values) or 1
        for c in block.cue_lists
        for q in c.cues
        if q.condition
        for m in matches_in(q.condition)
    )
    nodes = len(one.tree.nodes) if one.tree else 1
    return (
        block.learned.examples,
        len(block.senses),
        nodes,
        len(block.rules) + 1,
        len(matches),
        sum(len(m.values) for m in matches),
        cues,
    )


def _pooled(figures: Iterable[Figure | None]) -> Share:
    known = list(filter(None, figures))
    return Share(sum(figure.right for figure in known), sum(figure.total for figure in known))


def _row(name: str, words: Sequence[Learned]) -> list[str]:
    known = [one.block.learned for one in words if one.block.learned]
    score, baseline = _pooled(one.score for one in known), _pooled(one.baseline for one in known)
    counts = (*map(sum, zip(*map(_counts, words), strict=True)), score.total)
    return [name, *(f"{count:,}" for count in counts), percent(score), percent(baseline)]
