"""Which statement each comment belongs to."""

from contextlib import suppress
from itertools import groupby
from typing import TypedDict

from rulewsd.rules.model import Aside
from rulewsd.rules.source import Written
from rulewsd.rules.spelling import strings_in, unquote


class Place(TypedDict):
    """The fields that every statement has."""

    line: int
    above: tuple[str, ...]
    beside: str
    inside: tuple[Aside, ...]


def place_of(written: Written) -> Place:
    above = tuple([line.strip() for line in written.above if line]) if written.above else ()
    inside = _asides(written) if any(written.comments[:-1]) else ()
    return {"line": written.line, "above": above, "beside": written.comments[-1], "inside": inside}


def spaced(lines: list[str]) -> tuple[str, ...]:
    """Comments, with one "" for each gap between or after them."""
    kept = [line.strip() for filled, run in groupby(lines, bool) for line in (run if filled else [""])]
    return tuple(kept[1:] if kept[:1] == [""] else kept)


def part_comments(lines: list[str]) -> tuple[list[str], list[str]]:
    """The comments before a WORD line or the like, as those that close what came before, and its own.

    Its own start at the margin: after a blank line, or else directly above it.
    """
    starts = (at for at in range(1, len(lines)) if lines[at].startswith("#") and not lines[at - 1])
    cut = next(starts, len(lines))
    while cut and lines[cut - 1].startswith("#"):
        cut -= 1
    return lines[:cut], lines[cut:]


def _asides(written: Written) -> tuple[Aside, ...]:
    asides: list[Aside] = []
    heading: list[str] = []  # comments on lines of their own, which cover the values down to the next comment
    covered: list[str] = []
    for code, comment in zip(written.codes, [*written.comments[:-1], ""], strict=True):
        if comment and heading and (covered or code):
            asides.append(Aside("\n".join(heading), tuple(covered), beside=False))
            heading = []
        if comment and code:
            asides.append(Aside(comment, _values(code)))
        elif comment:
            heading, covered = [*heading, comment], []
        else:
            covered += _values(code)
    return (*asides, *([Aside("\n".join(heading), tuple(covered), beside=False)] if heading else []))


def _values(code: str) -> tuple[str, ...]:
    with suppress(ValueError):  # a bad escape is reported with its statement
        return tuple(map(unquote, strings_in(code)))
    return ()
