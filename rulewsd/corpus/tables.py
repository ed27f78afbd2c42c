"""Rows with named cells, from CSV, TSV, Excel workbooks and JSON; and CSV that is safe to open."""

import csv
import io
import json
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time, timedelta
from itertools import islice, zip_longest
from numbers import Real
from typing import Any, NamedTuple

from rulewsd.corpus.columns import SEPARATORS, TITLE_ROWS, split_line
from rulewsd.corpus.source import Source
from rulewsd.errors import BadRecord, quoted
from rulewsd.files import LONGEST_LINE, LineCounter, lines

MOST_UNPACKED_BYTES = 2 << 30
EXAMPLE = 'a record looks like {"word": "bank", "text": "A [bank] loan.", "sense": "money"}'
# What a spreadsheet shows, and saves as CSV, where a formula has failed.
ERROR_CELLS = frozenset(
    ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"]
)

# A spreadsheet would run such a cell. An apostrophe in front makes it text, and reading takes that off.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_BETWEEN = re.compile(r"[\s,\[\]]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decode = json.JSONDecoder(strict=False).raw_decode  # a tab typed into a string is a tab

Fields = Mapping[str, Any]
NamedRow = tuple[int, Fields]  # its line, and its fields
RawRow = tuple[int, Sequence[str]]  # its line, and its cells


class Sheet(NamedTuple):
    """The rows of a file or worksheet. Where no row looks like a header, `header` is the likeliest one."""

    source: Source
    rows: Iterable[NamedRow]
    header: RawRow | None = None  # JSON has none
    is_array: bool = False  # whose rows may all stand on one line

    def require(self, fields: Iterable[str], remedy: str) -> None:
        """Refuse the whole sheet if its header has no column for one of these fields."""
        if self.header:
            try:
                self.source.columns.require(fields, [cell.strip() for cell in self.header[1]], remedy)
            except BadRecord as fault:
                raise self.source.error(fault.args[0], fault.args[1], self.header[0]) from None


def read_sheets(source: Source) -> Iterable[Sheet]:
    """The source as rows. Any format that has none is taken for CSV."""
    if source.format == "xlsx":
        return _read_workbook(source)
    if source.format != "jsonl":
        return [_read_delimited(source)]
    is_array = bool(re.match(r"\s*(\[|\{[ \t]*[\r\n])", source.head))  # or objects over several lines
    values = _json_array(source) if is_array else _json_lines(source)
    return [Sheet(source, _objects(values, source), is_array=is_array)]


def cell_text(value: object, field: str) -> str:
    """A cell or JSON value as trimmed text. A missing value and a spreadsheet's error are empty."""
    if isinstance(value, str):
        return "" if (text := value.strip()) in ERROR_CELLS else text
    if value is None or type(value).__name__ == "NAType" or (isinstance(value, Real) and value != value):
        return ""  # pandas has both NA and NaN for an empty cell
    if isinstance(value, Real):
        return str(value).lower()  # true and false, as JSON has them
    raise BadRecord(f"the {field} is {quoted(value)}", "give a string or a number")


def cell_texts(value: object, field: str) -> tuple[str, ...]:
    """The different texts in a value that may be a list."""
    several = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(filter(None, (cell_text(one, field) for one in several))))


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """A table in which no cell is one that a spreadsheet would run."""
    out = io.StringIO()
    inert = ([f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row] for row in rows)
    csv.writer(out).writerows(inert)
    return out.getvalue()


def _as_typed(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _named_rows(source: Source, header: RawRow, body: Iterable[RawRow]) -> Iterator[NamedRow]:
    """The rows by their columns' names. A column that has none is numbered, and left out where empty."""
    given = [cell.strip() for cell in header[1]]
    for name in source.columns.match(given).values():
        if given.count(name) > 1:
            raise source.error(f"two columns are called {quoted(name)}", "rename one", header[0])
    names = [name or f"column {number}" for number, name in enumerate(given, 1)]
    names = [f"{name} {at + 1}" if name in names[:at] else name for at, name in enumerate(names)]
    unnamed = {name for name, cell in zip(names, given, strict=True) if not cell}
    for line, cells in body:
        if not any(map(str.strip, cells)) or cells in (header[1], ["```"]):
            continue  # joined tables repeat the header, and a copied one may have its Markdown fence
        if any(map(str.strip, cells[len(names) :])):
            message = f"the row has {len(cells)} cells, but the header has {len(names)}"
            source.bad(line, message, "put quotes round a cell that holds the separator")
            continue
        row = zip_longest(names, cells[: len(names)], fillvalue="")
        yield line, {name: cell for name, cell in row if cell or name not in unnamed}


def _without_header(source: Source, seen: Sequence[RawRow]) -> Sheet:
    """A sheet to be refused, with the first row of several cells that names a field, or the widest."""
    known = (row for row in seen if sum(map(bool, row[1])) > 1 and source.columns.match(row[1]))
    widest = max(seen, key=lambda row: len(row[1]) * any(row[1][1:]), default=(0, ()))
    return Sheet(source, (), next(known, widest))


def _read_delimited(source: Source) -> Sheet:
    """CSV or TSV, with any usual separator."""
    numbered = enumerate(lines(source.chunks, source.name), 1)
    seen: list[RawRow] = []
    for number, line in islice(numbered, TITLE_ROWS):
        if separator := source.columns.separator_of(line):
            header = number, split_line(line, separator)
            body = _delimited_cells(source, numbered, separator, line)
            return Sheet(source, _named_rows(source, header, body), header)
        seen += [(number, split_line(line, one)) for one in SEPARATORS]
    return _without_header(source, seen)


def _delimited_cells(
    source: Source, numbered: Iterator[tuple[int, str]], separator: str, header: str
) -> Iterator[RawRow]:
    """Rows by the rules of CSV. A stray quote never swallows the rows below it: they are read again."""
    taken: list[tuple[int, str]] = []  # the lines of the row being read
    again: deque[tuple[int, str]] = deque()

    def take_line() -> str:
        taken.append(again.popleft() if again else next(numbered))
        return taken[-1][1]

    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    width, is_spaced = len(split_line(header, separator)), f"{separator} " in header  # as typed by hand
    while True:
        reader = csv.reader(iter(take_line, ""), delimiter=separator, skipinitialspace=is_spaced, strict=True)
        with suppress(csv.Error):
            for cells in reader:
                if separator == "\t" and taken[1:] and all(_is_tsv_row(line, width) for _, line in taken):
                    break
                yield taken[0][0], list(map(_as_typed, cells))
                taken.clear()
        if not taken:
            return
        number, line = taken[0]
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        if separator == "\t" and _is_tsv_row(line, width):  # TSV seldom quotes, so the quote is just text
            yield number, list(map(_as_typed, line.rstrip("\r\n").split("\t")))
        else:
            remedy = 'put quotes round the whole cell, and write each quote within it as ""'
            source.bad(number, "a cell's quotes do not pair up", remedy)


def _is_tsv_row(line: str, width: int) -> bool:
    return line.count("\t") == width - 1 or line.isspace()


def _read_workbook(source: Source) -> Iterator[Sheet]:
    """Each sheet of an Excel workbook that is visible and has a header."""
    worksheets, found = _worksheets(source), False
    seen: list[RawRow] = []
    for title, values in worksheets.items():
        own = replace(source, name=f"{source.name}[{title}]") if len(worksheets) > 1 else source
        body = enumerate((list(map(_workbook_text, row)) for row in values or ()), 1)
        for header in islice(body, TITLE_ROWS):
            if values and source.columns.is_header(header[1]):
                found = True
                _report_dates(own, header, values)
                yield Sheet(own, _named_rows(own, header, body), header)
                break
            seen.append(header)
        else:
            if values is None or any(map(any, values)):
                reason = "is hidden" if values is None else "has no header"
                source.note("sheet", f"skipped sheet {quoted(title)}, which {reason}")
    if not found:
        yield _without_header(source, seen)


def _worksheets(source: Source) -> dict[str, list[tuple[Any, ...]] | None]:
    """The values of each sheet, or None for a hidden one."""
    from zipfile import ZipFile

    from openpyxl import load_workbook

    try:
        packed = io.BytesIO(source.workbook)
        if sum(part.file_size for part in ZipFile(packed).infolist()) > MOST_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MOST_UNPACKED_BYTES >> 30} GB")
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts that are not read
            sheets = load_workbook(packed, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state the size wrongly
            return {one.title: list(one.values) if one.sheet_state == "visible" else None for one in sheets}
    except Exception as cause:  # openpyxl lets through whatever its zip and XML readers raise
        message = f"this cannot be read as an Excel workbook: {cause}"
        raise source.error(message, "save it as .xlsx or CSV; unpack an archive first") from cause


def _workbook_text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return _as_typed(unescape(value))  # Excel keeps the apostrophes of a CSV file that it opened
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _report_dates(source: Source, header: RawRow, values: list[tuple[Any, ...]]) -> None:
    """Warn of senses that are dates. Excel makes one of a label such as 1-2, and what was typed is lost."""
    if name := source.columns.match(header[1]).get("sense"):
        column = header[1].index(name)
        for line, row in enumerate(values[header[0] :], header[0] + 1):
            if column < len(row) and isinstance(row[column], date | time | timedelta):
                remedy = "format the column as text, and type the sense again"
                source.warn("date", f"the sense is a date: {quoted(row[column])}", remedy, line)


def _objects(values: Iterable[tuple[int, Any, str]], source: Source) -> Iterator[NamedRow]:
    """The JSON values that can be records. Each comes with its line, and with the text that spells it."""
    for line, value, text in values:
        if not isinstance(value, dict):
            source.bad(line, f"{quoted(text)} is not a JSON object", EXAMPLE)
        elif _SURROGATE.search(text) and re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False)):
            source.bad(line, "a \\u escape is half of a character", "remove it, or add the other half")
        else:
            yield line, value


def _json_lines(source: Source) -> Iterator[tuple[int, Any, str]]:
    for number, line in enumerate(lines(source.chunks, source.name), 1):
        line = line.strip().lstrip("\ufeff")  # files joined by `cat` keep their BOMs
        if not line or line.startswith(("#", "//", "```")):
            continue
        try:
            value, end = _decode(line)
            if line[end:] not in ("", ","):
                raise json.JSONDecodeError("More follows the record", line, end)
        except (ValueError, RecursionError) as cause:
            source.bad(number, _why_not_json(cause), EXAMPLE)
        else:
            yield number, value, line


def _json_array(source: Source) -> Iterator[tuple[int, Any, str]]:
    text = "".join(source.chunks)
    counter, end = LineCounter(text), 0
    while (gap := _BETWEEN.match(text, end)) and (start := gap.end()) < len(text):
        try:
            value, end = _decode(text, start)
        except (ValueError, RecursionError) as cause:
            line = counter.at(getattr(cause, "pos", start))
            raise source.error(_why_not_json(cause), EXAMPLE, line) from None
        yield counter.at(start), value, text[start:end]
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise source.error("the array has no closing `]`", "check that the file is whole")


def _why_not_json(cause: Exception) -> str:
    if isinstance(cause, json.JSONDecodeError):
        reason = cause.msg[0].lower() + cause.msg[1:].removesuffix(" at")
        return f"this is not JSON: {reason} at column {cause.colno}"
    return "the JSON is nested too deeply" if isinstance(cause, RecursionError) else "a number is too long"
