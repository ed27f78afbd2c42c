"""The English tagger of the analyser's version 1, kept so that format 1 rule files decide as they did.

It is a perceptron in two passes over a sentence of folded words. The second pass looks again at the close
calls, with the first pass's tags for their neighbours. Its weights are frozen, and nothing here may change.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rulewsd.text.pos_tagger import LABELS
from rulewsd.text.tokens import Memo, fold, shape

Codes = NDArray[np.uint32]

WEIGHTS = Path(__file__).with_name("english.version1.npz")
GAP = 3  # blank words on each side of a sentence, as many as the furthest offset
SLOT_BITS = 21  # features are hashed to this many bits
MULTIPLIER = np.uint32(0x9E3779B1)  # Knuth's multiplicative hash

# A feature joins attributes at offsets from the token. `seen` stands for the tags that the training text gave
# a word, and `listed` for those that WordNet allows it.
ATTRIBUTES = ("word", "shape", "start3", "end1", "end2", "end3", "end4", "seen", "listed", "tag")
FIRST_PASS = """word+0, seen+0, listed+0, end2+0 shape+0, end3+0, word-1, word+1, seen-1, seen+1, seen-2,
    seen+2, word-1 word+0, word+0 word+1"""
SECOND_PASS = f"""{FIRST_PASS}, tag-1 listed+0 tag+1, tag-2 tag-1 listed+0, listed+0 tag+1 tag+2,
    word-1 listed+0 tag+1, tag-2 word-1 listed+0, listed-1 listed+0, listed+0 listed+1, word-2 word-1,
    start3+0, end1+0 listed+0, end4+0, word-2, word+2, end3-1, end3+1, listed-1, listed+1, tag-1, tag+1,
    tag-2 tag-1, tag-1 tag+1, tag+1 tag+2, tag-3 tag-2 tag-1, tag-1 word+0, word+0 tag+1, tag-1 seen+0,
    seen+0 tag+1, tag-1 listed+0, listed+0 tag+1, word-1 listed+0, listed+0 word+1, tag-2 word-1,
    word-2 tag-1, word-1 tag+1, word+1 tag+2"""


@cache
def _array(name: str) -> NDArray[np.integer]:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return np.cumsum(arrays[name], dtype=np.uint32) if name.endswith("_steps") else arrays[name]


def _attributes(token: str) -> list[int]:
    """A code for each of `ATTRIBUTES`. The tag is that of a gap until it is decided."""
    word = fold(token)
    spelling = word.encode(errors="surrogatepass")
    code, classes = crc32(spelling), []
    for lexicon in ("seen", "listed"):
        codes = _array(f"{lexicon}_steps")
        at = codes.searchsorted(np.uint32(code)) % len(codes)
        classes.append(int(_array(lexicon)[at]) if codes[at] == code else 0)
    pieces = (spelling[:3], *(spelling[::-1][:length] for length in (1, 2, 3, 4)))
    form = 0 if word.isalpha() else crc32(shape(word).encode())
    return [code, form, *(int.from_bytes(piece, "little") for piece in pieces), *classes, len(LABELS)]


class _Pass:
    """One pass's features and weights."""

    def __init__(self, name: str, features: str) -> None:
        parts = sorted(map(str.split, features.split(",")), key=len, reverse=True)
        self._seeds = np.array([crc32(" ".join(feature).encode()) for feature in parts], np.uint32)
        # For the features' first, second and third parts, how far each lies from the token's row.
        self._places = [
            np.array(
                [int(p[n][-2:]) * len(ATTRIBUTES) + ATTRIBUTES.index(p[n][:-2]) for p in parts if n < len(p)]
            )
            for n in range(len(parts[0]))
        ]
        weights = _array(name).astype(np.int16)
        self._weights = np.vstack([np.zeros_like(weights[:1]), weights])
        self._rows = np.zeros(1 << SLOT_BITS, np.uint16)
        self._rows[_array(f"{name}_steps")] = np.arange(1, len(weights) + 1)

    def scores(self, table: Codes, tokens: NDArray[np.intp]) -> NDArray[np.int16]:
        """Each label's score for these rows of a table of attributes."""
        hashes = np.tile(self._seeds[:, None], len(tokens))
        for places in self._places:
            hashes[: len(places)] ^= table.take(places[:, None] + tokens * len(ATTRIBUTES))
            hashes[: len(places)] *= MULTIPLIER
        weights = self._weights.take(self._rows.take(hashes >> 32 - SLOT_BITS), axis=0)
        return np.asarray(weights.sum(axis=0, dtype=np.int16))


_rows = Memo[str, bytes](lambda token: np.array(_attributes(token), np.uint32).tobytes())
_FIRST, _SECOND = _Pass("first", FIRST_PASS), _Pass("second", SECOND_PASS)


def fill_tags(
    tokens: Sequence[str], tags: list[str], first: int, stop: int, sentence: tuple[int, int]
) -> None:
    """Fill in the blank tags of the whole sentence."""
    start, end = sentence
    rows = map(_rows.__getitem__, [*[""] * GAP, *tokens[start:end], *[""] * GAP])
    table = np.frombuffer(bytearray().join(rows), np.uint32).reshape(-1, len(ATTRIBUTES))
    real = np.arange(GAP, len(table) - GAP)
    scores = _FIRST.scores(table, real)
    table[real, -1] = scores.argmax(axis=1)
    scores.sort(axis=1)
    close = real[scores[:, -1] - scores[:, -2] < _array("safe_lead")]
    table[close, -1] = _SECOND.scores(table, close).argmax(axis=1)
    found = table[real, -1].tolist()
    tags[start:end] = [tag or LABELS[label] for tag, label in zip(tags[start:end], found, strict=True)]
