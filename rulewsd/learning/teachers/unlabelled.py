"""Unlabelled occurrences: found in running text just as tagging finds them, or given as records."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Unpack

from rulewsd.corpus import ReadOptions, Record, Segment, Sources, open_inputs
from rulewsd.corpus.reading import listed
from rulewsd.errors import Diagnostic, Notify, some_of
from rulewsd.features import Occurrence
from rulewsd.files import is_path
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine, sentence_span
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.interpreter.tagger import LanguageWatch
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.teachers.abbreviations import Abbreviations
from rulewsd.rules.model import Block, Header, Otherwise, RuleFile, Target
from rulewsd.workers import batches

MOST_UNLABELLED = 5_000  # for a word; more would cost time and memory, and teach little
MOST_WRITTEN_OUT = 200  # for a long form, which may be far commoner than its abbreviation


def shuffle_key(record: Record, salt: object) -> bytes:
    """A key that puts records in a random order, which each `salt` changes."""
    place = f"{salt} {record.start} {record.text}".encode(errors="surrogatepass")
    return blake2b(place, digest_size=8).digest()


class _Reservoir:
    """A sample of records in flat memory. It is chosen by hash, so the order of the input plays no part."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed, self._records = size, seed, dict[bytes, Record]()

    def add(self, record: Record) -> None:
        key = shuffle_key(record, self._seed)
        same = self._records.get(key, record)
        self._records[key] = max(record, same, key=lambda one: (one.senses, one.document or ""))
        if len(self._records) == 2 * self._size:
            self._records = dict(heapq.nsmallest(self._size, self._records.items()))

    def __iter__(self) -> Iterator[Record]:
        return (record for _, record in heapq.nsmallest(self._size, self._records.items()))


def with_unlabelled(
    tasks: Sequence[WordTask],
    sources: Sources,
    header: Header,
    seed: int,
    notify: Notify,
    **reading: Unpack[ReadOptions],
) -> list[WordTask]:
    """The tasks with a sample of their words' occurrences. Those that carry a sense are seeds.

    A word with neither labels nor occurrences is reported and left out.
    """
    blocks, sources = [task.given for task in tasks], listed(sources)
    abbreviations = Abbreviations(blocks, nearby_only=_is_one_file(sources))
    found = defaultdict[Target, _Reservoir](lambda: _Reservoir(MOST_UNLABELLED, seed))
    written = defaultdict[tuple[Target, str], _Reservoir](lambda: _Reservoir(MOST_WRITTEN_OUT, seed))
    long_forms = _finder(abbreviations.finders, header) if abbreviations.finders else None
    for segments, documents, decisions in _scan(sources, blocks, header, notify, reading):
        for target, decision, record in _in_context(decisions, documents):
            if kept := abbreviations.defined(target, decision.occurrence, record):
                found[target].add(kept)
        if long_forms:
            for long_form, _, record in _in_context(long_forms.tag_segments(segments), documents):
                for target, short in abbreviations.written_out(long_form, record):
                    written[target, short.senses[0]].add(short)
    notify(abbreviations.notes())

    supplied, missing = [], []
    for task in tasks:
        seeds = (one for sense in task.given.senses for one in written.get((task.target, sense.name), ()))
        text = _new_records([*found.get(task.target, ()), *seeds], task.records, header)
        if not text:
            missing.append(task)
        if text or task.records:
            supplied.append(replace(task, unlabelled=(*task.unlabelled, *text)))
    notify(_warnings_of_missing(missing))
    return supplied


def _warnings_of_missing(tasks: Sequence[WordTask]) -> Iterator[Diagnostic]:
    if words := [task.target for task in tasks if task.records]:
        message = f"the unlabelled text has no new occurrence of {some_of(words)}"
        yield Diagnostic(message, "the rules come from the labels alone", severity="warning")
    if words := [task.target for task in tasks if not task.records]:
        message = f"no rules were learned for {some_of(words)}, which the text does not show"
        yield Diagnostic(message, "check the spelling, or give more text", severity="warning")


def _new_records(records: Sequence[Record], labelled: Sequence[Record], header: Header) -> list[Record]:
    found, known = (occurrences(some, header.analyser(), header.reach) for some in (records, labelled))
    record_of = dict(zip(found, records, strict=True))
    return [record_of[one] for one in without_repeats(found, known)]


def sample_occurrences(
    sources: Sources,
    blocks: Sequence[Block],
    header: Header,
    seed: int,
    notify: Notify,
    *,
    as_given: bool = False,
    **reading: Unpack[ReadOptions],
) -> dict[Target, list[Record]]:
    """A sample of the occurrences of each block's word. Only `as_given` do records keep ids and senses."""
    samples = defaultdict[Target, _Reservoir](lambda: _Reservoir(MOST_UNLABELLED, seed))
    for _, documents, decisions in _scan(listed(sources), blocks, header, notify, reading):
        for target, decision, record in _in_context(decisions, documents):
            given = decision.record if as_given else record
            samples[target].add(replace(record, senses=given.senses, id=given.id, document=None))
    return {target: list(sample) for target, sample in samples.items()}


def without_repeats(unlabelled: Iterable[Occurrence], labelled: Iterable[Occurrence]) -> list[Occurrence]:
    """One occurrence from each sentence and place, and none that is labelled: it may be held out."""
    seen = set(map(_wording, labelled))
    distinct = {_wording(one): one for one in unlabelled}
    return [one for wording, one in distinct.items() if wording not in seen]


def _wording(occurrence: Occurrence) -> tuple[object, ...]:
    sentence = occurrence.sentence
    return occurrence.first - sentence.start, *occurrence.passage.words[sentence.start : sentence.stop]


def _scan(
    sources: Sequence[Any], blocks: Sequence[Block], header: Header, notify: Notify, reading: ReadOptions
) -> Iterator[tuple[Sequence[Segment], Sequence[str | None], Iterable[Sequence[Decision]]]]:
    """The text in batches of segments, with the document of each and its occurrences of the blocks' words.

    A given record is a segment with one occurrence.
    """
    finder, is_single, language = _finder(blocks, header), _is_one_file(sources), header.language
    for source in open_inputs(sources, language=language, find=finder.targets, notify=notify, **reading):
        if source.kind == "records":
            for records, _ in batches(source.records(), lambda record: record.text):
                segments = [Segment(record.text, 0, len(record.text)) for record in records]
                decisions = [[one] for one in finder.tag_records(records)]
                yield segments, [record.document for record in records], decisions
        else:
            watch = LanguageWatch(language, source.name)
            for segments, _ in batches(source.segments(finder.knows, reach=header.reach), lambda s: s.text):
                notify(filter(None, [watch.see(one.text for one in segments)]))
                documents = [f"{source.name}:{one.offset}" if is_single else source.name for one in segments]
                yield segments, documents, finder.tag_segments(segments)


def _is_one_file(given: Sequence[object]) -> bool:
    """Whether one file holds all the text. Each paragraph, and not the file, is then a document."""
    return len(given) == 1 and is_path(given[0]) and not Path(given[0]).is_dir()


def _finder(blocks: Sequence[Block], header: Header) -> Engine:
    """An engine that finds these blocks' words, and asks none of their rules."""
    bare = {one.target: Block(one.target, one.forms, otherwise=Otherwise("any")) for one in blocks}
    return Engine([RuleFile(header, blocks=bare)])


def _in_context(
    decisions: Iterable[Sequence[Decision]], documents: Sequence[str | None]
) -> Iterator[tuple[Target, Decision, Record]]:
    """Each segment's occurrences, with their words and records."""
    for own, document in zip(decisions, documents, strict=True):
        yield from ((one.block.target, one, _record(one, document)) for one in own if one.block)


def _record(decision: Decision, document: str | None) -> Record:
    """A record of as much of the paragraph as a rule could see."""
    one, passage = decision.occurrence, decision.occurrence.passage
    start, end = sentence_span(one)
    start, end = min(start, passage.starts[one.context.start]), max(end, passage.ends[one.context.stop - 1])
    first, last = passage.starts[one.first] - start, passage.ends[one.stop - 1] - start
    section = headings[-1].title if (headings := one.background.headings) else None
    word, pos, text = decision.word, decision.record.pos, passage.text[start:end]
    return Record(word, text, first, last, pos=pos, document=document, section=section)
