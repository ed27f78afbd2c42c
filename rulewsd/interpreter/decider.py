"""Evaluates one block: the first rule that matches decides, and where none does, the cues add up."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from rulewsd.features import Feature, Occurrence, Search
from rulewsd.rules.model import (
    And,
    Block,
    Condition,
    Count,
    Cue,
    CueList,
    Lists,
    Match,
    Not,
    Otherwise,
    Rule,
    Sense,
    matches_in,
)
from rulewsd.text.tokens import Memo


class CueHit(NamedTuple):
    """A cue that scored. One with a set or list scores once for each `value` that is found."""

    sense: str
    cue: Cue
    value: str | None = None


class Verdict(NamedTuple):
    """A sense, which may be `UNTAGGED`, and the statement that gave it.

    Where the cues were asked, `points` has each sense's sum of the `hits`, and `lead` the winner's margin.
    """

    sense: str
    decided_by: Literal["rule", "cues", "default", "definition"]
    statement: Rule | CueList | Otherwise | Sense
    points: Mapping[str, int] = {}
    lead: int = 0
    hits: Sequence[CueHit] = ()


class _Found(dict[Search, Set[str]]):
    """What each search finds at one occurrence. A search is run when a condition first asks for it."""

    __slots__ = ("occurrence",)

    def __init__(self, occurrence: Occurrence) -> None:
        self.occurrence = occurrence

    def __missing__(self, search: Search) -> Set[str]:
        values = self[search] = search(self.occurrence)
        return values


Holds = Callable[[_Found], bool]  # a condition, compiled


@dataclass(slots=True)
class _AtLeast:
    """Tests whether at least so many values are found. Each distinct value of each part counts 1."""

    least: int
    # Each part's search and values, and the most that it and the later ones can add.
    parts: Sequence[tuple[Search, frozenset[str], int]]

    def holds(self, found: _Found) -> bool:
        """It stops as soon as the outcome is certain."""
        missing = self.least
        for search, values, possible in self.parts:
            if missing > possible:
                return False
            if present := found[search]:
                missing -= len(values & present)
                if missing <= 0:
                    return True
        return False


class _Compiler:
    """Turns conditions into tests. One search of a feature serves all the conditions that ask about it.

    A list that is `shared` gets a search of its own, since thousands of blocks would each copy it.
    """

    def __init__(self, matches: Iterable[Match], lists: Lists, shared: Lists) -> None:
        self._lists, self._shared = lists, shared
        wanted: dict[tuple[str, str | None], tuple[Feature, list[frozenset[str]]]] = {}
        for match in matches:
            wanted.setdefault(self._key(match), (match.feature, []))[1].append(match.values_in(lists))
        self._searches = {
            key: feature.search_for(first if all(one is first for one in others) else first.union(*others))
            for key, (feature, (first, *others)) in wanted.items()
        }
        self.word_searches = [
            self._searches[key] for key, (feature, _) in wanted.items() if not feature.needs
        ]

    def _key(self, match: Match) -> tuple[str, str | None]:
        return match.feature.name, match.list_name if match.list_name in self._shared else None

    def lookup(self, match: Match) -> tuple[Search, frozenset[str]]:
        """The search that answers a single condition, and the values that it asks for."""
        return self._searches[self._key(match)], match.values_in(self._lists)

    def test(self, condition: Condition) -> Holds:
        if isinstance(condition, Match):
            return _AtLeast(1, ((*self.lookup(condition), 1),)).holds
        if isinstance(condition, Not):
            inner = self.test(condition.part)
            return lambda found: not inner(found)
        if isinstance(condition, Count):
            return self._at_least(condition).holds
        parts = list(map(self.test, sorted(condition.parts, key=_needs_tags)))
        combine = all if isinstance(condition, And) else any
        return lambda found: combine(part(found) for part in parts)

    def _at_least(self, count: Count) -> _AtLeast:
        parts: tuple[tuple[Search, frozenset[str], int], ...] = ()
        possible = 0
        for part in sorted(count.parts, key=_needs_tags)[::-1]:
            search, values = self.lookup(part)
            possible += 1 if part.feature.is_single else len(values)
            parts = ((search, values, possible), *parts)
        return _AtLeast(count.least, parts)


def _needs_tags(condition: Condition) -> bool:
    """Such parts are tried last, so that the others can spare the tagger its work."""
    return any(match.feature.needs == "tags" for match in matches_in(condition))


def _needs_words(condition: Condition) -> bool:
    """Whether it is sure to fail where the features that need neither tags nor a parse find nothing."""
    needs = (match.feature.needs for match in matches_in(condition))
    return isinstance(condition, Match | Count) and not any(needs)


def predicate(condition: Condition, lists: Lists) -> Callable[[Occurrence], bool]:
    """The condition as a function of an occurrence. For a block's conditions, pass `block.scope(...)`."""
    holds = _Compiler(matches_in(condition), lists, {}).test(condition)
    return lambda occurrence: holds(_Found(occurrence))


class Decider:
    """Decides occurrences of one word.

    `lists` are those of the file. The block's own lists hide any of the same name.
    """

    def __init__(self, block: Block, lists: Lists) -> None:
        self.block, otherwise = block, block.otherwise
        compiler = _Compiler(block.matches(), block.scope(lists), lists)
        self._rules = [(compiler.test(one.condition), Verdict(one.sense, "rule", one)) for one in block.rules]
        # Mostly none of the block's words is there, and then few rules are worth trying.
        self._word_searches = compiler.word_searches
        pairs = zip(self._rules, block.rules, strict=True)
        self._wordless_rules = [one for one, rule in pairs if not _needs_words(rule.condition)]
        self._default = Verdict(otherwise.sense, "default", otherwise) if otherwise else None
        self._cue_lists = {listed.sense: listed for listed in block.cue_lists}
        self._tested: list[tuple[Holds, CueHit]] = []  # the cues that score once, if they hold
        by_search: dict[Search, list[tuple[frozenset[str], CueHit]]] = {}  # and those that score by value
        for hit in (CueHit(listed.sense, cue) for listed in block.cue_lists for cue in listed.cues):
            if isinstance(condition := hit.cue.condition, Match):
                search, values = compiler.lookup(condition)
                by_search.setdefault(search, []).append((values, hit))
            else:
                self._tested.append((compiler.test(condition) if condition else lambda _: True, hit))
        self._hits_by_value = [(search, Memo(partial(_hits_of, cues))) for search, cues in by_search.items()]

    def decide(self, occurrence: Occurrence) -> Verdict | None:
        """The block's verdict; None where no rule matches and the block has no `OTHERWISE`."""
        found = _Found(occurrence)
        has_words = any(map(found.__getitem__, self._word_searches))
        for holds, verdict in self._rules if has_words else self._wordless_rules:
            if holds(found):
                return verdict
        otherwise = self.block.otherwise
        return self._weigh(found, otherwise) if otherwise and otherwise.cues else self._default

    def _weigh(self, found: _Found, otherwise: Otherwise) -> Verdict:
        """The most points win. A tie goes to the `ELSE` sense, or among others to the first listed."""
        hits = [hit for holds, hit in self._tested if holds(found)]
        for search, by_value in self._hits_by_value:
            for value in found[search]:
                hits += by_value[value]
        sums = dict.fromkeys((otherwise.sense, *self._cue_lists), 0)
        for sense, cue, _ in hits:
            sums[sense] += cue.points
        winner = max(sums, key=sums.__getitem__)
        lead = sums[winner] - (sorted(sums.values())[-2] if len(sums) > 1 else 0)
        if winner == otherwise.sense and not (lead and any(hit.cue.condition for hit in hits)):
            return Verdict(winner, "default", otherwise, sums, 0, hits)
        return Verdict(winner, "cues", self._cue_lists.get(winner, otherwise), sums, lead, hits)


def _hits_of(cues: Sequence[tuple[frozenset[str], CueHit]], value: str) -> list[CueHit]:
    return [CueHit(hit.sense, hit.cue, value) for values, hit in cues if value in values]
