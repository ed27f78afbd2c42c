"""Finding the parts of a text that can hold a target, so that the rest is never analysed.

Lemmatising every word of a corpus costs far more than looking for every form of a few lemmas.
"""

import re
from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from rulewsd.interpreter.finder import Finder
from rulewsd.interpreter.lexicon import Span
from rulewsd.text import Passage, fold
from rulewsd.text.stream import SPARE_TOKENS

APART = 600  # characters between two possible targets, from which their contexts seldom overlap
EDGE = 5  # tokens; whether a sentence ends depends on fewer than these on each side
LONGEST_SENTENCE = 200  # tokens on each side of a target, so that text with no full stops gives short records

_ONLY_LETTERS = bytes(
    bytes([byte]).lower()[0] if bytes([byte]).isalpha() else ord(" ") for byte in range(256)
)
_HYPHENATION = re.compile(r"-[^\S\r\n]*[\r\n]\s*")
_OTHER_HYPHENS = str.maketrans("\u2010\u00ad", "--")


class Excerpt(NamedTuple):
    """A part of a text, analysed, with the targets in it."""

    passage: Passage
    origin: int  # where it starts in the text
    spans: list[Span]


class Prefilter:
    """Looks for the runs of letters in which the first token of a target can end."""

    def __init__(self, runs: Collection[bytes], finder: Finder, reach: int) -> None:
        self._finder, self._reach = finder, reach
        # The run of "do" in "don't" takes in the n.
        self._pattern = re.compile(b" %bn?(?= )" % _any_of(sorted(runs)))

    def excerpts(self, text: str) -> list[Excerpt]:
        """All the text's targets, with so much context that each reads as it does in the whole."""
        return [self._excerpt(text, first, last) for first, last in self._groups(text)]

    def _groups(self, text: str) -> list[tuple[int, int]]:
        """The offsets of the first and last possible target, for each group that stands `APART`."""
        joined, breaks = _HYPHENATION.subn("", text if text.isascii() else text.translate(_OTHER_HYPHENS))
        if breaks and self._pattern.search(_blanked(joined)):
            return [(0, len(text))]
        groups: list[tuple[int, int]] = []
        for at in map(re.Match.start, self._pattern.finditer(blanked := _blanked(text))):
            is_near = groups and at - groups[-1][1] < APART
            groups.append((groups.pop()[0] if is_near else at, at))
        # Folding may have moved the offsets, and markup hides a target from further off than any context.
        if groups and (
            len(blanked) != len(text) + 2 or "{{" in text or "[[" in text or ("<" in text and "=" in text)
        ):
            return [(0, len(text))]
        return groups

    def _excerpt(self, text: str, first: int, last: int) -> Excerpt:
        """The targets of one group. The margin of words grows until it holds their sentences."""
        own, margin = range(first - APART // 2, last + APART // 2), max(self._reach, SPARE_TOKENS)
        while True:
            before, after = text[:first].rsplit(maxsplit=margin + 1), text[last:].split(maxsplit=margin + 1)
            start = len(before[0]) if len(before) > margin + 1 else 0
            end = len(text) - len(after[-1]) if len(after) > margin + 1 else len(text)
            passage = self._finder.analyser.analyse(text[start:end])
            spans = [one for one in self._finder.find(passage) if start + passage.starts[one[0]] in own]
            left, right = self._needed(passage, spans[0][0], spans[-1][1]) if spans else (0, 0)
            if (left >= 0 or start == 0) and (right <= len(passage.words) or end == len(text)):
                return Excerpt(passage, start, spans)
            margin *= 4

    def _needed(self, passage: Passage, first: int, stop: int) -> tuple[int, int]:
        """The range of tokens that the contexts and sentences of these depend on."""
        start, end = passage.sentences(first, stop, LONGEST_SENTENCE)
        return min(start - EDGE, first - self._reach), max(end + EDGE, stop + self._reach)


def prefilter_for(finder: Finder, reach: int) -> Prefilter | None:
    """None if the targets are everywhere, or if their forms cannot be listed as runs of ASCII letters."""
    tokens = finder.lexicon.first_tokens()
    if (
        finder.all_words
        or not all(map(str.isascii, tokens))
        or (forms := finder.analyser.forms(*tokens)) is None
    ):
        return None
    runs = [_blanked(spelling).split() for spelling in {*tokens, *forms}]
    return Prefilter({own[-1] for own in runs}, finder, reach) if all(runs) else None


def _blanked(text: str) -> bytes:
    """The folded text with a space at each end, and a space for all but ASCII letters."""
    return f" {text if text.isascii() else fold(text)} ".encode("ascii", "replace").translate(_ONLY_LETTERS)


def _any_of(words: list[bytes]) -> bytes:
    """A pattern for these sorted words that reads each letter once.

    >>> _any_of([b"go", b"goes", b"went"])
    b'(?:g(?:o(?:|es))|went)'
    """
    if len(words) == 1:
        return words[0]
    groups = groupby(words, key=lambda word: word[:1])
    return b"(?:%b)" % b"|".join(first + _any_of([word[1:] for word in same]) for first, same in groups)
