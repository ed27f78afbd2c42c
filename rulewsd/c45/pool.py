"""A tree's paths as rules that stand alone, for a caller to select from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rulewsd.c45.flags import FlagCounts
from rulewsd.c45.prune import added_errors
from rulewsd.c45.rules import Condition, Has, Rule, condition_of, conjoin, members, with_members
from rulewsd.c45.sets import pure_sets
from rulewsd.c45.settings import REFERENCE, Settings
from rulewsd.c45.table import Sample
from rulewsd.c45.tree import TOLERANCE, YES, Tree

LONGEST_DENIAL = 3  # conditions of a path that says what a case lacks
PURITIES = (0.9, 0.95, 0.98)  # that each member of a narrowed set has by itself


def candidate_rules(tree: Tree, sample: Sample, settings: Settings = REFERENCE) -> list[Rule]:
    """The simplified path to each node, lowest pessimistic error first. Counts are of all cases matched.

    A set deep in a tree relies on earlier tests, so each path also comes with only its purer members.
    """
    found: dict[tuple[frozenset[Condition], int], Rule] = {}
    paths = [_generalise(path, sample, settings.confidence) for path in _paths(tree)]
    narrowed = [variant for path in paths for variant in _purer(path, sample)]
    for rule in (*paths, *narrowed, *_other_roots(sample, settings)):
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


def _other_roots(sample: Sample, settings: Settings) -> Iterator[Rule]:
    """The pure sets that were tried at the root. A tree never asks for the class that it leaves for last."""
    if settings.max_set > 1 and sample.table.flags and np.count_nonzero(sample.counts) > 1:
        root = FlagCounts.of(sample.table.flags, sample, settings.min_cases)
        for test, label in pure_sets(root, settings.max_set, min(PURITIES)):
            condition = condition_of(test, YES)
            yield Rule(
                (condition,), label, tuple(sample.count(condition.holds(sample.table)[sample.rows]).tolist())
            )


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


def _purer(rule: Rule, sample: Sample) -> Iterator[Rule]:
    """The rule with its largest set narrowed. A member is charged one more case of the usual mix."""
    at = max(range(len(rule.conditions)), key=lambda i: len(members(rule.conditions[i])))
    before, largest, after = rule.conditions[:at], rule.conditions[at], rule.conditions[at + 1 :]
    listed = np.array(members(largest))
    if len(listed) < 2:
        return
    holds = np.array([with_members(largest, [m]).holds(sample.table)[sample.rows] for m in listed.tolist()])
    holds &= replace(rule, conditions=before + after).holds(sample.table)[sample.rows]
    right = holds @ (sample.weights * (sample.labels == rule.label))
    purity = (right + sample.counts[rule.label] / sample.total) / (holds @ sample.weights + 1)
    for bar in PURITIES:
        if (pure := purity >= bar).any():
            conditions = (*before, with_members(largest, listed[pure].tolist()), *after)
            yield Rule(conditions, rule.label, tuple(sample.count(holds[pure].sum(0) > 0).tolist()))
