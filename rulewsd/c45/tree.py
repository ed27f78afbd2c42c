"""Tests, nodes and trees. A tree is a flat tuple of nodes, so no depth is too great to compare or pickle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulewsd.c45.table import MISSING, Floats, Indices, Sample, Table

TOLERANCE = 1e-6  # weights, gains and ratios closer than this are equal
YES, NO = 0, 1  # the branches of a two-way test


def first_best(scores: Floats) -> int:
    """The index of the highest score; of equal ones, the first."""
    return int((scores >= scores.max() - TOLERANCE).argmax())


@dataclass(frozen=True, slots=True)
class Nominal:
    """A branch for each value of a dense column."""

    column: int
    arity: int

    def branches(self, table: Table, rows: Indices) -> Indices:
        values = table.dense[rows, self.column]
        return np.where(np.isnan(values), MISSING, values).astype(np.intp)


@dataclass(frozen=True, slots=True)
class Threshold:
    """Is a dense column at most this value?"""

    column: int
    value: float
    arity = 2

    def branches(self, table: Table, rows: Indices) -> Indices:
        values = table.dense[rows, self.column]
        return np.where(np.isnan(values), MISSING, values > self.value)


@dataclass(frozen=True, slots=True)
class AnyFlag:
    """Has the case any of these flags? They are of one group, in ascending order."""

    group: int
    columns: tuple[int, ...]
    arity = 2

    def branches(self, table: Table, rows: Indices) -> Indices:
        return (~table.any_of(self.columns)[rows]).astype(np.intp)


Test = Nominal | Threshold | AnyFlag


def by_branch(branches: Indices) -> dict[int, Indices]:
    """The positions of the cases in each branch that has any, in ascending order of both."""
    low, high = int(branches.min()), int(branches.max())
    if high - low <= 1:  # the usual case needs no sorting
        return {branch: (branches == branch).nonzero()[0] for branch in range(low, high + 1)}
    order = branches.argsort(kind="stable")
    present, starts = np.unique(branches[order], return_index=True)
    return dict(zip(present.tolist(), np.split(order, starts[1:]), strict=True))


def divide(sample: Sample, test: Test) -> dict[int, Sample]:
    """The cases of each branch. One with a missing value goes down all, in proportion to their weight."""
    places = by_branch(test.branches(sample.table, sample.rows))
    unknown = places.pop(MISSING, None)
    if unknown is None:
        return {branch: sample.take(chosen) for branch, chosen in places.items()}
    parts, known = {}, sample.total - sample.weights[unknown].sum()
    for branch, chosen in places.items():
        own = sample.weights[chosen]
        weights = np.concatenate([own, sample.weights[unknown] * (own.sum() / known)])
        both = np.concatenate([chosen, unknown])
        order = both.argsort()
        parts[branch] = sample.take(both[order], weights[order])
    return parts


@dataclass(frozen=True, slots=True)
class Node:
    """A leaf, or a test with the index of the node down each branch that training cases took.

    Any other branch is empty, and gives this node's own class.
    """

    counts: tuple[float, ...]
    test: Test | None = None
    branches: tuple[int, ...] = ()
    children: tuple[int, ...] = ()

    @property
    def label(self) -> int:
        """The heaviest class; of equal ones, the first."""
        enough = max(self.counts) - TOLERANCE
        return next(label for label, count in enumerate(self.counts) if count >= enough)

    @property
    def weight(self) -> float:
        return sum(self.counts)

    @property
    def errors(self) -> float:
        """The weight that this node gets wrong as a leaf."""
        return sum(self.counts) - max(self.counts)

    @property
    def empty_branches(self) -> int:
        return self.test.arity - len(self.children) if self.test else 0

    def edges(self) -> Iterator[tuple[int, int]]:
        """Each branch with its child."""
        return zip(self.branches, self.children, strict=True)


@dataclass(frozen=True)
class Tree:
    """The nodes in preorder: the root is first, and a child comes after its parent."""

    nodes: tuple[Node, ...]

    @classmethod
    def rooted_at(cls, root: int, nodes: Sequence[Node]) -> "Tree":
        """The nodes that can be reached from one, numbered afresh."""
        number: dict[int, int] = {}
        pending = [root]
        while pending:
            index = pending.pop()
            number[index] = len(number)
            pending += reversed(nodes[index].children)
        kept = (nodes[index] for index in number)
        return cls(
            tuple(replace(n, children=tuple(number[c] for c in n.children)) if n.test else n for n in kept)
        )

    @property
    def size(self) -> int:
        """The number of nodes as C4.5 counts them: an empty branch is a leaf."""
        return sum(1 + node.empty_branches for node in self.nodes)

    @property
    def leaves(self) -> int:
        return sum(node.empty_branches if node.test else 1 for node in self.nodes)
