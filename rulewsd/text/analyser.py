"""The one analyser that learning and tagging share."""

from collections.abc import Iterable
from functools import cache

from rulewsd.text.lemmas import lemmatiser
from rulewsd.text.passage import Annotation, Passage


class Analyser:
    def __init__(self, language: str) -> None:
        self.language = language
        self.model: str | None = None
        self.has_tags = False
        self.has_parse = False
        self.lemma = lemmatiser(language)

    def analyse(self, text: str, annotation: Annotation | None = None) -> Passage:
        return Passage(text, self.lemma, annotation)

    def analyse_all(self, texts: Iterable[str]) -> list[Passage]:
        return list(map(self.analyse, texts))

    def tag(self, wanted: Iterable[tuple[Passage, int]]) -> None:
        pass


@cache
def load_analyser(language: str = "en", model: str | None = None) -> Analyser:
    return Analyser(language)
