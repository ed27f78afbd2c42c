"""What the `tag` command does: it streams files through a tagger and a writer."""

import select
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from rulewsd.corpus import Input, Record, Segment, Tagged, Writer, open_inputs
from rulewsd.errors import Diagnostic, Notify, RulewsdError, counted, quoted
from rulewsd.files import STDIN, PathLike, source_name
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine, sentence_span
from rulewsd.interpreter.tagger import LanguageWatch
from rulewsd.rules import Rule, write_rule
from rulewsd.workers import Batch, Workers, batches

WRITTEN_TOGETHER = 1000  # records; the first so many give a table its columns
NAMED_WORDS = 5
LONGEST_RULE = 200  # characters; the line number leads to the rest
RELIABILITY_DIGITS = 3
NO_BLOCK, NO_MATCH, UNRELIABLE = "no rules for the word", "no rule matched", "not reliable enough"

Writing = Callable[[Writer], str]  # a call that gives a segment's output


class BatchResult(NamedTuple):
    """What came of a batch. A segment's output is left to the run's writer if it depends on earlier ones."""

    records: list[Tagged]
    segments: list[str | Writing]
    occurrences: int
    undecided: list[tuple[str, str]]  # the reason and the word, for each occurrence with no decision


class BatchTagger:
    """Tags a batch of records or of segments. Its result is small enough to send between processes."""

    def __init__(self, engine: Engine, format: str) -> None:
        self._engine, self._format = engine, format
        self._has_fields = format in ("jsonl", "csv")
        self._rules: dict[tuple[str, int], str] = {}  # as they are written, by their file and line

    def __call__(self, items: Sequence[Any]) -> BatchResult:
        if isinstance(items[0], Record):
            decisions = self._engine.tag_records(items)
            return BatchResult(list(map(self._tagged, decisions)), [], len(items), _undecided(decisions))
        outputs: list[str | Writing] = []
        writer, occurrences, undecided = Writer(self._format, self._engine.analyser.language), 0, []
        decided = self._engine.tag_segments(items, by_sentence=False)
        for segment, before, decisions in zip(items, [None, *items], decided, strict=False):
            write = self._writing(decisions, segment)
            outputs.append(write(writer) if writer.needs_no_past(segment, before) else write)
            occurrences += len(decisions)
            undecided += _undecided(decisions)
        return BatchResult([], outputs, occurrences, undecided)

    def _writing(self, decisions: Sequence[Decision], segment: Segment) -> Writing:
        """Marked text needs no more than tuples, and most output is of that kind."""
        if self._format != "text":
            tagged = [self._tagged(one, segment) for one in decisions]
            return partial(Writer.write, tagged=tagged, segment=segment)
        marks = [(one.record.word, one.start, one.end, one.sense) for one in decisions if one.sense]
        came_marked = (one.block for one in decisions if one.record.file) if segment.marked else ()
        choices = {sense for block in came_marked if block for sense in block.sense_names()}
        return partial(Writer.running_text, marks=marks, segment=segment, choices=choices)

    def _tagged(self, one: Decision, segment: Segment | None = None) -> Tagged:
        record, sentence = one.record, None
        if segment and not record.text:  # it was found, and did not come marked
            record = Record(record.word, segment.text, one.start, one.end, pos=record.pos)
        if not self._has_fields:
            return Tagged(record, one.sense)
        if segment:
            origin = one.start - one.occurrence.passage.starts[one.occurrence.first]  # of what was analysed
            start, end = sentence_span(one.occurrence)
            sentence = origin + start, origin + end
        reason = one.decided_by, one.line, self._rule(one), one.file if len(self._engine.files) > 1 else None
        reliability = (share := one.reliability) and round(share, RELIABILITY_DIGITS)
        return Tagged(record, one.sense, *reason, sentence, one.description, reliability)

    def _rule(self, decision: Decision) -> str:
        """What decided, in the file's own terms, or why nothing did."""
        match decision.decided_by, decision.verdict and decision.verdict.statement:
            case None, _:
                return _why_not(decision)
            case "definition", _:
                return f"defined as {decision.occurrence.background.long_form(decision.occurrence.form)}"
            case "cues", _:
                return "CUES"
            case _, Rule() as rule:
                if (place := (decision.file, rule.line)) not in self._rules:
                    written = write_rule(rule)
                    self._rules[place] = written[:LONGEST_RULE] + " ..." * (len(written) > LONGEST_RULE)
                return self._rules[place]
        return "OTHERWISE" if decision.block else "first sense"


def _undecided(decisions: Iterable[Decision]) -> list[tuple[str, str]]:
    left = (one for one in decisions if one.sense is None and not one.decided_by)
    return [(_why_not(one), f"{one.word} {one.record.pos or ''}".strip()) for one in left]


def _why_not(decision: Decision) -> str:
    return UNRELIABLE if decision.verdict else NO_MATCH if decision.block else NO_BLOCK


class TagRun:
    """One run of the command. Warnings go to `notify`, and `advance` is told of the occurrences done."""

    def __init__(
        self, engine: Engine, format: str, lines: bool, notify: Notify, advance: Callable[[int], None]
    ) -> None:
        self._engine, self._format, self._lines = engine, format, lines
        self._notify, self._advance = notify, advance
        self._language = engine.analyser.language
        self._writer = Writer(format, self._language)
        self._untagged: Counter[str] = Counter()
        self._unknown: dict[str, None] = {}

    def output(
        self, sources: Iterable[PathLike], jobs: int | None, scheduler: str | None, **reading: Any
    ) -> Generator[str, None, None]:
        """The output, part by part. Close it to end the workers. `reading` is for `open_inputs`."""
        last, find, notify = "\n\n", self._engine.targets, self._notify
        with Workers(BatchTagger(self._engine, self._format), jobs, scheduler, makes_cycles=False) as workers:
            for source in open_inputs(sources, language=self._language, find=find, notify=notify, **reading):
                if self._format in ("text", "conllu") and not last.endswith(("\n\n", "\n\r\n")):
                    yield "\n" if last.endswith("\n") else "\n\n"  # each file's text starts a paragraph
                    last = "\n\n"
                for part in self._written(
                    source, map(self._counted, workers.map_stream(self._batches(source)))
                ):
                    last = (last + part[-3:])[-3:]
                    yield part
        yield self._writer.end()
        notify([*self._writer.notes, *self._notes()])

    def _batches(self, source: Input) -> Iterator[Batch[Any]]:
        items: Iterable[Any]
        if source.kind == "records":
            items = source.records()
        else:
            items = source.segments(self._engine.knows, by_line=self._lines, reach=self._engine.reach)
        watch, text_of = LanguageWatch(self._language, source.name), attrgetter("text")
        for batch in batches(items, text_of, _readiness(source.name)):
            if batch.items and (doubt := watch.see(map(text_of, batch.items))):
                self._notify([doubt])
            yield batch

    def _counted(self, result: BatchResult) -> BatchResult:
        for reason, word in result.undecided:
            self._untagged[reason] += 1
            if reason == NO_BLOCK and len(self._unknown) <= NAMED_WORDS:
                self._unknown[word] = None
        self._advance(result.occurrences)
        return result

    def _written(self, source: Input, results: Iterator[BatchResult]) -> Iterator[str]:
        """Where batches happen to end must make no difference to the bytes."""
        writer = self._writer
        if source.kind != "records":
            return (
                "".join(one if isinstance(one, str) else one(writer) for one in result.segments)
                for result in results
            )
        if self._format in ("jsonl", "key"):
            return (writer.write(result.records) for result in results)
        records = (one for result in results for one in result.records)
        groups = groupby(records, key=lambda one: self._format == "csv" or one.record.text)
        return (writer.write(part) for _, group in groups for part in _parts(group))

    def _notes(self) -> Iterator[Diagnostic]:
        def left(reason: str) -> str:
            return f"{counted(self._untagged[reason], 'occurrence')} got no sense"

        if self._untagged[NO_BLOCK]:
            names = ", ".join(map(quoted, islice(self._unknown, NAMED_WORDS)))
            if len(self._unknown) > NAMED_WORDS:
                names += ", ..."
            yield Diagnostic(f"{left(NO_BLOCK)}, as there are no rules for {names}", severity="warning")
        if self._untagged[NO_MATCH]:
            remedy = "end the word's block with `OTHERWISE sense` to give it a default"
            yield Diagnostic(f"{left(NO_MATCH)}, as no rule matched", remedy, severity="note")
        if self._untagged[UNRELIABLE]:
            cause = f"for want of held-out figures that show a precision of {self._engine.min_precision}"
            yield Diagnostic(f"{left(UNRELIABLE)}, {cause}", severity="note")


def _parts(group: Iterator[Tagged]) -> Iterator[list[Tagged]]:
    """Some records at a time. Those that came before bad input are still given."""
    part: list[Tagged] = []
    try:
        for one in group:
            part.append(one)
            if len(part) == WRITTEN_TOGETHER:
                yield part
                part = []
    except RulewsdError:
        yield part
        raise
    yield part


def _readiness(name: str) -> Callable[[], bool]:
    """A test of whether more input can be read without waiting."""
    if name != source_name(STDIN):
        waits = Path(name).is_fifo()
        return lambda: not waits

    def ready() -> bool:
        try:
            return bool(select.select([sys.stdin], [], [], 0)[0])
        except (OSError, ValueError):  # Windows cannot tell, and a stand-in for the stream has no descriptor
            return False

    return ready
