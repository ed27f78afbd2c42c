"""The tagger that programs hold: rule files + text -> decisions."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from rulewsd.corpus import Record, Segment
from rulewsd.document import DocumentReader, backgrounds_in
from rulewsd.errors import Diagnostic, error
from rulewsd.files import DEFAULT_RULES, STDIN, PathLike
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import load
from rulewsd.rules.model import RuleFile
from rulewsd.text import Annotation, guess_language, paragraphs
from rulewsd.workers import batches

LANGUAGE_SAMPLE = 3000  # characters from the start of the input

Rules = PathLike | RuleFile | Sequence[PathLike | RuleFile]
Item = TypeVar("Item")


class Tagger:
    """Tags text and records by one rule file, or by several in layers: the first overrides the next.

    With `min_precision`, an occurrence gets no sense unless what decides it was that reliable on held-out
    cases.
    """

    def __init__(self, rules: Rules = DEFAULT_RULES, *, min_precision: float | None = None) -> None:
        check_precision(min_precision)
        self._min_precision = min_precision
        self._sources = each_layer(rules)
        self.reload()

    def reload(self) -> None:
        """Read the rule files again. A mistake in one raises `RulewsdError`, and the last good rules stay."""
        files = [source if isinstance(source, RuleFile) else _load(source) for source in self._sources]
        self.engine = Engine(files, self._min_precision)
        self._watch = LanguageWatch(self.engine.analyser.language)

    def tag(self, text: str) -> list[Decision]:
        """A decision for each target in running text, from left to right."""
        return list(self.tag_stream([text]))

    def tag_stream(self, chunks: Iterable[str], *, lines: bool = False) -> Iterator[Decision]:
        """Like `tag`, lazily, for text that comes in chunks. With `lines`, each line is its own context."""
        engine = self.engine
        reader = DocumentReader(engine.knows)
        for batch in self._batches(paragraphs(chunks, lines, engine.reach), lambda piece: piece.text):
            segments = [
                Segment(text, start, stop, offset=offset, backgrounds=reader.read(text, start, stop))
                for text, offset, start, stop in batch
            ]
            for segment, decisions in zip(segments, engine.tag_segments(segments), strict=True):
                for decision in decisions:
                    decision.start += segment.offset
                    decision.end += segment.offset
                    yield decision

    def tag_texts(self, texts: Iterable[str]) -> Iterator[list[Decision]]:
        """The decisions in each of many short texts, lazily. Each text is one context."""
        engine = self.engine
        for batch in self._batches([texts] if isinstance(texts, str) else texts, str):
            yield from engine.tag_segments(list(map(as_document, batch)))

    def tag_records(self, records: Iterable[Record]) -> Iterator[Decision]:
        """One decision for each record, lazily and in order."""
        engine = self.engine
        for batch in self._batches(records, _text_of):
            yield from engine.tag_records(batch)

    def _batches(self, items: Iterable[Item], text_of: Callable[[Item], str]) -> Iterator[list[Item]]:
        for batch in batches(items, text_of):
            if doubt := self._watch.see(map(text_of, batch.items)):
                warnings.warn(doubt.message, stacklevel=3)
            yield batch.items


class LanguageWatch:
    """Warns, at most once, if the first texts are in another language than the rules."""

    def __init__(self, language: str, source: str = "") -> None:
        self._language, self._source = language, source
        self._sample = ""
        self._done = False

    def see(self, texts: Iterable[str]) -> Diagnostic | None:
        if self._done:
            return None
        starts = (text[:LANGUAGE_SAMPLE] for text in dict.fromkeys(texts))
        self._sample = " ".join([self._sample, *starts])[:LANGUAGE_SAMPLE]
        guess = guess_language([self._sample], self._language)
        self._done = guess is not None or len(self._sample) == LANGUAGE_SAMPLE
        if guess is None:
            return None
        message = f"the text seems to be in the language `{guess}`, but the rules are for `{self._language}`"
        remedy = f"use rules with the line `LANGUAGE {guess}`"
        return Diagnostic(message, remedy, self._source, severity="warning")


def as_document(text: str, annotation: Annotation | None = None) -> Segment:
    """A text that is one context, with nothing before it."""
    return Segment(text, 0, len(text), annotation=annotation, backgrounds=backgrounds_in(text))


def _load(path: PathLike) -> RuleFile:
    if not os.path.lexists(path) and path != STDIN:
        remedy = (
            "name a rule file with -r, or make one with `rulewsd learn DATA`: "
            "DATA is a table of sentences with the columns word, sense and text"
        )
        raise error("there is no such rule file", remedy, file=path)
    return load(path)


def _text_of(record: Record) -> str:
    if not isinstance(record, Record):
        raise error(f"a {type(record).__name__} is not a `Record`", "`rulewsd.tag` takes dicts and text too")
    return record.text


def each_layer(rules: Rules) -> list[PathLike | RuleFile]:
    """One rule file or several, as a list."""
    return [rules] if isinstance(rules, str | os.PathLike | RuleFile) else list(rules)


def check_precision(min_precision: float | None) -> None:
    if min_precision is not None and not 0 <= min_precision <= 1:
        raise error(f"a precision of {min_precision} is impossible", "give one from 0 to 1, such as 0.98")
