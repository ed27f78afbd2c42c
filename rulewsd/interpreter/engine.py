"""Layered rule files, run on a batch of paragraphs or records. `Tagger.reload` replaces the whole engine."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from rulewsd.corpus import Record, Segment
from rulewsd.document import background_at
from rulewsd.errors import error
from rulewsd.features import Occurrence, lacking
from rulewsd.interpreter import occurrences as analysis
from rulewsd.interpreter.compiled import CompiledBlock, FirstSense
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.finder import Finder
from rulewsd.interpreter.lexicon import Candidate, Candidates, is_all_words
from rulewsd.interpreter.prefilter import LONGEST_SENTENCE, Excerpt, Prefilter, prefilter_for
from rulewsd.rules.model import RuleFile, Target
from rulewsd.text import Analyser
from rulewsd.text.tokens import Memo

WORTH_PREFILTER = 2000  # characters; a sentence or two are analysed sooner than a prefilter is made


class Engine:
    """Finds targets and decides them. The first file overrides the next."""

    def __init__(self, files: Sequence[RuleFile], min_precision: float | None = None) -> None:
        self.files = tuple(files)
        if not any(file.blocks or file.first_senses for file in self.files):
            names = ", ".join(file.path for file in self.files)
            raise error("there are no rules", 'start a block with a line such as WORD "bank"', file=names)
        self.analyser = _shared_analyser(self.files)
        self.reach = max(file.header.reach for file in self.files)
        self.finder = Finder(self.files, self.analyser)
        self.min_precision = min_precision
        self._lacking = lacking(self.analyser)
        once = cache(self._compile)  # for all the spellings of a word
        self._compiled = Memo[Candidate, CompiledBlock | FirstSense](
            lambda one: once(one.target, one.layer, one.in_table)
        )

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the rules as they were loaded, and compiles them itself."""
        return Engine, ([replace(file, text="") for file in self.files], self.min_precision)

    @cached_property
    def asks_beyond_analyser(self) -> bool:
        """Whether a block needs tags or a parse that only the input can bring. All-words files aside."""
        files = (file for file in self.files if not is_all_words(file))
        return any(block.needs() & self._lacking for file in files for block in file.blocks.values())

    @cached_property
    def _prefilter(self) -> Prefilter | None:
        return prefilter_for(self.finder, self.reach)

    def knows(self, word: str) -> bool:
        """Whether any file has a block or a first sense for a word of this spelling."""
        return bool(self.finder.named(word))

    def targets(self, text: str) -> list[Record]:
        """A record of the whole text for each target in it."""
        passage = self.analyser.analyse(text)
        found = ((candidates[0].target, first, stop) for first, stop, candidates in self.finder.find(passage))
        return [
            Record(target.word, text, passage.starts[first], passage.ends[stop - 1], pos=target.pos)
            for target, first, stop in found
        ]

    def tag_records(
        self, records: Sequence[Record], occurrences: Sequence[Occurrence] | None = None
    ) -> list[Decision]:
        """Decides each record's occurrence, and no other. Given their `occurrences`, it analyses nothing."""
        if occurrences is None:
            occurrences = analysis.occurrences(records, self.analyser, self.reach)
        return [
            self._decide(record, record.start, record.end, one, self.finder.candidates_for(record, one))
            for record, one in zip(records, occurrences, strict=True)
        ]

    def tag_segments(
        self, segments: Sequence[Segment], *, by_sentence: bool = True
    ) -> Iterator[list[Decision]]:
        """The decisions in each segment, at offsets into its text. Marked words are decided as records.

        The record of a target that was found has its sentence or, unless `by_sentence`, only its word.
        """
        for segment, excerpts in zip(segments, self._excerpts(segments), strict=True):
            decisions = [one for excerpt in excerpts for one in self._decide_targets(segment, excerpt)]
            for decision in decisions if by_sentence else ():
                decision.record = _sentence_record(decision)
            yield self._with_marked(segment, decisions) if segment.marked else decisions

    def _excerpts(self, segments: Sequence[Segment]) -> Iterable[list[Excerpt]]:
        """The parts of each segment that hold its targets."""
        plain = [one.text for one in segments if one.annotation is None]
        if len(plain) == len(segments) and sum(map(len, plain)) >= WORTH_PREFILTER and self._prefilter:
            return map(self._prefilter.excerpts, plain)
        # One step at a time for the whole batch keeps that step's tables in the processor's cache.
        passages = analysis.passages(segments, self.analyser)
        for passage in passages if self.finder.all_words else ():
            passage.all_tags()
        return [[Excerpt(passage, 0, self.finder.find(passage))] for passage in passages]

    def _decide_targets(self, segment: Segment, excerpt: Excerpt) -> list[Decision]:
        """The decisions on those of an excerpt's targets that start in the segment's own text."""
        (passage, origin, spans), decisions = excerpt, []
        for first, stop, candidates in spans:
            start, end = origin + passage.starts[first], origin + passage.ends[stop - 1]
            if segment.start <= start < segment.stop:
                background = background_at(segment.backgrounds, start)
                occurrence = Occurrence(passage, first, stop, self.reach, background)
                decisions.append(self._decide(None, start, end, occurrence, candidates))
        return decisions

    def _with_marked(self, segment: Segment, found: list[Decision]) -> list[Decision]:
        """The decisions on a segment's marked records, and those that were found apart from them."""
        occurrences = analysis.occurrences(segment.marked, self.analyser, self.reach)
        for record, occurrence in zip(segment.marked, occurrences, strict=True):
            occurrence.background = background_at(segment.backgrounds, record.start)
        marked = self.tag_records(segment.marked, occurrences)
        ends = [one.end for one in marked]
        apart = (
            one
            for one in found
            if (at := bisect_right(ends, one.start)) == len(marked) or marked[at].start >= one.end
        )
        return sorted([*marked, *apart], key=lambda one: one.start)

    def _decide(
        self, record: Record | None, start: int, end: int, occurrence: Occurrence, candidates: Candidates
    ) -> Decision:
        """Asks each candidate in turn. With no record, the decision gets one of the word asked last."""
        if record and not candidates:
            return Decision(record, start, end, None, occurrence)
        for candidate in candidates:
            asked = self._compiled[candidate]
            if asked.file.header.reach != occurrence.reach:
                occurrence = occurrence.with_reach(asked.file.header.reach)
            if verdict := asked.decide(occurrence):
                break
        sense = (verdict.sense or None) if verdict else None
        record, file, block = record or asked.record, asked.file, asked.block
        decision = Decision(record, start, end, sense, occurrence, verdict, file, block, asked.reliability)
        if self.min_precision and (decision.reliability or 0) < self.min_precision:
            decision.sense = None
        return decision

    def _compile(self, target: Target, layer: int, in_table: bool) -> CompiledBlock | FirstSense:
        file = self.files[layer]
        if in_table:
            return FirstSense(file, target)
        return CompiledBlock(file, file.blocks[target], self._lacking)


def sentence_span(occurrence: Occurrence) -> tuple[int, int]:
    """Where the target's sentence starts and ends in the passage's text."""
    passage = occurrence.passage
    start, end = passage.sentences(occurrence.first, occurrence.stop, LONGEST_SENTENCE)
    return passage.starts[start], passage.ends[end - 1]


def _sentence_record(decision: Decision) -> Record:
    """A record of the decision's word in its sentence."""
    record, occurrence = decision.record, decision.occurrence
    passage, (origin, limit) = occurrence.passage, sentence_span(occurrence)
    start, end = passage.starts[occurrence.first] - origin, passage.ends[occurrence.stop - 1] - origin
    headings = occurrence.background.headings
    section = headings[-1].title if headings else None
    return Record(record.word, passage.text[origin:limit], start, end, pos=record.pos, section=section)


def _shared_analyser(files: Sequence[RuleFile]) -> Analyser:
    """The analyser for all layers, which see the same tokens. One of format 1 sets the version."""
    version = min(file.header.version for file in files)
    first, *others = [replace(file.header, version=version).analyser() for file in files]
    for file, analyser in zip(files[1:], others, strict=True):
        if analyser is not first:
            message = (
                f"this file is for {_described(analyser)}, but `{files[0].path}` is for {_described(first)}"
            )
            raise error(message, "give layered files the same LANGUAGE and ANALYSER lines", file=file.path)
    return first


def _described(analyser: Analyser) -> str:
    return f"the spaCy model `{analyser.model}`" if analyser.model else f"the language `{analyser.language}`"
