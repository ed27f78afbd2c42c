"""How strings, senses and values are spelt in a rule file, in both directions."""

import re
import sys
from functools import lru_cache
from typing import Literal
from unicodedata import is_normalized, normalize

from rulewsd.features import TARGET, Dependency, DocumentFeature, Feature, Near, Nearest, Phrase, Slot
from rulewsd.rules.parser import KEYWORDS, QUOTES, STRING
from rulewsd.text import SHAPES, TAGS, VERSION, Analyser, load_analyser

EXACT = "`"  # a value in these marks is neither folded nor cut into tokens

ValueKind = Literal["tokens", "token", "ending", "relation", "pos", "shape"]
CHOICES: dict[ValueKind, tuple[str, ...]] = {"pos": tuple(TAGS), "shape": SHAPES}
_SLOT_KINDS: dict[str, ValueKind] = {"ending": "ending", "pos": "pos", "shape": "shape"}

strings_in = re.compile(STRING).findall
_SAFE_BARE = re.compile(r"\w[\w%:./+@-]*").fullmatch
_are_plain_words = re.compile(r"(?:[a-z]+|_)(?: [a-z]+| _)*").fullmatch  # every analyser leaves these alone
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.?))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "`": "`"}
_ESCAPES = {character: f"\\{letter}" for letter, character in _ESCAPED.items()}
# Each character of Chinese or Japanese is a token, but a word is written without spaces.
_BETWEEN_CHARACTERS = re.compile(r"(?<=[^\0-\u2e7f]) (?=[^\0-\u2e7f])")


def quote(text: str, mark: str = '"') -> str:
    """Any text as a string on one line, with nothing invisible and nothing that reading would change."""
    composed = text.isascii() or is_normalized("NFC", text)
    if composed and text.isprintable() and mark not in text and "\\" not in text:
        return f"{mark}{text}{mark}"

    def spelt(character: str) -> str:
        if character in (mark, "\\", "\n", "\t", "\r"):
            return _ESCAPES[character]
        plain = character.isprintable() and (composed or character.isascii())
        return character if plain else f"\\u{{{ord(character):x}}}"

    return f"{mark}{''.join(map(spelt, text))}{mark}"


def unquote(token: str) -> str:
    """The text of a STRING, or a NAME as it is. An unknown escape stays as it was typed."""
    if token[0] not in QUOTES:
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1]) if "\\" in token else token[1:-1]


def unknown_escapes(token: str) -> list[str]:
    """The escapes in a string or a set that mean nothing."""
    return [escape[0] for escape in _ESCAPE.finditer(token) if _unescaped(escape) == escape[0]]


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1] and int(escape[1], 16) <= sys.maxunicode:
        return chr(int(escape[1], 16))
    return _ESCAPED.get(escape[2], escape[0])


def write_sense(sense: str) -> str:
    """A sense as it is written: bare, or in quotes if it could be taken for anything else."""
    if not sense:
        return "UNTAGGED"
    reserved = sense.upper() in KEYWORDS or sense in TAGS
    return sense if _SAFE_BARE(sense) and is_normalized("NFC", sense) and not reserved else quote(sense)


def name_list(sense: str, kind: str) -> str:
    """A valid name for one of a sense's lists, such as `sauce_words`. Two senses can get the same name."""
    return "_".join(re.findall(r"\w+", normalize("NFC", f"{sense} {kind}")))


def kind_of(feature: Feature) -> ValueKind:
    """What sort of values a feature gives."""
    if isinstance(feature, Near | Phrase | DocumentFeature):
        return "tokens"
    if isinstance(feature, Slot):
        return _SLOT_KINDS.get(feature.attribute, "token")
    return "relation" if feature == Dependency("relation") else "token"


def several_tokens(value: str, feature: Feature) -> tuple[str, str]:
    """The message and help for a value that is too long for a feature of the kind `token`."""
    message = f"{quote(value)} is {value.count(' ') + 1} tokens, and `{feature.name}` reads one"
    if isinstance(feature, Slot) and not feature.offset:
        return message, f"ask for any one token of the target, or for all with `PHRASE {quote(value)}`"
    return message, f"use `NEAR {quote(value)}`, or `PHRASE` with `{TARGET}` for the target"


def reads_lemmas(feature: Feature) -> bool:
    """Whether the feature gives lemmas alone, so that an inflected form can never be its value."""
    if isinstance(feature, Slot):
        return feature.attribute == "lemma"
    return isinstance(feature, Nearest | Dependency) and kind_of(feature) != "relation"


def normalise(text: str, kind: ValueKind, analyser: Analyser) -> str:
    """A typed value as a feature of this kind would give it."""
    if kind in ("tokens", "token"):
        return text if _are_plain_words(text) else " ".join(analyser.split(text))
    if kind == "ending":
        return analyser.fold(text.strip())
    if kind == "pos":
        return text.strip().upper()
    return text.strip().lower().replace("capitalized", "capitalised")


@lru_cache(1 << 16)
def write_value(value: str, kind: ValueKind) -> str:
    """A value in quotes, or in backticks if reading it would fold or split it."""
    if kind not in CHOICES and _are_plain_words(value) and (kind == "tokens" or value.isalpha()):
        return f'"{value}"'
    known = not value or value in CHOICES.get(kind, (value,))
    misread = " " in value if kind == "token" else kind == "ending" and value.startswith("-")
    analysers = [load_analyser(version=version) for version in (1, VERSION)]
    for text in dict.fromkeys([_BETWEEN_CHARACTERS.sub("", value), value]) if known and not misread else ():
        if all(normalise(text, kind, one) == value for one in analysers):
            return quote(text)
    return quote(value, EXACT)
