"""The table of first senses. It stays sorted text, since it may hold a whole language."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterator, Mapping

from rulewsd.rules.model import Statement, Target
from rulewsd.rules.parser import STRING, Mistake
from rulewsd.rules.source import StatementText, split_comment
from rulewsd.rules.spelling import quote, unquote, write_sense
from rulewsd.rules.statements import OnMistake, StatementReader
from rulewsd.text import TAGS

DITTO = "~"  # starts a bare sense that starts with the word itself, as WordNet's sense keys do

_TAG = "|".join(TAGS)
_ROW = re.compile(rf"  ({STRING}) (?:({_TAG}) )?(.+)")  # as `write_row` spells it
# The usual such row, which can have no mistake. So one edit need not send every row through the parser.
_PLAIN_ROW = rf'(  "[ !#-\[\]-~]++" (?:(?:{_TAG}) )?+)(?:~[%.][\w%:./+@-]*+|[a-z0-9_]++[%.][\w%:.]*+)'
_is_tail = re.compile(r"[%.][\w%:./+@-]*", re.ASCII).fullmatch


def write_row(target: Target, sense: str) -> str:
    """A line of the table."""
    tail = sense.removeprefix(target.word.replace(" ", "_"))
    return _opening(target) + (DITTO + tail if tail != sense and _is_tail(tail) else write_sense(sense))


def read_row(row: str) -> tuple[Target, str]:
    """The target and the sense in a line that `write_row` wrote."""
    found = _ROW.match(row)
    assert found, "rows are checked before they are kept"
    word = unquote(found[1])
    return Target(word, found[2] and sys.intern(found[2])), _sense(word, found[3])


def _opening(target: Target) -> str:
    return f"  {quote(target.word)} {target.pos} " if target.pos else f"  {quote(target.word)} "


def _sense(word: str, token: str) -> str:
    return word.replace(" ", "_") + token[1:] if token.startswith(DITTO) else unquote(token)


class FirstSenses(Mapping[Target, str]):
    """Targets and their senses. `text` is the sorted rows, with no comments; those are in `remarks`."""

    def __init__(self, text: str = "", remarks: Mapping[str, Statement] | None = None) -> None:
        self.remarks = remarks or {}
        # Pages of rows sort as their first rows do, and take a third of the memory of a string for each row.
        self._pages: list[str] = re.findall(r"(?:.+\n?){1,12}", text) if text else []

    @classmethod
    def of(cls, senses: Mapping[Target, str]) -> "FirstSenses":
        """A table of these senses. One that is a table already is returned as it is."""
        if isinstance(senses, cls):
            return senses
        return cls("\n".join(sorted(write_row(target, sense) for target, sense in senses.items())))

    @property
    def text(self) -> str:
        return "".join(self._pages)

    @property
    def rows(self) -> list[str]:
        return self.text.split("\n") if self else []

    def entries(self, word: str) -> dict[Target, str]:
        """The word's entries, whatever their part of speech."""
        return dict(self._opening_with(_opening(Target(word))))

    def starting_with(self, prefix: str) -> list[tuple[Target, str]]:
        """The entries whose word starts so."""
        return self._opening_with(f"  {quote(prefix)[:-1]}")

    def unlike(self, pattern: str) -> list[Target]:
        """The targets whose word, as it is spelt between its quotes, does not match a regular expression."""
        rows = re.findall(rf'\n(  "(?!(?:{pattern})").*)', f"\n{self.text}")
        return [read_row(row)[0] for row in rows]

    def _opening_with(self, opening: str) -> list[tuple[Target, str]]:
        first = max(bisect_left(self._pages, opening) - 1, 0)
        text = "".join(self._pages[first : bisect_left(self._pages, opening + chr(sys.maxunicode), first)])
        rows = text.split("\n") if opening in text else ()
        return [read_row(row) for row in rows if row.startswith(opening)]

    def __getitem__(self, target: Target) -> str:
        return self.entries(target[0])[target]

    def __iter__(self) -> Iterator[Target]:
        return (read_row(row)[0] for row in self.rows)

    def __len__(self) -> int:
        return self.text.count("\n") + bool(self)

    def __bool__(self) -> bool:
        return bool(self._pages)


def read_table(text: str, first_line: int, report: OnMistake) -> FirstSenses:
    """The table from lines that people may have typed, in any order and with comments."""
    rows: dict[str, str] = {}  # by their openings, which name their targets
    remarks: dict[str, Statement] = {}
    above: tuple[str, ...] = ()
    is_plain = re.compile(_PLAIN_ROW, re.ASCII).fullmatch
    for line, typed in enumerate(text.split("\n"), first_line):
        code, comment = split_comment(typed)
        if not code.strip():
            above += (comment,) if comment else ()
            continue
        try:
            row, opening = plain.group(0, 1) if (plain := is_plain(typed)) else _parse_row(code)
            if opening in rows:
                start, width = code.index(code.strip()), len(code.strip())
                raise Mistake("this word has a first sense already", "keep one of them", start, width)
        except Mistake as mistake:
            report(StatementText(code, line), mistake)
            continue
        rows[opening] = row
        if above or comment:
            remarks[row], above = Statement(above=above, beside=comment), ()
    return FirstSenses("\n".join(sorted(rows.values())), remarks)


def _parse_row(code: str) -> tuple[str, str]:
    """A typed row as `write_row` spells it, and its opening."""
    entry = StatementReader(StatementText(code), start="entry")
    *naming, sense = entry.tree.values
    target = entry.target(*naming)
    if entry.name(sense, "a sense") and entry.tokens[sense] in TAGS:
        entry.refuse(sense, "the sense is missing", "write it after the part of speech")
    return write_row(target, _sense(target.word, entry.tokens[sense])), _opening(target)
