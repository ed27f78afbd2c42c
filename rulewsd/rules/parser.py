"""The parser of the rule language, which takes one statement at a time. No lark type leaves this module.

The syntax and its tokens are defined in grammars/rules.lark and nowhere else. Most statements differ from
others only in their names and values, so lark's tree for each such *shape* of statement is cached.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.util import cache_from_source
from typing import Any, NamedTuple

import lark

from rulewsd.errors import did_you_mean

DEEPEST = 30  # levels of brackets and NOT
LONGEST_STATEMENT = 5_000_000  # characters: room for a list of a language's every word
LONGEST_LOGIC = 20_000  # characters of a statement outside its quotes and commas

# Building the parser would take a seventh of a short run, so lark caches it beside our bytecode. Its default,
# the temporary folder, would let other users choose what is unpickled.
_LARK: Any = lark.Lark.open_from_package(
    "rulewsd.grammars",
    "rules.lark",
    parser="lalr",
    start=["statement", "entry", "condition"],
    cache=f"{cache_from_source(__file__)}.lark",
)
_TERMINALS: dict[str, str] = {terminal.name: terminal.pattern.value for terminal in _LARK.terminals}

NAME, STRING = _TERMINALS["NAME"], _TERMINALS["STRING"]
KEYWORDS = frozenset({name for name, text in _TERMINALS.items() if name == text} | {"OF", "UNTAGGED"})
_FIRST_KEYWORDS = KEYWORDS.intersection(_LARK.parse_interactive("", "statement").choices())
OPENING_KEYWORDS = sorted(_FIRST_KEYWORDS - {"ONLY"} | {"ONLY FORMS"})  # "only" alone may be a wrapped name
QUOTES = '"`“”„«'  # the characters that can open a STRING
SINGLE_QUOTES = "single quotes do not make text", 'use double quotes: "like this"'

# From the first character that starts no token, the rest of the code is found as one empty token.
_TOKEN = re.compile(
    r"\s*+(?:({STRING}|{LEAST}|{NAME}|{SET}|{OFFSET}|!=|[(),=])|(?s:.+))".format(**_TERMINALS)
)
_PLACEHOLDERS = {"{": "{}", "[": "[]", "~": "x"} | dict.fromkeys(QUOTES, '""')  # by a token's first character


class Syntax(NamedTuple):
    """A node of a syntax tree, by its name in the grammar. Keywords and punctuation are left out."""

    kind: str
    values: Sequence[int]  # its names, numbers, strings and sets, as indices into the statement's tokens
    parts: Sequence["Syntax"] = ()


class Mistake(Exception):
    """A fault in one statement, at an offset into its code."""

    def __init__(self, message: str, help: str, at: int = 0, width: int = 1) -> None:
        super().__init__(message)
        self.message, self.help, self.at, self.width = message, help, at, width


def parse_statement(code: str, start: str = "statement") -> tuple[Syntax, list[str]]:
    """The tree and the tokens of a statement, an `entry` or a `condition`. Raises `Mistake` if it is none."""
    if len(code) > LONGEST_LOGIC and (
        len(code) > LONGEST_STATEMENT or len(re.sub(r'"[^"\n]*"|[\s,]+', "", code)) > LONGEST_LOGIC
    ):
        raise Mistake("this statement is too long", "split it into several")
    tokens = _TOKEN.findall(code.rstrip())
    shape = [
        "x" if token[:1].isalpha() and token.upper() not in KEYWORDS else _PLACEHOLDERS.get(token[:1], token)
        for token in tokens
    ]
    tree = _parse_shape(start, *shape)
    return (tree, tokens) if tree else _parse(code, start)


@lru_cache(1 << 12)
def _parse_shape(start: str, *shape: str) -> Syntax | None:
    """The tree of all statements of a shape. None if lark refuses it, or cuts it into other tokens."""
    try:
        tree, tokens = _parse(" ".join(shape), start)
    except Mistake:
        return None
    return tree if tuple(tokens) == shape else None


def _parse(code: str, start: str) -> tuple[Syntax, list[str]]:
    parser = _LARK.parse_interactive(code, start)
    try:
        tokens = parser.exhaust_lexer()
        tree = parser.feed_eof()
    except (lark.UnexpectedToken, lark.UnexpectedCharacters) as fault:
        ended = isinstance(fault, lark.UnexpectedToken) and fault.token.type == "$END"
        at = len(code.rstrip()) if ended else fault.pos_in_stream or 0
        raise _syntax_error(code, at, parser.accepts(), start) from None
    indices = {token.start_pos: index for index, token in enumerate(tokens)}
    return _node(tree, indices, 0), [token.value for token in tokens]


def _node(tree: Any, indices: Mapping[Any, int], depth: int) -> Syntax:
    """Lark's tree as our own. `indices` has each token's index, by its offset."""
    if depth > DEEPEST:
        message = f"the condition is nested more than {DEEPEST} deep"
        raise Mistake(message, "split it into several rules", min(indices))
    values = [indices[child.start_pos] for child in tree.children if isinstance(child, lark.Token)]
    parts = [_node(child, indices, depth + 1) for child in tree.children if isinstance(child, lark.Tree)]
    return Syntax(str(tree.data), values, parts)


# Syntax errors, in the user's terms

_DESCRIPTIONS = {
    "STRING": "text in quotes",
    "SET": "a set in `{ }`",
    "NAME": "a name",
    "NUMBER": "a whole number",
    "OFFSET": "an offset such as `[+1]`",
    "COMMA": "`,`",
    "LPAR": "`(`",
    "EQUAL": "`=`",
    "RPAR": "`)`",
}
_EXAMPLES = {
    "FORMAT": "FORMAT 2",
    "ONLY": 'ONLY FORMS {"bank", "banks"}',
    "LANGUAGE": "LANGUAGE en",
    "CONTEXT": "CONTEXT 50",
    "ANALYSER": 'ANALYSER spacy "en_core_web_sm"',
    "LIST": 'LIST loans = {"rate", "payment"}',
    "WORD": 'WORD "bank"',
    "FORMS": 'FORMS {"bank", "banks"}',
    "SENSE": 'SENSE shore "the side of a river"',
    "IF": 'IF word[-1] = "river" AND NOT NEAR "loan" THEN shore',
    "OTHERWISE": "OTHERWISE money` or `OTHERWISE CUES ELSE money",
    "CUES": "CUES shore",
    "TEST": 'TEST "We sat on the [bank]." IS shore',
    "FIRST": "FIRST SENSES",
}
_KEYWORDS_FOR_SYMBOLS = {"&": "AND", "&&": "AND", "|": "OR", "||": "OR", "->": "THEN", "!": "NOT"}


def _syntax_error(code: str, at: int, accepted: set[str], start: str) -> Mistake:
    """The mistake at an offset where the parser would have accepted only these terminals."""
    found = _text_at(code, at)
    if found == "{" and "SET" in accepted:
        return _set_error(code, at)
    if start == "statement" and not code[:at].strip():
        help = _suggestion("OTHERWISE" if found.upper() == "ELSE" else found, OPENING_KEYWORDS)
        help = help or "a rule starts with `IF`, a cue with its points, and a comment with `#`"
        return _unexpected(found, at, f"a statement cannot start with `{found}`", help)
    help = _suggestion(found, sorted(accepted & KEYWORDS))
    if _KEYWORDS_FOR_SYMBOLS.get(found) in accepted:
        help = f"write `{_KEYWORDS_FOR_SYMBOLS[found]}`"
    message = f"expected {_expected(accepted)}, but {f'found `{found}`' if found else 'the statement ends'}"
    return _unexpected(found, at, message, help or f"it should look like `{_example(code[:at], start)}`")


def _set_error(code: str, start: int) -> Mistake:
    """The first mistake in the set that opens at `start`."""
    values = re.compile(rf"\{{\s*+(?:{STRING}\s*+,\s*+)*+({STRING}\s*+)?").match(code, start)
    assert values, "the caller saw the brace"
    at, found, lacks_comma = values.end(), _text_at(code, values.end()), values[1]
    if not found or (lacks_comma and found.upper() in KEYWORDS):
        return Mistake("this set is never closed", "add a `}` after its last value", start)
    if lacks_comma:
        message = f"expected `,` or `}}`, but found `{found}`"
        return _unexpected(found, at, message, "put commas between values")
    help = f'write "{found}"' if re.fullmatch(NAME, found) else 'a set looks like {"rate", "payment"}'
    return _unexpected(found, at, f"expected text in quotes, but found `{found}`", help)


def _text_at(code: str, at: int) -> str:
    found = re.compile(rf"{STRING}|{NAME}|!=|==|\S").match(code, at)
    return found[0] if found else ""


def _unexpected(found: str, at: int, message: str, help: str) -> Mistake:
    """The mistake with this message, unless a wrong quote explains it better."""
    if len(found) == 1 and found in QUOTES:
        message, help = "this quote is not closed on its line", 'end the text with a straight `"`'
    elif found.startswith(("'", "‘", "’")):
        message, help = SINGLE_QUOTES
    return Mistake(message, help, at, len(found))


def _suggestion(found: str, keywords: Sequence[str]) -> str:
    help = did_you_mean(found, keywords)
    return help if help.startswith("did") else ""


def _expected(accepted: set[str]) -> str:
    if "NEAR" in accepted:
        return "a condition"
    if accepted == {"STRING", "NAME"}:
        return "a name"
    names = [description for name, description in _DESCRIPTIONS.items() if name in accepted]
    names += [f"`{name}`" for name in sorted(accepted & KEYWORDS - {"NOT"})]
    *others, last = names + ["the end of the line"] * ("$END" in accepted)
    return f"{', '.join(others)} or {last}" if others else last


def _example(before: str, start: str) -> str:
    """A correct statement of the kind that starts with the code `before` the mistake."""
    if re.search(r"(?:NEAR\s+[0-9]+|[0-9]\s+OF)\s*$", before, re.IGNORECASE):
        return 'NEAR 2 OF {"a", "b"}` or `2 OF (NEAR "a", word[+1] = "b")'
    if start == "entry":
        return '"bank" NOUN shore'
    keyword = re.split(r"\W", before.strip(), maxsplit=1)[0]
    return _EXAMPLES.get(keyword.upper(), '+2 NEAR {"river", "boat"}')
