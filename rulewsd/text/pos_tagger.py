"""English parts of speech, from a greedy left-to-right logistic regression.

A token is tagged in up to three steps, each slower than the last. Many words have only one tag. Others are
settled by their own features and the tag before them, and that result is remembered. The close calls add the
features of two words on each side. A tag thus depends only on the tokens back to the nearest two that have
one tag, and is the same whichever tokens were asked about first.

scripts/build_english.py makes the weights.
"""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from struct import Struct, iter_unpack

from rulewsd.text.english import BASE_CLASSES, PLURAL, PRESENT, LexiconEntry, look_up
from rulewsd.text.tokens import Memo, fold, shape, shared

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
Weights = dict[str, int]  # a feature's packed weights, by its value


@dataclass(slots=True)
class Word:
    """What the features read of a token."""

    word: str
    case: str
    usage: str
    classes: str
    certain: str  # its tag, if it needs no decision
    after: dict[str, str | int] = field(default_factory=dict)  # `_by_own_features`, by the tag before it


EDGE = Word("", "#", "#", "#", "")  # beyond either end of the sentence
NUMBER = Word("0", "0", "", "", "NUM")


def describe(token: str, entry: LexiconEntry) -> Word:
    case = _CASES.get(shape(token), ".")
    if case == "0":
        return NUMBER
    certain = _BY_LETTER.get(entry.usage[:2], "")
    may_be_name = case not in "l." and (certain in NAMEABLE or SOMETIMES_NAME in entry.usage)
    if may_be_name or (certain in NAMEABLE and is_homograph(entry.classes)):
        certain = ""
    word, usage, classes = shared([fold(token), entry.usage, entry.classes])
    return Word(word, case, usage, classes, certain)


def is_homograph(classes: str) -> bool:
    """Whether a word can be a verb and also a noun or an adjective, however rare one of these uses is."""
    noun, verb, adjective, _ = (letter in classes for letter in BASE_CLASSES.values())
    return (verb and (noun or adjective)) or (PLURAL in classes and PRESENT in classes)


def safe_lead(word: Word) -> int:
    """The lead, in log odds, at which a word's own features settle its tag. Homographs need more."""
    return SAFE_LEAD_OF_HOMOGRAPH if is_homograph(word.classes) else SAFE_LEAD


def own_features(this: Word, tag: str) -> tuple[str, ...]:
    """The values of the features of a word and the tag before it."""
    word, case, usage, classes = this.word, this.case, this.usage, this.classes
    return (
        *(word, case + usage, case + classes, case + word[-3:], word[-2:]),
        *(tag + case, tag + word, tag + usage, tag + classes),
    )


def context_features(window: Sequence[Word], far_tag: str, tag: str) -> tuple[str, ...]:
    """The values of the other features, for the middle word of five and the two tags before it."""
    far_left, left, this, right, far_right = window
    word, case, usage, classes = this.word, this.case, this.usage, this.classes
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
def _weights() -> tuple[list[Weights], list[Weights]]:
    """The tables of the word's own features, and those of the context's.

    The file has a line for each feature, with tabs between its values; a blank line; and then the
    weights of those values in order, less the lowest of each so that none is negative.
    """
    text, _, packed = gzip.decompress(WEIGHTS.read_bytes()).partition(b"\n\n")
    rows = (int.from_bytes(row, "little") for (row,) in iter_unpack(f"{_SCORES.size}s", packed))
    tables = [dict(zip(line.split("\t"), rows, strict=False)) for line in text.decode().split("\n")]
    own = len(own_features(EDGE, ""))
    return tables[:own], tables[own:]


def _by_own_features(word: Word, tag: str) -> str | int:
    """The word's tag after this tag; or, for a close call, its packed scores so far."""
    total: int = sum(filter(None, map(dict.get, _weights()[0], own_features(word, tag))))
    scores = _SCORES.unpack(total.to_bytes(_SCORES.size, "little"))
    second, best = sorted(scores)[-2:]
    word.after[tag] = LABELS[scores.index(best)] if best - second >= SCALE * safe_lead(word) else total
    return word.after[tag]


def _describe(token: str) -> Word:
    return describe(token, look_up(fold(token))) if token else EDGE


_described = Memo(_describe).__getitem__


def _first_needed(tokens: Sequence[str], tags: list[str], first: int, start: int) -> int:
    """Where tagging has to begin to reach a token: after two known tags in a row, or at the `start`."""
    at = first
    while at > start and at > first - 2:
        at -= 1
        tags[at] = tags[at] or _described(tokens[at]).certain
        if not tags[at]:
            first = at
    return first


def fill_tags(
    tokens: Sequence[str], tags: list[str], first: int, stop: int, sentence: tuple[int, int]
) -> None:
    """Fill in the blank tags from `first` up to `stop`, and those before them that they depend on."""
    start, end = sentence
    if stop - first == 1 and (certain := _described(tokens[first]).certain):
        tags[first] = tags[first] or certain
        return
    first = _first_needed(tokens, tags, first, start)
    before, after = max(start, first - 2), min(stop + 2, end)
    # With two neighbours on each side, which past the sentence's ends are edges.
    words = [*[EDGE] * (before + 2 - first), *map(_described, tokens[before:after]), EDGE, EDGE]
    far_tag, tag = ["", "", *tags[before:first]][-2:]
    for at, word in enumerate(words[2 : 2 + stop - first]):
        found = tags[first + at] or word.certain or word.after.get(tag) or _by_own_features(word, tag)
        if not isinstance(found, str):
            values = context_features(words[at : at + 5], far_tag, tag)
            total = sum(filter(None, map(dict.get, _weights()[1], values)), found)
            scores = _SCORES.unpack(total.to_bytes(_SCORES.size, "little"))
            found = LABELS[scores.index(max(scores))]
        far_tag = tag
        tags[first + at] = tag = found
