"""Counts of sparse flags by class, and the tests on one flag that they offer."""

from dataclasses import dataclass

import numpy as np

from rulewsd.c45.entropy import Offers, xlogx
from rulewsd.c45.table import Flags, Floats, Indices, Sample, run_starts, spans, tally
from rulewsd.c45.tree import TOLERANCE, AnyFlag


@dataclass(frozen=True, eq=False)
class FlagCounts:
    """The weight of each pair of a flag and a class that occurs at a node, in order of flag, then class.

    A flag too rare or too common to test is dropped, as it is no better further down.
    """

    flags: Flags
    keys: Indices  # of the pairs: column * classes + label
    weights: Floats
    labels: Indices
    owners: Indices  # each pair's place in `columns`
    columns: Indices
    totals: Floats  # the weight of each column

    @classmethod
    def of(cls, flags: Flags, sample: Sample, min_cases: float) -> "FlagCounts":
        keys, weights = _cells(flags, sample)
        pairs, pair = np.unique(keys, return_inverse=True)
        return cls._testable(flags, pairs, tally(pair, weights), sample, min_cases)

    @classmethod
    def _testable(
        cls, flags: Flags, keys: Indices, weights: Floats, sample: Sample, min_cases: float
    ) -> "FlagCounts":
        columns = keys // sample.classes
        first = run_starts(columns)
        owners = first.cumsum() - 1
        totals = tally(owners, weights)
        useful = np.minimum(totals, sample.total - totals) >= min_cases - TOLERANCE
        kept = (useful[owners] & (weights > TOLERANCE)).nonzero()[0]
        keys, columns, owners = keys[kept], columns[kept], owners[kept]
        first = run_starts(columns)
        labels, starts = keys - columns * sample.classes, first.nonzero()[0]
        return cls(
            flags, keys, weights[kept], labels, first.cumsum() - 1, columns[starts], totals[owners[starts]]
        )

    def divide(self, parts: list[Sample], wanted: list[bool], min_cases: float) -> list["FlagCounts | None"]:
        """The counts of the wanted parts of this node. The largest is what is left after the others."""
        divided: list[FlagCounts | None] = [None] * len(parts)
        largest = max(range(len(parts)), key=lambda i: len(parts[i].rows))
        rest = self.weights.copy()
        for i, part in enumerate(parts):
            if i != largest and (wanted[i] or wanted[largest]):
                places, weights = self._find(part)
                rest[places] -= weights
                if wanted[i]:
                    divided[i] = self._testable(self.flags, self.keys[places], weights, part, min_cases)
        if wanted[largest]:
            divided[largest] = self._testable(self.flags, self.keys, rest, parts[largest], min_cases)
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


def flag_offers(sample: Sample, counts: FlagCounts) -> Offers:
    """A test for each flag. A class that lacks the flag adds nothing to the sum, so only pairs are read."""
    total, columns = sample.total, counts.columns
    rest = sample.counts[counts.labels] - counts.weights
    lost = xlogx(sample.counts)[counts.labels] - xlogx(counts.weights) - xlogx(rest)
    splits = xlogx(total) - xlogx(counts.totals) - xlogx(total - counts.totals)
    gains = splits - tally(counts.owners, lost, len(columns))
    return Offers(
        columns,
        gains / total,
        splits / total,
        lambda i: AnyFlag(int(counts.flags.groups[columns[i]]), (int(columns[i]),)),
    )
