"""Tests on a learned set of flags: those of one group that point to one class.

A set picked for its purity always looks pure, so it is judged by leaving each case out: the case counts as
covered only if one of its flags would have joined the set without it. A flag seen twice by chance then earns
nothing, and one that is nearly a member brings in the errors that new cases would meet.

Deep in a tree few cases are left, so a flag's purity also draws on the cases that earlier tests took.
"""

import numpy as np

from rulewsd.c45.entropy import TINY, information, xlogx
from rulewsd.c45.splits import FlagCounts, Splits
from rulewsd.c45.table import Floats, Indices, Mask, run_starts, weighted_counts
from rulewsd.c45.tree import TOLERANCE, AnyFlag

PRIOR_CASES = 1.0  # a flag's purity is smoothed as if by this many more cases, in the usual proportions
MEMBER_BITS = 5.0  # the evidence that a member needs against being chance
MEMBER_CASES = 2.0  # the weight that a member needs in its class
ELSEWHERE = 0.7  # what a training case counts for if it has gone down another branch
THRESHOLDS = np.array([0.98, 0.96, 0.93, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5])  # of purity: each gives a set


def _blend(here: Floats, in_all: Floats) -> Floats:
    return here + ELSEWHERE * (in_all - here)


def _purity(right: Floats, seen: Floats, prior: Floats) -> Floats:
    """The smoothed share of a flag's cases that are of a class, or 0 where that may well be chance."""
    wrong, seen = seen - right, np.maximum(seen, TINY)
    bits = xlogx(right) + xlogx(wrong) - xlogx(seen) - right * np.log2(prior) - wrong * np.log2(1 - prior)
    trusted = (bits >= MEMBER_BITS) & (right >= MEMBER_CASES - TOLERANCE) & (right > prior * seen)
    return np.where(trusted, (right + PRIOR_CASES * prior) / (seen + PRIOR_CASES), 0.0)


class _SetMembers:
    """The pairs of a flag and a class that are in a set, or would be with one case fewer; purest first."""

    def __init__(self, counts: FlagCounts, root: FlagCounts, max_set: int) -> None:
        sample = counts.sample
        at = (counts.usable() & (2 * counts.weights >= counts.totals[counts.owners])).nonzero()[0]
        at_root = root.keys.searchsorted(counts.keys[at])
        right = _blend(counts.weights[at], root.weights[at_root])
        seen = _blend(counts.totals[counts.owners[at]], root.totals[root.owners[at_root]])
        classes = _blend(sample.counts, root.sample.counts)
        prior = (classes / classes.sum())[counts.labels[at]]
        columns, labels = counts.columns[counts.owners[at]], counts.labels[at]
        purity, at_best = _purity(right, seen, prior), _purity(right, np.maximum(seen - 1, right), prior)
        kinds = counts.flags.groups[columns] * sample.classes + labels
        order = at_best.nonzero()[0]
        order = order[np.lexsort((-purity[order], kinds[order]))]
        first = run_starts(kinds[order])
        sets = first.cumsum() - 1
        rank = np.arange(len(order)) - first.nonzero()[0][sets]
        self.entry = np.full(int(first.sum()), THRESHOLDS[-1])  # the purity that each set asks of a member
        last = rank == max_set - 1
        self.entry[sets[last]] = np.maximum(purity[order[last]], THRESHOLDS[-1])
        near = at_best[order] >= self.entry[sets]
        order, self.sets = order[near], sets[near]
        self.columns, self.labels, self.purity = columns[order], labels[order], purity[order]
        self.right, self.seen, self.prior = right[order], seen[order], prior[order]
        self.is_member: Mask = (rank[near] < max_set) & (self.purity >= THRESHOLDS[-1])

    def members(self, index: int, level: int) -> Indices:
        return np.sort(
            self.columns[self.is_member & (self.sets == index) & (self.purity >= THRESHOLDS[level])]
        )


def _first_threshold(purity: Floats) -> Indices:
    """The highest threshold that each purity clears."""
    return (-THRESHOLDS).searchsorted(-purity)


def _left_out_counts(counts: FlagCounts, pairs: _SetMembers) -> Floats:
    """Sets x thresholds x classes: the weight that a set covers when each case has no say in its members."""
    sample, size = counts.sample, len(counts.sample.rows)
    place = np.full(sample.table.size, -1)
    place[sample.rows] = np.arange(size)
    rows, lengths = counts.flags.rows_of(pairs.columns)
    here = (place[rows] >= 0).nonzero()[0]
    case, pair = place[rows[here]], np.arange(len(lengths)).repeat(lengths)[here]
    own, agrees = np.minimum(sample.weights[case], 1), sample.labels[case] == pairs.labels[pair]
    purity = _purity(pairs.right[pair] - own * agrees, pairs.seen[pair] - own, pairs.prior[pair])
    sets = pairs.sets[pair]
    # A member stays in its set at the lowest threshold, while any other flag has to displace one.
    joins = purity >= np.where(pairs.is_member[pair], THRESHOLDS[-1], pairs.entry[sets])
    ordered = np.sort((sets[joins] * size + case[joins]) * len(THRESHOLDS) + _first_threshold(purity[joins]))
    # A case is covered from the threshold of its purest flag on.
    covers, levels = np.divmod(ordered[run_starts(ordered // len(THRESHOLDS))], len(THRESHOLDS))
    sets, case = np.divmod(covers, size)
    bins = (sets * len(THRESHOLDS) + levels) * sample.classes + sample.labels[case]
    covered = weighted_counts(bins, sample.weights[case], len(pairs.entry) * len(THRESHOLDS) * sample.classes)
    return covered.reshape(-1, len(THRESHOLDS), sample.classes).cumsum(1)


def set_candidates(counts: FlagCounts, root: FlagCounts, min_cases: float, max_set: int) -> Splits:
    """A test for each group, class and threshold that gives a new set of several flags.

    Its `columns` are the groups.
    """
    sample, pairs = counts.sample, _SetMembers(counts, root, max_set)
    covered = _left_out_counts(counts, pairs)
    bins = (pairs.sets * len(THRESHOLDS) + _first_threshold(pairs.purity))[pairs.is_member]
    joining = np.bincount(bins, minlength=len(pairs.entry) * len(THRESHOLDS)).reshape(-1, len(THRESHOLDS))
    weights = covered.sum(2)
    valid = np.minimum(weights, sample.total - weights) >= min_cases - TOLERANCE
    sets, levels = (valid & (joining > 0) & (joining.cumsum(1) > 1)).nonzero()
    covered, weights = covered[sets, levels], weights[sets, levels]
    gains = information(sample.counts) - information(covered) - information(sample.counts - covered)
    splits = xlogx(sample.total) - xlogx(weights) - xlogx(sample.total - weights)
    groups = counts.flags.groups[pairs.columns[pairs.sets.searchsorted(sets)]]
    return Splits(
        groups,
        gains / sample.total,
        splits / sample.total,
        lambda i: AnyFlag(int(groups[i]), tuple(pairs.members(sets[i], levels[i]).tolist())),
    )
