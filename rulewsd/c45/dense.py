"""The tests that nominal and numeric columns offer at a node, worked out for all columns at once."""

import numpy as np

from rulewsd.c45.entropy import Offers, information, xlogx
from rulewsd.c45.table import Floats, Indices, Sample, tally
from rulewsd.c45.tree import TOLERANCE, Nominal, Threshold

MIN_GAP = 1e-5  # no cut is tried between values closer than this
SIDE_SHARE, SIDE_CAP = 0.1, 25  # each side of a cut needs this share of an average class, up to the cap


def nominal_offers(sample: Sample, columns: Indices, min_cases: float) -> Offers:
    """A many-way test for each column. Only values that are present are counted: there may be thousands."""
    arities, classes, width = sample.table.arities, sample.classes, len(columns)
    values = sample.table.dense[sample.rows[:, None], columns]
    case, place = (~np.isnan(values)).nonzero()
    present, branch = np.unique(values[case, place].astype(np.intp) * width + place, return_inverse=True)
    weights, labels, owner = sample.weights[case], sample.labels[case], present % width
    counts = tally(branch * classes + labels, weights, len(present) * classes).reshape(-1, classes)
    known = tally(place * classes + labels, weights, width * classes).reshape(-1, classes)
    sizes = counts.sum(1)
    gains = information(known) - tally(owner, information(counts), width)
    unknown = xlogx(sample.total - known.sum(1))
    splits = xlogx(sample.total) - tally(owner, xlogx(sizes), width) - unknown
    valid = np.bincount(owner[sizes >= min_cases - TOLERANCE], minlength=width) >= 2
    offered = columns[valid]
    return Offers(
        offered,
        gains[valid] / sample.total,
        splits[valid] / sample.total,
        lambda i: Nominal(int(offered[i]), arities[offered[i]]),
    )


def numeric_offers(sample: Sample, columns: Indices, min_cases: float) -> Offers:
    """The best cut of each column, at the midpoint, if it pays for having been picked among all cuts."""
    values = sample.table.dense[sample.rows, columns[:, None]]
    each = np.arange(len(columns))
    order = values.argsort(axis=1)  # missing values come last
    values = values[each[:, None], order]
    weights = np.where(np.isnan(values), 0.0, sample.weights[order])
    left = weights.cumsum(1)
    known = left[:, -1:]
    least = np.maximum(np.minimum(SIDE_SHARE * known / sample.classes, SIDE_CAP), min_cases) - TOLERANCE
    allowed = (left >= least) & (known - left >= least)
    allowed[:, :-1] &= values[:, :-1] + MIN_GAP < values[:, 1:]
    gains = np.full(values.shape, -np.inf)
    gains[allowed] = _cut_gains(sample, sample.labels[order], weights, left, allowed.ravel().nonzero()[0])
    cuts = (gains >= gains.max(1, keepdims=True) - TOLERANCE * sample.total).argmax(1)
    net = (gains[each, cuts] - np.log2(np.maximum(allowed.sum(1), 1))) / sample.total
    valid = (net > TOLERANCE).nonzero()[0]
    cuts, known = cuts[valid], known[valid, 0]
    below = left[valid, cuts]
    splits = information(np.array([below, known - below, sample.total - known]).T) / sample.total
    low, high = values[valid, cuts], values[valid, cuts + 1]
    middle = low / 2 + high / 2
    middle = np.where(middle < high, middle, low)  # between neighbouring floats it may round up
    offered = columns[valid]
    return Offers(offered, net[valid], splits, lambda i: Threshold(int(offered[i]), float(middle[i])))


def _cut_gains(sample: Sample, labels: Indices, weights: Floats, left: Floats, cuts: Indices) -> Floats:
    """The bits gained by cutting after each of these places in the flattened, sorted columns."""
    column = cuts // labels.shape[1]

    def lost(running: Floats) -> Floats:
        whole, below = running[:, -1], running.ravel()[cuts]
        bits: Floats = xlogx(whole)[column] - xlogx(below) - xlogx(whole[column] - below)
        return bits

    gains = lost(left)
    for label in sample.counts.nonzero()[0]:
        gains -= lost((weights * (labels == label)).cumsum(1))
    return gains
