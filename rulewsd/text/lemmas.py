"""Lemmas, from simplemma."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

from rulewsd.text.tokens import REMEMBERED_WORDS, fold

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy

CAPITALISED_NOUNS = frozenset({"de", "lb"})  # only case tells "Rollen" (Rolle) from "rollen" (to roll)


def dictionary_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


@cache
def _strategy() -> "DefaultStrategy":
    from simplemma.strategies import DefaultStrategy

    from rulewsd.text.dictionaries import IndexedDictionaries

    return DefaultStrategy(dictionary_factory=IndexedDictionaries())


def is_known(word: str, language: str) -> bool:
    return any(_strategy().is_dictionary_member(form, language) for form in (word, word.capitalize()))


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    """A function from a token to its folded lemma. A word that the dictionary lacks is its own lemma."""

    @lru_cache(REMEMBERED_WORDS)
    def lemma(token: str) -> str:
        word = fold(token)
        if not any(map(str.isalpha, word)):
            return word
        keep_case = language in CAPITALISED_NOUNS and normalize("NFC", token).istitle()
        return fold(_strategy().get_lemma(word.capitalize() if keep_case else word, language) or word)

    return lemma
