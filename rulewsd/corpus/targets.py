"""Finding a record's target in its text: by its word, by brackets, or by offsets that are checked."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache, lru_cache
from unicodedata import normalize

from rulewsd.corpus.source import Source
from rulewsd.errors import BadRecord, counted, quoted
from rulewsd.text import Analyser, built_in_languages, fold, load_analyser, split

Offsets = tuple[int, int]

ALIKE = 0.5  # difflib's ratio between a word and a form that the lemmatiser may not know: лев, льва
LONGEST_FORM = 200  # characters
LONGEST_ENDING = 4  # characters that an inflection adds to a word's stem
REMEMBERED = 1 << 14
MEANING = "`start` counts characters from 0, and `end` is the first character after the target"
# Other programs' conventions: what they count, in which encoding and of how many bytes,
UNITS = {"count UTF-8 bytes": ("utf-8", 1), "count UTF-16 code units": ("utf-16-le", 2)}
# or else what they add to our `start` and `end`.
SHIFTS = {
    "have the target's last character as `end`": (0, -1),
    "count from 1": (1, 1),
    "count from 1, and have the target's last character as `end`": (1, 0),
}
OURS = ""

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


def _may_be_irregular(form: str, word: str) -> bool:
    """Whether a form starts like the word, and so may be an irregular one. An abbreviation has none."""
    first, expected = (normalize("NFD", fold(one))[:1] for one in (form, word))
    return first == expected and not _is_abbreviation(word)


def offsets_of(text: str, word: str, language: str) -> list[Offsets]:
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


def locate(text: str, word: str, language: str, *, any_form: bool = True) -> tuple[str, Offsets]:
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
    spans = [] if marks else offsets_of(text, word, language)
    if not marks and not spans and len(brackets) == 1:
        marks = [mark for mark in lettered if any_form or _may_be_irregular(mark[1].strip(), word)]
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


def trimmed(text: str, start: int, end: int) -> Offsets:
    """A span without the spaces at its edges."""
    within = text[start:end]
    start += len(within) - len(within.lstrip())
    return start, start + len(within.strip())


def converted(text: str, start: int, end: int, convention: str) -> Offsets:
    """Offsets of one of `UNITS` or `SHIFTS` as ours. Those that cannot be such give an empty span."""
    if convention in SHIFTS:
        first, last = start - SHIFTS[convention][0], end - SHIFTS[convention][1]
        # It must be a whole word that has not gained the punctuation after it.
        if is_whole(text, first, last) and (text[last - 1].isalnum() or not text[start:end].isalnum()):
            return first, last
        return 0, 0
    encoding, size = UNITS[convention]
    data = text.encode(encoding, "replace")
    if start >= 0 and end * size <= len(data):
        with suppress(UnicodeDecodeError):
            return len(data[: start * size].decode(encoding)), len(data[: end * size].decode(encoding))
    return 0, 0


class OffsetChecker:
    """Checks the offsets of one file's records, and learns how the file counts."""

    def __init__(self, source: Source) -> None:
        self._source, self._language = source, source.language
        self._checked = self._missed = 0
        self._conventions = [OURS, *UNITS, *SHIFTS]  # the file's own first, since another may fit by chance
        self._converted: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}
        self._first_miss = "", 0

    def checked(self, text: str, start: int, end: int, word: str, line: int, tagged: bool) -> Offsets | None:
        """The target's span in characters, or None to leave it out. Changes and doubts are reported."""
        self._checked += 1
        for convention in self._conventions:
            span = converted(text, start, end, convention) if convention else (start, end)
            if covers(text, *span, word, self._language):
                if span != (start, end):
                    self._converted[convention] += 1
                    self._first_lines.setdefault(convention, line)
                    if convention in UNITS or 2 * self._converted[convention] > self._checked:
                        self._conventions.sort(key=lambda one: one != convention)
                return span
        # A rule file may give a word any form, so `tag`'s own output need not resemble its word.
        if tagged and is_whole(text, start, end):
            starts_alike = text[start].casefold() == word[0].casefold()
            if starts_alike or not offsets_of(text, word, self._language):
                return start, end
        return self._mended(text, start, end, word, line)

    def _mended(self, text: str, start: int, end: int, word: str, line: int) -> Offsets | None:
        """The span to use for offsets that miss the word."""
        inside = 0 <= start < end <= len(text) and not text[start:end].isspace()
        message = f"offsets {start} to {end} hold {quoted(text[start:end])}, not {quoted(word)}"
        if not inside:
            message = f"offsets {start} to {end} hold no word of a text of {counted(len(text), 'character')}"
        self._missed += 1
        if self._missed == 1:
            self._first_miss = message, line
        if not inside:
            raise BadRecord(message, MEANING)
        spans, whole = offsets_of(text, word, self._language), is_whole(text, start, end)
        if len(spans) > 1 and not whole:
            spans = [span for span in spans if span[0] < end and start < span[1]]
        span: Offsets | None
        if len(spans) == 1:
            span = start, end = spans[0]
            outcome = f"took {quoted(text[start:end])} at {start} to {end} instead"
        elif not self._source.labelled or (whole and _may_be_irregular(text[start:end], word)):
            span, outcome = (start, end), "kept them"
        else:  # a wrong target would be learned as a form of the word, and then tagged wherever it stands
            span, outcome = None, "left the record out"
        self._source.warn("odd offset", f"{message}; {outcome}", line=line)
        return span

    def finish(self) -> None:
        """Report what was converted, or raise if most of the offsets miss their word."""
        if self._missed > max(1, self._checked / 2):
            example, line = self._first_miss
            message = f"{self._missed:,} of {self._checked:,} records miss their word; here {example}"
            raise self._source.error(message, MEANING, line)
        for convention, count in self._converted.items():
            message = f"the offsets of {counted(count, 'record')} {convention}, and were converted"
            if convention in SHIFTS and count == self._checked:
                self._source.note("offset convention", message)
            else:
                self._source.warn("offset convention", message, MEANING, self._first_lines[convention])
