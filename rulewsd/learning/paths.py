"""Which of a tree's paths may go in front of the cues."""

from collections.abc import Sequence

import numpy as np

from rulewsd import c45
from rulewsd.c45.rules import members, with_members
from rulewsd.c45.table import Floats, Mask
from rulewsd.learning.encoding import Cases
from rulewsd.rules.model import And, Condition, Not

# Among thousands of values, some are pure by chance. So each value is charged this many cases more,
# as wrong as cases are at large.
DOUBT = 1.5
# A path may be this much likelier to be wrong than the cues would be, for the sake of a plain reason.
ALLOWANCE = 0.03
SHARE_OF_CUE_ERRORS = 0.5
FEWEST_CASES = 3
SMALLEST_SHARE = 0.004  # of the cases: a rule that decides fewer is not worth a line


def trusted(
    candidates: Sequence[c45.Rule], cases: Cases, right: Mask, shares: Floats, open_cases: Mask, most: int
) -> list[c45.Rule]:
    """Take the widest trustworthy path, set its cases aside, and repeat.

    `right` and the cues' probabilities `shares` are senses x cases. Other rules have taken what is not open.
    """
    if not open_cases.any():
        return []
    tolerance = ALLOWANCE + SHARE_OF_CUE_ERRORS * (1 - (shares * right).sum(0)[open_cases].mean())
    fewest = max(FEWEST_CASES, SMALLEST_SHARE * cases.size)
    wrong_at_large = 1 - right.mean(1)
    holds = np.array([rule.holds(cases.table) for rule in candidates], bool).reshape(
        len(candidates), cases.size
    )
    labels = np.array([rule.label for rule in candidates], np.intp)
    wrong = holds & ~right[labels]
    doubt = DOUBT * np.array([sum(len(members(c)) for c in rule.conditions) for rule in candidates])
    sound = wrong.sum(1) + doubt * wrong_at_large[labels] <= tolerance * (holds.sum(1) + doubt)
    candidates, holds, wrong = (
        [c for c, ok in zip(candidates, sound, strict=True) if ok],
        holds[sound],
        wrong[sound],
    )
    chosen: list[c45.Rule] = []
    while candidates and len(chosen) < most:
        taken, errors = (holds & open_cases).sum(1), (wrong & open_cases).sum(1)
        worth = np.where((taken >= fewest) & (errors <= tolerance * taken), taken - errors / tolerance / 2, 0)
        best = int(worth.argmax())
        if worth[best] <= 0:
            break
        chosen.append(_without_idle_values(candidates[best], cases, holds[best] & open_cases))
        open_cases = open_cases & ~holds[best]
    return chosen


def _without_idle_values(rule: c45.Rule, cases: Cases, taken: Mask) -> c45.Rule:
    """Earlier rules may have taken every case of a value."""
    conditions = []
    for condition in rule.conditions:
        if len(values := members(condition)) > 1:
            condition = with_members(condition, [v for v in values if cases.table.any_of([v])[taken].any()])
        conditions.append(condition)
    return c45.Rule(tuple(conditions), rule.label, rule.counts)


def condition_of(rule: c45.Rule, cases: Cases) -> Condition:
    """A path in the words of the rule language."""
    parts: list[Condition] = []
    for condition in rule.conditions:
        assert isinstance(condition, c45.Has), "text has only flags"
        match = cases.match(condition.columns)
        parts.append(Not(match) if condition.negated else match)
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def taken_whole(rules: Sequence[c45.Rule], cases: Cases) -> Mask:
    """The columns that are enough to make a rule match, so that no cue on them could ever count."""
    columns = np.zeros(cases.width, bool)
    for rule in rules:
        if len(rule.conditions) == 1:
            columns[list(members(rule.conditions[0]))] = True
    return columns
