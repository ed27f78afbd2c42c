"""A weight for each value and sense: the linear model from which lists and cues are drawn.

Naive Bayes says how telling each value is, and a logistic fit shares out the credit among values that come
together. The constants were chosen by cross-validation on training data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulewsd.c45.entropy import xlogx
from rulewsd.c45.table import Floats, Indices, Mask, weighted_counts
from rulewsd.learning.dataset import TrainingSet
from rulewsd.learning.encoding import CONTENT, PHRASE, Cells
from rulewsd.learning.logistic import Problem, solve
from rulewsd.learning.priors import OWN_TAG

SMOOTHING = 0.05  # added to each count, for the log-odds
PRIOR_SHARE = 0.09  # of its log-odds, a value keeps this much where the data pull neither way
L2_PENALTY = 6.0
BIAS_PENALTY = 30.0  # small samples say little about how common a sense is
OWN_CASE_DISCOUNT = 0.8  # a case helped to pick its own values, so it is mostly left out of them
BALANCE = 0.2  # 0 weighs all cases alike, 1 all senses
FREQUENCY_TRUST = 0.4  # the share of its log frequency that a sense starts from
WELL_ATTESTED = 20  # examples; senses with more all start level
SHORTLIST = 600  # values a sense that are fitted
HINT_COUNT = 0.5  # the cases that a word of a sense's description is taken to have
COUNT_POWER = 0.9  # a value's worth is its weight times its cases to this power
LEAST_EVIDENCE_A_CASE = 0.1  # bits: in a large sample, many tags follow a sense surely but only a little
FEW_EXAMPLES = 14  # for the average sense; with more, a word that only one example shows counts for less
GRAMMAR_EXAMPLES = 10  # with these, a dictionary's sense may trust its grammar by half
FEWEST_FOR_LONE = 4  # examples of a word, above which a sense with just one is distrusted
TOLERANCE = 1e-9

IsBarred = Callable[[int, int], bool]  # whether a person has deleted this column from this sense


class Pairs(NamedTuple):
    """Cells of a senses x columns table, by sense. Most cells are 0, so the work is done on these alone."""

    senses: Indices
    columns: Indices

    @classmethod
    def of(cls, table: Mask) -> "Pairs":
        return cls(*np.divmod(table.ravel().nonzero()[0], max(1, table.shape[1])))

    def take(self, chosen: Mask | Indices) -> "Pairs":
        return Pairs(self.senses[chosen], self.columns[chosen])

    def ranks(self) -> Indices:
        """Each pair's place among those of its sense."""
        return np.arange(len(self.senses)) - self.senses.searchsorted(self.senses)

    def best(self, worth: Floats, size: int, is_barred: IsBarred | None = None) -> Indices:
        """The places of each sense's `size` worthiest pairs, the best first; of equal ones, the earlier."""
        order = np.lexsort((-worth, self.senses))
        best: Indices = order[(self.ranks() < size) & (worth[order] > 0)]
        if is_barred:
            best = best[~np.fromiter(map(is_barred, *self.take(best)), bool)]
        return best


@dataclass(frozen=True)
class WordWeights:
    """The tables are senses x columns."""

    weights: Floats  # at least 0
    biases: Floats  # -inf for a sense with no evidence at all
    counts: Floats  # the cases of the sense that have the value, or that should have it in a like sample

    def worth(self, pairs: Pairs) -> Floats:
        """How much each of these weights matters to the decisions."""
        worth: Floats = self.weights[pairs] * self.counts[pairs] ** COUNT_POWER
        return worth

    def scores(self, cells: Cells) -> Floats:
        """The senses x cases log-odds of the cases that have these true cells."""
        sums = np.array([np.bincount(cells.rows, own[cells.columns], cells.size) for own in self.weights])
        return sums + self.biases[:, None]


def fit_weights(
    data: TrainingSet,
    labels: Floats,
    is_barred: IsBarred | None = None,
    *,
    among: Mask | None = None,
    offsets: Floats | None = None,
    size: int = SHORTLIST,
    for_lists: bool = True,
) -> WordWeights:
    """Fit the `size` most promising values of each sense, or those `among`. `offsets` are fixed log-odds.

    A list is read in full, so `for_lists` leaves out the values that a reader would doubt.
    """
    cases, totals = data.cases, labels.sum(1) + data.priors
    present, seen = totals > 0, cases.count(labels)
    counts = seen + HINT_COUNT * ((data.hints > 0) & present[:, None]) if data.hints.any() else seen
    pairs = Pairs.of(counts > 0)
    scales = _scales(data, pairs, times := counts[pairs], totals)
    if for_lists:
        scales *= _credibility(data, labels, pairs, seen[pairs])
    if among is None:
        promise = scales**2 * times**COUNT_POWER + data.hints[pairs] * (scales > 0)
        chosen = np.sort(pairs.best(promise, size, is_barred))
    else:
        chosen = (among[pairs] & (scales > 0)).nonzero()[0]
    (senses, columns), scale = pairs.take(chosen), scales[chosen]
    balanced = labels * np.maximum(totals, 1)[:, None] ** -BALANCE
    balanced *= labels.sum() / (balanced.sum() or 1)

    rows, owners = cases.rows_with(columns)
    cells = senses[owners] * cases.size + rows
    from_others = 1 - OWN_CASE_DISCOUNT / np.maximum(times[chosen], 1)
    frequencies = np.log(np.where(present, totals, 1))
    if not data.priors.any():
        frequencies = FREQUENCY_TRUST * np.minimum(frequencies, np.log(WELL_ATTESTED))
    problem = Problem(
        labels=balanced,
        offsets=np.where(present, 0, -np.inf)[:, None] + (0 if offsets is None else offsets),
        cells=cells,
        owners=owners,
        amounts=np.where(labels.take(cells) > 0, from_others[owners], 1),
        l2_penalty=np.concatenate([L2_PENALTY * from_others / scale**2, np.full(len(labels), BIAS_PENALTY)]),
        prior=np.concatenate([PRIOR_SHARE * scale + data.hints[senses, columns], frequencies]),
    )
    weights = np.zeros(counts.shape)
    weights[senses, columns], biases = solve(problem)
    return WordWeights(weights, np.where(present, biases, -np.inf), counts)


def _scales(data: TrainingSet, pairs: Pairs, counts: Floats, totals: Floats) -> Floats:
    """How large each pair's weight is expected to be: its log-odds, as far as those can be trusted."""
    senses, columns = pairs
    # A common word that is seen once or twice is there by chance more often than a rare one is.
    trust = data.trust[columns] * (1 - data.commonness[columns] / np.maximum(counts, 1) ** 0.5)
    if data.priors.any():  # among a dictionary's many senses, one with few examples fits any grammar
        share = totals / (totals + GRAMMAR_EXAMPLES)
        trust *= np.where(data.cases.kinds[columns] == CONTENT, 1, share[senses])
    scales: Floats = _log_odds(pairs, counts, totals > 0) * trust
    return scales


def _log_odds(pairs: Pairs, counts: Floats, present: Mask) -> Floats:
    """By how much each value is likelier with its sense than with the average sense, or 0 if it is not."""
    logs = np.log(1 + counts / SMOOTHING)  # against a value that the sense lacks
    sums, senses = weighted_counts(pairs.columns, logs), max(1, int(present.sum()))
    vocabulary = max(1, int(np.count_nonzero(sums)))
    log_sizes = np.log(weighted_counts(pairs.senses, counts, len(present)) + SMOOTHING * vocabulary)
    odds = logs - sums[pairs.columns] / senses - (log_sizes - log_sizes @ present / senses)[pairs.senses]
    return np.where(odds > TOLERANCE, odds, 0)


def _credibility(data: TrainingSet, labels: Floats, pairs: Pairs, seen: Floats) -> Floats:
    """From 0 to 1, how far a reader would believe that each value speaks for its sense."""
    cases, (senses, columns), totals = data.cases, pairs, labels.sum(1)
    examples, is_content = float(totals.sum()), cases.kinds[columns] == CONTENT
    everywhere = weighted_counts(columns, seen)[columns]
    least = data.least_evidence[columns] + LEAST_EVIDENCE_A_CASE * everywhere
    is_credible = is_content | (_evidence(seen, everywhere, totals[senses] / (examples or 1)) >= least)

    # Of a lone example among many, only the very words next to it say anything, unless a description helps.
    if examples > FEWEST_FOR_LONE and totals.min() <= 1:
        is_telling = np.zeros(cases.width, bool)
        phrases = cases.columns_of(PHRASE)
        is_telling[phrases], is_telling[cases.columns_of(OWN_TAG)] = cases.kinds[phrases] == CONTENT, True
        is_credible &= is_telling[columns] | ((totals > 1) | data.hints.any(1))[senses]

    once = 2 if labels[:, len(data.copies) :].sum() > examples / 2 else 1  # two guesses match one label
    usual = once * examples / max(1, int(np.count_nonzero(totals)))
    is_single = (seen <= once) & is_content & (data.hints[pairs] == 0)
    return np.where(is_single & is_credible, FEW_EXAMPLES / max(usual, FEW_EXAMPLES), is_credible)


def _evidence(own: Floats, everywhere: Floats, shares: Floats) -> Floats:
    """The bits by which a value's cases speak for a sense, against that sense having its usual share."""
    shares, others = np.minimum(np.maximum(shares, TOLERANCE), 1 - TOLERANCE), everywhere - own
    bits = xlogx(own) + xlogx(others) - xlogx(everywhere)
    evidence: Floats = bits - own * np.log2(shares) - others * np.log2(1 - shares)
    return evidence
