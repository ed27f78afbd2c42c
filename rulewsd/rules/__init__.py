"""The rule file: its model, and how it is read, checked and written.

Reading starts in `loading`, which leaves what `learn` wrote in `lazy_blocks` until it is needed. Any other
text is cut into statements by `source` and parsed by `parser`; `statements` makes values of their parts, and
`reader` puts those together as the `model`. `writer` and `layout` go the other way.
"""

# The names that the other parts use.
# ruff: noqa: F401
# mypy: implicit-reexport
from rulewsd.rules.checks import check_rules
from rulewsd.rules.loading import block_span, load, parse, parse_condition, parse_leniently
from rulewsd.rules.model import (
    UNTAGGED,
    And,
    Block,
    Condition,
    Count,
    Cue,
    CueList,
    Example,
    Figure,
    Forms,
    Header,
    Lists,
    Match,
    Not,
    Or,
    Otherwise,
    Provenance,
    Rule,
    RuleFile,
    Sense,
    Size,
    Statement,
    Target,
    WordList,
    matches_in,
    size_of,
)
from rulewsd.rules.parser import KEYWORDS
from rulewsd.rules.source import RuleSource, line_end_of, lines_of, with_line_ends_of
from rulewsd.rules.spelling import name_list, quote, write_sense
from rulewsd.rules.table import FirstSenses
from rulewsd.rules.writer import write, write_block, write_condition, write_rule, write_word
