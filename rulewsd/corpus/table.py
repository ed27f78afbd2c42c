"""Tables: finding the header among title rows, and naming the cells below it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rulewsd.corpus import columns, rows
from rulewsd.corpus.findings import BadRecord, quoted
from rulewsd.corpus.options import Options
from rulewsd.errors import RulewsdError, error

TITLE_ROWS = 50  # that may stand above the header

Cells = tuple[int, Sequence[str]]  # with their line


def find_header(table: Iterator[Cells], options: Options, seen: list[Cells]) -> Cells | None:
    """Read up to the header. The rows above it are added to `seen`."""
    for line, cells in islice(table, TITLE_ROWS):
        if columns.is_header(cells, options.columns):
            return line, cells
        seen.append((line, cells))
    return None


def no_header(seen: Sequence[Cells], file: str, options: Options) -> RulewsdError:
    """The error for a table without a header, which is taken to be its first widest row."""
    line, cells = max(seen, key=lambda row: sum(map(bool, row[1])), default=(0, ()))
    found = columns.match(cells, options.columns)
    field = "text" if "text" not in found else "sense" if options.labelled else "word"
    message, remedy = columns.missing(field, cells, options.columns)
    other = "start with a header such as `word,text,sense`"
    if field == "word" and options.find:
        other = "add a column `id` to tag every target in each text"
    return error(message, f"{other}, or {remedy}", file=file, line=line)


def named_rows(header: Cells, table: Iterable[Cells], file: str, options: Options) -> Iterator[rows.Row]:
    names = _names(header, file, options)
    for line, cells in table:
        if not any(map(str.strip, cells)) or cells == header[1]:  # joined tables repeat the header
            continue
        if len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
            message = f"the row has {len(cells)} cells, but the header has {len(names)}"
            options.findings.bad(
                BadRecord(message, "put quotes round a cell that holds the separator"), file, line
            )
            continue
        padded = [*cells, *[""] * (len(names) - len(cells))]
        numbered = enumerate(zip(names, padded, strict=False), 1)
        yield line, {name or f"column {number}": cell for number, (name, cell) in numbered if name or cell}


def _names(header: Cells, file: str, options: Options) -> list[str]:
    line, names = header[0], [cell.strip() for cell in header[1]]
    layout = columns.match(names, options.columns)
    if fault := rows.absent_column(names, layout, options):
        raise error(*fault, file=file, line=line)
    if options.labelled and not options.key and "sense" not in layout:
        raise error(*columns.missing("sense", names, options.columns), file=file, line=line)
    for name in layout.values():
        if names.count(name) > 1:
            raise error(f"two columns are called {quoted(name)}", "rename one", file=file, line=line)
    return [f"{name} {at + 1}" if name and name in names[:at] else name for at, name in enumerate(names)]
