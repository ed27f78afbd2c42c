"""Blocks and shared lists that stay text until they are asked for.

This is all that looks at statements without the parser. It may rely on the writer's layout, because a text
stays unparsed only if its checksum shows that it stands just as `learn` wrote it.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from typing import TypeVar

from rulewsd.rules.parser import NAME, STRING
from rulewsd.rules.source import statements
from rulewsd.rules.spelling import strings_in, unquote

Key = TypeVar("Key")
Item = TypeVar("Item")
PartName = tuple[str, str | None] | str | None  # a block's word and part of speech, a list's name, or neither

# Where the writer starts a block, a shared list or the table: a blank line, any comments, and the keyword.
_OPENING = re.compile(
    r"\n\n(?=[#WLF])(?:#.*\n|\n)*+"
    rf"(?P<opening>WORD (?P<word>{STRING})(?: (?P<pos>[A-Z]+))?|LIST (?P<list>\S+) |FIRST SENSES)?"
)
_FORMS = re.compile(r"\n  (ONLY )?FORMS (.*(?:\n    .*)*)")
_LIST_NAME = re.compile(rf"(?:IN(?<!WITHIN)|NEAR(?: [0-9]+ OF)?+|PHRASE) ({NAME})")
_DISTANCE = re.compile(r"(?:WITHIN |\[[-+])([0-9]{1,7})")


@dataclass(slots=True, eq=False, repr=False)
class UnparsedBlock:
    """A block or a shared list, as a span of its file's text."""

    source: str
    line: int
    fingerprint: str = ""
    start: int = 0
    stop: int = sys.maxsize

    @property
    def text(self) -> str:
        return self.source[self.start : self.stop]

    def defines(self, name: str) -> bool:
        """Whether it has a list of its own by this name."""
        return self.source.find(f"\n  LIST {name} ", self.start, self.stop) >= 0

    def shared_lists(self) -> set[str]:
        """The shared lists that it names. A word in a description or a comment may be taken for one."""
        return {name for name in _LIST_NAME.findall(self.text) if not self.defines(name)}

    def reach(self) -> int:
        """The largest offset or WITHIN in it."""
        return max(map(int, _DISTANCE.findall(self.text)), default=0)

    def forms(self) -> tuple[frozenset[str], bool] | None:
        """The values of its FORMS statement, and whether they are the only ones."""
        if not (found := _FORMS.search(self.source, self.start, self.stop)):
            return None
        code = next(statements(found[2], 0)).code if "#" in found[2] else found[2]
        return frozenset(map(unquote, strings_in(code))), bool(found[1])


def split_parts(
    text: str, end: int, line: int = 1, name: PartName = None
) -> Iterator[tuple[PartName, UnparsedBlock]]:
    """The text up to `end`, cut where the writer opens a block, a shared list or the table.

    Each part comes with the name that it opens with, and the first with `name`.
    """
    start, among_blocks = 0, isinstance(name, tuple)
    for found in _OPENING.finditer(text, 0, end):
        opening, word, pos, list_name = found.groups()
        among_blocks = among_blocks or bool(word)
        if opening and not (list_name and among_blocks):  # more of a block may follow such a list
            stop = found.start() + len("\n\n")
            yield name, UnparsedBlock(text, line, "", start, stop)
            start, line = stop, line + text.count("\n", start, stop)
            name = (unquote(word), pos and sys.intern(pos)) if word else list_name
    yield name, UnparsedBlock(text, line, "", start, end)


class LazyBlocks(Mapping[Key, Item]):
    """A mapping in the file's order. Its keys and its length never cost a parse."""

    def __init__(
        self, items: dict[Key, Item | UnparsedBlock], read: Callable[[Key, UnparsedBlock], Item]
    ) -> None:
        self.stored, self._read = items, read
        self._parsed: dict[Key, Item] = {}

    def __getitem__(self, key: Key) -> Item:
        item = self.stored[key]
        if not isinstance(item, UnparsedBlock):
            return item
        if key not in self._parsed:
            self._parsed[key] = self._read(key, item)
        return self._parsed[key]

    def __contains__(self, key: object) -> bool:
        return key in self.stored

    def __iter__(self) -> Iterator[Key]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return f"LazyBlocks({list(self.stored)!r})"


def stored(items: Mapping[Key, Item]) -> Iterable[tuple[Key, Item | UnparsedBlock]]:
    """The items, without parsing any."""
    return items.stored.items() if isinstance(items, LazyBlocks) else items.items()


def updated(items: Mapping[Key, Item], key: Key, item: Item) -> Mapping[Key, Item]:
    """A copy with one item added or replaced, without parsing any."""
    if not isinstance(items, LazyBlocks):
        return {**items, key: item}
    copied = copy(items)  # shares what has been parsed
    copied.stored = {**items.stored, key: item}
    return copied
