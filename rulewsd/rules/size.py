"""How much there is to read in a block."""

from typing import NamedTuple

from rulewsd.rules.edits import Lists
from rulewsd.rules.model import Block, Condition, Match, matches_in


class Size(NamedTuple):
    """The OTHERWISE is no rule. A cue is one value, and a named list counts as its values."""

    rules: int
    conditions: int
    words: int
    cues: int


def size_of(block: Block, lists: Lists) -> Size:
    def values(condition: Condition | None) -> int:
        if not isinstance(condition, Match):
            return 1
        return len(lists[condition.list_name].values if condition.list_name else condition.values)

    matches = [match for rule in block.rules for match in matches_in(rule.condition)]
    cues = sum(values(cue.condition) for listed in block.cue_lists for cue in listed.cues)
    return Size(len(block.rules), len(matches), sum(map(values, matches)), cues)
