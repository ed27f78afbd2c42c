"""Everything that can be found wrong with rule files: by reading them, by their tests, and on data."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rulewsd.corpus.record import Record
from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic, RulewsdError, counted
from rulewsd.evaluation.changes import Changes, change_lines, compare, redecide, say_outcome
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.evaluation.result import MOST_ROWS, basis_note, trained_on
from rulewsd.evaluation.scores import (
    SIGNIFICANT,
    RuleScore,
    Scores,
    Share,
    WordScore,
    blocks_asked,
    mismatches,
    rule_scores,
    score,
    target_of,
)
from rulewsd.evaluation.tables import more, percent, table
from rulewsd.files import PathLike, read_text, source_name
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import FirstSenses, RuleFile, Target, check_rules, parse_leniently
from rulewsd.rules.edits import edits
from rulewsd.rules.source import RuleSource
from rulewsd.text import split

SHOWN_CHANGES = 3  # sentences of each kind, after a save
POLL_INTERVAL = 0.05  # seconds between polls; a save must also have been over for so long
POLLS_WHILE_MISSING = 20  # an editor that saves by renaming leaves no file for less than this


@dataclass(frozen=True)
class Check:
    """The result of `check`, to be printed. Files with a mistake have no `tests` or `scores`."""

    diagnostics: tuple[Diagnostic, ...]
    tests: Share | None = None
    scores: Scores | None = None
    changes: Changes | None = None  # since the last version that the same `Scoreboard` scored
    strict: bool = False

    def count(self, severity: str) -> int:
        return sum(one.severity == severity for one in self.diagnostics)

    @property
    def ok(self) -> bool:
        """There is no error, and so no failed test; if `strict`, no warning either."""
        return not (self.count("error") or (self.strict and self.count("warning")))

    def lines(self, most: int | None = MOST_ROWS) -> Iterator[str]:
        """The scores and the verdict, without the diagnostics."""
        if self.scores and self.scores.words:
            yield from self._table(self.scores, most)
            if self.changes is None:
                yield from basis_note(self.scores.words)
            else:
                yield f"Since the last score: {say_outcome(self.changes)}."
                yield from change_lines(
                    self.changes.changes, SHOWN_CHANGES, remedy="`rulewsd diff` shows them"
                )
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
        """Each word's score: first the words that an edit changed, then those with the most mistakes."""
        gains: dict[Target, int] = {}
        for change in self.changes.changes if self.changes else ():
            target = target_of(change.decision)
            gains[target] = gains.get(target, 0) + {"fixed": 1, "broken": -1}.get(change.kind, 0)
        words = sorted(scores.words, key=lambda word: (word.target not in gains, -word.accuracy.wrong))
        rows = [_row(str(word.target), word.accuracy, gains.get(word.target)) for word in words[:most]]
        if len(words) > 1:
            rows.append(_row("(all)", scores.accuracy, sum(gains.values()) if gains else None))
        yield from table([["word", "right", "accuracy", *["change"] * bool(gains)], *rows])
        yield from more(len(words), most, "word")


def _row(name: str, share: Share, gain: int | None) -> list[str]:
    return [name, f"{share.right:,} of {share.total:,}", percent(share), "" if gain is None else f"{gain:+,}"]


@dataclass(frozen=True)
class _ScoredWord:
    """The scores of all the records of one spelling, in any layer, case or part of speech."""

    places: list[int]  # of those records in the data
    names: frozenset[str]  # the words that they and their blocks have
    depends_on: object  # the scores hold for as long as `_dependencies` gives this
    scores: tuple[WordScore, ...]
    by_rule: dict[tuple[int, Target], list[RuleScore]]  # by layer and block


class Scoreboard:
    """Scores on labelled data that follow a file from save to save. Only the words that changed are rescored.

    An unchanged word keeps the statements of an earlier save, whose lines may since have moved.
    """

    def __init__(self, read_data: Callable[[str], Iterable[Record]]) -> None:
        """`read_data` is given the files' language, and is called when they can first be run."""
        self._read_data = read_data
        self._first: list[Decision] = []  # with the analysed text, and the labels as they were given
        self._targets: object = None  # all that settles which block a record goes to
        self.words: dict[str, _ScoredWord] = {}
        self.decisions: list[Decision] = []  # one for each record; each update makes a new list

    def update(self, files: Sequence[RuleFile]) -> Scores:
        """The scores of the files as they are now."""
        engine = Engine(files)
        targets = [(f.header, dict(f.listed_forms()), FirstSenses.of(f.first_senses).text) for f in files]
        kept = {
            spelling: word
            for spelling, word in self.words.items()
            if targets == self._targets and word.depends_on == _dependencies(word.names, engine)
        }
        if self._targets is None:
            self._first = decided = engine.tag_records(list(self._read_data(engine.analyser.language)))
            stale = list(range(len(decided)))
        else:
            stale = sorted(at for key, word in self.words.items() if key not in kept for at in word.places)
            decided = redecide([self._first[at] for at in stale], files)
        decisions, places = list(self.decisions or decided), defaultdict(list)
        for at, decision in zip(stale, with_renamed_labels(decided), strict=True):
            decisions[at] = decision
            places[_spelling(target_of(decision).word)].append(at)
        engines = [engine, *(Engine(files[layer:]) for layer in range(1, len(files)))]
        fresh = {key: _scored(own, [decisions[at] for at in own], engines) for key, own in places.items()}
        self._targets, self.words, self.decisions = targets, kept | fresh, decisions
        return Scores(tuple(one for key in sorted(self.words) for one in self.words[key].scores))


def _scored(places: list[int], decisions: Sequence[Decision], engines: Sequence[Engine]) -> _ScoredWord:
    """The scores of one word's decisions. There is an engine from each layer down."""
    names = frozenset(name for one in decisions for name in (one.word, target_of(one).word))
    files = engines[0].files
    scores, by_rule = score(decisions, files), {}
    for word in scores.words:
        for layer, block in blocks_asked(files, word.target).items():
            below = engines[layer + 1] if layer + 1 < len(files) else None
            by_rule[layer, word.target] = rule_scores(block, files[layer].lists, word.outcomes, below)
    return _ScoredWord(places, names, _dependencies(names, engines[0]), scores.words, by_rule)


def _dependencies(names: Iterable[str], engine: Engine) -> object:
    """The blocks that these words name, and the lists that those name."""
    found = []
    for candidate in (candidate for name in sorted(names) for candidate in engine.finder.named(name)):
        file = engine.files[candidate.layer]
        if block := file.blocks.get(candidate.target):
            found.append((block, block.learned, list(map(block.scope(file.lists).get, block.list_names()))))
    return found


def _spelling(word: str) -> str:
    return " ".join(split(word.replace("_", " ")))


def check_files(sources: Sequence[PathLike | RuleFile], board: Scoreboard | None = None) -> Check:
    """Checks layered files as they are now. Raises only where a file or the data cannot be read at all."""
    read = list(map(_read, sources))
    files, found = [file for file, _ in read], [one for pair in read for one in check_rules(*pair)]
    if any(errors for _, errors in read):
        return Check(_in_order(found, files))
    try:
        Engine(files)  # only to see that the layers fit together
        tests, failures = run_tests(files)
    except RulewsdError as fault:  # such as layers in different languages
        return Check(_in_order([*found, *fault.diagnostics], files))
    if board is None:
        return Check(_in_order(found + failures, files), tests)
    earlier, scores = board.decisions, board.update(files)
    found += [*failures, *_useless_rules(board, scores, files), *mismatches(scores, files[0].path)]
    changes = compare(earlier, board.decisions) if earlier else None
    return Check(_in_order(found, files), tests, scores, changes)


def _read(source: PathLike | RuleFile) -> tuple[RuleFile, list[Diagnostic]]:
    """A file as far as it can be read, and its errors."""
    if isinstance(source, RuleFile):
        return source, []
    return parse_leniently(read_text(source), source_name(source))


def _in_order(diagnostics: Iterable[Diagnostic], files: Sequence[RuleFile]) -> tuple[Diagnostic, ...]:
    layer = {file.path: at for at, file in enumerate(files)}
    return tuple(sorted(dict.fromkeys(diagnostics), key=lambda one: (layer.get(one.file, 0), one.line)))


def _useless_rules(board: Scoreboard, scores: Scores, files: Sequence[RuleFile]) -> Iterator[Diagnostic]:
    sources = [RuleSource(file.text, file.path) for file in files]
    trained = {block.target for block in trained_on(scores.words)}
    for word in board.words.values():
        for (layer, target), by_rule in word.by_rule.items():
            for line, message, help in _about_rules(files[layer], target, by_rule, target in trained):
                yield sources[layer].about(line, message, help, severity="warning")


def _about_rules(
    file: RuleFile, target: Target, by_rule: Sequence[RuleScore], is_training_data: bool
) -> Iterator[tuple[int, str, str]]:
    """Warnings about rules that never fire or do harm. A learned rule gets one only on good evidence."""
    block, size = file.blocks[target], sum(len(scored.outcomes) for scored in by_rule)
    edited = cache(lambda: edits(block, file.lists))
    for rule, scored in zip(block.rules, by_rule, strict=False):
        if not scored.outcomes:
            message = f"this rule never fires: it decides none of the data's examples of `{target}`"
            remedy = "see whether a rule above takes its cases, or delete it"
            # The learner writes some rules for short or new text, which its own examples need not show.
            is_proven = bool(block.learned and size >= block.learned.examples) and not is_training_data
        elif scored.cost and scored.cost < 0:
            right = f"it is right {scored.share.right:,} of {counted(scored.share.total, 'time')}"
            message = f"this rule does more harm than good: {right}"
            remedy = f"narrow it or delete it: without it, {-scored.cost:,} more would be right"
            # The cues were fitted to the training data's very answers, so there they would beat any rule.
            is_proven = scored.p_value < SIGNIFICANT and not is_training_data
        else:
            continue
        if is_proven or not block.fingerprint or edited().is_own(rule):
            yield rule.line, message, remedy


def saves(paths: Sequence[PathLike]) -> Iterator[None]:
    """Yields at once, and then whenever one of the files is saved, for ever.

    It asks by name, so it follows an editor that puts a new file in the old one's place, on any file system.
    """
    seen = list(map(_status, paths))
    while True:
        yield
        latest, steady = seen, 0
        while latest == seen or steady < (POLLS_WHILE_MISSING if None in latest else 1):
            time.sleep(POLL_INTERVAL)
            now = list(map(_status, paths))
            latest, steady = now, steady + 1 if now == latest else 0
        seen = latest


def _status(path: PathLike) -> tuple[int, int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
