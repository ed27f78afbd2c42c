"""English parts of speech, from a greedy left-to-right logistic regression.

A token is tagged in up to three steps, each slower than the last. Many words have only one tag. Others are
settled by their own features and the tag before them, and that result is remembered. The close calls add the
features of two words on each side. A tag thus depends only on the tokens back to the nearest two that have
one tag, and is the same whichever tokens were asked about first.

scripts/build_english.py makes the weights.
"""

import gzip
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from struct import Struct, iter_unpack
from typing import NamedTuple

from rulewsd.text.english import BASE_CLASSES, PLURAL, PRESENT, LexiconEntry, look_up
from rulewsd.text.tokens import Memo, fold, shape

WEIGHTS = Path(__file__).with_name("english.weights")

# The parts of speech of Universal Dependencies.
TAGS = (
    *("NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "ADP", "DET", "PRON", "NUM"),
    *("CCONJ", "SCONJ", "PART", "INTJ", "SYM", "PUNCT", "X"),
)
LABELS = TAGS[:-1]  # the tagger never says X
# A word's usage in the lexicon is a letter for each of its tags, the commonest first, and then these marks.
LETTERS = dict(zip(LABELS, "nNvxarpdoqcstiy.", strict=True))
ALWAYS = "!"  # it was frequent and had no other tag
OFTEN_NAME, SOMETIMES_NAME = "+", "-"  # PROPN has no letter there, since letter case decides it
NAMEABLE = frozenset({"NOUN", "VERB", "ADJ", "ADV", "NUM", "INTJ"})  # with a capital, these may be names

_BY_LETTER = {letter + ALWAYS: tag for tag, letter in LETTERS.items()}
_CASES = {"lower": "l", "capitalised": "C", "upper": "U", "mixed": "M", "number": "0", "alphanumeric": "9"}
# A feature's weights for all the labels are packed into one integer, so one addition scores them all.
_SCORES = Struct(f"<{len(LABELS)}H")
SCALE = 8  # the weights are log odds, multiplied by this and rounded
SAFE_LEAD, SAFE_LEAD_OF_HOMOGRAPH = 3, 7
Table = dict[str, int]  # a feature's packed weights, by its value


class Word(NamedTuple):
    """What the features read of a token."""

    word: str
    case: str
    usage: str
    classes: str
    certain: str  # its tag, if it needs no decision


EDGE = Word("", "#", "#", "#", "")  # beyond either end of the sentence


def describe(token: str, entry: LexiconEntry) -> Word:
    word, case = fold(token), _CASES.get(shape(token), ".")
    if case == "0":
        return Word("0", case, "", "", "NUM")
    certain = _BY_LETTER.get(entry.usage[:2], "")
    may_be_name = case not in "l." and (certain in NAMEABLE or SOMETIMES_NAME in entry.usage)
    if may_be_name or (certain in NAMEABLE and is_homograph(entry.classes)):
        certain = ""
    return Word(word, case, entry.usage, entry.classes, certain)


def is_homograph(classes: str) -> bool:
    """Whether a word can be a verb and also a noun or an adjective, however rare one of these uses is."""
    noun, verb, adjective, _ = (letter in classes for letter in BASE_CLASSES.values())
    return (verb and (noun or adjective)) or (PLURAL in classes and PRESENT in classes)


def safe_lead(word: Word) -> int:
    """The lead, in log odds, at which a word's own features settle its tag. Homographs need more."""
    return SAFE_LEAD_OF_HOMOGRAPH if is_homograph(word.classes) else SAFE_LEAD


def own_features(this: Word, tag: str) -> tuple[str, ...]:
    """The values of the features of a word and the tag before it."""
    word, case, usage, classes, _ = this
    return (
        *(word, case + usage, case + classes, case + word[-3:], word[-2:]),
        *(tag + case, tag + word, tag + usage, tag + classes),
    )


def context_features(window: Iterable[Word], far_tag: str, tag: str) -> tuple[str, ...]:
    """The values of the other features, for the middle word of five and the two tags before it."""
    far_left, left, (word, case, usage, classes, _), right, far_right = window
    return (
        word,
        tag + usage,
        left.word,
        right.word,
        right.classes,
        far_tag + tag,
        f"{tag} {classes} {right.usage[:1]}",
        f"{usage} {right.usage}",
        f"{right.usage} {far_right.usage[:1]}",
        f"{far_left.word} {left.word}",
        f"{left.word} {word}",
        f"{word} {right.word}",
        f"{left.word} {classes}",
        f"{classes} {right.word}",
        f"{tag} {right.word}",
        f"{far_left.case}{left.case}{case}{right.case}{far_right.case}",
        f"{left.case}{case}{right.case}{usage}",
    )


@cache
def _weights() -> tuple[list[Table], list[Table]]:
    """The tables of the word's own features, and those of the context's.

    The file has a line for each feature, with tabs between its values; a blank line; and then the
    weights of those values in order, less the lowest of each so that none is negative.
    """
    text, _, packed = gzip.decompress(WEIGHTS.read_bytes()).partition(b"\n\n")
    rows = (int.from_bytes(row, "little") for (row,) in iter_unpack(f"{_SCORES.size}s", packed))
    tables = [dict(zip(line.split("\t"), rows, strict=False)) for line in text.decode().split("\n")]
    own = len(own_features(EDGE, ""))
    return tables[:own], tables[own:]


def _unpacked(total: int) -> tuple[int, ...]:
    return _SCORES.unpack(total.to_bytes(_SCORES.size, "little"))


class PosTagger:
    """Tags English tokens. The weights are read when they are first needed."""

    def __init__(self) -> None:
        self._words = Memo(lambda token: describe(token, look_up(fold(token))) if token else EDGE)
        self._after = Memo(lambda tag: Memo(partial(self._by_own_features, tag)))

    def _by_own_features(self, tag: str, token: str) -> str | int:
        """The token's tag after this tag; or, for a close call, its packed scores so far."""
        word = self._words[token]
        if word.certain:
            return word.certain
        total: int = sum(filter(None, map(dict.get, _weights()[0], own_features(word, tag))))
        scores = _unpacked(total)
        second, best = sorted(scores)[-2:]
        return LABELS[scores.index(best)] if best - second >= SCALE * safe_lead(word) else total

    def fill(
        self, tokens: Sequence[str], tags: list[str], first: int, stop: int, sentence: tuple[int, int]
    ) -> None:
        """Fill in the blank tags from `first` up to `stop`, and those before them that they depend on."""
        (start, end), after, described = sentence, self._after, self._words.__getitem__
        if stop - first == 1 and (certain := described(tokens[first]).certain):
            tags[first] = tags[first] or certain
            return
        at = first
        while at > start and at > first - 2:
            at -= 1
            tags[at] = tags[at] or described(tokens[at]).certain
            if not tags[at]:
                first = at
        tag = tags[first - 1] if first > start else ""
        for at in range(first, stop):
            found = tags[at] or after[tag][tokens[at]]
            if isinstance(found, int):
                if start + 2 <= at < end - 2:
                    window = tokens[at - 2 : at + 3]
                else:
                    window = [tokens[i] if start <= i < end else "" for i in range(at - 2, at + 3)]
                values = context_features(
                    map(described, window), tags[at - 2] if at - 2 >= start else "", tag
                )
                scores = _unpacked(sum(filter(None, map(dict.get, _weights()[1], values)), found))
                found = LABELS[scores.index(max(scores))]
            tags[at] = tag = found
