"""A colour for each sense. It only ever repeats the sense's name, which stands beside it."""

from collections.abc import Iterable
from itertools import cycle

# The first six are also far apart for readers who confuse red and green. All show on white and on black.
PALETTE = (
    *("#2f7ed8", "#e8871a", "#17a17a", "#c2509e", "#d9c21c", "#6f4fd0", "#d63c3c", "#3cc4e0", "#8a5a2b"),
    *("#7fc241", "#f29bb5", "#7d8794", "#2f6f2a", "#b59cf0", "#9c1f4f", "#176b80", "#d9b48a", "#d24fe8"),
    *("#8a8a1e", "#86e0b8"),
)


def sense_colours(senses: Iterable[str]) -> dict[str, str]:
    """`#rrggbb` for each sense, by its place in the order given. After twenty the colours come round."""
    return dict(zip(dict.fromkeys(senses), cycle(PALETTE)))


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white."""
    return "#" + bytes(round(255 - (255 - part) * strength) for part in bytes.fromhex(colour[1:])).hex()
