"""Cues: a few whole points for a sense from a single value of a feature, all fitted together.

Naive Bayes says how telling each value is, and a logistic fit shares out the credit among values that come
together. The constants were chosen by cross-validation; docs/learning.md gives the reasons.
"""

from dataclasses import dataclass, field

import numpy as np

from rulewsd.c45.table import Floats, Indices, Mask
from rulewsd.features import Feature, Near, Phrase, Slot
from rulewsd.learning.encoding import WINDOWS, Cases
from rulewsd.learning.logistic import Problem, solve

SMOOTHING = 0.1  # added to each count, for the log-odds
RESTING_SHARE = 0.08  # of its log-odds, a cue keeps this much where the data pull neither way
OWN_CASE_DISCOUNT = 0.8  # a case helped to make its own cues, so while fitting it is mostly left out of them
BIAS_STIFFNESS = 30.0  # small samples say little about how common a sense is
BALANCE = 0.2  # 0 weighs all cases alike, 1 all senses
SHORTLIST = 3  # times the budget: the cues that are fitted before the best are kept
REACH_POWER = 0.8  # a cue's worth is its weight times its cases to this power
MOST_POINTS = 9


@dataclass(frozen=True)
class Recipe:
    """The choices that are made anew for each word."""

    size: int  # cues a sense
    penalty: float = 6.0
    window: Near | None = Near()  # of the words that tell the topic


@dataclass(frozen=True)
class Around:
    """What is settled before the cues are fitted. Arrays are senses x cases, or senses x columns."""

    ruled: Mask | None = None  # columns that a rule takes whole: they explain cases, but are no cues
    barred: Mask | None = None  # cues that a person deleted, or wrote themselves
    points: Floats | None = None  # what a person's own cues give each case


@dataclass(frozen=True)
class Cues:
    """Cue i gives `points[i]` to `senses[i]` where column `columns[i]` is true."""

    columns: Indices
    senses: Indices
    points: Indices
    head_start: Indices
    unit: float  # the log-odds of a point
    shares: Floats = field(repr=False)  # senses x training cases, each almost as if it had been held out

    def sums(self, cases: Cases) -> Floats:
        """The points of each sense for each case."""
        rows, owners = cases.rows_with(self.columns)
        cells, shape = self.senses[owners] * cases.size + rows, (len(self.head_start), cases.size)
        sums = np.bincount(cells, self.points[owners], shape[0] * shape[1]).reshape(shape)
        return sums + self.head_start[:, None].astype(float)


def trust_in(feature: Feature) -> float:
    """How freely a feature's cues may grow. The target and its neighbours tell most; some only repeat them."""
    match feature:
        case Slot("word" | "pos", 0):
            return 2.0
        case Slot("lemma", 1 | -1) | Slot("pos" | "shape", _):
            return 1.5
        case Slot() | Phrase():
            return 0.6
    return 1.0


class Evidence:
    """The counts of one sample, from which cues are fitted under any recipe."""

    def __init__(self, cases: Cases, wanted: Floats) -> None:
        """`wanted` is senses x cases: each case's weight, shared among its right senses."""
        self.cases = cases
        self.counts = cases.count(wanted)
        totals = wanted.sum(1)
        self.present = totals > 0
        vocabulary = self.counts.any(0).sum()
        logs = np.log((self.counts + SMOOTHING) / (self.counts.sum(1)[:, None] + SMOOTHING * vocabulary))
        self.odds = np.where(self.counts > 0, logs - logs[self.present].mean(0), 0).clip(0)
        balanced = wanted * np.maximum(totals, 1)[:, None] ** -BALANCE
        self.wanted = balanced * (wanted.sum() / balanced.sum())

    def fit(self, recipe: Recipe, around: Around = Around()) -> Cues:
        trust = [0.0 if f in WINDOWS and f != recipe.window else trust_in(f) for f in self.cases.features]
        freedom = self.odds * np.array(trust)[self.cases.groups]
        if around.barred is not None:
            freedom[around.barred] = 0
        senses, columns = freedom.nonzero()
        freedom, reach = freedom[senses, columns], self.counts[senses, columns] ** REACH_POWER
        ruled = np.zeros(len(columns), bool) if around.ruled is None else around.ruled[columns]
        offsets = np.where(self.present, 0.0, -np.inf)[:, None]
        weights, biases, unit = RESTING_SHARE * freedom, np.zeros(len(offsets)), 0.0
        for size, worth in ((SHORTLIST * recipe.size, freedom**2), (recipe.size, None)):
            kept = ruled | _best(
                np.where(ruled, 0, reach * (weights if worth is None else worth)), senses, size
            )
            if worth is None and kept.all() and around.points is None:
                break
            senses, columns, freedom, reach, ruled = (
                a[kept] for a in (senses, columns, freedom, reach, ruled)
            )
            settled = offsets if around.points is None else offsets + unit * around.points
            problem = self._problem(senses, columns, freedom, recipe.penalty, settled)
            solved, shares = solve(problem, np.concatenate([weights[kept], biases]))
            weights, biases = solved[: len(columns)], solved[len(columns) :]
            unit = _unit(weights[~ruled])
        points = np.rint(weights / unit).clip(0, MOST_POINTS).astype(np.intp)
        cue = (points > 0) & ~ruled
        head_start = np.rint((biases - biases[self.present].min()) / unit).astype(np.intp) * self.present
        return Cues(columns[cue], senses[cue], points[cue], head_start, unit, shares)

    def _problem(
        self, senses: Indices, columns: Indices, freedom: Floats, penalty: float, offsets: Floats
    ) -> Problem:
        rows, owners = self.cases.rows_with(columns)
        cells = senses[owners] * self.cases.size + rows
        unseen = 1 - OWN_CASE_DISCOUNT / np.maximum(self.counts[senses, columns], 1)
        amounts = np.where(self.wanted.ravel()[cells] > 0, unseen[owners], 1)
        stiffness = np.concatenate([penalty * unseen / freedom**2, np.full(len(offsets), BIAS_STIFFNESS)])
        rest = np.concatenate([RESTING_SHARE * freedom, np.zeros(len(offsets))])
        return Problem(self.wanted, offsets, cells, owners, amounts, stiffness, rest)


def _best(worth: Floats, senses: Indices, size: int) -> Mask:
    """The worthiest of each sense; of equal ones, the earlier columns. `senses` is in ascending order."""
    order = np.lexsort((-worth, senses))
    best = np.zeros(len(worth), bool)
    best[order[np.arange(len(worth)) - senses.searchsorted(senses) < size]] = True
    return best & (worth > 0)


def _unit(weights: Floats) -> float:
    """The log-odds of one point. The very strongest cues are clipped, so that the weak ones still count."""
    strong = np.sort(weights)[-1 - len(weights) // 100] if len(weights) else 0
    return float(strong / MOST_POINTS) or 1.0
