"""Pieces of text as lines."""

from collections.abc import Iterable, Iterator
from io import StringIO

from rulewsd.errors import error

LONGEST_LINE = 20_000_000  # characters


def lines(chunks: Iterable[str], file: str = "") -> Iterator[str]:
    """Lines with their ends. Unlike `str.splitlines`, only \\n, \\r\\n and \\r end one."""
    held: list[str] = []
    length = 0
    for chunk in chunks:
        held.append(chunk)
        length += len(chunk)
        if "\n" in chunk or "\r" in chunk:
            found = StringIO("".join(held), newline="").readlines()
            held = [] if found[-1].endswith("\n") else [found.pop()]
            length = sum(map(len, held))
            yield from found
        if length > LONGEST_LINE:
            raise error(f"a line has over {LONGEST_LINE:,} characters", "write a record a line", file=file)
    yield from StringIO("".join(held), newline="")


class LineCounter:
    """The line numbers of places in a text, asked for in rising order."""

    def __init__(self, text: str, first: int = 1) -> None:
        self._text, self._at, self._line = text, 0, first
        self._end = "\n" if "\n" in text else "\r"

    def at(self, position: int) -> int:
        self._line += self._text.count(self._end, self._at, position)
        self._at = position
        return self._line
