"""Choosing a word's window, penalty and number of cues by cross-validation within its training cases."""

from dataclasses import replace
from typing import Any

import numpy as np

from rulewsd.c45.table import Floats, Indices, Mask
from rulewsd.learning.cues import Evidence, Recipe
from rulewsd.learning.encoding import WINDOWS, Cases
from rulewsd.learning.logistic import softmax

FEWEST_CASES = 40  # below this, a comparison is mostly chance
ENOUGH_TRIALS = 400  # cases to compare on; a large sample needs only one fold for that
SHARPNESS = 3.0  # turns probabilities into a smooth count of right answers
PROOF = 1.0  # standard errors by which a change must win
WEAKER = SMALLER = 3
SMALLER_MAY_COST = 0.005  # of the cases, at worst


def tune(cases: Cases, wanted: Floats, folds: Indices, size: int) -> Recipe:
    """Each choice is tried in turn against the best recipe so far. A fold below 0 is never held out."""
    best = Recipe(size)
    if (folds >= 0).sum() < FEWEST_CASES:
        return best
    trials: list[tuple[Evidence, Cases, Mask]] = []
    for fold in np.unique(folds[folds >= 0]):
        if sum(tried.size for _, tried, _ in trials) < ENOUGH_TRIALS and (rest := folds != fold).any():
            evidence = Evidence(cases.take(rest), wanted[:, rest])
            trials.append((evidence, cases.take(~rest), wanted[:, ~rest] > 0))

    def rightness(recipe: Recipe) -> Floats:
        scores = []
        for evidence, tried, right in trials:
            cues = evidence.fit(recipe)
            scores.append((softmax(cues.sums(tried) * cues.unit * SHARPNESS) * right).sum(0))
        return np.concatenate(scores)

    if not trials:
        return best
    to_beat = rightness(best)
    changes: list[tuple[dict[str, Any], float]] = [
        ({"window": WINDOWS[1]}, 0),
        ({"penalty": best.penalty / WEAKER}, 0),
        ({"size": -(-size // SMALLER)}, SMALLER_MAY_COST),
    ]
    for change, may_cost in changes:
        other = replace(best, **change)
        gains = (score := rightness(other)) - to_beat
        if gains.mean() - PROOF * gains.std() / len(gains) ** 0.5 > -may_cost:
            best, to_beat = other, score
    return best
