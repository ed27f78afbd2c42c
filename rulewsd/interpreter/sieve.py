"""A quick way to pass over English paragraphs that cannot hold a target, before anything is analysed.

Lemmatising every word of a corpus costs far more than looking for every spelling of a few lemmas. English
allows that, since its lemmatiser only looks words up and strips a few endings.
"""

from collections.abc import Callable, Collection, Iterator

from rulewsd.text import fold
from rulewsd.text.dictionaries import Index, dictionary
from rulewsd.text.lemmas import ENGLISH

_ONLY_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


def sieve_for(first_tokens: Collection[str]) -> Callable[[str], bool] | None:
    """A test, if there is one, that a text fails only if none of its words and lemmas is among these."""
    lemmas = dictionary(ENGLISH)
    if not isinstance(lemmas, Index) or not all(token.isascii() for token in first_tokens):
        return None
    spellings = [_runs(spelling) for spelling in _spellings(first_tokens, lemmas)]
    if not all(spellings):
        return None  # a target starts with punctuation
    # The last run of "do" in "don't" takes in the n.
    wanted = {runs[-1] + tail for runs in spellings for tail in (b"", b"n")}
    return lambda text: not wanted.isdisjoint(_runs(text))


def _spellings(words: Collection[str], lemmas: Index) -> Iterator[str]:
    for word in words:
        yield from (word, f"{word}s", f"{word}d", f"{word[:-1]}ies")
    query = f"SELECT form FROM lemmas WHERE lower(lemma) IN ({', '.join('?' * len(words))})"
    yield from (form.decode() for (form,) in lemmas._query(query, list(words)))


def _runs(text: str) -> list[bytes]:
    """The runs of ASCII letters and digits in the folded text."""
    return fold(text).encode("ascii", "replace").translate(_ONLY_WORDS).split()
