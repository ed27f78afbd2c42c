"""Choosing what to label next: occurrences that are in doubt and unlike each other, or a random sample."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rulewsd.c45.table import Floats, Mask
from rulewsd.corpus import Record
from rulewsd.corpus.labels import DOUBT, RANDOM, TextPlace, place_of
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.learning.dataset import TrainingSet, WordTask
from rulewsd.learning.teachers.unlabelled import shuffle_key, without_repeats
from rulewsd.learning.weights import fit_weights
from rulewsd.papers.committee import committee_of
from rulewsd.rules import Block, Header, Target
from rulewsd.suggesting.worksheet import Suggestion

METHODS = ("margin", "committee")
LEAST_DOUBT = 0.01  # so that variety still orders the occurrences that nothing doubts
# The start of the random order is offered last for its doubt, or a later sample would lack its hard cases.
MOST_RESERVED, RESERVED_SHARE, FEWEST_TO_RESERVE = 200, 0.2, 100

Opinion = tuple[Floats, Sequence[str | None]]  # for each row, its doubt from 0 to 1, and its likeliest sense


class UnlabelledPool:
    """The occurrences of one word that may be labelled. They are analysed once, for any number of rounds.

    `records` are those `found`, in a random order. A repeated sentence counts once, and a copy of a `known`
    one is left out.
    """

    def __init__(
        self, found: Iterable[Record], known: Sequence[Record], header: Header, seed: int = 0
    ) -> None:
        self._analyser, self._seed = header.analyser(), seed
        labelled = set(map(place_of, known))
        shuffled = sorted(found, key=lambda one: shuffle_key(one, f"sample {seed}"))
        seen, others = (occurrences(some, self._analyser, header.reach) for some in (known, shuffled))
        new = set(without_repeats(others, seen))
        pairs = zip(shuffled, others, strict=True)
        rows = {
            place_of(record): (record, one)
            for record, one in pairs
            if one in new or place_of(record) in labelled
        }
        self.records = [record for record, _ in rows.values()]
        for record, one in zip(known, seen, strict=True):
            rows.setdefault(place_of(record), (record, one))
        self._rows = {place: row for row, place in enumerate(rows)}
        self._all = list(rows.values())

    def free(self, taken: Iterable[TextPlace]) -> Mask:
        """Which rows are candidates that are not at any of these places."""
        free = np.arange(len(self._rows)) < len(self.records)
        free[[self._rows[place] for place in taken if place in self._rows]] = False
        return free

    def at_random(self, n: int, taken: Iterable[TextPlace]) -> list[Suggestion]:
        """The next `n` of the random order. Neither labels nor rules play any part."""
        rows = np.flatnonzero(self.free(taken))[:n]
        return [Suggestion(self.records[row], None, RANDOM) for row in rows]

    def in_doubt(
        self,
        n: int,
        labelled: Sequence[Record],
        engine: Engine | None,
        by: str = METHODS[0],
        skipped: Collection[TextPlace] = (),
    ) -> list[Suggestion]:
        """The `n` most worth labelling, the best first. Labels of two senses decide, or else the rules."""
        if not (free := self.free([*map(place_of, labelled), *skipped])).any():
            return []
        labels = {self._rows[place]: one.senses for one in labelled if (place := place_of(one)) in self._rows}
        if len({sense for senses in labels.values() for sense in senses}) > 1:
            doubts, guesses = self._opinion_of_labels(labels, by)
        else:
            doubts, guesses = self._opinion_of_rules(engine)
        size = len(self.records)
        reserve = min(MOST_RESERVED, RESERVED_SHARE * size) if size >= FEWEST_TO_RESERVE else 0
        reserved = np.arange(len(free)) < reserve
        rows = self._choose(doubts, free & ~reserved, n)
        rows += self._choose(doubts, free & reserved, n - len(rows))
        return [Suggestion(self.records[row], guesses[row] or None, DOUBT) for row in rows]

    @cached_property
    def _data(self) -> TrainingSet:
        """The features of each row, with no labels."""
        records, found = zip(*self._all, strict=True)
        task = WordTask(Block(Target(records[0].word)), (), unlabelled=records)
        return TrainingSet.of(task, found, self._analyser)

    @cached_property
    def _vectors(self) -> csr_array:
        """Rows of length 1, in which a value weighs more the rarer it is. One that is alone joins nothing."""
        cases = self._data.cases
        uses = np.bincount(cases.columns)[cases.columns]
        weights = np.log(cases.size / uses) * (uses > 1)
        lengths = np.sqrt(np.bincount(cases.rows, weights**2))[cases.rows]
        cells = np.divide(weights, lengths, out=weights, where=lengths > 0)
        return csr_array((cells, cases.columns, cases.flags.indptr), (cases.size, cases.width))

    def _opinion_of_labels(self, labels: dict[int, tuple[str, ...]], by: str) -> Opinion:
        """Doubt is a small margin of a linear model, or the disagreement of a committee of trees."""
        senses, cases = sorted({sense for own in labels.values() for sense in own}), self._data.cases
        right = np.zeros((len(senses), cases.size))
        for row, own in labels.items():
            right[list(map(senses.index, own)), row] = 1 / len(own)
        if by == "committee":
            scores = committee_of(cases, right, self._seed).votes(np.arange(cases.size)).T
            doubts = 1 - _lead(scores)
        else:
            no_hints, no_priors = np.zeros((len(senses), cases.width)), np.zeros(len(senses))
            data = replace(self._data, senses=senses, labels=right, hints=no_hints, priors=no_priors)
            scores = fit_weights(data, right).scores(cases)
            doubts = 1 / (1 + _lead(scores))
        return doubts, [senses[best] for best in scores.argmax(0)]

    def _opinion_of_rules(self, engine: Engine | None) -> Opinion:
        """Doubt by the rules: none where an IF rule decides, and less the more the cues lead.

        Among equal doubts, a typical occurrence teaches more than an odd one.
        """
        verdicts = [one.verdict for one in engine.tag_records(self.records)] if engine else []
        verdicts += [None] * (len(self._rows) - len(verdicts))
        doubts = [0 if v and v.decided_by == "rule" else 1 / (1 + v.lead) if v else 1 for v in verdicts]
        typical = self._vectors @ self._vectors.sum(0)
        ranks = (1 + typical.argsort(kind="stable").argsort()) / len(typical)
        return np.array(doubts) * (1 + ranks) / 2, [v.sense if v else None for v in verdicts]

    def _choose(self, doubts: Floats, free: Mask, number: int) -> list[int]:
        """One by one, the free row with most doubt times distance from those chosen; of equals, the first."""
        worth, likeness = np.maximum(doubts, LEAST_DOUBT), np.zeros(len(doubts))
        free, chosen = free.copy(), []
        for _ in range(min(number, int(free.sum()))):
            row = int(np.where(free, worth * (1 - likeness), -1).argmax())
            chosen.append(row)
            free[row] = False
            likeness = np.maximum(likeness, self._vectors @ self._vectors[[row]].toarray()[0])
        return chosen


def _lead(scores: Floats) -> Floats:
    second, first = np.sort(scores, axis=0)[-2:]
    lead: Floats = first - second
    return lead
