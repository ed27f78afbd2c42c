"""Conditions, rules, and how an ordered list of rules decides. A missing value fails every condition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulewsd.c45.table import Indices, Mask, Sample, Table
from rulewsd.c45.tree import YES, AnyFlag, Nominal, Test


@dataclass(frozen=True, slots=True)
class OneOf:
    """A nominal column has one of these values, which are in ascending order."""

    column: int
    values: tuple[int, ...]

    def holds(self, table: Table) -> Mask:
        return np.isin(table.dense[:, self.column], self.values)


@dataclass(frozen=True, slots=True)
class Compare:
    """A numeric column is above a value, or else at most that."""

    column: int
    value: float
    above: bool

    def holds(self, table: Table) -> Mask:
        values = table.dense[:, self.column]
        return values > self.value if self.above else values <= self.value


@dataclass(frozen=True, slots=True)
class Has:
    """The case has any of these flags of one group, which are in ascending order; or, negated, none."""

    group: int
    columns: tuple[int, ...]
    negated: bool = False

    def holds(self, table: Table) -> Mask:
        found = table.any_of(self.columns)
        return ~found if self.negated else found


Condition = OneOf | Compare | Has


@dataclass(frozen=True, slots=True)
class Rule:
    """If all conditions hold, then this class. `counts` weighs the cases that it decides, by class."""

    conditions: tuple[Condition, ...]
    label: int
    counts: tuple[float, ...]

    @property
    def covered(self) -> float:
        return sum(self.counts)

    @property
    def right(self) -> float:
        return self.counts[self.label]

    def holds(self, table: Table) -> Mask:
        found = np.ones(table.size, bool)
        for condition in self.conditions:
            found &= condition.holds(table)
        return found


def first_match(rules: Sequence[Rule], table: Table) -> Indices:
    """For each row, the index of the first rule that holds, or `len(rules)` if none does."""
    first = np.full(table.size, len(rules))
    for index in reversed(range(len(rules))):
        first[rules[index].holds(table)] = index
    return first


def decide(rules: Sequence[Rule], table: Table) -> Indices:
    """The class of each row by a list that ends on a default."""
    return np.array([rule.label for rule in rules])[first_match(rules, table)]


def recount(rules: Sequence[Rule], sample: Sample) -> list[Rule]:
    """The rules with the counts of the cases that each is the first to match."""
    first = first_match(rules, sample.table)[sample.rows]
    return [replace(rule, counts=tuple(sample.count(first == i).tolist())) for i, rule in enumerate(rules)]


def condition_of(test: Test, branch: int) -> Condition:
    """What is true of the cases that take a branch."""
    if isinstance(test, Nominal):
        return OneOf(test.column, (branch,))
    if isinstance(test, AnyFlag):
        return Has(test.group, test.columns, negated=branch != YES)
    return Compare(test.column, test.value, above=branch != YES)


def conjoin(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The conditions of a path. Of two bounds on one side of a column, the deeper and tighter one stays."""
    return tuple({(c.column, c.above) if isinstance(c, Compare) else c: c for c in conditions}.values())


def members(condition: Condition) -> tuple[int, ...]:
    """The values or flags of which any one makes a condition true; none if it is not of that kind."""
    if isinstance(condition, OneOf):
        return condition.values
    return condition.columns if isinstance(condition, Has) and not condition.negated else ()


def with_members(condition: Condition, chosen: Iterable[int]) -> Condition:
    """The same question about other values or flags."""
    ordered = tuple(sorted(set(chosen)))
    if isinstance(condition, OneOf):
        return OneOf(condition.column, ordered)
    assert isinstance(condition, Has), "a bound has no members"
    return Has(condition.group, ordered)


def united(one: Rule, other: Rule) -> Rule | None:
    """The rule that holds where either does, if they differ only in the members of one set."""
    if one.label != other.label or len(one.conditions) != len(other.conditions):
        return None
    pairs = list(zip(one.conditions, other.conditions, strict=True))
    differing = [i for i, (a, b) in enumerate(pairs) if a != b]
    if len(differing) != 1:
        return None
    at = differing[0]
    a, b = pairs[at]
    if not (members(a) and members(b) and with_members(a, ()) == with_members(b, ())):
        return None
    conditions = (*one.conditions[:at], with_members(a, members(a) + members(b)), *one.conditions[at + 1 :])
    return Rule(conditions, one.label, summed([one, other]))


def summed(rules: Iterable[Rule]) -> tuple[float, ...]:
    return tuple(map(sum, zip(*(rule.counts for rule in rules), strict=True)))
