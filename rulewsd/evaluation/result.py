"""What `eval` found: as objects, as plain data, and as lines of text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rulewsd.errors import counted
from rulewsd.evaluation.scores import DECIDERS, NOT_TAGGED, Scores, Share, WordScore, total
from rulewsd.evaluation.tables import more, percent, plain_figures, span, table
from rulewsd.rules.model import Block

MOST_ROWS = 20
THRESHOLDS = (0.8, 0.9, 0.95, 0.98, 0.99)  # of --min-precision
FEW_WORDS = 5  # up to so many get a table of their senses each


class Coverage(NamedTuple):
    """What `--min-precision` would tag at one threshold, and how much of that is right."""

    min_precision: float
    tagged: Share  # of all the occurrences
    precision: Share  # of the tagged ones


@dataclass(frozen=True)
class Evaluation:
    """The result of `eval`. It prints as the command does. `folds` is None if a rule file was scored."""

    scores: Scores
    folds: int | None = None
    min_precision: float | None = None

    @property
    def accuracy(self) -> float:
        return self.scores.accuracy.rate

    @property
    def basis(self) -> Literal["cross-validation", "training", "unknown"]:
        """`training` where the data seems to be what the file was learned from."""
        if self.folds:
            return "cross-validation"
        return "training" if trained_on(self.scores.words) else "unknown"

    @cached_property
    def coverage(self) -> list[Coverage]:
        """A point for each threshold. Verdicts that were withheld count like any other."""
        verdicts = [
            (one.reliability or 0.0, one.verdict.sense in one.record.senses)
            for one, _ in self.scores.outcomes
            if one.verdict and (one.sense is not None or one.withheld)
        ]
        thresholds = sorted(at for at in {*THRESHOLDS, self.min_precision} if at is not None)
        kept = {at: Share.of(right for found, right in verdicts if found >= at) for at in thresholds}
        return [Coverage(at, Share(one.total, self.scores.accuracy.total), one) for at, one in kept.items()]

    def as_dict(self) -> dict[str, Any]:
        scores = self.scores
        return {
            "basis": self.basis,
            "folds": self.folds,
            "min_precision": self.min_precision,
            "accuracy": plain_figures(scores.accuracy),
            "mean_accuracy": plain_figures(scores.mean_accuracy),
            "baseline": plain_figures(scores.baseline),
            "mean_baseline": plain_figures(scores.mean_baseline),
            "baseline_from_data": any(word.baseline_from_data for word in scores.words),
            "decided_by": {by: plain_figures(share) for by, share in scores.decided_by.items()},
            "coverage": list(map(plain_figures, self.coverage)),
            "words": list(map(_plain_word, scores.words)),
        }

    def lines(self, most: int | None = MOST_ROWS) -> Iterator[str]:
        """No table is longer than `most` rows. The worst come first."""
        words = sorted(self.scores.words, key=lambda word: (-word.accuracy.wrong, word.accuracy.rate))
        parts = [self._opening(), self._headline(), self._deciders(), self._coverage()]
        if len(words) > 1:
            parts.append(_words(words, most))
        if most is None or len(words) <= FEW_WORDS:
            parts += [_senses(word, most) for word in words]
        parts.append(_confusions(words, most and most // 2))
        for number, part in enumerate(filter(None, map(list, parts))):
            yield from ["", *part] if number else part

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _opening(self) -> Iterator[str]:
        words = self.scores.words
        named = f"`{words[0].target}`" if len(words) == 1 else counted(len(words), "word")
        size = f"{counted(self.scores.accuracy.total, 'occurrence')} of {named}"
        if self.folds:
            yield f"Learning, cross-validated in {self.folds} folds on {size}. All scores are held out."
        else:
            yield f"Scored on {size}."
            yield from basis_note(words)

    def _headline(self) -> Iterator[str]:
        scores, several = self.scores, len(self.scores.words) > 1
        rows = [["", "accuracy", "95% interval", *["mean over words", "95% interval"] * several]]
        for name, whole, (rate, interval) in (
            ("rules", scores.accuracy, scores.mean_accuracy),
            ("most frequent sense", scores.baseline, scores.mean_baseline),
        ):
            means = [f"{rate:.1%}", span(interval)] if several else []
            rows.append([name, percent(whole), span(whole.interval), *means])
        yield from table(rows)
        if borrowed := sum(word.baseline_from_data for word in scores.words):
            which = f"For {counted(borrowed, 'word')} that no file learned, the" if several else "The"
            yield f"{which} most frequent sense is that of the scored data, which flatters it."
        for at, tagged, precision in self.coverage:
            if at == self.min_precision:
                right = f", and {percent(precision)} of those are right" * bool(precision.total)
                yield f"At a minimum precision of {at}, {percent(tagged)} are tagged{right}."
                yield "Accuracy counts the untagged as wrong."

    def _deciders(self) -> Iterator[str]:
        size = self.scores.accuracy.total
        rows = [
            [DECIDERS[by], percent(Share(share.total, size)), percent(share)]
            for by, share in self.scores.decided_by.items()
            if share.total
        ]
        return table([["decided by", "share", "right"], *rows])

    def _coverage(self) -> Iterator[str]:
        rows = [
            [str(at), percent(tagged), percent(right), span(right.interval) if right.total else ""]
            for at, tagged, right in self.coverage
        ]
        if any(point.tagged.right for point in self.coverage):
            yield from table([["--min-precision", "tagged", "right", "95% interval"], *rows])


def trained_on(words: Sequence[WordScore]) -> list[Block]:
    """The blocks whose own examples are scored, if those are most of what learned blocks decided."""
    learned = sum(word.accuracy.total for word in words if word.seen is not None)
    return overlaps(words) if 2 * sum(word.seen or 0 for word in words) > learned else []


def overlaps(words: Sequence[WordScore]) -> list[Block]:
    """The blocks that were learned from some of the scored records."""
    return [word.block for word in words if word.block and word.seen]


def basis_note(words: Sequence[WordScore]) -> Iterator[str]:
    """What a reader must know before taking a rule file's score for one on new text."""
    if blocks := trained_on(words):
        yield "This seems to be the training data, so the scores are NOT held out: new text will do worse."
        figures = (block.learned.score for block in blocks if block.learned)
        if (own := total(one for one in figures if one and one.held_out)).total:
            yield f"As learned, the file was right on {percent(own)} of {own.total:,} held-out cases."
    elif overlaps(words):
        yield "The file was learned from some of these sentences, so the scores are NOT all held out."
    elif any(word.block and word.block.learned for word in words):
        yield "The scores are held out only if the file was not learned from these sentences."


def _plain_word(word: WordScore) -> dict[str, Any]:
    return {
        **plain_figures(word.target),
        "accuracy": plain_figures(word.accuracy),
        "baseline": plain_figures(word.baseline),
        "most_frequent_sense": word.commonest,
        "senses": [plain_figures(one) | {"f1": one.f1} for one in word.senses],
        "confusions": list(map(plain_figures, word.confusions)),
    }


def _words(words: Sequence[WordScore], most: int | None) -> Iterator[str]:
    rows = [["word", "cases", "wrong", "accuracy", "95% interval", "most frequent"]]
    for word in words[:most]:
        share = word.accuracy
        counts = f"{share.total:,}", f"{share.wrong:,}"
        rows.append([str(word.target), *counts, percent(share), span(share.interval), percent(word.baseline)])
    yield from table(rows)
    yield from more(len(words), most, "word")
    if most is not None and len(words) > FEW_WORDS:
        yield "--word shows the senses of a word."


def _senses(word: WordScore, most: int | None) -> Iterator[str]:
    senses = sorted(word.senses, key=lambda one: -one.recall.wrong)
    rows = [
        [one.sense, f"{one.recall.total:,}", percent(one.precision), percent(one.recall), f"{one.f1:.1%}"]
        for one in senses[:most]
    ]
    yield from table([[f"senses of {word.target}", "cases", "precision", "recall", "F1"], *rows])
    yield from more(len(senses), most, "sense")


def _confusions(words: Sequence[WordScore], most: int | None) -> Iterator[str]:
    found = sorted(((w.target, one) for w in words for one in w.confusions), key=lambda pair: -pair[1].times)
    rows = [
        [str(word), one.gold, one.chosen or f"({NOT_TAGGED})", f"{one.times:,}"] for word, one in found[:most]
    ]
    if rows:
        yield from table([["confusions", "meant", "tagged as", "times"], *rows], names=3)
    yield from more(len(found), most, "confusion")
