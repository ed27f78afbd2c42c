"""A diagram of yes/no questions, and its forms: rows, DOT, SVG, PNG and text.

Learned trees are mostly long chains, which a top-down layout makes very wide. Here each question has a row
of its own, with its answer to the right, so a picture has one width however large its tree is.
"""

import html
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import wrap
from threading import Lock
from typing import Any, NamedTuple
from unicodedata import east_asian_width
from xml.etree import ElementTree

import graphviz

from rulewsd.errors import RulewsdError, error, without_controls
from rulewsd.files import PathLike, write_atomically

SVG = "http://www.w3.org/2000/svg"
PNG_DOTS_PER_INCH = 144
STDERR = 2

# Lengths are in points.
QUESTION_RIGHT, ANSWER_LEFT, ANSWER_WIDTH = 330, 364, 160
INDENT, ROW_GAP, PADDING, SPINE, ARROW = 40, 16, 4, 12, 5
FONT_SIZE, NOTE_SIZE = 12, 11
TEXT_LINE, NOTE_LINE = 15, 14  # heights
CHARACTER_WIDTH = 0.5  # on average, in font sizes
MOST_LINES = 6  # of one text in a box
FONT = "Helvetica,Arial,sans-serif"
INK, FAINT_INK, PAPER = "#1c2430", "#414b5a", "#f4f6f9"
LINES = "#7d8794"  # shows on light and dark pages alike
FAINTEST, STRONGEST = 0.1, 0.4  # tints of an answer, by its purity

_GRAPHVIZ_LOCK = Lock()  # Graphviz keeps its state in globals


@dataclass(frozen=True)
class Leaf:
    """A leaf. One that is `cut` stands for a part that was left out."""

    text: str
    notes: tuple[str, ...] = ()
    colour: str | None = None
    purity: float = 1.0  # the share of its cases that have its sense
    hint: str = ""
    href: str | None = None
    cut: bool = False

    @property
    def fill(self) -> str:
        """Its colour mixed with white: the purer the leaf, the stronger."""
        strength = FAINTEST + (STRONGEST - FAINTEST) * self.purity**2
        parts = bytes.fromhex((self.colour or "#ffffff")[1:])
        return "#" + bytes(round(255 - (255 - part) * strength) for part in parts).hex()


@dataclass(frozen=True)
class InnerNode:
    """An inner node, with what follows on a yes and on a no."""

    text: str
    yes: "Box"
    no: "Box"
    notes: tuple[str, ...] = ()
    hint: str = ""
    href: str | None = None


Box = InnerNode | Leaf


class QuestionRow(NamedTuple):
    """A question and its smaller branch, which is drawn beside it. The other branch goes on below."""

    question: InnerNode
    aside: str  # "yes" or "no"
    branch: Box
    onward: str


def rows_of(box: Box) -> tuple[list[QuestionRow], Leaf]:
    """The chain of questions that starts at a box, and the answer in which it ends."""
    rows = []
    while isinstance(box, InnerNode):
        if _leaves(box.yes) <= _leaves(box.no):
            rows.append(QuestionRow(box, "yes", box.yes, "no"))
            box = box.no
        else:
            rows.append(QuestionRow(box, "no", box.no, "yes"))
            box = box.yes
    return rows, box


def _leaves(box: Box) -> int:
    return _leaves(box.yes) + _leaves(box.no) if isinstance(box, InnerNode) else 1


@dataclass(frozen=True, repr=False)
class Picture:
    """A titled diagram. Printed, it is an outline in text. In a notebook it draws itself."""

    title: str
    root: Box

    def dot(self) -> str:
        return _Graph(self.root).source

    def svg(self) -> str:
        """Markup to stand in a page or a file. It has no ids, so any number of pictures can share a page."""
        graph = _Graph(self.root)
        svg = ElementTree.fromstring(_render(graph.source, "svg"))
        for element in list(svg.iter()):
            element.tag = element.tag.removeprefix(f"{{{SVG}}}")
            element[:] = [child for child in element if not child.tag.endswith("title")]
            element.tail = " " if element.tag == "text" else None
            if box := graph.boxes.get(element.attrib.pop("id", "")):
                _annotate(element, box)
        svg[0].remove(svg[0][0])  # the white ground: the page has its own
        svg.attrib |= {"xmlns": SVG, "role": "group", "aria-label": without_controls(self.title)}
        return ElementTree.tostring(svg, encoding="unicode")

    def png(self) -> bytes:
        """The image. It is refused where it would show empty boxes for want of a font."""
        if missing := _first_without_font(self.text()):
            raise error(
                f"no font here has the character `{missing}`, so a PNG would show boxes in its place",
                "draw to a .svg file, which takes its fonts from the viewer, or install a font for the "
                "script, such as Noto Sans CJK for Chinese, Japanese and Korean (Debian's fonts-noto-cjk)",
            )
        return _render(_Graph(self.root, dpi=str(PNG_DOTS_PER_INCH)).source, "png")

    def text(self) -> str:
        return "\n".join(map(without_controls, _outline(self.root, "")))

    def save(self, path: PathLike) -> None:
        """Writes the picture in the format that the name's ending gives."""
        forms: dict[str, Callable[[], str | bytes]] = {".svg": self.svg, ".png": self.png, ".dot": self.dot}
        if (form := forms.get(Path(path).suffix.lower())) is None:
            raise error("this is no format for a picture", "end the name in .svg, .png or .dot", file=path)
        write_atomically(path, form())

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str | None:
        """None where there is no Graphviz."""
        try:
            return self.svg()
        except RulewsdError:
            return None


def _outline(box: Box, indent: str) -> Iterator[str]:
    def said(box: Box) -> str:
        return f"{box.text} ({'; '.join(box.notes)})" if box.notes else box.text

    lead = "if"
    while isinstance(box, InnerNode):
        if isinstance(box.yes, Leaf):
            yield f"{indent}{lead} {said(box)}: {said(box.yes)}"
        else:
            yield f"{indent}{lead} {said(box)}:"
            yield from _outline(box.yes, f"{indent}    ")
        box, lead = box.no, "else if"
    yield f"{indent}{'' if lead == 'if' else 'else: '}{said(box)}"


class _Label:
    """A box's text and notes as an HTML-like label, wrapped to a width, and the height that they take."""

    def __init__(self, box: Box, width: float) -> None:
        room, is_answer = width - 4 * PADDING, isinstance(box, Leaf)
        text = _wrapped(box.text if is_answer else f"{box.text}?", room, FONT_SIZE)
        lines = [(f"<B>{line}</B>" if is_answer else line, TEXT_LINE) for line in text]
        for line in (line for note in box.notes for line in _wrapped(note, room, NOTE_SIZE)):
            lines.append((f'<FONT POINT-SIZE="{NOTE_SIZE}" COLOR="{FAINT_INK}">{line}</FONT>', NOTE_LINE))
        row = '<TR><TD WIDTH="{:.0f}" HEIGHT="{}" ALIGN="LEFT">{}</TD></TR>'
        rows = (row.format(room, height, line) for line, height in lines)
        self.markup = f'<<TABLE BORDER="0" CELLPADDING="0" CELLSPACING="0">{"".join(rows)}</TABLE>>'
        self.width, self.height = width, sum(height for _, height in lines) + 2 * PADDING


class _EdgeStart(NamedTuple):
    """The start of an edge, on the border of its question."""

    node: str
    label: str
    x: float
    y: float


class _Graph:
    """The DOT graph of a diagram, in which every node and edge has its place. Here y grows downwards."""

    def __init__(self, root: Box, **settings: str) -> None:
        self.boxes: dict[str, Box] = {}  # by the ids of their nodes
        self._dot, font = graphviz.Digraph(), {"fontname": FONT, "color": LINES}
        self._dot.graph_attr.update(settings, layout="nop2", bgcolor="white", pad="0.03")
        self._dot.node_attr.update(font, fontsize=str(FONT_SIZE), fontcolor=INK, fillcolor=PAPER)
        self._dot.node_attr.update(shape="box", fixedsize="shape", style="filled")
        self._dot.edge_attr.update(font, fontsize=str(NOTE_SIZE), fontcolor=LINES, arrowsize="0.5")
        self._chain(root, 0, 0, None)
        self.source: str = self._dot.source

    def _chain(self, box: Box, left: float, top: float, stem: _EdgeStart | None) -> float:
        """Draws a subtree from `top` down, joined to its parent by `stem`, and returns where it ends."""
        rows, last = rows_of(box)
        for question, aside, branch, onward in rows:
            label = _Label(question, QUESTION_RIGHT - left)
            answer = _Label(branch, ANSWER_WIDTH) if isinstance(branch, Leaf) else None
            height = max(label.height, answer.height if answer else 0)
            middle, top = top + height / 2, top + height + ROW_GAP
            node, lower_side = self._node(question, label, left, middle), middle + label.height / 2
            if stem:
                self._edge(stem, node, (stem.x, middle - label.height / 2))
            if answer:
                leaf = self._node(branch, answer, ANSWER_LEFT, middle)
                self._edge(_EdgeStart(node, aside, QUESTION_RIGHT, middle), leaf, (ANSWER_LEFT, middle))
            else:
                inner = _EdgeStart(node, aside, left + INDENT + SPINE, lower_side)
                top = self._chain(branch, left + INDENT, top, inner) + ROW_GAP / 2
            stem = _EdgeStart(node, onward, left + SPINE, lower_side)
        answer = _Label(last, ANSWER_WIDTH)
        middle = top + (answer.height - ROW_GAP) / 2
        leaf = self._node(last, answer, ANSWER_LEFT, middle)
        if stem:
            self._edge(stem, leaf, (stem.x, middle), (ANSWER_LEFT, middle))
        return middle + answer.height / 2

    def _node(self, box: Box, label: _Label, left: float, middle: float) -> str:
        """Adds a node, and returns its id."""
        name = f"n{len(self.boxes)}"
        self.boxes[name] = box
        looks = {"width": f"{label.width / 72:.3f}", "height": f"{label.height / 72:.3f}"}  # in inches
        if isinstance(box, Leaf):
            style = "rounded,filled,dashed" if box.cut else "rounded,filled"
            looks |= {"style": style, "fillcolor": box.fill, "color": box.colour or LINES, "penwidth": "1.5"}
        self._dot.node(name, label.markup, id=name, pos=_point(left + label.width / 2, middle), **looks)
        return name

    def _edge(self, stem: _EdgeStart, head: str, *points: tuple[float, float]) -> None:
        """Straight lines through the points, as the B-spline that DOT takes, and an arrow at the last."""
        *corners, (x, y) = points
        goes_down = x == stem.x
        path = [(stem.x, stem.y), *corners, (x, y - ARROW) if goes_down else (x - ARROW, y)]
        spline = [path[0], *(point for start, end in pairwise(path) for point in (start, end, end))]
        beside = (stem.x + 13, stem.y + 7) if goes_down or corners else (stem.x + 15, stem.y - 7)
        place = " ".join([f"e,{_point(x, y)}", *(_point(*point) for point in spline)])
        self._dot.edge(stem.node, head, stem.label, pos=place, lp=_point(*beside))


def _point(x: float, y: float) -> str:
    return f"{x:.1f},{-y:.1f}"


def _wrapped(text: str, width: float, font_size: int) -> list[str]:
    """The lines of a text, escaped for an HTML-like label, where a backslash still starts an escape."""
    # A null stands after each wide character, so that it counts double.
    padded = "".join(f"{c}\0" if east_asian_width(c) in "WF" else c for c in without_controls(text))
    most = int(width / (font_size * CHARACTER_WIDTH))
    indent = "\N{NO-BREAK SPACE}" * 2 * text.startswith("•")
    lines = wrap(padded, most, subsequent_indent=indent, max_lines=MOST_LINES, placeholder=" …")
    escaped = (html.escape(line.replace("\0", "")) for line in lines)
    return [line.replace("\\", "\\\\").replace("]", "&#93;") for line in escaped if line] or [" "]


def _annotate(node: ElementTree.Element, box: Box) -> None:
    """Adds a box's hint and link to the SVG. DOT could, but its escaping of them differs by version."""
    if box.hint and not box.text.endswith(box.hint):
        ElementTree.SubElement(node, "title").text = without_controls(box.hint)
    if box.href:
        node.tag = "a"
        node.set("href", box.href)


def _first_without_font(text: str) -> str | None:
    """The first character that no font has. Pango draws it as a stroked box, and any other as a glyph."""

    def has_box(characters: str) -> bool:
        source = f'graph {{ bgcolor=transparent; a [shape=plain fontname="{FONT}" label="{characters}"] }}'
        return b"stroke-width" in _render(source, "svg:cairo")

    foreign = [c for c in dict.fromkeys(text) if not c.isascii()]
    return next(filter(has_box, foreign), None) if has_box(" ".join(foreign)) else None


def _render(source: str, form: str) -> bytes:
    """An image of DOT source, by the Graphviz in pygraphviz's wheel or else by the `dot` program."""
    try:
        with _GRAPHVIZ_LOCK:
            return bytes(_graph_class()(string=source).draw(format=form, prog="dot"))
    except ImportError:
        try:
            name, _, renderer = form.partition(":")
            return bytes(graphviz.pipe("dot", name, source.encode(), renderer=renderer or None))
        except graphviz.ExecutableNotFound:
            remedy = "install Graphviz, or the X11, glib and expat libraries that pygraphviz needs"
            raise error("there is no Graphviz here to draw the picture", remedy) from None


@cache
def _graph_class() -> Any:
    """pygraphviz's graph, imported late since the wheel needs system libraries that a server may lack.

    On its first use, the wheel's fontconfig warns of a newer system's settings. That use is made silently.
    """
    from pygraphviz import AGraph

    kept = os.dup(STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), STDERR)
            AGraph(string="graph { first }").draw(format="svg", prog="dot")
    finally:
        os.dup2(kept, STDERR)
        os.close(kept)
    return AGraph
