import json
import re
from importlib.resources import files

from hypothesis import given, settings
from hypothesis import strategies as st

from rulewsd.rules import parse
from rulewsd.rules.export import to_csv, to_json
from rulewsd.rules.parser import grammar, parse_by_grammar
from rulewsd.rules.spelling import KEYWORDS, NAME, STRING
from rulewsd.rules.syntax import shortcut

TERMS = [
    'NEAR "a"',
    'NOT NEAR {"a", "b",} WITHIN 3',
    "word[+1] IN x",
    'head != "a"',
    "pos[0] NOT IN {}",
    "PHRASE x",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(TERMS), min_size=1), st.sampled_from(["IF {} THEN a%1:0::", "+2 {}"]))
def test_the_shortcut_agrees_with_the_grammar(terms, frame):
    code = frame.format(" AND ".join(terms))
    assert shortcut(code) == parse_by_grammar(code)


def test_the_terminals_are_the_grammars():
    assert grammar().get_terminal("NAME").pattern.value == NAME
    assert grammar().get_terminal("STRING").pattern.value.replace("\n", r"\n") == f"(?:{STRING})"


def test_every_keyword_is_highlighted():
    text = files("rulewsd.grammars").joinpath("rules.tmLanguage.json").read_text(encoding="utf-8")
    patterns = {pattern["name"]: pattern["match"] for pattern in json.loads(text)["patterns"]}
    assert all(re.fullmatch(patterns["keyword.control.rulewsd"], keyword) for keyword in KEYWORDS)


def test_exports_carry_figures_and_no_formula():
    rule_file = parse('WORD "w"\nIF NEAR "a" THEN "=1" # right 2 of 3')
    assert json.loads(to_json(rule_file))[0]["right"] == 2
    assert ",'=1," in to_csv(rule_file)
