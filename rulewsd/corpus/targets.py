"""Finding a record's target in its text, by its word or by brackets."""

import re
from functools import cache, lru_cache
from unicodedata import normalize

from rulewsd.corpus.findings import BadRecord
from rulewsd.errors import quoted
from rulewsd.text import Analyser, built_in_languages, fold, load_analyser, split

Span = tuple[int, int]

ALIKE = 0.5  # difflib's ratio between a word and a form that the lemmatiser may not know: лев, льва
LONGEST_FORM = 200  # characters
LONGEST_ENDING = 4  # characters that an inflection adds to a word's stem
REMEMBERED = 1 << 14

# Thai, Lao, kana, Han and Hangul, in which a word may stand without spaces or with its particles attached.
_UNSPACED = "[\u0e00-\u0eff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"


@cache
def _analyser(language: str) -> Analyser:
    """The built-in analyser. In a language that only a spaCy model knows, a form stands for itself."""
    return load_analyser(language) if language in built_in_languages() else Analyser(language)


@lru_cache(REMEMBERED)
def word_of(form: str, language: str) -> str:
    """The word that a form reveals: its lemma or, for an abbreviation such as MS or mRNA, itself."""
    return " ".join(_lemma(part, language) for part in form.split())


def _lemma(form: str, language: str) -> str:
    if form[1:] != form[1:].lower():
        return form
    return _analyser(language).analyse(form).lemmas[0] if len(split(form)) == 1 else fold(form)


def covers(text: str, start: int, end: int, word: str, language: str) -> bool:
    """Whether these offsets hold a form of the word."""
    if not 0 <= start < end <= len(text):
        return False
    form = text[start:end]
    if form == word or fold(form) == fold(word):
        return True
    return is_whole(text, start, end) and len(form) <= LONGEST_FORM and _resembles(form, word, language)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span is within the text, cuts no word in two, and has no space at its edges."""
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not (_is_within_word(text, start) or _is_within_word(text, end))


def _is_within_word(text: str, at: int) -> bool:
    """Whether both neighbours have case. In other scripts, words are often written without spaces."""
    left, right = text[at - 1 : at], text[at : at + 1]
    return left.lower() != left.upper() and right.lower() != right.upper()


@lru_cache(REMEMBERED)
def _resembles(form: str, word: str, language: str) -> bool:
    from difflib import SequenceMatcher

    used, base = ("".join(filter(str.isalnum, fold(normalize("NFKC", one)))) for one in (form, word))
    if used == base:
        return True  # U.S. and US, e-mail and email
    if _is_abbreviation(word):  # it may have an ending, as ВУЗа has, but neither "rate" nor "RATE" is an RA
        ending = form.removeprefix(word)
        is_short = len(ending) <= LONGEST_ENDING and not any(map(str.isupper, ending))
        return used == f"{base}s" or (form.startswith(word) and is_short)
    if len(form.split()) > len(re.split(r"[\s_-]+", word)) or not (form[-1].isalnum() or form[-1] == "."):
        return False
    if (used[:1] == base[:1] or base in used) and SequenceMatcher(None, used, base).ratio() >= ALIKE:
        return True
    return fold(word_of(form, language)) == fold(word)


def _is_abbreviation(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word.isalpha()


def inflects(word: str, form: str) -> bool:
    """Whether a form is the word with a short ending."""
    stem = word[:-1] if len(word) > 3 and word[-1] in "aeiouyаеиоыьяй" else word
    return form.startswith(stem) and len(form) - len(stem) <= LONGEST_ENDING * (len(word) > 1)


def may_be_irregular(form: str, word: str) -> bool:
    """Whether a form starts like the word, and so may be an irregular one. An abbreviation has none."""
    first, expected = (normalize("NFD", fold(one))[:1] for one in (form, word))
    return first == expected and not _is_abbreviation(word)


def occurrences(text: str, word: str, language: str) -> list[Span]:
    """Where the word stands in the text: as its form or lemma or, failing that, with a short ending."""
    passage, wanted = _analyser(language).analyse(text), split(word)
    words, lemmas, length = passage.words, passage.lemmas, len(wanted)
    places = range(len(words) - length + 1) if wanted else ()
    firsts = [at for at in places if all(part in (words[n], lemmas[n]) for n, part in enumerate(wanted, at))]
    firsts = firsts or [at for at in places if all(map(inflects, wanted, words[at : at + length]))]
    spans = [(passage.starts[at], passage.ends[at + length - 1]) for at in firsts]
    if word != word.lower():  # MS is not Ms
        spans = [(start, end) for start, end in spans if text[start:end].startswith(word)] or spans
    if _is_abbreviation(word):
        dotted = re.finditer(r"(?<![\w.])" + r"\.".join(word) + r"\b(?!\.\w)\.?", text)  # R.A.
        return [span for span in spans if covers(text, *span, word, language)] or [m.span() for m in dotted]
    if not spans and re.match(_UNSPACED, word):
        return [found.span() for found in re.finditer(re.escape(word), text)]
    return spans


def locate(text: str, word: str, language: str, *, any_form: bool = True) -> tuple[str, Span]:
    """The target of a record with no offsets, and the text without the target's brackets.

    Where the word is not in the text, the one word in brackets is taken for a form of it. Without `any_form`
    that must at least start like it: data is full of placeholders such as [date].
    """
    brackets = [mark for mark in re.finditer(r"\[([^\[\]]+)\]", text) if mark[1].strip()]
    lettered = [mark for mark in brackets if any(map(str.isalpha, mark[1]))]  # not a citation: [12]
    if word:
        marks = [mark for mark in brackets if covers(text, *trimmed(text, *mark.span(1)), word, language)]
    else:
        marks = lettered if len(brackets) > 1 else brackets
    spans = [] if marks else occurrences(text, word, language)
    if not marks and not spans and len(brackets) == 1:
        marks = [mark for mark in lettered if any_form or may_be_irregular(mark[1].strip(), word)]
    if len(marks) == 1:
        start, end = trimmed(text, *(mark := marks[0]).span(1))
        return text[: mark.start()] + mark[1] + text[mark.end() :], (start - 1, end - 1)
    if len(spans) == 1:
        return text, spans[0]
    if marks:
        remedy = "mark one, and give each other one its own record"
        raise BadRecord(f"{len(marks)} targets are marked", remedy)
    remedy = "mark the target [like this], or give `start` and `end`"
    if not word:
        raise BadRecord("the record has no word, and no target is marked", f"give `word`, or {remedy}")
    if spans:
        raise BadRecord(f"{quoted(word)} is in the text {len(spans)} times", remedy)
    if brackets:
        remedy = "what is in brackets is no form of it; mark the word itself, or give `start` and `end`"
    raise BadRecord(f"{quoted(word)} is not in the text", remedy)


def trimmed(text: str, start: int, end: int) -> Span:
    """A span without the spaces at its edges."""
    within = text[start:end]
    start += len(within) - len(within.lstrip())
    return start, start + len(within.strip())
