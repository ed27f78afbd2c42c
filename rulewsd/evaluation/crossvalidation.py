"""Cross-validation of the learner, once or along a curve of sizes or numbers of labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean
from typing import Any, Literal, NamedTuple

from rulewsd.corpus.record import Record
from rulewsd.errors import Progress, counted, error
from rulewsd.evaluation.scores import Mean, Share, score
from rulewsd.evaluation.tables import percent, plain_figures, span, table
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.learning.folds import folds_of
from rulewsd.learning.options import MAX_RULES, Options
from rulewsd.rules import RuleFile, size_of

CurveKind = Literal["size", "labels"]

DEFAULT_FOLDS = 5
RULE_BUDGETS = (2, 3, 5, 10)
CUE_BUDGETS = (5, 15, 50)
LABELS = tuple(step * 10**power for power in range(7) for step in (1, 2, 5))[2:]  # 5, 10, 20, 50, ...

Limits = dict[str, int]  # on the `labels` for a word, or in place of the options of the same names
Learner = Callable[[Sequence[Record], Limits], RuleFile]


class Folds:
    """One cut of the records for all words, so that a text or document is never on both sides."""

    def __init__(self, records: Iterable[Record], count: int = DEFAULT_FOLDS, seed: int = 0) -> None:
        self.records, self.count, self._seed = list(records), count, seed
        if count < 2:
            raise error(f"cross-validation cannot be done in {counted(count, 'fold')}", "give at least 2")
        # Words often share labels such as "1", and it is each word's senses that should be spread evenly.
        named = [replace(one, senses=(one.word, one.pos or "", *one.senses)) for one in self.records]
        self._fold_of: list[int] = folds_of(named, count, seed).tolist()
        if (filled := len(set(self._fold_of))) < count:
            remedy = f"give --folds {filled}, or more data" if filled > 1 else "give more data"
            remedy += "; near-identical texts count as one" * (filled < len(self.records))
            raise error(f"{counted(filled, 'text')} cannot be cut into {count} folds", remedy)

    def splits(self) -> Iterator[tuple[list[Record], list[Record]]]:
        """For each fold, the records to learn from and those to score on."""
        placed = list(zip(self.records, self._fold_of, strict=True))
        for fold in range(self.count):
            yield [one for one, at in placed if at != fold], [one for one, at in placed if at == fold]

    def run(
        self, learner: Learner, limits: Limits, progress: Progress, min_precision: float | None = None
    ) -> tuple[list[Decision], list[RuleFile]]:
        """A decision for each record, fold by fold, and the files that made them."""
        decisions, files, options = [], [], dict(limits)
        labels = options.pop("labels", None)
        for training, held_out in self.splits():
            files.append(learner(list(self._sample(training, labels)) if labels else training, options))
            decisions += Engine(files[-1:], min_precision).tag_records(held_out)
            progress(1, self.count)
        return decisions, files

    def _sample(self, records: Sequence[Record], most: int) -> Iterator[Record]:
        """So many records of each word. A smaller sample is part of each larger one."""
        shuffled = sorted(records, key=lambda one: (one.text, one.start, one.word))
        Random(self._seed).shuffle(shuffled)
        seen: Counter[tuple[str, str | None]] = Counter()
        for one in shuffled:
            seen[one.word, one.pos] += 1
            if seen[one.word, one.pos] <= most:
                yield one


class CurvePoint(NamedTuple):
    """One cross-validation. `labels`, `rules`, `words` and `cues` are means for a word.

    `words` are those in its rules and lists. Its `OTHERWISE` counts as a rule, as it does for `max_rules`.
    """

    series: str  # points of one series belong on one line
    setting: Limits
    labels: float
    rules: float
    words: float
    cues: float
    accuracy: Share
    mean_accuracy: Mean  # over words
    baseline: Share


@dataclass(frozen=True)
class Curve:
    """Accuracy at several sizes or numbers of labels. It prints as the command does."""

    kind: CurveKind
    folds: int
    points: tuple[CurvePoint, ...]

    def as_dict(self) -> dict[str, Any]:
        return {"curve": self.kind, "folds": self.folds, "points": list(map(plain_figures, self.points))}

    def lines(self, most: int | None = None) -> Iterator[str]:
        """The curve as a table. It is short, so `most` cuts nothing."""
        yield f"Learning, cross-validated in {self.folds} folds. The counts are means for a word."
        yield ""
        has_cues = any(one.cues for one in self.points)
        scores = ("accuracy", "95% interval", "mean over words", "most frequent")
        rows = [["limit", "labels", "rules", "words", *["cues"] * has_cues, *scores]]
        for one in self.points:
            limit = " ".join(f"--{name.replace('_', '-')} {n}" for name, n in one.setting.items() if n)
            name = limit if self.kind == "size" else f"{one.setting.get('labels', 'all')} labels"
            sizes = f"{one.labels:,.0f}", f"{one.rules:.1f}", f"{one.words:,.0f}"
            accuracy = percent(one.accuracy), span(one.accuracy.interval), f"{one.mean_accuracy.rate:.1%}"
            rows.append([name, *sizes, *[f"{one.cues:,.0f}"] * has_cues, *accuracy, percent(one.baseline)])
        yield from table(rows)

    def __repr__(self) -> str:
        return "\n".join(self.lines())


def curve_of(kind: CurveKind, folds: Folds, learner: Learner, options: Options, progress: Progress) -> Curve:
    """A point for each size or number of labels, all scored on the same folds."""
    settings, points = _sizes(options) if kind == "size" else _numbers_of_labels(folds), []
    for limits in settings:
        decisions, files = folds.run(learner, limits, lambda done, of: progress(done, of * len(settings)))
        scores, blocks = score(decisions), [(one, file) for file in files for one in file.blocks.values()]
        labels = fmean(block.learned.examples if block.learned else 0 for block, _ in blocks)
        rules, _, words, cues = map(fmean, zip(*(size_of(b, file.lists) for b, file in blocks), strict=True))
        series = "labels" if kind == "labels" else "with cues" if limits["max_cues"] else "rules alone"
        figures = scores.accuracy, scores.mean_accuracy, scores.baseline
        points.append(CurvePoint(series, limits, labels, rules, words, cues, *figures))
    return Curve(kind, folds.count, tuple(points))


def _sizes(options: Options) -> list[Limits]:
    """Ever more rules alone and then, if the options ask for cues, ever more of those, up to their limits."""
    max_rules, max_cues = options.max_rules or MAX_RULES, options.cues_a_sense
    budgets = [(rules, 0) for rules in (*(n for n in RULE_BUDGETS if n < max_rules), max_rules)]
    budgets += [(max_rules, cues) for cues in (*(n for n in CUE_BUDGETS if n < max_cues), max_cues) if cues]
    return [{"max_rules": rules, "max_cues": cues} for rules, cues in budgets]


def _numbers_of_labels(folds: Folds) -> list[Limits]:
    """Ever more labels for each word, and last all of them."""
    training, _ = next(folds.splits())
    largest = max(Counter((one.word, one.pos) for one in training).values())
    return [*({"labels": n} for n in LABELS if n < largest), {}]
