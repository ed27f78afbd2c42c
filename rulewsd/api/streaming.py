"""What the `tag` command does: it streams files through a tagger and a writer."""

import select
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, tee
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

from rulewsd.corpus import Input, Record, Segment, Tagged, Writer, open_inputs
from rulewsd.errors import Diagnostic, Notify, RulewsdError, counted, quoted
from rulewsd.files import STDIN, PathLike, identity, source_name
from rulewsd.interpreter.decider import Verdict
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine, sentence_span
from rulewsd.interpreter.tagger import LanguageWatch, Tagger
from rulewsd.rules import Rule, write_rule
from rulewsd.workers import Batch, Workers, batches

WRITTEN_TOGETHER = 1000  # records; the first so many give a table its columns
LONG_FOR_ALL_WORDS = 1 << 20  # bytes; what this process would parse of the rules is of no use to workers
WORTH_SHARING = 2.0  # seconds of work done alone; starting other processes takes a good part of that
NAMED_WORDS = 5
LONGEST_RULE = 200  # characters; the line number leads to the rest
RELIABILITY_DIGITS = 3
NO_BLOCK, NO_MATCH, UNRELIABLE = "no rules for the word", "no rule matched", "not reliable enough"


class BatchResult(NamedTuple):
    """For each record or segment, its occurrences or, if a worker could write them, their output."""

    results: list[list[Tagged] | str]
    occurrences: int
    undecided: list[Tagged]


class BatchTagger:
    """Tags a batch of records or of segments. Its result is small enough to send between processes."""

    def __init__(self, engine: Engine, format: str) -> None:
        self._engine, self._format = engine, format
        self._has_fields = format in ("jsonl", "csv")
        self._rules: dict[Rule, str] = {}

    def __call__(self, items: Sequence[Record | Segment]) -> BatchResult:
        results: list[list[Tagged] | str]
        if records := [item for item in items if isinstance(item, Record)]:
            tagged = [[self._tagged(one)] for one in self._engine.tag_records(records)]
            results = list(tagged)
        else:
            segments = [item for item in items if isinstance(item, Segment)]
            decided = self._engine.tag_segments(segments, by_sentence=False)
            tagged = [list(map(self._in_segment, own)) for own in decided]
            writer = Writer(self._format, self._engine.analyser.language)
            results = [
                writer.write(own, segment) if writer.needs_no_past(segment, before) else own
                for own, segment, before in zip(tagged, segments, [None, *segments], strict=False)
            ]
        undecided = [one for own in tagged for one in own if one.decided_by is None]
        return BatchResult(results, sum(map(len, tagged)), undecided)

    def _in_segment(self, decision: Decision) -> Tagged:
        sentence = None
        if self._has_fields:
            occurrence = decision.occurrence
            origin = decision.start - occurrence.passage.starts[occurrence.first]  # of what was analysed
            start, end = sentence_span(occurrence)
            sentence = origin + start, origin + end
        tagged = self._tagged(decision, sentence)
        if decision.record.file and decision.block:  # it came marked
            return tagged._replace(choices=decision.block.sense_names())
        return tagged

    def _tagged(self, decision: Decision, sentence: tuple[int, int] | None = None) -> Tagged:
        record, verdict = decision.record, decision.verdict
        file = decision.file if len(self._engine.files) > 1 else None
        if verdict is None:
            return Tagged(record, None, None, None, NO_MATCH if decision.block else NO_BLOCK, file, sentence)
        reliability = decision.reliability if self._has_fields else None
        reliability = reliability and round(reliability, RELIABILITY_DIGITS)
        if decision.withheld:
            return Tagged(record, None, None, None, UNRELIABLE, file, sentence, None, reliability)
        if not self._has_fields:
            return Tagged(record, decision.sense, verdict.decided_by, decision.line, None, file, sentence)
        reason = verdict.decided_by, decision.line, self._rule(verdict, decision), file
        return Tagged(record, decision.sense, *reason, sentence, decision.description, reliability)

    def _rule(self, verdict: Verdict, decision: Decision) -> str:
        """What decided, in the file's own terms."""
        statement = verdict.statement
        if verdict.decided_by == "definition":
            return f"defined as {decision.occurrence.background.long_form(decision.form)}"
        if not isinstance(statement, Rule):
            return (
                "CUES" if verdict.decided_by == "cues" else "OTHERWISE" if decision.block else "first sense"
            )
        if statement not in self._rules:
            written = write_rule(statement)
            self._rules[statement] = written[:LONGEST_RULE] + " ..." * (len(written) > LONGEST_RULE)
        return self._rules[statement]


class TagRun:
    """One run of the command. Warnings go to `notify`, and `advance` is told of the occurrences done."""

    def __init__(
        self,
        tagger: Tagger,
        format: str = "text",
        *,
        lines: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        notify: Notify = lambda notes: None,
        advance: Callable[[int], None] = lambda occurrences: None,
    ) -> None:
        self._engine, self._format, self._lines = tagger.engine, format, lines
        self._notify, self._advance = notify, advance
        self._language = self._engine.analyser.language
        self._writer = Writer(format, self._language)
        self._tag, self._worked = BatchTagger(self._engine, format), 0.0
        self.workers = Workers(self._tag, jobs, scheduler)
        self._untagged: Counter[str | None] = Counter()
        self._unknown: dict[str, None] = {}

    def output(self, sources: Iterable[PathLike], **reading: Any) -> Iterator[str]:
        """The output, part by part. `reading` has the options of `open_inputs`."""
        last = "\n\n"
        find, notify = self._engine.targets, self._notify
        for source in open_inputs(sources, language=self._language, find=find, notify=notify, **reading):
            if self._format in ("text", "conllu") and not last.endswith(("\n\n", "\n\r\n")):
                yield "\n" if last.endswith("\n") else "\n\n"  # each file's text starts a paragraph
                last = "\n\n"
            for part in self._written(source, self._tagged(source, _readiness(source.name))):
                last = (last + part[-3:])[-3:]
                yield part
        yield self._writer.end()
        self._notify([*self._writer.notes, *self._notes()])

    def _tagged(self, source: Input, ready: Callable[[], bool]) -> Iterator[list[tuple[Any, Any]]]:
        """Batches of records or segments, each with its result."""
        items: Iterable[Record | Segment]
        if source.kind == "records":
            items = source.records()
        else:
            items = source.segments(self._engine.knows, by_line=self._lines, reach=self._engine.reach)
        watch = LanguageWatch(self._language, source.name)
        is_long = self._engine.finder.all_words and _size(source.name) > LONG_FOR_ALL_WORDS
        done = self._results(batches(items, lambda item: item.text, ready), is_long)
        for batch, (results, occurrences, untagged) in done:
            if doubt := watch.see(item.text for item in batch):
                self._notify([doubt])
            for one in untagged:
                self._untagged[one.rule] += 1
                if one.rule == NO_BLOCK and len(self._unknown) <= NAMED_WORDS:
                    self._unknown[f"{one.record.word} {one.record.pos or ''}".strip()] = None
            self._advance(occurrences)
            yield list(zip(batch, results, strict=True))

    def _results(
        self, stream: Iterator[Batch[Any]], is_long: bool
    ) -> Iterator[tuple[list[Any], BatchResult]]:
        """Each batch with its result. Workers take over once the job is long, while input keeps coming."""
        for batch in stream:
            if batch.full and (is_long or self._worked >= WORTH_SHARING):
                sent, kept = tee(_until_pause(batch, stream))
                yield from zip(kept, self.workers.map(sent), strict=True)
            elif batch.items:
                began = process_time()
                result = self._tag(batch.items)
                self._worked += process_time() - began
                yield batch.items, result

    def _written(self, source: Input, stream: Iterator[list[tuple[Any, Any]]]) -> Iterator[str]:
        """Where batches happen to end must make no difference to the bytes."""
        write = self._writer.write
        if source.kind != "records":
            return (
                "".join(own if isinstance(own, str) else write(own, segment) for segment, own in batch)
                for batch in stream
            )
        if self._format in ("jsonl", "key"):
            return (write([one for _, (one,) in batch]) for batch in stream)
        flat = (one for batch in stream for _, (one,) in batch)
        groups = groupby(flat, key=lambda one: self._format == "csv" or one.record.text)
        return (write(part) for _, group in groups for part in _parts(group))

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


def _until_pause(batch: Batch[Any], following: Iterator[Batch[Any]]) -> Iterator[list[Any]]:
    """This batch and the next ones, up to the first that is not full."""
    yield batch.items
    while batch.full:
        yield (batch := next(following)).items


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


def _size(name: str) -> int:
    """The bytes in a source, or 0 if it is no file."""
    return Path(name).stat().st_size if identity(name) else 0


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
