"""Why a condition held or failed, and why an occurrence got its sense, as plain data and sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rulewsd.errors import counted
from rulewsd.explanation.prose import Clause, in_one_line, in_quotes, say, say_found, say_lead, say_values
from rulewsd.features import DEFINITION, NOTHING, Near, Occurrence, Phrase
from rulewsd.interpreter.decider import CueHit, Verdict, predicate
from rulewsd.interpreter.decision import Decision
from rulewsd.rules.model import Condition, Count, Cue, Lists, Match, Not, Rule

SHOWN_VALUES = 6  # of a set that was not found
SHOWN_CUES = 3  # in a one-line reason

Role = Literal["target", "evidence", "plain"]


@dataclass(frozen=True)
class ConditionResult:
    """A condition, tried on an occurrence.

    `tokens` are those that brought the outcome about: the ones that gave a value asked for, or that stood in
    its place. A word that is merely absent has none. `values` is what a single condition read from them.
    """

    condition: Condition
    holds: bool
    tokens: tuple[int, ...] = ()
    values: tuple[str, ...] = ()
    parts: tuple["ConditionResult", ...] = ()

    def reasons(self) -> Iterator["ConditionResult"]:
        """The single conditions and counts that brought the outcome about, each with its own outcome."""
        if isinstance(self.condition, Match | Count):
            yield self
        else:
            for part in _deciding(self.condition, self.holds, self.parts):
                yield from part.reasons()


class CueScore(NamedTuple):
    """A cue that scored. For a cue with a set or list, `condition` is narrowed to the value found."""

    cue: Cue
    condition: Condition | None
    tokens: tuple[int, ...] = ()


class SenseTotal(NamedTuple):
    """A sense's points, and the cues that gave them, the strongest first."""

    sense: str
    points: int
    scores: tuple[CueScore, ...]


@dataclass(frozen=True)
class DecisionExplanation:
    """A decision with its evidence: a `finding` if a rule decided, and `totals` if the cues were asked."""

    decision: Decision
    reason: str
    lists: Lists = field(default_factory=dict, repr=False)  # that the block can name
    tokens: tuple[int, ...] = ()  # of the occurrence's passage, that spoke for the verdict
    finding: ConditionResult | None = None
    totals: tuple[SenseTotal, ...] = ()  # the winner first

    def segments(self) -> list[tuple[str, Role]]:
        """The sentences that hold the target and the evidence, cut where the highlighting changes."""
        return highlighted(self.decision.occurrence, self.tokens)


def explain_decision(decision: Decision) -> DecisionExplanation:
    """Why the occurrence got its verdict."""
    verdict, block, rules, occurrence = decision.verdict, decision.block, decision.rules, decision.occurrence
    if rules is None:
        return DecisionExplanation(decision, "no rule file knows the word")
    if verdict is None:
        return DecisionExplanation(decision, "no rule matched, and the word has no OTHERWISE")
    if block is None:
        return DecisionExplanation(decision, "the word has no rules, so it falls back on its first sense")
    if verdict.decided_by == "definition":
        (long_form,) = DEFINITION.values(occurrence)
        return DecisionExplanation(decision, f"the document has defined it as {in_quotes(long_form)}")
    lists = block.scope(rules.lists)
    if isinstance(verdict.statement, Rule):
        finding = examine(verdict.statement.condition, occurrence, lists)
        return DecisionExplanation(decision, because(finding, lists), lists, finding.tokens, finding)
    totals = _totals(verdict, occurrence, lists)
    if verdict.decided_by == "default":
        undecided = " and the cues did not decide" if totals else ""
        reason = f"no rule matched{undecided}, so it falls back on the default"
        return DecisionExplanation(decision, reason, lists, totals=totals)
    winning = totals[0].scores
    tokens = _merged(score.tokens for score in winning)
    return DecisionExplanation(decision, _cue_reason(verdict, winning, lists), lists, tokens, totals=totals)


def examine(condition: Condition, occurrence: Occurrence, lists: Lists) -> ConditionResult:
    """Tries every part of a condition, even those that cannot change the outcome."""
    if isinstance(condition, Match):
        return _examine_match(condition, occurrence, lists)
    parts = tuple(examine(part, occurrence, lists) for part in condition.parts)
    holds = predicate(condition, lists)(occurrence)
    tokens = _merged(part.tokens for part in _deciding(condition, holds, parts))
    return ConditionResult(condition, holds, tokens, parts=parts)


def because(finding: ConditionResult, lists: Lists) -> str:
    """The facts that made a condition true, or false."""
    return ", and ".join(in_one_line(*fact) for fact in facts(finding, lists))


def facts(finding: ConditionResult, lists: Lists) -> list[Clause]:
    """The same facts one by one, each with the hints that it counts."""
    found = [_fact(reason, lists) for reason in finding.reasons()]
    return [fact for at, fact in enumerate(found) if fact not in found[:at]]


def highlighted(occurrence: Occurrence, evidence: tuple[int, ...]) -> list[tuple[str, Role]]:
    """The sentences that hold the target and these tokens, cut where the highlighting changes."""
    passage, first, last = occurrence.passage, occurrence.first, occurrence.stop - 1
    marked: list[tuple[int, int, Role]] = [(passage.starts[first], passage.ends[last], "target")]
    marked += [(passage.starts[t], passage.ends[t], "evidence") for t in evidence if not first <= t <= last]
    start = max(passage.sentence(min((first, *evidence)))[0], occurrence.context.start)
    stop = min(passage.sentence(max((last, *evidence)))[1], occurrence.context.stop)
    cut: list[tuple[str, Role]] = []
    at = passage.starts[start]
    for begin, end, role in sorted(marked):
        if cut and begin == at and cut[-1][1] == role:  # such as the characters of one Chinese word
            cut[-1] = cut[-1][0] + passage.text[begin:end], role
        else:
            cut += [(passage.text[at:begin], "plain"), (passage.text[begin:end], role)]
        at = end
    return [part for part in (*cut, (passage.text[at : passage.ends[stop - 1]], "plain")) if part[0]]


def _examine_match(match: Match, occurrence: Occurrence, lists: Lists) -> ConditionResult:
    """Tries a single condition. The values found come in the order of the text."""
    feature = match.feature
    search = feature.search_for(match.values_in(lists))
    found = {value: feature.locate(occurrence, value) for value in search(occurrence)}
    if found:
        values = sorted(found, key=lambda value: (found[value], value))
        return ConditionResult(match, True, _merged(found.values()), tuple(values))
    if isinstance(feature, Near | Phrase):
        return ConditionResult(match, False)
    return ConditionResult(
        match, False, tuple(feature.tokens(occurrence)), tuple(sorted(feature.values(occurrence)))
    )


def _deciding(condition: Condition, holds: bool, parts: tuple[ConditionResult, ...]) -> list[ConditionResult]:
    """The parts that brought the outcome about. For a count, they are those that found something."""
    wanted = holds or isinstance(condition, Count)
    return [part for part in parts if part.holds == wanted or isinstance(condition, Not)]


def _merged(groups: Iterable[Iterable[int]]) -> tuple[int, ...]:
    return tuple(sorted({token for group in groups for token in group}))


def _fact(finding: ConditionResult, lists: Lists) -> Clause:
    condition = finding.condition
    if isinstance(condition, Count):
        return say_found(condition, [part.values * part.holds for part in finding.parts], lists)
    assert isinstance(condition, Match)
    if finding.holds:
        return say_values(condition, finding.values, lists), []
    return say(Not(condition), lists, 0 if condition.list_name else SHOWN_VALUES), []


def _totals(verdict: Verdict, occurrence: Occurrence, lists: Lists) -> tuple[SenseTotal, ...]:
    hits = sorted(verdict.hits, key=lambda hit: (-hit.cue.points, hit.cue.line, hit.value or NOTHING))
    ranked = sorted(verdict.points.items(), key=lambda total: (total[0] != verdict.sense, -total[1]))
    return tuple(
        SenseTotal(sense, points, tuple(_score(hit, occurrence, lists) for hit in hits if hit.sense == sense))
        for sense, points in ranked
    )


def _score(hit: CueHit, occurrence: Occurrence, lists: Lists) -> CueScore:
    condition = hit.cue.condition
    if isinstance(condition, Match) and hit.value is not None:
        narrowed = Match(condition.feature, frozenset({hit.value}))
        return CueScore(hit.cue, narrowed, tuple(condition.feature.locate(occurrence, hit.value)))
    return CueScore(hit.cue, condition, examine(condition, occurrence, lists).tokens if condition else ())


def _cue_reason(verdict: Verdict, winning: tuple[CueScore, ...], lists: Lists) -> str:
    outcome = say_lead(verdict.lead)
    cues = [f"{say(score.condition, lists, SHOWN_VALUES)} ({score.cue.points:+})" for score in winning]
    if len(cues) > SHOWN_CUES:
        cues[SHOWN_CUES:] = [f"and {counted(len(cues) - SHOWN_CUES, 'more cue')}"]
    return f"{outcome}: {', '.join(cues)}" if cues else outcome
