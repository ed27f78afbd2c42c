"""Cues that borrow from word vectors, some of them on words that the training data never showed.

A linear model over the sum of a context's vectors gives every word of the language a weight for each sense.
That is added to the weight that the data gave, and the budget goes to the cues that would count most often.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from rulewsd.c45.table import Floats, Indices
from rulewsd.features import Near
from rulewsd.learning.cues import MOST_POINTS, Around, Cues, Evidence, Recipe
from rulewsd.learning.drafting import Drafter
from rulewsd.learning.encoding import Cases
from rulewsd.learning.logistic import softmax
from rulewsd.rules.model import Condition, Cue, CueList, Match
from rulewsd.teaching.vectors import Vectors, unit

WIDER = 6  # times the budget: the cues that are fitted to the data before the vectors have their say
PENALTY = 30.0
SAY = 3.0  # of the vectors against the data; a strong penalty, scaled up, does better than a weak one
MOST_STEPS = 40
FOCUS = 14.0  # how much likelier a word is in a sense's contexts, in log-odds, for pointing the same way
EXPECTED_SHARE = 0.5  # of a cue's likely number of cases; the rest is the number that the data showed
REACH_POWER = 0.5  # a cue's worth is its weight times that number to this power
CLIPPED_SHARE = 0.01  # the very strongest cues are clipped, so that the weak ones still count


@dataclass(frozen=True)
class MoreCues(Cues):
    """`borrowed` has the words that no case showed, by sense and points."""

    window: Near
    borrowed: dict[tuple[int, int], list[str]]


class BorrowingEvidence(Evidence):
    def __init__(
        self, cases: Cases, wanted: Floats, vectors: Vectors, is_barred: Callable[[int, Condition], bool]
    ) -> None:
        super().__init__(cases, wanted)
        self._labels, self._vectors, self._is_barred = wanted, vectors, is_barred

    def fit(self, recipe: Recipe, around: Around | None = None) -> Cues:
        """Tables here have a row for each sense, and after the cases' columns one for each new word."""
        around, cases = around or Around(), self.cases
        plain = super().fit(replace(recipe, size=WIDER * recipe.size), around)
        near = np.flatnonzero(cases.groups == cases.features.index(recipe.window))
        known = {cases.values[column] for column in near}
        new = [at for at, word in enumerate(self._vectors.words) if word not in known]
        words = [self._vectors.words[at] for at in new]
        lent, expected = self._opinion(near, new)

        spoken = np.concatenate([near, cases.width + np.arange(len(new))])
        weights, reach = np.zeros((2, len(self.counts), cases.width + len(new)))
        weights[plain.senses, plain.columns] = plain.points * plain.unit
        weights[:, spoken] += lent
        weights = (weights - np.median(weights[self.present], 0)).clip(0) * self.present[:, None]
        reach[:, : cases.width] = (self.counts - EXPECTED_SHARE).clip(0)
        reach[:, near] = (1 - EXPECTED_SHARE) * self.counts[:, near]
        reach[:, spoken] += EXPECTED_SHARE * expected
        if around.ruled is not None:
            reach[:, : cases.width][:, around.ruled] = 0

        def condition(column: int) -> Condition:
            at = column - cases.width
            return cases.match([column]) if at < 0 else Match(recipe.window, frozenset({words[at]}))

        senses, columns = self._worthiest(weights * reach**REACH_POWER, recipe.size, condition)
        kept = weights[senses, columns]
        point = float(np.quantile(kept, 1 - CLIPPED_SHARE)) / MOST_POINTS if len(kept) else plain.unit
        points = np.rint(kept / point).clip(0, MOST_POINTS).astype(np.intp)
        # A column may stand in the table for the sake of cases that are held out.
        seen = np.concatenate([self.counts.any(0), np.zeros(len(new), bool)])[columns]
        borrowed, values = defaultdict(list), [*cases.values, *words]
        for at in np.flatnonzero(~seen & (points > 0)):
            borrowed[int(senses[at]), int(points[at])].append(values[columns[at]])
        own = seen & (points > 0)
        head_start = np.rint(plain.head_start * plain.unit / point).astype(np.intp)
        return MoreCues(columns[own], senses[own], points[own], head_start, point, recipe.window, borrowed)

    def _opinion(self, near: Indices, new: Sequence[int]) -> tuple[Floats, Floats]:
        """For the columns and then the new words: each sense's weight, and the cases that it should have."""
        vectors, values = self._vectors, [self.cases.values[column] for column in near]
        seen, strengths = vectors.of(values)
        directions = np.vstack([seen, vectors.directions[new]])
        rows, owners = self.cases.rows_with(near)
        bags = csr_array((np.ones(len(rows)), (rows, owners)), (self.cases.size, len(near)))
        balanced = self._labels / self._labels.sum(1, keepdims=True).clip(1)
        balanced *= self._labels.sum() / balanced.sum()
        slopes = np.zeros((len(balanced), seen.shape[1]))
        slopes[self.present] = _logistic(bags @ seen, balanced[self.present])
        # The typical word of these contexts speaks for no sense, or else a long context would.
        typical = balanced.sum(0) @ bags
        weights = slopes @ (directions - typical @ seen / max(1, typical.sum())).T
        weights *= SAY * np.concatenate([strengths, vectors.strengths[new]])

        frequency, counts = dict(zip(vectors.words, vectors.frequencies, strict=True)), self.counts[:, near]
        general = np.concatenate([[frequency.get(value, 0) for value in values], vectors.frequencies[new]])
        likely = general * np.exp(FOCUS * unit(counts @ seen) @ directions.T)
        return weights, likely * (counts.sum(1) / likely.sum(1).clip(1e-300))[:, None]

    def _worthiest(
        self, worth: Floats, size: int, condition: Callable[[int], Condition]
    ) -> tuple[Indices, Indices]:
        """The senses and columns of the best cues that a person allows; of equal ones, the earlier."""
        chosen: list[tuple[int, int]] = []
        for sense, own in enumerate(worth):
            ranked = np.argsort(-own, kind="stable")[: np.count_nonzero(own)].tolist()
            allowed = (column for column in ranked if not self._is_barred(sense, condition(column)))
            chosen += ((sense, column) for _, column in zip(range(size), allowed, strict=False))
        senses, columns = np.array(chosen, np.intp).reshape(-1, 2).T
        return senses, columns


def _logistic(points: Floats, wanted: Floats) -> Floats:
    """The senses x dimensions slopes of a multinomial logistic regression."""
    points = np.hstack([points, np.ones((len(points), 1))])
    stiffness = np.append(np.full(points.shape[1] - 1, PENALTY), 0)

    def assess(flat: Floats) -> tuple[float, Floats]:
        slopes = flat.reshape(len(wanted), -1)
        shares = softmax(slopes @ points.T)
        loss = (stiffness * slopes**2).sum() / 2 - (wanted * np.log(shares + 1e-30)).sum()
        return loss, ((shares * wanted.sum(0) - wanted) @ points + stiffness * slopes).ravel()

    start = np.zeros(len(wanted) * points.shape[1])
    fitted: Floats = minimize(assess, start, jac=True, method="L-BFGS-B", options={"maxiter": MOST_STEPS}).x
    return fitted.reshape(len(wanted), -1)[:, :-1]


@dataclass(frozen=True)
class BorrowingDrafter(Drafter):
    vectors: Vectors

    @cached_property
    def evidence(self) -> Evidence:
        lesson, barred = self.lesson, self.assignment.barred_cue

        def is_barred(sense: int, condition: Condition) -> bool:
            return bool(barred and barred(lesson.senses[sense], condition))

        return BorrowingEvidence(lesson.cases, lesson.wanted, self.vectors, is_barred)

    def recipe(self, folds: Indices, size: int) -> Recipe:
        """The data alone may need fewer cues than the budget, but vectors have a use for them all."""
        return replace(super().recipe(folds, size), size=size)

    def _cue_lists(self, cues: Cues) -> list[CueList]:
        """Borrowed words have lines of their own, at the end of each list."""
        assert isinstance(cues, MoreCues)
        lines = {listed.sense: list(listed.cues) for listed in super()._cue_lists(cues)}
        for (sense, points), words in sorted(cues.borrowed.items(), key=lambda item: -item[0][1]):
            cue = Cue(points, Match(cues.window, frozenset(words)), borrowed=True)
            lines.setdefault(self.lesson.senses[sense], []).append(cue)
        return [CueList(sense, tuple(lines[sense])) for sense in self.lesson.senses if sense in lines]
