"""The experiments of Park, Zhang and Kim, on English data.

    python benchmarks/park.py DATA [EXPERIMENT...] [--plots docs/images]

DATA holds `classic`. NLTK must find SemCor and WordNet, and the parse comes from spaCy's en_core_web_sm.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from statistics import fmean

import numpy as np
from experiments import Experiments, panels
from suites import Suite, accuracy, by_word, load_suite, score
from tables import print_table

import rulewsd
from rulewsd import Record, c45
from rulewsd.c45.table import Indices
from rulewsd.corpus import read
from rulewsd.features import NAMED, Feature, Occurrence
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.learning.dataset import TrainingSet, features_for, tasks_of
from rulewsd.learning.encoding import encode
from rulewsd.papers.committee import SIZE, Committee, Member, list_tree_votes
from rulewsd.text import Analyser, load_analyser

EXAMPLES, DRAWS = 600, 2  # the paper has 630 examples a word
SIZES = (1, 10, 15, 20)
PERCENTS = (5, 10, 20, 32, 60, 100)
WRONG_LABELS = (0, 60, 120, 240, 360, 480)  # added to a fifth of the examples
PLANT_LABELS, PLANT_FOLDS, PLANT_DRAWS = (10, 20, 40, 66, 89), 10, 3
PLANT_SENSES = ("plant%1:06:01::", "plant%1:03:00::")  # factory and flora
FEW_LABELS, FEW_DRAWS, UNLABELLED = 100, 5, 3_000
PARSER = "en_core_web_sm"
EIGHT = "relation head head_subject head_object noun_modifier clause clause_subject clause_object"
PASSES = {"before the pass": None, "after the pass": True, "after it, with equal weights": False}
RECIPES = {
    "the labels alone": {},
    "`--similar`": {"similar": True},
    "`--teacher committee`": {"teacher": "committee"},
    "`--teacher committee-equal`": {"teacher": "committee-equal"},
    "`--teacher committee-lists`": {"teacher": "committee-lists"},
    "`--teacher self`": {"teacher": "self"},
}

Curves = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Task:
    """A word's table, with the rows to learn from in a random order, and the rows to score on."""

    table: c45.Table
    labels: Indices
    train: Indices
    test: Indices
    seed: int

    def sample(self, count: int, wrong: int = 0) -> c45.Sample:
        """The first rows, and then `wrong` more, which are all given the second commonest sense."""
        labels, chosen = self.labels.copy(), np.isin(range(self.table.size), self.train[: count + wrong])
        labels[self.train[count:]] = np.bincount(self.labels[self.train]).argsort(kind="stable")[-2]
        return c45.Sample.of(self.table, labels, chosen, int(self.labels.max()) + 1)

    def score(self, committee: Committee) -> float:
        return 100 * float(np.mean(c45.likeliest(committee.votes(self.test)) == self.labels[self.test]))

    def bagged(self, count: int, size: int = SIZE, wrong: int = 0) -> Committee:
        return Committee.bagged(self.sample(count, wrong), size, self.seed)

    def by_size(self) -> list[float]:
        """With all labels: one tree that is not bagged, and then each size of committee."""
        members = self.bagged(len(self.train), max(SIZES)).members
        groups = [[Member.of(self.sample(len(self.train)))], *(members[:size] for size in SIZES)]
        return [self.score(Committee(group, np.zeros(len(group)))) for group in groups]

    def most_frequent(self) -> float:
        return 100 * float(np.mean(self.labels[self.test] == np.bincount(self.labels[self.train]).argmax()))

    def passes(self, count: int) -> list[Committee]:
        """A committee for each of `PASSES`. The rows past the first `count` are unlabelled."""
        first, rest = self.bagged(count), self.train[count:]
        return [first if how is None else first.after(rest, reweigh=how) for how in PASSES.values()]


def table_of(found: Sequence[Occurrence], features: Iterable[Feature], analyser: Analyser) -> c45.Table:
    cases = encode(found, range(len(found)), list(features), analyser)
    return cases.table()


def usual_features(records: Sequence[Record]) -> c45.Table:
    analyser = load_analyser()
    found = occurrences(records, analyser)
    return table_of(found, features_for(found, analyser, cues=False), analyser)


def eight_properties(records: Sequence[Record]) -> c45.Table:
    analyser = load_analyser(model=PARSER)
    return table_of(occurrences(records, analyser), map(NAMED.__getitem__, EIGHT.split()), analyser)


TABLES = {"the learner's features": usual_features, "the eight properties": eight_properties}


def labels_of(records: Sequence[Record]) -> Indices:
    return np.unique([record.senses[0] for record in records], return_inverse=True)[1]


def drawn(records: Sequence[Record], count: int, seed: int) -> Indices:
    return np.random.default_rng(seed).permutation(len(records))[:count]


def by_labels(tasks: Sequence[Task], counts: Sequence[int]) -> Curves:
    scores = [[list(map(task.score, task.passes(count))) for count in counts] for task in tasks]
    return dict(zip(PASSES, np.mean(scores, axis=0).T.tolist(), strict=True))


def show_curves(title: str, columns: Sequence[object], curves: Curves) -> None:
    print_table(title, ("", *columns), ((name, *curve) for name, curve in curves.items()))


class Park(Experiments):
    NAMES = ("sizes", "shares", "collapse", "plant", "passes", "list_trees", "blocks")

    @cached_property
    def classic(self) -> Suite:
        return load_suite(self.data, "classic")

    def words(self) -> Iterator[tuple[list[Record], list[Record]]]:
        return zip(by_word(self.classic.train).values(), by_word(self.classic.test).values(), strict=True)

    def tasks_of(self, features: str, examples: int, draws: int) -> Iterator[Task]:
        for train, test in self.words():
            orders = [drawn(train, examples, seed) for seed in range(draws)]
            used = np.unique(np.concatenate(orders))
            records = [*(train[row] for row in used), *test]
            table, scored = TABLES[features](records), np.arange(len(used), len(records))
            for seed, order in enumerate(orders):
                yield Task(table, labels_of(records), used.searchsorted(order), scored, seed)

    @cached_property
    def tasks(self) -> dict[str, list[Task]]:
        return {features: list(self.tasks_of(features, EXAMPLES, DRAWS)) for features in TABLES}

    @cached_property
    def floor(self) -> float:
        return fmean(task.most_frequent() for tasks in self.tasks.values() for task in tasks)

    def plot(self, name: str, label: str, xs: Sequence[int], curves: Mapping[str, Curves]) -> None:
        figure, axes = panels(*(f"With {features}" for features in curves))
        for panel, own in zip(axes, curves.values(), strict=True):
            for (line, curve), marker in zip(own.items(), "os^", strict=False):
                panel.plot(xs, curve, marker=marker, markersize=4, label=line)
            panel.axhline(self.floor, color="grey", linestyle="--", label="most frequent sense")
            panel.set(xlabel=label, xticks=xs)
        axes[0].set_ylabel("accuracy, %")
        self.save(figure, f"park-{name}")

    def sizes(self) -> None:
        curves = {name: np.mean([t.by_size() for t in own], 0).tolist() for name, own in self.tasks.items()}
        title = f"Accuracy by trees; the most frequent sense gets {self.floor:.1f}"
        show_curves(title, ("1, not bagged", *SIZES), curves)

    def shares(self) -> None:
        curves = {}
        for name, tasks in self.tasks.items():
            curves[name] = by_labels(tasks, [EXAMPLES * percent // 100 for percent in PERCENTS])
            show_curves(f"Accuracy by percent labelled, with {name}", PERCENTS, curves[name])
        self.plot("labels", "examples that are labelled, %", PERCENTS, curves)

    def collapse(self) -> None:
        curves = {
            name: [fmean(t.score(t.bagged(EXAMPLES // 5, wrong=n)) for t in tasks) for n in WRONG_LABELS]
            for name, tasks in self.tasks.items()
        }
        label = "cases added under one sense"
        show_curves(f"Accuracy by {label}", WRONG_LABELS, curves)
        self.plot("collapse", label, WRONG_LABELS, {name: {"committee": own} for name, own in curves.items()})

    def plant(self) -> None:
        records = [
            r for r in read("nltk:semcor").records if r.word == "plant" and r.senses[0] in PLANT_SENSES
        ]
        labels, folds = labels_of(records), np.arange(len(records)) % PLANT_FOLDS
        orders = [drawn(records, len(records), seed) for seed in range(PLANT_DRAWS)]
        parts = [(order[folds != f], order[folds == f]) for order in orders for f in range(PLANT_FOLDS)]
        print(f"\n`plant` has {np.bincount(labels).tolist()} examples of flora and factory.")
        for name, encoded in TABLES.items():
            table = encoded(records)
            tasks = [Task(table, labels, train, test, seed) for seed, (train, test) in enumerate(parts)]
            show_curves(f"Accuracy by labels, with {name}", PLANT_LABELS, by_labels(tasks, PLANT_LABELS))

    def passes(self) -> None:
        """The committee itself, with few labels and much unlabelled text."""
        found = [
            [(task.score(one), len(one.learned), 100 * one.weights.max()) for one in task.passes(FEW_LABELS)]
            for task in self.tasks_of("the learner's features", FEW_LABELS + UNLABELLED, FEW_DRAWS)
        ]
        means = dict(zip(PASSES, np.mean(found, axis=0).tolist(), strict=True))
        show_curves(f"{FEW_LABELS} labels a word", ("accuracy", "cases learned", "largest weight, %"), means)

    def list_trees(self) -> None:
        """The same draws, with the learner's trees over word lists as the members."""
        analyser, found = load_analyser(), []
        for (train, test), seed in product(self.words(), range(FEW_DRAWS)):
            records = [*(train[row] for row in drawn(train, FEW_LABELS + UNLABELLED, seed)), *test]
            task = replace(tasks_of(records[:FEW_LABELS], analyser)[0], unlabelled=records[FEW_LABELS:])
            data, text = (
                TrainingSet.of(task, occurrences(records, analyser), analyser),
                np.arange(FEW_LABELS, len(records) - len(test)),
            )
            votes = (
                list_tree_votes(data, data.labels, rows, seed)[0][-len(test) :] for rows in (text[:0], text)
            )
            found.append([accuracy(test, (data.senses[at] for at in own.argmax(1))) for own in votes])
        print_table(
            f"{FEW_LABELS} labels a word, and trees over lists",
            ("before the pass", "after it"),
            [np.mean(found, 0).tolist()],
        )

    def blocks(self) -> None:
        """The same draws through `learn`, which may set a teacher aside."""
        rows = []
        for name, given in RECIPES.items():
            runs = [self.learned(*word, seed, given) for word in self.words() for seed in range(FEW_DRAWS)]
            scores, set_aside = zip(*runs, strict=True)
            rows.append(
                (name, fmean(scores), f"{sum(set_aside)} of {len(runs)}" if "teacher" in given else "-")
            )
        print_table(
            f"Blocks from {FEW_LABELS} labels a word", ("options", "accuracy", "teacher set aside"), rows
        )

    def learned(
        self, train: Sequence[Record], test: Sequence[Record], seed: int, options: Mapping[str, object]
    ) -> tuple[float, bool]:
        """The block's accuracy, and whether a teacher was set aside."""
        records = [train[row] for row in drawn(train, FEW_LABELS + UNLABELLED, seed)]
        unlabelled = records[FEW_LABELS:] if "teacher" in options else ()
        learning = rulewsd.learn(
            records[:FEW_LABELS], None, unlabelled=unlabelled, seed=seed, jobs=1, **options
        )
        return score(learning.rules, test), learning.words[0].teacher_set_aside


if __name__ == "__main__":
    Park.main(__doc__)
