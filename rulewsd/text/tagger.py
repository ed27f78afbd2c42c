"""English parts of speech: two passes of a perceptron, each over many tokens at once.

No decision waits for the one before it. The first pass looks at a window of words; the second looks again at
the close calls, with the first pass's tags for their neighbours. Only folded words are seen, so letter case
changes no tag. scripts/train_tagger.py makes the weights.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rulewsd.text.passage import TAGS
from rulewsd.text.tokens import shape

Codes = NDArray[np.uint32]
Places = NDArray[np.intp]
Columns = dict[str, Codes]  # for each attribute, a code for each token

LABELS = tuple(tag for tag in TAGS if tag != "X")
GAP = ("",) * 3  # between sentences; as wide as the furthest offset, so that none sees another
SLOT_BITS = 21  # features are hashed to this many bits, which leaves few to collide
BATCH = 8192  # tokens whose scores fit in the processor's cache

# A feature joins attributes at offsets from the token. `seen` stands for the tags that the training text gave
# a word, and `listed` for those that WordNet allows it.
FIRST_PASS = (
    *("word+0", "seen+0", "listed+0", "end2+0 shape+0", "end3+0", "word-1", "word+1"),
    *("seen-1", "seen+1", "seen-2", "seen+2", "word-1 word+0", "word+0 word+1"),
)
SECOND_PASS = (
    *FIRST_PASS,
    *("tag-1 listed+0 tag+1", "tag-2 tag-1 listed+0", "listed+0 tag+1 tag+2", "word-1 listed+0 tag+1"),
    *("tag-2 word-1 listed+0", "listed-1 listed+0", "listed+0 listed+1", "word-2 word-1"),
    *(
        "start3+0",
        "end1+0 listed+0",
        "end4+0",
        "word-2",
        "word+2",
        "end3-1",
        "end3+1",
        "listed-1",
        "listed+1",
    ),
    *("tag-1", "tag+1", "tag-2 tag-1", "tag-1 tag+1", "tag+1 tag+2", "tag-3 tag-2 tag-1"),
    *("tag-1 word+0", "word+0 tag+1", "tag-1 seen+0", "seen+0 tag+1", "tag-1 listed+0", "listed+0 tag+1"),
    *("word-1 listed+0", "listed+0 word+1", "tag-2 word-1", "word-2 tag-1", "word-1 tag+1", "word+1 tag+2"),
)


def code(text: str) -> int:
    """A hash that, unlike Python's, is the same in every process."""
    return crc32(text.encode(errors="surrogatepass"))


def _spellings(words: Collection[str]) -> Columns:
    """Codes for each word, its shape, and its first and last few bytes."""
    encoded = [word.encode(errors="surrogatepass") for word in words]
    starts = np.array(encoded, "S4").view("<u4")
    ends = np.array([word[::-1] for word in encoded], "S4").view("<u4")
    return {
        "word": np.array(list(map(crc32, encoded)), np.uint32),
        "shape": np.array([0 if word.isalpha() else code(shape(word)) for word in words], np.uint32),
        "start3": starts & 0xFFFFFF,
        **{f"end{length}": ends & np.uint32(256**length - 1) for length in (1, 2, 3, 4)},
    }


def in_a_row(sentences: Iterable[Sequence[str]]) -> list[str]:
    """The sentences' items in one list, with a gap before and after each sentence."""
    row = list(GAP)
    for sentence in sentences:
        row += sentence
        row += GAP
    return row


@dataclass(frozen=True)
class Lexicon:
    """The classes of words, by the words' sorted codes. An unknown word is of class 0."""

    codes: Codes
    classes: NDArray[np.uint16]

    def look_up(self, codes: Codes) -> Codes:
        at = self.codes.searchsorted(codes) % len(self.codes)
        return np.where(self.codes[at] == codes, self.classes[at], 0).astype(np.uint32)


def describe(words: Sequence[str], seen: Lexicon, listed: Lexicon) -> Columns:
    """Each token's attributes, worked out once for each distinct word."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    by_word = _spellings(numbers)
    by_word |= {"seen": seen.look_up(by_word["word"]), "listed": listed.look_up(by_word["word"])}
    tokens = np.fromiter(map(numbers.__getitem__, words), np.intp, len(words))
    return {attribute: column.take(tokens) for attribute, column in by_word.items()}


def slots(features: Sequence[str], columns: Columns, tokens: Places) -> Iterator[Codes]:
    """For each feature, the hash of its value at each of these tokens."""
    parts = {part: part[:-2] for part in chain.from_iterable(map(str.split, features))}
    values = {part: columns[attribute].take(tokens + int(part[-2:])) for part, attribute in parts.items()}
    for feature in features:
        mixed = np.full(len(tokens), code(feature), np.uint32)
        for part in feature.split():
            mixed ^= values[part]
            mixed *= 0x9E3779B1  # Knuth's multiplicative hash: the top bits depend on all the others
        mixed >>= 32 - SLOT_BITS
        yield mixed


class Perceptron:
    """A row of weights, one for each label, for each slot that has any."""

    def __init__(self, features: Sequence[str], used: Codes, weights: NDArray[np.int8]) -> None:
        self.features = features
        self._weights = np.vstack([np.zeros_like(weights[:1]), weights]).astype(np.int16)
        self._rows = np.zeros(1 << SLOT_BITS, np.uint16)
        self._rows[used] = np.arange(1, len(used) + 1)

    def decide(self, columns: Columns, tokens: Places) -> tuple[Codes, NDArray[np.int16]]:
        """Each token's best label (the first of equals), and its lead over the next best."""
        labels, leads = np.empty(len(tokens), np.uint32), np.empty(len(tokens), np.int16)
        for start in range(0, len(tokens), BATCH):
            batch = slice(start, start + BATCH)
            scores = np.zeros((len(tokens[batch]), len(LABELS)), np.int16)
            for slot in slots(self.features, columns, tokens[batch]):
                scores += self._weights.take(self._rows.take(slot), axis=0)
            each, best = np.arange(len(scores)), scores.argmax(axis=1)
            labels[batch], leads[batch] = best, scores[each, best]
            scores[each, best] = np.iinfo(np.int16).min
            leads[batch] -= scores[each, scores.argmax(axis=1)]
        return labels, leads


def tag_column(length: int, tokens: Places, labels: Codes) -> Codes:
    """The labels as an attribute, in which the gaps have a value of their own."""
    column = np.full(length, len(LABELS), np.uint32)
    column[tokens] = labels
    return column


@dataclass(frozen=True)
class Tagger:
    seen: Lexicon
    listed: Lexicon
    first: Perceptron
    second: Perceptron
    safe_lead: int  # the first pass's word is final where it leads by this much

    @classmethod
    def from_arrays(cls, arrays: "dict[str, NDArray[np.generic]] | np.lib.npyio.NpzFile") -> "Tagger":
        def sorted_codes(name: str) -> Codes:
            return np.cumsum(arrays[f"{name}_steps"], dtype=np.uint32)  # the steps compress well

        return cls(
            Lexicon(sorted_codes("seen"), arrays["seen"].astype(np.uint16)),
            Lexicon(sorted_codes("listed"), arrays["listed"].astype(np.uint16)),
            Perceptron(FIRST_PASS, sorted_codes("first"), arrays["first"].astype(np.int8)),
            Perceptron(SECOND_PASS, sorted_codes("second"), arrays["second"].astype(np.int8)),
            int(arrays["safe_lead"]),
        )

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """The tags of sentences of folded words."""
        words = in_a_row(sentences)
        columns = describe(words, self.seen, self.listed)
        tokens = np.flatnonzero(columns["word"] != code(GAP[0]))
        labels, leads = self.first.decide(columns, tokens)
        columns["tag"] = tag_column(len(words), tokens, labels)
        close = tokens[leads < self.safe_lead]
        columns["tag"][close] = self.second.decide(columns, close)[0]

        tags = np.array([*LABELS, "X"], object).take(columns["tag"]).tolist()
        tagged, start = [], len(GAP)
        for sentence in sentences:
            tagged.append(tags[start : start + len(sentence)])
            start += len(sentence) + len(GAP)
        return tagged


@cache
def english_tagger() -> Tagger:
    with files("rulewsd.text").joinpath("english.npz").open("rb") as file:
        return Tagger.from_arrays(np.load(file, allow_pickle=False))
