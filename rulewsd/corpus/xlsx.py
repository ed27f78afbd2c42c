"""Excel workbooks: every sheet that has a header."""

import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from rulewsd.corpus import columns, rows, table
from rulewsd.corpus.delimited import as_typed
from rulewsd.corpus.findings import quoted
from rulewsd.corpus.options import Options
from rulewsd.corpus.record import Record
from rulewsd.errors import error

MOST_UNPACKED_BYTES = 2 << 30


def read(data: bytes, file: str, options: Options) -> Iterator[Record]:
    sheets = _sheets(data, file)
    seen: list[table.Cells] = []
    found = False
    for title, cells in sheets.items():
        name = f"{file}[{title}]" if len(sheets) > 1 else file
        body = enumerate(([_typed(cell) for cell in row] for row in cells), 1)
        if header := table.find_header(body, options, seen):
            found = True
            _report_dates(cells, name, options)
            yield from rows.records(table.named_rows(header, body, name, options), name, options)
        elif any(map(any, cells)):
            options.findings.note("sheet", f"skipped sheet {quoted(title)}, which has no header", file=file)
    if not found:
        raise table.no_header(seen, file, options)


def _sheets(data: bytes, file: str) -> dict[str, list[tuple[Any, ...]]]:
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > MOST_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MOST_UNPACKED_BYTES >> 30} GB")
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts that are not read
            sheets = load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state the size wrongly
            return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in sheets}
    except Exception as cause:  # openpyxl lets through whatever its zip and XML readers raise
        message = f"this cannot be read as an Excel workbook: {cause}"
        raise error(message, "save it as .xlsx or CSV; unpack an archive first", file=file) from cause


def _typed(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return as_typed(unescape(value))  # Excel keeps the apostrophes of a CSV file that it opened
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _report_dates(cells: list[tuple[Any, ...]], file: str, options: Options) -> None:
    """Excel turns a label such as 1-2 or 1:14 into a date or a time, and what was typed is lost."""
    column = None
    for line, row in enumerate(cells, 1):
        if column is None:
            names = [_typed(cell).strip() for cell in row]
            layout = columns.match(names, options.columns)
            column = names.index(layout["sense"]) if {"text", "sense"} <= layout.keys() else None
        elif column < len(row) and isinstance(row[column], date | time | timedelta):
            remedy = "format the column as text, and type the sense again"
            options.findings.warn("date", f"the sense is a date: {quoted(row[column])}", remedy, file, line)
