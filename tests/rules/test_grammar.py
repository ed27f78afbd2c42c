import json
import re
from importlib.resources import files
from random import Random

import pytest

from rulewsd.rules.parser import KEYWORDS, Mistake, _parse, parse_statement

STATEMENTS = [
    'IF 2 OF ( NEAR a_words WITHIN 3 , word [+1] IN {"a",\n  "b"} ) AND NOT PHRASE "_ of" THEN a%1:00::',
    "if near 2 of in OR left_noun != `x` THEN “a b”",
    'LIST a_words = {"a", "}", "\\""}',
    'SENSE a_b "a  {description}"',
    '+2 NEAR "a"',
    'WORD "a" NOUN',
    "OTHERWISE CUES ELSE always",
]
SCRAPS = [
    " ",
    "  ",
    "\n    ",
    "_",
    "%",
    '"',
    "{",
    "}",
    "[",
    "]",
    ",",
    " x_y",
    "OF",
    "1",
    "#",
    "\\",
    "\t",
    "!",
]


def outcome(parse, code):
    try:
        return parse(code, "statement")
    except Mistake as mistake:
        return vars(mistake)


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_statement_that_is_parsed_by_its_shape_comes_out_as_lark_reads_it(statement):
    assert parse_statement(statement) == _parse(statement, "statement")
    chance = Random(0)
    for _ in range(200):
        code = statement
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(code) + 1)
            code = code[:at] + chance.choice([*SCRAPS, ""]) + code[at + chance.randint(0, 1) :]
        assert outcome(parse_statement, code) == outcome(_parse, code)


def test_every_keyword_is_highlighted():
    text = files("rulewsd.grammars").joinpath("rules.tmLanguage.json").read_text(encoding="utf-8")
    patterns = {pattern["name"]: pattern["match"] for pattern in json.loads(text)["patterns"]}
    assert all(re.fullmatch(patterns["keyword.control.rulewsd"], keyword) for keyword in KEYWORDS)
