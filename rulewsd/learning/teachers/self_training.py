"""The default teacher: self-training from labels, descriptions, examples and hand-written rules together.

The evidence is first spread over a graph of similar contexts (Zhou et al. 2004). Naive Bayes is then trained
again and again on its own guesses (Nigam et al. 2000). The evidence keeps its weight in every round, and each
sense is held near its likely share of the text, so that none can swallow the others. The constants were
chosen on the hidden labels of training sets.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from rulewsd.c45.table import Floats, Mask
from rulewsd.features import NEAREST, Feature, Near, Occurrence, Phrase, Slot
from rulewsd.interpreter.decider import Decider
from rulewsd.learning.dataset import TrainingSet, WordTask
from rulewsd.learning.fit import Guesses
from rulewsd.learning.logistic import softmax
from rulewsd.learning.teachers.descriptions import is_topic_word, lesk_scores
from rulewsd.learning.teachers.encoder import load_encoder
from rulewsd.rules.model import Header, Sense
from rulewsd.text import Analyser

OVERLAP_ODDS = 2.0  # log-odds for a word of a description
VERDICT_WORTH = {"rule": 4.0, "cues": 1.5}  # of a person's rule or cues, in such words
OTHERWISE_WORTH = 0.2  # of a person's `OTHERWISE`, for a sense that nothing else speaks for
HALF_SURE = 0.5  # the words that make a context half a seed
ENCODER_ODDS = 20.0  # log-odds for the cosine of a context and a description
ENCODER_SEEDS = 0.5  # how much of a seed a context is when the encoder is sure of it
LABEL_WEIGHT = 3.0  # in the graph, against 1 for a context that is full of a description's words
MOST_SEED_WEIGHT = 30  # labels that all the seeds of one sense are worth together
SPREADING_STEPS, SPREADING_DECAY = 10, 0.9
BALANCE = 0.5  # 1 would let each sense spread equally far, however much evidence it has
SPREADING_FLOOR = 0.01  # of the mean

ROUNDS = 6
GUESS_WEIGHT = 0.1  # against a label's 1
TEMPERATURE = 2.5  # naive Bayes counts the same evidence about this many times
NEIGHBOUR_FLOOR = 0.05  # the share of a sense that none of a context's neighbours has
LAST_NEIGHBOUR_WEIGHT = 2.0  # the neighbours' say in the result, against the context's own
SUREST = 1e-3  # the least probability that the neighbours can still overturn

GUESSED_SHARES_WORTH = 10  # labels
HALFWAY_LABELS = 30  # with so many, the labels lead as much as the other evidence does
HOLD = (0.4, 0.7)  # with no labels and with many; 1 holds the senses' shares fixed, and 0 leaves them free
HOLDING_STEPS = 10
LEAST_KEPT_SHARE = 0.3  # of the contexts that point to a sense, if the text shows it
CHANCE_RATE, ENOUGH_KEPT = 25, 3  # the text must also have one such context in so many, or else this many
SHIFT_SHARPNESS, SHIFT_SMOOTHING = 0.7, 0.05

# Nobody reads the teacher, so it may use what would be clutter in a rule file: stop words, and repeats.
# Each feature has a weight in the graph, and is or is not counted by naive Bayes.
FEATURES: dict[Feature, tuple[float, bool]] = {
    **{Slot(attribute, 0): (1.0, True) for attribute in ("word", "shape", "pos")},
    **{Slot(attribute, side): (1.0, True) for attribute in ("word", "lemma") for side in (+1, -1)},
    **{Slot("pos", offset): (0.3, True) for offset in (+1, -1, +2, -2)},
    **{Slot("shape", offset): (0.3, True) for offset in (+1, -1)},
    **dict.fromkeys((Slot("lemma", +2), Slot("lemma", -2), Phrase()), (1.0, False)),
    **dict.fromkeys((*NEAREST, Near(3), Near(10)), (1.0, True)),
    Near(): (1.5, True),
}
NEIGHBOURS = 20
MOST_CANDIDATES = 6_000  # contexts that may be neighbours; the time grows with their number times all
ROWS_AT_ONCE = 500
DIGITS = 5  # similarities that agree this far are equal
COMMONEST = 0.3  # of the contexts; a commoner value would split them by grammar and not by sense
SMOOTHING = 0.02


class Evidence(NamedTuple):
    """What is known beside the labels. Each table is senses x cases."""

    seeds: Floats  # cases whose sense is given for free: examples, definitions and written-out long forms
    hints: Floats  # words of descriptions, and what a person's rules say in the same unit
    cosines: Floats  # the encoder's, of context and description; 0 without it


@dataclass(frozen=True)
class SelfTraining:
    """A teacher. `encoder` names a pretrained model, which then reads the contexts and descriptions too."""

    header: Header
    encoder: str | None = None

    def __call__(self, task: WordTask, data: TrainingSet, tables: Sequence[Floats]) -> Guesses:
        analyser, occurrences = self.header.analyser(), data.occurrences
        declared = {sense.name: sense for sense in task.given.senses}
        senses = [declared.get(name, Sense(name)) for name in data.senses]
        hints = lesk_scores(task.target.word, senses, occurrences, analyser)
        hints += _verdicts(task, data.senses, occurrences, hints)
        embeddings, cosines = None, np.zeros_like(hints)
        if self.encoder:
            embeddings, cosines = load_encoder(self.encoder).read(task.target.word, senses, occurrences)
        evidence = Evidence(_seeds(task, data.senses), hints, cosines)
        contexts = Contexts(occurrences, analyser, embeddings)
        return Guesses([self_train(contexts, evidence, labels) for labels in tables])


def _seeds(task: WordTask, senses: Sequence[str]) -> Floats:
    given = np.array([[sense in record.senses for record in task.unlabelled] for sense in senses], float)
    return np.hstack([np.zeros((len(senses), len(task.records))), given])


def _verdicts(
    task: WordTask, senses: Sequence[str], occurrences: Sequence[Occurrence], hints: Floats
) -> Floats:
    """What a person's own rules, cues and `OTHERWISE` say of each case, as in Yarowsky (1995)."""
    verdicts, default = np.zeros((2, *hints.shape))
    for case, verdict in enumerate(map(Decider(task.given, task.lists).decide, occurrences)):
        if verdict and verdict.sense in senses:
            table = verdicts if verdict.decided_by in VERDICT_WORTH else default
            table[senses.index(verdict.sense), case] = VERDICT_WORTH.get(verdict.decided_by, OTHERWISE_WORTH)
    said: Floats = verdicts + default * ~(verdicts + hints).any(1, keepdims=True)
    return said


def self_train(contexts: "Contexts", evidence: Evidence, labels: Floats) -> Floats:
    """The labels, with probabilities in each empty column. A sense that the text lacks has a row of zeros.

    Some of a description's words turn up in any text by chance. Such contexts are scattered, so that
    self-training gives most of them to other senses, and the sense is then taken to be absent.
    """

    def among(senses: Mask) -> Floats:
        guesses = np.zeros_like(labels)
        if senses.any():
            own = Evidence(*(table[senses] for table in evidence))
            guesses[senses] = _guesses(contexts, own, labels[senses])
        return guesses

    given = (labels + evidence.seeds).sum(1) > 0
    direct = OVERLAP_ODDS * evidence.hints + ENCODER_ODDS * evidence.cosines
    candidates = given | (direct.sum(1) > 0)
    guesses = among(candidates)
    pointed = (direct == direct.max(0)) & (direct > 0)
    kept = (pointed & (guesses == guesses.max(0))).sum(1)
    fewest = min(max(1, labels.shape[1] // CHANCE_RATE), ENOUGH_KEPT)
    shown = given | (kept >= np.maximum(fewest, LEAST_KEPT_SHARE * pointed.sum(1)))
    return guesses if (shown == candidates).all() else among(shown)


def _guesses(contexts: "Contexts", evidence: Evidence, labels: Floats) -> Floats:
    given = labels + evidence.seeds
    unknown = given.sum(0) == 0
    if not unknown.any():
        return given
    seed_weights = (MOST_SEED_WEIGHT / evidence.seeds.sum(1, keepdims=True).clip(1)).clip(0, 1)
    known = labels + evidence.seeds * seed_weights
    lead = labels.sum() / (labels.sum() + HALFWAY_LABELS)  # of the labels, from 0 to 1

    reading = ENCODER_ODDS * evidence.cosines
    sources = evidence.hints / (evidence.hints.sum(0) + HALF_SURE)
    sources += ENCODER_SEEDS * _margins(softmax(reading))
    spread = _spread(contexts, sources * unknown + LABEL_WEIGHT * known)
    opinion = OVERLAP_ODDS * evidence.hints + (1 - lead) * reading + spread

    guessed = _margins(softmax(opinion))[:, unknown].sum(1) + 1
    shares = _shifted_counts(contexts, labels, unknown) + GUESSED_SHARES_WORTH * guessed / guessed.sum()
    hold = partial(_held_near, shares / shares.sum(), float(np.interp(lead, (0, 1), HOLD)))
    guesses = given.copy()
    guesses[:, unknown] = hold(opinion[:, unknown])
    for _ in range(ROUNDS):
        bayes = contexts.naive_bayes(known + GUESS_WEIGHT * unknown * _margins(guesses)) / TEMPERATURE
        neighbours = np.log(contexts.nearby(guesses) + NEIGHBOUR_FLOOR)
        guesses[:, unknown] = hold((opinion + bayes + neighbours)[:, unknown])
    neighbours = np.log(contexts.nearby(guesses) + NEIGHBOUR_FLOOR)
    return np.where(unknown, softmax(np.log(guesses + SUREST) + LAST_NEIGHBOUR_WEIGHT * neighbours), given)


def _margins(probabilities: Floats) -> Floats:
    """Each column less its smallest value, so that a case with no clear sense counts for none."""
    margins: Floats = probabilities - probabilities.min(0)
    return margins


def _spread(contexts: "Contexts", sources: Floats) -> Floats:
    """Log-odds from how much of each sense's evidence reaches a context by short walks through the graph."""
    reached, flow = np.zeros_like(sources), sources
    for _ in range(SPREADING_STEPS):
        flow = SPREADING_DECAY * contexts.nearby(flow)
        reached += flow
    totals = sources.sum(1, keepdims=True) + 0.5
    floor = SPREADING_FLOOR * reached.mean() * totals / totals.mean() + 1e-9
    odds: Floats = np.log((reached + floor) / totals**BALANCE)
    return odds


def _shifted_counts(contexts: "Contexts", labels: Floats, unknown: Mask) -> Floats:
    """The labels' counts, moved as far as the text looks different from the labelled occurrences.

    Text of another domain differs, and so does the text that is left when `suggest` has taken the hard cases.
    """
    if not labels.any():
        return np.zeros(len(labels))
    guesses = softmax(SHIFT_SHARPNESS * contexts.naive_bayes(labels) / TEMPERATURE)
    there, here = (guesses[:, part].mean(1) + SHIFT_SMOOTHING for part in (unknown, labels.sum(0) > 0))
    counts = labels.sum(1) * there / here
    shifted: Floats = counts * labels.sum() / counts.sum()
    return shifted


def _held_near(shares: Floats, hold: float, scores: Floats) -> Floats:
    """The probabilities of senses x cases scores, each sense scaled towards its share (Sinkhorn)."""
    free, scale = softmax(scores) + 1e-12, shares
    for _ in range(HOLDING_STEPS):
        scale = shares / (free / (scale @ free)).mean(1) ** hold
    held: Floats = free * scale[:, None] / (scale @ free)
    return held


class Contexts:
    """Two views of a word's contexts that need no labels: a graph of the most similar ones, and naive Bayes.

    `graph` is contexts x contexts. Each row shares a weight of 1 among that context's neighbours.
    """

    def __init__(
        self, occurrences: Sequence[Occurrence], analyser: Analyser, embeddings: Floats | None = None
    ) -> None:
        """The cosine of two `embeddings`, which have unit length, adds to the similarity of their words."""
        is_topical = cache(lambda lemma: is_topic_word(lemma, analyser))
        tables, weights, counted = [], [], []
        for feature, (weight, is_counted) in FEATURES.items():
            table, values = _table([_values(feature, one) for one in occurrences])
            tables.append(table)
            for value in values:
                is_stop_word = isinstance(feature, Near) and not is_topical(value)
                weights.append(1.0 if is_stop_word else weight)
                counted.append(is_counted and not is_stop_word)
        table, size = hstack(tables, format="csr"), len(occurrences)
        times = table.sum(0)
        tf_idf = table @ diags_array(np.array(weights) * (times > 1) * np.log(size / times))
        self.graph = _graph(diags_array(1 / np.sqrt((tf_idf**2).sum(1)).clip(1e-9)) @ tf_idf, embeddings)
        self._cells = table[:, np.array(counted) & (times > 1) & (times <= max(2, COMMONEST * size))].tocoo()
        lengths = self._cells.sum(1).clip(1)
        self._damping = np.sqrt(lengths / lengths.mean())

    def naive_bayes(self, weights: Floats) -> Floats:
        """Senses x contexts log-likelihoods, given each context's weight for each sense.

        Each context is left out of the counts that score it, so that none can confirm itself.
        """
        (size, width), rows, columns = self._cells.shape, self._cells.row, self._cells.col
        scores = np.empty_like(weights)
        for sense, own in enumerate(weights[:, rows]):
            counts = np.bincount(columns, own, width) + SMOOTHING
            scores[sense] = np.bincount(rows, np.log((counts[columns] - own) / counts.sum()), size)
        damped: Floats = scores / self._damping
        return damped

    def nearby(self, weights: Floats) -> Floats:
        """Senses x contexts: the mean of the neighbours' weights."""
        means: Floats = (self.graph @ weights.T).T
        return means


def _values(feature: Feature, occurrence: Occurrence) -> Collection[str]:
    """A feature's values. Those of `NEAR` are lemmas alone, or a word would count twice."""
    if isinstance(feature, Near):
        return {occurrence.passage.lemmas[token] for token in feature.tokens(occurrence)}
    return set(feature.values(occurrence))


def _table(rows: Sequence[Collection[str]]) -> tuple[csr_array, list[str]]:
    """A table of ones with a column for each value, and those values in alphabetical order."""
    values = sorted(set[str]().union(*rows))
    number = {value: column for column, value in enumerate(values)}
    columns = np.array([number[value] for row in rows for value in row], np.intp)
    starts = np.cumsum([0, *map(len, rows)])
    table = csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(values)))
    return table.sorted_indices(), values


def _graph(points: csr_array, embeddings: Floats | None) -> csr_array:
    """Each context is linked both ways with its nearest, by the cosine."""
    size = points.shape[0]
    candidates = np.arange(0, size, -(-size // MOST_CANDIDATES))
    transposed, last = points[candidates].T.tocsr(), -min(NEIGHBOURS, len(candidates))
    parts, tie_break = [], np.linspace(0, 0.1 ** (DIGITS + 1), len(candidates))
    for rows in np.split(np.arange(size), range(ROWS_AT_ONCE, size, ROWS_AT_ONCE)):
        similar = (points[rows] @ transposed).toarray()
        if embeddings is not None:
            similar += (embeddings[rows] @ embeddings[candidates].T).clip(0)
        similar[rows[:, None] == candidates] = 0
        # Ties go to the later context. `argpartition` would settle them differently on each processor.
        nearest = np.argpartition(similar.round(DIGITS) + tie_break, last, axis=1)[:, last:]
        places = np.arange(len(rows)).repeat(-last), candidates[nearest].ravel()
        parts.append(csr_array((np.take_along_axis(similar, nearest, 1).ravel(), places), (len(rows), size)))
    links = vstack(parts, format="csr")
    links += links.T
    return diags_array(1 / links.sum(1).clip(1e-9)) @ links
