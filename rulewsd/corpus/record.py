"""Records and running text, as the readers give them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from rulewsd.errors import Diagnostic

if TYPE_CHECKING:
    from rulewsd.document import Backgrounds
    from rulewsd.text import Annotation

Anchors = Sequence[tuple[int, int]]  # a place in a text without marks, and the same place in its source

SENSEVAL_ITEM = "senseval_item"  # the field that holds the name of a record's <lexelt>, such as bank.n
SENSE_KEY = re.compile(r"[^%\s]+%[1-5]:\d\d:\d\d:[^:]*:\d*")
_BY_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_TAGS = {
    "NOUN": "N NOUN PROPN NN NNS NNP NNPS",
    "VERB": "V VERB AUX VB VBD VBG VBN VBP VBZ",
    "ADJ": "A S J ADJ ADJECTIVE JJ JJR JJS",
    "ADV": "R ADV ADVERB RB RBR RBS",
}
_BY_TAG = {tag: pos for pos, tags in _TAGS.items() for tag in tags.split()}


@dataclass(slots=True, unsafe_hash=True)  # a frozen class takes six times as long to make
class Record:
    """One occurrence of a word in a text. Offsets count characters.

    A record is a value: change a copy, with `dataclasses.replace`.
    """

    word: str
    text: str
    start: int
    end: int
    senses: tuple[str, ...] = ()  # all are right; empty when unlabelled
    id: str | None = None
    pos: str | None = None  # NOUN, VERB, ADJ or ADV, only where the senses are split by it
    document: str | None = None  # for cutting folds
    annotation: Annotation | None = field(default=None, hash=False)
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False)  # the input's own, to write back
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    columns: Mapping[str, str] | None = field(default=None, compare=False)  # which of `fields` held what
    section: str | None = None  # the heading that the text stands under
    guess: bool = False  # whether a tagger gave the senses, and no person has confirmed them

    @property
    def gold(self) -> tuple[str, ...]:
        """The senses to score against: none where they are only a guess."""
        return () if self.guess else self.senses

    @property
    def form(self) -> str:
        """The target as it stands in the text."""
        return self.text[self.start : self.end]

    def __reduce__(self) -> tuple[object, ...]:
        """Workers are sent records by the hundred thousand, and a dataclass's own way is slower by far."""
        return Record, _values(self)


_values = attrgetter(*Record.__match_args__)


@dataclass(frozen=True)
class Corpus:
    """Records, and the warnings and notes that reading them gave."""

    records: list[Record]
    notes: list[Diagnostic] = field(default_factory=list)


@dataclass(slots=True)
class Segment:
    """A paragraph, a part of a very long one, or a CoNLL-U sentence, in which to find the targets.

    Analyse all of `text`, but tag only the targets that start in `text[start:stop]`; the rest is context.
    """

    text: str
    start: int
    stop: int
    source: str = ""  # the file's name
    offset: int = 0  # of the text in the source
    marked: tuple[Record, ...] = ()  # occurrences that came with a sense; decide these as records
    annotation: Annotation | None = None
    anchors: Anchors = ((0, 0),)
    id: str | None = None  # of a CoNLL-U sentence,
    lines: tuple[str, ...] = ()  # and its lines as they came
    backgrounds: Backgrounds = ()  # what its document has said so far


def part_of_speech(tag: str) -> str | None:
    """NOUN, VERB, ADJ or ADV for a tag of WordNet, Universal Dependencies or the Penn Treebank."""
    return _BY_TAG.get(tag.strip().upper())


def part_of_speech_of(sense_key: str) -> str | None:
    return _BY_TYPE.get(sense_key.partition("%")[2][:1])
