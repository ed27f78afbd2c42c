"""`--style paper`: every word's block is compiled from the one tree of Paliouras et al.

With the lemma and a rank filled in, the tree says how confident it is of one sense in each context. The paths
of all the senses, the most confident first, are then a list in which the first match decides.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, compress, islice, repeat

import numpy as np

from rulewsd import c45
from rulewsd.errors import Progress
from rulewsd.features import Occurrence
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.figures import Labelled, Trial, figure_of, trials_of, with_figures
from rulewsd.learning.folds import folds_of
from rulewsd.learning.learner import FEWEST_TO_SCORE, FOLDS, Learned
from rulewsd.learning.tree_file import TreeNode, WordTree
from rulewsd.papers.paliouras_tree import (
    FEATURES,
    LEMMA,
    RANK,
    Fixed,
    Instance,
    PaperTree,
    confidences,
    fixed_values,
    values_of,
)
from rulewsd.rules.model import And, Block, Condition, Header, Match, Not, Otherwise, Provenance, Rule, Sense

VERDICTS = ("false", "true")
CANDIDATE = "the sense on trial is"  # what the root of a picture asks
# A path that does not ask for the lemma is copied into every block, so the file grows with words x examples.
# With more ambiguous words than this, the tree is made to ask for the lemma straight after the rank.
MOST_SHARING = 200

PathTests = tuple[c45.Has, ...]  # `group` is a column, and `columns` are codes of its values
KnownValues = frozenset[tuple[int, int]]  # columns, each with the code of its value


@dataclass(frozen=True)
class Subtree:
    """A subtree that asks only about the context. Two are equal if they decide alike."""

    confidence: float  # where no branch is taken
    counts: tuple[float, ...] = field(compare=False)
    column: int = 0
    branches: tuple[tuple[tuple[int, ...], "Subtree"], ...] = ()

    @cached_property
    def least(self) -> float:
        return min([self.confidence, *(part.least for _, part in self.branches)])

    def paths(self, above: PathTests = ()) -> Iterator[tuple[float, PathTests]]:
        """Where the sense is true, each path with a confidence that it has at least."""
        for codes, part in self.branches:
            yield from part.paths((*above, c45.Has(self.column, codes)))
        if self.confidence:
            lower = sorted(c for codes, part in self.branches if part.least < self.confidence for c in codes)
            yield self.confidence, (*above, c45.Has(self.column, tuple(lower), True)) if lower else above


def _pooled(parts: Sequence[Subtree]) -> Subtree:
    """Equal parts as one, with the cases of all."""
    if len(parts) == 1:
        return parts[0]
    counts = tuple(map(sum, zip(*(part.counts for part in parts), strict=True)))
    alike = zip(*(part.branches for part in parts), strict=True)
    branches = tuple((same[0][0], _pooled([part for _, part in same])) for same in alike)
    return replace(parts[0], counts=counts, branches=branches)


class TreeCompiler:
    """Turns the tree into rules and a picture for one word at a time."""

    def __init__(self, learned: PaperTree) -> None:
        self._nodes, self._encoding = learned.tree.nodes, learned.encoding
        counts = np.array([node.counts for node in self._nodes])
        self._confidences: list[float] = confidences(counts / counts.sum(1, keepdims=True)).tolist()
        self._children = {at: dict(node.edges()) for at, node in enumerate(self._nodes) if node.test}
        # The lemmas with a branch at or below a node. For all others its subtree is the same, and made once.
        self._lemmas: dict[int, set[int]] = {}
        for at, children in reversed(self._children.items()):
            own = children if _column(self._nodes[at]) == LEMMA else ()
            self._lemmas[at] = set(own).union(*(self._lemmas.get(child, ()) for child in children.values()))
        self._subtree = cache(self._new_subtree)

    def parts(self, fixed: Fixed, candidates: int) -> list[Subtree]:
        """The subtree that is left for each rank, once the word's fixed values are filled in."""
        codes = {column: self._encoding.code(column, value) for column, value in fixed.items()}
        lemma = codes.pop(LEMMA)
        return [self._part(0, frozenset({*codes.items(), (RANK, rank)}), lemma) for rank in range(candidates)]

    def _part(self, at: int, known: KnownValues, lemma: int) -> Subtree:
        return self._subtree(at, known, lemma if lemma in self._lemmas.get(at, ()) else -1)

    def _new_subtree(self, at: int, known: KnownValues, lemma: int) -> Subtree:
        leaf = Subtree(self._confidences[at], self._nodes[at].counts)
        if (column := _column(self._nodes[at])) is None:
            return leaf
        if column in (codes := dict(known) | {LEMMA: lemma}):
            child = self._children[at].get(codes[column])
            return leaf if child is None else self._part(child, known, lemma)
        alike: dict[Subtree, dict[int, Subtree]] = defaultdict(dict)
        for code, child in self._children[at].items():
            below = self._part(child, known, lemma)
            alike[below][code] = below
        alike.pop(leaf, None)
        branches = tuple((tuple(same), _pooled(list(same.values()))) for same in alike.values())
        return replace(leaf, column=column, branches=branches) if branches else leaf

    def rules(self, parts: Sequence[Subtree], senses: Sequence[str]) -> tuple[list[Rule], str]:
        """The rules, and the default sense."""
        listed, default = _decision_list(parts)
        return [Rule(self._condition(one.conditions), senses[one.label]) for one in listed], senses[default]

    def _condition(self, path: Sequence[c45.Condition]) -> Condition:
        parts: list[Condition] = []
        for test in path:
            assert isinstance(test, c45.Has)
            values = self._encoding.values[test.group]
            match = Match(FEATURES[test.group], frozenset(values[code] for code in test.columns))
            parts.append(Not(match) if test.negated else match)
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def picture(self, parts: Sequence[Subtree], senses: Sequence[str]) -> list[TreeNode]:
        """The root asks which sense is on trial, and the leaves count true and false cases of all words."""
        totals = [round(sum(column)) for column in zip(*(part.counts for part in parts), strict=True)]
        branches: list[Condition | str] = [f"{CANDIDATE} {sense}" for sense in senses[:-1]]
        nodes = [TreeNode(totals, VERDICTS[0], branches, list(range(1, len(parts) + 1)))]
        pending = list(parts)
        for part in pending:
            first = len(pending) + 1
            if part.branches:
                pending += [*(below for _, below in part.branches), Subtree(part.confidence, part.counts)]
            branches = [self._condition([c45.Has(part.column, codes)]) for codes, _ in part.branches]
            counts, verdict = [round(count) for count in part.counts], VERDICTS[part.confidence > 0]
            nodes.append(TreeNode(counts, verdict, branches, list(range(first, len(pending) + 1))))
        return nodes


def _column(node: c45.Node) -> int | None:
    return node.test.column if isinstance(node.test, c45.Nominal) else None


def _decision_list(parts: Sequence[Subtree]) -> tuple[Sequence[c45.Rule], int]:
    """Rules whose labels are ranks, and the default rank."""
    found = [(sure, rank, path) for rank, part in enumerate(parts) for sure, path in part.paths()]
    paths: list[tuple[PathTests, int]] = []
    default = 0
    taken: dict[int, set[int]] = defaultdict(set)  # by column, the values that a rule has caught outright
    for _, rank, whole in sorted(found, key=lambda one: (-one[0], one[1])):
        left = [replace(t, columns=tuple(c for c in t.columns if c not in taken[t.group])) for t in whole]
        path = tuple(test for test in left if test.columns or not test.negated)
        if not path:
            default = rank
            break
        if all(test.columns for test in path):
            paths.append((path, rank))
            if len(path) == 1 and not path[0].negated:
                taken[path[0].group].update(path[0].columns)
    rules = [c45.Rule(path, rank, ()) for path, rank in _needed(paths, default)]
    return c45.unite_neighbours(rules, None), default


def _needed(paths: Sequence[tuple[PathTests, int]], default: int) -> list[tuple[PathTests, int]]:
    """The paths without those for the default sense that keep no case from a later path for another."""
    kept: list[tuple[PathTests, int]] = []
    rivals: list[PathTests] = []
    for path, rank in reversed(paths):
        if rank != default:
            rivals.append(path)
        if rank != default or not all(_exclusive(path, rival) for rival in rivals):
            kept.append((path, rank))
    return kept[::-1]


def _exclusive(one: PathTests, other: PathTests) -> bool:
    """Whether they ask one column for different values."""
    pairs = ((a, b) for a in one for b in other if a.group == b.group and not (a.negated or b.negated))
    return any(set(a.columns).isdisjoint(b.columns) for a, b in pairs)


@dataclass(frozen=True)
class WordCases:
    """A word's records as the tree sees them. The task's given block declares the candidates, by rank."""

    task: WordTask
    fixed: Fixed
    occurrences: Sequence[Occurrence]

    @property
    def senses(self) -> list[str]:
        return [sense.name for sense in self.task.given.senses]

    @cached_property
    def instances(self) -> list[Instance]:
        rank = {sense: place for place, sense in enumerate(self.senses)}
        return [
            Instance(values_of(occurrence, self.fixed), len(rank), {rank[sense] for sense in record.senses})
            for record, occurrence in zip(self.task.records, self.occurrences, strict=True)
        ]

    def labelled(self, chosen: Iterable[bool]) -> Labelled:
        pairs = compress(zip(self.occurrences, self.task.records, strict=True), chosen)
        return [(one, record.gold) for one, record in pairs if record.gold]

    def compiled(self, compiler: TreeCompiler) -> Block:
        """The word's block: the tree's rules under a person's own, which the shared tree cannot know."""
        given, is_barred = self.task.given, self.task.barred_rule
        rules, default = compiler.rules(compiler.parts(self.fixed, len(self.senses)), self.senses)
        allowed = [rule for rule in rules if not (is_barred and is_barred(rule.sense, rule.condition))]
        otherwise = given.otherwise or Otherwise(default, cues=bool(given.cue_lists))
        return replace(given, rules=(*given.rules, *allowed), otherwise=otherwise)


def words_of(tasks: Sequence[WordTask], header: Header) -> list[WordCases]:
    """Each word's cases. Senses rank as its given block declares them, and the rest by frequency."""
    analyser = header.analyser()
    found = occurrences([record for one in tasks for record in one.records], analyser, header.reach)
    remaining, words = iter(found), []
    for one in tasks:
        own = list(islice(remaining, len(one.records)))
        one_token = all(occurrence.stop - occurrence.first == 1 for occurrence in own)
        fixed = fixed_values(*one.target, tags=analyser.has_tags, one_token=one_token)
        declared = {sense.name for sense in one.given.senses}
        senses = (*one.given.senses, *(Sense(name) for name in one.senses() if name not in declared))
        words.append(WordCases(replace(one, given=replace(one.given, senses=senses)), fixed, own))
    return words


def learn_paper(
    tasks: Sequence[WordTask], header: Header, seed: int = 0, progress: Progress | None = None
) -> list[Learned]:
    """Each task's block, from one tree on all the examples. A tree for each fold scores it."""
    words = words_of(tasks, header)
    first = (RANK, LEMMA) if sum(len(word.senses) > 1 for word in words) > MOST_SHARING else (RANK,)
    folds = _folds(words, seed)

    def compiler_without(fold: int | None) -> TreeCompiler:
        placed = (zip(word.instances, own, strict=True) for word, own in zip(words, folds, strict=True))
        return TreeCompiler(
            PaperTree.of([one for one, at in chain.from_iterable(placed) if at != fold], first)
        )

    compiler = compiler_without(None)
    blocks = [word.compiled(compiler) for word in words]
    trials: list[list[Trial]] = [[] for _ in words]
    for fold in sorted(set(chain.from_iterable(folds)) - {-1}):
        fitted = compiler_without(fold)
        for word, block, own, found in zip(words, blocks, folds, trials, strict=True):
            if held_out := word.labelled(at == fold for at in own):
                found += _trials(word.compiled(fitted), block, word.task, held_out)
    learned = []
    for word, block, found in zip(words, blocks, trials, strict=True):
        learned.append(_with_figures_and_tree(word, block, found, compiler))
        if progress:
            progress(1, len(words))
    return learned


def _trials(fitted: Block, final: Block, task: WordTask, held_out: Labelled) -> list[Trial]:
    """A fold's trials, each with the place of the same rule in the final block, or -1 if that lacks it."""
    place = {rule: at for at, rule in enumerate((*final.rules, final.otherwise))}
    places = [place.get(rule, -1) for rule in (*fitted.rules, fitted.otherwise)]
    return [one._replace(rule=places[one.rule]) for one in trials_of(fitted, task.lists, held_out)]


def _with_figures_and_tree(
    word: WordCases, block: Block, trials: list[Trial], compiler: TreeCompiler
) -> Learned:
    task, tree = word.task, None
    by_count = task.senses()
    baseline = figure_of(by_count[0] in one.labels for one in trials)
    provenance = Provenance(len(task.records), figure_of(one.is_right for one in trials), baseline)
    block = with_figures(block, task.lists, [t for t in trials if t.rule >= 0], word.labelled(repeat(True)))
    assert block.otherwise
    if len(parts := compiler.parts(word.fixed, len(word.senses))) > 1:
        rules: list[Rule | Otherwise] = [*block.rules[len(task.given.rules) :], block.otherwise]
        tree = WordTree(VERDICTS, compiler.picture(parts, word.senses), rules=rules)
    return Learned(replace(block, learned=provenance), tree)


def _folds(words: Sequence[WordCases], seed: int) -> list[list[int]]:
    """Each record's fold, or -1 where a word has too few to score, or only one sense.

    The words share the tree, so an occurrence that two of them have is in the same fold for both.
    """
    decided: dict[tuple[str, int], int] = {}
    folds = []
    for word in words:
        numbers = [-1] * len(word.task.records)
        if len(word.senses) > 1 and len(numbers) >= FEWEST_TO_SCORE:
            own = folds_of(word.task.records, FOLDS, seed).tolist()
            numbers = own if len(set(own)) > 1 else numbers
        placed = zip(word.task.records, numbers, strict=True)
        folds.append([decided.setdefault((record.text, record.start), fold) for record, fold in placed])
    return folds
