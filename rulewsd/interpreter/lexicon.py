"""The spellings that rule files know, and which of their words could stand at a place in a text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from itertools import compress
from typing import NamedTuple, cast
from unicodedata import normalize

from rulewsd.rules.model import RuleFile, Target
from rulewsd.rules.table import FirstSenses, read_row
from rulewsd.text import Passage, split
from rulewsd.text.tokens import REMEMBERED_WORDS

ALL_WORDS = 1000  # blocks; a file with so many, or with first senses, was not made word by word
# A row of first senses whose first token cannot be read off its start: "MS", "u.s.", "don't".
_ODD_ROW = re.compile(r'\n(  "(?![a-z0-9][a-z0-9 _-]*+").*)')


class Way(IntEnum):
    """How a word comes to claim some tokens, the strongest first."""

    LISTED_ITSELF = 0
    LISTED = 1
    ITSELF = 2
    LEMMA = 3


class Claim(NamedTuple):
    """A word's claim on some tokens. `layer` counts the rule files, from the one that overrides the rest."""

    target: Target
    layer: int
    in_table: bool  # of first senses; otherwise the word has a block
    way: Way
    capitals: tuple[bool, ...] = ()  # which letters must be capitals; empty where any case will do


@dataclass(slots=True)
class _Node:
    """A node of a trie of tokens: the spellings that end here, and those that go on."""

    written: list[Claim] = field(default_factory=list)
    inflected: list[Claim] = field(default_factory=list)
    children: dict[str, "_Node"] = field(default_factory=dict)


class _Opening(NamedTuple):
    """What may start at a token with some word and lemma."""

    claims: tuple[Claim, ...]  # on the token alone
    cased: bool  # whether any of them depends on capitals
    followers: frozenset[str]  # the second tokens of longer spellings


class Lexicon:
    """An all-words file has 177,000 spellings, so none is cut into tokens until its first one turns up."""

    def __init__(self, files: Sequence[RuleFile]) -> None:
        self._spellings: dict[str, list[tuple[str, Target, int, Way | None]]] = defaultdict(list)
        self._tables = [FirstSenses.of(file.first_senses) for file in files]
        for layer, file in enumerate(files):
            own_first = not is_all_words(file)  # in a dictionary, "years" is seldom the entry for old age
            for target, forms in file.forms():
                self._spellings[_first_token(target.word)].append((target.word, target, layer, Way.ITSELF))
                for form in forms | {target.word} if own_first else forms:
                    way = Way.LISTED_ITSELF if form == target.word else Way.LISTED
                    self._spellings[_first_token(form)].append((form, target, layer, way))
            for target, _ in map(read_row, _ODD_ROW.findall(f"\n{self._tables[layer].text}")):
                self._spellings[_first_token(target.word)].append((target.word, target, layer, None))
        self._root = lru_cache(REMEMBERED_WORDS)(self._grow)
        self._opening = lru_cache(REMEMBERED_WORDS)(self._open)

    def first_tokens(self) -> frozenset[str]:
        """The target of a block starts with a token whose word or lemma is one of these."""
        return frozenset(self._spellings)

    def spans(self, passage: Passage) -> Iterator[tuple[int, int, tuple[Claim, ...]]]:
        """Each run of tokens that some word claims, as `first`, `stop` and the claims. Runs may overlap."""
        words, lemmas = passage.words, passage.lemmas
        openings = list(map(self._opening, words, lemmas))
        for first in compress(range(len(words)), openings):
            claims, cased, followers = cast(_Opening, openings[first])
            stop = first + 1
            if cased:
                claims = tuple(_cased(claims, passage.text, passage.starts[first], passage.ends[first]))
            if claims:
                yield first, stop, claims
            if (
                followers
                and stop < len(words)
                and not followers.isdisjoint(_leads(words[stop], lemmas[stop]))
            ):
                yield from self._longer(passage, first)

    def _nodes(self, word: str, lemma: str) -> tuple[_Node | None, list[_Node]]:
        """Where a first token leads as it is written, and as an inflection."""
        inflected = self._root(lemma) if lemma != word else None
        return self._root(word), [inflected] if inflected else []

    def _open(self, word: str, lemma: str) -> _Opening | None:
        written, inflected = self._nodes(word, lemma)
        if not (written or inflected):
            return None
        claims = tuple(_claims_at(written, inflected))
        followers = frozenset(token for node in (written, *inflected) if node for token in node.children)
        return _Opening(claims, any(claim.capitals for claim in claims), followers)

    def _longer(self, passage: Passage, first: int) -> Iterator[tuple[int, int, tuple[Claim, ...]]]:
        """The runs of several tokens that start here."""
        words, lemmas = passage.words, passage.lemmas
        written, inflected = self._nodes(words[first], lemmas[first])
        for last in range(first + 1, len(words)):
            word, lemma = words[last], lemmas[last]
            steps = [_step(node, word) for node in inflected]
            if lemma != word:
                steps += [_step(node, lemma) for node in (written, *inflected)]
            written, inflected = _step(written, word), list(filter(None, steps))
            if not (written or inflected):
                return
            claims = _claims_at(written, inflected)
            if claims := _cased(claims, passage.text, passage.starts[first], passage.ends[last]):
                yield first, last + 1, tuple(claims)

    def named(self, word: str) -> list[Claim]:
        """The claims of the words that are spelt so, in any case, and with spaces or underscores."""
        first, *others = split(word.replace("_", " ")) or [""]
        node = self._root(first)
        for token in others:
            node = _step(node, token)
        claims = [claim for claim in node.written if claim.way is Way.ITSELF] if node else []
        return _cased(claims, word, 0, len(word)) or claims

    def _grow(self, word: str) -> _Node | None:
        """The trie of the spellings that start with this word."""
        spellings = [*self._spellings.get(word, ()), *self._in_tables(word)]
        if not spellings:
            first, *others = [word] if word.isascii() and word.isalnum() else split(word) or [word]
            return _walk(self._root(first), others) if others and first != word else None
        root = _Node()
        for spelling, target, layer, way in spellings:
            cased = target.word != target.word.lower()
            claim = Claim(
                target,
                layer,
                way is None,
                Way.ITSELF if way is None else way,
                _capitals(spelling) if cased else (),
            )
            for variant in {spelling, spelling.replace("_", " ")}:
                node = root
                for token in split(variant)[1:]:
                    node = node.children.setdefault(token, _Node())
                node.written.append(claim)
                if claim.way is Way.ITSELF and not cased:
                    node.inflected.append(claim._replace(way=Way.LEMMA))
        return root

    def _in_tables(self, word: str) -> Iterator[tuple[str, Target, int, None]]:
        """The first senses that start with this token. The tables are sorted, so they need no index."""
        for layer, table in enumerate(self._tables):
            for opening in [f'  "{word}{after}' for after in '" -_'] if table.text and word.isalnum() else ():
                at = bisect_left(table.rows, opening)
                while at < len(table.rows) and table.rows[at].startswith(opening):
                    target, at = read_row(table.rows[at])[0], at + 1
                    yield target.word, target, layer, None


def is_all_words(file: RuleFile) -> bool:
    return bool(file.first_senses) or len(file.blocks) >= ALL_WORDS


def _claims_at(written: _Node | None, inflected: Sequence[_Node]) -> list[Claim]:
    return [*(written.written if written else ()), *(claim for node in inflected for claim in node.inflected)]


@lru_cache(1 << 14)
def _leads(word: str, lemma: str) -> tuple[str, ...]:
    """Each way in which `_step` can start on a token."""
    return word, lemma, *split(word)[:1], *split(lemma)[:1]


def _first_token(spelling: str) -> str:
    first = spelling.partition(" ")[0].partition("_")[0]
    return first.lower() if first.isalnum() and first.isascii() else (split(spelling) or [""])[0]


def _step(node: _Node | None, word: str) -> _Node | None:
    """Input that comes in tokens may have as one, such as "s/p", what our tokeniser cuts in three."""
    if node is None or not node.children:
        return None
    if word in node.children or (word.isascii() and word.isalnum()):
        return node.children.get(word)
    parts = split(word)
    return _walk(node, parts) if len(parts) > 1 else None


def _walk(node: _Node | None, tokens: Sequence[str]) -> _Node | None:
    for token in tokens:
        node = node and node.children.get(token)
    return node


def _cased(claims: Sequence[Claim], text: str, start: int, end: int) -> list[Claim]:
    return [claim for claim in claims if not claim.capitals or claim.capitals == _capitals(text[start:end])]


def _capitals(text: str) -> tuple[bool, ...]:
    return tuple(letter.isupper() for letter in normalize("NFC", text) if letter.isalpha())
