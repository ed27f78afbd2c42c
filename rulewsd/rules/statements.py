"""From one statement's syntax to the model: its names, numbers, values and conditions."""

import re
from collections.abc import Callable
from functools import cache
from sys import intern

from rulewsd.errors import RulewsdError, did_you_mean
from rulewsd.features import ATTRIBUTES, LONGEST_ENDING, NAMED, Feature, Near, Phrase, Slot
from rulewsd.rules.comments import BORROWED, common_fields, read_mark
from rulewsd.rules.model import And, Condition, Count, Header, Match, Not, Or, Target, WordList
from rulewsd.rules.parser import QUOTES, SINGLE_QUOTES, Mistake, Syntax, parse_statement
from rulewsd.rules.source import StatementText
from rulewsd.rules.spelling import (
    CHOICES,
    EXACT,
    ValueKind,
    kind_of,
    normalise,
    several_tokens,
    strings_in,
    unknown_escapes,
    unquote,
)
from rulewsd.text import TAGS, load_analyser
from rulewsd.text.tokens import Memo

LARGEST_NUMBER = 1_000_000

OnMistake = Callable[[StatementText, Mistake], None]

_ANY_REACH = Header(reach=LARGEST_NUMBER)
_slot, _near, _PHRASE = cache(Slot), cache(Near), Phrase()  # all conditions share their features
_PENN_TAGS = {"NNP": "PROPN", "NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "IN": "ADP", "DT": "DET"}


class StatementReader:
    """Reads the parts of one statement. It reports each mistake and goes on, so that all are found together.

    A syntax error is raised as a `Mistake`, and so is any other if there is nothing to `report` it to.
    An argument `at` is an index into `tokens`.
    """

    def __init__(
        self,
        text: StatementText,
        header: Header = _ANY_REACH,
        report: OnMistake | None = None,
        start: str = "statement",
    ) -> None:
        self.text, self._header, self._report = text, header, report
        self.tree, self.tokens = parse_statement(text.code, start)
        self.fields = common_fields(text)
        self.list_names: list[int] = []  # the caller checks these, as lists may be defined further down
        for at, token in enumerate(self.tokens) if "\\" in text.code else ():
            for string in strings_in(token):
                for escape in unknown_escapes(string)[:1]:
                    self.refuse(at, f"unknown escape `{escape}`", "write a backslash as `\\\\`", string)

    def refuse(self, at: int, message: str, help: str, part: str = "") -> None:
        """Reports a mistake in a token, or in a part of it."""
        code, start, part = self.text.code, 0, part or self.tokens[at]
        for token in self.tokens[:at]:
            start = code.index(token, start) + len(token)
        mistake = Mistake(message, help, code.index(part, start), len(part))
        if not self._report:
            raise mistake
        self._report(self.text, mistake)

    def name(self, at: int, what: str) -> str:
        """The text of a name or a string, which must not be empty."""
        if not (text := unquote(self.tokens[at])):
            self.refuse(at, f"{what} cannot be empty", "write it between the quotes")
        return intern(text)

    def number(self, at: int, what: str, least: int = 1) -> int:
        """The number that a token starts with."""
        digits = self.tokens[at].split()[0]
        if len(digits) < 20 and least <= int(digits) <= LARGEST_NUMBER:
            return int(digits)
        self.refuse(at, f"{what} is out of range", f"choose from {least:,} to {LARGEST_NUMBER:,}", digits)
        return least

    def target(self, word: int, pos: int | None = None) -> Target:
        """A word, and its part of speech if it has one."""
        tag = None if pos is None else intern(self.tokens[pos].upper())
        if pos and tag and tag not in TAGS:
            self.refuse(pos, f"unknown part of speech `{self.tokens[pos]}`", _tag_help(tag))
        return Target(self.name(word, "a word"), tag)

    def forms(self, at: int) -> frozenset[str]:
        """The spellings in a set or a string, just as they are typed."""
        strings = strings_in(self.tokens[at])
        for empty in (string for string in strings if not unquote(string)):
            self.refuse(at, "a form cannot be empty", "write it between the quotes", empty)
        return frozenset(map(unquote, strings))

    def word_list(self, is_shared: bool, fingerprint: str = "") -> WordList:
        """A LIST statement. In a block's own list, a comment may mark a line's values as borrowed."""
        read, fields = _value_reader(self._header.language, self._header.version, "tokens"), self.fields
        rows = [list(map(read, strings_in(line))) for line in self.text.code.split("\n")]
        order = tuple([value for row in rows for value in row])
        marks = () if is_shared else (read_mark(BORROWED, comment)[0] for comment in self.text.comments)
        borrowed = [value for is_marked, row in zip(marks, rows, strict=False) if is_marked for value in row]
        if borrowed:
            fields["borrowed"] = frozenset(borrowed)
            _, fields["beside"] = read_mark(BORROWED, fields["beside"])
            inside = (one._replace(comment=read_mark(BORROWED, one.comment)[1]) for one in fields["inside"])
            fields["inside"] = tuple(one for one in inside if one.comment)
        name, breaks = intern(self.tokens[self.tree.values[0]]), tuple([row[0] for row in rows if row])
        # A copy of a set has a table that fits, where one that has grown may be four times as large.
        return WordList(name, frozenset(set(order)), order, fingerprint=fingerprint, breaks=breaks, **fields)

    def condition(self, node: Syntax) -> Condition:
        """The condition of a node of the tree."""
        match node:
            case "near", values, _:
                return self._near(*values)
            case "phrase", [values], _:
                return self._match(_PHRASE, values)
            case "near_count", [least, *values], _:
                return Count(self.number(least, "the count"), (self._near(*values),))
            case "count", [least], parts:
                return self._count(least, [self.condition(part) for part in parts])
            case "match" | "mismatch" as kind, [*spelling, values], _:
                feature = self._feature(*spelling)
                match = self._match(feature, values) if feature else Match(Near())
                return match if kind == "match" else Not(match)
            case "negation", _, [part]:
                return Not(self.condition(part))
        return (And if node.kind == "all_of" else Or)(tuple(map(self.condition, node.parts)))

    def _count(self, least: int, parts: list[Condition]) -> Count:
        matches = tuple([part for part in parts if isinstance(part, Match)])
        if len(matches) < len(parts):
            help = "put NOT, AND, OR and other counts outside its brackets"
            self.refuse(least, "a count takes plain conditions only", help)
        return Count(self.number(least, "the count"), matches)

    def _near(self, values: int, within: int | None = None) -> Match:
        distance = self._in_reach(within, self.number(within, "the distance")) if within else None
        return self._match(_near(distance), values)

    def _feature(self, name: int, offset: int | None = None) -> Feature | None:
        known = self.tokens[name].lower()
        if known in ATTRIBUTES and offset:
            places = "".join(self.tokens[offset][1:-1].split()).replace("−", "-")
            if re.fullmatch(r"\[\s*[-+−]?\s*[0-9]{1,7}\s*\]", self.tokens[offset]):
                return _slot(known, self._in_reach(offset, int(places)))
            help = "`[-1]` is the token before, `[+1]` the next"
            self.refuse(offset, f"`{self.tokens[offset]}` is not an offset", help)
        elif known in ATTRIBUTES:
            help = f"write `{known}[+1]`, or `{known}[0]` for the target"
            self.refuse(name, f"`{known}` needs an offset", help)
        elif known not in NAMED:
            help = did_you_mean(known, ATTRIBUTES if offset else (*NAMED, *ATTRIBUTES), most=30)
            self.refuse(name, f"unknown feature `{self.tokens[name]}`", help)
        elif offset:
            self.refuse(offset, f"`{known}` takes no offset", f"write `{known}` alone")
        else:
            return NAMED[known]
        return None

    def _in_reach(self, at: int, places: int) -> int:
        if abs(places) > self._header.reach:
            help = f"put `CONTEXT {abs(places)}` at the top of the file, or look less far"
            self.refuse(at, f"this looks past the context, which is {self._header.reach} tokens", help)
        return places

    def _match(self, feature: Feature, at: int) -> Match:
        """The feature with a set, a string or a list's name. A tag or a shape needs no quotes."""
        token, kind = self.tokens[at], kind_of(feature)
        strings = strings_in(token) if token[0] == "{" else [token]
        if token[0] in "{" + QUOTES or kind in CHOICES:
            values = list(map(_value_reader(self._header.language, self._header.version, kind), strings))
            for string, value in zip(strings, values, strict=True):
                if (kind != "tokens" or not value) and (fault := _value_fault(string, value, feature)):
                    self.refuse(at, *fault, string)
            return Match(feature, frozenset(set(values)))
        if token[0] in "'‘’":
            self.refuse(at, *SINGLE_QUOTES)
            return Match(feature)
        self.list_names.append(at)
        return Match(feature, list_name=intern(token))


@cache
def _value_reader(language: str, version: int, kind: ValueKind) -> Callable[[str], str]:
    """A function from a typed string to its value. It remembers, as thousands of lists share their words."""
    try:
        analyser = load_analyser(language, version=version)
    except RulewsdError:  # a spaCy model may be for a language that we lack
        analyser = load_analyser(version=version)

    def read(string: str) -> str:
        return intern(unquote(string) if string[0] == EXACT else normalise(unquote(string), kind, analyser))

    return Memo(read).__getitem__


def _value_fault(string: str, value: str, feature: Feature) -> tuple[str, str] | None:
    """The message and help for a typed string whose value the feature can never have."""
    kind = kind_of(feature)
    if kind == "ending" and len(value) > LONGEST_ENDING:
        return f"an ending has at most {LONGEST_ENDING} characters", f'write "{value[-LONGEST_ENDING:]}"'
    if isinstance(feature, Near | Phrase) and not value:
        return f"`{feature.name.split()[0]}` needs a word", "write one between the quotes"
    if string[0] == EXACT or not value:
        return None
    if kind == "token" and " " in value:
        return several_tokens(value, feature)
    if kind == "ending" and value[0] == "-" and value[1:].isalpha():
        return "an ending is written without a hyphen", f'write "{value[1:]}"'
    if kind == "pos" and value not in TAGS:
        return f"unknown part of speech `{unquote(string)}`", _tag_help(value)
    if kind == "shape" and value not in CHOICES[kind]:
        return f"unknown shape `{unquote(string)}`", did_you_mean(value, CHOICES[kind])
    return None


def _tag_help(tag: str) -> str:
    """The help line for an unknown tag, which may be one of the Penn Treebank's."""
    known = _PENN_TAGS.get(tag[:3]) or _PENN_TAGS.get(tag[:2])
    return f"did you mean `{known}`?" if known else did_you_mean(tag, TAGS, most=20)
