"""One block, ready to run: the first rule that matches decides, and where none does, the cues add up."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from rulewsd.features import Feature, Need, Occurrence
from rulewsd.rules.model import (
    And,
    Block,
    Condition,
    CueList,
    Match,
    Not,
    Or,
    Otherwise,
    Rule,
    WordList,
    matches_in,
)

Lists = Mapping[str, WordList]
Predicate = Callable[[Occurrence], bool]


class Verdict(NamedTuple):
    """A sense, and the statement that gave it. `points` has each sense's sum, where the cues were asked."""

    sense: str
    decided_by: Literal["rule", "cues", "default"]
    statement: Rule | CueList | Otherwise
    points: Mapping[str, int] = {}
    lead: int = 0


def values_of(match: Match, lists: Lists) -> frozenset[str]:
    return lists[match.list_name].values if match.list_name else match.values


def predicate(condition: Condition, lists: Lists) -> Predicate:
    """The condition as a function of an occurrence."""
    if isinstance(condition, Match):
        return _match_predicate(condition.feature, values_of(condition, lists))
    if isinstance(condition, Not):
        inner = predicate(condition.part, lists)
        return lambda occurrence: not inner(occurrence)
    assert isinstance(condition, And | Or)
    parts, join = (
        [predicate(part, lists) for part in condition.parts],
        all if isinstance(condition, And) else any,
    )
    return lambda occurrence: join(part(occurrence) for part in parts)


def _match_predicate(feature: Feature, values: frozenset[str]) -> Predicate:
    sought = [value for value in values if not feature.lists(value)]
    if not sought:
        return lambda occurrence: not values.isdisjoint(occurrence.values(feature))
    listed = _match_predicate(feature, values.difference(sought))
    return lambda occurrence: listed(occurrence) or any(feature.locate(occurrence, v) for v in sought)


class Decider:
    """Decides occurrences of one word. They must have what `needs` names: tags, or a parse."""

    def __init__(self, block: Block, lists: Lists) -> None:
        self.block = block
        features = {match.feature for condition in block.conditions() for match in matches_in(condition)}
        self.needs: set[Need] = {feature.needs for feature in features if feature.needs}
        self._rules = [(predicate(r.condition, lists), Verdict(r.sense, "rule", r)) for r in block.rules]
        self._cue_lists = {listed.sense: listed for listed in block.cue_lists}
        self._head_start = dict.fromkeys(self._cue_lists, 0)
        # Most cues are found by looking the occurrence's own values up; the rest are tried one by one.
        self._by_value: dict[Feature, dict[str, list[tuple[str, int]]]] = {}
        self._tried: list[tuple[Predicate, str, int]] = []
        for listed in block.cue_lists:
            for cue in listed.cues:
                self._index(cue.condition, listed.sense, cue.points, lists)

    def _index(self, condition: Condition | None, sense: str, points: int, lists: Lists) -> None:
        if condition is None:
            self._head_start[sense] += points
        elif isinstance(condition, Match):
            feature = condition.feature
            index = self._by_value.setdefault(feature, {})
            for value in values_of(condition, lists):
                if feature.lists(value):
                    index.setdefault(value, []).append((sense, points))
                else:
                    self._tried.append((_match_predicate(feature, frozenset({value})), sense, points))
        else:
            self._tried.append((predicate(condition, lists), sense, points))

    def decide(self, occurrence: Occurrence) -> Verdict | None:
        """None where no rule matches and the block has no `OTHERWISE`."""
        for holds, verdict in self._rules:
            if holds(occurrence):
                return verdict
        otherwise = self.block.otherwise
        if otherwise is None:
            return None
        if not otherwise.cues:
            return Verdict(otherwise.sense, "default", otherwise)
        return self._weigh(occurrence, otherwise)

    def _weigh(self, occurrence: Occurrence, otherwise: Otherwise) -> Verdict:
        """The most points win. A tie goes to the `ELSE` sense, or among others to the first listed."""
        scored = [(sense, points) for holds, sense, points in self._tried if holds(occurrence)]
        for feature, index in self._by_value.items():
            for value in occurrence.values(feature):
                if value in index:
                    scored += index[value]
        sums = {otherwise.sense: 0} | self._head_start
        for sense, points in scored:
            sums[sense] += points
        winner = max(sums, key=sums.__getitem__)
        lead = sums[winner] - max((points for sense, points in sums.items() if sense != winner), default=0)
        if winner == otherwise.sense and not (scored and lead):
            return Verdict(winner, "default", otherwise, sums)
        return Verdict(winner, "cues", self._cue_lists.get(winner, otherwise), sums, lead)
