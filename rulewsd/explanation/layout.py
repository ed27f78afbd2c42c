"""Wrapping and styling lines of text. Colour only repeats what the characters say."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from wcwidth import width, wrap

from rulewsd.explanation.prose import Clause

Style = Literal["plain", "heading", "aside", "target", "evidence"]


@dataclass(frozen=True)
class Layout:
    """Writes lines of at most `width` columns. `paint` gives a piece of text its style."""

    paint: Callable[[str, Style], str] = lambda text, _: text
    width: int = 100
    in_full: bool = True  # or else long lists of words, cues and sentences are cut short

    def wrapped(self, text: str, lead: str = "", style: Style = "plain") -> list[str]:
        """Lines that start with `lead`, or as much space. Chinese and Japanese break between characters."""
        lines = wrap(
            text,
            self.width,
            initial_indent=lead,
            subsequent_indent=" " * width(lead),
            line_break="unicode" if width(text) > len(text) else "ascii",
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [self.paint(line, style) for line in lines]

    def sentence(self, opening: str, clauses: Sequence[Clause], lead: str) -> Iterator[str]:
        """A sentence with a line for each clause, and below it one for each of its hints."""
        indent = " " * len(lead)
        for number, (clause, hints) in enumerate(clauses, 1):
            ending = ":" if hints else "." if number == len(clauses) else ","
            yield from self.wrapped(f"{opening} {clause}{ending}", lead)
            for hint in hints:
                yield from self.wrapped(hint, f"{indent}  - ")
            opening, lead = "and", indent

    def heading(self, text: str) -> tuple[str, str]:
        return "", self.paint(text, "heading")

    def aside(self, *notes: str) -> str:
        """Notes in brackets, to end a line with."""
        return f"  {self.paint(f'({_listed(notes)})', 'aside')}" if any(notes) else ""

    def notes(self, indent: str, *notes: str) -> list[str]:
        """Notes on a line of their own."""
        return self.wrapped(_listed(notes), indent, "aside")


def _listed(notes: Sequence[str]) -> str:
    return "; ".join(filter(None, notes))


def place(line: int, file: str = "") -> str:
    return f"{file}:{line}" if file and line else f"line {line}" if line else file
