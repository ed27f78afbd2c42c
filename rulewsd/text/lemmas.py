"""Lemmas, from simplemma."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

from rulewsd.text.dictionaries import IndexedDictionaries, dictionary
from rulewsd.text.tokens import REMEMBERED_WORDS, fold

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy

ENGLISH = "en"
CAPITALISED_NOUNS = frozenset({"de", "lb"})  # only case tells "Rollen" (Rolle) from "rollen" (to roll)


def dictionary_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


@cache
def _strategy() -> "DefaultStrategy":
    from simplemma.strategies import DefaultStrategy

    return DefaultStrategy(dictionary_factory=IndexedDictionaries())


def listed_lemma(word: str, language: str) -> str | None:
    lemmas = dictionary(language)
    return lemmas.get(word) or lemmas.get(word.capitalize())


def _guessed_lemma(word: str, language: str) -> str | None:
    """simplemma's rules for endings and compounds. Few English words need them, or their loading."""
    if language == ENGLISH and not (word.isalpha() and word.endswith(("s", "ed"))):
        return None
    return _strategy().get_lemma(word, language)


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    """A function from a token to its folded lemma. A word that has no other is its own lemma."""

    @lru_cache(REMEMBERED_WORDS)
    def lemma(token: str) -> str:
        word = fold(token)
        if not any(map(str.isalpha, word)):
            return word
        if language in CAPITALISED_NOUNS and normalize("NFC", token).istitle():
            word = word.capitalize()
        return fold(listed_lemma(word, language) or _guessed_lemma(word, language) or word)

    return lemma
