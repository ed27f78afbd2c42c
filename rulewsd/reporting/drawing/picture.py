"""A picture, and the forms that it can take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from rulewsd.errors import RulewsdError, error
from rulewsd.files import PathLike, write_atomically
from rulewsd.reporting.drawing.boxes import Answer, Box, Question
from rulewsd.reporting.drawing.dot import numbered, printable, to_dot
from rulewsd.reporting.drawing.layout import lay_out

SVG = "http://www.w3.org/2000/svg"
PNG_DOTS_PER_INCH = 144


@dataclass(frozen=True, repr=False)
class Picture:
    """Printed, it is an outline in text. In a notebook it draws itself."""

    title: str
    root: Box

    def dot(self) -> str:
        return to_dot(self.root)

    def svg(self) -> str:
        """Markup to stand in a page or a file. It has no ids, so any number of pictures can share a page."""
        svg = ElementTree.fromstring(lay_out(self.dot(), "svg"))
        boxes = {f"n{at}": box for at, box in enumerate(numbered(self.root))}
        for element in list(svg.iter()):
            element.tag = element.tag.removeprefix(f"{{{SVG}}}")
            element[:] = [child for child in element if not child.tag.endswith("title")]
            element.tail = None
            if box := boxes.get(element.attrib.pop("id", "")):
                _annotate(element, box)
        svg[0].remove(svg[0][0])  # the white ground: the page has its own
        svg.attrib |= {"xmlns": SVG, "role": "group", "aria-label": printable(self.title)}
        return ElementTree.tostring(svg, encoding="unicode")

    def png(self) -> bytes:
        return lay_out(to_dot(self.root, dpi=str(PNG_DOTS_PER_INCH)), "png")

    def text(self) -> str:
        return "\n".join(map(printable, _outline(self.root, "")))

    def save(self, path: PathLike) -> None:
        """The name's ending gives the format."""
        forms: dict[str, Callable[[], str | bytes]] = {".svg": self.svg, ".png": self.png, ".dot": self.dot}
        if (form := forms.get(Path(path).suffix.lower())) is None:
            raise error("this is no format for a picture", "end the name in .svg, .png or .dot", file=path)
        write_atomically(path, form())

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg()
        except RulewsdError:
            return None  # the notebook then shows the text


def _annotate(node: Element, box: Box) -> None:
    """Hints and links are added here, and not through DOT, whose escaping of them differs by version."""
    if box.hint:
        SubElement(node, "title").text = printable(box.hint)
    if box.href:
        node.tag = "a"
        node.set("href", box.href)


def _outline(box: Box, indent: str) -> Iterator[str]:
    lead = "if"
    while isinstance(box, Question):
        if isinstance(box.yes, Answer):
            yield f"{indent}{lead} {box.text}: {_answer(box.yes)}"
        else:
            yield f"{indent}{lead} {box.text}:"
            yield from _outline(box.yes, f"{indent}    ")
        box, lead = box.no, "else if"
    yield f"{indent}{'' if lead == 'if' else 'else: '}{_answer(box)}"


def _answer(answer: Answer) -> str:
    return f"{answer.heading} ({'; '.join(answer.notes)})" if answer.notes else answer.heading
