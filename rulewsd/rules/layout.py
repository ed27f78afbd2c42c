"""Statements as lines: on one where they fit, and else wrapped, with their comments in place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulewsd.rules.model import Aside, Statement
from rulewsd.rules.spelling import unquote
from rulewsd.text import fold

WIDTH = 100  # of code; a comment may stand further right
LAST_COMMENT_COLUMN = 72  # one long rule should not push every figure off the screen
STEP = "    "


class Set(NamedTuple):
    """A set's values, spelt and in order."""

    items: list[str]


class Break(NamedTuple):
    """A space where a long statement may be wrapped."""


Piece = str | Set | Break


class Line(NamedTuple):
    code: str
    comment: str = ""


def flat(pieces: Iterable[Piece]) -> str:
    return "".join([p if isinstance(p, str) else f"{{{', '.join(p.items)}}}" if p else " " for p in pieces])


def comment_lines(comments: Iterable[str], indent: str) -> list[Line]:
    """Text of any kind stays a comment. An empty one is a blank line."""
    lines = (line for comment in comments for line in comment.splitlines() or [""])
    return [Line(f"{indent}{_comment(line)}" if line else "") for line in lines]


def _comment(text: str) -> str:
    text = " ".join(text.splitlines()).strip()
    return text if text.startswith("#") or not text else f"# {text}"


def lay_out(pieces: Sequence[Piece], indent: str, statement: Statement, figure: str = "") -> list[Line]:
    """A statement, under its comments, with its figure at its end."""
    beside = f"{figure}  {_comment(statement.beside)}".strip() if statement.beside else figure
    code = indent + flat(pieces)
    asides = list(statement.inside)
    if len(code) <= WIDTH and not asides:
        lines = [Line(code, beside)]
    else:
        lines = _wrapped(pieces, indent, asides)
        lines[-1] = Line(lines[-1].code, beside)
    if statement.above or asides:
        return comment_lines([*statement.above, *(aside.comment for aside in asides)], indent) + lines
    return lines


def _wrapped(pieces: Sequence[Piece], indent: str, asides: list[Aside]) -> list[Line]:
    """Takes from `asides` those that find their place."""
    lines: list[Line] = []
    code = indent
    for at, piece in enumerate(pieces):
        if isinstance(piece, str):
            code += piece
            continue
        end = next((i for i in range(at + 1, len(pieces)) if isinstance(pieces[i], Break)), len(pieces))
        fits = len(code) + len(flat(pieces[at:end])) <= WIDTH
        if isinstance(piece, Break) and not fits and code.strip() != "}":
            lines.append(Line(code))
            code = indent + STEP[:2]
        elif isinstance(piece, Set) and (rows := _rows(piece, indent + STEP, asides, fits)):
            lines += [Line(code + "{"), *rows]
            code = indent + "}"
        else:
            code += flat([piece])
    return [*lines, Line(code)]


def _rows(values: Set, indent: str, asides: list[Aside], fits: bool) -> list[Line]:
    """Values with no comment come first, since a comment above others would seem to cover them."""
    left, commented = values.items, []
    for aside in list(asides):
        wanted = set(map(_loosely, aside.values))
        if group := [item for item in left if _loosely(unquote(item)) in wanted]:
            left = [item for item in left if _loosely(unquote(item)) not in wanted]
            rows = [Line(row) for row in _filled(group, indent)]
            if aside.beside:
                commented += [*rows[:-1], Line(rows[-1].code, _comment(aside.comment))]
            else:
                commented += [*comment_lines([aside.comment], indent), *rows]
            asides.remove(aside)
    return [] if fits and not commented else [*map(Line, _filled(left, indent)), *commented]


def _loosely(value: str) -> str:
    return fold(value).replace(" ", "")


def _filled(items: list[str], indent: str) -> Iterator[str]:
    """A well-filled row ends with its initial letter, so that a new value seldom moves the rows after it."""
    row, initial = indent, ""
    for item in items:
        full = len(row) + len(item) >= WIDTH or (item[1] != initial and len(row) > WIDTH * 2 // 3)
        if full and row != indent:
            yield row.rstrip()
            row = indent
        row, initial = f"{row}{item}, ", item[1]
    if row != indent:
        yield row.rstrip()


def joined(lines: Sequence[Line]) -> str:
    """The lines as text, with the comments beside them in one column."""
    widths = [len(code) for code, comment in lines if comment and len(code) <= LAST_COMMENT_COLUMN]
    column = max(widths, default=0)
    return "\n".join([f"{code:<{column}}  {comment}" if comment else code for code, comment in lines])
