"""A statement's syntax as plain data, and a shortcut to it for statements of the kind that `learn` writes.

Importing lark and building its tables takes longer than tagging a sentence, so the grammar is consulted only
for what the shortcut leaves. A property test holds that the two agree.
"""

import re
from typing import NamedTuple

from rulewsd.rules.spelling import KEYWORDS, NAME, STRING


class Token(NamedTuple):
    text: str
    at: int  # offset into the statement's code


class Node(NamedTuple):
    """A production of the grammar, by its name there. Keywords and punctuation are left out."""

    kind: str
    tokens: tuple[Token, ...]
    parts: tuple["Node", ...] = ()


_SET = rf"\{{\s*+(?:(?:{STRING})\s*+(?:,\s*+|(?=\}})))*+\}}"
_NAME = rf"(?!(?i:{'|'.join(sorted(KEYWORDS))})(?!{NAME})){NAME}+"
_SENSE = rf'("[^"\\\n]*+"|{_NAME})'
_QUOTED = r'("(?:[^"\\\n]|\\.)*+")'

_OPENING = re.compile(r"\s*+(?:([A-Z]++)|([-+][0-9]++)) ")
_TERM = re.compile(
    r"\s*+(NOT )?(?:(NEAR|PHRASE)|"
    r"(?!not\b|near\b|phrase\b|always\b)([a-z_]++)(\[[-+0-9]++\])? (=|IN|!=|NOT IN))"
    rf" ({STRING}|{_SET}|{NAME}+)(?: WITHIN ([0-9]++))?(\s++AND )?"
)
_THEN = re.compile(rf"\s++THEN {_SENSE}\s*")
_PLAIN = {
    "FORMAT": [("format", r"([0-9]+)")],
    "LANGUAGE": [("language", r"([a-z-]+)")],
    "CONTEXT": [("context", r"([0-9]+)")],
    "ANALYSER": [("analyser", rf"(spacy) {_QUOTED}")],
    "LIST": [("list", rf"({NAME}+) = ({_SET})")],
    "WORD": [("word", rf"{_QUOTED}(?: ([A-Z]+))?")],
    "FORMS": [("forms", rf"({_SET})")],
    "SENSE": [("sense", rf"{_SENSE}(?: +{_QUOTED})?")],
    "OTHERWISE": [("otherwise_cues", rf"CUES ELSE {_SENSE}"), ("otherwise", _SENSE)],
    "CUES": [("cues", _SENSE)],
    "TEST": [("test", rf"{_QUOTED} IS {_SENSE}")],
    "FIRST": [("first_senses", "SENSES")],
}


def parse_statement(code: str) -> Node:
    """Raises `Mistake` where the grammar refuses the statement."""
    if node := shortcut(code):
        return node
    from rulewsd.rules.parser import parse_by_grammar

    return parse_by_grammar(code)


def shortcut(code: str) -> Node | None:
    """None for any but a correct statement with upper-case keywords and no OR or brackets."""
    opening = _OPENING.match(code)
    if not opening:
        return None
    if opening[2]:
        if code[opening.end() :].rstrip() == "ALWAYS":
            return Node("cue", _tokens(opening, 2))
        condition, end = _conjunction(code, opening.end())
        return (
            Node("cue", _tokens(opening, 2), (condition,)) if condition and not code[end:].strip() else None
        )
    if opening[1] == "IF":
        condition, end = _conjunction(code, opening.end())
        then = _THEN.fullmatch(code, end)
        return Node("rule", _tokens(then, 1), (condition,)) if condition and then else None
    for kind, pattern in _PLAIN.get(opening[1], ()):
        if found := re.compile(pattern).fullmatch(code, opening.end(), len(code.rstrip())):
            return Node(kind, _tokens(found, *range(1, found.re.groups + 1)))
    return None


def _conjunction(code: str, at: int) -> tuple[Node | None, int]:
    terms = []
    while (term := _TERM.match(code, at)) and (term[2] == "NEAR" or not term[7]):
        if term[2]:
            node = Node(term[2].lower(), _tokens(term, 6, 7))
        else:
            kind = "match" if term[5] in ("=", "IN") else "mismatch"
            node = Node(kind, _tokens(term, 6), (Node("feature", _tokens(term, 3, 4)),))
        terms.append(Node("negation", (), (node,)) if term[1] else node)
        at = term.end()
        if not term[8]:
            return Node("all_of", (), tuple(terms)) if len(terms) > 1 else terms[0], at
    return None, at


def _tokens(found: re.Match[str] | None, *groups: int) -> tuple[Token, ...]:
    return tuple([Token(found[n], found.start(n)) for n in groups if found[n]]) if found else ()
