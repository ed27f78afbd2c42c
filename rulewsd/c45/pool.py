"""A tree's paths as rules that stand alone, for a caller to select from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rulewsd.c45.prune import added_errors
from rulewsd.c45.rules import Condition, Has, Rule, condition_of, conjoin
from rulewsd.c45.settings import REFERENCE, Settings
from rulewsd.c45.table import Sample
from rulewsd.c45.tree import TOLERANCE, Tree

LONGEST_DENIAL = 3  # conditions of a path that says what a case lacks


def candidate_rules(tree: Tree, sample: Sample, settings: Settings = REFERENCE) -> list[Rule]:
    """The simplified path to each node, lowest pessimistic error first. Counts are of all cases matched."""
    found: dict[tuple[frozenset[Condition], int], Rule] = {}
    for path in _paths(tree):
        rule = _generalise(path, sample, settings.confidence)
        found.setdefault((frozenset(rule.conditions), rule.label), rule)
    return sorted(
        found.values(), key=lambda rule: _pessimistic(rule.covered, rule.right, settings.confidence)
    )


def _paths(tree: Tree) -> Iterator[Rule]:
    """The path to each node without the flags that it denies, and with them too while it is short."""
    paths: dict[int, tuple[Condition, ...]] = {0: ()}
    for index, node in enumerate(tree.nodes):
        path = paths.pop(index)
        asserted = tuple(c for c in path if not (isinstance(c, Has) and c.negated))
        if asserted:
            yield Rule(asserted, node.label, ())
        if len(asserted) < len(path) <= LONGEST_DENIAL:
            yield Rule(path, node.label, ())
        for branch, child in node.edges():
            assert node.test
            paths[child] = conjoin((*path, condition_of(node.test, branch)))


def _pessimistic(covered: float, right: float, confidence: float) -> float:
    return (covered - right + added_errors(covered, covered - right, confidence)) / covered if covered else 1


def _generalise(rule: Rule, sample: Sample, confidence: float) -> Rule:
    """As in c4.5rules: drop conditions while that does not raise the pessimistic error; ties, the deepest."""
    conditions = list(rule.conditions)
    failed = np.array([~condition.holds(sample.table)[sample.rows] for condition in conditions])
    right = sample.weights * (sample.labels == rule.label)
    while len(conditions) > 1:
        failures = failed.sum(0)
        matched = np.vstack([failures == failed, failures == 0])  # without each condition, and with all
        pairs = zip((matched @ sample.weights).tolist(), (matched @ right).tolist(), strict=True)
        *without, now = (_pessimistic(covered, hits, confidence) for covered, hits in pairs)
        at = min(reversed(range(len(conditions))), key=without.__getitem__)
        if without[at] > now + TOLERANCE:
            break
        del conditions[at]
        failed = np.delete(failed, at, axis=0)
    return replace(
        rule, conditions=tuple(conditions), counts=tuple(sample.count(failed.sum(0) == 0).tolist())
    )
