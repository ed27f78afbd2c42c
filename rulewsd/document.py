"""What a reader knows from earlier in a document: the section headings, and the abbreviations defined."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from rulewsd.text import split

LONGEST_SHORT_FORM = 10  # characters
LONGEST_LONG_FORM = 200  # characters
LONGEST_LABEL = 6  # words before a colon
LONGEST_PLAIN_LABEL = 4  # the same, where only the first word has a capital
LABEL_LEVEL = 7  # a heading with a colon stands below all six levels of Markdown

_HEADING = re.compile(
    r"""\n[ \t]*+(?:
        (?P<hashes>\#{1,6}) [ \t]+ (?P<title>[^\n]{1,200})
      | (?P<underlined>\w[^\n]{0,200}+) \n (?P<line>={3,}|-{3,}) [ \t\r]* (?=\n|\Z)
      | (?:\d{1,2}[.)][ ])? \*{0,2} (?P<label>[^\W\da-z_][\w &/'’-]{0,60}+) \*{0,2}
        (?: :(?=[\s*]|\Z) | ： ) \*{0,2} (?=(?P<rest>[^\n]{0,40}))
    )""",
    re.VERBOSE,
)
_PARENTHESIS = re.compile(r"\(([^(),;]{2,200}+)[^()]{0,200}+\)")  # "(MS)", and "(MS; n = 40)"
_GLOSS = re.compile(r"[,;:(–—]| - ")  # as in "multiple sclerosis, a disease of the nerves"
_CLAUSE_END = re.compile(r"[.!?;:]\s|[()]")


class Heading(NamedTuple):
    level: int  # a heading ends the sections of its own level and of higher numbers
    title: str


class Definition(NamedTuple):
    """An abbreviation and what it stands for, both as written. `start` is where the abbreviation stands."""

    start: int
    short_form: str
    long_form: str


class Background(NamedTuple):
    """What a document has said up to some point. Titles and long forms are `normalised`."""

    headings: tuple[Heading, ...] = ()  # of the open sections, the outermost first
    long_forms: Mapping[str, str] = {}
    initials: frozenset[str] = frozenset()  # with which a defined abbreviation can start

    def long_form(self, short_form: str) -> str | None:
        """The latest definition of an abbreviation, which may be plural or have full stops."""
        return self.long_forms.get(_key(short_form))

    def after(self, found: Heading | Definition) -> "Background":
        if isinstance(found, Heading):
            outer = (heading for heading in self.headings if heading.level < found.level)
            return self._replace(headings=(*outer, found))
        defined = {_key(found.short_form): normalised(found.long_form)}
        return Background(
            self.headings, {**self.long_forms, **defined}, self.initials | {found.short_form[0], "."}
        )


Backgrounds = tuple[tuple[int, Background], ...]  # each with the offset in a text from which it holds
NO_BACKGROUND = Background()


class DocumentReader:
    """Follows one document, paragraph by paragraph.

    Only the abbreviations that are `wanted` are remembered, so that memory does not grow with the document.
    """

    def __init__(self, wanted: Callable[[str], bool] | None = None, section: str | None = None) -> None:
        self._wanted = wanted
        self._background = Background((Heading(0, normalised(section)),)) if section else NO_BACKGROUND

    def read(self, text: str, start: int = 0, stop: int | None = None) -> Backgrounds:
        """The backgrounds within `text[start:stop]`, the next part."""
        backgrounds = [(0, self._background)]
        found: list[tuple[int, Heading | Definition]] = list(headings(text))
        if "(" in text:
            found += [(one.start, one) for one in definitions(text, self._wanted)]
            found.sort(key=itemgetter(0))
        for offset, one in found:
            if start <= offset and (stop is None or offset < stop):
                self._background = self._background.after(one)
                backgrounds.append((offset, self._background))
        return tuple(backgrounds)


@lru_cache(256)
def backgrounds_in(text: str, section: str | None = None) -> Backgrounds:
    """The backgrounds within a text that is a document by itself, as that of a record is."""
    return DocumentReader(section=section).read(text)


def background_at(backgrounds: Backgrounds, offset: int) -> Background:
    if len(backgrounds) > 1:
        return backgrounds[bisect_right(backgrounds, offset, key=itemgetter(0)) - 1][1]
    return backgrounds[0][1] if backgrounds else NO_BACKGROUND


def normalised(text: str) -> str:
    """A title or long form as conditions name it: its folded tokens, with one space between them."""
    return " ".join(split(text))


@lru_cache(4096)
def names_long_form(text: str, long_form: str) -> bool:
    """Whether a sense's name or description is this long form, or starts with it and then a punctuation mark.

    Case, hyphens, underscores and plural endings make no difference.

    >>> names_long_form("Premature_Ventricular_Contraction", "premature ventricular contractions")
    True
    """
    return any(_letters(part) == _letters(long_form) for part in (text, _GLOSS.split(text)[0]))


def _letters(text: str) -> str:
    return "".join(word.removesuffix("s") for word in split(text) if word.isalnum())


def headings(text: str) -> Iterator[tuple[int, Heading]]:
    """Each heading with its offset: those of Markdown, and labels such as `IMAGING:` that start a line."""
    if not (":" in text or "#" in text or "===" in text or "---" in text or "：" in text):
        return
    for found in _HEADING.finditer(f"\n{text}"):
        if found["hashes"]:
            level, title = len(found["hashes"]), found["title"]
        elif found["line"]:
            level, title = 1 if "=" in found["line"] else 2, found["underlined"]
        elif _is_section_label(found["label"], found["rest"]):
            level, title = LABEL_LEVEL, found["label"]
        else:
            continue
        yield found.start(), Heading(level, normalised(title.strip("#*_: \t\r")))


def _is_section_label(label: str, rest: str) -> bool:
    """Whether the words before a colon head a section. "He wrote to them:" and "BP: 120/80" do not."""
    words, following = label.split(), rest.split()
    if label[0].islower() or (following and following[0][0].isdigit() and len(following) <= 2):
        return False
    if all(not word[0].islower() for word in words if len(word) > 3) and not words[-1].islower():
        return len(words) <= LONGEST_LABEL
    return len(words) <= LONGEST_PLAIN_LABEL and not following


def definitions(text: str, wanted: Callable[[str], bool] | None = None) -> Iterator[Definition]:
    """The abbreviations that a text defines, as "long form (SF)" or "SF (long form)", from left to right.

    The method is that of Schwartz and Hearst (2003), "A simple algorithm for identifying abbreviation
    definitions in biomedical text".

    >>> list(definitions("She has had multiple sclerosis (MS) for years."))
    [Definition(start=32, short_form='MS', long_form='multiple sclerosis')]
    """

    def is_sought(short: str) -> bool:
        return _is_short_form(short) and (wanted is None or wanted(short) or wanted(_key(short)))

    for found in _PARENTHESIS.finditer(text):
        inside = " ".join(found[1].split())
        before = text[max(0, found.start() - LONGEST_LONG_FORM) : found.start()].rstrip()
        if is_sought(inside) and (long := _long_form(inside, _CLAUSE_END.split(before)[-1])):
            yield Definition(found.start(1), inside, long)
        elif before and not (short := before.rsplit(maxsplit=1)[-1]).islower() and is_sought(short):
            long = _long_form(short, inside)
            if long == inside:  # most parentheses after a word are asides, so all of it has to fit
                yield Definition(text.rfind(short, 0, found.start()), short, inside)


def _is_short_form(text: str) -> bool:
    return (
        2 <= len(text) <= LONGEST_SHORT_FORM
        and text[0].isalnum()
        and text.count(" ") <= 1
        and any(map(str.isalpha, text))
    )


def _long_form(short: str, before: str) -> str | None:
    """The fewest words at the end of `before` that hold the short form's characters in order.

    The first of those characters has to start a word.
    """
    characters = [character for character in _key(short) if character.isalnum()]
    words = " ".join(before.split()[-min(len(characters) + 5, 2 * len(characters)) :])
    at = len(words)
    for number, character in reversed(list(enumerate(characters))):
        at -= 1
        while at >= 0 and (
            words[at].lower() != character.lower() or (not number and at and words[at - 1].isalnum())
        ):
            at -= 1
        if at < 0:
            return None
    long = words[words.rfind(" ", 0, at) + 1 :].strip("\"'“”‘’*_ ")
    return long if len(long) > len(short) and short not in long.split() else None


def _key(short_form: str) -> str:
    """An abbreviation without its full stops or a plural ending: "M.S." and "MSs" are "MS"."""
    plain = short_form.replace(".", "")
    return plain[:-1] if plain.endswith("s") and plain[-2:-1].isupper() else plain
