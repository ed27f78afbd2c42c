"""The table of first senses. It stays a sorted list of its own lines, since it may hold a whole language."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from sys import intern

from rulewsd.rules.model import Statement, Target
from rulewsd.rules.parser import STRING
from rulewsd.rules.spelling import quote, unquote, write_sense
from rulewsd.text import TAGS

DITTO = "~"  # starts a bare sense that starts with the word itself, as WordNet's sense keys do

_TAG = "|".join(TAGS)
_ROW = re.compile(rf"  ({STRING}) (?:({_TAG}) )?(.+)")
_DITTO_TAIL = re.compile(r"[\w%:./+@-]+", re.ASCII)
# The usual row, as `write_row` spells it. It has no mistake, so one edit need not send all the rows
# through the parser.
WRITTEN_ROW = re.compile(
    rf'(  "[ !#-\[\]-~]++" (?:(?:{_TAG}) )?+)(?:~[%.][\w%:./+@-]*+|[a-z0-9_]++[%.][\w%:.]*+)', re.ASCII
)


def _stem(word: str) -> str:
    return word.replace(" ", "_")


def write_row(target: Target, sense: str) -> str:
    tail = sense.removeprefix(_stem(target.word))
    spelt = DITTO + tail if tail != sense and tail[:1] in "%." and _DITTO_TAIL.fullmatch(tail) else None
    return f"{row_opening(target)}{spelt or write_sense(sense)}"


def row_opening(target: Target) -> str:
    return f"  {quote(target.word)} {target.pos} " if target.pos else f"  {quote(target.word)} "


def read_sense(word: str, token: str) -> str:
    return _stem(word) + token[1:] if token.startswith(DITTO) else unquote(token)


def read_row(row: str) -> tuple[Target, str]:
    found = _ROW.match(row)
    assert found, "rows are checked before they are kept"
    word = unquote(found[1])
    return Target(word, found[2] and intern(found[2])), read_sense(word, found[3])


class FirstSenses(Mapping[Target, str]):
    """Targets and their senses. `text` is the sorted rows, with no comments; those are in `remarks`."""

    def __init__(self, text: str = "", remarks: Mapping[str, Statement] | None = None) -> None:
        self.text, self.remarks = text, remarks or {}

    @classmethod
    def of(cls, senses: Mapping[Target, str]) -> "FirstSenses":
        """A table of these senses. One that is a table already is returned as it is."""
        if isinstance(senses, cls):
            return senses
        return cls("\n".join(sorted(write_row(target, sense) for target, sense in senses.items())))

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n") if self.text else []

    def entries(self, word: str) -> dict[Target, str]:
        """The word's entries, whatever their part of speech."""
        return dict(self._opening_with(row_opening(Target(word))))

    def starting_with(self, prefix: str) -> list[tuple[Target, str]]:
        """The entries whose word starts so."""
        return self._opening_with(f"  {quote(prefix)[:-1]}")

    def unlike(self, pattern: str) -> list[Target]:
        """The targets whose word, as it is spelt between its quotes, does not match a regular expression."""
        rows = re.findall(rf'\n(  "(?!(?:{pattern})").*)', f"\n{self.text}")
        return [read_row(row)[0] for row in rows]

    def _opening_with(self, opening: str) -> list[tuple[Target, str]]:
        start = stop = bisect_left(self.rows, opening)
        while stop < len(self.rows) and self.rows[stop].startswith(opening):
            stop += 1
        return list(map(read_row, self.rows[start:stop]))

    def __getitem__(self, target: Target) -> str:
        return self.entries(target[0])[target]

    def __iter__(self) -> Iterator[Target]:
        return (read_row(row)[0] for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __bool__(self) -> bool:
        return bool(self.text)
