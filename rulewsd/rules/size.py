"""How much there is to read in a block."""

from typing import NamedTuple

from rulewsd.features import Near
from rulewsd.rules.model import Block, Condition, Lists, Match, matches_in


class Size(NamedTuple):
    """The OTHERWISE is a rule. A cue is one value, or a list that can score only once; ALWAYS is none."""

    rules: int
    conditions: int
    words: int
    cues: int


def size_of(block: Block, lists: Lists) -> Size:
    def values(match: Match) -> int:
        return len(lists[match.list_name].values if match.list_name else match.values)

    def cues_in(condition: Condition) -> int:
        if not isinstance(condition, Match) or (
            condition.list_name and not isinstance(condition.feature, Near)
        ):
            return 1
        return values(condition)

    matches = [match for rule in block.rules for match in matches_in(rule.condition)]
    cues = sum(cues_in(cue.condition) for listed in block.cue_lists for cue in listed.cues if cue.condition)
    return Size(len(block.rules) + bool(block.otherwise), len(matches), sum(map(values, matches)), cues)
