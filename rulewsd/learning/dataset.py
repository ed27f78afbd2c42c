"""What one word is learned from: its task, and its occurrences as a table with labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter

import numpy as np

from rulewsd.c45.table import Floats, Indices
from rulewsd.corpus import Record
from rulewsd.corpus.sense_map import SenseMap
from rulewsd.errors import Notify
from rulewsd.features import Occurrence
from rulewsd.learning.encoding import Cases, encode
from rulewsd.learning.folds import copies_of
from rulewsd.learning.forms import learned_forms
from rulewsd.learning.priors import (
    commonness_of,
    describing_words,
    features_for,
    hints_of,
    least_evidence_of,
    trust_of,
)
from rulewsd.rules.model import Block, Condition, Lists, Match, Sense, Target
from rulewsd.text import Analyser

# The log-odds that a word of a sense's name or description starts from. A teacher has used them already.
HINT, TAUGHT_HINT = 1.0, 0.5
PLENTY = 80  # examples for the average sense, with which no list would take a word that is seen once


@dataclass(frozen=True)
class WordTask:
    """A word to learn. `given` holds what must stand whatever the records say, such as a person's rules."""

    given: Block
    records: Sequence[Record]
    unlabelled: Sequence[Record] = ()  # for a teacher
    lists: Lists = field(default_factory=dict)  # the file's, which the given rules may name
    # Whether a person has deleted a rule, or a single value (None is ALWAYS), with this sense and condition.
    barred_rule: Callable[[str, Condition], bool] | None = None
    barred_word: Callable[[str, Match | None], bool] | None = None
    # From a dictionary, by sense: the log-odds of words that go with it, and examples to add to its count.
    hints: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    priors: Mapping[str, float] = field(default_factory=dict)
    first_names: Mapping[str, str] = field(default_factory=dict)  # what the data calls each renamed sense

    @property
    def size(self) -> int:
        return len(self.records) + len(self.unlabelled)

    @property
    def target(self) -> Target:
        return self.given.target

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(chain.from_iterable(map(attrgetter("senses"), self.records)))

    def senses(self) -> list[str]:
        """The senses of the labels, the commonest first; of equally common ones, the first declared."""
        counts = self._counts
        declared = {sense.name: place for place, sense in enumerate(self.given.senses)}
        return sorted(counts, key=lambda sense: (-counts[sense], declared.get(sense, len(declared)), sense))

    def candidates(self) -> list[str]:
        """The senses that a learned rule may give: those of the labels, and those with other evidence."""
        taught = self.given.sense_names() if self.unlabelled else ()
        return list(dict.fromkeys([*self.senses(), *self.priors, *taught]))

    @cached_property
    def is_ambiguous(self) -> bool:
        """Whether there is anything to tell apart, or a person's rule to try."""
        given = self.given
        return bool(given.rules or given.cue_lists or given.otherwise) or len(self.candidates()) > 1


def tasks_of(records: Iterable[Record], analyser: Analyser) -> list[WordTask]:
    """A task for each word of the records, in alphabetical order. Their own order plays no part."""
    by_target = defaultdict(list)
    for record in sorted(records, key=attrgetter("text", "start", "senses")):
        by_target[Target(record.word, record.pos)].append(record)
    forms = learned_forms(by_target, analyser)
    order = sorted(by_target, key=Target.alphabetical)
    return [WordTask(Block(target, forms[target]), by_target[target]) for target in order]


def mapped_tasks(
    records: Sequence[Record], sense_map: SenseMap, analyser: Analyser, notify: Notify
) -> list[WordTask]:
    """A task for each word in the map's senses, and after those one for each group of its senses.

    Running text does not say which group an occurrence is in, so a group has no forms to be found by.
    """
    converted = sense_map.convert(records)
    notify(converted.notes)
    pairs = zip(sense_map.grouped(converted.records), converted.records, strict=True)
    groups = tasks_of([one for one, whole in pairs if one.word != whole.word], analyser)
    return [
        *tasks_of(converted.records, analyser),
        *(replace(one, given=Block(one.target)) for one in groups),
    ]


@dataclass(frozen=True)
class TrainingSet:
    """A case for each labelled occurrence, and after those for each unlabelled one."""

    senses: Sequence[str]
    occurrences: Sequence[Occurrence]
    cases: Cases
    labels: Floats  # senses x cases. Copies of a text share a weight of 1, and an unlabelled case has none
    copies: Indices  # for each labelled case, its group of near-identical texts
    hints: Floats  # senses x columns: the log-odds of the words that describe a sense
    priors: Floats  # for each sense
    trust: Floats  # for each column, how freely its weight may grow
    commonness: Floats  # for each column, from 0 to 1: how ordinary a word of the language `NEAR` names
    least_evidence: Floats  # for each column, in bits

    @classmethod
    def of(
        cls,
        task: WordTask,
        occurrences: Sequence[Occurrence],
        analyser: Analyser,
        *,
        cues: bool = False,
        unseen: Iterable[str] = (),
    ) -> "TrainingSet":
        """`unseen` are words that get a column although no occurrence may have them."""
        senses, copies = task.candidates(), copies_of(task.records)
        labels, weights = np.zeros((len(senses), len(occurrences))), 1 / np.bincount(copies)[copies]
        number = {sense: at for at, sense in enumerate(senses)}
        for case, (record, weight) in enumerate(zip(task.records, weights.tolist(), strict=True)):
            for sense in record.senses:
                labels[number[sense], case] = weight / len(record.senses)

        odds = TAUGHT_HINT if task.unlabelled else HINT
        declared = {s.name: replace(s, name=task.first_names.get(s.name, s.name)) for s in task.given.senses}
        words = [
            task.hints.get(name)
            or describing_words(declared.get(name, Sense(name)), task.target, analyser, odds)
            for name in senses
        ]
        sources: list[object] = [
            one.document or at for one, at in zip(task.records, copies.tolist(), strict=True)
        ]
        sources += (one.document or one.text for one in task.unlabelled)
        least = 1 if cues or len(task.records) < PLENTY * len(senses) else 2
        features = features_for(occurrences, analyser, cues)
        cases = encode(occurrences, sources, list(features), analyser, set(unseen).union(*words), least)
        hints = hints_of(cases, words, by_stem=not task.hints)
        priors = np.array([task.priors.get(sense, 0.0) for sense in senses])
        trust, commonness = trust_of(cases, features), commonness_of(cases, analyser) * ~hints.any(0)
        # A teacher's guesses follow the grammar that it saw, so few of them earn no lower bar.
        bits = least_evidence_of(cases, np.inf if task.unlabelled else len(occurrences))
        return cls(senses, occurrences, cases, labels, copies, hints, priors, trust, commonness, bits)
