"""A word's rules in the order in which they are asked, each with its figures and its sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from rulewsd.evaluation.changes import SIGNIFICANT
from rulewsd.evaluation.scores import Outcome, Share
from rulewsd.evaluation.tallies import Tally, tallies
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.reliability import Standing
from rulewsd.interpreter.summary import Entry, summarise
from rulewsd.reporting.concordance import Lines, lines_of
from rulewsd.reporting.subject import Measure, Subject, anchor_of
from rulewsd.rules import Block, Otherwise, Rule, RuleFile, Target, write_rule

SHOWN_VALUES = 8  # of a set, in plain words; the rule as it is written has them all
REST = "rest"


@dataclass(frozen=True)
class Step:
    """A rule, an `OTHERWISE`, or with no statement, all that the word's blocks did not decide."""

    anchor: str
    number: int | None  # only a rule has one
    statement: Rule | Otherwise | None
    clause: str
    wrong: Lines
    right: Lines
    place: str = ""
    own: bool = False
    learned: Measure | None = None  # the figure in the rule file
    scored: Measure | None = None
    cost: int | None = None  # how many fewer would be right without it
    cost_is_sure: bool = False

    @property
    def code(self) -> str:
        return write_rule(self.statement) if self.statement else ""

    @property
    def measure(self) -> Measure | None:
        return self.scored or self.learned


@dataclass(frozen=True)
class Cues:
    """A sense's cues, the strongest first, and how often they were right where they won."""

    sense: str
    entries: tuple[Entry, ...]
    won: Share


def steps_of(target: Target, outcomes: Sequence[Outcome], subject: Subject) -> tuple[list[Step], list[Cues]]:
    steps: list[Step] = []
    cues: list[Cues] = []
    layers = subject.layers(target)
    for file, block in layers:
        summary = summarise(file, target, SHOWN_VALUES)
        lower = subject.files[[one is file for one in subject.files].index(True) + 1 :]
        found = tallies(block, file.lists, outcomes, Engine(lower) if lower and outcomes else None)
        ruled, rest = found[: len(block.rules)], found[len(block.rules) :]
        pairs = list(zip(summary.rules, ruled, strict=True))
        if summary.otherwise and block.otherwise:
            together = tuple(one for tally in rest for one in tally.outcomes)
            pairs.append((summary.otherwise, Tally(block.otherwise, together)))
        steps += _steps(pairs, len(steps), file, block, subject)
        cues += [Cues(*listed, tally.share) for listed, tally in zip(summary.cues, rest, strict=False)]
    blocks = {id(block) for _, block in layers}
    left = [one for one in outcomes if not (one.decision.verdict and id(one.decision.block) in blocks)]
    if left or not (layers and layers[-1][1].otherwise):
        steps.append(_rest(target, left, subject, has_rules=bool(layers)))
    return steps, cues


def weakest(steps: Sequence[Step]) -> Step | None:
    """Of the rules that have been wrong, that with the greatest `weakness`."""
    faulty = (step for step in steps if step.number and step.measure and step.measure.share.wrong)
    return max(faulty, key=weakness, default=None)


def weakness(step: Step) -> tuple[int, float]:
    """First the harm that a rule does, and then the least error rate that its figures prove."""
    assert step.measure
    return max(0, -(step.cost or 0)), 1 - step.measure.share.interval[1]


def _steps(
    pairs: Sequence[tuple[Entry, Tally]], earlier: int, file: RuleFile, block: Block, subject: Subject
) -> Iterator[Step]:
    standing = Standing(file, block)
    for number, (entry, tally) in enumerate(pairs, earlier + 1):
        statement = entry.statement
        assert isinstance(statement, Rule | Otherwise)
        is_rule = isinstance(statement, Rule)
        yield Step(
            f"{anchor_of(block.target)}/{f'rule-{number}' if is_rule else 'otherwise'}",
            number if is_rule else None,
            statement,
            entry.clause,
            *_lines(tally.outcomes, subject),
            place=f"{PurePath(file.path).name}:{statement.line}".lstrip(":"),
            own=entry.own,
            learned=Measure.of(statement.figure, standing.is_stale(statement)),
            scored=_scored(tally.outcomes, subject),
            cost=tally.cost if tally.outcomes else None,
            cost_is_sure=tally.p_value < SIGNIFICANT,
        )


def _rest(target: Target, outcomes: Sequence[Outcome], subject: Subject, has_rules: bool) -> Step:
    opening = "Otherwise it" if has_rules else "It has no rules, and"
    sense = subject.first_sense(target)
    clause = f"{opening} falls back on its first sense, {sense}." if sense else f"{opening} gets no sense."
    anchor = f"{anchor_of(target)}/{REST}"
    return Step(anchor, None, None, clause, *_lines(outcomes, subject), scored=_scored(outcomes, subject))


def _lines(outcomes: Sequence[Outcome], subject: Subject) -> tuple[Lines, Lines]:
    wrong, right = ([one for one in outcomes if one.right is wanted] for wanted in (False, True))
    return lines_of(wrong, subject), lines_of(right, subject)


def _scored(outcomes: Sequence[Outcome], subject: Subject) -> Measure | None:
    if not (outcomes and subject.basis):
        return None
    return Measure(Share.of(one.right for one in outcomes), subject.basis)
