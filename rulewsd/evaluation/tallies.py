"""What each rule, `CUES` list and `OTHERWISE` decided, and what the score would be without a rule."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rulewsd.evaluation.scores import Outcome, Share
from rulewsd.interpreter.decider import Decider, Lists
from rulewsd.interpreter.engine import Engine
from rulewsd.rules.model import Block, CueList, Otherwise, Rule


@dataclass(frozen=True)
class Tally:
    """`cost` is how many fewer would be right without the rule: below 0, it does more harm than good."""

    statement: Rule | CueList | Otherwise
    outcomes: tuple[Outcome, ...]
    cost: int | None = None  # only a rule has one

    @property
    def share(self) -> Share:
        return Share.of(one.right for one in self.outcomes)


def tallies(
    block: Block, lists: Lists, outcomes: Iterable[Outcome], below: Engine | None = None
) -> list[Tally]:
    """A tally for each rule, then for each `CUES` list, then for the `OTHERWISE`; also for the idle ones.

    `below` has the layers that get whatever the block leaves undecided.
    """
    decided = defaultdict(list)
    for one in outcomes:
        if one.decision.verdict and one.decision.block is block:
            decided[id(one.decision.verdict.statement)].append(one)
    found = []
    for at, rule in enumerate(block.rules):
        own = decided[id(rule)]
        cost = _cost(replace(block, rules=block.rules[at + 1 :]), lists, own, below) if own else 0
        found.append(Tally(rule, tuple(own), cost))
    rest: list[CueList | Otherwise] = [*block.cue_lists, *([block.otherwise] if block.otherwise else [])]
    return found + [Tally(statement, tuple(decided[id(statement)])) for statement in rest]


def _cost(remainder: Block, lists: Lists, outcomes: Sequence[Outcome], below: Engine | None) -> int:
    decider, right, passed_on = Decider(remainder, lists), 0, []
    for decision, _ in outcomes:
        if verdict := decider.decide(decision.occurrence):
            right += verdict.sense in decision.record.senses
        else:
            passed_on.append(decision.record)
    if below and passed_on:
        right += sum(one.sense in one.record.senses for one in below.tag_records(passed_on))
    return sum(one.right for one in outcomes) - right
