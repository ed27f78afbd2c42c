"""The English lexicon: lemmas, inflections and word classes.

english.tsv is made by scripts/build_english.py. Its lines are sorted, so that a word is found without parsing
the rest of the file.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rulewsd.text.lemmas import Dictionary

LEXICON = Path(__file__).with_name("english.tsv")
BLOCK = 512  # bytes of the lexicon for each entry of its index

# What a word can be. Each class is one letter.
BASE_CLASSES = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
PLURAL, PRESENT, PAST, GERUND, GRADED = "szdgc"
NAME, ACRONYM, FUNCTION_WORD = "NAf"
OWN_IF_CAPITALISED, OWN_IF_UPPER = "CU"  # "Fed" and "AIDS" are not forms of "feed" and "aid"
LEMMA_CLASSES = frozenset({*BASE_CLASSES.values(), NAME, ACRONYM})

SHORTEST_STEM = 3  # letters, of a word that is not listed


class LexiconEntry(NamedTuple):
    """A line of the lexicon, after its word."""

    classes: str = ""
    usage: str = ""  # the tags that the word had in the tagger's training text; see `pos_tagger`
    lemma: str = ""  # blank for a word that is its own lemma
    irregular: str = ""  # the forms that `regular_forms` does not give, as in "n:mice v:moused,mouses"


@cache
def _lexicon() -> tuple[bytes, list[int], list[bytes]]:
    """The file, the line break that comes before each block of it, and each block's first word."""
    data = b"\n" + LEXICON.read_bytes()
    breaks = [data.rfind(b"\n", 0, at) for at in range(1, len(data), BLOCK)]
    return data, breaks, [data[at + 1 : data.find(b"\t", at)] for at in breaks]


@lru_cache(1 << 12)
def look_up(word: str) -> LexiconEntry:
    """The entry of a folded word. It is blank if the word is not listed."""
    data, breaks, firsts = _lexicon()
    key = word.encode(errors="surrogatepass")
    start = breaks[max(bisect_right(firsts, key) - 1, 0)]
    at = data.find(b"\n%b\t" % key, start, start + 2 * BLOCK)
    if at < 0:
        return LexiconEntry()
    at += len(key) + 2
    return LexiconEntry(*data[at : data.find(b"\n", at)].rstrip(b"\r").decode().split("\t"))


def regular_forms(lemma: str, pos: str) -> list[str]:
    """The inflections that the spelling rules give a noun or a verb.

    >>> regular_forms("city", "NOUN"), regular_forms("stop", "VERB")
    (['cities'], ['stops', 'stopped', 'stopping'])
    """
    stem = lemma[:-1] + "ie" if lemma[-1:] == "y" and lemma[-2:-1] not in "aeiou" else lemma
    s_form = stem + ("es" if stem.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if pos != "VERB":
        return [s_form] if pos == "NOUN" else []
    if re.fullmatch("[^aeiou]*[aeiou][bdgklmnprtv]", lemma):
        stem = lemma = lemma + lemma[-1]
    return [s_form, stem.removesuffix("e") + "ed", re.sub("(?<=[^eoy])e$", "", lemma) + "ing"]


def _possible_stems(word: str) -> Iterator[str]:
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= SHORTEST_STEM:
            yield from (stem + "e", stem, stem[:-1], stem[:-1] + "y")


def _guessed_lemma(word: str, token: str) -> str:
    """The lemma of a word that is not listed. A capitalised one may be a name, and is left as it is."""
    if not word.isalpha() or (token[0].isupper() and token[1:].islower()):
        return word
    for stem in _possible_stems(word):
        if not LEMMA_CLASSES.isdisjoint(look_up(stem).classes) and word in regular_forms(stem, "VERB"):
            return stem
    if token[-1] != "s" or len(word) <= SHORTEST_STEM:
        return word
    is_plural = token[:-1].isupper() or (token.islower() and not word.endswith(("ss", "us", "is")))
    return word[:-1] if is_plural else word


def _irregular_forms(entry: LexiconEntry) -> dict[str, list[str]]:
    return {group[0]: group[2:].split(",") for group in entry.irregular.split()}


class EnglishDictionary(Dictionary):
    """The shipped lexicon, with spelling rules for the words that it lacks."""

    def lemma(self, token: str) -> str:
        word = self.fold(token)
        if word[:1].isdigit():  # a third of all spellings in the news, and none is listed
            return word
        entry = look_up(word)
        if not entry.classes:
            return _guessed_lemma(word, token)
        if (OWN_IF_CAPITALISED in entry.classes and token.istitle()) or (
            OWN_IF_UPPER in entry.classes and token.isupper()
        ):
            return word
        return entry.lemma or word

    def is_known(self, word: str) -> bool:
        return bool(look_up(word).classes or look_up(self.lemma(word)).classes)

    def is_name(self, word: str) -> bool:
        classes = look_up(word).classes
        return classes != "" and not classes.strip(NAME + ACRONYM)

    def may_be_name(self, word: str) -> bool:
        return NAME in look_up(word).classes

    def is_lemma(self, word: str) -> bool:
        return self.lemma(word) == word or not LEMMA_CLASSES.isdisjoint(look_up(word).classes)

    def forms(self, *lemmas: str) -> Collection[str]:
        forms = set(lemmas)
        for lemma in lemmas:
            forms.update(
                [f"{lemma}s"], regular_forms(lemma, "VERB"), *_irregular_forms(look_up(lemma)).values()
            )
        return forms

    def inflections(self, lemma: str, pos: str) -> list[str]:
        forms = _irregular_forms(look_up(lemma)).get(BASE_CLASSES.get(pos, ""), regular_forms(lemma, pos))
        return list(dict.fromkeys([lemma, *filter(None, forms)]))
