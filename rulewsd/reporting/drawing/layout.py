"""DOT in, an image out: by the Graphviz in pygraphviz's wheel or, failing that, by the `dot` program."""

import os
from functools import cache
from threading import Lock
from typing import Any

import graphviz

from rulewsd.errors import error

STDERR = 2
_ONE_AT_A_TIME = Lock()  # Graphviz keeps its state in globals


def lay_out(source: str, form: str) -> bytes:
    drawn: bytes
    try:
        with _ONE_AT_A_TIME:
            drawn = _graph_class()(string=source).draw(format=form, prog="dot")
    except ImportError:
        try:
            drawn = graphviz.pipe("dot", form, source.encode())
        except graphviz.ExecutableNotFound:
            remedy = "install Graphviz, or the X11, glib and expat libraries that pygraphviz needs"
            raise error("there is no Graphviz here to lay the picture out", remedy) from None
    return drawn


@cache
def _graph_class() -> Any:
    """Imported late, since the wheel needs system libraries that a server may lack.

    The wheel's old fontconfig grumbles at a newer system's settings, once: that is got over unheard.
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
