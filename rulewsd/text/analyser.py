"""The one analyser that learning and tagging share."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rulewsd.errors import error
from rulewsd.text.english import EnglishDictionary
from rulewsd.text.languages import (
    CHARACTER_BASED,
    built_in_languages,
    language_code,
    stop_words,
    unknown_language,
)
from rulewsd.text.lemmas import ENGLISH, Dictionary, SimplemmaDictionary, dictionary_languages
from rulewsd.text.passage import PLAIN, Annotation, Passage, Tokeniser
from rulewsd.text.pos_tagger import fill_tags
from rulewsd.text.spacy_model import SpacyModel, load_model
from rulewsd.text.tokens import VERSION, Memo


def _version1_tags(*arguments: Any) -> None:
    from rulewsd.text.version1_tagger import fill_tags  # it loads numpy and its weights, which is slow

    fill_tags(*arguments)


class Analyser:
    """Turns text into passages, and answers questions about single words. Get one from `load_analyser`.

    Version 1 has the tokens, folding, sentence ends, lemmas and tags that format 1 files were learned with.
    `Dictionary` and `Tokeniser` describe the functions that are taken from them.
    """

    model: str | None = None
    has_parse = False

    def __init__(self, language: str, version: int = VERSION) -> None:
        self.language, self.version = language, version
        self.character_based = language in CHARACTER_BASED  # each Han character or kana is a token
        self.has_dictionary = language == ENGLISH or language in dictionary_languages()
        self.has_tags = language == ENGLISH
        if language == ENGLISH and version != 1:
            dictionary: Dictionary = EnglishDictionary(language, version)
        else:
            dictionary = (SimplemmaDictionary if self.has_dictionary else Dictionary)(language, version)
        self._tokeniser = PLAIN if version == 1 else Tokeniser(dictionary)
        self._tagger = None if language != ENGLISH else _version1_tags if version == 1 else fill_tags
        self.fold, self.split = self._tokeniser.fold, self._tokeniser.split
        self.lemma = self.listed_lemma = Memo(dictionary.lemma).__getitem__
        self.is_known, self.is_lemma = dictionary.is_known, dictionary.is_lemma
        self.is_name, self.may_be_name = dictionary.is_name, dictionary.may_be_name
        self.forms, self.inflections = dictionary.forms, dictionary.inflections

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the settings alone, so that another process loads its own dictionaries."""
        return load_analyser, (self.language, self.model, self.version)

    def is_stop_word(self, word: str) -> bool:
        """Whether this folded word, or its lemma, is a function word. Punctuation and numbers are not."""
        listed = stop_words(self.language)
        return word in listed or (self.language != ENGLISH and self.listed_lemma(word) in listed)

    def analyse(self, text: str, annotation: Annotation | None = None) -> Passage:
        """The text as a passage, keeping whatever analysis came with it."""
        return Passage(text, self.listed_lemma, annotation, self._tokeniser, self._tagger)

    def analyse_all(self, texts: Iterable[str]) -> list[Passage]:
        return list(map(self.analyse, texts))


class SpacyAnalyser(Analyser):
    """An analyser that asks a spaCy model first, and the built-in parts for whatever the model lacks."""

    def __init__(self, model: SpacyModel, version: int) -> None:
        super().__init__(model.language, version)
        self.model, self._model = model.name, model
        self.has_tags, self.has_parse = self.has_tags or model.has_tags, model.has_parse
        self.lemma = Memo(self._lemma_alone).__getitem__
        self.forms = lambda *lemmas: None

    def _lemma_alone(self, word: str) -> str:
        lemmas = self.analyse(word).lemmas
        return lemmas[0] if len(lemmas) == 1 else self.fold(word)

    def analyse(self, text: str, annotation: Annotation | None = None) -> Passage:
        if annotation is None:
            return self.analyse_all([text])[0]
        return super().analyse(text, self._model.complete(text, annotation))

    def analyse_all(self, texts: Iterable[str]) -> list[Passage]:
        texts = list(texts)
        return list(map(super().analyse, texts, self._model.annotate(texts)))


def load_analyser(language: str = ENGLISH, model: str | None = None, version: int = VERSION) -> Analyser:
    """The analyser for a language, or the one made from a spaCy model, whose language is the model's own."""
    code = language_code(language)
    if model is None:
        if code != ENGLISH and code not in built_in_languages():
            raise unknown_language(language)
        return _built_in(code, version)
    analyser = _with_model(model, version)
    if code not in (ENGLISH, analyser.language):  # English is what is assumed when nothing is said
        raise error(
            f"the spaCy model `{model}` is for the language `{analyser.language}`, not `{language}`",
            f"name a model for `{code}`, or the language `{analyser.language}`",
        )
    return analyser


_built_in = cache(Analyser)


@cache
def _with_model(model: str, version: int) -> Analyser:
    return SpacyAnalyser(load_model(model), version)
