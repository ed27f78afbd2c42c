"""Coverage against precision: what `--min-precision` would keep, and how much of that is right."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulewsd.evaluation.scores import Outcome, Share
from rulewsd.interpreter.layer import Layer

THRESHOLDS = (0.8, 0.9, 0.95, 0.98, 0.99)


class Coverage(NamedTuple):
    min_precision: float
    tagged: Share  # of all the occurrences
    precision: Share  # of the tagged ones


def coverage(outcomes: Sequence[Outcome], thresholds: Iterable[float] = THRESHOLDS) -> list[Coverage]:
    """A point for each threshold. Verdicts that were withheld count like any other."""
    layers: dict[int, Layer] = {}
    verdicts = []
    for decision, _ in outcomes:
        if decision.verdict and decision.rules:
            if id(decision.rules) not in layers:
                layers[id(decision.rules)] = Layer(decision.rules)
            reliability = layers[id(decision.rules)].reliability(decision.block, decision.verdict)
            verdicts.append((reliability, decision.verdict.sense in decision.record.senses))
    kept = {at: Share.of(right for found, right in verdicts if found >= at) for at in sorted(thresholds)}
    return [Coverage(at, Share(share.total, len(outcomes)), share) for at, share in kept.items()]
