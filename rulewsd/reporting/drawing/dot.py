"""Boxes as DOT. "Yes" leads right and "no" down, so every answer has a row, and depth costs little width."""

import html
from textwrap import wrap

import graphviz

from rulewsd.reporting.drawing.boxes import Answer, Box, Question
from rulewsd.reporting.drawing.colours import tint

LINE_WIDTH = 42  # characters
MOST_LINES = 6  # of one text in a box
INK, FAINT_INK = "#1c2430", "#414b5a"
LINES = "#7d8794"  # shows on light and dark pages alike
FONT = "Helvetica,Arial,sans-serif"
FAINTEST, STRONGEST = 0.1, 0.4  # tints of an answer, by its purity


def numbered(box: Box) -> list[Box]:
    """The boxes in reading order. A box's place here is its node's id."""
    return [box, *numbered(box.yes), *numbered(box.no)] if isinstance(box, Question) else [box]


def to_dot(root: Box, **settings: str) -> str:
    """`settings` are further attributes of the graph."""
    graph = graphviz.Digraph(
        graph_attr={"bgcolor": "white", "nodesep": "0.5", "ranksep": "0.24", "pad": "0.1", "splines": "line"},
        node_attr={"shape": "box", "fontname": FONT, "fontsize": "12", "fontcolor": INK, "color": LINES},
        edge_attr={"fontname": FONT, "fontsize": "10", "fontcolor": LINES, "color": LINES, "arrowsize": ".6"},
    )

    def add(box: Box, at: int, column: int) -> tuple[int, int]:
        """The next free id, and the rows taken. `column` is the id of the box at the top of this one's."""
        graph.node(str(at), id=f"n{at}", group=str(column), margin="0.12,0.06", **_looks(box))
        if isinstance(box, Answer):
            return at + 1, 1
        no, rows = add(box.yes, at + 1, at + 1)
        with graph.subgraph(graph_attr={"rank": "same"}) as row:
            row.edge(str(at), str(at + 1), taillabel="yes", labelangle="24", labeldistance="1.6")
        free, below = add(box.no, no, column)
        down = {"minlen": str(rows), "weight": "100", "labelangle": "56", "labeldistance": "1.4"}
        graph.edge(str(at), str(no), taillabel="no", **down)
        return free, rows + below

    graph.graph_attr.update(settings)
    add(root, 0, 0)
    source: str = graph.source
    return source


def _looks(box: Box) -> dict[str, str]:
    if isinstance(box, Question):
        return {
            "label": f"<{_lines(box.text + '?')}>",
            "style": "filled",
            "fillcolor": "#f4f6f9",
            "width": "3.5",
        }
    notes = (f'<BR/><FONT POINT-SIZE="10" COLOR="{FAINT_INK}">{_lines(note)}</FONT>' for note in box.notes)
    strength = FAINTEST + (STRONGEST - FAINTEST) * box.purity**2
    return {
        "label": f"<<B>{_lines(box.heading)}</B>{''.join(notes)}>",
        "style": "rounded,filled,dashed" if box.cut else "rounded,filled",
        "fillcolor": tint(box.colour, strength) if box.colour else "white",
        "color": box.colour or LINES,
        "penwidth": "1.5",
        "width": "2.2",
    }


def printable(text: str) -> str:
    """XML has no place for control characters."""
    return "".join(c if c.isprintable() else " " for c in text)


def _lines(text: str) -> str:
    """Text within an HTML-like label, where a backslash still starts an escape such as `\\N`."""
    lines = wrap(printable(text), LINE_WIDTH, max_lines=MOST_LINES, placeholder=" …") or [" "]
    return "<BR/>".join(html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
