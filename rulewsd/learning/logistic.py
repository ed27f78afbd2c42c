"""A multinomial logistic model whose weights are at least 0, and each speak for one class."""

from dataclasses import dataclass

import numpy as np

from rulewsd.c45.table import Floats, Indices

MOST_STEPS = 40
SETTLED = 2e-3  # stop when three steps lower the loss by less than this share; rounding loses more
CURVATURE = 0.1  # a typical p (1 - p), to give all weights a like scale
SMALLEST_STEP = 1e-6


@dataclass(frozen=True)
class Problem:
    """Weight `owners[i]`, times `amounts[i]`, adds to cell `cells[i]` of the classes x cases table of scores.

    The last weights, one a class, are the biases. Weight w costs `stiffness / 2 * (w - rest) ** 2`.
    """

    wanted: Floats  # classes x cases: each case's weight, shared among its right classes
    offsets: Floats  # scores that are not to be fitted
    cells: Indices
    owners: Indices
    amounts: Floats
    stiffness: Floats
    rest: Floats


def softmax(scores: Floats) -> Floats:
    """Down each column. scipy's would make all learning wait for its import."""
    odds = np.exp(scores - scores.max(0))
    shares: Floats = odds / odds.sum(0)
    return shares


def solve(problem: Problem, start: Floats) -> tuple[Floats, Floats]:
    """The weights and the biases.

    This is the spectral projected gradient method (Birgin, Martínez and Raydan 2000). Most words have few
    cases, so a step must cost microseconds, and importing a general solver would take longer than solving.
    """
    p, classes = problem, len(problem.wanted)
    free, case_weights = len(start) - classes, p.wanted.sum(0)
    right = np.flatnonzero(p.wanted)
    right_weights = p.wanted.take(right)
    floor = np.concatenate([np.zeros(free), np.full(classes, -np.inf)])
    spread = np.concatenate([np.bincount(p.owners, p.amounts**2, free), np.full(classes, len(case_weights))])
    scale = 1 / (CURVATURE * spread + p.stiffness)

    def assess(weights: Floats) -> tuple[float, Floats]:
        sums = np.bincount(p.cells, weights.take(p.owners) * p.amounts, p.wanted.size)
        shares = softmax(sums.reshape(p.wanted.shape) + (weights[free:, None] + p.offsets))
        excess, pull = shares * case_weights - p.wanted, p.stiffness * (strain := weights - p.rest)
        loss = (pull * strain).sum() / 2 - (right_weights * np.log(shares.take(right) + 1e-30)).sum()
        slope = np.bincount(p.owners, excess.take(p.cells) * p.amounts, free)
        return float(loss), np.concatenate([slope, excess.sum(1)]) + pull

    weights, step = start, 0.1
    loss, slope = assess(weights)
    losses = [loss]
    for _ in range(MOST_STEPS):
        moved = np.maximum(floor, weights - step * scale * slope)
        loss, new_slope = assess(moved)
        if loss > max(losses[-5:]) and step > SMALLEST_STEP:
            step /= 3
            continue
        change = moved - weights
        bend = (change * (new_slope - slope)).sum()
        weights, slope = moved, new_slope
        losses.append(loss)
        if bend <= 0 or (len(losses) > 4 and abs(losses[-4] - loss) < SETTLED * loss):
            break
        step = (change * change / scale).sum() / bend
    return weights[:free], weights[free:]
