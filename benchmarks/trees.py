"""The time to grow and prune trees alone, beside J48 and C5.0 on the same tables.

    python benchmarks/trees.py DATA

Each word of `classic` gives a table of its 500 best features. J48 and C5.0 are timed by their own clocks,
which leave out the start of Java and R. C5.0's counts in tenths of a second, and takes in reading the table.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from peers import Answer, Problem, c50, installed, j48, problems_of
from suites import load_suite
from tables import print_table

from rulewsd import c45


def ours(problems: Sequence[Problem]) -> list[Answer]:
    answers = []
    for problem in problems:
        flags = problem.train[:, problem.best]
        began = perf_counter()
        table = c45.Table.of_flags(flags.indptr, flags.indices, np.zeros(len(problem.best)))
        sample = c45.Sample.of(table, problem.labels)
        tree = c45.prune(c45.grow(sample), sample)
        answers.append(Answer([], tree.leaves, perf_counter() - began))
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of suites")
    parser.add_argument("--suite", default="classic")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    problems = [one for one in problems_of(load_suite(given.data, given.suite)) if len(one.senses) > 1]
    seconds, leaves = {}, {}
    for name, learner in installed({"rulewsd": ours, "J48": j48, "C5.0": partial(c50, mode="tree")}).items():
        runs = [learner(problems) for _ in range(given.runs)]
        seconds[name] = median(sum(answer.seconds for answer in run) for run in runs)
        leaves[name] = sum(answer.rules for answer in runs[0])
    rows = [(name, leaves[name], f"{own:.2f}", own / seconds["rulewsd"]) for name, own in seconds.items()]
    print_table("Growing and pruning trees", ["learner", "leaves", "seconds", "times ours"], rows)


if __name__ == "__main__":
    main()
