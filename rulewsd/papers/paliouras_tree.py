"""One many-way C4.5 tree for all words, after Paliouras, Karkaletsis and Spyropoulos.

Each candidate sense of an occurrence is a case, true or false. The candidates of one occurrence differ only
in their rank, which is 0 here for the first sense.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulewsd import c45
from rulewsd.c45.table import Floats, Mask
from rulewsd.c45.tree import divide
from rulewsd.features import NEAREST, NOTHING, Feature, Occurrence, Slot

RANK, LEMMA, POS = 0, 1, 2  # columns; the collocates follow
FEATURES: dict[int, Feature] = dict(
    enumerate((Slot("pos", 0), *(Slot("word", offset) for offset in (+1, -1, +2, -2)), *NEAREST), POS)
)
TRUE = 1  # a class; a leaf with as many false cases is false
DIGITS = 6  # confidences that agree this far are equal
SETTINGS = c45.Settings(average_many_valued=True)

Fixed = dict[int, str]  # by column, the values that are the same for all of a word's occurrences


class Instance(NamedTuple):
    """An occurrence as the tree sees it."""

    values: tuple[str, ...]  # of the columns from LEMMA on
    candidates: int
    right: Collection[int] = ()  # ranks


def fixed_values(word: str, pos: str | None, *, tags: bool, one_token: bool) -> Fixed:
    """The values that all a word's occurrences share. A phrase has no single tag, so that is fixed too."""
    fixed = {LEMMA: word}
    if not tags:
        fixed |= {column: NOTHING for column, feature in FEATURES.items() if feature.needs}
    if pos or not one_token:
        fixed[POS] = pos or NOTHING
    return fixed


def values_of(occurrence: Occurrence, fixed: Fixed) -> tuple[str, ...]:
    asked = (fixed[c] if c in fixed else min(f.values(occurrence)) for c, f in FEATURES.items())
    return (fixed[LEMMA], *asked)


@dataclass(frozen=True)
class Encoding:
    """The values of each column from LEMMA on, in the order of their codes."""

    ranks: int
    values: dict[int, list[str]]

    @classmethod
    def of(cls, instances: Sequence[Instance]) -> "Encoding":
        columns = zip(*(one.values for one in instances), strict=True)
        values = {column: sorted(set(seen)) for column, seen in enumerate(columns, LEMMA)}
        return cls(max(one.candidates for one in instances), values)

    @cached_property
    def _codes(self) -> dict[int, dict[str, int]]:
        return {c: {value: code for code, value in enumerate(seen)} for c, seen in self.values.items()}

    def code(self, column: int, value: str) -> int:
        """All unseen values have the code past the last."""
        return self._codes[column].get(value, len(self.values[column]))

    def table(self, instances: Sequence[Instance]) -> c45.Table:
        """A row for each candidate of each instance."""
        codes = np.array([[self.code(*cell) for cell in enumerate(one.values, LEMMA)] for one in instances])
        counts = [one.candidates for one in instances]
        ranks = np.concatenate(list(map(np.arange, counts)))
        dense = np.column_stack([ranks, codes.repeat(counts, axis=0)]).astype(float)
        return c45.Table(dense, (self.ranks, *map(len, self.values.values())))


def truths(instances: Sequence[Instance]) -> Mask:
    """For each row of the table, whether its candidate is right."""
    return np.array([rank in one.right for one in instances for rank in range(one.candidates)])


def grow(sample: c45.Sample, first: Sequence[int] = (RANK,), settings: c45.Settings = SETTINGS) -> c45.Tree:
    """The unpruned tree, which asks about the `first` columns before C4.5 has its choice.

    C4.5 mostly puts the rank at the root itself. But between equally common senses no single test gains
    anything, and it would stop at once.
    """
    if not (first and sample.counts.all()):
        return c45.grow(sample, settings)
    test = c45.Nominal(first[0], sample.table.arities[first[0]])
    parts = divide(sample, test)
    roots: list[int] = []
    below: list[c45.Node] = []
    for part in parts.values():
        roots.append(shift := len(below) + 1)
        nodes = grow(part, first[1:], settings).nodes
        below += (replace(node, children=tuple(child + shift for child in node.children)) for node in nodes)
    return c45.Tree((c45.Node(tuple(sample.counts.tolist()), test, tuple(parts), tuple(roots)), *below))


def confidences(shares: Floats) -> Floats:
    """From rows of class shares: the share of true cases where that is the verdict, and else 0."""
    return np.where(c45.likeliest(shares) == TRUE, shares[:, TRUE].round(DIGITS), 0.0)


@dataclass(frozen=True)
class PaperTree:
    """The tree, and the codes that its tests are written in."""

    tree: c45.Tree
    encoding: Encoding

    @classmethod
    def of(cls, instances: Sequence[Instance], first: Sequence[int] = (RANK,)) -> "PaperTree":
        encoding = Encoding.of(instances)
        sample = c45.Sample.of(encoding.table(instances), truths(instances), classes=2)
        return cls(grow(sample, first), encoding)
