"""The table of occurrences to label. It holds ordinary records, so `learn` reads it as it is."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rulewsd.corpus import Record
from rulewsd.corpus.labels import CHOSEN, DOUBT
from rulewsd.corpus.tables import as_csv
from rulewsd.errors import error
from rulewsd.files import PathLike, read_text

COLUMNS = ("word", "sense", "excerpt", "text", "start", "end")
OPTIONAL_FIELDS = ("id", "pos", "section")
CHOICES = "choices"
EXCERPT_WORDS = 15  # on each side
_SPACE = re.compile(r"\s+")
# Thai, Chinese and Japanese, in which two characters count as a word.
_UNSPACED = "\u0e00-\u0eff\u3001-\u9fff\uff00-\uffef"
_WORD = re.compile(f"[{_UNSPACED}]{{1,2}}|[^\\s{_UNSPACED}]+")


@dataclass(frozen=True)
class Suggestion:
    """An occurrence to label, and its likeliest sense. The table leaves that out: it would sway people."""

    record: Record
    guess: str | None
    chosen: str = DOUBT  # or `random`
    choices: tuple[str, ...] = ()  # the senses to choose from, where a table of senses names them

    @property
    def excerpt(self) -> str:
        """The target in brackets, among the words nearest to it."""
        return excerpt_of(self.record)

    def __repr__(self) -> str:
        return f"Suggestion({self.excerpt!r}, guess={self.guess!r})"


def cut_at_target(record: Record, words: int = EXCERPT_WORDS) -> tuple[str, str, str, str, str]:
    """The text on one line, in five parts: the middle three are the target and so many words on each side."""
    left, right = record.text[: record.start].lstrip(), record.text[record.end :].rstrip()
    left, form, right = (_SPACE.sub(" ", part) for part in (left, record.form, right))
    starts = [word.start() for word in _WORD.finditer(left)]
    ends = [word.end() for word in _WORD.finditer(right)]
    start = starts[-words] if len(starts) > words else 0
    end = ends[words - 1] if len(ends) > words else len(right)
    return left[:start], left[start:], form, right[:end], right[end:]


def excerpt_of(record: Record, words: int = EXCERPT_WORDS) -> str:
    far_left, left, form, right, far_right = cut_at_target(record, words)
    return f"{'... ' * bool(far_left)}{left}[{form}]{right}{' ...' * bool(far_right)}"


def as_table(suggestions: Sequence[Suggestion]) -> str:
    """The CSV text. Each text stands on one line, since a changed line end would shift its offsets."""
    rows = list(map(_row, suggestions))
    optional = [name for name in (*OPTIONAL_FIELDS, CHOICES) if any(row[name] for row in rows)]
    names = [*COLUMNS, *optional, CHOSEN]
    return as_csv([names, *([row[name] for name in names] for row in rows)])


def _row(one: Suggestion) -> dict[str, object]:
    parts = cut_at_target(one.record)
    start = len(parts[0] + parts[1])
    cells = one.record.word, "", one.excerpt, "".join(parts), start, start + len(parts[2])
    row = dict(zip(COLUMNS, cells, strict=True)) | {CHOICES: " | ".join(one.choices), CHOSEN: one.chosen}
    return row | {name: getattr(one.record, name) for name in OPTIONAL_FIELDS}


def check_place(path: PathLike) -> None:
    """Refuses a name that is not for CSV, and any file but an unfilled table: others may hold work."""
    if Path(path).suffix.lower() != ".csv":
        raise error("the table is written as CSV", "end its name in .csv", file=path)
    if not Path(path).is_file():
        return
    try:
        rows = [row for row in csv.reader(io.StringIO(read_text(path), newline="")) if any(row)]
    except csv.Error:
        rows = [[]]
    if rows and not _is_untouched(rows[0], rows[1:]):
        remedy = "name another file with -o, and if this one holds labels, give it with --labelled"
        raise error("the file has been filled in, or is not a table of suggestions", remedy, file=path)


def _is_untouched(header: list[str], rows: list[list[str]]) -> bool:
    ours = tuple(name for name in header if name not in (*OPTIONAL_FIELDS, CHOICES, CHOSEN)) == COLUMNS
    return ours and all(len(row) == len(header) and not row[header.index("sense")].strip() for row in rows)
