"""Lemmas, from simplemma."""

from collections.abc import Callable
from functools import cache, lru_cache

from rulewsd.text.tokens import REMEMBERED_WORDS, fold


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    @lru_cache(REMEMBERED_WORDS)
    def lemma(token: str) -> str:
        import simplemma

        word = fold(token)
        return fold(simplemma.lemmatize(word, language)) if word else word

    return lemma
