"""Noticing input that is in another language than the rules."""

from collections.abc import Iterable

from rulewsd.errors import Diagnostic
from rulewsd.text import guess_language

SAMPLE = 3000  # characters from the start of the input


class LanguageWatch:
    """Looks at the first texts, and warns at most once."""

    def __init__(self, language: str, source: str = "") -> None:
        self._language, self._source = language, source
        self._sample = ""
        self._done = False

    def see(self, texts: Iterable[str]) -> Diagnostic | None:
        if self._done:
            return None
        self._sample = " ".join([self._sample, *(text[:SAMPLE] for text in dict.fromkeys(texts))])[:SAMPLE]
        guess = guess_language([self._sample], self._language)
        self._done = guess is not None or len(self._sample) == SAMPLE
        if guess is None:
            return None
        message = f"the text seems to be in the language `{guess}`, but the rules are for `{self._language}`"
        remedy = f"use rules with the line `LANGUAGE {guess}`"
        return Diagnostic(message, remedy, self._source, severity="warning")
