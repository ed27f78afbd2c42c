r"""The marks of in-line text: `[form|sense]`, or `[form|word|sense]` where the form does not reveal the word.

Within a mark, a backslash escapes `[`, `]`, `|` and `\`. Outside, backslashes count only directly before
what looks like a mark: each pair is one backslash, and an odd one makes the bracket plain text.
So ordinary text, with its [1] and C:\paths, needs no escapes.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rulewsd.corpus.targets import word_of

LONGEST_FIELD = 1000  # characters
_FIELD = rf"((?:[^\[\]|\\]|\\.){{0,{LONGEST_FIELD}}}+)"
MARK = re.compile(rf"\[(?!\s*\|){_FIELD}\|(?:{_FIELD}\|)?{_FIELD}\]", re.DOTALL)
_ESCAPED, _SPECIAL = re.compile(r"\\([\[\]|\\])"), re.compile(r"[\[\]|\\]")


class Mark(NamedTuple):
    word: str
    start: int  # in the text without marks
    end: int
    sense: str


@dataclass(frozen=True)
class Unmarked:
    text: str
    marks: list[Mark]
    anchors: list[tuple[int, int]]  # from each of these places on, `text` and its source run side by side


def unmark(source: str, language: str, knows: Callable[[str], bool] | None = None) -> Unmarked:
    """Take the marks out of a text. What looks like the mark of a word that is not known stays as text."""
    parts: list[str] = []
    marks, anchors = [], [(0, 0)]
    length = done = searched = 0
    while "|" in source and (found := MARK.search(source, searched)):
        before, searched = source[done : found.start()], found.start() + 1
        slashes = len(before) - len(before.rstrip("\\"))
        form, word, sense = (_ESCAPED.sub(r"\1", field or "") for field in found.groups())
        word = word.strip() or word_of(form.strip(), language)
        if slashes % 2 == 0 and knows and not knows(word):
            continue
        parts.append(before[: len(before) - slashes + slashes // 2])
        length += len(parts[-1])
        if slashes % 2:
            done = found.start()
        else:
            start = length + len(form) - len(form.lstrip())
            marks.append(Mark(word, start, start + len(form.strip()), sense.strip()))
            parts.append(form)
            anchors.append((length, found.start() + 1))
            length, done, searched = length + len(form), found.end(), found.end()
        anchors.append((length, done))
    return Unmarked("".join([*parts, source[done:]]), marks, anchors)


def marked(text: str, marks: Sequence[Mark], language: str, ahead: str = "") -> str:
    """The text with these marks, which are in order and apart. `ahead` is the text that will follow."""
    parts, done = list[str](), 0
    for word, start, end, sense in marks:
        parts += text[done:start], _mark(text[start:end], word, sense, language)
        done = end
    parts.append(text[done:])
    if "[" not in text and "\\" not in text:
        return "".join(parts)
    # Whether a bracket opens a mark depends on what is written after it, so work from the right.
    written = ahead
    for at in reversed(range(len(parts))):
        written = parts[at] + written if at % 2 else _escaped(parts[at], written, at + 1 < len(parts))
    return written[: len(written) - len(ahead)]


@lru_cache(1 << 15)
def _mark(form: str, word: str, sense: str, language: str) -> str:
    fields = [form, sense] if word_of(form, language) == word else [form, word, sense]
    return "[" + "|".join(_SPECIAL.sub(r"\\\g<0>", field) for field in fields) + "]"


def _escaped(plain: str, written: str, before_mark: bool) -> str:
    for at, part in enumerate(reversed(pieces := plain.split("["))):
        if before_mark:
            written = "\\" * (len(part) - len(part.rstrip("\\"))) + written
        written = part + written
        if at + 1 < len(pieces):
            before_mark = bool(MARK.match("[" + written))
            written = ("\\[" if before_mark else "[") + written
    return written
