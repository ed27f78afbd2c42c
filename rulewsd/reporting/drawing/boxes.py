"""What a picture says, before it is laid out: questions, each with a yes and a no, that end in answers."""

from collections.abc import Callable
from dataclasses import dataclass

from rulewsd.rules.model import Otherwise, Rule

MOST_VALUES = 4  # of a set, in a box
MOST_IN_HINT = 40  # and in the hint that shows under the pointer

Link = Callable[[Rule | Otherwise], str | None]


@dataclass(frozen=True)
class Answer:
    """A leaf. One that is `cut` stands for a part that was left out."""

    heading: str
    notes: tuple[str, ...] = ()
    colour: str | None = None
    purity: float = 1.0  # the share of its cases that have its sense
    hint: str = ""
    href: str | None = None
    cut: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    yes: "Box"
    no: "Box"
    hint: str = ""
    href: str | None = None


Box = Question | Answer
