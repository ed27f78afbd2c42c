"""Cues: a few whole points for a sense from a single value of a feature, all fitted together.

Naive Bayes says how telling each value is, and a logistic fit shares out the credit among values that come
together. The constants were chosen by cross-validation; docs/learning.md gives the reasons.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from rulewsd.c45.table import Floats, Indices, Mask
from rulewsd.features import Feature, Near, Phrase, Slot
from rulewsd.learning.encoding import WINDOWS, Cases
from rulewsd.learning.logistic import Problem, solve
from rulewsd.learning.options import MAX_CUES

SMOOTHING = 0.1  # added to each count, for the log-odds
RESTING_SHARE = 0.07  # of its log-odds, a cue keeps this much where the data pull neither way
OWN_CASE_DISCOUNT = 0.8  # a case helped to make its own cues, so while fitting it is mostly left out of them
BIAS_STIFFNESS = 30.0  # small samples say little about how common a sense is
BALANCE = 0.2  # 0 weighs all cases alike, 1 all senses
LEAN_SIZE = 3  # cues a sense, times the square root of the number of cases
LEAN_PENALTY = 2.0  # times the usual
SHORTLIST = 3  # times the budget: the cues that are fitted before the best are kept
REACH_POWER = 0.9  # a cue's worth is its weight times its cases to this power
DECIDED_WEIGHT = 0.25  # a case that a rule decides still shows what goes with its sense
DECIDED_REACH = 0.05  # but is hardly a reason to keep a cue
MOST_POINTS = 9


@dataclass(frozen=True)
class Recipe:
    """The choices that are made from the data."""

    size: int = MAX_CUES  # the most cues a sense
    penalty: float = 6.0
    window: Near = WINDOWS[0]  # of the words that tell the topic
    by_frequency: bool = False  # whether senses start from how common they are, or level
    lean: bool = False  # whether few cases get few cues, and weak ones


@dataclass(frozen=True)
class Settled:
    """What is settled before the cues are fitted."""

    decided: Mask | None = None  # cases that a rule takes
    ruled: Mask | None = None  # columns that a rule takes whole: they explain cases, but are no cues
    barred: Mask | None = None  # senses x columns: cues that a person deleted, or wrote themselves
    points: Floats | None = None  # senses x cases: what a person's own cues give


@dataclass(frozen=True)
class Cues:
    """Cue i gives `points[i]` to `senses[i]` where column `columns[i]` is true."""

    columns: Indices
    senses: Indices
    points: Indices
    head_start: Indices
    unit: float  # the log-odds of a point

    def sums(self, cases: Cases) -> Floats:
        """The points of each sense for each case."""
        rows, owners = cases.rows_with(self.columns)
        cells, shape = self.senses[owners] * cases.size + rows, (len(self.head_start), cases.size)
        sums = np.bincount(cells, self.points[owners], shape[0] * shape[1]).reshape(shape)
        return (sums + self.head_start[:, None]).astype(float)


@cache
def _trust(feature: Feature, window: Near) -> tuple[float, float]:
    """How freely a cue may grow: if its value is a function word or a tag, and if a content word."""
    match feature:
        case Slot("word" | "pos", 0):
            return 2.0, 2.0
        case Slot("ending", _):
            return 0.5, 0.5
        case Slot():
            return 1.3, 1.5
        case Phrase():  # it only repeats the neighbours
            return 0.0, 0.0
    if feature in WINDOWS:
        return (1.2, 1.2) if feature == window else (0.0, 0.0)
    return 0.85, 1.0


class _Pool(NamedTuple):
    """Possible cues, in order of sense and then column."""

    senses: Indices
    columns: Indices
    freedom: Floats  # the scale of the weight
    reach: Floats
    ruled: Mask

    def take(self, chosen: Mask) -> "_Pool":
        return _Pool._make(array[chosen] for array in self)

    def best(self, weights: Floats, size: int) -> Mask:
        """The worthiest of each sense (of equal ones, the earlier), and the ruled, which cost nothing."""
        worth = np.where(self.ruled, 0, weights * self.reach)
        ranks = np.arange(len(worth)) - self.senses.searchsorted(self.senses)
        best = np.zeros(len(worth), bool)
        best[np.lexsort((-worth, self.senses))[ranks < size]] = True
        return self.ruled | (best & (worth > 0))


class Evidence:
    """The counts of one sample, from which cues are fitted under any recipe."""

    def __init__(self, cases: Cases, wanted: Floats) -> None:
        """`wanted` is senses x cases: each case's weight, shared among its right senses."""
        self.cases = cases
        self.counts = cases.count(wanted)
        self.wanted, self.totals = wanted, wanted.sum(1)
        self.present = self.totals > 0
        vocabulary = self.counts.any(0).sum()
        logs = np.log((self.counts + SMOOTHING) / (self.counts.sum(1)[:, None] + SMOOTHING * vocabulary))
        self.odds = np.where(self.counts > 0, logs - logs[self.present].mean(0), 0).clip(0)

    def fit(self, recipe: Recipe, settled: Settled | None = None) -> Cues:
        """Fit a shortlist, keep the worthiest, fit those again, and round."""
        settled, counts = settled or Settled(), self.counts
        wanted, prior = self._outset(recipe.by_frequency)
        size, penalty = recipe.size, recipe.penalty
        if recipe.lean:
            size, penalty = min(size, int(LEAN_SIZE * self.cases.size**0.5)), LEAN_PENALTY * penalty
        if settled.decided is not None and settled.decided.any():
            counts = self.cases.count(wanted * np.where(settled.decided, DECIDED_REACH, 1))
            wanted = wanted * np.where(settled.decided, DECIDED_WEIGHT, 1)
        pool = self._pool(recipe.window, settled, counts)
        pool = pool.take(pool.best(pool.freedom**2, SHORTLIST * size))
        offsets = np.where(self.present, 0.0, -np.inf)[:, None]
        problem = self._problem(pool, penalty, wanted, offsets, prior)
        weights, biases = solve(problem, problem.rest)
        kept = pool.best(weights, size)
        if settled.points is not None:
            offsets = offsets + _unit(weights[~pool.ruled]) * settled.points
        if settled.points is not None or not kept[weights > 0].all():
            pool, start = pool.take(kept), np.concatenate([weights[kept], biases])
            weights, biases = solve(self._problem(pool, penalty, wanted, offsets, prior), start)
        unit = _unit(weights[~pool.ruled])
        points = np.rint(weights / unit).clip(0, MOST_POINTS).astype(np.intp)
        cue = (points > 0) & ~pool.ruled
        head_start = np.rint((biases - biases[self.present].min()) / unit).astype(np.intp) * self.present
        return Cues(pool.columns[cue], pool.senses[cue], points[cue], head_start, unit)

    def _outset(self, by_frequency: bool) -> tuple[Floats, Floats]:
        """The weights of the cases, and each sense's log-odds before any cue."""
        totals = np.maximum(self.totals, 1)
        if by_frequency:
            return self.wanted, np.log(totals)
        balanced = self.wanted * totals[:, None] ** -BALANCE
        return balanced * (self.wanted.sum() / balanced.sum()), np.zeros(len(totals))

    def _pool(self, window: Near, settled: Settled, counts: Floats) -> _Pool:
        trust = np.array([_trust(feature, window) for feature in self.cases.features])
        freedom = self.odds * trust[self.cases.groups, self.cases.content.astype(int)]
        if settled.barred is not None:
            freedom[settled.barred] = 0
        senses, columns = freedom.nonzero()
        ruled = np.zeros(len(columns), bool) if settled.ruled is None else settled.ruled[columns]
        return _Pool(senses, columns, freedom[senses, columns], counts[senses, columns] ** REACH_POWER, ruled)

    def _problem(
        self, pool: _Pool, penalty: float, wanted: Floats, offsets: Floats, prior: Floats
    ) -> Problem:
        rows, owners = self.cases.rows_with(pool.columns)
        cells = pool.senses[owners] * self.cases.size + rows
        unseen = 1 - OWN_CASE_DISCOUNT / np.maximum(self.counts[pool.senses, pool.columns], 1)
        amounts = np.where(wanted.ravel()[cells] > 0, unseen[owners], 1)
        stiffness = np.concatenate(
            [penalty * unseen / pool.freedom**2, np.full(len(offsets), BIAS_STIFFNESS)]
        )
        rest = np.concatenate([RESTING_SHARE * pool.freedom, prior])
        return Problem(wanted, offsets, cells, owners, amounts, stiffness, rest)


def _unit(weights: Floats) -> float:
    """The log-odds of one point. The very strongest cues are clipped, so that the weak ones still count."""
    strong = np.sort(weights)[-1 - len(weights) // 100] if len(weights) else 0
    return float(strong / MOST_POINTS) or 1.0
