"""Checking the offsets of a file's records against their words."""

from rulewsd.corpus.findings import BadRecord, quoted
from rulewsd.corpus.options import Options
from rulewsd.corpus.targets import Span, covers, is_whole, occurrences
from rulewsd.errors import Diagnostic, RulewsdError, counted
from rulewsd.text import fold

# What other programs count instead of characters: its name, its encoding and the bytes in each.
UNITS = {"UTF-8 bytes": ("utf-8", 1), "UTF-16 code units": ("utf-16-le", 2)}
# Usual slips, and what they add to `start` and `end`.
SLIPS = {
    "they seem to count from 1": (1, 1),
    "`end` seems to be the target's last character": (0, -1),
    "they seem to count from 1 and to include the last character": (1, 0),
}
MEANING = "`start` counts characters from 0, and `end` is the first character after the target"


class Offsets:
    def __init__(self, file: str, options: Options) -> None:
        self._file, self._language, self._findings = file, options.language, options.findings
        self._labelled = options.labelled
        self._checked = self._missed = self._converted = 0
        self._unit = ""
        self._first_miss = Diagnostic("")

    def checked(self, text: str, start: int, end: int, word: str, line: int, tagged: bool) -> Span | None:
        """The target's span in characters, or None to leave it out. Changes and doubts are reported."""
        self._checked += 1
        # Once a file is known to count something else, a hit by characters may be chance.
        if self._unit and (span := self._in_unit(self._unit, text, start, end, word)):
            return span
        if covers(text, start, end, word, self._language):
            return start, end
        for unit in UNITS:
            if span := self._in_unit(unit, text, start, end, word):
                return span
        # A rule file may give a word any form, so `tag`'s own output need not resemble its word.
        if tagged and 0 <= start < end <= len(text) and is_whole(text, start, end):
            spans = occurrences(text, word, self._language)
            if not spans or text[start].casefold() == word[0].casefold():
                return start, end
        return self._missing(text, start, end, word, line)

    def _in_unit(self, unit: str, text: str, start: int, end: int, word: str) -> Span | None:
        if text.isascii() or start < 0:
            return None
        encoding, size = UNITS[unit]
        data = text.encode(encoding)
        try:
            first, last = (len(data[: at * size].decode(encoding)) for at in (start, end))
        except UnicodeDecodeError:
            return None
        if end * size > len(data) or not covers(text, first, last, word, self._language):
            return None
        self._unit = unit
        self._converted += (first, last) != (start, end)
        return first, last

    def _missing(self, text: str, start: int, end: int, word: str, line: int) -> Span | None:
        inside = 0 <= start < end <= len(text) and not text[start:end].isspace()
        message = f"offsets {start} to {end} hold {quoted(text[start:end])}, not {quoted(word)}"
        if not inside:
            message = f"offsets {start} to {end} hold no word of a text of {counted(len(text), 'character')}"
        self._missed += 1
        if self._missed == 1:
            slips = (
                s for s, (a, b) in SLIPS.items() if covers(text, start - a, end - b, word, self._language)
            )
            remedy = "; ".join([*list(slips)[:1], MEANING])
            self._first_miss = Diagnostic(message, remedy, self._file, line)
        if not inside:
            raise BadRecord(message, MEANING)
        spans = occurrences(text, word, self._language)
        if len(spans) > 1 and not is_whole(text, start, end):
            spans = [span for span in spans if span[0] < end and start < span[1]]
        # A wrong target would be learned as a form of the word, and then tagged wherever it stands.
        irregular = is_whole(text, start, end) and fold(text[start]) == fold(word[0])
        span: Span | None = None
        if len(spans) == 1:
            span = start, end = spans[0]
            outcome = f"took {quoted(text[start:end])} at {start} to {end} instead"
        elif irregular or not self._labelled:
            span, outcome = (start, end), "kept them"
        else:
            outcome = "left the record out"
        self._findings.warn("odd offset", f"{message}; {outcome}", file=self._file, line=line)
        return span

    def finish(self) -> None:
        if self._missed > max(1, self._checked / 2):
            first = self._first_miss
            message = f"{self._missed:,} of {self._checked:,} records miss their word; here {first.message}"
            raise RulewsdError(Diagnostic(message, first.help, first.file, first.line))
        if self._converted:
            message = f"the offsets count {self._unit}, not characters; converted them"
            self._findings.warn("unit", f"{message} in {counted(self._converted, 'record')}", file=self._file)
