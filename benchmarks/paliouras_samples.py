"""Samples of SemCor with WordNet's senses as candidates, and their scores as Paliouras et al. count them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulewsd import c45
from rulewsd.c45.table import Floats, Indices, Mask
from rulewsd.corpus import Record, read
from rulewsd.corpus.published import find_corpus
from rulewsd.corpus.sense_map import SenseMap
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.wordnet import WordNet
from rulewsd.papers.paliouras import WordCases, words_of
from rulewsd.papers.paliouras_tree import SETTINGS, Encoding, Instance, confidences, grow, truths
from rulewsd.rules import Block, Header, Sense, Target

SEED = 0
FOLDS = 10
GENERAL_FILES = 72
# The fully tagged files on money: business loans, claims, grants to states, a stock case and income tax.
FINANCIAL_FILES = ("br-h01", "br-h12", "br-h14", "br-h16", "br-h24")


def sentence_number(record: Record) -> int:
    assert record.id
    return int(record.id.split(".")[1].removeprefix("s"))


class SemCor:
    """The files in which all content words are tagged, without senses that WordNet 3.0 does not list."""

    def __init__(self) -> None:
        self.entries = WordNet().senses
        self.first_release, second = (
            sorted(
                one.name.removesuffix(".xml") for one in (find_corpus("semcor") / part / "tagfiles").iterdir()
            )
            for part in ("brown1", "brown2")
        )
        self.files: dict[str, list[Record]] = {name: [] for name in sorted(self.first_release + second)}
        for record in read("nltk:semcor").records:
            if record.document in self.files and set(record.senses) <= set(self.keys(record)):
                self.files[record.document].append(record)

    def keys(self, record: Record) -> list[str]:
        """In WordNet's order, which comes from counts in SemCor and so knows the answers."""
        return [entry.key for entry in self.entries.get(Target(record.word.lower(), record.pos), ())]

    def of_files(self, names: Sequence[str]) -> list[Record]:
        return [record for name in names for record in self.files[name]]

    def general(self) -> list[Record]:
        return [one for one in self.of_files(self.first_release[:GENERAL_FILES]) if sentence_number(one) <= 2]

    def financial(self, size: int) -> list[Record]:
        """The opening sentences of each file, taken in turn."""
        return sorted(self.of_files(FINANCIAL_FILES), key=sentence_number)[:size]

    def words(
        self, records: Sequence[Record], counted: Sequence[Record], sense_map: SenseMap | None = None
    ) -> list[WordCases]:
        """A word's candidates are all its senses, or under a map all that they become within its group.

        They rank by their uses in `counted`, and then by their keys.
        """
        uses = Counter(sense for record in counted for sense in record.senses)
        mapping = sense_map or SenseMap(())
        mapped = mapping.convert(records).records if sense_map else list(records)
        own, candidates = defaultdict(list), {}
        for record, one in zip(mapped, mapping.grouped(mapped), strict=True):
            own[target := Target(one.word, one.pos)].append(one)
            keys = sorted(self.keys(record), key=lambda key: (-uses[key], key))
            senses = dict.fromkeys(t for key in keys for t in mapping.targets(record.word, key))
            group = mapping.group(record.word, one.senses[0])
            candidates[target] = tuple(Sense(s) for s in senses if mapping.group(record.word, s) == group)
        return words_of([WordTask(Block(t, senses=candidates[t]), own[t]) for t in sorted(own)], Header())


def choose(confidence: Floats, instances: Sequence[Instance]) -> Indices:
    """For each instance the most confident true candidate, else the first; of equal ones, the earlier."""
    ends = np.cumsum([one.candidates for one in instances])
    return np.array([own.argmax() for own in np.split(confidence, ends[:-1])])


class Scores(NamedTuple):
    """In percent. The first three count cases, and the last counts occurrences."""

    recall: float
    precision: float
    accuracy: float
    per_occurrence: float


@dataclass(frozen=True)
class Cases:
    """A row for each candidate sense of each occurrence."""

    words: Sequence[WordCases]

    @cached_property
    def instances(self) -> list[Instance]:
        return [one for word in self.words for one in word.instances]

    @cached_property
    def records(self) -> list[Record]:
        return [record for word in self.words for record in word.task.records]

    @cached_property
    def truth(self) -> Mask:
        return truths(self.instances)

    @cached_property
    def owner(self) -> Indices:
        """Each case's occurrence."""
        return np.arange(len(self.instances)).repeat([one.candidates for one in self.instances])

    def folds(self, unit: str) -> Indices:
        """Each case's fold, where no `case`, `occurrence` or `file` is on both sides."""
        units = {"case": np.arange(len(self.owner)), "occurrence": self.owner}.get(unit)
        if units is None:
            units = np.unique([str(r.document) for r in self.records], return_inverse=True)[1][self.owner]
        return (np.random.default_rng(SEED).permutation(units.max() + 1) % FOLDS)[units]

    def trees(self, folds: Indices, first: Sequence[int] | None = None) -> Iterator["Fold"]:
        """A tree for each fold from 0 up, which knows only the values in the other folds."""
        for fold in range(folds.max() + 1):
            held = folds == fold
            table = Encoding.of([self.instances[at] for at in np.unique(self.owner[~held])]).table(
                self.instances
            )
            sample = c45.Sample.of(table, self.truth, ~held)
            yield Fold(grow(sample) if first is None else grow(sample, first), sample, held)

    def held_out(self, folds: Sequence["Fold"]) -> Floats:
        """Each case's confidence, by the tree that did not see it."""
        confidence = np.zeros(len(self.truth))
        for tree, sample, held in folds:
            confidence[held] = confidences(c45.probabilities(tree, sample.table, held.nonzero()[0]))
        return confidence

    def answering(self, rank_of: Callable[[WordCases, int], int]) -> Floats:
        """The confidences of a tagger that gives one rank for each occurrence of a word."""
        return truths(
            [
                Instance((), len(word.senses), {rank_of(word, at)})
                for word in self.words
                for at in range(len(word.task.records))
            ]
        ).astype(float)

    def scores(self, confidence: Floats, chosen: Mask | None = None) -> Scores:
        """Over all cases, or the chosen ones."""
        chosen = np.ones_like(self.truth) if chosen is None else chosen
        said, truth = confidence[chosen] > 0, self.truth[chosen]
        ranks, hits = choose(confidence, self.instances), (said & truth).sum()
        right = [ranks[at] in self.instances[at].right for at in np.unique(self.owner[chosen])]
        shares = hits / truth.sum(), hits / max(said.sum(), 1), (said == truth).mean(), np.mean(right)
        return Scores(*(100 * float(share) for share in shares))

    def fallbacks(self, confidence: Floats) -> float:
        """The percentage of occurrences with no true candidate."""
        return 100 * float((np.bincount(self.owner, confidence) == 0).mean())

    @property
    def vocabulary(self) -> int:
        return len({record.word for record in self.records})


class Fold(NamedTuple):
    tree: c45.Tree
    sample: c45.Sample
    held: Mask

    def pruned(self) -> "Fold":
        return self._replace(tree=c45.prune(self.tree, self.sample))

    def stopped(self, min_cases: int) -> "Fold":
        return self._replace(tree=grow(self.sample, settings=replace(SETTINGS, min_cases=min_cases)))
