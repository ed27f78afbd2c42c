"""How figures are shown: as percentages, in tables of plain text, and in JSON."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from wcwidth import ljust, rjust, width

from rulewsd.errors import counted
from rulewsd.evaluation.scores import Share

NO_FIGURE = "-"
SEE_ALL = "--all shows them"


def percent(share: Share) -> str:
    return f"{share.rate:.1%}" if share.total else NO_FIGURE


def span(interval: tuple[float, float]) -> str:
    return f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}"


def table(rows: Sequence[Sequence[str]], names: int = 1) -> Iterator[str]:
    """The first so many columns hold `names`, and stand to the left. Figures stand to the right."""
    widths = [max(map(width, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        cells = ((ljust if at < names else rjust)(cell, widths[at]) for at, cell in enumerate(row))
        yield "  ".join(cells).rstrip()


def more(found: int, most: int | None, noun: str, remedy: str = SEE_ALL) -> list[str]:
    """A line on what a cap left out, if anything."""
    if most is None or found <= most:
        return []
    return [f"and {counted(found - most, f'more {noun}')}: {remedy}"]


def plain_figures(figures: Any) -> dict[str, Any]:
    """A named tuple of figures for JSON. A `Share` gains its rate and interval, unless it is empty."""
    fields = {
        name: plain_figures(one) if hasattr(one, "_asdict") else one
        for name, one in figures._asdict().items()
    }
    if isinstance(figures, Share):
        fields["rate"] = figures.rate if figures.total else None
        fields["interval"] = figures.interval if figures.total else None
    return fields
