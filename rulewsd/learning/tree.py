"""The C4.5 tree over a word's lists, and the made-up cases that it is grown on.

On the examples that they were fitted to, all lists look perfect. So, as in Craven and Shavlik's TREPAN, the
tree learns from cases that are made to resemble new text, and that the word weights label. A large
sample also gives it its real cases, with the answers of lists that were fitted without them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulewsd import c45
from rulewsd.c45.table import Floats, Indices, Mask, run_starts, weighted_counts
from rulewsd.features import Slot
from rulewsd.learning.dataset import TrainingSet
from rulewsd.learning.encoding import CONTENT, TOPIC, Cases, Cells
from rulewsd.learning.lists import WordLists
from rulewsd.learning.weights import WELL_ATTESTED, WordWeights

CASES_AN_EXAMPLE, MOST_CASES = 70, 10_000
FORGETTING = 0.85  # the chance that a copy loses a value, times the examples that have the value
MIXING = 0.09  # the share of another example's topic words that a copy gains
SHORT_SHARE = 0.3  # of the copies, which stand for short sentences
SHORT_SHARE_BESIDE_REAL = 0.7  # where real cases stand for the long ones
SHORT_TOPIC, SHORT_GRAMMAR = 0.4, 0.3  # the most that these keep of their topic, and of their grammar
REWORDED_SHARE = 0.1  # of the copies, which take the target's neighbours from another example
REAL_SHARE = 0.4  # of the weight, which real cases get where there are many
SAMPLE_WEIGHT = 1_000  # what the cases weigh in all, so that pruning does not depend on their number
# A leaf needs this share of the cases, and this share of one example's copies.
LEAST_LEAF, LEAST_OF_EXAMPLE = 0.0015, 0.05
# What a value tells of: the target itself, its neighbouring words, their grammar, or the topic.
OWN, WORDING, GRAMMATICAL, TOPICAL = range(4)


class HeldOut(NamedTuple):
    """Real cases, as the lists of the other folds see them."""

    answers: Mask  # cases x questions
    labels: Mask  # senses x cases


@dataclass(frozen=True)
class ListTree:
    """A pruned tree, whose flag i is the answer to the lists' question i; and the cases that it grew on."""

    lists: WordLists
    tree: c45.Tree
    sample: c45.Sample
    answers: Mask  # the sample's cases x questions

    @classmethod
    def of(
        cls,
        data: TrainingSet,
        labels: Floats,
        model: WordWeights,
        lists: WordLists,
        seed: int,
        real: HeldOut | None = None,
    ) -> "ListTree":
        short_share = SHORT_SHARE if real is None else SHORT_SHARE_BESIDE_REAL
        made_up = made_up_cases(data, labels, model, seed, short_share)
        answers, senses = lists.answers(made_up), model.scores(made_up).argmax(0)
        shares = np.full(made_up.size, 1 / made_up.size)
        if real is not None:
            answers, senses = np.vstack([answers, real.answers]), np.append(senses, real.labels.argmax(0))
            real_shares = np.full(len(real.answers), REAL_SHARE / len(real.answers))
            shares = np.append(shares * (1 - REAL_SHARE), real_shares)
        kept, shares = _merged(answers, senses, shares)
        answers = answers[kept]
        sample = c45.Sample.of(table_of(answers), senses[kept], shares * SAMPLE_WEIGHT, len(labels))
        least = max(LEAST_LEAF, LEAST_OF_EXAMPLE / max(1, labels.sum() + data.priors.sum()))
        settings = c45.Settings(min_cases=least * SAMPLE_WEIGHT, raising=False)
        return cls(lists, c45.prune(c45.grow(sample, settings), sample, settings), sample, answers)

    def reached(self, answers: Mask) -> Mask:
        """Nodes x cases: whether the case with these answers passes through the node."""
        reached = np.ones((len(self.tree.nodes), len(answers)), bool)
        for index, node in enumerate(self.tree.nodes):
            if isinstance(node.test, c45.AnyFlag):
                yes, (to_yes, to_no) = answers[:, node.test.columns[0]], node.children
                reached[to_yes], reached[to_no] = reached[index] & yes, reached[index] & ~yes
        return reached


def _merged(answers: Mask, senses: Indices, shares: Floats) -> tuple[Indices, Floats]:
    """One of each set of cases that are alike in every answer and in their sense, and their summed share."""
    keys = np.hstack([np.packbits(answers, axis=1), senses.astype(">u2")[:, None].view(np.uint8)])
    rows = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
    _, first, alike = np.unique(rows, return_index=True, return_inverse=True)
    return first, weighted_counts(alike, shares)


def table_of(answers: Mask) -> c45.Table:
    """A flag for each question that a case answers with yes."""
    indptr = np.concatenate([[0], answers.sum(1).cumsum()])
    return c45.Table.of_flags(indptr, answers.nonzero()[1], np.arange(answers.shape[1]))


def _kinds(cases: Cases) -> Indices:
    """What each column tells of."""
    kinds = np.where(cases.kinds == CONTENT, WORDING, GRAMMATICAL)
    kinds[cases.columns_of(TOPIC)] = TOPICAL
    kinds[cases.where(lambda feature: isinstance(feature, Slot) and not feature.offset)] = OWN
    return kinds


def _spread(chances: Floats, size: int) -> Indices:
    """So many places in the flattened table, each as often as its chance says (systematic sampling)."""
    ends = chances.cumsum()
    places: Indices = ends.searchsorted((np.arange(size) + 0.5) * ends[-1] / max(1, size))
    return places


def made_up_cases(
    data: TrainingSet, labels: Floats, model: WordWeights, seed: int, short_share: float
) -> Cells:
    """Copies of the examples that lose some rare values, and gain some words that they might have had."""
    cases, random, totals = data.cases, np.random.default_rng(seed), labels.sum(1)
    size = min(MOST_CASES, int(CASES_AN_EXAMPLE * (totals.sum() + data.priors.sum())) + 1)
    # A last, empty example stands for a sense that only a dictionary knows.
    chances = np.column_stack([labels, data.priors * (totals == 0)])
    # A short sentence is as likely to be of any well-attested sense, unless a dictionary says otherwise.
    short, most = int(short_share * size), np.inf if data.priors.any() else WELL_ATTESTED
    balanced = chances * np.minimum(1, most / np.maximum(totals, 1))[:, None]
    places = np.concatenate([_spread(balanced, short), _spread(chances, size - short)])
    senses, originals = np.divmod(places, cases.size + 1)
    copied, weighed = np.flatnonzero(originals < cases.size), model.weights.sum(0) > 0

    kinds, is_short = _kinds(cases), np.arange(size) < short
    lengths = np.where(is_short, SHORT_TOPIC * random.random(size), 1)
    ones, reworded = np.ones(size), random.random(size) < REWORDED_SHARE
    times = np.bincount(cases.columns, (labels.sum(0) > 0)[cases.rows], cases.width)
    recurs = np.where(kinds == OWN, 1, 1 - FORGETTING / np.maximum(times, 1))

    telling = cases.only(weighed)

    def drawn(examples: Indices, shares: Floats, chance: Floats) -> Indices:
        offered = telling.cells_in(examples)
        columns, rows = offered.columns, copied[offered.rows]
        taken = random.random(len(rows)) < chance[columns] * shares.take((kinds * size)[columns] + rows)
        cells: Indices = (rows * cases.width + columns)[taken]
        return cells

    # The share of each kind of value that a copy takes from its original, and from another example.
    kept = np.array([ones, ~reworded, ~reworded * np.where(is_short, SHORT_GRAMMAR, 1), lengths])
    gained = np.array([0 * ones, reworded, reworded, MIXING * lengths])
    cells = [
        drawn(originals[copied], kept, recurs),
        drawn(random.permutation(originals[copied]), gained, np.where(kinds == TOPICAL, 1, recurs)),
    ]
    # Descriptions and vectors expect words that the examples of a sense lack.
    expected = (model.counts - cases.count(labels)).clip(0) * weighed
    for sense in np.flatnonzero(expected.any(1)).tolist():
        own, rows = expected[sense], np.flatnonzero(senses == sense)
        rows = rows.repeat(random.poisson(lengths[rows] * own.sum() / max(1, totals[sense])))
        cells.append(rows * cases.width + random.choice(cases.width, len(rows), p=own / own.sum()))
    rows, columns = np.divmod(np.concatenate(cells), max(1, cases.width))
    implied = cases.implied(weighed)[columns]
    cells.append((rows * cases.width + implied)[implied >= 0])
    ordered = np.sort(np.concatenate(cells))
    return Cells(size, *np.divmod(ordered[run_starts(ordered)], max(1, cases.width)))
