"""What a report shows of one block: its rules with their figures, its lists and cues, and its tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulewsd.editing.testing import records_of
from rulewsd.evaluation.changes import SIGNIFICANT
from rulewsd.evaluation.rule_scores import RuleScore, rule_scores
from rulewsd.evaluation.scores import Outcome, Share
from rulewsd.explanation.prose import outline, say, written
from rulewsd.learning.tree_file import WordTree
from rulewsd.reporting.diagrams import briefly
from rulewsd.reporting.subject import Basis, Measure, Subject, anchor_of
from rulewsd.rules import UNTAGGED, Block, Condition, Cue, Match, Otherwise, Rule, matches_in, write_rule
from rulewsd.rules.edits import edits

SHOWN_VALUES = 8  # of a set, in a rule's plain words; the rule as it is written has them all
SAMPLE_WORDS = 3  # of a named list, likewise
LISTED_WORDS = 300  # of a named list in full; a class of WordNet has thousands


@dataclass(frozen=True, slots=True)
class Step:
    """A rule or an `OTHERWISE`, with what it decided. With no statement, it has what neither decided."""

    anchor: str
    clauses: Sequence[tuple[str, list[str]]]  # in plain words, each with the hints that it counts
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

    @property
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
        self._scope, self.edits = block.scope(self.file.lists), edits(block, self.file.lists)
        is_last = block.otherwise or depth + 1 == len(subject.files)
        below = None if is_last else subject.engine_from(depth + 1)
        self._scores = rule_scores(block, self.file.lists, outcomes, below)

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
        asked = matches_in(shown.condition) if isinstance(shown, Rule) else ()
        return Step(
            self.link(number).removeprefix("#"),
            self._clauses(statement.condition) if isinstance(statement, Rule) else (),
            score.outcomes,
            self._subject.basis,
            number=number,
            statement=statement,
            code=write_rule(shown),
            lists=list(dict.fromkeys(match.list_name for match in asked if match.list_name)),
            place=f"{name}:{statement.line}" if name else f"line {statement.line}",
            own=self.edits.is_own(statement),
            comment=" ".join(line.lstrip("# ") for line in comments).strip() if self._subject.text else "",
            learned=Measure.of(statement.figure, self.edits.is_stale(statement)),
            cost=score.cost if score.outcomes else None,
            cost_is_sure=score.p_value < SIGNIFICANT,
        )

    def _clauses(self, condition: Condition) -> list[tuple[str, list[str]]]:
        """A rule's condition in words. One that asks about a single list also gives its first words."""
        condition, lists = self._mask.apply(condition, self._scope)
        match list(matches_in(condition)):
            case [Match(list_name=str())] if not self._mask.hides:
                return outline(condition, lists, SAMPLE_WORDS)
        return briefly(condition, lists, SHOWN_VALUES)

    def cues(self) -> Iterator[CueCard]:
        """A page without text only counts the cues: from few examples, they name most words of each."""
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
        records, _ = records_of([self.block], self.file, untagged=True)
        expected = [replace(record, senses=record.senses or (UNTAGGED,)) for record in records]
        decisions = self._subject.engine_from(self._depth).tag_records(expected)
        return [Outcome(one, (one.sense or UNTAGGED) in one.record.senses) for one in decisions]


def _sense_of(name: str, values: frozenset[str], tree: WordTree) -> str | None:
    """The sense whose support covers most of a list's words."""
    covered = {sense: len(values & words.keys()) for sense, words in tree.support.items()}
    best = max(covered, key=lambda sense: (covered[sense], name.startswith(sense)), default=None)
    return best if best is not None and 2 * covered[best] >= len(values) > 0 else None
