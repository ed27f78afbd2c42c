"""Accuracy against size or labels, as points for a chart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, floor
from typing import NamedTuple

from rulewsd.errors import counted
from rulewsd.evaluation.crossvalidation import Curve
from rulewsd.evaluation.scores import Outcome, Share, WordScore
from rulewsd.interpreter.decider import Decider
from rulewsd.rules import Block, Cue, CueList, Lists, Otherwise, size_of
from rulewsd.rules.hashing import cue_values

RULE_COUNTS = (1, 2, 5, 10, 20, 100)
CUE_COUNTS = (30, 150)
MOST_TICKS = 5
TICK_STEPS = (1, 2, 5, 10, 25)  # percentage points


class Point(NamedTuple):
    name: str  # under the axis
    detail: str  # on a second line
    share: Share
    series: str = ""  # a line joins the points of one series


class Chart(NamedTuple):
    """Points that stand evenly from left to right, and the score of the most frequent sense."""

    points: Sequence[Point]
    baseline: Share

    @property
    def ticks(self) -> range:
        """Round percentages that take in every interval, and the baseline."""
        ends = [self.baseline.rate, *(end for point in self.points for end in point.share.interval)]
        low, high = 100 * min(ends), 100 * max(ends)
        step = next(step for step in TICK_STEPS if high - low <= step * (MOST_TICKS - 1))
        return range(floor(low / step) * step, ceil(high / step) * step + 1, step)


def curve_chart(curve: Curve) -> Chart:
    points = []
    for one in curve.points:
        if curve.kind == "labels":
            points.append(Point(f"{one.labels:,.0f}", "labels", one.accuracy))
        else:
            cues = f"{one.cues:,.0f} cues" if one.cues else ""
            points.append(Point(f"{one.rules:.1f} rules", cues, one.accuracy, one.series))
    return Chart(points, curve.points[-1].baseline)


def size_chart(block: Block, lists: Lists, score: WordScore) -> Chart | None:
    """The score of the block's first rules, and then of all with the strongest cues. Nothing is refitted."""
    points = []
    for part in _parts(block, lists, score.commonest):
        share = score.accuracy if part is block else _score(part, lists, score.outcomes)
        size = size_of(part, lists)
        detail = counted(size.cues, "cue") if size.cues else counted(size.words, "word")
        points.append(Point(f"{len(part.rules)} IF", detail, share))
    return Chart(points, score.baseline) if len(points) > 1 else None


def _parts(block: Block, lists: Lists, commonest: str | None) -> Iterator[Block]:
    """Ever larger parts of a block. Without cues, the commonest sense replaces that after `ELSE`."""
    plain = block.otherwise
    if plain and plain.cues:
        plain = Otherwise(commonest or plain.sense)
    for count in sorted({min(count, len(block.rules)) for count in (0, *RULE_COUNTS, len(block.rules))}):
        yield replace(block, rules=block.rules[:count], otherwise=plain, cue_lists=())
    if block.otherwise and block.otherwise.cues and block.cue_lists:
        size = size_of(block, lists).cues
        yield from (_with_strongest(block, count) for count in CUE_COUNTS if count < size)
        yield block


def _with_strongest(block: Block, count: int) -> Block:
    """The block with only so many of its cues' values, and all that score `ALWAYS`."""
    values = sorted(cue_values(block), key=lambda value: -abs(value.points))
    always = [value for value in values if value.condition is None]
    kept = defaultdict(list)
    for value in always + [value for value in values if value.condition][:count]:
        kept[value.sense].append(Cue(value.points, value.condition))
    cue_lists = tuple(CueList(one.sense, tuple(kept[one.sense])) for one in block.cue_lists)
    return replace(block, cue_lists=cue_lists)


def _score(part: Block, lists: Lists, outcomes: Sequence[Outcome]) -> Share:
    """The accuracy of a part of a block. Only what the dropped rules and the cues decided can change."""
    kept, rest = {id(rule) for rule in part.rules}, Decider(replace(part, rules=()), lists)

    def is_right(one: Outcome) -> bool:
        verdict = one.decision.verdict
        if verdict and (verdict.decided_by == "definition" or id(verdict.statement) in kept):
            return one.right
        verdict = rest.decide(one.decision.occurrence)
        return verdict is not None and verdict.sense in one.decision.record.senses

    return Share.of(map(is_right, outcomes))
