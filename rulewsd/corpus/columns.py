"""Which of a user's columns hold which fields."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from rulewsd.errors import BadRecord, did_you_mean, error, quoted

# A field's usual names, without case or punctuation. Where a table has several, the first in the list counts.
RECORD_FIELDS = {
    "id": "id instanceid contextid exampleid",
    "word": "word lemma targetword target term homograph headword keyword acronym abbreviation lexelt "
    "shortform sf",
    "text": "text sentence context example passage paragraph snippet utterance",
    "start": "start begin startoffset offsetstart startchar charstart startindex targetstart",
    "end": "end stop endoffset offsetend endchar charend endindex targetend",
    "span": "span charspan offsets positions position",
    "sense": "sense senses label labels senseid sensekey senselabel wordsense meaning wordid expansion "
    "longform answer class gold goldsense goldsenseid",
    "pos": "pos upos partofspeech",
    "document": "document doc docid documentid",
    "section": "section sectionname sectionheader sectiontitle",
}
SEPARATORS = "\t,;|"
TITLE_ROWS = 50  # that may stand above the header
LONGEST_HEADER = 10_000  # characters
SHOWN_COLUMNS = 12

FieldColumns = dict[str, str]  # the column of each field


def plain_name(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    return next(csv.reader([line[:LONGEST_HEADER]], delimiter=separator, skipinitialspace=True), [])


class Columns:
    """The `fields` of a kind of table, and the columns that the user has `named` for any of them.

    A header is a row that names the `main` field, and at least one more.
    """

    def __init__(self, fields: Mapping[str, str], main: str, named: Mapping[str, str] | None = None) -> None:
        self.fields, self.main, self.named = fields, main, named or {}
        self._remembered = lru_cache(1000)(self._match)  # each JSON object has a header of its own
        for name in self.named:
            if name not in fields:
                raise error(f"a record has no field {quoted(name)}", did_you_mean(name, fields))

    def match(self, header: Iterable[str]) -> FieldColumns:
        """The column of each field that is there."""
        return self._remembered(tuple(header))

    def _match(self, header: tuple[str, ...]) -> FieldColumns:
        free = {plain_name(name): name for name in reversed(header)}
        free |= {name: name for name in header if name in self.fields}
        found = {}
        for field, name in self.named.items():
            column = free.pop(plain_name(name), None)
            if name in header or column is not None:
                found[field] = name if name in header else str(column)
        for field, names in self.fields.items():
            if field not in self.named and (name := next((n for n in names.split() if n in free), "")):
                found[field] = free.pop(name)
        return found

    def require(self, fields: Iterable[str], header: Collection[str], remedy: str) -> FieldColumns:
        """As `match`, but it is a fault if one of these fields has no column. `remedy` may name `{field}`."""
        layout = self.match(header)
        for field in fields:
            if field not in layout:
                there = ", ".join([quoted(name) for name in header if str(name).strip()][:SHOWN_COLUMNS])
                message = f"there is no column {quoted(self.named.get(field, field))}"
                raise BadRecord(f"{message}, only {there}" if there else message, remedy.format(field=field))
        return layout

    def is_header(self, cells: Iterable[str]) -> bool:
        found = self.match(cells)
        return self.main in found and len(found) > 1

    def separator_of(self, line: str) -> str | None:
        """The separator that makes a header of this line, if one does."""
        return next((one for one in SEPARATORS if self.is_header(split_line(line, one))), None)


RECORD_COLUMNS = Columns(RECORD_FIELDS, "text")
