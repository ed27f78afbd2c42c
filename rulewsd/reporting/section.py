"""All that a report says of one word: its senses, rules, sentences, lists, cues and tests."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from pathlib import PurePath
from typing import Literal, NamedTuple
from unicodedata import bidirectional

from rulewsd.editing.testing import records_of_tests
from rulewsd.errors import location
from rulewsd.evaluation.result import overlaps
from rulewsd.evaluation.scores import (
    SIGNIFICANT,
    Outcome,
    RuleScore,
    SenseScore,
    Share,
    WordScore,
    blocks_asked,
    first_sense_in,
    rule_scores,
)
from rulewsd.explanation.decisions import explain_decision
from rulewsd.explanation.prose import NO_SENSE, Clause, outline, say, say_line, written
from rulewsd.learning.tree_file import WordTree
from rulewsd.reporting.charts import Chart, size_chart
from rulewsd.reporting.diagrams import BlockDiagrams, briefly, only_list, sense_colours
from rulewsd.reporting.history import History
from rulewsd.reporting.pictures import Picture
from rulewsd.reporting.subject import Basis, Measure, Subject, anchor_of
from rulewsd.rules import Size, matches_in, size_of, write_rule
from rulewsd.rules.edits import edits_in
from rulewsd.rules.model import UNTAGGED, Block, Condition, Cue, Match, Otherwise, Rule, Target

SHOWN_VALUES = 8  # of a set, in a rule's plain words; the rule as it is written has them all
SAMPLE_WORDS = 3  # of a named list, likewise
LISTED_WORDS = 300  # of a named list in full; a class of WordNet has thousands


@dataclass(frozen=True)
class Step:
    """A rule or an `OTHERWISE`, with what it decided. With no statement, it has what neither decided."""

    anchor: str
    clauses: Sequence[Clause]  # in plain words, each with the hints that it counts
    outcomes: Sequence[Outcome]
    basis: Basis | None
    number: int | None = None  # only a rule has one
    statement: Rule | Otherwise | None = None
    code: str = ""
    place: str = ""
    lists: Sequence[str] = ()
    own: bool = False
    comment: str = ""  # a person's; it may quote a sentence
    learned: Measure | None = None  # the figure in the rule file
    cost: int | None = None  # how many fewer would be right without it
    cost_is_sure: bool = False

    @cached_property
    def scored(self) -> Measure | None:
        if not (self.outcomes and self.basis):
            return None
        return Measure(Share.of(one.right for one in self.outcomes), self.basis)

    @property
    def measure(self) -> Measure | None:
        return self.scored or self.learned

    @property
    def unchecked(self) -> bool:
        return isinstance(self.statement, Rule) and self.statement.unchecked

    @property
    def weakness(self) -> tuple[int, float]:
        """First any harm that the rule surely does, and then the least error rate that its figures prove."""
        assert self.measure
        return max(0, -(self.cost or 0)) * self.cost_is_sure, 1 - self.measure.share.interval[1]


class ConcordanceLine:
    """One labelled sentence, cut at its target so that it lines up with others, and why it got its sense."""

    def __init__(self, outcome: Outcome) -> None:
        self.decision, self.right, self.gold = outcome.decision, outcome.right, outcome.gold
        why, record = explain_decision(self.decision), self.decision.record
        parts = why.segments()
        at = [role for _, role in parts].index("target")
        self.before, self.target, self.after = parts[:at], parts[at][0], parts[at + 1 :]
        self.reason = why.reason
        self.right_to_left = bidirectional(self.target[0]) in ("R", "AL")
        self.place = location(PurePath(record.file).name, record.line)


def concordance(outcomes: Iterable[Outcome], subject: Subject) -> list[ConcordanceLine]:
    """The lines that the page shows, in groups with the same label and answer. Each group is cut short."""

    def label_and_answer(one: Outcome) -> tuple[str, str]:
        return one.gold, one.decision.sense or ""

    groups = groupby(sorted(outcomes, key=label_and_answer), label_and_answer) if subject.text else ()
    return [ConcordanceLine(one) for _, group in groups for one in islice(group, subject.most_sentences)]


class ListCard(NamedTuple):
    """A named list. `sense` is the one that it was learned for, and `words` are those that the page shows."""

    name: str
    sense: str | None
    # Each value, its spelling, its support in the training data, and whether it is from word vectors.
    words: list[tuple[str, str, tuple[int, int] | None, bool]]
    size: int
    shared: bool  # it is the file's, and not the block's


class CueCard(NamedTuple):
    """A sense's cues, the strongest first, and how often they were right where they won."""

    sense: str
    size: int
    rows: list[tuple[Cue, str, bool]]  # each cue, in plain words, and whether it is a person's own
    won: Share


class ScoredBlock:
    """One of a word's blocks, with what it decided. Its rules are numbered from `first`."""

    def __init__(
        self, subject: Subject, depth: int, block: Block, first: int, outcomes: Sequence[Outcome]
    ) -> None:
        self.block, self.file, self.first = block, subject.files[depth], first
        self._subject, self._depth, self._mask = subject, depth, subject.mask
        self._scope, self.edits = block.scope(self.file.lists), edits_in(self.file, block.target)
        is_last = block.otherwise or depth + 1 == len(subject.files)
        below = None if is_last else subject.engine_from(depth + 1)
        self._scores = rule_scores(block, self.file.lists, outcomes, below)

    @cached_property
    def tree(self) -> WordTree | None:
        """The tree that the block's rules were compiled from."""
        return self._subject.trees_at(self._depth).get(self.block.target) if self.block.learned else None

    def link(self, number: int | None) -> str:
        """The address of the rule with this number, or else of the `OTHERWISE`."""
        return f"#{anchor_of(self.block.target)}/{f'rule-{number}' if number else 'otherwise'}"

    def steps(self) -> Iterator[Step]:
        """The rules, and then the `OTHERWISE`, which also stands for what the cues decided."""
        rules, otherwise = self.block.rules, self.block.otherwise
        for number, (rule, score) in enumerate(zip(rules, self._scores, strict=False), self.first):
            yield self._step(rule, score, number)
        if otherwise:
            rest = tuple(one for score in self._scores[len(rules) :] for one in score.outcomes)
            yield self._step(otherwise, RuleScore(otherwise, rest), None)

    def _step(self, statement: Rule | Otherwise, score: RuleScore, number: int | None) -> Step:
        name, comments = self._mask.file_name(self.file.path), (*statement.above, statement.beside)
        shown = self._mask.rule(statement) if isinstance(statement, Rule) else statement
        asked = matches_in(shown.condition if isinstance(shown, Rule) else None)
        return Step(
            self.link(number).removeprefix("#"),
            self._clauses(statement.condition) if isinstance(statement, Rule) else (),
            score.outcomes,
            self._subject.basis,
            number=number,
            statement=statement,
            code=write_rule(shown),
            lists=list(dict.fromkeys(match.list_name for match in asked if match.list_name)),
            place=say_line(statement.line, name),
            own=self.edits.is_own(statement),
            comment=" ".join(line.lstrip("# ") for line in comments).strip() if self._subject.text else "",
            learned=Measure.of(statement.figure, self.edits.is_stale(statement)),
            cost=score.cost if score.outcomes else None,
            cost_is_sure=score.p_value < SIGNIFICANT,
        )

    def _clauses(self, condition: Condition) -> list[Clause]:
        """A rule's condition in words. One that asks about a single list also gives its first words."""
        condition, lists = self._mask.apply(condition, self._scope)
        if only_list(condition) and not self._mask.hides:
            return outline(condition, lists, SAMPLE_WORDS)
        return briefly(condition, lists, SHOWN_VALUES)

    def cues(self) -> Iterator[CueCard]:
        """Each sense's cues. A page without text only counts them: they can name most words of an example."""
        for listed, score in zip(self.block.cue_lists, self._scores[len(self.block.rules) :], strict=False):
            shown = sorted(listed.cues, key=lambda cue: -cue.points) if self._subject.text else []
            rows = [(cue, self._say_cue(cue), self.edits.is_own(cue, listed.sense)) for cue in shown]
            yield CueCard(listed.sense, len(listed.cues), rows, score.share)

    def _say_cue(self, cue: Cue) -> str:
        """A cue's condition in words. Its set is given whole, since it stands nowhere else on the page."""
        is_set = isinstance(cue.condition, Match) and cue.condition.values
        return say(cue.condition, self._scope, None if is_set else SHOWN_VALUES)

    def lists(self, tree: WordTree | None) -> Iterator[ListCard]:
        """The block's own lists, and those of the file that it asks about. The tree gives their support."""
        own = [one.name for one in self.block.lists]
        for name in dict.fromkeys([*own, *self.block.list_names()]):
            listed = self._scope[name]
            sense = _sense_of(name, listed.values, tree) if tree else None
            support = tree.support[sense] if tree and sense else {}
            values = list(filter(self._mask.shows, listed.ordered()))[:LISTED_WORDS]
            words = [(one, written(one), support.get(one), one in listed.borrowed) for one in values]
            yield ListCard(self._mask.list_name(name), sense, words, len(listed.values), name not in own)

    def tests(self) -> list[Outcome]:
        """The outcomes of the block's `TEST` lines. As for `check`, they ignore the layers above it."""
        if not self.block.examples:
            return []
        records, _ = records_of_tests([self.block], self.file, untagged=True)
        expected = [replace(record, senses=record.senses or (UNTAGGED,)) for record in records]
        decisions = self._subject.engine_from(self._depth).tag_records(expected)
        return [Outcome(one, (one.sense or UNTAGGED) in one.record.senses) for one in decisions]


def _sense_of(name: str, values: frozenset[str], tree: WordTree) -> str | None:
    """The sense whose support covers most of a list's words."""
    covered = {sense: len(values & words.keys()) for sense, words in tree.support.items()}
    best = max(covered, key=lambda sense: (covered[sense], name.startswith(sense)), default=None)
    return best if best is not None and 2 * covered[best] >= len(values) > 0 else None


class SenseRow(NamedTuple):
    number: int  # from 1, for the page's ids and classes
    name: str
    description: str
    colour: str
    score: SenseScore | None


class Section:
    """One word of a report. `score` must come from the subject's own files, whose statements it names.

    What the overview needs is worked out at once. The rest is made by methods while the word's markup is
    written, so that a report on thousands of words does not hold it all.
    """

    def __init__(
        self, target: Target, subject: Subject, score: WordScore | None = None, history: History | None = None
    ) -> None:
        self.target, self.anchor, self.score, self.history = target, anchor_of(target), score, history
        self.drawn_as: Literal["svg", "outline", "nothing"] = "svg"  # a large report draws less
        self._subject, self._outcomes = subject, score.outcomes if score else ()
        self.layers: list[ScoredBlock] = []
        for depth, block in blocks_asked(subject.files, target).items():
            first = 1 + sum(len(above.block.rules) for above in self.layers)
            self.layers.append(ScoredBlock(subject, depth, block, first, self._outcomes))
        self._first_sense = first_sense_in(subject.files, target)
        self.has_rules = bool(self.layers or self._first_sense)
        self.size = total_size(size_of(one.block, one.file.lists) for one in self.layers)
        self.provenance = next((one.block.learned for one in self.layers if one.block.learned), None)
        self.edited = any(one.edits.edited for one in self.layers)
        self.tests = [outcome for one in self.layers for outcome in one.tests()]
        self.senses, self.steps = self._senses(), self._steps()
        self.unchecked = any(step.unchecked for step in self.steps)

    @property
    def learned(self) -> Measure | None:
        """The accuracy that the rule file gives."""
        known, stale = self.provenance, self.edited or len(self.layers) > 1
        return Measure.of(known.score, stale, known.baseline) if known else None

    @property
    def scored(self) -> Measure | None:
        """The accuracy on the data."""
        score, basis = self.score, self._subject.basis
        return Measure(score.accuracy, basis, baseline=score.baseline) if score and basis else None

    @property
    def accuracy(self) -> Measure | None:
        """Of those two, the one that says more about new text."""
        return self.scored if self.scored and not self.scored.flatters else self.learned or self.scored

    @cached_property
    def has_training_data(self) -> bool:
        """Whether the word's rules were learned from any of its sentences."""
        return bool(self.score and overlaps([self.score]))

    @property
    def weakest(self) -> Step | None:
        """The weakest rule that has been wrong: on the data if there is any, so that it has sentences."""
        measures = ((step, step.scored if self.score else step.learned) for step in self.steps if step.number)
        faulty = (step for step, measure in measures if measure and measure.share.wrong)
        return max(faulty, key=lambda step: step.weakness, default=None)

    @property
    def nodes(self) -> int | None:
        """The size of the word's tree."""
        return next((len(tree.nodes) for tree in map(self._tree, self.layers) if tree), None)

    def forms(self) -> str:
        """What the word's FORMS statement says."""
        if not (self.layers and self._subject.text and (listed := self.layers[0].block.forms).forms):
            return ""
        return f"{'only the forms' if listed.only else 'forms include'} {', '.join(sorted(listed.forms))}"

    def lists(self) -> list[ListCard]:
        return list({card.name: card for one in self.layers for card in one.lists(self._tree(one))}.values())

    def cues(self) -> list[CueCard]:
        return [card for one in self.layers for card in one.cues()]

    def drawings(self) -> Iterator[tuple[str, Picture]]:
        """A heading and a picture for each block: of its tree or, with none, of its rules."""
        for one in self.layers if self.drawn_as != "nothing" else ():
            diagrams = BlockDiagrams(
                one.block, one.file.lists, one.first, one.link, self.senses, self._subject.mask
            )
            if (tree := one.tree) and len(tree.nodes) > 1:
                yield "The tree that the rules came from", diagrams.tree(tree)
            elif one.block.rules:
                yield "The rules as a flow", diagrams.rules(last=one is self.layers[-1])

    def confusions(self) -> tuple[list[str], list[str | None], Counter[tuple[str, str | None]]]:
        """The labels that the data met, the answers (None for no answer), and how often each pair occurs."""
        counts = Counter((one.gold, one.decision.sense) for one in self._outcomes)
        met = [name for name, sense in self.senses.items() if sense.score]
        return met, [*met, None] if any(chosen is None for _, chosen in counts) else [*met], counts

    def chart(self) -> Chart | None:
        """Accuracy against size, for a word that one block decides alone."""
        match self.layers:
            case [only] if self.score and all(one.decision.block is only.block for one in self._outcomes):
                return size_chart(only.block, only.file.lists, self.score)
        return None

    def _tree(self, layer: ScoredBlock) -> WordTree | None:
        return None if self.drawn_as == "nothing" else layer.tree

    def _senses(self) -> dict[str, SenseRow]:
        """The senses of the rules, and then any that only the data or the tests have."""
        blocks, mask = [one.block for one in self.layers], self._subject.mask
        described = {s.name: s.description for one in reversed(blocks) for s in one.senses if s.description}
        scores = {one.sense: one for one in self.score.senses} if self.score else {}
        ruled = (name for block in blocks for name in block.sense_names())
        tested = (sense for one in self.tests for sense in (one.gold, one.decision.sense))
        colours = sense_colours(filter(None, [*ruled, self._first_sense, *scores, *tested]))
        return {
            name: SenseRow(number, name, mask.prose(described.get(name, "")), colour, scores.get(name))
            for number, (name, colour) in enumerate(colours.items(), 1)
        }

    def _steps(self) -> list[Step]:
        """The steps of all layers, and one each for the sentences that were decided before or after them."""

        def plain_step(name: str, text: str, outcomes: Sequence[Outcome]) -> Step:
            return Step(f"{self.anchor}/{name}", [(text, [])], outcomes, self._subject.basis)

        steps = [step for one in self.layers for step in one.steps()]
        ruled = {id(one) for step in steps for one in step.outcomes}
        left = [one for one in self._outcomes if id(one) not in ruled]
        if defined := [one for one in left if one.decision.decided_by == "definition"]:
            text = "Where the document defines it as one of its senses, that definition decides."
            steps.insert(0, plain_step("definition", text, defined))
        left = [one for one in left if one.decision.decided_by != "definition"]
        if left or not (self.layers and self.layers[-1].block.otherwise):
            opening, sense = "Otherwise it" if self.layers else "It has no rules, and", self._first_sense
            ending = f"falls back on its first sense, {sense}" if sense else f"gets {NO_SENSE}"
            steps.append(plain_step("rest", f"{opening} {ending}.", left))
        return steps


def total_size(sizes: Iterable[Size]) -> Size:
    return Size(*map(sum, zip(Size(0, 0, 0, 0), *sizes, strict=True)))
