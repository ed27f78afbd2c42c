"""Labelled occurrences as a sparse table: a row for each case, a column for each value of each feature."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

import numpy as np

from rulewsd.c45.table import Floats, Indices, Mask, Table, spans
from rulewsd.features import DEPENDENCIES, NEAREST, Feature, Near, Occurrence, Phrase, Slot
from rulewsd.rules.model import Match

CLOSE = Near(3)
WINDOWS = (Near(), Near(10))


def features_for(*, tags: bool, parse: bool) -> list[Feature]:
    """What the learner may ask, the most meaningful first: of two equally good conditions, the earlier wins."""
    features: list[Feature] = [Slot("lemma", +1), Slot("lemma", -1), Slot("word", 0)]
    if parse:
        features += DEPENDENCIES
    features += [CLOSE, *WINDOWS, Phrase(), Slot("word", +1), Slot("word", -1)]
    if tags:
        features += [*NEAREST, *(Slot("pos", offset) for offset in (0, +1, -1, +2, -2))]
    else:
        features += [Slot("ending", offset) for offset in (+1, -1)]
    return [
        *features,
        Slot("lemma", +2),
        Slot("lemma", -2),
        *(Slot("shape", offset) for offset in (0, +1, -1)),
    ]


@dataclass(frozen=True)
class Cases:
    """The true cells of the table are at (`rows[i]`, `columns[i]`), row by row.

    Column c says that feature `features[groups[c]]` has the value `values[c]`.
    """

    size: int
    rows: Indices
    columns: Indices
    features: Sequence[Feature]
    groups: Indices
    values: Sequence[str]

    @property
    def width(self) -> int:
        return len(self.values)

    @cached_property
    def indptr(self) -> Indices:
        return np.searchsorted(self.rows, np.arange(self.size + 1))

    @cached_property
    def table(self) -> Table:
        """The same cells, as C4.5 takes them."""
        return Table.of_flags(self.indptr, self.columns, self.groups)

    def rows_with(self, columns: Indices) -> tuple[Indices, Indices]:
        """The true cells of these columns: the row of each, and its column's place among those given."""
        assert self.table.flags
        rows, lengths = self.table.flags.rows_of(columns)
        return rows, np.arange(len(columns)).repeat(lengths)

    def count(self, weights: Floats) -> Floats:
        """Classes x columns sums of classes x cases weights."""
        classes, rows = weights.nonzero()
        cells, lengths = spans(self.indptr, rows)
        places = classes.repeat(lengths) * self.width + self.columns[cells]
        sums = np.bincount(places, weights[classes, rows].repeat(lengths), len(weights) * self.width)
        return sums.reshape(len(weights), self.width).astype(float, copy=False)

    def match(self, columns: Sequence[int]) -> Match:
        """The condition that any of these columns, all of one feature, is true."""
        return Match(self.features[self.groups[columns[0]]], frozenset(self.values[c] for c in columns))

    def take(self, chosen: Mask) -> "Cases":
        """The chosen cases, with the same columns."""
        cells = chosen[self.rows]
        rows = (np.cumsum(chosen) - 1)[self.rows[cells]]
        return replace(self, size=int(chosen.sum()), rows=rows, columns=self.columns[cells])


def encode(
    occurrences: Sequence[Occurrence],
    features: Sequence[Feature],
    more: Sequence[Mapping[Feature, Collection[str]]] = (),
) -> Cases:
    """A row for each occurrence, and then for each of `more`, which give their values outright.

    Columns are numbered by feature and then alphabetically, so that no tie depends on hash order.
    """
    rows, columns, groups, values = [], [], [], []
    for group, feature in enumerate(features):
        found = [*map(feature.values, occurrences), *(row.get(feature, ()) for row in more)]
        cells = list(chain.from_iterable(found))
        seen = sorted(set(cells))
        number = dict(zip(seen, count(len(values))))
        rows.append(np.repeat(np.arange(len(found)), list(map(len, found))))
        columns.append(np.fromiter(map(number.__getitem__, cells), np.intp, len(cells)))
        groups += [group] * len(seen)
        values += seen
    row_of, column_of = np.divmod(
        np.sort(np.concatenate(rows) * len(values) + np.concatenate(columns)), len(values)
    )
    return Cases(len(occurrences) + len(more), row_of, column_of, features, np.array(groups), values)
