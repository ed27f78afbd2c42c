"""Scores of decisions against their labels, by word, sense and rule. An untagged occurrence is wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from math import exp, fsum, lgamma, log, sqrt
from statistics import fmean
from typing import NamedTuple

from rulewsd.errors import Diagnostic, counted
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.interpreter.decider import Decider
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.rules.fingerprints import training_of
from rulewsd.rules.model import Block, CueList, Figure, Lists, Otherwise, Rule, RuleFile, Target

Z = 1.959964  # standard deviations that hold 95% of a normal distribution
SIGNIFICANT = 0.05  # a p-value below this is not put down to chance
NOT_TAGGED = "untagged"
DECIDERS = {
    "definition": "a definition",
    "rule": "IF rules",
    "cues": "cues",
    "default": "the default",
    NOT_TAGGED: "nothing (untagged)",
}


def wilson(rate: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for small samples and for rates near 1."""
    centre = (rate * size + Z**2 / 2) / (size + Z**2)
    half = Z * sqrt(rate * (1 - rate) * size + Z**2 / 4) / (size + Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def mcnemar(fixed: int, broken: int) -> float:
    """McNemar's exact test: the chance of a split at least so uneven, were each change a coin's toss."""
    tosses = fixed + broken  # summed here, since scipy.stats is slow to import
    whole = lgamma(tosses + 1) - tosses * log(2)
    tail = fsum(exp(whole - lgamma(k + 1) - lgamma(tosses - k + 1)) for k in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail)


class Share(NamedTuple):
    """A proportion as two counts: how many were right, and how many there were."""

    right: int
    total: int

    @classmethod
    def of(cls, hits: Iterable[bool]) -> "Share":
        listed = list(hits)
        return cls(sum(listed), len(listed))

    @property
    def wrong(self) -> int:
        return self.total - self.right

    @property
    def rate(self) -> float:
        """0 where there is nothing to count."""
        return self.right / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.rate, self.total)


class Outcome(NamedTuple):
    """A decision on a labelled record. It is right if it gave any of the record's senses."""

    decision: Decision
    right: bool

    @property
    def gold(self) -> str:
        """The sense that it counts under: of several right ones, that which was chosen, or else the first."""
        sense = self.decision.sense
        return sense if self.right and sense else self.decision.record.senses[0]


class SenseScore(NamedTuple):
    """Precision and recall for one sense."""

    sense: str
    precision: Share  # of the times it was chosen
    recall: Share  # of the times it was meant

    @property
    def f1(self) -> float:
        return 2 * self.recall.right / (self.precision.total + self.recall.total)


class Confusion(NamedTuple):
    gold: str
    chosen: str | None
    times: int


@dataclass(frozen=True)
class WordScore:
    """One word's scores. `commonest` is the sense that the baseline gives; None if no file knows the word."""

    target: Target
    outcomes: tuple[Outcome, ...]
    accuracy: Share
    baseline: Share
    commonest: str | None
    baseline_from_data: bool  # no learned block names a commonest sense, so the scored labels gave it

    @property
    def block(self) -> Block | None:
        return self.outcomes[0].decision.block

    @cached_property
    def seen(self) -> float | None:
        """An estimate of how many of these records the block was learned from; None if it was not learned."""
        if not (self.block and (training := training_of(self.block))):
            return None
        share = training.share_among(one.decision.record for one in self.outcomes)
        return min(share * training.examples, self.accuracy.total)

    @property
    def senses(self) -> list[SenseScore]:
        """The commonest first, and of equally common ones the first by name."""
        meant = Counter(one.gold for one in self.outcomes)
        right = Counter(one.gold for one in self.outcomes if one.right)
        chosen = Counter(sense for one in self.outcomes if (sense := one.decision.sense) is not None)
        return [
            SenseScore(sense, Share(right[sense], chosen[sense]), Share(right[sense], meant[sense]))
            for sense in sorted({*meant, *chosen}, key=lambda sense: (-meant[sense], sense))
        ]

    @property
    def confusions(self) -> list[Confusion]:
        """The mistakes, the commonest first."""
        pairs = Counter((one.gold, one.decision.sense) for one in self.outcomes if not one.right)
        found = (Confusion(*pair, times) for pair, times in pairs.items())
        return sorted(found, key=lambda one: (-one.times, one.gold, one.chosen or ""))


@dataclass(frozen=True)
class Scores:
    """Words in alphabetical order, and the totals over them."""

    words: tuple[WordScore, ...]

    @property
    def outcomes(self) -> list[Outcome]:
        return [one for word in self.words for one in word.outcomes]

    @property
    def accuracy(self) -> Share:
        return total(word.accuracy for word in self.words)

    @property
    def baseline(self) -> Share:
        return total(word.baseline for word in self.words)

    @property
    def mean_accuracy(self) -> "Mean":
        return mean([word.accuracy for word in self.words])

    @property
    def mean_baseline(self) -> "Mean":
        return mean([word.baseline for word in self.words])

    @property
    def decided_by(self) -> dict[str, Share]:
        """How many each of `DECIDERS` took, and how many of those were right."""
        counts = Counter((one.decision.decided_by or NOT_TAGGED, one.right) for one in self.outcomes)
        return {by: Share(counts[by, True], counts[by, True] + counts[by, False]) for by in DECIDERS}


def outcomes_of(decisions: Iterable[Decision]) -> list[Outcome]:
    """The decisions on labelled records. A tagger's guess is no label."""
    labelled = with_renamed_labels(one for one in decisions if one.record.gold)
    return [Outcome(one, one.sense in one.record.senses) for one in labelled]


def target_of(decision: Decision) -> Target:
    """The block that was asked, or else the word that the record names."""
    return decision.block.target if decision.block else Target(decision.word, decision.record.pos)


def blocks_asked(files: Sequence[RuleFile], target: Target) -> dict[int, Block]:
    """A word's blocks in layered files, by layer, down to the first whose `OTHERWISE` lets nothing past."""
    found = {}
    for layer, file in enumerate(files):
        if block := file.blocks.get(target):
            found[layer] = block
            if block.otherwise:
                break
    return found


def first_sense_in(files: Sequence[RuleFile], target: Target) -> str | None:
    """A word's sense in the first table of first senses that has it."""
    return next((file.first_senses[target] for file in files if target in file.first_senses), None)


def score(decisions: Iterable[Decision], files: Sequence[RuleFile] = ()) -> Scores:
    """Each word's scores. Given `files`, a hand-written block takes its baseline from a learned one."""
    by_target = defaultdict(list)
    for one in outcomes_of(decisions):
        by_target[target_of(one.decision)].append(one)
    order = sorted(by_target, key=Target.alphabetical)
    return Scores(tuple(_score_word(target, by_target[target], files) for target in order))


def _score_word(target: Target, outcomes: Sequence[Outcome], files: Sequence[RuleFile]) -> WordScore:
    decisions = [one.decision for one in outcomes]
    # In a cross-validation each fold has a block, and so a commonest sense, of its own.
    guesses = [_commonest_in_training(one, target, files) for one in decisions]
    from_data = not any(guesses) and any(one.block for one in decisions)
    if from_data:
        counts = Counter(sense for one in decisions for sense in one.record.senses)
        guesses = [max(sorted(counts), key=counts.__getitem__)] * len(decisions)
    baseline = Share.of(guess in one.record.senses for guess, one in zip(guesses, decisions, strict=True))
    accuracy = Share.of(one.right for one in outcomes)
    commonest = Counter(guesses).most_common(1)[0][0]
    return WordScore(target, tuple(outcomes), accuracy, baseline, commonest, from_data)


def _commonest_in_training(decision: Decision, target: Target, files: Sequence[RuleFile]) -> str | None:
    """The word's commonest sense in training, which `learn` declares first; None if no file tells."""
    block = decision.block
    if block is None:
        return decision.verdict.sense if decision.verdict else None
    if not block.learned:
        block = next((b for file in files if (b := file.blocks.get(target)) and b.learned), None)
    if block is None:
        return first_sense_in(files, target)
    return block.senses[0].name if block.senses else None


def total(shares: Iterable[Share | Figure | None]) -> Share:
    """Several shares as one."""
    known = [one for one in shares if one is not None]
    return Share(sum(one.right for one in known), sum(one.total for one in known))


class Mean(NamedTuple):
    """A mean over words, with its 95% interval."""

    rate: float
    interval: tuple[float, float]


def mean(shares: Sequence[Share]) -> Mean:
    """The mean of the words' rates, with a 95% interval for these same words on more text.

    It is Wilson's interval at the sample size that would give the mean's weights the same variance (Kish's
    effective size), so it holds where words have a single example, and for one word it is that word's own.
    """
    rate = fmean(one.rate for one in shares)
    size = len(shares) ** 2 / sum(1 / one.total for one in shares)
    return Mean(rate, wilson(rate, size))


def mismatches(scores: Scores, file: str) -> Iterator[Diagnostic]:
    """Warnings where rules and data name different words or senses, which would explain a low score."""
    if unknown := [word for word in scores.words if not word.outcomes[0].decision.rules]:
        size = counted(sum(word.accuracy.total for word in unknown), "occurrence")
        message = f"there are no rules for {_named(unknown)}, which leaves {size} untagged, and so wrong"
        yield Diagnostic(message, file=file, severity="warning")
    if apart := [word for word in scores.words if _shares_no_sense(word)]:
        assert apart[0].block
        theirs, ours = apart[0].outcomes[0].gold, apart[0].block.senses[0].name
        message = f"the data and the rules have no sense in common for {_named(apart)}"
        remedy = f"name the senses alike: the data has `{theirs}`, and the rules have `{ours}`"
        yield Diagnostic(message, remedy, file, severity="warning")


def _shares_no_sense(word: WordScore) -> bool:
    """Whether data and rules have no sense in common.

    A few examples may all be of a sense that training lacked, so it takes two senses on each side.
    """
    if word.accuracy.right or not word.block:
        return False
    ours = {sense.name for sense in word.block.senses}
    theirs = {sense for one in word.outcomes for sense in one.decision.record.senses}
    return len(ours) > 1 and len({one.gold for one in word.outcomes}) > 1 and ours.isdisjoint(theirs)


def _named(words: Sequence[WordScore]) -> str:
    return f"`{words[0].target}`" + f" and {counted(len(words) - 1, 'other word')}" * (len(words) > 1)


@dataclass(frozen=True)
class RuleScore:
    """What one statement decided, and its `cost`: how many fewer would be right without it.

    A rule whose cost is below 0 does more harm than good.
    """

    statement: Rule | CueList | Otherwise
    outcomes: tuple[Outcome, ...]
    cost: int | None = None  # only a rule has one
    p_value: float = 1.0  # the chance of a cost so far from 0 by luck

    @property
    def share(self) -> Share:
        return Share.of(one.right for one in self.outcomes)


def rule_scores(
    block: Block, lists: Lists, outcomes: Iterable[Outcome], below: Engine | None = None
) -> list[RuleScore]:
    """A score for each rule, then for each `CUES` list, then for the `OTHERWISE`; also for the idle ones.

    `below` has the layers that get whatever the block leaves undecided.
    """
    decided = defaultdict(list)
    for one in outcomes:
        if one.decision.verdict and one.decision.block is block:
            decided[id(one.decision.verdict.statement)].append(one)
    found = []
    for at, rule in enumerate(block.rules):
        own = decided[id(rule)]
        later = replace(block, rules=block.rules[at + 1 :])
        found.append(_rule_score(rule, own, Decider(later, lists), below) if own else RuleScore(rule, (), 0))
    rest: list[CueList | Otherwise] = [*block.cue_lists, *([block.otherwise] if block.otherwise else [])]
    return found + [RuleScore(statement, tuple(decided[id(statement)])) for statement in rest]


def _rule_score(rule: Rule, outcomes: Sequence[Outcome], rest: Decider, below: Engine | None) -> RuleScore:
    """A rule's score and cost. `rest` is the block without it and those above, which did not match."""
    verdicts = [rest.decide(one.decision.occurrence) for one in outcomes]
    passed_on = [one.decision.record for one, verdict in zip(outcomes, verdicts, strict=True) if not verdict]
    lower = (one.sense for one in below.tag_records(passed_on)) if below else repeat(None)
    instead = (verdict.sense if verdict else next(lower) for verdict in verdicts)
    gains = Counter(
        one.right - (sense in one.decision.record.senses)
        for one, sense in zip(outcomes, instead, strict=True)
    )
    return RuleScore(rule, tuple(outcomes), gains[1] - gains[-1], mcnemar(gains[1], gains[-1]))
