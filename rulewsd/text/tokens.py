"""The tokeniser, and the forms in which tokens are compared."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TypeVar, cast
from unicodedata import normalize

VERSION = 2  # of the built-in analyser; rule files of format 1 were learned with version 1
REMEMBERED_WORDS = 1 << 17  # for each memo; a corpus of any size then takes the same memory
LONGEST_WORD = 200  # characters; a longer run of letters is several tokens

SHAPES = ("lower", "capitalised", "upper", "mixed", "caseless", "number", "alphanumeric", "punctuation")

SOFT_HYPHEN = "\u00ad"
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚‛ʼ", "'") | dict.fromkeys("“”„‟", '"') | {SOFT_HYPHEN: ""})

# No branch looks back past the start of its own token, so text can be cut at any token and tokenised anew.
_TOKEN = r"""(
      {amount}
      {word}{{1,{longest}}}+ (?=[ ])                           # most words, by a short way
    | {letter} \. (?: {letter} \. ){{1,9}} (?!{word})          # U.S.  b.i.d.
    | {word}{{1,{longest}}}                                    # a word,
      (?: (?<=\d) [.,:] \d {word}{{0,50}} {inner} ){{0,9}}     # or 3.5  1,000  10:30,
      (?! (?<=[nN]) {quote} [tT] (?!{word}) )                  # short of the n of n't
    | [nN] {quote} [tT]
    | {quote} (?i: s | re | ve | ll | d | m ) (?!{word})
    | \.{{2,9}} | -{{2,9}} | `` | ''
    | {other}
)"""
# Since version 2 the number of "6ft" or "2.5mg" is a token. "4th", "1990s" and "3D" stay whole.
_AMOUNT = r"""
      \d{{1,20}}+ (?: [.,:] \d{{1,20}}+ ){{0,9}}+
      (?! (?i: st | nd | rd | th | s ) (?!{word}) | [A-Z] (?!{word}) )
      (?= {letter}{{1,20}}+ (?!{word}) )
    |"""

_IOTATED = "[яюєїЯЮЄЇ]"  # an apostrophe before these is part of Ukrainian spelling: м'яч
_CYRILLIC = "Ѐ-ҁҊ-ӿ"
_COMMON_LETTERS = f"µÀ-ÖØ-öø-ſ{_CYRILLIC}"
_COMMON_SIGNS = "¡-©«¬®-±´¶-¸»¿×÷‐-‧€№™"
_UNCOMMON = f"[^\\0-\\x7f\u00a0{_COMMON_LETTERS}{_COMMON_SIGNS}]"

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A function's results by their argument. Looking one up is twice as fast as calling an `lru_cache`."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= REMEMBERED_WORDS:
            self.clear()
        value = self[key] = self._function(key)
        return value


_seen: dict[str, str] = {}


def shared(tokens: list[str]) -> list[str]:
    """The tokens, with one object for each spelling. That saves memory, and time in every look-up."""
    if len(_seen) >= REMEMBERED_WORDS:
        _seen.clear()
    return list(map(_seen.setdefault, tokens, tokens))


def _source(version: int, **classes: str) -> str:
    return _TOKEN.format(
        amount="" if version == 1 else _AMOUNT.format(**classes), longest=LONGEST_WORD, **classes
    )


@cache
def _quick_pattern(version: int, is_ascii: bool) -> re.Pattern[str]:
    """The full pattern's tokens for text of common characters, from an engine that is three times as fast."""
    letters, signs = ("", "") if is_ascii else (_COMMON_LETTERS, _COMMON_SIGNS)
    word = f"[A-Za-z0-9{letters}]"
    pattern = _source(
        version,
        letter=f"[A-Za-z{letters}]",
        word=word,
        inner="" if is_ascii else rf"| (?<=[{_CYRILLIC}]) ['’] {_IOTATED} {word}{{0,50}}",
        quote="['’]",
        other=f"[!-~{signs}]",
    )
    return re.compile(pattern, re.VERBOSE)


@cache
def _full_pattern(version: int) -> re.Pattern[str]:
    import regex  # `re` has no class for combining marks

    # Scripts written without spaces get a token for each character, so that any word is a run of tokens.
    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
    word = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d{SOFT_HYPHEN}]--[{unspaced}ʼ]]"
    pattern = _source(
        version,
        letter=r"(?:\p{Cased}\p{M}{0,9})",
        word=word,
        inner=rf"| (?<=\p{{Cyrillic}}) ['’ʼ] {_IOTATED} {word}{{0,50}}",
        quote="['’ʼ]",
        other=r"[^\s\p{Cc}\p{Cf}]\p{M}{0,9}",
    )
    # A word cannot start with an invisible character.
    return cast(re.Pattern[str], regex.compile(rf"(?!\p{{Cf}}){pattern}", regex.VERBOSE | regex.VERSION1))


def cut(text: str, version: int = VERSION) -> list[str]:
    """The text as gap, token, gap, ..., token, gap. Joined, these are the text again."""
    if text.isascii() or not re.search(_UNCOMMON, text):
        return _quick_pattern(version, text.isascii()).split(text)
    return _full_pattern(version).split(text)


def fold(text: str) -> str:
    """The form in which words are compared: lower case, NFC, straight quotes, no soft hyphens."""
    if text.isascii():
        text = text if text.islower() else text.lower()
    else:
        # Python lowers the Turkish İ to an i with a second dot.
        text = normalize("NFC", normalize("NFC", text.translate(_STRAIGHT)).replace("İ", "i").lower())
    return '"' if text in ("``", "''") else text  # the quotation marks of pre-tokenised corpora


def _fold_turkish(text: str) -> str:
    return fold(normalize("NFC", text).replace("I", "ı"))


def folding(language: str, version: int) -> Callable[[str], str]:
    """The function that folds a language's words. In Turkish the capital I is that of the dotless ı."""
    return Memo(_fold_turkish if language == "tr" and version != 1 else fold).__getitem__


def split(text: str) -> list[str]:
    """The folded tokens of a short string, in no particular language. `Analyser.split` knows the language.

    >>> split("Didn’t cut interest-rates by 0.5%")
    ['did', "n't", 'cut', 'interest', '-', 'rates', 'by', '0.5', '%']
    """
    return list(map(fold, cut(text, version=1)[1::2]))


@lru_cache(1 << 12)
def shape(token: str) -> str:
    """How a token is written, as one of `SHAPES`."""
    letters = "".join(filter(str.isalpha, token))
    if any(map(str.isnumeric, token)) and not token.isalpha():
        return "alphanumeric" if letters else "number"
    if not letters:
        return "punctuation"
    if letters.islower():
        return "lower"
    if letters.istitle():
        return "capitalised"
    if letters.isupper():
        return "upper"
    return "caseless" if letters.lower() == letters.upper() else "mixed"
