"""The tokeniser, and the forms in which tokens are compared."""

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import cast
from unicodedata import normalize

REMEMBERED_WORDS = 1 << 17  # for each memo; a corpus of any size then takes the same memory

SHAPES = ("lower", "capitalised", "upper", "mixed", "caseless", "number", "alphanumeric", "punctuation")

_SOFT_HYPHEN = "\u00ad"
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚‛ʼ", "'") | dict.fromkeys("“”„‟", '"') | {_SOFT_HYPHEN: ""})

# No branch looks back past the start of its own token, so text can be cut at any token and tokenised anew.
_TOKEN = r"""(
      {word}{{1,200}}+ (?=[ ])                                 # most words, by a short way
    | {letter} \. (?: {letter} \. ){{1,9}} (?!{word})          # U.S.  b.i.d.
    | {word}{{1,200}}                                          # a word,
      (?: (?<=\d) [.,:] \d {word}{{0,50}} {inner} ){{0,9}}     # or 3.5  1,000  10:30,
      (?! (?<=[nN]) {quote} [tT] (?!{word}) )                  # short of the n of n't
    | [nN] {quote} [tT]
    | {quote} (?i: s | re | ve | ll | d | m ) (?!{word})
    | \.{{2,9}} | -{{2,9}} | `` | ''
    | {other}
)"""


@cache
def _ascii_pattern() -> re.Pattern[str]:
    """The same tokens as the full pattern gives, from an engine that needs no loading."""
    pattern = _TOKEN.format(letter="[A-Za-z]", word="[A-Za-z0-9]", inner="", quote="'", other="[!-~]")
    return re.compile(pattern, re.VERBOSE)


@cache
def _full_pattern() -> re.Pattern[str]:
    import regex  # `re` has no class for combining marks

    # Scripts written without spaces get a token for each character, so that any word is a run of tokens.
    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
    word = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d{_SOFT_HYPHEN}]--[{unspaced}ʼ]]"
    pattern = _TOKEN.format(
        letter=r"\p{Cased}\p{M}{0,9}",
        word=word,
        inner=rf"| (?<=\p{{Cyrillic}}) ['’ʼ] [яюєїЯЮЄЇ] {word}{{0,50}}",  # part of Ukrainian spelling: м'яч
        quote="['’ʼ]",
        other=r"[^\s\p{Cc}\p{Cf}]\p{M}{0,9}",
    )
    # A word cannot start with an invisible character.
    return cast(re.Pattern[str], regex.compile(rf"(?!\p{{Cf}}){pattern}", regex.VERBOSE | regex.VERSION1))


def cut(text: str) -> list[str]:
    """The text as gap, token, gap, ..., token, gap. Joined, these are the text again."""
    return (_ascii_pattern() if text.isascii() else _full_pattern()).split(text)


def offsets(parts: list[str]) -> tuple[list[int], list[int]]:
    """Where the tokens that `cut` found start and end."""
    edges = list(accumulate(map(len, parts)))
    return edges[:-1:2], edges[1::2]


def fold(text: str) -> str:
    """The form in which words are compared: lower case, NFC, straight quotes, no soft hyphens."""
    if text.isascii():
        text = text.lower()
    else:
        # Python lowers the Turkish İ to an i with a second dot.
        text = normalize("NFC", normalize("NFC", text.translate(_STRAIGHT)).replace("İ", "i").lower())
    return '"' if text in ("``", "''") else text  # the quotation marks of pre-tokenised corpora


fold_token = lru_cache(REMEMBERED_WORDS)(fold)


def split(text: str) -> list[str]:
    """The folded tokens of a short string.

    >>> split("Didn’t cut interest-rates by 0.5%")
    ['did', "n't", 'cut', 'interest', '-', 'rates', 'by', '0.5', '%']
    """
    return list(map(fold_token, cut(text)[1::2]))


@lru_cache(REMEMBERED_WORDS)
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
