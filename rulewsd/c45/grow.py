"""Growing a tree from the top down, afresh or around one new case."""

from dataclasses import replace

import numpy as np

from rulewsd.c45.choose import Chooser
from rulewsd.c45.flags import FlagCounts
from rulewsd.c45.settings import REFERENCE, Settings
from rulewsd.c45.table import Floats, Sample
from rulewsd.c45.tree import Node, Threshold, Tree, divide

COLLAPSE_SLACK = 1e-3  # a subtree must save more training errors than this


def grow(sample: Sample, settings: Settings = REFERENCE) -> Tree:
    """The unpruned tree."""
    chooser, flags = Chooser(sample, settings), sample.table.flags
    nodes = [_leaf(sample)]
    pending = []
    if chooser.may_split(sample):
        pending.append((0, sample, FlagCounts.of(flags, sample, settings.min_cases) if flags else None))
    while pending:
        index, cases, counts = pending.pop()
        test = chooser.choose(cases, counts)
        if test is None:
            continue
        divided = divide(cases, test)
        parts = list(divided.values())
        children = tuple(range(len(nodes), len(nodes) + len(parts)))
        nodes[index] = Node(nodes[index].counts, test, tuple(divided), children)
        nodes += map(_leaf, parts)
        wanted = list(map(chooser.may_split, parts))
        below = counts.divide(parts, wanted, settings.min_cases) if counts else [None] * len(parts)
        work = [
            job for job, want in zip(zip(children, parts, below, strict=True), wanted, strict=True) if want
        ]
        pending += sorted(work, key=lambda job: -len(job[1].rows))  # small first, so that few counts wait
    _collapse(nodes)
    _lower_thresholds(nodes, sample)
    return Tree.rooted_at(0, nodes)


def _leaf(sample: Sample) -> Node:
    return Node(tuple(sample.counts.tolist()))


def _collapse(nodes: list[Node]) -> None:
    """Make a leaf of each subtree that is no better than one on the training cases."""
    errors = [node.errors for node in nodes]
    for index in reversed(range(len(nodes))):
        if nodes[index].test:
            below = sum(errors[child] for child in nodes[index].children)
            if below >= errors[index] - COLLAPSE_SLACK:
                nodes[index] = Node(nodes[index].counts)
            errors[index] = below


def _lower_thresholds(nodes: list[Node], sample: Sample) -> None:
    """Move each cut from its midpoint down to a value that the training set has."""
    ordered: dict[int, Floats] = {}
    for index, node in enumerate(nodes):
        if isinstance(test := node.test, Threshold):
            if test.column not in ordered:
                ordered[test.column] = np.sort(sample.table.dense[sample.rows, test.column])
            values = ordered[test.column]
            value = float(values[values.searchsorted(test.value, "right") - 1])
            nodes[index] = replace(node, test=Threshold(test.column, value))
