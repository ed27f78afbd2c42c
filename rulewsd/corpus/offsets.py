"""Checking records' offsets against their words, and converting those that other programs count otherwise."""

from collections import Counter
from contextlib import suppress

from rulewsd.corpus.findings import BadRecord
from rulewsd.corpus.source import Source
from rulewsd.corpus.targets import Span, covers, is_whole, may_be_irregular, occurrences
from rulewsd.errors import counted, quoted

MEANING = "`start` counts characters from 0, and `end` is the first character after the target"
# Other programs' conventions: what they count, in which encoding and of how many bytes,
UNITS = {"count UTF-8 bytes": ("utf-8", 1), "count UTF-16 code units": ("utf-16-le", 2)}
# or else what they add to our `start` and `end`.
SHIFTS = {
    "have the target's last character as `end`": (0, -1),
    "count from 1": (1, 1),
    "count from 1, and have the target's last character as `end`": (1, 0),
}
OURS = ""


def converted(text: str, start: int, end: int, convention: str) -> Span:
    """Offsets of one of `UNITS` or `SHIFTS` as ours. Those that cannot be such give an empty span."""
    if convention in SHIFTS:
        first, last = start - SHIFTS[convention][0], end - SHIFTS[convention][1]
        # It must be a whole word that has not gained the punctuation after it.
        if is_whole(text, first, last) and (text[last - 1].isalnum() or not text[start:end].isalnum()):
            return first, last
        return 0, 0
    encoding, size = UNITS[convention]
    data = text.encode(encoding, "replace")
    if start >= 0 and end * size <= len(data):
        with suppress(UnicodeDecodeError):
            return len(data[: start * size].decode(encoding)), len(data[: end * size].decode(encoding))
    return 0, 0


class OffsetChecker:
    """Checks the offsets of one file's records, and learns how the file counts."""

    def __init__(self, source: Source) -> None:
        self._source, self._language = source, source.language
        self._checked = self._missed = 0
        self._conventions = [OURS, *UNITS, *SHIFTS]  # the file's own first, since another may fit by chance
        self._converted: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}
        self._first_miss = "", 0

    def checked(self, text: str, start: int, end: int, word: str, line: int, tagged: bool) -> Span | None:
        """The target's span in characters, or None to leave it out. Changes and doubts are reported."""
        self._checked += 1
        for convention in self._conventions:
            span = converted(text, start, end, convention) if convention else (start, end)
            if covers(text, *span, word, self._language):
                if span != (start, end):
                    self._converted[convention] += 1
                    self._first_lines.setdefault(convention, line)
                    if convention in UNITS or 2 * self._converted[convention] > self._checked:
                        self._conventions.sort(key=lambda one: one != convention)
                return span
        # A rule file may give a word any form, so `tag`'s own output need not resemble its word.
        if tagged and is_whole(text, start, end):
            starts_alike = text[start].casefold() == word[0].casefold()
            if starts_alike or not occurrences(text, word, self._language):
                return start, end
        return self._mended(text, start, end, word, line)

    def _mended(self, text: str, start: int, end: int, word: str, line: int) -> Span | None:
        """The span to use for offsets that miss the word."""
        inside = 0 <= start < end <= len(text) and not text[start:end].isspace()
        message = f"offsets {start} to {end} hold {quoted(text[start:end])}, not {quoted(word)}"
        if not inside:
            message = f"offsets {start} to {end} hold no word of a text of {counted(len(text), 'character')}"
        self._missed += 1
        if self._missed == 1:
            self._first_miss = message, line
        if not inside:
            raise BadRecord(message, MEANING)
        spans, whole = occurrences(text, word, self._language), is_whole(text, start, end)
        if len(spans) > 1 and not whole:
            spans = [span for span in spans if span[0] < end and start < span[1]]
        span: Span | None
        if len(spans) == 1:
            span = start, end = spans[0]
            outcome = f"took {quoted(text[start:end])} at {start} to {end} instead"
        elif not self._source.labelled or (whole and may_be_irregular(text[start:end], word)):
            span, outcome = (start, end), "kept them"
        else:  # a wrong target would be learned as a form of the word, and then tagged wherever it stands
            span, outcome = None, "left the record out"
        self._source.warn("odd offset", f"{message}; {outcome}", line=line)
        return span

    def finish(self) -> None:
        """Report what was converted, or raise if most of the offsets miss their word."""
        if self._missed > max(1, self._checked / 2):
            example, line = self._first_miss
            message = f"{self._missed:,} of {self._checked:,} records miss their word; here {example}"
            raise self._source.error(message, MEANING, line)
        for convention, count in self._converted.items():
            message = f"the offsets of {counted(count, 'record')} {convention}, and were converted"
            if convention in SHIFTS and count == self._checked:
                self._source.note("offset convention", message)
            else:
                self._source.warn("offset convention", message, MEANING, self._first_lines[convention])
