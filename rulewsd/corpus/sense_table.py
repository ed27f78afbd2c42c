"""The files that hold a sense map: a table, or Senseval's list of senses and what subsumes them."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulewsd.corpus.columns import plain
from rulewsd.corpus.delimited import SEPARATORS
from rulewsd.corpus.table import TITLE_ROWS
from rulewsd.errors import error

NAMES = {
    name: field
    for field, names in {
        "word": "word lemma",
        "source": "from sense source old oldsense fine",
        "target": "to target new newsense coarse",
        "group": "group homograph",
    }.items()
    for name in names.split()
}
HOW = "start with a header such as `from,to` or `word,from,to,group`"
# A sense, and for each sense above it the number of its subsenses and its name.
_SENSEVAL_LINE = re.compile(r"[^\s,;|]+(?: +\d+ +[^\s,;|]+)*")

Line = tuple[int, str]


class Row(NamedTuple):
    """A row with no word is for every word, and one with no target keeps the sense's name."""

    line: int
    source: str = ""
    target: str = ""
    group: str = ""
    word: str = ""


def read_rows(text: str, file: str) -> list[Row]:
    numbered = enumerate(text.splitlines(), 1)
    lines = [(at, line) for at, line in numbered if line.strip(f" {SEPARATORS}") and line[0] != "#"]
    try:
        rows = list(_rows(lines, file))
    except csv.Error as cause:
        raise error(f"this is not a table: {cause}", HOW, file=file) from cause
    if not rows:
        raise error("the sense map is empty", f"{HOW}, and give a row for each sense", file=file)
    return rows


def _rows(lines: Sequence[Line], file: str) -> Iterator[Row]:
    for at, (number, line) in enumerate(lines[:TITLE_ROWS]):
        for separator in f"{SEPARATORS} ":
            fields = [NAMES.get(plain(cell)) for cell in _cells(line, separator)]
            # With spaces, a title such as "Map from fine to coarse" must not pass for a header.
            if "source" in fields and {"target", "group"} & {*fields} and (separator != " " or all(fields)):
                if any(fields.count(field) > 1 for field in filter(None, fields)):
                    raise error("two columns mean the same", HOW, file=file, line=number)
                return _table(lines[at + 1 :], fields, separator, file)
    if all(_SENSEVAL_LINE.fullmatch(line.strip()) for _, line in lines):
        return (Row(number, line.split()[0], line.split()[-1]) for number, line in lines)
    for separator in f"{SEPARATORS} ":
        if all(len(_cells(line, separator)) == 2 for _, line in lines):
            return _table(lines, ["source", "target"], separator, file)
    raise error("the sense map has no header, and is not of two columns", HOW, file=file)


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _table(lines: Sequence[Line], fields: Sequence[str | None], separator: str, file: str) -> Iterator[Row]:
    for number, line in lines:
        cells = _cells(line, separator)
        if any(cells[len(fields) :]):
            message = f"the row has {len(cells)} cells, but the header has {len(fields)}"
            raise error(message, "give a row for each pair of senses", file=file, line=number)
        row = Row(number, **{field: cell for field, cell in zip(fields, cells, strict=False) if field})
        if not row.source:
            raise error("the row names no sense to map from", "fill in its cell", file=file, line=number)
        yield row
