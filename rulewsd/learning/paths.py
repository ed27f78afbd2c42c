"""Which paths may go in front of the cues.

A rule overrides every cue, so each of its values has to be nearly always right by itself. The candidates are
the tree's paths, and the one-test paths that it tried at its root.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from rulewsd import c45
from rulewsd.c45.rules import members, with_members
from rulewsd.c45.table import Floats, Indices, Mask
from rulewsd.features import Feature, Near, Phrase, Slot
from rulewsd.learning.encoding import Cases
from rulewsd.rules.model import And, Condition, Not

# The share of errors that a value may have. It is larger for few cases, where the cues err more too.
TOLERANCE, SMALL_SAMPLE_TOLERANCE = 0.037, 0.4
LIFT = 0.25  # and it must leave at most this share of the errors that giving its sense to every case would
# Among thousands of values some are pure by chance, so each is charged errors that it has not made:
# a fixed part, and a part that grows with how rare its sense is.
DOUBT, DOUBT_OF_RARITY = 0.12, 0.35
FEWEST_CASES = 3
SMALLEST_SHARE = 0.004  # of the cases: a rule that decides fewer is not worth a line
GRAMMAR_APPEAL = 0.5  # readers learn more from words, so tags and shapes must decide far more to go first


def _chances(feature: Feature) -> tuple[float, float]:
    """How many times the usual doubt a value earns: if it is a function word or a tag, and if a content word.

    The values of a window are many, and come in bursts. A content word next door seldom changes sides.
    """
    match feature:
        case Near() | Slot("ending", _):
            return 5.0, 5.0
        case Phrase():
            return 2.0, 2.0
        case Slot(_, 0):
            return 1.0, 1.0
    return 2.3, 1.0


@dataclass(frozen=True)
class _Candidate:
    rule: c45.Rule
    holds: Mask
    doubt: float


class Judge:
    """Judges paths on the open cases: those that no rule of a person's has taken."""

    def __init__(self, cases: Cases, right: Mask, open_cases: Mask) -> None:
        """`right` is senses x cases."""
        self._cases, self._open, self._wrong = cases, open_cases, ~right & open_cases
        self._size = max(1, int(open_cases.sum()))
        at_large = self._wrong.sum(1) / self._size
        self._tolerance = TOLERANCE + SMALL_SAMPLE_TOLERANCE / self._size**0.5
        self._limits = np.minimum(self._tolerance, LIFT * at_large)
        self._doubts = DOUBT + DOUBT_OF_RARITY * at_large
        by_feature = np.array(list(map(_chances, cases.features)))
        self._chances = by_feature[cases.groups, cases.content.astype(int)]

    def trusted(
        self, paths: Sequence[c45.Rule], most: int, allows: Callable[[c45.Rule], bool]
    ) -> list[c45.Rule]:
        """Take the path that decides most cases well, set those aside, and repeat."""
        candidates = [*self._one_test_paths(), *filter(None, map(self._sound_part, paths))]
        if not candidates:
            return []
        holds = np.array([one.holds for one in candidates], np.float32)
        gains = holds * (self._tolerance - self._wrong[[one.rule.label for one in candidates]] / 2)
        charges = np.array([one.doubt for one in candidates]) / 2 / holds.sum(1)
        appeal = np.array([self._appeal(one.rule) for one in candidates])
        left, chosen = self._open, list[c45.Rule]()
        while len(chosen) < most:
            taken = holds[:, left].sum(1)
            worth = (gains[:, left].sum(1) - charges * taken) * appeal
            worth[taken < max(FEWEST_CASES, SMALLEST_SHARE * self._size)] = 0
            if worth.max() <= 0:
                break
            best = candidates[at := int(worth.argmax())]
            rule, appeal[at] = self._without_idle_values(best.rule, best.holds & left), 0
            if allows(best.rule) and allows(rule):
                chosen.append(rule)
                left = left & ~best.holds
        return chosen

    def _sound(self, label: int | Indices, seen: Floats, errors: Floats, doubt: Floats | float) -> Mask:
        sound: Mask = (errors + doubt <= self._limits[label] * seen) & (seen >= FEWEST_CASES)
        return sound

    def _one_test_paths(self) -> Iterator[_Candidate]:
        """For each feature and sense, the set of its sound values, or the widest of them."""
        cases = self._cases
        seen = cases.count(self._open[None].astype(float))[0]
        hits = cases.count((self._open & ~self._wrong).astype(float))
        labels = hits.argmax(0)
        doubts = self._doubts[labels] * self._chances
        columns = self._sound(labels, seen, seen - hits.max(0), doubts).nonzero()[0]
        ordered = columns[np.lexsort((-seen[columns], labels[columns], cases.groups[columns]))].tolist()
        for (group, label), own in groupby(ordered, lambda c: (int(cases.groups[c]), int(labels[c]))):
            kept = sorted(list(own)[: c45.TEXT.max_set])
            rule = c45.Rule((c45.Has(group, tuple(kept)),), label, ())
            yield _Candidate(rule, cases.table.any_of(kept) & self._open, doubts[kept].sum())

    def _sound_part(self, path: c45.Rule) -> _Candidate | None:
        """The path with only the sound values of its largest set."""
        conditions, table = list(path.conditions), self._cases.table
        at = max(range(len(conditions)), key=lambda i: len(members(conditions[i])))
        values = np.array(members(conditions[at]))
        if not len(values):  # it only says what a case lacks
            return None
        rest = replace(path, conditions=(*conditions[:at], *conditions[at + 1 :]))
        others = rest.holds(table) & self._open
        holds = np.array([table.any_of([value]) for value in values]) & others
        chances = self._chances[values] + sum(self._chances[flags.columns[0]] for flags in _tests(rest))
        doubt = self._doubts[path.label] * chances
        sound = self._sound(path.label, holds.sum(1), (holds & self._wrong[path.label]).sum(1), doubt)
        if not sound.any():
            return None
        conditions[at] = with_members(conditions[at], values[sound].tolist())
        return _Candidate(
            replace(path, conditions=tuple(conditions)), holds[sound].sum(0) > 0, doubt[sound].sum()
        )

    def _appeal(self, rule: c45.Rule) -> float:
        features = (self._cases.features[flags.group] for flags in _tests(rule))
        grammar = any(isinstance(one, Slot) and one.attribute in ("pos", "shape") for one in features)
        return GRAMMAR_APPEAL if grammar else 1.0

    def _without_idle_values(self, rule: c45.Rule, taken: Mask) -> c45.Rule:
        """Earlier rules may have taken every case of a value."""
        conditions, table = list(rule.conditions), self._cases.table
        for at, condition in enumerate(conditions):
            if len(values := members(condition)) > 1:
                conditions[at] = with_members(
                    condition, [v for v in values if table.any_of([v])[taken].any()]
                )
        return replace(rule, conditions=tuple(conditions))


def _tests(rule: c45.Rule) -> Iterator[c45.Has]:
    for condition in rule.conditions:
        assert isinstance(condition, c45.Has), "text has only flags"
        yield condition


def condition_of(rule: c45.Rule, cases: Cases) -> Condition:
    """A path in the words of the rule language."""
    parts: list[Condition] = []
    for condition in _tests(rule):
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
