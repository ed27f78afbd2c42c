"""The committee of Park, Zhang and Kim: bagged C4.5 trees that go on to learn from unlabelled cases.

The method is that of their section 3.1. `Committee` works on tables, and knows nothing of words.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulewsd import c45
from rulewsd.c45.table import Floats, Indices
from rulewsd.errors import counted, error
from rulewsd.learning.dataset import TrainingSet, WordTask
from rulewsd.learning.encoding import Cases
from rulewsd.learning.fit import Guesses
from rulewsd.learning.lists import WordLists
from rulewsd.learning.tree import ListTree, table_of
from rulewsd.learning.weights import fit_weights

# As teachers: the paper's, one that never changes its weights, and one of trees over word lists.
NAMES = ("committee", "committee-equal", "committee-lists")
SIZE = 15  # trees
THRESHOLD = 2  # agreeing trees for each that disagrees: two thirds of the committee
# With these settings a new case changes nothing off its own path, so the other subtrees can be kept.
# Raising a subtree would send the cases down every tree again, after each new case.
SETTINGS = c45.Settings(average_many_valued=True, raising=False)
LOOKAHEAD = 32  # cases that are put to the trees at once; a change to the trees voids the rest


@dataclass(frozen=True)
class Member:
    """One tree and the cases that it has learned. It votes pruned, and is restructured unpruned."""

    sample: c45.Sample
    grown: c45.Tree
    tree: c45.Tree

    @classmethod
    def of(cls, sample: c45.Sample, grown: c45.Tree | None = None) -> "Member":
        grown = grown or c45.grow(sample, SETTINGS)
        return cls(sample, grown, c45.prune(grown, sample, SETTINGS))

    def learning(self, row: int, label: int) -> "Member":
        """This member after one more case, from a row that it has not seen."""
        old, at = self.sample, self.sample.rows.searchsorted(row)
        sample = replace(
            old,
            rows=np.insert(old.rows, at, row),
            labels=np.insert(old.labels, at, label),
            weights=np.insert(old.weights, at, 1),
        )
        return Member.of(sample, c45.regrow(self.grown, sample, row, SETTINGS))


@dataclass(frozen=True)
class Committee:
    """Trees that vote by weight. Learning gives a new committee, and leaves this one as it was."""

    members: Sequence[Member]
    log_weights: Floats  # the weights themselves would overflow within a few hundred cases
    learned: tuple[tuple[int, int], ...] = ()  # the unlabelled rows that were added, with the labels given

    @classmethod
    def bagged(cls, labelled: c45.Sample, size: int = SIZE, seed: int = 0) -> "Committee":
        """Trees of equal weight, each on a bootstrap sample. A larger committee begins with the smaller."""
        random, cases = np.random.default_rng(seed), len(labelled.rows)
        draws = (np.bincount(random.integers(cases, size=cases), minlength=cases) for _ in range(size))
        samples = (labelled.take(times > 0, (times * labelled.weights)[times > 0]) for times in draws)
        return cls(tuple(map(Member.of, samples)), np.zeros(size))

    @property
    def weights(self) -> Floats:
        weights: Floats = np.exp(self.log_weights - self.log_weights.max())
        return weights / float(weights.sum())

    def ballots(self, rows: Indices) -> Indices:
        """Rows x members: the class that each tree gives."""
        return np.column_stack([c45.predict(one.tree, one.sample.table, rows) for one in self.members])

    def shares(self, ballots: Indices) -> Floats:
        """Rows x classes: the weight of the trees that vote for each class."""
        classes = np.arange(self.members[0].sample.classes)
        shares: Floats = (ballots[:, None, :] == classes[:, None]) @ self.weights
        return shares

    def votes(self, rows: Indices) -> Floats:
        return self.shares(self.ballots(rows))

    def learning(self, row: int, label: int) -> "Committee":
        """The committee after every tree has learned one more case."""
        members = tuple(member.learning(row, label) for member in self.members)
        return replace(self, members=members, learned=(*self.learned, (row, label)))

    def after(self, unlabelled: Indices, reweigh: bool = True) -> "Committee":
        """One pass through these rows, in order: a certain case moves weights, an uncertain one is learned.

        The vote is weighted but certainty counts heads, as in the paper. Without `reweigh` the weights stay.
        """
        committee, done = self, 0
        while done < len(unlabelled):
            rows = unlabelled[done : done + LOOKAHEAD]
            for row, ballot in zip(rows.tolist(), committee.ballots(rows), strict=True):
                done += 1
                label = int(c45.likeliest(committee.shares(ballot[None]))[0])
                agrees = ballot == label
                pro, contra = int(agrees.sum()), int((~agrees).sum())
                if pro < THRESHOLD * contra:
                    committee = committee.learning(row, label)
                    break
                if contra and reweigh:  # if all agree, all would gain alike
                    gains = agrees * np.log(pro / contra)
                    committee = replace(committee, log_weights=committee.log_weights + gains)
        return committee


def committee_of(cases: Cases, labels: Floats, seed: int) -> Committee:
    """A bagged committee for a word, from its senses x cases labels."""
    sample = c45.Sample.of(cases.table(), labels.argmax(0), labels.any(0), len(labels))
    return Committee.bagged(sample, seed=seed)


def list_tree_votes(data: TrainingSet, labels: Floats, unlabelled: Indices, seed: int) -> tuple[Floats, int]:
    """Cases x senses votes of a committee of the learner's own trees, and how many cases it learned.

    This departs from the paper. The members keep equal weights. They cannot be restructured for one case,
    since their lists would change, so they learn all the uncertain cases at once.
    """
    random, known = np.random.default_rng(seed), np.flatnonzero(labels.sum(0))
    samples = [
        labels * np.bincount(random.choice(known, len(known)), minlength=data.cases.size) for _ in range(SIZE)
    ]
    votes, added = _list_tree_shares(data, samples, seed), np.zeros_like(labels)
    uncertain = unlabelled[votes[unlabelled].max(1) < THRESHOLD / (THRESHOLD + 1) - 1e-9]
    added[c45.likeliest(votes[uncertain]), uncertain] = 1
    return _list_tree_shares(data, [sample + added for sample in samples], seed), len(uncertain)


def _list_tree_shares(data: TrainingSet, samples: Sequence[Floats], seed: int) -> Floats:
    cases = data.cases
    shares = np.zeros((cases.size, len(data.senses)))
    for labels in samples:
        model = fit_weights(data, labels)
        lists = WordLists.of(model, cases, labels.sum(1))
        table = table_of(lists.answers(cases))
        senses = c45.predict(ListTree.of(data, labels, model, lists, seed).tree, table)
        shares[np.arange(cases.size), senses] += 1 / len(samples)
    return shares


@dataclass(frozen=True)
class CommitteeTeacher:
    """A teacher whose guesses are a committee's votes after its pass. `name` is one of `NAMES`."""

    name: str
    seed: int = 0

    def __call__(self, task: WordTask, data: TrainingSet, tables: Sequence[Floats]) -> Guesses:
        if not task.records:
            raise error(f"the committee needs labels, and `{task.target}` has none", "leave out --teacher")
        order = np.random.default_rng(self.seed).permutation(np.arange(len(task.records), task.size))
        guesses, learned, weights = zip(*(self._after(data, one, order) for one in tables), strict=True)
        listed = " ".join(f"{weight:.2f}" for weight in sorted(weights[0], reverse=True))
        among = counted(len(order), "unlabelled occurrence")
        note = f"the committee for `{task.target}` learned {learned[0]:,} of {among}\n  weights: {listed}"
        return Guesses(guesses, [note], on_trial=self.name == "committee-lists")

    def _after(self, data: TrainingSet, labels: Floats, order: Indices) -> tuple[Floats, int, Floats]:
        """After one pass: the guesses, how many cases were learned, and the members' weights."""
        if self.name == "committee-lists":
            votes, learned = list_tree_votes(data, labels, order, self.seed)
            weights = np.full(SIZE, 1 / SIZE)
        else:
            first = committee_of(data.cases, labels, self.seed)
            committee = first.after(order, reweigh=self.name == "committee")
            votes = committee.votes(np.arange(data.cases.size))
            learned, weights = len(committee.learned), committee.weights
        return np.where(labels.any(0), labels, votes.T), learned, weights
