"""Choosing a word's window, penalty and number of cues by cross-validation within its training cases."""

from dataclasses import replace

import numpy as np

from rulewsd.c45.table import Floats, Indices
from rulewsd.features import Near
from rulewsd.learning.cues import Evidence, Recipe
from rulewsd.learning.encoding import Cases
from rulewsd.learning.logistic import softmax

FEWEST_CASES = 40  # below this, a comparison is mostly chance
ENOUGH_TRIALS = 400  # cases to compare on; a large sample needs only one fold for that
SHARPNESS = 3.0  # turns probabilities into a smooth count of right answers
PROOF = 1.0  # standard errors by which another window or penalty must win
SMALLER = 3
SMALLER_MAY_COST = 0.002  # of the cases


def tune(cases: Cases, wanted: Floats, folds: Indices, size: int) -> Recipe:
    """Each choice is tried in turn against the best recipe so far. Cases in a fold below 0 are never tried."""
    best = Recipe(size)
    if (folds >= 0).sum() < FEWEST_CASES:
        return best
    trials: list[tuple[Evidence, Cases, Floats]] = []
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
    for change in ({"window": Near(10)}, {"penalty": best.penalty / 3}):
        other = replace(best, **change)  # type: ignore[arg-type]
        gains = (score := rightness(other)) - to_beat
        if gains.mean() > PROOF * gains.std() / len(gains) ** 0.5:
            best, to_beat = other, score
    smaller = replace(best, size=-(-size // SMALLER))
    return smaller if (rightness(smaller) - to_beat).mean() > -SMALLER_MAY_COST else best
