"""Descriptions of senses as evidence: a table of them as tasks, and their words in the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from rulewsd.c45.table import Floats
from rulewsd.corpus import Record
from rulewsd.corpus.senses import SenseEntry
from rulewsd.errors import Diagnostic, Notify, some_of, warn
from rulewsd.features import Occurrence
from rulewsd.learning.dataset import WordTask
from rulewsd.rules.model import Block, Sense, Target
from rulewsd.text import Analyser, fold

NOUN_TAGS = ("NOUN", "PROPN", "")  # the last, where the language has no tags
OTHER_WORD_WEIGHT = 0.5  # of a description's verbs and adjectives, which tell a topic less than its nouns do
COGNATE_WEIGHT = 0.5  # of "finance" where the description has "financial"
SHORTEST_STEM, LONGEST_ENDING = 5, 4  # letters that cognates share, and that each may add
WINDOWS = (3, 10)  # tokens; a word counts once more for each of these that it stands within


def described(
    tasks: Sequence[WordTask], entries: Iterable[SenseEntry], notify: Notify = warn
) -> list[WordTask]:
    """The tasks with a table's senses declared, and a task for each other word of the table.

    The table's examples join the unlabelled text as seeds.
    """
    words, by_word = {task.target.word for task in tasks}, defaultdict(list)
    for entry in entries:
        # "Bank" in a table is the data's "bank", but "MS" is not its "ms".
        is_capitalised = entry.word.istitle() and entry.word not in words and fold(entry.word) in words
        by_word[fold(entry.word) if is_capitalised else entry.word].append(entry)
    every = [*tasks, *(WordTask(Block(Target(word)), ()) for word in by_word.keys() - words)]
    every.sort(key=lambda task: task.target.alphabetical())
    return [_with_entries(task, by_word[task.target.word], notify) for task in every]


def _with_entries(task: WordTask, entries: Sequence[SenseEntry], notify: Notify) -> WordTask:
    if not entries:
        return task
    labelled, seeds = task.senses(), list[Record]()
    senses = {sense.name: sense for sense in task.given.senses}
    spelling = {fold(name): name for name in (*labelled, *senses)}
    named = {spelling.get(fold(entry.sense), entry.sense): entry for entry in entries}
    for name, entry in named.items():
        # A table has no parts of speech, so only the labels can say which senses go with this one.
        if name in labelled or not task.target.pos:
            sense = senses.get(name, Sense(name))
            senses[name] = replace(sense, description=entry.description or sense.description)
            seeds += (replace(one, word=task.target.word, senses=(name,)) for one in entry.records)
    if lacking := [name for name in labelled if name not in named]:
        message = f"the labels of `{task.target}` have senses that the table lacks: {some_of(lacking)}"
        remedy = "name each sense in the table as the labels do"
        notify([Diagnostic(message, remedy, entries[0].file, entries[0].line, severity="warning")])
    given = replace(task.given, senses=tuple(senses.values()))
    return replace(task, given=given, unlabelled=(*task.unlabelled, *seeds))


def name_in_words(sense: str) -> str:
    """A sense's name as plain words, or "" for a code such as `interest_6`."""
    return "" if any(map(str.isdigit, sense)) else " ".join(re.findall(r"[^\W_]+", sense))


def is_topic_word(lemma: str, analyser: Analyser) -> bool:
    return any(map(str.isalpha, lemma)) and not analyser.is_stop_word(lemma)


def _topic_words(text: str, analyser: Analyser) -> set[str]:
    return {lemma for lemma in analyser.analyse(text).lemmas if is_topic_word(lemma, analyser)}


def lesk_scores(
    word: str, senses: Sequence[Sense], occurrences: Sequence[Occurrence], analyser: Analyser
) -> Floats:
    """Senses x occurrences: how much of each sense's name and description is in the context (Lesk 1986)."""
    weights = _word_weights(word, senses, occurrences, analyser)
    scores = np.zeros((len(senses), len(occurrences)))
    for case, one in enumerate(occurrences):
        nearest: dict[str, int] = {}
        for token, lemma in _tokens_of(weights, one):
            if (distance := max(one.first - token, token + 1 - one.stop)) > 0:
                nearest[lemma] = min(distance, nearest.get(lemma, distance))
        for lemma, distance in nearest.items():
            scores[:, case] += weights[lemma] * (1 + sum(distance <= window for window in WINDOWS))
    lifted: Floats = scores - scores.min(0)
    return lifted


def _word_weights(
    word: str, senses: Sequence[Sense], occurrences: Sequence[Occurrence], analyser: Analyser
) -> dict[str, Floats]:
    """For each lemma of the text that a description has or resembles, its weight for each sense."""
    own, by_stem = _topic_words(word, analyser), defaultdict(list)
    contexts = (one.passage.lemmas[one.context.start : one.context.stop] for one in occurrences)
    for lemma in set(chain.from_iterable(contexts)) - own:
        by_stem[lemma[:SHORTEST_STEM]].append(lemma)
    said = [_topic_words(f"{name_in_words(one.name)}, {one.description}", analyser) - own for one in senses]
    every, noun_lead = set[str]().union(*said), Counter[str]()  # uses as a noun, less all other uses
    for one in occurrences:
        for token, lemma in _tokens_of(every, one):
            noun_lead[lemma] += 1 if one.passage.tag(token) in NOUN_TAGS else -1
    weights = defaultdict[str, Floats](lambda: np.zeros(len(senses)))
    for at, words in enumerate(said):
        for given in words:
            weight = 1 if noun_lead[given] >= 0 else OTHER_WORD_WEIGHT
            for lemma in by_stem[given[:SHORTEST_STEM]]:
                stem = max(len(lemma), len(given), LONGEST_ENDING) - LONGEST_ENDING
                if lemma[:stem] == given[:stem]:
                    share = 1 if lemma == given else COGNATE_WEIGHT
                    weights[lemma][at] = max(weights[lemma][at], weight * share)
    return dict(weights)


def _tokens_of(wanted: Container[str], occurrence: Occurrence) -> list[tuple[int, str]]:
    """The tokens of the context that have one of these lemmas, each with its lemma."""
    lemmas = occurrence.passage.lemmas
    return [(token, lemmas[token]) for token in occurrence.context if lemmas[token] in wanted]
