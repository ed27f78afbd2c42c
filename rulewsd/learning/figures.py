"""How often a block and each of its rules were right, as the interpreter runs them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rulewsd.features import Occurrence
from rulewsd.interpreter.decider import Decider
from rulewsd.rules.model import Block, Figure, Lists, Rule

LEADS = (0, 1, 5, 10, 20)  # the smallest lead of each band

Labelled = Sequence[tuple[Occurrence, Sequence[str]]]


def figure_of(outcomes: Iterable[bool], held_out: bool = True) -> Figure | None:
    listed = list(outcomes)
    return Figure(sum(listed), len(listed), held_out) if listed else None


def measure(block: Block, lists: Lists, held_out: Labelled, fitted: Labelled) -> tuple[Block, Figure | None]:
    """The block with its figures, and its score. A rule that meets no held-out case tells of its training."""
    by_rule, by_lead = _outcomes(block, lists, held_out)
    figures = list(map(figure_of, by_rule))
    if None in figures:
        trained, _ = _outcomes(block, lists, fitted)
        figures = [held or figure_of(own, False) for held, own in zip(figures, trained, strict=True)]
    rules = tuple(replace(rule, figure=figure) for rule, figure in zip(block.rules, figures, strict=False))
    assert block.otherwise, "a learned block decides every occurrence"
    bands = tuple((lead, figure) for lead in LEADS if (figure := figure_of(by_lead[lead])))
    otherwise = replace(block.otherwise, figure=figures[-1], by_lead=bands if block.otherwise.cues else ())
    return replace(block, rules=rules, otherwise=otherwise), figure_of(o for one in by_rule for o in one)


def _outcomes(block: Block, lists: Lists, cases: Labelled) -> tuple[list[list[bool]], dict[int, list[bool]]]:
    """Right or wrong, for each rule with the `OTHERWISE` last, and for the latter by band."""
    by_rule: list[list[bool]] = [[] for _ in range(len(block.rules) + 1)]
    by_lead: dict[int, list[bool]] = defaultdict(list)
    if not cases:
        return by_rule, by_lead
    decider, place = Decider(block, lists), {id(rule): i for i, rule in enumerate(block.rules)}
    for occurrence, senses in cases:
        verdict = decider.decide(occurrence)
        assert verdict
        right = verdict.sense in senses
        by_rule[place.get(id(verdict.statement), -1)].append(right)
        if not isinstance(verdict.statement, Rule):
            by_lead[LEADS[bisect_right(LEADS, verdict.lead) - 1]].append(right)
        occurrence.known.clear()
    return by_rule, by_lead
