"""How often a block and each of its rules were right, as the interpreter runs them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulewsd.features import Occurrence
from rulewsd.interpreter.decider import Decider
from rulewsd.rules.model import Block, Figure, Lists

LEADS = (0, 1, 5, 10, 20)  # the smallest lead in points of each band of an `OTHERWISE CUES`

Labelled = Sequence[tuple[Occurrence, Sequence[str]]]


class Trial(NamedTuple):
    """What a block said of a labelled occurrence."""

    rule: int  # the place of the rule that decided; the OTHERWISE is the last
    sense: str
    lead: int
    labels: Sequence[str]

    @property
    def is_right(self) -> bool:
        return self.sense in self.labels


def trials_of(block: Block, lists: Lists, examples: Labelled) -> list[Trial]:
    """Run a block that has an OTHERWISE on these examples."""
    decider, place = Decider(block, lists), {id(rule): at for at, rule in enumerate(block.rules)}
    trials = []
    for occurrence, labels in examples:
        verdict = decider.decide(occurrence)
        assert verdict, "a learned block decides every occurrence"
        trials.append(
            Trial(place.get(id(verdict.statement), len(place)), verdict.sense, verdict.lead, labels)
        )
    return trials


def figure_of(outcomes: Iterable[bool], held_out: bool = True) -> Figure | None:
    listed = list(outcomes)
    return Figure(sum(listed), len(listed), held_out) if listed else None


def with_figures(block: Block, lists: Lists, held_out: Sequence[Trial], training: Labelled) -> Block:
    """The block with each rule's record. A rule that met no held-out example tells of its training."""
    assert block.otherwise
    figures = _by_rule(held_out, True)
    if len(figures) <= len(block.rules):
        figures = _by_rule(trials_of(block, lists, training), False) | figures
    by_lead = defaultdict(list)
    for one in held_out if block.otherwise.cues else ():
        if one.rule == len(block.rules):
            by_lead[LEADS[bisect_right(LEADS, one.lead) - 1]].append(one.is_right)
    bands = tuple((lead, figure) for lead in LEADS if (figure := figure_of(by_lead[lead])))
    rules = tuple(replace(rule, figure=figures.get(at)) for at, rule in enumerate(block.rules))
    otherwise = replace(block.otherwise, figure=figures.get(len(rules)), by_lead=bands)
    return replace(block, rules=rules, otherwise=otherwise)


def _by_rule(trials: Iterable[Trial], held_out: bool) -> dict[int, Figure | None]:
    outcomes = defaultdict(list)
    for one in trials:
        outcomes[one.rule].append(one.is_right)
    return {rule: figure_of(own, held_out) for rule, own in outcomes.items()}
