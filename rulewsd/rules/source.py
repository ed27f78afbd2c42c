"""A rule file's text: its lines, its statements with their comments, and diagnostics that point into it."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from rulewsd.errors import Diagnostic, Severity
from rulewsd.rules.parser import OPENING_KEYWORDS, QUOTES, STRING

_SPACE = r"[^\S\n]"
_GAP = rf"(?:{_SPACE}*+(?:#.*)?\n)*+"  # lines with no code
_KEYWORD = "|".join(OPENING_KEYWORDS).replace(" ", f"{_SPACE}+")
# A statement opens with its keyword or its points. `word[+1]` and `2 OF` are conditions.
_OPENING = rf"{_SPACE}*+(?i:(?:{_KEYWORD})\b(?!{_SPACE}*\[)|[-+]?[0-9]++(?!{_SPACE}+OF\b))"
# The comments above a statement, its first line, and any further lines. Most of those start with a quote.
_STATEMENT = re.compile(rf'({_GAP})(.*)((?:\n *+".*|\n{_GAP}(?!{_OPENING}).+)*+)\n?')
# A quote that is never closed takes the rest of its line, so that it is reported as that.
_CODE = re.compile(rf"(?:[^{QUOTES}#]++|{STRING}|[^#].*)*+")
_TABLE = re.compile(r"\s*FIRST\s+SENSES\s*(?:#|$)", re.IGNORECASE)


def tidy(text: str) -> str:
    """The text with plain spaces and line ends, in NFC. Every line keeps its number."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for space in "\u00a0\u202f\u2007":
            text = text.replace(space, " ")
        text = normalize("NFC", text.replace("\ufeff", ""))
    return text


def lines_of(text: str) -> list[str]:
    """The lines with their ends as they were typed, numbered as `tidy` numbers them."""
    return io.StringIO(text, newline="").readlines()


def line_end_of(lines: Sequence[str]) -> str:
    """The line end of the first line, which new lines should have too."""
    first = lines[0] if lines else ""
    return first[len(first.rstrip("\r\n")) :] or "\n"


def with_line_ends_of(earlier: str, text: str) -> str:
    """The text with CRLF line ends if the earlier text had them, as a checkout on Windows does."""
    return text.replace("\n", "\r\n") if earlier.count("\r\n") == earlier.count("\n") > 0 else text


def split_comment(line: str) -> tuple[str, str]:
    """A line's code, and its comment."""
    if "#" not in line:
        return line, ""
    end = _CODE.match(line).end()  # type: ignore[union-attr]  # it can match nothing
    return line[:end], line[end:].rstrip()


@dataclass(slots=True)
class StatementText:
    """One statement as it was typed."""

    code: str  # its lines without their comments
    line: int = 0
    end: int = 0  # its last line
    comments: Sequence[str] = ()  # one for each line, unless it has none at all
    above: str = ""  # the comment lines and blank lines before it
    rows: str = ""  # the lines under FIRST SENSES


def statements(text: str, line: int) -> Iterator[StatementText]:
    """The statements of a text that starts at this line. The last has no code, only the comments above it."""
    for found in _STATEMENT.finditer(text if text.endswith("\n") else text + "\n"):
        above, first, more = found.groups()
        line += above.count("\n")
        code, rows = (first, more[1:]) if more and _TABLE.match(first) else (first + more, "")
        comments: Sequence[str] = ()
        if "#" in code:
            codes, comments = zip(*map(split_comment, code.split("\n")), strict=True)
            code = "\n".join(codes)
        end = line + more.count("\n") if more else line
        yield StatementText(code, line, end, comments, above, rows)
        if not code:
            return
        line = end + 1


def block_lines(lines: Sequence[str], start: int) -> range:
    """The lines, counted from 0, of the first block at or below `start`, however many mistakes it has.

    Comments at the margin belong to what follows them, and the fingerprints that end a block are left out.
    """
    opening = re.compile(r"\s*(?:WORD\b(?!\s*\[)|FIRST\s+SENSES\b)", re.IGNORECASE)
    openings = (at for at in range(start, len(lines)) if opening.match(lines[at]))
    start, stop = next(openings), next(openings, len(lines))
    while not (last := lines[stop - 1]).strip() or last.startswith("#") or last.lstrip().startswith("#@"):
        stop -= 1
    return range(start, stop)


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One file's diagnostics, from its top to its end."""
    return sorted(diagnostics, key=lambda one: (one.line, one.column))


@dataclass(frozen=True)
class RuleSource:
    """Makes diagnostics that show the user's own line."""

    text: str
    path: str

    @cached_property
    def _lines(self) -> list[str]:
        return ["", *self.text.split("\n")]  # line 0 stands for an unknown line

    def at(self, line: int, column: int, width: int, message: str, help: str) -> Diagnostic:
        """An error that marks these characters."""
        return Diagnostic(message, help, self.path, line, column, width, self._lines[line])

    def about(
        self, line: int, message: str, help: str, mark: str = "", severity: Severity = "error"
    ) -> Diagnostic:
        """A diagnostic for the statement at a line, which marks the last `mark` in it, or else its code."""
        for number in range(line, len(self._lines)) if line and mark else ():
            text = self._lines[number]
            if number > line and re.match(_OPENING, text):
                break
            searched = text if mark.startswith("#") else split_comment(text)[0]
            if column := searched.lower().rfind(mark.lower()) + 1:
                return Diagnostic(message, help, self.path, number, column, len(mark), text, severity)
        text = self._lines[line] if line < len(self._lines) else ""
        code = split_comment(text)[0].strip()
        column = text.index(code) + 1 if code else 0
        return Diagnostic(message, help, self.path, line, column, len(code), text, severity)
