"""Accuracy and size of rulewsd's rule files, through its command line, beside other learners.

    python benchmarks/accuracy.py DATA [--plot docs/images/accuracy.png]
    python benchmarks/accuracy.py DATA --all-words [FILE.rules]

Each suite is learned from its train.jsonl and scored on its test.jsonl, as the mean over words.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from peers import PEERS, Peer, installed, problems_of, senses_by
from suites import Suite, accuracy, find_suites
from tables import print_table

from rulewsd import Record, Tagger
from rulewsd.corpus import read
from rulewsd.rules import Size, load, size_of

DEFAULTS = "defaults"
SETTINGS = (
    DEFAULTS,
    "--max-cues 1000",
    "--max-rules 10 --max-cues 50",
    "--max-rules 5 --max-cues 10",
    "--no-cues",
    "--no-cues --max-rules 10",
    "--no-cues --max-rules 5",
)
WORDNET_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class Result(NamedTuple):
    learner: str
    accuracy: float
    rules: int | None = None
    conditions: int | None = None
    words: int | None = None
    cues: int | None = None
    by_rules: float | None = None  # percent of the occurrences


def rulewsd(*arguments: str | Path) -> str:
    done = subprocess.run(
        [sys.executable, "-m", "rulewsd", *arguments], capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def size_of_file(path: Path) -> Size:
    rules = load(path)
    return Size(
        *map(sum, zip(*(size_of(block, rules.lists) for block in rules.blocks.values()), strict=True))
    )


def ours(suite: Suite, setting: str, rules: Path, jobs: Sequence[str]) -> Result:
    options = [*setting.removeprefix(DEFAULTS).split(), "--language", suite.language, *jobs]
    rulewsd("learn", suite.train_file, "-o", rules, *options)
    lines = rulewsd("tag", suite.test_file, "-r", rules, "--format", "jsonl").rstrip("\n").split("\n")
    tagged = list(map(json.loads, lines))
    score = accuracy(suite.test, (one["sense"] for one in tagged))
    by_rules = 100 * fmean(one["decided_by"] == "rule" for one in tagged)
    return Result(f"rulewsd {setting}", score, *size_of_file(rules), by_rules)


def theirs(suite: Suite, peers: Mapping[str, Peer]) -> Iterator[Result]:
    problems = problems_of(suite) if peers else []
    records = [record for one in problems for record in one.records]
    for name, peer in peers.items():
        senses, rules = senses_by(peer, problems)
        yield Result(name, accuracy(records, senses), rules)


def as_running_text(rules: Path, records: Sequence[Record]) -> tuple[int, int, int]:
    """How many targets get the record's sense in running text, how many another, and how many none."""
    tagger, same, other = Tagger(rules), 0, 0
    for record, decision in zip(records, tagger.tag_records(records), strict=True):
        found = [one for one in tagger.tag(record.text) if one.start < record.end and record.start < one.end]
        same += any(one.sense == decision.sense for one in found)
        other += bool(found) and all(one.sense != decision.sense for one in found)
    return same, other, len(records) - same - other


def compare(suites: Sequence[Suite], given: argparse.Namespace, scratch: Path) -> None:
    peers = installed({name: PEERS[name] for name in given.peers})
    results, agreement = {}, []
    for suite in suites:
        files = [scratch / f"{suite.name}-{number}.rules" for number in range(len(given.settings))]
        own = [ours(suite, *pair, given.jobs) for pair in zip(given.settings, files, strict=True)]
        results[suite.name] = [*own, *theirs(suite, peers)]
        agreement.append((suite.name, *as_running_text(files[0], suite.test)))
        header = ["learner", "accuracy", "rules", "conditions", "words", "cues", "% by IF rules"]
        print_table(f"`{suite.name}`", header, results[suite.name])
    rows = [(row[0].learner, *map(_brief, row)) for row in zip(*results.values(), strict=True)]
    print_table("Accuracy (rules + cues)", ["learner", *results], rows)
    header = ["suite", "same sense", "another sense", "target not found"]
    print_table("Test records, tagged again as running text", header, agreement)
    if given.plot:
        plot(results, given.plot)


def _brief(result: Result) -> str:
    size = " + ".join(f"{count:,}" for count in (result.rules, result.cues) if count)
    return f"{result.accuracy:.1f}" + f" ({size})" * bool(size)


def plot(results: Mapping[str, Sequence[Result]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullFormatter

    columns = min(3, len(results))
    rows = ceil(len(results) / columns)
    figure = Figure(figsize=(max(6, 3.2 * columns), 2.6 * rows + 0.7), layout="constrained")
    for place, (suite, found) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=suite, xscale="log")
        series = defaultdict(list)
        for one in found:
            style = "rulewsd --no-cues" if "--no-cues" in one.learner else "rulewsd"
            series[one.learner if one.cues is None else style].append(one)
        series.pop("most frequent", None)  # far below, it would flatten the rest
        for number, (name, own) in enumerate(series.items()):
            if own[0].rules is None:
                axes.axhline(own[0].accuracy, color=f"C{number}", ls=("--", ":")[number % 2], label=name)
            else:
                points = sorted((one.rules + (one.cues or 0), one.accuracy) for one in own)
                axes.plot(*zip(*points, strict=True), color=f"C{number}", marker="osD^"[number], label=name)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=2 * columns, frameon=False
    )
    figure.supxlabel("rules and cues in the whole suite", fontsize=10)
    figure.supylabel("accuracy (%)", fontsize=10)
    figure.savefig(path, dpi=100)


def first_sense(record: Record) -> str | None:
    from nltk.corpus import wordnet

    lemmas = wordnet.lemmas(record.word.replace(" ", "_"), WORDNET_POS[record.pos])
    return lemmas[0].key() if lemmas else None


def all_words(folder: Path, rules: Path) -> None:
    """Scores by occurrence, as published. An id starts with the name of its test set."""
    text = folder / "ALL.data.xml"
    answers = dict(map(str.split, rulewsd("tag", text, "-r", rules, "--format", "key").splitlines()))
    outcomes = defaultdict(list)
    records = read(text, key=folder / "ALL.gold.key.txt").records
    for one in records:
        outcomes[one.id.partition(".")[0]].append(
            (first_sense(one) in one.senses, answers.get(one.id) in one.senses)
        )
    outcomes["ALL"] = [pair for own in outcomes.values() for pair in own]
    rows = [
        (name, len(own), *(100 * fmean(column) for column in zip(*own, strict=True)))
        for name, own in outcomes.items()
    ]
    print_table("All words", ["test set", "occurrences", "first sense", "rulewsd"], rows)
    print_table("The size of that file", Size._fields, [size_of_file(rules)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of suites")
    parser.add_argument("--suites", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=PEERS)
    about = f"`{DEFAULTS}`, or options of `learn`, as in --setting='--max-cues 20'; it may be repeated"
    parser.add_argument("--setting", dest="settings", action="append", metavar="OPTIONS", help=about)
    parser.add_argument("--jobs", type=lambda count: ["--jobs", count], default=[], metavar="N")
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    about = "score DATA/all-words instead, with this file or else one learned from SemCor"
    parser.add_argument("--all-words", nargs="?", const="", metavar="FILE.rules", help=about)
    given = parser.parse_args()
    given.settings = given.settings or SETTINGS
    with TemporaryDirectory() as scratch:
        if given.all_words is None:
            compare(find_suites(given.data, given.suites), given, Path(scratch))
            return
        rules = Path(given.all_words or Path(scratch, "semcor.rules"))
        if not given.all_words:
            rulewsd("learn", "nltk:semcor", "--wordnet", "-o", rules, *given.jobs)
        all_words(given.data / "all-words", rules)


if __name__ == "__main__":
    main()
