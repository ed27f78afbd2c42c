"""A stretch of text as tokens, and the analysis that may come with it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rulewsd.errors import error
from rulewsd.text.sentences import sentence_starts
from rulewsd.text.tokens import cut, fold_token, offsets

# The parts of speech of Universal Dependencies.
TAGS = (
    *("NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "ADP", "DET", "PRON", "NUM"),
    *("CCONJ", "SCONJ", "PART", "INTJ", "SYM", "PUNCT", "X"),
)
UNTAGGED = ""  # the tag of a token that nobody has asked about yet


@dataclass(frozen=True)
class Parse:
    """For each token, the position of its head in the passage (-1 for a root) and its relation to it."""

    heads: list[int]
    relations: list[str]


@dataclass(frozen=True)
class Annotation:
    """Analysis that came with the input. What is left out, or is "" for a token, the analyser works out.

    `heads` and `sentence_starts` are positions of tokens, counted from 0 through the whole text.
    """

    starts: Sequence[int]
    ends: Sequence[int]
    lemmas: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    heads: Sequence[int] | None = None
    relations: Sequence[str] | None = None
    sentence_starts: Sequence[int] | None = None

    def __post_init__(self) -> None:
        for name in ("ends", "lemmas", "tags", "heads", "relations"):
            column = getattr(self, name)
            if column is not None and len(column) != len(self.starts):
                raise error(f"{len(self.starts)} tokens came with {len(column)} {name}", "give one a token")


class Passage:
    """A paragraph or a record's text. Each list has an item for each token."""

    def __init__(self, text: str, lemma: Callable[[str], str], annotation: Annotation | None = None) -> None:
        self.text = text
        self.parse: Parse | None = None
        self._lemma = lemma
        if annotation is None:
            parts = cut(text)
            self.starts, self.ends = offsets(parts)
            self._tokens = parts[1::2]
        else:
            self.starts, self.ends = list(annotation.starts), list(annotation.ends)
            self._tokens = [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        self.words = list(map(fold_token, self._tokens))
        self.tags = [UNTAGGED] * len(self.words)
        if annotation is not None:
            self._keep(annotation)

    def _keep(self, given: Annotation) -> None:
        if given.lemmas is not None:
            pairs = zip(given.lemmas, self._tokens, strict=True)
            self.lemmas = [fold_token(lemma) or self._lemma(token) for lemma, token in pairs]
        if given.tags is not None:
            self.tags = list(given.tags)
        if given.heads is not None and given.relations is not None:
            self.parse = Parse(list(given.heads), list(given.relations))
        if given.sentence_starts is not None:
            self.sentence_starts = sorted({0, *given.sentence_starts})

    @cached_property
    def lemmas(self) -> list[str]:
        return list(map(self._lemma, self._tokens))

    @cached_property
    def sentence_starts(self) -> list[int]:
        return sentence_starts(self.text, self.words, self.starts, self.ends)

    def sentence(self, token: int) -> tuple[int, int]:
        """The half-open range of the tokens in this token's sentence."""
        firsts = self.sentence_starts
        following = bisect_right(firsts, token)
        return firsts[following - 1], firsts[following] if following < len(firsts) else len(self.words)

    def sentences(self, first: int, stop: int) -> tuple[int, int]:
        """Likewise for a run of tokens. One such as "p.o." may hold what looks like a sentence's end."""
        start, end = self.sentence(first)
        return start, end if stop <= end else self.sentence(stop - 1)[1]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The half-open range of the tokens that these characters touch; empty if they touch none."""
        first = bisect_right(self.ends, start)
        return first, bisect_left(self.starts, end) if start < end else first
