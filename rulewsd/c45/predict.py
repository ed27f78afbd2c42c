"""A tree's decisions."""

import numpy as np

from rulewsd.c45.table import MISSING, Floats, Indices, Table
from rulewsd.c45.tree import TOLERANCE, Tree, by_branch


def probabilities(tree: Tree, table: Table, rows: Indices | None = None) -> Floats:
    """The class shares of each row's leaf. A row with a missing value is shared among the branches."""
    rows = np.arange(table.size) if rows is None else rows
    shares = np.zeros((len(rows), len(tree.nodes[0].counts)))
    pending = [(tree.nodes[0], np.arange(len(rows)), np.ones(len(rows)))] if len(rows) else []
    while pending:
        node, cases, weights = pending.pop()
        if node.test:
            places = by_branch(node.test.branches(table, rows[cases]))
            unknown = places.pop(MISSING, cases[:0])
            for branch, index in node.edges():
                child, own = tree.nodes[index], places.pop(branch, cases[:0])
                if len(own) or len(unknown):
                    below = np.concatenate([weights[own], weights[unknown] * (child.weight / node.weight)])
                    pending.append((child, cases[np.concatenate([own, unknown])], below))
            if not places:
                continue
            stranded = np.concatenate(list(places.values()))  # in empty branches
            cases, weights = cases[stranded], weights[stranded]
        shares[cases] += weights[:, None] * (np.array(node.counts) / node.weight)
    return shares


def likeliest(shares: Floats) -> Indices:
    """The class with the largest share in each row; of equal ones, the first."""
    labels: Indices = (shares >= shares.max(1, keepdims=True) - TOLERANCE).argmax(1)
    return labels


def predict(tree: Tree, table: Table, rows: Indices | None = None) -> Indices:
    """The class of each row."""
    return likeliest(probabilities(tree, table, rows))
