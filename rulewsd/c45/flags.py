"""Counts of sparse flags by class, and the tests on one flag that they offer."""

from dataclasses import dataclass

import numpy as np

from rulewsd.c45.entropy import Offers, xlogx
from rulewsd.c45.table import Flags, Floats, Indices, Sample, run_starts, spans, tally
from rulewsd.c45.tree import TOLERANCE, AnyFlag


@dataclass(frozen=True, eq=False)
class FlagCounts:
    """The weight of each pair of a flag and a class that occurs at a node, in order of flag, then class.

    A flag lighter than `least` is dropped, as it is no heavier further down.
    """

    flags: Flags
    sample: Sample
    least: float
    keys: Indices  # of the pairs: column * classes + label
    weights: Floats
    labels: Indices
    owners: Indices  # each pair's place in `columns`
    columns: Indices
    totals: Floats  # the weight of each column

    @classmethod
    def of(cls, flags: Flags, sample: Sample, least: float) -> "FlagCounts":
        keys, weights = _cells(flags, sample)
        pairs, pair = np.unique(keys, return_inverse=True)
        return cls._without_rare(flags, sample, least, pairs, tally(pair, weights))

    @classmethod
    def _without_rare(
        cls, flags: Flags, sample: Sample, least: float, keys: Indices, weights: Floats
    ) -> "FlagCounts":
        columns = keys // sample.classes
        owners = run_starts(columns).cumsum() - 1
        totals = tally(owners, weights)
        kept = ((totals >= least - TOLERANCE)[owners] & (weights > TOLERANCE)).nonzero()[0]
        keys, columns, owners = keys[kept], columns[kept], owners[kept]
        first = run_starts(columns)
        labels, starts = keys - columns * sample.classes, first.nonzero()[0]
        by_pair = (keys, weights[kept], labels, first.cumsum() - 1)
        return cls(flags, sample, least, *by_pair, columns[starts], totals[owners[starts]])

    def divide(self, parts: list[Sample], wanted: list[bool]) -> list["FlagCounts | None"]:
        """The counts of the wanted parts of this node. The largest is what is left after the others."""
        divided: list[FlagCounts | None] = [None] * len(parts)
        largest = max(range(len(parts)), key=lambda i: len(parts[i].rows))
        rest = self.weights.copy()
        for i, part in enumerate(parts):
            if i != largest and (wanted[i] or wanted[largest]):
                places, weights = self._find(part)
                rest[places] -= weights
                if wanted[i]:
                    divided[i] = self._without_rare(self.flags, part, self.least, self.keys[places], weights)
        if wanted[largest]:
            divided[largest] = self._without_rare(self.flags, parts[largest], self.least, self.keys, rest)
        return divided

    def _find(self, part: Sample) -> tuple[Indices, Floats]:
        """Which of these pairs occur in a part, and with what weight."""
        keys, weights = _cells(self.flags, part)
        places = self.keys.searchsorted(keys)
        found = np.append(self.keys, -1)[places] == keys
        sums = tally(places[found], weights[found])
        present = sums.nonzero()[0]
        return present, sums[present]


def _cells(flags: Flags, sample: Sample) -> tuple[Indices, Floats]:
    """The key and weight of every flag of every case."""
    cells, lengths = spans(flags.indptr, sample.rows)
    keys = flags.indices[cells] * np.intp(sample.classes) + sample.labels.repeat(lengths)
    return keys, sample.weights.repeat(lengths)


def flag_offers(counts: FlagCounts, min_cases: float, cost: float) -> Offers:
    """A test for each flag that gains at least `cost` bits in all, which are taken off its gain."""
    sample, total = counts.sample, counts.sample.total
    # A class that lacks the flag adds nothing to the sum, so only pairs are read.
    rest = sample.counts[counts.labels] - counts.weights
    lost = xlogx(sample.counts)[counts.labels] - xlogx(counts.weights) - xlogx(rest)
    splits = xlogx(total) - xlogx(counts.totals) - xlogx(total - counts.totals)
    gains = splits - tally(counts.owners, lost, len(splits)) - cost
    valid = (np.minimum(counts.totals, total - counts.totals) >= min_cases - TOLERANCE) & (gains > -TOLERANCE)
    columns = counts.columns[valid]
    return Offers(
        columns,
        gains[valid] / total,
        splits[valid] / total,
        lambda i: AnyFlag(int(counts.flags.groups[columns[i]]), (int(columns[i]),)),
    )
