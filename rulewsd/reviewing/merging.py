"""Two people's edits of the same text, brought together line by line. Nobody's line is lost."""

from collections.abc import Iterator
from difflib import SequenceMatcher, unified_diff
from typing import NamedTuple

MINE = "  # yours: "


class _Hunk(NamedTuple):
    """These lines take the place of the old ones from `start` up to `stop`."""

    start: int
    stop: int
    lines: list[str]

    def clashes(self, other: "_Hunk") -> bool:
        return self.start < other.stop and other.start < self.stop


def merge(base: str, mine: str, theirs: str) -> str:
    """Where both changed the same lines, theirs stand, and mine follow as comments."""
    old = _lines(base)
    others = list(_hunks(old, _lines(theirs)))
    hunks = others.copy()
    for hunk in _hunks(old, _lines(mine)):
        if hunk in others:
            continue
        if ends := [other.stop for other in others if hunk.clashes(other)]:
            said = hunk.lines or [f"deleted {line.strip()}" for line in old[hunk.start : hunk.stop]]
            hunk = _Hunk(ends[-1], ends[-1], [MINE + line.strip() for line in said])
        hunks.append(hunk)
    merged: list[str] = []
    at = 0
    for start, stop, lines in sorted(hunks, key=lambda hunk: hunk[:2]):
        merged += [*old[at:start], *lines]
        at = stop
    return "".join(f"{line}\n" for line in (*merged, *old[at:]))


def difference(old: str, new: str) -> list[str]:
    """The lines that went and came, each after its - or +."""
    lines = unified_diff(_lines(old), _lines(new), n=0, lineterm="")
    return [line for line in list(lines)[2:] if not line.startswith("@@")]


def _lines(text: str) -> list[str]:
    return text.rstrip().split("\n")


def _hunks(old: list[str], new: list[str]) -> Iterator[_Hunk]:
    for how, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if how != "equal":
            yield _Hunk(start, stop, new[first:last])
