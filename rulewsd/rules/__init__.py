"""The rule file: its model, parser, writer and checks."""

from rulewsd.rules.checks import check_rules, check_text
from rulewsd.rules.edits import CueValue, Edits, cue_values, edits, stamp_block
from rulewsd.rules.loading import load, parse
from rulewsd.rules.model import (
    And,
    Block,
    Condition,
    Cue,
    CueList,
    Example,
    Figure,
    Forms,
    Header,
    Match,
    Not,
    Or,
    Otherwise,
    Provenance,
    Rule,
    RuleFile,
    Sense,
    Statement,
    Target,
    WordList,
    matches_in,
)
from rulewsd.rules.size import Size, size_of
from rulewsd.rules.spelling import write_sense
from rulewsd.rules.table import FirstSenses
from rulewsd.rules.writer import write, write_block, write_condition, write_cue, write_rule

__all__ = [
    "And",
    "Block",
    "Condition",
    "Cue",
    "CueList",
    "CueValue",
    "Edits",
    "Example",
    "Figure",
    "FirstSenses",
    "Forms",
    "Header",
    "Match",
    "Not",
    "Or",
    "Otherwise",
    "Provenance",
    "Rule",
    "RuleFile",
    "Sense",
    "Size",
    "Statement",
    "Target",
    "WordList",
    "check_rules",
    "check_text",
    "cue_values",
    "edits",
    "load",
    "matches_in",
    "parse",
    "size_of",
    "stamp_block",
    "write",
    "write_block",
    "write_condition",
    "write_cue",
    "write_rule",
    "write_sense",
]
