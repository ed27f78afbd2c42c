"""Two people's edits of the same text, brought together line by line. Nobody's line is lost."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, unified_diff

MINE = "  # yours: "


def merge(base: str, mine: str, theirs: str) -> str:
    """Where both changed the same lines, theirs stand, and mine follow as comments."""
    old, ours, others = (text.rstrip().split("\n") for text in (base, mine, theirs))
    in_ours, in_others = _kept(old, ours), _kept(old, others)
    anchors = [(at, in_ours[at], in_others[at]) for at in in_ours if at in in_others]
    merged: list[str] = []
    a = b = c = 0
    for x, y, z in (*anchors, (len(old), len(ours), len(others))):
        merged += [*_between(old[a:x], ours[b:y], others[c:z]), *old[x : x + 1]]
        a, b, c = x + 1, y + 1, z + 1
    return "\n".join(merged) + "\n"


def difference(old: str, new: str) -> list[str]:
    """The lines that went and came, each after its - or +."""
    lines = unified_diff(old.rstrip().split("\n"), new.rstrip().split("\n"), n=0, lineterm="")
    return [line for line in list(lines)[2:] if not line.startswith("@@")]


def _kept(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each line that stayed, where it stands now."""
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return {at + step: now + step for at, now, size in blocks for step in range(size)}


def _between(old: list[str], ours: list[str], others: list[str]) -> Iterator[str]:
    if others == old:
        yield from ours
        return
    yield from others
    if ours not in (old, others):
        added = [line for line in ours if line not in old and line not in others]
        gone = [line for line in old if line not in ours]
        # What I only added displaces nothing of theirs.
        yield from (MINE + line.strip() for line in added) if gone else added
        yield from (f"{MINE}deleted {line.strip()}" for line in gone if not added)
