"""The spellings that rule files know, and which of their words could stand at a place in a text."""

from collections import defaultdict
from collections.abc import Iterator, KeysView, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import reduce
from itertools import compress, count
from operator import or_
from sys import intern
from typing import NamedTuple
from unicodedata import normalize

from rulewsd.rules.model import Forms, RuleFile, Target
from rulewsd.rules.table import FirstSenses
from rulewsd.text import Analyser, Passage
from rulewsd.text.tokens import Memo

ALL_WORDS = 1000  # blocks; a file with so many, or with first senses, was not made word by word
# A word whose first token can be read off its start, unlike "MS", "u.s.", "don't" or "10th".
_PLAIN_WORD = r"(?:[a-z][a-z0-9]*+|[0-9]++)(?:[ _-][a-z0-9 _-]*+)?"


class Priority(IntEnum):
    """How a spelling belongs to a word. Where several words have the same spelling, the lowest wins."""

    LISTED_ITSELF = 0
    LISTED = 1
    ITSELF = 2
    INFLECTION = 3


@dataclass(slots=True, eq=False)  # it is hashed by identity, at every token
class Candidate:
    """A word that some tokens could be. `layer` counts the rule files, from the overriding one."""

    target: Target
    layer: int
    in_table: bool  # of first senses; otherwise the word has a block
    priority: Priority
    capitals: tuple[bool, ...] = ()  # which letters must be capitals; empty where any case will do


Candidates = tuple[Candidate, ...]
Span = tuple[int, int, Candidates]  # its first token, the one after its last, and the words that it could be
_Token = str | tuple[str, str]  # as it is written, and with its lemma if the input gave that


@dataclass(slots=True)
class _TrieNode:
    """A node of a trie of tokens: the spellings that end here, and those that go on."""

    named: Candidates = ()  # for a record that names the word
    written: Candidates = ()
    inflected: Candidates = ()
    children: dict[str, "_TrieNode"] = field(default_factory=dict)


class _Spelling(NamedTuple):
    text: str
    candidate: Candidate
    in_text: bool = True  # False for a word that its `ONLY FORMS` leaves out
    inflects: bool = False


class Lexicon:
    """The spellings of the targets of layered rule files, as tries of tokens.

    An all-words file has 177,000 spellings, so none is cut into tokens until its first one turns up.
    """

    def __init__(self, files: Sequence[RuleFile], analyser: Analyser) -> None:
        self._analyser, self._split = analyser, analyser.split
        self._spellings: dict[str, list[_Spelling]] = defaultdict(list)
        self._tables = [FirstSenses.of(file.first_senses) for file in files]
        for layer, file in enumerate(files):
            own_first = not is_all_words(file)  # in a dictionary, "years" is seldom the entry for old age
            for target, forms in file.listed_forms():
                self._add_block(Candidate(target, layer, False, Priority.ITSELF), forms, own_first)
            for target in self._tables[layer].unlike(_PLAIN_WORD):
                self._add(_Spelling(target.word, Candidate(target, layer, True, Priority.ITSELF), True, True))
        self._trie = Memo(self._build_trie).__getitem__
        self._openings, self._first_steps = Memo(self._opening), Memo(self._first_steps_of)

    def _add_block(self, itself: Candidate, forms: Forms, own_first: bool) -> None:
        word, layer = itself.target.word, itself.layer
        self._add(_Spelling(word, itself, not forms.only, not forms.only))
        for form in forms.forms | {word} if own_first and not forms.only else forms.forms:
            priority = Priority.LISTED_ITSELF if form == word else Priority.LISTED
            self._add(_Spelling(form, Candidate(itself.target, layer, False, priority)))
        if self._analyser.version > 1 and not forms.only and len(word) > 1 and word[-1].isupper():
            self._add(_Spelling(f"{word}s", replace(itself, priority=Priority.INFLECTION)))

    def _add(self, spelling: _Spelling) -> None:
        first = spelling.text.partition(" ")[0].partition("_")[0]
        if not (first.isascii() and first.isalpha() and first.islower()):
            first = (self._split(spelling.text.replace("_", " ")) or self._split(spelling.text) or [""])[0]
        self._spellings[first].append(spelling)

    def first_tokens(self) -> frozenset[str]:
        """The words and lemmas with which the target of a block can start."""
        return frozenset(self._spellings)

    def spans(self, passage: Passage) -> list[Span]:
        """Each run of tokens that could be a target, by its first token. Runs may overlap."""
        tokens: Sequence[_Token] = passage.tokens
        if passage.has_given_lemmas:
            tokens = list(zip(passage.tokens, passage.lemmas, strict=True))
        openings, spans = list(map(self._openings.__getitem__, tokens)), []
        for first, (candidates, followers) in zip(
            compress(count(), openings), filter(None, openings), strict=True
        ):
            stop = first + 1
            if candidates:
                spans.append((first, stop, candidates))
            if followers and stop < len(tokens) and not followers.isdisjoint(self._first_steps[tokens[stop]]):
                spans += self._longer(passage, first)
        return spans

    def _spelt(self, token: _Token) -> tuple[str, str, str]:
        """A token as it is written, its word and its lemma."""
        form, lemma = (token, self._analyser.listed_lemma(token)) if isinstance(token, str) else token
        return form, self._analyser.fold(form), lemma

    def _first_steps_of(self, token: _Token) -> Sequence[str]:
        """The keys with which `_step` can start on a token."""
        _, word, lemma = self._spelt(token)
        return tuple({word, lemma, *self._split(word)[:1], *self._split(lemma)[:1]})

    def _nodes(self, word: str, lemma: str) -> tuple[_TrieNode | None, list[_TrieNode]]:
        """The tries of a first token as it is written, and as an inflection."""
        inflected = self._trie(lemma) if lemma != word else None
        return self._trie(word), [inflected] if inflected else []

    def _opening(self, token: _Token) -> tuple[Candidates, KeysView[str]] | None:
        """The words that a token could be alone, and the second tokens of longer ones, if there are any."""
        form, word, lemma = self._spelt(token)
        written, inflected = self._nodes(word, lemma)
        if not (written or inflected):
            return None
        branches = [node.children for node in (written, *inflected) if node and node.children]
        followers = reduce(or_, branches or [{}]).keys()  # a single node's children are not copied
        return _matching_case(_candidates_at(written, inflected), form), followers

    def _longer(self, passage: Passage, first: int) -> Iterator[Span]:
        """The runs of several tokens that start here."""
        words, lemmas = passage.words, passage.lemmas
        written, inflected = self._nodes(words[first], lemmas[first])
        for last in range(first + 1, len(words)):
            word, lemma = words[last], lemmas[last]
            steps = [self._step(node, word) for node in inflected]
            if lemma != word:
                steps += [self._step(node, lemma) for node in (written, *inflected)]
            written, inflected = self._step(written, word), list(filter(None, steps))
            if not (written or inflected):
                return
            form = "".join(passage.tokens[first : last + 1])
            if candidates := _matching_case(_candidates_at(written, inflected), form):
                yield first, last + 1, candidates

    def named(self, word: str) -> list[Candidate]:
        """The words that are spelt so, in any case, and with spaces or underscores."""
        first, *others = self._split(word.replace("_", " ")) or [""]
        node = self._trie(first)
        for token in others:
            node = self._step(node, token)
        candidates = node.named if node else ()
        return list(_matching_case(candidates, word) or candidates)

    def _build_trie(self, word: str) -> _TrieNode | None:
        """The trie of the spellings that start with this word."""
        spellings = [*self._spellings.get(word, ()), *self._in_tables(word)]
        if not spellings:
            first, *others = [word] if word.isascii() and word.isalpha() else self._split(word) or [word]
            return _walk(self._trie(first), others) if others and first != word else None
        root = _TrieNode()
        for text, plain, in_text, inflects in spellings:
            cased = plain.target.word != plain.target.word.lower()
            candidate = replace(plain, capitals=_capitals(text)) if cased else plain
            for variant in {text, text.replace("_", " ")}:
                node = root
                for token in self._split(variant)[1:]:
                    node = node.children.setdefault(intern(token), _TrieNode())
                if candidate.priority is Priority.ITSELF:
                    node.named += (candidate,)
                if in_text:
                    node.written += (candidate,)
                if inflects and not cased:
                    node.inflected += (
                        Candidate(plain.target, plain.layer, plain.in_table, Priority.INFLECTION),
                    )
        return root

    def _in_tables(self, word: str) -> Iterator[_Spelling]:
        """The first senses that start with this token. The tables are sorted, so they need no index."""
        for layer, table in enumerate(self._tables):
            if table and word.isalnum():
                longer = (target for gap in " -_" for target, _ in table.starting_with(word + gap))
                for target in (*table.entries(word), *longer):
                    yield _Spelling(target.word, Candidate(target, layer, True, Priority.ITSELF), True, True)

    def _step(self, node: _TrieNode | None, word: str) -> _TrieNode | None:
        """The node after a token. Tokenised input may have "s/p" as one token, which we cut in three."""
        if node is None or not node.children:
            return None
        if word in node.children or (word.isascii() and word.isalpha()):
            return node.children.get(word)
        parts = self._split(word)
        return _walk(node, parts) if len(parts) > 1 else None


def is_all_words(file: RuleFile) -> bool:
    """Whether the file is for a whole vocabulary, and not for chosen words."""
    return bool(file.first_senses) or len(file.blocks) >= ALL_WORDS


def _candidates_at(written: _TrieNode | None, inflected: Sequence[_TrieNode]) -> Candidates:
    return sum((node.inflected for node in inflected), written.written if written else ())


def _walk(node: _TrieNode | None, tokens: Sequence[str]) -> _TrieNode | None:
    for token in tokens:
        node = node and node.children.get(token)
    return node


def _matching_case(candidates: Candidates, form: str) -> Candidates:
    return tuple(one for one in candidates if not one.capitals or one.capitals == _capitals(form))


def _capitals(text: str) -> tuple[bool, ...]:
    return tuple(letter.isupper() for letter in normalize("NFC", text) if letter.isalpha())
