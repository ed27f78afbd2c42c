"""A grown tree as it is drawn: its questions in the rule language, and the examples that reach each node."""

from collections.abc import Sequence

import numpy as np

from rulewsd import c45
from rulewsd.c45.table import Mask
from rulewsd.learning.fit import Fit
from rulewsd.learning.lists import ListWriter, condition_of
from rulewsd.learning.rules import TreePath, first_match
from rulewsd.learning.tree import ListTree
from rulewsd.learning.tree_file import Support, TreeNode
from rulewsd.rules.model import Figure


def nodes_of(
    grown: ListTree, paths: Sequence[TreePath], default: int, answers: Mask, fit: Fit, writer: ListWriter
) -> tuple[list[TreeNode], Figure | None]:
    """The tree's nodes with the examples that reach them, and how far tree and rules agree on all cases."""
    senses, cases, shown = fit.data.senses, fit.data.cases, _shown_labels(fit)
    deciding = first_match(paths, grown.answers)
    nodes, by_tree = [], np.zeros(cases.size, np.intp)
    for node, made_up, real in zip(
        grown.tree.nodes, grown.reached(grown.answers), grown.reached(answers), strict=True
    ):
        counts = (shown & real).sum(1).tolist()
        if isinstance(node.test, c45.AnyFlag):
            asked = condition_of(fit.lists.questions[node.test.columns[0]], writer.match)
            nodes.append(TreeNode(counts, senses[node.label], [asked], node.children))
        else:
            by_tree[real] = node.label
            rule = int(np.bincount(deciding[made_up], grown.sample.weights[made_up]).argmax())
            nodes.append(TreeNode(counts, senses[node.label], rule=rule))
    by_rules = np.array([*(path.sense for path in paths), default])[first_match(paths, answers)]
    return nodes, Figure(int((by_tree == by_rules).sum()), cases.size, held_out=False)


def support_of(fit: Fit) -> Support:
    """For each listed value, the examples of its sense that have it, and all that have it."""
    cases, shown, support = fit.data.cases, _shown_labels(fit), dict[str, dict[str, tuple[int, int]]]()
    own = cases.count(shown.astype(float))
    members = sorted(fit.lists.members.items(), reverse=True)  # so that `NEAR` has the last word
    senses = [part.sense for part, columns in members for _ in columns]
    columns = [column for _, columns in members for column in columns]
    counts = np.array([own[senses, columns], own.sum(0)[columns]], int).tolist()
    for sense, column, *pair in zip(senses, columns, *counts, strict=True):
        support.setdefault(fit.data.senses[sense], {})[cases.values[column]] = tuple(pair)
    return support


def _shown_labels(fit: Fit) -> Mask:
    """Senses x cases: the one sense that each example is counted under. Guesses count where no label is."""
    labels = fit.data.labels if fit.task.records else fit.labels
    shown: Mask = (np.arange(len(labels))[:, None] == labels.argmax(0)) & (labels > 0)
    return shown
