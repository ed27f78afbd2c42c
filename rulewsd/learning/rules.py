"""Compiling a tree into a short list of rules, each of which is one of its paths, shortened.

Paths that shorten to the same rule merge. The order of the list does the work of most negative conditions.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, repeat
from operator import and_
from typing import NamedTuple

import numpy as np

from rulewsd import c45
from rulewsd.c45.table import Indices, Mask
from rulewsd.learning.lists import Part, Question, condition_of
from rulewsd.learning.tree import HeldOut, ListTree
from rulewsd.rules.model import And, Match, Not, Rule

MOST_CONDITIONS = 3
# What a rule must save, as a share of the cases: a fixed part, and a part of one example.
RULE_COST, EXAMPLE_COST = 0.0003, 0.07
CONDITION_COST = 8  # of a rule's cost, for each condition after the first
RELIABLE = 0.975  # of its cases, which a rule must get right to go in front of cues
TOLERANCE = 1e-6
CASES_AT_ONCE = 1_000  # it bounds the memory that a word with hundreds of senses takes


class TreePath(NamedTuple):
    """If these questions get these answers, then this sense."""

    tests: tuple[tuple[int, bool], ...]
    sense: int

    def holds(self, answers: Mask) -> Mask:
        """For each row of a cases x questions table."""
        holds: Mask = reduce(and_, (answers[:, at] if yes else ~answers[:, at] for at, yes in self.tests))
        return holds

    def rule(
        self, questions: Sequence[Question], senses: Sequence[str], match_of: Callable[[Part], Match]
    ) -> Rule:
        """The path in the rule language."""
        asked = ((condition_of(questions[at], match_of), yes) for at, yes in self.tests)
        parts = tuple(condition if yes else Not(condition) for condition, yes in asked)
        return Rule(parts[0] if len(parts) == 1 else And(parts), senses[self.sense])


def first_match(paths: Sequence[TreePath], answers: Mask) -> Indices:
    """For each case, the place of the first path that holds, or `len(paths)` if none does."""
    first: Indices = _matches(paths, answers).argmax(1)
    return first


def _matches(paths: Sequence[TreePath], answers: Mask) -> Mask:
    """Cases x paths: which hold. A last column stands for the default, which every case matches."""
    return np.array([*(path.holds(answers) for path in paths), np.ones(len(answers), bool)]).T.copy()


def shortened_paths(grown: ListTree) -> list[TreePath]:
    """For each leaf, its sense under a few of the answers that lead to it; the shortest first."""
    tree, questions = grown.tree, grown.lists.questions
    paths: dict[int, tuple[tuple[int, bool], ...]] = {0: ()}
    found: dict[TreePath, None] = {}
    for index, node in enumerate(tree.nodes):
        path = paths.pop(index)
        if isinstance(node.test, c45.AnyFlag):
            for branch, child in node.edges():
                paths[child] = (*path, (node.test.columns[0], branch == c45.YES))
        else:
            found |= dict.fromkeys(map(TreePath, _shortenings(path), repeat(node.label)))
    plain = (path for path in found if _reads_plainly(path, questions))
    return sorted(plain, key=lambda path: len(path.tests))


def _reads_plainly(path: TreePath, questions: Sequence[Question]) -> bool:
    """Whether a rule asks for its own sense's lists, denies only others', and has at most one long count."""
    asked = [(questions[at].parts, yes) for at, yes in path.tests]
    is_fitting = all((parts[0].sense == path.sense) == yes for parts, yes in asked)
    return is_fitting and sum(len(parts) > 1 for parts, _ in asked) <= 1


def _shortenings(path: Sequence[tuple[int, bool]]) -> Iterator[tuple[tuple[int, bool], ...]]:
    affirmed = [test for test in path if test[1]]
    for length in range(1, MOST_CONDITIONS + 1):
        yield from combinations(affirmed, length)
    yield from ((last, test) for last in affirmed[-1:] for test in path if not test[1])


def select_rules(
    grown: ListTree, paths: Sequence[TreePath], examples: float, most: int, default: int | None = None
) -> tuple[list[TreePath], int]:
    """At most `most` of the paths, in order, and the default sense, unless that is given.

    Each step inserts the path that saves most errors beyond its cost, at its best place, or removes a rule
    that no longer pays. Every step lowers the sum of errors and costs, so the search ends.
    """
    sample, lengths = grown.sample, np.array([*(len(path.tests) for path in paths), np.inf])
    costs = (RULE_COST + EXAMPLE_COST / max(examples, 1)) * (1 + CONDITION_COST * (lengths - 1))
    savings = _Savings(paths, grown)
    # Of senses that are equally good as the default, the commonest wins.
    is_allowed = [default in (None, sense) for sense in range(sample.classes)]
    preference = np.where(is_allowed, TOLERANCE * sample.counts / sample.total, -2)

    chosen: list[int] = []
    while True:
        listed = np.array([*chosen, len(paths)])
        matched = savings.matches[:, listed]
        first = matched.argmax(1)
        savings.let_decide(listed[first])
        left = savings.left[:, -1] + preference  # what each sense would get right as the default
        senses = np.append(savings.senses[chosen], left.argmax())
        if chosen:
            matched[np.arange(len(first)), first], matched[:, -1] = False, True
            lost = (senses[first] == sample.labels) * 1.0 - (senses[matched.argmax(1)] == sample.labels)
            losses = np.bincount(first, lost * savings.shares, len(listed))[:-1] - costs[chosen]
            if losses.min() < -TOLERANCE:
                del chosen[int(losses.argmin())]
                continue
        if len(chosen) >= most:
            break

        # Places x paths, from the last place to the first. A new rule may call for another default.
        by_default = (left[:, None] - savings.left).max(0) - left.max()
        gains = savings.over[listed[::-1]].cumsum(0) + (by_default - costs)
        if (most_gained := gains.max()) <= 10 * TOLERANCE:
            break
        # Of equal gains the earlier path wins, which is the plainer, and the last place.
        best, place = divmod(int((gains >= most_gained - TOLERANCE).T.argmax()), len(listed))
        chosen.insert(len(chosen) - place, best)
    return _without_idle_tests([paths[at] for at in chosen], grown.answers), int(senses[-1])


class _Savings:
    """What each path would get right in place of the rules that decide now, as shares of all cases.

    The default counts as a last path, which gets nothing right. A change to the list moves few cases from one
    rule to another, so the tables are kept up to date by those cases alone.
    """

    def __init__(self, paths: Sequence[TreePath], grown: ListTree) -> None:
        sample, count = grown.sample, len(paths) + 1
        self.matches = _matches(paths, np.asfortranarray(grown.answers))
        self.senses = np.array([*(path.sense for path in paths), -1])
        self.shares, self._labels = sample.weights / sample.total, sample.labels
        self.over = np.zeros((count, count))  # rules x paths: on that rule's cases, how much more than it
        self.left = np.zeros((sample.classes, count))  # senses x paths: of the cases that no rule decides
        self._deciding = np.full(len(self.shares), -1)

    def let_decide(self, deciding: Indices) -> None:
        """Record the path that now decides each case."""
        changed = (deciding != self._deciding).nonzero()[0]
        for start in range(0, len(changed), CASES_AT_ONCE):
            moved = changed[start : start + CASES_AT_ONCE]
            self._move(moved, self._deciding[moved], deciding[moved])
        self._deciding = deciding

    def _move(self, moved: Indices, before: Indices, now: Indices) -> None:
        rules = np.array(sorted({*now.tolist(), *before.tolist(), len(self.over) - 1} - {-1}))[:, None]
        gained = ((rules == now) * 1.0 - (rules == before)) * self.shares[moved]  # rules x moved cases
        matches, labels = self.matches[moved], self._labels[moved]
        is_right = labels[:, None] == self.senses
        lost = gained * is_right[:, rules[:, 0]].T
        self.over[rules[:, 0]] += gained @ (matches & is_right) - lost @ matches
        self.left += (gained[-1] * (np.arange(len(self.left))[:, None] == labels)) @ matches


def _without_idle_tests(paths: list[TreePath], answers: Mask) -> list[TreePath]:
    """A rule that was inserted above another may have made a condition of that one needless."""
    for at in (at for at, path in enumerate(paths) if len(path.tests) > 1):
        left = answers[first_match(paths[:at], answers) == at]
        for test in paths[at].tests:
            shorter = paths[at]._replace(tests=tuple(one for one in paths[at].tests if one != test))
            if any(yes for _, yes in shorter.tests) and (shorter.holds(left) == paths[at].holds(left)).all():
                paths[at] = shorter
    return paths


def reliable(grown: ListTree, paths: Sequence[TreePath]) -> list[TreePath]:
    """Those of a list of rules that are nearly always right on the cases that the earlier kept ones leave."""
    sample, answers = grown.sample, grown.answers
    kept, left = [], sample.weights
    for path in paths:
        taken = left * path.holds(answers)
        if taken.any() and taken[sample.labels == path.sense].sum() >= RELIABLE * taken.sum():
            kept.append(path)
            left = left - taken
    return kept


def refuted(paths: Sequence[TreePath], held_out: HeldOut, answers: Mask, is_attested: Mask) -> set[TreePath]:
    """The rules that fail on the held-out cases.

    One fails if its cases more often have one other sense. A single miss is too little for that, unless the
    rule's sense is well attested: such a rule must be right once, or else decide one of all the `answers`.
    """
    deciding, training, failed = first_match(paths, held_out.answers), first_match(paths, answers), set()
    for at, path in enumerate(paths):
        own = held_out.labels[:, deciding == at]
        right, rival = own[path.sense].sum(), own[:, ~own[path.sense]].sum(1).max()
        is_proven = right > 0 or (not own.size and at in training)
        if (right < rival and own.shape[1] > 1) or (is_attested[path.sense] and not is_proven):
            failed.add(path)
    return failed
