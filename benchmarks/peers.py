"""The learners that rulewsd is compared with, all at their defaults and on the SVM pipeline's features."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from suites import Suite, by_word
from svm_pipeline import prepare, record_features

from rulewsd import Record

BEST_FEATURES = 500  # for tree learners, by chi-square; with all of them C5.0 is slower and no better

# For each folder: the number of rules, C5.0's own time, and the labels of the test cases.
C50 = """
library(C50)
given <- commandArgs(TRUE)
for (folder in given[-1]) {
  train <- read.csv(file.path(folder, "train.csv"))
  test <- read.csv(file.path(folder, "test.csv"))
  last <- ncol(train)
  model <- C5.0(train[-last], factor(train[[last]]), rules = given[1] == "rules")
  labels <- as.character(predict(model, test[-last]))
  cat(model$size, sub(".*Time: ([0-9.]+) secs.*", "\\\\1", model$output), labels, "\\n")
}
"""


@dataclass(frozen=True)
class Problem:
    """One word's table. Labels count the senses from 0."""

    train: csr_matrix
    labels: np.ndarray
    senses: list[str]
    test: csr_matrix
    records: Sequence[Record]  # the test cases

    @classmethod
    def of(cls, train: Sequence[Record], test: Sequence[Record], language: str) -> "Problem":
        def features(records: Sequence[Record]) -> list[list[str]]:
            return [record_features(one.text, one.start, one.end, language) for one in records]

        columns = CountVectorizer(analyzer=list, binary=True)
        table = columns.fit_transform(features(train))
        senses, labels = np.unique([one.senses[0] for one in train], return_inverse=True)
        return cls(table, labels, senses.tolist(), columns.transform(features(test)), test)

    @cached_property
    def best(self) -> np.ndarray:
        return np.sort(np.argsort(-chi2(self.train, self.labels)[0], kind="stable")[:BEST_FEATURES])

    def rows(self, part: str) -> np.ndarray:
        """The best features and then the label. Test cases hide theirs."""
        table, labels = (self.train, self.labels) if part == "train" else (self.test, [0] * len(self.records))
        return np.column_stack([table[:, self.best].toarray(), labels]).astype(int)


class Answer(NamedTuple):
    labels: Sequence[int]
    rules: int | None = None  # or leaves
    seconds: float | None = None  # of learning, by the learner's own clock


Peer = Callable[[Sequence[Problem]], list[Answer]]


def problems_of(suite: Suite) -> list[Problem]:
    prepare()
    train = by_word(suite.train)
    return [Problem.of(train[word], test, suite.language) for word, test in by_word(suite.test).items()]


def most_frequent(problems: Sequence[Problem]) -> list[Answer]:
    return [Answer([Counter(one.labels).most_common(1)[0][0]] * len(one.records), 1) for one in problems]


def naive_bayes(problems: Sequence[Problem]) -> list[Answer]:
    return [Answer(MultinomialNB(alpha=0.3).fit(one.train, one.labels).predict(one.test)) for one in problems]


def linear_svm(problems: Sequence[Problem]) -> list[Answer]:
    return [
        Answer(LinearSVC(C=0.1, random_state=0).fit(one.train, one.labels).predict(one.test))
        for one in problems
    ]


def c50(problems: Sequence[Problem], mode: str = "rules") -> list[Answer]:
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(problems))]
        for folder, problem in zip(folders, problems, strict=True):
            folder.mkdir()
            header = ",".join(f"f{column}" for column in range(len(problem.best) + 1))
            for part in ("train", "test"):
                np.savetxt(folder / f"{part}.csv", problem.rows(part), "%d", ",", header=header, comments="")
        (script := Path(scratch, "c50.R")).write_text(C50)
        lines = map(str.split, _output("Rscript", script, mode, *folders).splitlines())
    return [Answer(list(map(int, labels)), max(1, int(size)), float(time)) for size, time, *labels in lines]


def j48(problems: Sequence[Problem]) -> list[Answer]:
    return list(map(_j48, problems))


def _j48(problem: Problem) -> Answer:
    header = [
        "@relation word",
        *(f"@attribute f{column} {{0,1}}" for column in range(len(problem.best))),
        f"@attribute sense {{{','.join(map(str, range(len(problem.senses))))}}}",
        "@data",
    ]
    with TemporaryDirectory() as scratch:
        train, test, model = (Path(scratch, name) for name in ("train.arff", "test.arff", "j48.model"))
        for file in (train, test):
            np.savetxt(file, problem.rows(file.stem), "%d", ",", header="\n".join(header), comments="")
        weka = ("weka", "-m", "2g", "-c", "weka.classifiers.trees.J48", "--")
        report = _output(*weka, "-t", train, "-no-cv", "-d", model)
        predictions = _output(*weka, "-l", model, "-T", test, "-p", "0")
    return Answer(
        list(map(int, re.findall(r"^ *\d+ +\d+:\d+ +\d+:(\d+)", predictions, re.MULTILINE))),
        int(re.findall(r"Number of Leaves\s*:\s*(\d+)", report)[0]),
        float(re.findall(r"Time taken to build model: ([\d.]+)", report)[0]),
    )


def senses_by(peer: Peer, problems: Sequence[Problem]) -> tuple[list[str], int | None]:
    """A sense for each test case, and the number of rules. A word with one sense needs no learner."""
    answers = iter(peer([one for one in problems if len(one.senses) > 1]))
    senses, sizes = [], []
    for one in problems:
        answer = next(answers) if len(one.senses) > 1 else most_frequent([one])[0]
        senses += [one.senses[label] for label in answer.labels]
        sizes.append(answer.rules)
    return senses, None if None in sizes else sum(sizes)


def installed(peers: dict[str, Peer]) -> dict[str, Peer]:
    """Those that can run here. The others are named, with what they need."""
    needs = {}
    if not shutil.which("weka"):
        needs["J48"] = "the command `weka`"
    check = ["Rscript", "-e", "library(C50)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        needs["C5.0"] = "the command `Rscript`, with the package C50"
    for name in sorted(needs.keys() & peers):
        print(f"{name} is left out: it needs {needs[name]}.")
    return {name: peer for name, peer in peers.items() if name not in needs}


def _output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


PEERS: dict[str, Peer] = {
    "most frequent": most_frequent,
    "C5.0": c50,
    "J48": j48,
    "naive Bayes": naive_bayes,
    "linear SVM": linear_svm,
}
