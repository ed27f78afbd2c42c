"""Finding the parts of a text that can hold a target, before anything is analysed.

Lemmatising every word of a corpus costs far more than looking for every form of a few lemmas.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rulewsd.text import Analyser, fold

APART = 600  # characters between two possible targets, from which their contexts seldom overlap

_ONLY_LETTERS = bytes(
    bytes([byte]).lower()[0] if bytes([byte]).isalpha() else ord(" ") for byte in range(256)
)
_HYPHENATION = re.compile(r"-[^\S\r\n]*[\r\n]\s*")
_OTHER_HYPHENS = str.maketrans("\u2010\u00ad", "--")


@dataclass(frozen=True)
class Prefilter:
    """Holds the runs of letters in which the first token of a target can end."""

    runs: frozenset[bytes]

    def stretches(self, text: str) -> list[tuple[int, int]]:
        """The offsets of the first and last possible target, for each group that stands `APART`."""
        joined, breaks = _HYPHENATION.subn("", text if text.isascii() else text.translate(_OTHER_HYPHENS))
        if breaks and not self.runs.isdisjoint(_blanked(joined).split()):
            return [(0, len(text))]
        if not (hits := self.runs.intersection((blanked := _blanked(text)).split())):
            return []
        # Folding may have moved the offsets, and markup hides a target from further off than any context.
        if len(blanked) != len(text) or "{{" in text or "[[" in text or ("<" in text and "=" in text):
            return [(0, len(text))]
        stretches: list[tuple[int, int]] = []
        for at in sorted(at for hit in hits for at in _offsets(hit, b" %b " % blanked)):
            is_near = stretches and at - stretches[-1][1] < APART
            stretches.append((stretches.pop()[0] if is_near else at, at))
        return stretches


def prefilter_for(first_tokens: Collection[str], analyser: Analyser) -> Prefilter | None:
    """A prefilter for targets whose first word or lemma is among these, if one can be made."""
    if not all(map(str.isascii, first_tokens)) or (forms := analyser.forms(*first_tokens)) is None:
        return None
    runs = [_blanked(spelling).split() for spelling in {*first_tokens, *forms}]
    if not all(runs):
        return None  # a target starts with punctuation or a number
    # The run of "do" in "don't" takes in the n.
    return Prefilter(frozenset(own[-1] + tail for own in runs for tail in (b"", b"n")))


def widened(text: str, first: int, last: int, margin: int) -> tuple[int, int]:
    """The span from `margin` words before one offset to as many after the word at another."""
    before, after = text[:first].rsplit(maxsplit=margin + 1), text[last:].split(maxsplit=margin + 1)
    start = len(before[0]) if len(before) > margin + 1 else 0
    return start, len(text) - len(after[-1]) if len(after) > margin + 1 else len(text)


def _blanked(text: str) -> bytes:
    """The folded text, with a space for all but ASCII letters."""
    return (text if text.isascii() else fold(text)).encode("ascii", "replace").translate(_ONLY_LETTERS)


def _offsets(run: bytes, padded: bytes) -> Iterator[int]:
    return (found.start() for found in re.finditer(b" %b(?= )" % run, padded))
