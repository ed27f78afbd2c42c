"""A word's block after learning again: the earlier one if it still stands, or else the new one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rulewsd.corpus import Record
from rulewsd.evaluation.changes import mcnemar
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.tree_file import TreeNode, WordTree
from rulewsd.relearning.differences import differences
from rulewsd.relearning.merge import interleaved
from rulewsd.relearning.rebuilding import Examples, Outcomes, Rebuilder, with_needed_lists
from rulewsd.relearning.tasks import EarlierBlock
from rulewsd.rules import (
    Block,
    Condition,
    Figure,
    Header,
    Match,
    Otherwise,
    Provenance,
    Rule,
    RuleFile,
    Target,
)
from rulewsd.rules.edits import Edits, renaming
from rulewsd.rules.fingerprints import RUN_BITS, Kind, Origin, Training, hash_number, read_format1
from rulewsd.rules.hashing import CueValue, with_matches

# Learning curves make it likely that this much more data gives better rules, though no test on the data
# could show it. benchmarks/relearning.py measures what waiting for it costs.
GROWTH = 1.1
FEW = 6  # examples; rules from fewer are a first guess, and a single new example replaces them
LEAST_SHARED = 0.75  # of the earlier examples; with fewer, the data is no longer the same
FEWEST_CHANGES = 3  # examples; after fewer, other rules come from chance in the learner, not from the data
SIGNIFICANT = 0.002  # the new block has seen all of the examples, so the test has to be strict
SAME_CASES = 0.8  # two rules that share this many of their examples can share a figure


@dataclass(frozen=True)
class Revised:
    """A block that is ready for its fingerprint, and what the user should hear about it."""

    block: Block
    tree: WordTree | None
    training: Training | None
    settings: int
    earlier: Block | None = None
    edits: Edits | None = None
    cause: str = ""  # why the earlier rules were replaced
    stands: bool = False  # the earlier rules were kept, though the learner offered others
    decided: Mapping[Rule, Sequence[Record]] = field(default_factory=dict)  # by each of the person's rules


def settings_hash(task: WordTask, fresh: Block, header: Header, options: str) -> int:
    """A hash of all that a block was learned with, apart from its labelled examples. It is never 0."""
    descriptions = sorted(one.description for one in fresh.senses if one.description)
    # Beside labels, raw text counts by its order of size. Without them it is all the data.
    raw_text = len(task.unlabelled).bit_length() if task.records else Training.of(task.unlabelled)
    return hash_number(RUN_BITS, options, header, descriptions, raw_text) or 1


def revised(
    task: WordTask,
    fresh: Block,
    tree: WordTree | None,
    rules: RuleFile,
    trees: Mapping[Target, WordTree],
    options: str,
) -> Revised:
    """The block to write for a task, given the learner's block and tree, and the earlier file and trees."""
    settings = settings_hash(task, fresh, rules.header, options)
    training = Training.of(task.records) if task.records else None
    new = Revised(fresh, tree, training, settings)
    if (old := EarlierBlock.of(rules, task.target)) is None:
        return new
    old_tree = trees.get(task.target)
    return _Choice(old, new, Examples(task, rules), old_tree and _with_new_names(old_tree, old)).made()


@dataclass(frozen=True)
class _Choice:
    """The choice between a word's earlier rules and the learner's, and the figures for the one chosen."""

    old: EarlierBlock
    new: Revised
    examples: Examples
    old_tree: WordTree | None

    def made(self) -> Revised:
        old, fresh = self.old, self.new.block
        rebuilt = Rebuilder(old, fresh, self.examples)
        cause = self._change_of_circumstances()
        is_same = not cause and not differences(self._standing, rebuilt.block)
        cause = cause or ("" if is_same else self._fault_of_standing_rules(rebuilt.block))
        # Earlier edits sway the learner, so its figures and tree may differ though nothing has happened.
        stands = not cause and (not is_same or self._is_up_to_date())
        if stands:
            block, tree, edits = self._standing, self.old_tree, old.edits
        else:
            block, tree = rebuilt.block, self.new.tree
            edits = replace(old.edits, own=(*old.edits.own, *rebuilt.own))
        decided: dict[Rule, list[Record]] = {}
        if edits.own or edits.moved or edits.edited or (not stands and differences(block, fresh)):
            block, decided = self._measured(block, edits, stands)
        if stands and not edits.edited and (then := old.block.learned) and block.learned:
            # The learner's score is that of other rules.
            block = replace(block, learned=replace(block.learned, score=then.score, baseline=then.baseline))
        training = self.new.training if cause or not edits.fingerprint else edits.fingerprint.training
        tree = tree and without_deleted_words(tree, replace(old, block=block))
        is_chosen = stands and not is_same
        return Revised(block, tree, training, self.new.settings, old.block, edits, cause, is_chosen, decided)

    def _is_up_to_date(self) -> bool:
        """Whether the earlier block has its tree, was learned from this data, and has had no edit since."""
        edits = self.old.edits
        is_same_data = edits.fingerprint and edits.fingerprint.training == self.new.training
        return bool(self.old_tree and is_same_data and not edits.edited)

    def _change_of_circumstances(self) -> str:
        """Why the earlier rules cannot stand whatever they score, or ""."""
        edits, records, fingerprint = self.old.edits, self.examples.task.records, self.old.edits.fingerprint
        if edits.is_lost or not fingerprint:
            return "it had no fingerprint"
        if read_format1(self.old.block):
            return "it was learned in format 1"
        if not fingerprint.settings or edits.changed & {Kind.CUES, Kind.OTHERWISE}:
            return "of your edits"
        if fingerprint.settings != self.new.settings:
            return "the options, descriptions or raw text changed"
        then = fingerprint.training
        if not then:
            return ""  # with no labels, then or now, the settings cover the data
        if len(records) >= max(GROWTH * then.examples, then.examples + 1 + (then.examples >= FEW)):
            return f"the data grew from {then.examples:,} to {len(records):,} examples"
        if GROWTH * len(records) <= then.examples or then.share_among(records) < LEAST_SHARED:
            return "the data changed"
        senses = (one for one in fingerprint.entries if one.kind == Kind.SENSE)
        known = {one.sense for one in senses if one.origin != Origin.DELETED}
        unknown = [one for one in records if not known.issuperset(map(edits.hasher.sense, one.senses))]
        if len(unknown) > 1 or set(self.old.block.sense_names()) - set(self.new.block.sense_names()):
            return "the data has other senses"
        return ""

    def _fault_of_standing_rules(self, rebuilt: Block) -> str:
        """Why the earlier rules should give way to the new ones on this data, or ""."""
        examples, edits, standing = self.examples, self.old.edits, self._standing
        if not examples.can_answer(standing) or self._rests_on_withdrawn_examples():
            return "the data changed"
        then, now = edits.fingerprint and edits.fingerprint.training, self.new.training
        if then and now and then.fewest_changes(now) >= FEWEST_CHANGES:
            pairs = list(
                zip(examples.outcomes(standing).right, examples.outcomes(rebuilt).right, strict=True)
            )
            fixed, broken = pairs.count((False, True)), pairs.count((True, False))
            if fixed > broken and mcnemar(fixed, broken) < SIGNIFICANT:
                return f"the new rules fix {fixed:,} examples and break {broken:,}"
        stale = [
            (at, one)
            for at, one in enumerate(_deciding(standing))
            if one not in edits.owned and one in edits.stale
        ]
        outcomes = examples.outcomes(standing) if stale else Outcomes((), ())
        is_measured = all(self._twin(one, outcomes.decided_by(at), or_itself=True) for at, one in stale)
        return "" if is_measured else "of your edits"

    def _rests_on_withdrawn_examples(self) -> bool:
        """Whether the data has shrunk, and has lost a word that the earlier block learned from it."""
        block, edits = self._standing, self.old.edits
        if not self.old.block.learned or len(self.examples.task.records) >= self.old.block.learned.examples:
            return False
        lists = {one.name: one.values - one.borrowed for one in self.old.learned_lists.values()}
        fresh = self.new.block
        offered = set[str]().union(
            *(one.values for one in fresh.matches()), *(one.values for one in fresh.lists)
        )
        for match in set(block.matches()):
            seen = {value for one in self.examples.occurrences for value in one.values(match.feature)}
            missing = lists.get(match.list_name or "", match.values) - seen - offered
            if any(
                match.feature.lists(one)
                and edits.was_learned(replace(match, values=frozenset({one}), list_name=None))
                for one in missing
            ):
                return True
        return False

    @cached_property
    def _standing(self) -> Block:
        """The earlier block, with the forms and senses of the new data."""
        block, fresh = self.old.block, self.new.block
        senses = {one.name: one for one in (*fresh.senses, *block.senses)}
        order = interleaved((one.name for one in block.senses), (one.name for one in fresh.senses))
        block = replace(
            block, forms=fresh.forms, senses=tuple(map(senses.__getitem__, order)), learned=fresh.learned
        )
        return with_needed_lists(block, block.lists, self.old)

    @cached_property
    def _fresh_outcomes(self) -> Outcomes:
        return self.examples.outcomes(self.new.block)

    @cached_property
    def _as_compiled(self) -> list[tuple[Rule | Otherwise, set[int]]]:
        """The earlier tree's rules, which no edit has touched, with the examples that each decides."""
        if (tree := self.old_tree) is None:
            return []
        rules = tuple(one for one in tree.rules if isinstance(one, Rule))
        outcomes = self.examples.outcomes(
            Block(self.old.block.target, rules=rules, lists=tuple(tree.lists.values()))
        )
        deciding = _deciding(replace(self.old.block, rules=rules))
        return [(one, outcomes.decided_by(at)) for at, one in enumerate(deciding)]

    def _twin(self, statement: Rule | Otherwise, cases: set[int], or_itself: bool) -> Rule | Otherwise | None:
        """The learner's statement that gives the same sense to nearly the same examples, if there is one.

        With `or_itself`, a statement that decides nearly what it did before the edits is its own twin.
        """

        def are_alike(others: set[int]) -> bool:
            return len(cases & others) >= SAME_CASES * max(len(cases), len(others))

        for at, other in enumerate(_deciding(self.new.block)):
            is_candidate = type(other) is type(statement) and other.sense == statement.sense
            if (
                is_candidate
                and (cases or other == statement)
                and are_alike(self._fresh_outcomes.decided_by(at))
            ):
                return other
        is_itself = or_itself and any(one == statement and are_alike(its) for one, its in self._as_compiled)
        return statement if is_itself else None

    def _measured(self, block: Block, edits: Edits, stands: bool) -> tuple[Block, dict[Rule, list[Record]]]:
        """The block with figures that hold for it, and the records that each of the person's rules decides.

        All the data is held out from a rule that a person wrote. Any other statement takes the figure of its
        twin in cross-validation, or keeps its own, or is counted on the data and marked "in training".
        """
        outcomes, records = self.examples.outcomes(block), self.examples.records
        earlier = {rule: rule for rule in reversed(self.old.block.rules)}
        has_fitted_cues = any(isinstance(one, CueValue) for one in edits.own) and (
            edits.is_lost or bool((then := self.old.block.learned) and then.score and not then.score.held_out)
        )
        measured: list[Rule | Otherwise] = []
        decided: dict[Rule, list[Record]] = {}
        for at, statement in enumerate(_deciding(block)):
            cases = outcomes.decided_by(at)
            counted = Figure(sum(outcomes.right[one] for one in cases), len(cases), False) if cases else None
            if isinstance(statement, Rule) and statement in edits.owned:
                decided.setdefault(statement, [records[one] for one in sorted(cases)])
                is_fitted = self.old.stems_from_learning(earlier.get(statement, statement))
                statement = replace(statement, figure=counted and replace(counted, held_out=not is_fitted))
            elif stands and not edits.is_stale(statement):
                pass
            elif (twin := self._twin(statement, cases, or_itself=stands)) and not (
                has_fitted_cues and isinstance(twin, Otherwise)
            ):
                statement = _with_figure_of(statement, twin)
            elif records:
                statement = _with_figure_of(statement, Otherwise(statement.sense, figure=counted))
            measured.append(statement)
        rules = tuple(one for one in measured if isinstance(one, Rule))
        otherwise = next((one for one in measured if isinstance(one, Otherwise)), None)
        learned = block.learned and self._provenance(block.learned, block, outcomes, has_fitted_cues)
        return replace(block, rules=rules, otherwise=otherwise, learned=learned), decided

    def _provenance(
        self, learned: Provenance, block: Block, outcomes: Outcomes, is_fitted: bool
    ) -> Provenance:
        """The learner's score, less what is lost by edits that it was not given. No gain is counted."""
        if not learned.score or not block.otherwise:  # the score would count guesses that the person forbade
            return replace(learned, score=None, baseline=None)
        if is_fitted:
            return replace(
                learned, score=Figure(sum(outcomes.right), len(outcomes.right), False), baseline=None
            )
        loss = max(0, sum(self._fresh_outcomes.right) - sum(outcomes.right))
        right = learned.score.right - round(loss * learned.score.total / max(1, len(outcomes.right)))
        return replace(learned, score=replace(learned.score, right=max(0, right)))


def _deciding(block: Block) -> list[Rule | Otherwise]:
    return [*block.rules, *filter(None, [block.otherwise])]


def _with_figure_of(statement: Rule | Otherwise, other: Rule | Otherwise) -> Rule | Otherwise:
    if isinstance(statement, Otherwise) and isinstance(other, Otherwise):
        return replace(statement, figure=other.figure, by_lead=other.by_lead)
    return replace(statement, figure=other.figure)


def _with_new_names(tree: WordTree, old: EarlierBlock) -> WordTree:
    """The tree with the names that the person has since given to its senses, and with them to its lists."""
    if not old.edits.hasher.renamed:
        return tree
    sense, key = renaming(old.block), old.edits.hasher.list
    names = {key(one.name): one.name for one in old.block.lists}

    def listed(name: str) -> str:
        return names.get(key(name), name)

    tree = _with_matches(tree, lambda one: replace(one, list_name=one.list_name and listed(one.list_name)))
    return replace(
        tree,
        senses=list(map(sense, tree.senses)),
        nodes=[replace(node, sense=sense(node.sense)) for node in tree.nodes],
        lists={listed(name): replace(one, name=listed(name)) for name, one in tree.lists.items()},
        rules=[replace(rule, sense=sense(rule.sense)) for rule in tree.rules],
        support={sense(name): words for name, words in tree.support.items()},
    )


def _with_matches(tree: WordTree, change: Callable[[Match], Match]) -> WordTree:
    """The tree with a change to each single condition of its branches and rules."""

    def branches(node: TreeNode) -> list[Condition | str]:
        return [one if isinstance(one, str) else with_matches(one, change) for one in node.branches]

    return replace(
        tree,
        nodes=[replace(node, branches=branches(node)) for node in tree.nodes],
        rules=[
            replace(one, condition=with_matches(one.condition, change)) if isinstance(one, Rule) else one
            for one in tree.rules
        ],
    )


def without_deleted_words(tree: WordTree, old: EarlierBlock) -> WordTree:
    """The tree without the words that the person deleted everywhere."""
    if not (old.edits.deleted or old.edits.format1.hashes):
        return tree
    is_gone = old.is_deleted_everywhere
    tree = _with_matches(
        tree, lambda one: replace(one, values=frozenset(v for v in one.values if not is_gone(v)))
    )
    lists = {
        name: replace(one, values=frozenset(v for v in one.values if not is_gone(v)))
        for name, one in tree.lists.items()
    }
    lists = {
        name: replace(one, order=tuple(one.ordered()), borrowed=one.borrowed & one.values)
        for name, one in lists.items()
    }
    support = {
        sense: {v: n for v, n in words.items() if not is_gone(v)} for sense, words in tree.support.items()
    }
    return replace(tree, lists=lists, support=support)
