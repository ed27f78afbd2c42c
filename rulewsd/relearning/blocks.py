"""A word's block after learning again: the earlier one if it still stands, or else the new one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from rulewsd.corpus import Record
from rulewsd.evaluation.scores import mcnemar
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.tree_file import TreeNode, WordTree
from rulewsd.relearning.differences import differences
from rulewsd.relearning.earlier import EarlierBlock, all_values
from rulewsd.relearning.rebuilding import (
    DecidedCases,
    Rebuilder,
    TrainingRecords,
    in_earlier_order,
    with_needed_lists,
)
from rulewsd.rules import Block, Figure, Header, Match, Otherwise, Provenance, Rule, WordList
from rulewsd.rules.edits import STANDING, renaming, with_fingerprint
from rulewsd.rules.fingerprints import RUN_BITS, Kind, Training, hash_number, read_format1, tree_hash
from rulewsd.rules.model import RuleFile, singles, with_matches

# Learning curves make it likely that this much more data gives better rules, though no test on the data
# could show it. benchmarks/relearning.py measures what waiting for it costs.
GROWTH = 1.1
FEW = 6  # examples; rules from fewer are a first guess, and a single new example replaces them
LEAST_SHARED = 0.75  # of the earlier examples; with fewer, the data is no longer the same
FEWEST_CHANGES = 3  # examples; after fewer, other rules come from chance in the learner, not from the data
SIGNIFICANT = 0.002  # the new block has seen all of the examples, so the test has to be strict
SAME_CASES = 0.8  # two rules that share this many of their examples can share a figure


def settings_hash(task: WordTask, fresh: Block, header: Header, options: str) -> int:
    """A hash of all that a block was learned with, apart from its labelled examples. It is never 0."""
    descriptions = sorted(one.description for one in fresh.senses if one.description)
    # Beside labels, raw text counts by its order of size. Without them it is all the data.
    raw_text = len(task.unlabelled).bit_length() if task.records else Training.of(task.unlabelled)
    return hash_number(RUN_BITS, options, header, descriptions, raw_text) or 1


def hash_of_tree(tree: WordTree | None) -> int:
    return tree_hash(tree.rules, tree.lists) if tree else tree_hash((), {})


class Revision:
    """The choice between a word's earlier rules and the learner's. The results are `block` and `tree`.

    `cause` says why the earlier rules were replaced, and `prevailed` that they stand though others were
    offered. `decided` has the records that each of the person's rules decides.
    """

    def __init__(
        self,
        task: WordTask,
        fresh: Block,
        tree: WordTree | None,
        rules: RuleFile,
        old_tree: WordTree | None,
        options: str,
    ) -> None:
        """`fresh` and `tree` are the learner's. `rules` is the earlier file, and `old_tree` came with it."""
        self.old = old = EarlierBlock.of(rules, task.target)
        self._task, self._fresh = task, fresh
        self._old_tree = old_tree and _with_new_names(old_tree, old)
        self._training = Training.of(task.records) if task.records else None
        self._examples = TrainingRecords([record for record in task.records if record.gold], rules)
        rebuilt = Rebuilder(old, task, fresh, self._examples)
        settings = settings_hash(task, fresh, rules.header, options)

        self.cause = self._change_of_circumstances(settings)
        self.prevailed = False
        if not self.cause and differences(self._standing, rebuilt.block):
            self.cause = self._fault_of_standing_rules(rebuilt.block)
            self.prevailed = not self.cause
        # Earlier edits sway the learner, so its figures and tree may differ though nothing has happened.
        is_up_to_date = self._old_tree and old.edits.fingerprint.training == self._training
        self._stands = self.prevailed or bool(is_up_to_date and not self.cause and not old.edits.edited)

        block, tree = (self._standing, self._old_tree) if self._stands else (rebuilt.block, tree)
        self.edits = old.edits if self._stands else replace(old.edits, own=frozenset(rebuilt.own))
        self.decided: dict[Rule, list[Record]] = {}
        block = self._measured(block)
        self.tree = tree and without_deleted_words(tree, replace(old, block=block))
        then = old.edits.fingerprint
        self.block = with_fingerprint(
            block,
            rules.lists,
            self.edits,
            training=self._training if self.cause else then.training,
            settings=settings,
            tree=then.tree if self.prevailed and not tree else hash_of_tree(self.tree),
        )

    @cached_property
    def _standing(self) -> Block:
        """The earlier block, with the forms and senses of the new data."""
        block, fresh = self.old.block, self._fresh
        senses = in_earlier_order(block.senses, fresh.senses, (*fresh.senses, *block.senses))
        block = replace(block, forms=fresh.forms, senses=senses, learned=fresh.learned)
        return with_needed_lists(block, self.old)

    def _change_of_circumstances(self, settings: int) -> str:
        """Why the earlier rules cannot stand whatever they score, or ""."""
        edits, records, fingerprint = self.old.edits, self._task.records, self.old.edits.fingerprint
        if edits.is_lost or not edits.is_learned:
            return "it had no fingerprint"
        if read_format1(self.old.block):
            return "it was learned in format 1"
        if not fingerprint.settings or edits.changed & {Kind.CUES, Kind.OTHERWISE}:
            return "of your edits"
        if fingerprint.settings != settings:
            return "the options, descriptions or raw text changed"
        if not (then := fingerprint.training):
            return ""  # with no labels, then or now, the settings cover the data
        if len(records) >= max(GROWTH * then.examples, then.examples + 1 + (then.examples >= FEW)):
            return f"the data grew from {then.examples:,} to {len(records):,} examples"
        if GROWTH * len(records) <= then.examples or then.share_among(records) < LEAST_SHARED:
            return "the data changed"
        known = {one.sense for one in fingerprint.having(*STANDING) if one.kind == Kind.SENSE}
        unknown = [one for one in records if not known.issuperset(map(edits.hasher.sense, one.senses))]
        if len(unknown) > 1 or set(self.old.block.sense_names()) - set(self._fresh.sense_names()):
            return "the data has other senses"
        return ""

    def _fault_of_standing_rules(self, rebuilt: Block) -> str:
        """Why the earlier rules should give way to the new ones on this data, or ""."""
        outcomes, edits, standing = self._examples.outcomes, self.old.edits, self._standing
        if not self._examples.can_answer(standing) or self._rests_on_withdrawn_examples():
            return "the data changed"
        then, now = edits.fingerprint.training, self._training
        if then and now and then.fewest_changes(now) >= FEWEST_CHANGES:
            before, after = outcomes(standing).right, outcomes(rebuilt).right
            fixed, broken = len(after - before), len(before - after)
            if fixed > broken and mcnemar(fixed, broken) < SIGNIFICANT:
                return f"the new rules fix {fixed:,} examples and break {broken:,}"
        if stale := set(edits.stale) - edits.own:
            for one, cases in zip(standing.deciding(), outcomes(standing).cases, strict=False):
                if one in stale and not self._twin(one, cases, or_itself=True):
                    return "of your edits"
        return ""

    def _rests_on_withdrawn_examples(self) -> bool:
        """Whether the data has shrunk, and has lost a word that the earlier block learned from it."""
        if not self.old.block.learned or len(self._task.records) >= self.old.block.learned.examples:
            return False
        lists = {name: one.values - one.borrowed for name, one in self.old.learned_lists.items()}
        offered = all_values(self._fresh)
        for match in set(self._standing.matches()):
            seen = {value for one in self._examples.occurrences for value in match.feature.values(one)}
            missing = lists.get(match.list_name or "", match.values) - seen - offered
            words = Match(match.feature, frozenset(filter(match.feature.lists, missing)))
            if any(map(self.old.edits.was_learned, singles(words))):
                return True
        return False

    @cached_property
    def _fresh_outcomes(self) -> DecidedCases:
        return self._examples.outcomes(self._fresh)

    @cached_property
    def _unedited_cases(self) -> list[tuple[Rule | Otherwise | None, set[int]]]:
        """The earlier tree's rules, which no edit has touched, with the examples that each decides."""
        if (tree := self._old_tree) is None:
            return []
        rules = tuple(one for one in tree.rules if isinstance(one, Rule))
        block = Block(self._task.target, rules=rules, lists=tuple(tree.lists.values()))
        cases = self._examples.outcomes(block).cases
        return list(zip((*rules, self.old.block.otherwise), cases, strict=True))

    def _twin(self, statement: Rule | Otherwise, cases: set[int], or_itself: bool) -> Rule | Otherwise | None:
        """The learner's statement that gives the same sense to nearly the same examples, if there is one.

        With `or_itself`, a statement that decides nearly what it did before the edits is its own twin.
        """

        def are_alike(others: set[int]) -> bool:
            return len(cases & others) >= SAME_CASES * max(len(cases), len(others))

        for other, its in zip(self._fresh.deciding(), self._fresh_outcomes.cases, strict=False):
            is_candidate = type(other) is type(statement) and other.sense == statement.sense
            if is_candidate and (cases or other == statement) and are_alike(its):
                return other
        before = self._unedited_cases if or_itself else ()
        return statement if any(one == statement and are_alike(its) for one, its in before) else None

    def _measured(self, block: Block) -> Block:
        """The block with figures that hold for it."""
        edits, learned = self.edits, block.learned
        if edits.own or edits.moved or edits.edited or (not self._stands and differences(block, self._fresh)):
            outcomes = self._examples.outcomes(block)
            pairs = zip(block.deciding(), outcomes.cases, strict=False)
            measured = [self._with_figure(one, cases, outcomes.right) for one, cases in pairs]
            otherwise = measured.pop() if block.otherwise else None
            block = replace(block, rules=tuple(measured), otherwise=otherwise)
            learned = learned and self._with_score(learned, block, len(outcomes.right))
        if self._stands and not edits.edited and learned and (then := self.old.block.learned):
            # The learner's score is that of other rules.
            learned = replace(learned, score=then.score, baseline=then.baseline)
        return replace(block, learned=learned)

    def _with_figure(self, statement: Rule | Otherwise, cases: set[int], right: set[int]) -> Any:
        """A statement that decides these cases, with its figure.

        All the data is held out from a rule that a person wrote. Any other statement keeps its figure, or
        takes that of its twin in cross-validation, or is counted on the data and marked "in training".
        """
        counted = Figure(len(cases & right), len(cases), held_out=False) if cases else None
        if isinstance(statement, Rule) and statement in self.edits.own:
            self.decided.setdefault(statement, [self._examples.records[one] for one in sorted(cases)])
            as_edited = next((one for one in self.old.block.rules if one == statement), statement)
            held_out = not self.old.stems_from_learning(as_edited)
            return replace(statement, figure=counted and replace(counted, held_out=held_out))
        if self._stands and not self.edits.is_stale(statement):
            return statement
        twin = self._twin(statement, cases, or_itself=self._stands)
        if not twin or (isinstance(twin, Otherwise) and self._has_fitted_cues):
            twin = Otherwise(statement.sense, figure=counted) if self._examples.records else statement
        if isinstance(statement, Otherwise) and isinstance(twin, Otherwise):
            return replace(statement, figure=twin.figure, by_lead=twin.by_lead)
        return replace(statement, figure=twin.figure)

    @property
    def _has_fitted_cues(self) -> bool:
        """Whether cues count as the person's only because the fingerprint was lost, now or earlier."""
        score = self.old.block.learned and self.old.block.learned.score
        return bool(self.old.own_part.cue_lists and (self.edits.is_lost or (score and not score.held_out)))

    def _with_score(self, learned: Provenance, block: Block, right: int) -> Provenance:
        """The learner's score, less what is lost by edits that it was not given. No gain is counted."""
        total = len(self._examples.records)
        if not learned.score or not block.otherwise:  # the score would count guesses that the person forbade
            return replace(learned, score=None, baseline=None)
        if self._has_fitted_cues:
            return replace(learned, score=Figure(right, total, held_out=False), baseline=None)
        loss = max(0, len(self._fresh_outcomes.right) - right) * learned.score.total / max(1, total)
        return replace(learned, score=replace(learned.score, right=max(0, learned.score.right - round(loss))))


def _with_new_names(tree: WordTree, old: EarlierBlock) -> WordTree:
    """The tree with the names that the person has since given to its senses, and with them to its lists."""
    if not old.edits.fingerprint.renamed:
        return tree
    key = old.edits.hasher.list_key
    names = {key(one.name): one.name for one in old.block.lists}
    return _rewritten(tree, sense=renaming(old.block), list_name=lambda name: names.get(key(name), name))


def without_deleted_words(tree: WordTree, old: EarlierBlock) -> WordTree:
    """The tree without the words that the person deleted everywhere."""
    return _rewritten(tree, is_gone=old.is_deleted_everywhere) if old.has_deletions else tree


def _rewritten(
    tree: WordTree,
    sense: Callable[[str], str] = str,
    list_name: Callable[[str], str] = str,
    is_gone: Callable[[str], bool] = lambda _: False,
) -> WordTree:
    """The tree with other names for its senses and lists, and without some words."""

    def kept(values: Iterable[str]) -> tuple[str, ...]:
        return tuple(value for value in values if not is_gone(value))

    def match(one: Match) -> Match:
        return Match(one.feature, frozenset(kept(one.values)), one.list_name and list_name(one.list_name))

    def node(one: TreeNode) -> TreeNode:
        branches = [asked if isinstance(asked, str) else with_matches(asked, match) for asked in one.branches]
        return replace(one, sense=sense(one.sense), branches=branches)

    def rule(one: Rule | Otherwise) -> Rule | Otherwise:
        one = replace(one, sense=sense(one.sense))
        return replace(one, condition=with_matches(one.condition, match)) if isinstance(one, Rule) else one

    lists = {list_name(name): kept(one.ordered()) for name, one in tree.lists.items()}
    return WordTree(
        list(map(sense, tree.senses)),
        list(map(node, tree.nodes)),
        {name: WordList(name, frozenset(values), values) for name, values in lists.items()},
        list(map(rule, tree.rules)),
        {sense(name): {word: its[word] for word in kept(its)} for name, its in tree.support.items()},
    )
