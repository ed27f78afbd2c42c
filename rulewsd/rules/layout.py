"""How a statement is laid out: wrapped to the page's width, with its comments above, beside and within it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from rulewsd.rules.comments import BORROWED
from rulewsd.rules.model import InnerComment, Rule, Statement
from rulewsd.rules.spelling import unquote
from rulewsd.text import fold

WIDTH = 110  # of code; a comment may stand further right
FIGURE_WIDTH = 12  # kept free after a rule, so that its figure ends by about column 120
LAST_COMMENT_COLUMN = 72  # one long rule should not push every figure off the screen
STEP = "    "


@dataclass(slots=True)
class ValueSet:
    """A set's values, spelt and in order. Only a list has `breaks`; any other set is alphabetical."""

    items: list[str]
    breaks: Collection[str] | None = None
    borrowed: Collection[str] = ()

    def __str__(self) -> str:
        return f"{{{', '.join(self.items)}}}"


@dataclass(slots=True)
class Break:
    """A space where a long statement may be wrapped. Those within a count are deeper, and are used last."""

    depth: int = 0

    def __str__(self) -> str:
        return " "


Fragment = str | ValueSet | Break
Line = tuple[str, str]  # the code, and the comment beside it


def flat(fragments: Iterable[Fragment]) -> str:
    """A statement's code on one line."""
    return "".join(map(str, fragments))


def joined(lines: Sequence[Line], column: int = 0) -> str:
    """The lines as text, with the comments beside them in one column."""
    for code, comment in lines:
        if comment and column < len(code) <= LAST_COMMENT_COLUMN:
            column = len(code)
    return "\n".join([f"{code.ljust(column)}  {comment}" if comment else code for code, comment in lines])


def comment_lines(comments: Iterable[str], indent: str = "") -> list[Line]:
    """Comments on lines of their own, whatever text they hold. An empty one is a blank line."""
    lines = (line for comment in comments for line in comment.splitlines() or [""])
    return [(indent + _comment(line) if line else "", "") for line in lines]


def _comment(text: str) -> str:
    text = " ".join(text.splitlines()).strip()
    return text if text.startswith("#") or not text else f"# {text}"


def lay_out(fragments: Sequence[Fragment], indent: str, statement: Statement, figure: str = "") -> list[Line]:
    """A statement, under its comments, with its figure at its end."""
    beside = f"{figure}  {_comment(statement.beside)}".strip() if statement.beside else figure
    code, inner = indent + flat(fragments), list(statement.inside)
    room = FIGURE_WIDTH * isinstance(statement, Rule)
    has_borrowed = isinstance(fragments[-1], ValueSet) and fragments[-1].borrowed
    if len(code) + room > WIDTH or inner or has_borrowed:
        *lines, (code, _) = _wrapped(fragments, indent, inner, room)
    else:
        lines = []
    if statement.above or inner:
        lines = comment_lines([*statement.above, *(one.comment for one in inner)], indent) + lines
    return [*lines, (code, beside)]


def _wrapped(fragments: Sequence[Fragment], indent: str, inner: list[InnerComment], room: int) -> list[Line]:
    """The statement on several lines, with `room` left at its end. Placed comments leave `inner`."""
    lines: list[Line] = []
    code, depth = indent, 0  # the depth of the break that opened this line
    for at, one in enumerate(fragments):
        if isinstance(one, ValueSet):
            *rows, (code, _) = _set_lines(one, code, indent + STEP * depth, inner)
            lines += rows
        elif isinstance(one, Break) and (
            one.depth < depth or len(code) + _width(fragments[at + 1 :], one.depth, room) >= WIDTH
        ):
            lines.append((code, ""))
            code, depth = indent + STEP * (one.depth + 1), one.depth
        else:
            code += str(one)
    return [*lines, (code, "")]


def _width(fragments: Sequence[Fragment], depth: int, room: int) -> int:
    """The width up to the next break that is no deeper than this, or else to the end and its `room`."""
    for at, one in enumerate(fragments):
        if isinstance(one, Break) and one.depth <= depth:
            return len(flat(fragments[:at]))
    return len(flat(fragments)) + room


def _set_lines(values: ValueSet, code: str, indent: str, inner: list[InnerComment]) -> list[Line]:
    """The lines from `code` to the set's closing brace. Values with a comment get lines of their own."""
    lines, margin = [(code + "{", "")], indent + STEP
    for comment, is_borrowed, items in _groups(values, inner):
        beside = [BORROWED] if is_borrowed else []
        if comment and comment.beside:
            beside.append(_comment(comment.comment))
        start = margin if comment or is_borrowed or len(lines) > 1 else lines.pop()[0]
        if comment and comment in inner:
            inner.remove(comment)
            lines += [] if comment.beside else comment_lines([comment.comment], margin)
        width = WIDTH - len(BORROWED) // 2 * is_borrowed
        lines += [(row, "  ".join(beside)) for row in _filled(items, start, margin, width, values.breaks)]
    code, last_comment = lines[-1]
    return [*lines, (indent + "}", "")] if last_comment else [*lines[:-1], (code.removesuffix(",") + "}", "")]


def _groups(values: ValueSet, inner: list[InnerComment]) -> list[tuple[InnerComment | None, bool, list[str]]]:
    """Runs of values that have the same comment, and are all borrowed or all not."""
    if not (inner or values.borrowed):
        return [(None, False, values.items)]
    by_value = {fold(value).replace(" ", ""): one for one in inner for value in one.values}
    comments = {item: by_value.get(fold(unquote(item)).replace(" ", "")) for item in values.items}
    items = values.items
    if values.breaks is None:  # a comment above other values would seem to cover them
        items = sorted(items, key=lambda item: inner.index(one) if (one := comments[item]) else -1)
    runs = groupby(items, lambda item: (comments[item], item in values.borrowed))
    return [(comment, is_borrowed, list(run)) for (comment, is_borrowed), run in runs]


def _filled(items: list[str], row: str, margin: str, width: int, breaks: Collection[str] | None) -> list[str]:
    """Rows of values, the first after `row`, broken so that a new value seldom moves the rows after it.

    An earlier break stays unless its whole row fits on the row before. An alphabetical set has no `breaks`;
    there a well-filled row ends with its initial letter.
    """
    runs: list[list[str]] = []
    for item in items:
        if not runs or (item[1] != runs[-1][-1][1] if breaks is None else item in breaks):
            runs.append([])
        runs[-1].append(item)
    rows = []
    for run in runs:
        may_break = run is not runs[0] and (breaks is not None or len(row) > width * 2 // 3)
        if may_break and len(row) + len(", ".join(run)) >= width:
            rows.append(row.rstrip())
            row = margin
        for item in run:
            if len(row) + len(item) >= width and row != margin:
                rows.append(row.rstrip())
                row = margin
            row += f"{item}, "
    return [*rows, row.rstrip()]
