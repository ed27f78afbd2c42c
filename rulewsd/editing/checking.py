"""Everything that can be found wrong with rule files: by reading them, by their tests, and on data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rulewsd.corpus.record import Record
from rulewsd.editing.scoreboard import Scoreboard
from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic, RulewsdError, counted
from rulewsd.evaluation.changes import SIGNIFICANT, Changes, compare
from rulewsd.evaluation.comparison import outcome, sentences
from rulewsd.evaluation.mismatches import mismatches
from rulewsd.evaluation.result import MOST_ROWS, basis_note, trained_on
from rulewsd.evaluation.scores import Scores, Share, target_of, total
from rulewsd.evaluation.tables import more, percent, table
from rulewsd.evaluation.tallies import Tally
from rulewsd.files import PathLike, read_text, source_name
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.reliability import Standing
from rulewsd.rules import Block, RuleFile, Target, check_rules, check_text
from rulewsd.rules.loading import parse_leniently
from rulewsd.rules.source import Source

SHOWN_CHANGES = 3  # sentences of each kind, after a save


@dataclass(frozen=True)
class Check:
    """Print it. Files with a mistake cannot be run, so they have no `tests` or `scores`."""

    diagnostics: tuple[Diagnostic, ...]
    tests: Share | None = None
    scores: Scores | None = None
    changes: Changes | None = None  # since the last version that the same `Checker` could score
    strict: bool = False

    def count(self, severity: str) -> int:
        return sum(one.severity == severity for one in self.diagnostics)

    @property
    def ok(self) -> bool:
        """There is no error, and so no failed test; if `strict`, no warning either."""
        return not (self.count("error") or (self.strict and self.count("warning")))

    def lines(self, most: int | None = MOST_ROWS) -> Iterator[str]:
        """The scores and the verdict, without the diagnostics."""
        if self.scores:
            yield from self._table(self.scores, most)
            yield from basis_note(self.scores.words) if self.changes is None else self._news(self.changes)
        found = [counted(n, kind) for kind in ("error", "warning") if (n := self.count(kind))]
        verdict = f"Found {', '.join(found)}." if found else "No mistakes found."
        if self.tests is None:
            verdict += " Nothing was run."
        elif self.tests.total:
            verdict += f" {self.tests.right:,} of {counted(self.tests.total, 'test')} passed."
        yield verdict

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.diagnostics), *self.lines()])

    def _table(self, scores: Scores, most: int | None) -> Iterator[str]:
        """The words that an edit changed come first, and then those with the most mistakes."""
        gains: dict[Target, int] = {}
        for change in self.changes.changes if self.changes else ():
            target = target_of(change.decision)
            gains[target] = gains.get(target, 0) + {"fixed": 1, "broken": -1}.get(change.kind, 0)
        words = sorted(scores.words, key=lambda word: (word.target not in gains, -word.accuracy.wrong))
        rows = [_row(str(word.target), word.accuracy, gains.get(word.target)) for word in words[:most]]
        if len(words) > 1:
            whole = total(word.accuracy for word in words)
            rows.append(_row("(all)", whole, sum(gains.values()) if gains else None))
        yield from table([["word", "right", "accuracy", *["change"] * bool(gains)], *rows])
        yield from more(len(words), most, "word")

    @staticmethod
    def _news(changes: Changes) -> Iterator[str]:
        yield f"Since the last score: {outcome(changes)}."
        yield from sentences(changes.changes, SHOWN_CHANGES, remedy="`rulewsd diff` shows them")


def _row(name: str, share: Share, gain: int | None) -> list[str]:
    return [name, f"{share.right:,} of {share.total:,}", percent(share), "" if gain is None else f"{gain:+,}"]


class Checker:
    """Checks layered files as they are now, as often as asked.

    `read_data` is given the files' language, and called when the files can first be run.
    """

    def __init__(
        self,
        sources: Sequence[PathLike | RuleFile],
        read_data: Callable[[str], Iterable[Record]] | None = None,
    ) -> None:
        self.sources, self._read_data = sources, read_data
        self._scoreboard: Scoreboard | None = None

    def check(self) -> Check:
        """Raises `RulewsdError` only where a file or the data cannot be read at all."""
        read = list(map(_read, self.sources))
        files, found = [file for file, _ in read], [one for _, own in read for one in own]
        if any(one.severity == "error" for one in found):
            return Check(_in_order(found, files))
        try:
            language = Engine(files).analyser.language
            tests, failures = run_tests(files)
        except RulewsdError as fault:  # such as layers in different languages
            return Check(_in_order([*found, *fault.diagnostics], files))
        if self._read_data is None:
            return Check(_in_order(found + failures, files), tests)
        board = self._scoreboard = self._scoreboard or Scoreboard(self._read_data(language))
        earlier, scores = board.decisions, board.update(files)
        found += [*failures, *_doubts(board, scores, files)]
        return Check(
            _in_order(found, files), tests, scores, compare(earlier, board.decisions) if earlier else None
        )


def _read(source: PathLike | RuleFile) -> tuple[RuleFile, list[Diagnostic]]:
    if isinstance(source, RuleFile):
        return source, check_rules(source)
    text, name = read_text(source), source_name(source)
    file, mistakes = parse_leniently(text, name)
    return file, check_text(text, name) if mistakes else check_rules(file)


def _in_order(diagnostics: Iterable[Diagnostic], files: Sequence[RuleFile]) -> tuple[Diagnostic, ...]:
    layer = {file.path: at for at, file in enumerate(files)}
    return tuple(sorted(dict.fromkeys(diagnostics), key=lambda one: (layer.get(one.file, 0), one.line)))


def _doubts(board: Scoreboard, scores: Scores, files: Sequence[RuleFile]) -> Iterator[Diagnostic]:
    sources = [Source(file.text, file.path) for file in files]
    trained = {block.target for block in trained_on(scores.words)}
    for layer, target, tallies in board.tallies():
        file = files[layer]
        yield from _about_rules(file, file.blocks[target], tallies, target in trained, sources[layer])
    yield from mismatches(scores, files[0].path)


def _about_rules(
    file: RuleFile, block: Block, tallies: Sequence[Tally], is_training_data: bool, source: Source
) -> Iterator[Diagnostic]:
    """Other data has already spoken for a learned rule, so it takes good evidence to doubt one."""
    size = sum(len(tally.outcomes) for tally in tallies)
    standing = cache(lambda: Standing(file, block))
    for rule, tally in zip(block.rules, tallies, strict=False):
        if not tally.outcomes:
            message = f"this rule never fires: it decides none of the data's examples of `{block.target}`"
            remedy = "see whether a rule above takes its cases, or delete it"
            is_proven = bool(block.learned and size >= block.learned.examples)
        elif tally.cost and tally.cost < 0:
            right = f"it is right {tally.share.right:,} of {counted(tally.share.total, 'time')}"
            message = f"this rule does more harm than good: {right}"
            remedy = f"narrow it or delete it: without it, {-tally.cost:,} more would be right"
            # The cues were fitted to the training data's very answers, so there they would beat any rule.
            is_proven = tally.p_value < SIGNIFICANT and not is_training_data
        else:
            continue
        if is_proven or not block.stamp or standing().is_own(rule):
            yield source.about(rule.line, message, remedy, severity="warning")
