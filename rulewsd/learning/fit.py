"""The weights, lists and cues that a word's labels give: all of them, or all but one fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from rulewsd.c45.table import Floats, Mask
from rulewsd.learning import cues
from rulewsd.learning.dataset import TrainingSet, WordTask
from rulewsd.learning.lists import WordLists
from rulewsd.learning.options import MAX_RULES, RULES_A_SENSE
from rulewsd.learning.weights import SHORTLIST, IsBarred, Pairs, WordWeights, fit_weights
from rulewsd.rules.model import Block, CueList, Otherwise, Rule

GUESS_WEIGHT = 0.6  # of a guess that a teacher is sure of, against a label's 1


class Guesses(NamedTuple):
    """For each senses x cases table of labels, the same with probabilities in the columns that were empty."""

    tables: Sequence[Floats]
    notes: Sequence[str] = ()
    on_trial: bool = False  # if so, the guesses are used only where they clearly beat the labels alone


# Its first table of labels has them all, and each other one lacks a fold.
Teacher = Callable[[WordTask, TrainingSet, Sequence[Floats]], Guesses]


class WeightSource(Protocol):
    """Something that knows of words beyond the examples, such as word vectors."""

    vocabulary: Sequence[str]

    def knows(self, word: str) -> bool: ...

    def add_to(self, model: WordWeights, data: TrainingSet, labels: Floats) -> WordWeights: ...


@dataclass(frozen=True)
class WordSettings:
    """What the options mean for each word."""

    max_rules: int | None = None
    max_cues: int = 0
    seed: int = 0
    scores_small_words: bool = True  # which takes five more trees for each
    teacher: Teacher | None = None
    vectors: WeightSource | None = None


@dataclass(frozen=True)
class Fit:
    """Each part is worked out when it is first needed. The cases that are `held_out` have no labels here."""

    task: WordTask
    data: TrainingSet
    settings: WordSettings
    held_out: Mask
    labels: Floats

    @property
    def usual_rules(self) -> int:
        """The most rules for this word where no budget is given."""
        return max(MAX_RULES, int(RULES_A_SENSE * len(self.data.senses)))

    def taught(self, probabilities: Floats) -> "Fit":
        """With the teacher's likeliest sense for each unlabelled case, weighed by how sure it is."""
        labels, start = self.labels.copy(), len(self.task.records)
        guesses, weight = probabilities[:, start:], GUESS_WEIGHT if start else 1
        labels[guesses.argmax(0), np.arange(start, self.task.size)] = weight * guesses.max(0)
        return replace(self, labels=labels)

    @cached_property
    def model(self) -> WordWeights:
        return self._weights()

    @cached_property
    def lists(self) -> WordLists:
        return WordLists.of(self.model, self.data.cases, self.labels.sum(1), self._is_barred)

    @cached_property
    def borrowed(self) -> set[str]:
        """The words that only the vectors can speak for."""
        if not self.settings.vectors:
            return set()
        cases = self.data.cases
        is_unseen = (cases.count(self.labels) + self.data.hints).sum(0) == 0
        return {word for word, column in cases.topic_columns.items() if is_unseen[column]}

    def block(self, learned: Sequence[Rule], default: int) -> Block:
        """The given block with these rules below its own, and with cues if they are asked for."""
        given, cue_lists = self.task.given, self._cue_lists
        if self.settings.max_cues:
            default = int(self._cue_model.biases.argmax())
        otherwise = given.otherwise or Otherwise(self.data.senses[default], cues=bool(cue_lists))
        return replace(given, rules=(*given.rules, *learned), otherwise=otherwise, cue_lists=cue_lists)

    def held_out_answers(self, asking: WordLists) -> Mask:
        """Held-out cases x the questions of other lists: what these lists answer."""
        return asking.answers(self.data.cases.cells_in(self.held_out.nonzero()[0]), self.lists.members)

    def rightness(self) -> Mask:
        """Whether the weights alone get each held-out case right."""
        cases = np.flatnonzero(self.held_out)
        senses = self.model.scores(self.data.cases.cells_in(cases)).argmax(0)
        right: Mask = self.data.labels[senses, cases] > 0
        return right

    @cached_property
    def _is_barred(self) -> IsBarred | None:
        if (is_barred := self.task.barred_word) is None:
            return None
        return lambda sense, column: is_barred(self.data.senses[sense], self.data.cases.match([column]))

    def _weights(self, **choices: Any) -> WordWeights:
        vectors = self.settings.vectors
        model = fit_weights(self.data, self.labels, self._is_barred, **choices)
        return vectors.add_to(model, self.data, self.labels) if vectors else model

    @cached_property
    def _cue_model(self) -> WordWeights:
        """The worthiest weights, fitted again without the others and around a person's own cues."""
        model = self._weights(size=max(SHORTLIST, 2 * self.settings.max_cues), for_lists=False)
        points = cues.given_points(self.task, self.data)
        pairs, kept = Pairs.of(model.weights > 0), np.zeros(model.weights.shape, bool)
        kept[pairs.take(pairs.best(model.worth(pairs), self.settings.max_cues, self._is_barred))] = True
        if points is not None or model.weights[~kept].any():
            offsets = None if points is None else points * cues.point_of(model)
            model = self._weights(among=kept, offsets=offsets, for_lists=False)
        return replace(model, weights=model.weights * kept)

    @cached_property
    def _cue_lists(self) -> tuple[CueList, ...]:
        if not self.settings.max_cues:
            return self.task.given.cue_lists
        return cues.cue_lists_of(self._cue_model, self.task, self.data, self.borrowed)
