r"""The marks of in-line text: `[form|sense]`, or `[form|word|sense]` where the form does not reveal the word.

Within a mark, a backslash escapes `[`, `]`, `|` and `\`. Outside, backslashes count only directly before
what looks like a mark: each pair is one backslash, and an odd one makes the bracket plain text.
So ordinary text, with its [1] and C:\paths, needs no escapes. Nor does a wiki's `[[page|words]]`, which is
no mark: a mark that stands within brackets is written with all three fields.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from rulewsd.corpus.record import Anchors, Record, Segment
from rulewsd.corpus.source import Source
from rulewsd.corpus.targets import trimmed, word_of
from rulewsd.document import DocumentReader
from rulewsd.errors import quoted
from rulewsd.files import LineCounter
from rulewsd.text import paragraphs

LONGEST_FIELD = 1000  # characters
_FIELD = rf"((?:[^\[\]|\\]|\\.){{0,{LONGEST_FIELD}}}+)"
_LINK_TEXT = rf"[^\[\]|]{{0,{LONGEST_FIELD}}}+"
# After its brackets: page|words]], or File:name|thumb|words]].
_WIKI_LINK = rf"(?<=\[\[)(?:{_LINK_TEXT}|\w++:(?:{_LINK_TEXT}\|)?{_LINK_TEXT})\|{_LINK_TEXT}\]\]"
_MARK = re.compile(rf"\[(?!\s*\||{_WIKI_LINK}){_FIELD}\|(?:{_FIELD}\|)?{_FIELD}\]", re.DOTALL)
_LINE_END = r"(?:\r\n|\n|\r(?!\n))"
# A mark that has lost a bracket, or has gained a field.
_BROKEN = r"(?<![\\\[])\[\w[^\[\]|\n]{0,40}\|[^\s\[\]]*\]?|(?<!\S)\w{1,40}\|[^\s\[\]|]{1,60}\](?!\])"
_ESCAPES = str.maketrans({special: f"\\{special}" for special in "[]|\\"})

Mark = tuple[str, int, int, str]  # a word, its start and end in the text without marks, and its sense


class Unmarked(NamedTuple):
    text: str
    marks: list[Mark]
    anchors: Anchors  # from each of these places on, `text` and its source run side by side

    def position(self, position: int) -> int:
        """Where a place in the source is, once the marks are out."""
        limit = len(self.text)
        for here, there in reversed(self.anchors):
            if there <= position:
                return min(limit, here + position - there)
            limit = here
        return 0


def source_position(anchors: Anchors, position: int) -> int:
    """Where a place in a text without its marks is in the source."""
    here, there = anchors[bisect_right(anchors, position, key=itemgetter(0)) - 1]
    return there + position - here


def unmark(source: str, language: str, knows: Callable[[str], bool] | None = None) -> Unmarked:
    """Take the marks out of a text. What looks like the mark of a word that is not known stays as text."""
    text, marks, anchors = "", [], [(0, 0)]
    done = searched = 0
    while found := _MARK.search(source, searched):
        before, searched = source[done : found.start()], found.start() + 1
        slashes = _last_slashes(before)
        form, word, sense = (re.sub(r"\\([\[\]|\\])", r"\1", field) for field in found.groups(""))
        word = word.strip() or word_of(form.strip(), language)
        if slashes % 2 == 0 and knows and not knows(word):
            continue
        text += before[: len(before) - slashes + slashes // 2]
        done = found.start()
        if slashes % 2 == 0:
            anchors.append((len(text), found.start() + 1))
            text += form
            marks.append((word, *trimmed(text, len(text) - len(form), len(text)), sense.strip()))
            done = searched = found.end()
        anchors.append((len(text), done))
    return Unmarked(text + source[done:], marks, anchors)


def _last_slashes(text: str) -> int:
    return len(text) - len(text.rstrip("\\"))


def marked(text: str, marks: Iterable[Mark], language: str, first: int = 0, stop: int | None = None) -> str:
    """`text[first:stop]` with these marks, which are in order. Of two that overlap, the earlier stays."""
    needs_escapes = "[" in text or "\\" in text
    parts, done = list[str](), first
    for word, start, end, sense in marks:
        if start >= done:
            in_brackets = needs_escapes and text[start - 1 : start] + text[end : end + 1] == "[]"
            parts += text[done:start], _mark(text[start:end], word, sense, language, in_brackets)
            done = end
    parts.append(text[done:stop])
    if not needs_escapes:
        return "".join(parts)
    # Whether a bracket opens a mark depends on what is written after it, so work from the right.
    written = ahead = "" if stop is None else text[stop:]
    for at in reversed(range(len(parts))):
        written = parts[at] + written if at % 2 else _escaped(parts[at], written, at + 1 < len(parts))
    return written.removesuffix(ahead)


@lru_cache(1 << 14)
def _mark(form: str, word: str, sense: str, language: str, in_full: bool) -> str:
    fields = [form, sense] if not in_full and word_of(form, language) == word else [form, word, sense]
    return "[" + "|".join(field.translate(_ESCAPES) for field in fields) + "]"


def _escaped(plain: str, written: str, before_mark: bool) -> str:
    """Plain text in front of what is `written` already, escaped wherever it would read as a mark."""
    pieces = plain.split("[")
    while True:
        piece = pieces.pop()
        written = piece + "\\" * _last_slashes(piece) * before_mark + written
        if not pieces:
            return written
        bracket_before = "[" if len(pieces) > 1 and not pieces[-1] else ""
        before_mark = bool(_MARK.match(f"{bracket_before}[{written}", len(bracket_before)))
        written = ("\\[" if before_mark else "[") + written


def segments(
    source: Source, knows: Callable[[str], bool] | None, by_line: bool, reach: int
) -> Iterator[Segment]:
    """The paragraphs of running text, without their marks."""
    document, file = DocumentReader(knows), source.name
    for piece in paragraphs(source.chunks, by_line, reach):
        text, marks, anchors = plain = unmark(piece.text, source.language, knows)
        start, stop = plain.position(piece.start), plain.position(piece.stop)
        own = tuple(
            Record(word, text, first, last, (sense,) if sense else (), file=file)
            for word, first, last, sense in marks
            if start <= first < stop
        )
        known = document.read(text, start, stop)
        yield Segment(text, start, stop, file, piece.offset, own, anchors=anchors, backgrounds=known)


def read_marked(source: Source) -> Iterator[Record]:
    """A record for each mark. Its text is the paragraph."""
    whole = "".join(source.chunks)
    counter, offset, document = LineCounter(whole), 0, DocumentReader(lambda short_form: False)
    for paragraph in re.split(rf"({_LINE_END}[^\S\r\n]*{_LINE_END})", whole):
        headings = document.read(paragraph)[0][1].headings  # those within it are in the record's own text
        if "|" in paragraph:
            section = headings[-1].title if headings else None
            yield from _records(paragraph, counter.at(offset), section, source)
        offset += len(paragraph)


def _records(paragraph: str, first_line: int, section: str | None, source: Source) -> Iterator[Record]:
    plain, counter = unmark(paragraph, source.language), LineCounter(paragraph, first_line)
    text, indent = plain.text.strip(), len(plain.text) - len(plain.text.lstrip())
    for word, start, end, sense in plain.marks:
        line, span = counter.at(source_position(plain.anchors, start)), (start - indent, end - indent)
        senses = () if sense in ("", "?") else (sense,)
        if source.wants(senses, line):
            yield Record(word, text, *span, senses, file=source.name, line=line, section=section)
    counter = LineCounter(paragraph, first_line)
    for broken in re.finditer(_BROKEN, _MARK.sub(lambda mark: re.sub(r"\S", " ", mark[0]), paragraph)):
        message = f"{quoted(broken[0])} is not a whole mark, and was read as text"
        remedy = "write [form|sense] or [form|word|sense]"
        source.warn("broken mark", message, remedy, counter.at(broken.start()))
