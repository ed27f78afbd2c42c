"""Learning one word: examples -> word weights -> lists -> a C4.5 tree -> rules, with their figures."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rulewsd.c45.table import Mask
from rulewsd.features import Occurrence
from rulewsd.learning.dataset import TrainingSet, WordTask
from rulewsd.learning.figures import Labelled, Trial, figure_of, trials_of, with_figures
from rulewsd.learning.fit import Fit, WordSettings
from rulewsd.learning.folds import folds_of
from rulewsd.learning.lists import ListWriter, Part
from rulewsd.learning.options import MAX_CUES
from rulewsd.learning.rules import TreePath, refuted, reliable, select_rules, shortened_paths
from rulewsd.learning.tree import HeldOut, ListTree
from rulewsd.learning.tree_file import WordTree
from rulewsd.learning.word_tree import nodes_of, support_of
from rulewsd.rules.model import Block, Figure, Match, Otherwise, Provenance, Rule, Sense
from rulewsd.text import Analyser

FOLDS = 5
LARGE = 200  # different examples; with so many, the same rules on each fold's lists give a fair score
ATTESTED = 12  # examples of a sense; with fewer, a fold's lists are much worse than the final ones
FEWEST_TO_SCORE = 15  # different examples; cross-validation of fewer would prove nothing


@dataclass(frozen=True)
class Learned:
    """A word's block, the tree that its rules were compiled from, and what there is to say of them."""

    block: Block
    tree: WordTree | None = None
    tree_agreement: Figure | None = None  # the occurrences to which tree and rules give the same sense
    unbudgeted: Figure | None = None  # the score at the usual size, where a smaller was asked for
    taught: Mapping[str, int] = field(default_factory=dict)  # the teacher's guesses, by sense
    teacher_agreement: Figure | None = None  # those that the block repeats
    teacher_set_aside: bool = False  # because the labels alone did better
    teacher_notes: Sequence[str] = ()


def learn_word(
    task: WordTask, occurrences: Sequence[Occurrence], analyser: Analyser, settings: WordSettings
) -> Learned | None:
    """`occurrences` are of the records, and then of the unlabelled. None means that none has a sense."""
    declared = {sense.name: sense for sense in task.given.senses}
    senses = {name: Sense(name) for name in task.senses()} | declared
    task = replace(task, given=replace(task.given, senses=tuple(senses.values())))
    if not task.is_ambiguous:
        return _of_one_sense(task)
    if task.given.otherwise and not task.given.otherwise.cues:
        settings = replace(settings, max_cues=0)
    unseen = settings.vectors.vocabulary if settings.vectors else ()
    data = TrainingSet.of(task, occurrences, analyser, cues=settings.max_cues > 0, unseen=unseen)

    # The first fit has all the labels, and each of the others lacks one fold.
    folds = [np.zeros(task.size, bool), *_folds(task, data, settings.seed)]
    fits = [Fit(task, data, settings, fold, data.labels * ~fold) for fold in folds]
    if settings.teacher and task.unlabelled:
        return _learn_with_teacher(fits)
    return _learn_within_budget(fits)


def _of_one_sense(task: WordTask) -> Learned | None:
    if not (senses := task.candidates()):
        return None
    labelled = sum(bool(record.gold) for record in task.records)
    figure = Figure(labelled, labelled) if labelled >= FEWEST_TO_SCORE else None  # as any folds would give
    otherwise = Otherwise(senses[0], figure=figure)
    return Learned(
        replace(task.given, otherwise=otherwise, learned=Provenance(len(task.records), figure, figure))
    )


def _folds(task: WordTask, data: TrainingSet, seed: int) -> list[Mask]:
    """The cases of each fold, or no folds if there are too few labels."""
    if len({copy for copy, one in zip(data.copies, task.records, strict=True) if one.gold}) < FEWEST_TO_SCORE:
        return []
    numbers = np.full(task.size, -1)
    numbers[: len(task.records)] = folds_of(task.records, FOLDS, seed, data.copies)
    folds = [numbers == fold for fold in range(FOLDS) if (numbers == fold).any()]
    return folds if len(folds) > 1 else []


def _learn_with_teacher(alone: Sequence[Fit]) -> Learned | None:
    """Learn from the teacher's guesses too, unless that loses on the folds by more than a standard error."""
    task, data, teacher = alone[0].task, alone[0].data, alone[0].settings.teacher
    assert teacher
    guesses = teacher(task, data, [fit.labels for fit in alone])
    taught = list(map(Fit.taught, alone, guesses.tables))
    gains = [a.rightness().astype(int) - b.rightness() for a, b in zip(taught[1:], alone[1:], strict=True)]
    gain, error = sum(map(np.sum, gains)), sum(map(np.count_nonzero, gains)) ** 0.5
    set_aside = bool(gains) and bool(gain <= error if guesses.on_trial else gain < -error)
    fits = alone if set_aside else taught
    if (learned := _learn_within_budget(fits)) is None:
        return None
    cells = np.argwhere(fits[0].labels.T).tolist()
    guessed = [(data.occurrences[at], [data.senses[sense]]) for at, sense in cells if at >= len(task.records)]
    repeated = (one.is_right for one in trials_of(learned.block, task.lists, guessed))
    return replace(
        learned,
        taught=Counter(sense for _, (sense,) in guessed),
        teacher_agreement=figure_of(repeated, held_out=False),
        teacher_set_aside=set_aside,
        teacher_notes=guesses.notes,
    )


def _learn_within_budget(fits: Sequence[Fit]) -> Learned | None:
    """Where a smaller size than usual was asked for, the usual is learned too, to say what that cost."""
    if not fits[0].labels.any():
        return None
    learned, asked = _learn_block(*fits), fits[0].settings
    usual = replace(asked, max_rules=asked.max_rules and max(asked.max_rules, fits[0].usual_rules))
    usual = replace(usual, max_cues=asked.max_cues and max(asked.max_cues, MAX_CUES))
    if len(fits) == 1 or usual == asked:
        return learned
    provenance = _learn_block(*(replace(fit, settings=usual) for fit in fits)).block.learned
    return replace(learned, unbudgeted=provenance.score if provenance else None)


def _learn_block(whole: Fit, *folds: Fit) -> Learned:
    """Grow the tree, compile it, and try its rules on each fold with the lists that the other folds give."""
    task, data, given = whole.task, whole.data, whole.task.given
    writer = ListWriter(whole.lists, data.senses, given.scope(task.lists), whole.borrowed)
    held_out, is_large = _held_out(whole, folds), data.labels.sum() >= LARGE
    real = held_out if is_large else None
    grown = ListTree.of(data, whole.labels, whole.model, whole.lists, whole.settings.seed, real)
    answers, candidates = whole.lists.answers(data.cases), _allowed(shortened_paths(grown), whole, writer)
    paths, default = _compiled(grown, candidates, whole, held_out, answers)

    trials = _cross_validated(paths, default, whole, folds)
    scored = trials if is_large or len(grown.tree.nodes) == 1 else _retried(folds)
    score = figure_of(one.is_right for one in scored)
    baseline = figure_of(data.senses[0] in one.labels for one in scored)

    examples = _examples(whole, np.arange(task.size) < len(task.records))
    learned = [replace(rule, unchecked=not examples) for rule in _rules(paths, whole, writer.match)]
    named = sorted(Block(task.target, rules=tuple(learned)).list_names())
    guesses = int(whole.labels[:, len(task.records) :].any(0).sum())
    block = replace(
        whole.block(learned, default),
        lists=(*given.lists, *(writer.named[name] for name in named)),
        learned=Provenance(len(task.records), score, baseline, guesses),
    )
    block = with_figures(block, task.lists, trials, examples)
    assert block.otherwise

    nodes, agreement = nodes_of(grown, paths, default, answers, whole, writer)
    tree = WordTree(data.senses, nodes, dict(writer.named), [*learned, block.otherwise], support_of(whole))
    return Learned(block, tree, None if whole.settings.max_cues else agreement)


def _allowed(paths: list[TreePath], fit: Fit, writer: ListWriter) -> list[TreePath]:
    """The paths that a person has not deleted before."""
    if (is_barred := fit.task.barred_rule) is None:
        return paths
    pairs = zip(paths, _rules(paths, fit, writer.match), strict=True)
    return [path for path, rule in pairs if not is_barred(rule.sense, rule.condition)]


def _selected(grown: ListTree, paths: Sequence[TreePath], fit: Fit) -> tuple[list[TreePath], int]:
    """The paths that become rules, in order, and the default sense."""
    task, senses = fit.task, fit.data.senses
    given = task.given.otherwise
    fixed = senses.index(given.sense) if given and given.sense in senses else None
    room = (fit.settings.max_rules or fit.usual_rules) - 1 - len(task.given.rules)
    paths, default = select_rules(grown, paths, fit.labels.sum(), room, fixed)
    if fit.settings.max_cues:  # a rule overrides every cue, which a handful of examples cannot justify
        paths = reliable(grown, [path for path in paths if fit.labels[path.sense].sum() >= ATTESTED])
    return paths, default


def _held_out(whole: Fit, folds: Sequence[Fit]) -> HeldOut | None:
    if not (folds and whole.lists.questions):
        return None
    labels = np.hstack([whole.data.labels[:, fit.held_out] for fit in folds]) > 0
    return HeldOut(np.vstack([fit.held_out_answers(whole.lists) for fit in folds]), labels)


def _compiled(
    grown: ListTree, candidates: Sequence[TreePath], whole: Fit, held_out: HeldOut | None, answers: Mask
) -> tuple[list[TreePath], int]:
    """The rules and the default, chosen again for as long as the held-out cases refute a rule."""
    paths, default = _selected(grown, candidates, whole)
    is_first_try, is_attested = True, whole.labels.sum(1) >= ATTESTED
    while held_out is not None and (failed := refuted(paths, held_out, answers, is_attested)):
        # Other paths get one chance to stand in. After that the list only shrinks.
        candidates = [path for path in (candidates if is_first_try else paths) if path not in failed]
        (paths, default), is_first_try = _selected(grown, candidates, whole), False
    return paths, default


def _rules(paths: Sequence[TreePath], whole: Fit, match_of: Callable[[Part], Match]) -> list[Rule]:
    return [path.rule(whole.lists.questions, whole.data.senses, match_of) for path in paths]


def _cross_validated(
    paths: Sequence[TreePath], default: int, whole: Fit, folds: Sequence[Fit]
) -> list[Trial]:
    trials = []
    for fit in folds:
        block = fit.block(_rules(paths, whole, fit.lists.match) if paths else (), default)
        trials += trials_of(block, fit.task.lists, _examples(fit, fit.held_out))
    return trials


def _retried(folds: Sequence[Fit]) -> list[Trial]:
    """Trials in which each fold has a tree of its own. In a small sample, even the tree's shape tells."""
    trials = []
    for fit in (one for one in folds if one.settings.scores_small_words):
        grown = ListTree.of(fit.data, fit.labels, fit.model, fit.lists, fit.settings.seed)
        trials += _cross_validated(*_selected(grown, shortened_paths(grown), fit), fit, [fit])
    return trials


def _examples(fit: Fit, chosen: Mask) -> Labelled:
    """The chosen occurrences with labels to score on. A tagger's guesses are none."""
    records, occurrences = fit.task.records, fit.data.occurrences
    return [(occurrences[at], gold) for at in np.flatnonzero(chosen).tolist() if (gold := records[at].gold)]
