"""Finding the parts of a text that can hold a target, before anything is analysed.

Lemmatising every word of a corpus costs far more than looking for every form of a few lemmas.
"""

import re
from collections.abc import Collection
from itertools import groupby

from rulewsd.text import Analyser, fold

APART = 600  # characters between two possible targets, from which their contexts seldom overlap

_ONLY_LETTERS = bytes(
    bytes([byte]).lower()[0] if bytes([byte]).isalpha() else ord(" ") for byte in range(256)
)
_HYPHENATION = re.compile(r"-[^\S\r\n]*[\r\n]\s*")
_OTHER_HYPHENS = str.maketrans("\u2010\u00ad", "--")


class Prefilter:
    """Looks for the runs of letters in which the first token of a target can end."""

    def __init__(self, runs: Collection[bytes]) -> None:
        # The run of "do" in "don't" takes in the n.
        self._pattern = re.compile(b" %bn?(?= )" % _any_of(sorted(runs)))

    def stretches(self, text: str) -> list[tuple[int, int]]:
        """The offsets of the first and last possible target, for each group that stands `APART`."""
        joined, breaks = _HYPHENATION.subn("", text if text.isascii() else text.translate(_OTHER_HYPHENS))
        if breaks and self._pattern.search(_blanked(joined)):
            return [(0, len(text))]
        blanked = _blanked(text)
        if not (offsets := [found.start() for found in self._pattern.finditer(blanked)]):
            return []
        # Folding may have moved the offsets, and markup hides a target from further off than any context.
        if len(blanked) != len(text) + 2 or "{{" in text or "[[" in text or ("<" in text and "=" in text):
            return [(0, len(text))]
        stretches: list[tuple[int, int]] = []
        for at in offsets:
            is_near = stretches and at - stretches[-1][1] < APART
            stretches.append((stretches.pop()[0] if is_near else at, at))
        return stretches


def prefilter_for(first_tokens: Collection[str], analyser: Analyser) -> Prefilter | None:
    """A prefilter for targets whose first word or lemma is among these, if one can be made."""
    if not all(map(str.isascii, first_tokens)) or (forms := analyser.forms(*first_tokens)) is None:
        return None
    runs = [_blanked(spelling).split() for spelling in {*first_tokens, *forms}]
    # A target that starts with punctuation or a number has no run.
    return Prefilter({own[-1] for own in runs}) if all(runs) else None


def widened(text: str, first: int, last: int, margin: int) -> tuple[int, int]:
    """The span from `margin` words before one offset to as many after the word at another."""
    before, after = text[:first].rsplit(maxsplit=margin + 1), text[last:].split(maxsplit=margin + 1)
    start = len(before[0]) if len(before) > margin + 1 else 0
    return start, len(text) - len(after[-1]) if len(after) > margin + 1 else len(text)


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
