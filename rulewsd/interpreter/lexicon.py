"""The spellings that rule files know, and which of their words could stand at a place in a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, KeysView, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from itertools import compress, count
from operator import or_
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
    """A word in one of its spellings. `layer` counts the rule files, from the overriding one."""

    spelling: str
    target: Target
    layer: int
    in_table: bool  # of first senses; otherwise the word has a block
    priority: Priority = Priority.ITSELF
    in_text: bool = True  # False for a word that its `ONLY FORMS` leaves out; records can still name it

    def variant(self, spelling: str, priority: Priority) -> "Candidate":
        return Candidate(spelling, self.target, self.layer, self.in_table, priority, self.in_text)

    @property
    def is_cased(self) -> bool:
        """Whether the word has a capital, and so matches only in the case of this spelling."""
        return self.target.word != self.target.word.lower()


Candidates = tuple[Candidate, ...]
Span = tuple[int, int, Candidates]  # its first token, the one after its last, and the words that it could be
_Token = str | tuple[str, str]  # as it is written, and with its lemma if the input gave that


@dataclass(slots=True)
class _TrieNode:
    """The spellings that end after `depth` tokens, and the longer ones by their next token.

    A child stays a list of spellings until a text first reaches it.
    """

    depth: int
    ends: Candidates
    inflected: Candidates  # the same, where a token matched only by its lemma
    children: dict[str, "_TrieNode | list[Candidate]"]


class Lexicon:
    """The spellings of the targets of layered rule files, as a trie of tokens for each first token.

    An all-words file has 177,000 spellings, so none is cut into tokens until its first one turns up.
    """

    def __init__(self, files: Sequence[RuleFile], analyser: Analyser) -> None:
        self._analyser, self._split = analyser, analyser.split
        self._tables: dict[int, FirstSenses] = {}  # by layer
        self._spellings: dict[str, list[Candidate]] = defaultdict(list)  # by their first token
        for layer, file in enumerate(files):
            own_first = not is_all_words(file)  # in a dictionary, "years" is seldom the entry for old age
            for target, forms in file.listed_forms():
                self._add_block(target, layer, forms, own_first)
            if table := FirstSenses.of(file.first_senses):
                self._tables[layer] = table
                for target in table.unlike(_PLAIN_WORD):
                    self._add(Candidate(target.word, target, layer, in_table=True))
        self._trie = Memo(self._build_trie).__getitem__
        self._openings, self._first_steps = Memo(self._opening), Memo(self._first_steps_of)

    def _add_block(self, target: Target, layer: int, forms: Forms, own_first: bool) -> None:
        word = target.word
        self._add(Candidate(word, target, layer, False, in_text=not forms.only))
        for form in forms.forms | {word} if own_first and not forms.only else forms.forms:
            priority = Priority.LISTED_ITSELF if form == word else Priority.LISTED
            self._add(Candidate(form, target, layer, False, priority))
        if self._analyser.version > 1 and not forms.only and len(word) > 1 and word[-1].isupper():
            self._add(Candidate(f"{word}s", target, layer, False, Priority.INFLECTION))

    def _add(self, one: Candidate) -> None:
        first = one.spelling.partition(" ")[0].partition("_")[0]
        if not (first.isascii() and first.isalpha() and first.islower()):
            first = (self._split(one.spelling.replace("_", " ")) or self._split(one.spelling) or [""])[0]
        self._spellings[first].append(one)

    def first_tokens(self) -> frozenset[str]:
        """The words and lemmas with which the target of a block can start."""
        return frozenset(self._spellings)

    def named(self, word: str) -> list[Candidate]:
        """The words that are spelt so, in any case, and with spaces or underscores."""
        first, *others = self._split(word.replace("_", " ")) or [""]
        node = self._walk(self._trie(first), others)
        candidates = [one for one in node.ends if one.priority is Priority.ITSELF] if node else []
        return list(_matching_case(candidates, word)) or candidates

    def spans(self, passage: Passage) -> list[Span]:
        """Each run of tokens that could be a target, by its first token. Runs may overlap."""
        tokens: Sequence[_Token] = passage.tokens
        if passage.has_given_lemmas:
            tokens = list(zip(passage.tokens, passage.lemmas, strict=True))
        openings, spans = list(map(self._openings.__getitem__, tokens)), []
        found = zip(compress(count(), openings), filter(None, openings), strict=True)
        for first, (candidates, followers) in found:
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

    def _opening(self, token: _Token) -> tuple[Candidates, KeysView[str]] | None:
        """The words that a token could be alone, and the second tokens of longer ones, if there are any."""
        form, word, lemma = self._spelt(token)
        is_plain = not self._tables and (both := word + lemma).isascii() and both.isalpha()
        if is_plain and word not in self._spellings and lemma not in self._spellings:
            return None  # as nearly all do, where the rules are for a few words
        written, inflected = self._roots(word, lemma)
        if not (written or inflected):
            return None
        branches = [node.children for node in (written, *inflected) if node and node.children]
        followers = reduce(or_, branches or [{}]).keys()  # a single node's children are not copied
        return _candidates_at(written, inflected, form), followers

    def _first_steps_of(self, token: _Token) -> Sequence[str]:
        """The keys with which `_step` can start on a token."""
        _, word, lemma = self._spelt(token)
        return tuple({word, lemma, self._parts(word)[0], self._parts(lemma)[0]})

    def _roots(self, word: str, lemma: str) -> tuple[_TrieNode | None, list[_TrieNode]]:
        """The tries of a first token as it is written, and as an inflection."""
        inflected = self._trie(lemma) if lemma != word else None
        return self._trie(word), [inflected] if inflected else []

    def _longer(self, passage: Passage, first: int) -> Iterator[Span]:
        """The runs of several tokens that start here."""
        words, lemmas = passage.words, passage.lemmas
        written, inflected = self._roots(words[first], lemmas[first])
        for last in range(first + 1, len(words)):
            word, lemma = words[last], lemmas[last]
            steps = [self._step(node, word) for node in inflected] if inflected else []
            if lemma != word:
                steps += [self._step(node, lemma) for node in (written, *inflected)]
            written, inflected = self._step(written, word), list(filter(None, steps))
            if inflected or (written and written.ends):
                if found := _candidates_at(written, inflected, "".join(passage.tokens[first : last + 1])):
                    yield first, last + 1, found
            elif not written:
                return

    def _step(self, node: _TrieNode | None, word: str) -> _TrieNode | None:
        """The node after a token."""
        if node is None or not node.children:
            return None
        child = node.children.get(word)
        if isinstance(child, list):
            child = node.children[word] = self._node(child, node.depth + 1)
        if child or len(parts := self._parts(word)) == 1:
            return child
        return self._walk(node, parts)

    def _walk(self, node: _TrieNode | None, words: Iterable[str]) -> _TrieNode | None:
        return reduce(self._step, words, node)

    def _parts(self, word: str) -> Sequence[str]:
        """A word as we would cut it. Tokenised input may have "s/p" as one token, which to us is three."""
        return (word,) if word.isascii() and word.isalpha() else self._split(word) or (word,)

    def _build_trie(self, word: str) -> _TrieNode | None:
        """The trie of the spellings that start with this word."""
        spellings = self._spellings.get(word, [])
        if self._tables and word.isalnum():
            spellings = [*spellings, *self._in_tables(word)]
        if spellings:
            spaced = [
                one.variant(one.spelling.replace("_", " "), one.priority)
                for one in spellings
                if "_" in one.spelling
            ]
            return self._node(spellings + spaced, 1)
        first, *others = self._parts(word)
        return self._walk(self._trie(first), others) if others else None

    def _in_tables(self, word: str) -> Iterator[Candidate]:
        """The first senses that start with this token. The tables are sorted, so they need no index."""
        for layer, table in self._tables.items():
            longer = (target for gap in " -_" for target, _ in table.starting_with(word + gap))
            yield from (Candidate(one.word, one, layer, True) for one in (*table.entries(word), *longer))

    def _node(self, spellings: Iterable[Candidate], depth: int) -> _TrieNode:
        """The node of some spellings whose first `depth` tokens are the same."""
        ends: list[Candidate] = []
        longer = defaultdict[str, list[Candidate]](list)
        for one in spellings:
            rest = self._split(one.spelling)[depth:]
            (longer[rest[0]] if rest else ends).append(one)
        inflected = (
            one.variant(one.spelling, Priority.INFLECTION)
            for one in ends
            if one.priority is Priority.ITSELF and one.in_text and not one.is_cased
        )
        return _TrieNode(depth, tuple(ends), tuple(inflected), dict(longer))


def is_all_words(file: RuleFile) -> bool:
    """Whether the file is for a whole vocabulary, and not for chosen words."""
    return bool(file.first_senses) or len(file.blocks) >= ALL_WORDS


def _candidates_at(written: _TrieNode | None, inflected: Sequence[_TrieNode], form: str) -> Candidates:
    """The words that end at these nodes, and that running text with this form could mean."""
    found = _matching_case([one for one in written.ends if one.in_text], form) if written else ()
    return (*found, *(one for node in inflected for one in node.inflected))


def _matching_case(candidates: Iterable[Candidate], form: str) -> list[Candidate]:
    return [one for one in candidates if not one.is_cased or _capitals(one.spelling) == _capitals(form)]


def _capitals(text: str) -> list[bool]:
    return [letter.isupper() for letter in normalize("NFC", text) if letter.isalpha()]
