"""A text as tokens, with their lemmas, tags and sentences."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from rulewsd.errors import error
from rulewsd.text.lemmas import Dictionary
from rulewsd.text.sentences import sentence_starts
from rulewsd.text.tokens import LONGEST_WORD, SOFT_HYPHEN, Memo, cut, fold, shared

NO_TAG = ""  # the tag of a token that nobody has asked about yet
TagFiller = Callable[[Sequence[str], list[str], int, int, tuple[int, int]], None]  # as `fill_tags`

HYPHENS = ("-", "\u2010")
_LINE_BREAK = re.compile(r"[ \t]*(?:\r\n?|\n)[ \t]*")
_BROKEN_LINE = re.compile(f"[-\u2010{SOFT_HYPHEN}]{_LINE_BREAK.pattern}")


@dataclass(frozen=True)
class Parse:
    """For each token, the position of its head in the passage (-1 for a root) and its relation to it."""

    heads: list[int]
    relations: list[str]


@dataclass(frozen=True)
class Annotation:
    """Analysis that came with the input. What is left out, or is "" for a token, the analyser works out.

    `heads` and `sentence_starts` are positions of tokens, counted from 0 through the whole text.
    """

    starts: Sequence[int]
    ends: Sequence[int]
    lemmas: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    heads: Sequence[int] | None = None
    relations: Sequence[str] | None = None
    sentence_starts: Sequence[int] | None = None

    def __post_init__(self) -> None:
        for name in ("ends", "lemmas", "tags", "heads", "relations"):
            column = getattr(self, name)
            if column is not None and len(column) != len(self.starts):
                raise error(f"{len(self.starts)} tokens came with {len(column)} {name}", "give one a token")


class Tokeniser:
    """Cuts and folds the text of one language. With no dictionary, it does so as version 1 did."""

    def __init__(self, dictionary: Dictionary | None = None) -> None:
        self.dictionary = dictionary
        self.fold = dictionary.fold if dictionary else Memo(fold).__getitem__

    def cut(self, text: str) -> tuple[list[str], list[str]]:
        """The text as gap, token, gap, ..., token, gap; and its tokens as they are spelt.

        A word that a hyphen breaks at the end of a line is one token, and is spelt without the break.
        """
        if self.dictionary is None:
            parts = cut(text, version=1)
            return parts, parts[1::2]
        parts = cut(text)
        tokens = parts[1::2]
        if ("\n" in text or "\r" in text) and _BROKEN_LINE.search(text):
            for last in range(len(tokens) - 1, 0, -1):
                if _LINE_BREAK.fullmatch(parts[2 * last]):
                    first = last - 1 if tokens[last - 1].endswith(SOFT_HYPHEN) else last - 2
                    if first >= 0 and self._is_one_word(parts[2 * first + 1 : 2 * last], tokens[last]):
                        tokens[first : last + 1] = [tokens[first] + tokens[last]]
                        parts[2 * first + 1 : 2 * last + 2] = ["".join(parts[2 * first + 1 : 2 * last + 2])]
        return parts, tokens

    def _is_one_word(self, line_end: list[str], rest: str) -> bool:
        """Whether a line's last parts and the next token are one word: "inter-est", but not "long-term"."""
        assert self.dictionary
        start, hyphen = line_end[0], "".join(line_end[1:])
        if not all(self.fold(half).isalpha() and self.fold(half).islower() for half in (start, rest)):
            return False
        if not hyphen:  # the line ends in a soft hyphen, which does nothing but break words
            return True
        is_known = self.dictionary.is_known
        return hyphen in HYPHENS and (
            is_known(self.fold(start + rest)) or (rest.islower() and not is_known(self.fold(rest)))
        )

    def split(self, text: str) -> list[str]:
        """The folded tokens of a short string."""
        is_plain = text.isascii() and text.replace(" ", "").isalpha() and len(text) <= LONGEST_WORD
        return list(map(self.fold, text.split() if is_plain else self.cut(text)[1]))


PLAIN = Tokeniser()


class Passage:
    """A paragraph or a record's text. Each list has an item for each token.

    `tokens` are spelt as in the text, and `words` are folded. The rest is worked out when it is first needed.
    """

    def __init__(
        self,
        text: str,
        lemma: Callable[[str], str],
        annotation: Annotation | None = None,
        tokeniser: Tokeniser = PLAIN,
        tagger: TagFiller | None = None,
    ) -> None:
        self.text = text
        self.parse: Parse | None = None
        self.has_given_lemmas = bool(annotation and annotation.lemmas)  # else a token always has the same one
        self._lemma, self._tokeniser, self._tagger = lemma, tokeniser, tagger
        if annotation is None:
            parts, tokens = tokeniser.cut(text)
            edges = array("I", list(accumulate(map(len, parts))))
            self.starts: Sequence[int] = edges[:-1:2]
            self.ends: Sequence[int] = edges[1::2]
        else:
            self.starts, self.ends = annotation.starts, annotation.ends
            tokens = [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        self.tokens = shared(tokens)
        self.words = list(map(tokeniser.fold, self.tokens))
        self.tags = [NO_TAG] * len(self.words)
        if annotation is not None:
            self._keep(annotation)

    def _keep(self, given: Annotation) -> None:
        if given.lemmas is not None:
            pairs = zip(given.lemmas, self.tokens, strict=True)
            self.lemmas = [self._tokeniser.fold(lemma) or self._lemma(token) for lemma, token in pairs]
        if given.tags is not None:
            self.tags = list(given.tags)
        if given.heads is not None and given.relations is not None:
            self.parse = Parse(list(given.heads), list(given.relations))
        if given.sentence_starts is not None:
            self.sentence_starts = sorted({0, *given.sentence_starts})

    def tag(self, token: int) -> str:
        """A token's part of speech, which is then kept in `tags`. `NO_TAG` if nothing can tell it."""
        if not self.tags[token] and self._tagger:
            self._tagger(self.tokens, self.tags, token, token + 1, self.sentence(token))
        return self.tags[token]

    def all_tags(self) -> list[str]:
        """`tags`, with every missing one filled in."""
        if self._tagger and not all(self.tags):
            for sentence in pairwise([*self.sentence_starts, len(self.words)]):
                self._tagger(self.tokens, self.tags, *sentence, sentence)
        return self.tags

    @cached_property
    def lemmas(self) -> list[str]:
        return list(map(self._lemma, self.tokens))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """All the words and lemmas."""
        return frozenset(self.words).union(self.lemmas)

    @cached_property
    def sentence_starts(self) -> list[int]:
        return sentence_starts(self.tokens, self.words, self._is_attached, self._tokeniser.dictionary)

    def _is_attached(self, token: int) -> bool:
        return token > 0 and self.starts[token] <= self.ends[token - 1]

    def sentence(self, token: int) -> tuple[int, int]:
        """The half-open range of the tokens in this token's sentence."""
        firsts = self.sentence_starts
        following = bisect_right(firsts, token)
        return firsts[following - 1], firsts[following] if following < len(firsts) else len(self.words)

    def sentences(self, first: int, stop: int, reach: int) -> tuple[int, int]:
        """The range of the sentences that a run of tokens lies in, up to `reach` tokens on each side."""
        start, end = self.sentence(first)
        if stop > end:  # a target can hold a sentence's end
            end = self.sentence(stop - 1)[1]
        return max(start, first - reach), min(end, stop + reach)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The half-open range of the tokens that these characters touch; empty if they touch none."""
        first = bisect_right(self.ends, start)
        return first, bisect_left(self.starts, end) if start < end else first
