"""Running text as a stream of paragraphs, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulewsd.text.passage import Passage

DEFAULT_REACH = 50  # tokens of context on each side of a target
LONGEST_PIECE = 1 << 16  # characters; a longer paragraph comes in overlapping pieces
SPARE_TOKENS = 30  # of margin beyond the reach: for a long target, and the context of the context's tags
ROOM_PER_TOKEN = 20  # characters; ample for most text

_LINE_END = r"(?:\r\n|\n|\r(?=[^\n]))"  # a \r at the end of a chunk may be half of a \r\n
_LINE = re.compile(_LINE_END)
_BLANK_LINE = re.compile(rf"{_LINE_END}[^\S\r\n]*{_LINE_END}")
_PLAIN_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")  # the same in text with no \r, and found five times as fast


class Piece(NamedTuple):
    """A paragraph with the blank line that ends it, or a part of a very long one.

    Analyse all of `text`, but deal only with the words that start in `text[start:stop]`, the piece's own
    text. What lies outside is context that the neighbouring pieces own; a whole paragraph has none.
    Joined, the pieces' own texts are the source.
    """

    text: str
    offset: int  # of `text[0]` in the source, in characters
    start: int
    stop: int


def paragraphs(chunks: Iterable[str], by_line: bool = False, reach: int = DEFAULT_REACH) -> Iterator[Piece]:
    """Cut text after each blank line, or each line. How the text is divided into chunks makes no difference.

    Wherever a long paragraph is cut, each word keeps `reach` tokens of context on both sides.
    """
    margin = reach + SPARE_TOKENS
    longest = max(LONGEST_PIECE, 8 * margin * ROOM_PER_TOKEN)
    held, offset, start = "", 0, 0  # the text not yet passed on, its place, and the length of its margin
    for chunk in chunks:
        searched = len(held.rstrip())  # a boundary that this chunk completes starts in the trailing space
        held, at = held + chunk, 0
        boundary = _LINE if by_line else _BLANK_LINE if "\r" in held else _PLAIN_BLANK_LINE
        while True:
            if found := boundary.search(held, max(searched, at + start), at + longest):
                text = held[at : found.end()]
                stop = resume = len(text)
            elif len(held) - at > longest:
                text = held[at : at + longest]
                resume, stop = _overlap(text, start, margin)
            else:
                break
            yield Piece(text, offset, start, stop)
            at, offset, start = at + resume, offset + resume, stop - resume
        held = held[at:]
    if held:
        yield Piece(held, offset, start, len(held))


def _overlap(text: str, start: int, margin: int) -> tuple[int, int]:
    """The offsets at which the next piece's context and its own text begin.

    Both are at the start of a token, and the second is at the start of a sentence where that is possible.
    """
    # Tokenising from a space gives the true tokens, so the end of the text is mostly enough to look at.
    for skipped in (max(0, text.rfind(" ", 0, -3 * margin * ROOM_PER_TOKEN)), 0):
        tail = Passage(text[skipped:], lemma=str)
        last = len(tail.starts) - margin
        for first_owned in (tail.sentence(last)[0], last) if last >= margin else ():
            if first_owned >= margin and skipped + tail.starts[first_owned] > start:
                return skipped + tail.starts[first_owned - margin], skipped + tail.starts[first_owned]
    # Almost nothing but spaces: context does not reach across, but no token is cut in two.
    stop = tail.starts[-1] if tail.starts and tail.starts[-1] > start else len(text)
    return stop, stop
