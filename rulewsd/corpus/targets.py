"""Finding a word in a text, and telling whether a stretch of text is that word."""

import re
from functools import lru_cache
from unicodedata import normalize

from rulewsd.corpus.findings import BadRecord, quoted
from rulewsd.text import Analyser, fold, load_analyser, split
from rulewsd.text.lemmas import ENGLISH, dictionary_languages

Span = tuple[int, int]

ALIKE = 0.5  # difflib's ratio between a word and a form that the lemmatiser may not know: лев, льва
LONGEST_FORM = 200  # characters
LONGEST_ENDING = 4  # characters that an inflection adds to a word's stem
REMEMBERED = 1 << 14
_BRACKETS = re.compile(r"\[([^\[\]]+)\]")


@lru_cache(REMEMBERED)
def word_of(form: str, language: str) -> str:
    """The word that a form reveals: its lemma or, for an abbreviation such as MS or mRNA, itself."""
    return " ".join(_lemma_of(part, language) for part in form.split())


def _analyser(language: str) -> Analyser:
    """In a language that only a spaCy model knows, such as Korean, a form stands for itself here."""
    is_built_in = language == ENGLISH or language in dictionary_languages()
    return load_analyser(language) if is_built_in else Analyser(language, fold)


def _lemma_of(part: str, language: str) -> str:
    if len(split(part)) != 1 or part[1:] != part[1:].lower():
        return part if part[1:] != part[1:].lower() else fold(part)
    return _analyser(language).analyse(part).lemmas[0]


def covers(text: str, start: int, end: int, word: str, language: str) -> bool:
    """Whether these offsets hold a form of the word."""
    if not 0 <= start < end <= len(text):
        return False
    form = text[start:end]
    if form == word or fold(form) == fold(word):
        return True
    return is_whole(text, start, end) and len(form) <= LONGEST_FORM and _resembles(form, word, language)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span cuts no word in two, and has no space at its edges."""
    if text[start].isspace() or text[end - 1].isspace():
        return False
    return not any(at and at < len(text) and _joined(text[at - 1], text[at]) for at in (start, end))


def _joined(left: str, right: str) -> bool:
    # In scripts without case, words are often written without spaces or with particles attached.
    return left.lower() != left.upper() and right.lower() != right.upper()


@lru_cache(REMEMBERED)
def _resembles(form: str, word: str, language: str) -> bool:
    from difflib import SequenceMatcher

    used, base = ("".join(filter(str.isalnum, fold(normalize("NFKC", one)))) for one in (form, word))
    if used == base:
        return True  # U.S. and US, e-mail and email
    if len(form.split()) > len(re.split(r"[\s_-]+", word)) or not (form[-1].isalnum() or form[-1] == "."):
        return False
    if (used[:1] == base[:1] or base in used) and SequenceMatcher(None, used, base).ratio() >= ALIKE:
        return True
    return fold(word_of(form, language)) == fold(word)


def occurrences(text: str, word: str, language: str) -> list[Span]:
    """Where the word stands in the text: as its form or lemma or, failing that, with a short ending."""
    passage, wanted = _analyser(language).analyse(text), split(word)
    if not wanted:
        return []
    starts, ends, words, lemmas = passage.starts, passage.ends, passage.words, passage.lemmas
    places = range(len(words) - len(wanted) + 1)
    found = [
        first
        for first in places
        if all(part in (words[at], lemmas[at]) for at, part in enumerate(wanted, first))
    ] or [first for first in places if all(map(inflects, wanted, words[first : first + len(wanted)]))]
    spans = [(starts[first], ends[first + len(wanted) - 1]) for first in found]
    if word != word.lower():  # MS is not Ms
        return [(start, end) for start, end in spans if text[start:end].startswith(word)] or spans
    return spans


def inflects(word: str, form: str) -> bool:
    stem = word[:-1] if len(word) > 3 and word[-1] in "aeiouyаеиоыьяй" else word
    return form == word or (
        form.startswith(stem) and len(form) - len(stem) <= LONGEST_ENDING and len(word) > 1
    )


def locate(text: str, word: str, language: str) -> tuple[str, Span]:
    """The target of a record with no offsets, and the text without the target's brackets."""
    marks = [mark for mark in _BRACKETS.finditer(text) if mark[1].strip()]
    if word:
        marks = [mark for mark in marks if covers(text, *_trimmed(mark), word, language)] or (
            marks if marks and not occurrences(text, word, language) and _is_one_word(marks) else []
        )
    elif len(marks) > 1:
        marks = [mark for mark in marks if any(map(str.isalpha, mark[1]))]  # not a citation: [12]
    if len(marks) == 1:
        start, end = _trimmed(mark := marks[0])
        return text[: mark.start()] + mark[1] + text[mark.end() :], (start - 1, end - 1)
    if marks:
        raise BadRecord(
            f"{len(marks)} targets are marked", "mark one, and give each other one its own record"
        )
    remedy = "mark the target [like this], or give `start` and `end`"
    if not word:
        raise BadRecord("the record has no word, and no target is marked", f"give `word`, or {remedy}")
    spans = occurrences(text, word, language)
    if len(spans) != 1:
        fault = f"is in the text {len(spans)} times" if spans else "is not in the text"
        raise BadRecord(f"{quoted(word)} {fault}", remedy)
    return text, spans[0]


def _is_one_word(marks: list[re.Match[str]]) -> bool:
    return len(marks) == 1 and any(map(str.isalpha, marks[0][1]))


def _trimmed(mark: re.Match[str]) -> Span:
    start = mark.start(1) + len(mark[1]) - len(mark[1].lstrip())
    return start, start + len(mark[1].strip())
