"""What `learn` tells the user about the data, the teacher, the vectors, and the input that the rules need."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rulewsd.corpus import Record
from rulewsd.errors import Diagnostic, counted, error, some_of
from rulewsd.features import LACKING, lacking
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.fit import WeightSource
from rulewsd.learning.learner import Learned
from rulewsd.rules.model import Match, Target
from rulewsd.text import Analyser, built_in_languages, guess_language

LANGUAGE_SAMPLE = 50  # records
COVERAGE_SAMPLE, LEAST_COVERAGE = 200, 0.3  # records, and the share of their words that vectors must know


def check_language(records: Sequence[Record], language: str, *, stated: bool) -> list[Diagnostic]:
    """Refuse text in another language, whose lemmas would be wrong. Only warn if the user named it."""
    sample = islice(records, 0, None, max(1, len(records) // LANGUAGE_SAMPLE))
    guess = guess_language([record.text for record in sample], language)
    if guess is None:
        return []
    message = f"the text seems to be in the language `{guess}`, not `{language}`"
    if stated:
        return [Diagnostic(message, file=records[0].file, severity="warning")]
    option = f"--language {guess}" if guess in built_in_languages() else "--spacy MODEL"
    raise error(message, f"give `{option}`, or `--language {language}` to insist", file=records[0].file)


def notes_on_failures(words: Sequence[Target]) -> Iterator[Diagnostic]:
    """A warning about the words for which nothing was learned."""
    if words:
        message = f"no description of {some_of(words)} matches the text, so no rules were learned"
        yield Diagnostic(message, "add an example, or words that occur near each sense", severity="warning")


def notes_on_learning(
    tasks: Sequence[WordTask], words: Sequence[Learned], analyser: Analyser, vectors: WeightSource | None
) -> Iterator[Diagnostic]:
    """All that there is to say about the words that were learned from these tasks."""
    if single := [task.target for task in tasks if len(task.candidates()) == 1]:
        message = f"the data has only one sense of {some_of(single)}"
        remedy = "add examples of the other senses"
        yield Diagnostic(f"{message}, so every occurrence will get it", remedy, severity="warning")
    yield from _needs_of_input(words, analyser)
    yield from _on_teacher(tasks, words)
    if vectors:
        yield from _on_vectors(tasks, words, analyser, vectors)


def _needs_of_input(words: Sequence[Learned], analyser: Analyser) -> Iterator[Diagnostic]:
    """A note if the rules ask about tags or a parse that came with the data, which raw text lacks."""
    unmet = lacking(analyser).intersection(need for one in words for need in one.block.needs())
    if needed := " and ".join(name for need, name in LACKING.items() if need in unmet):
        message = f"the rules ask about {needed}, so text to tag must be CoNLL-U, as the data was"
        remedy = "to tag raw text, learn with --for-raw-text or --spacy MODEL"
        yield Diagnostic(message, remedy, severity="note")


def _on_teacher(tasks: Sequence[WordTask], words: Sequence[Learned]) -> Iterator[Diagnostic]:
    """How faithful the rules are to the teacher, where it was set aside, and the senses it never gave."""
    if agreements := {one.block.target: one.teacher_agreement for one in words if one.teacher_agreement}:
        right = sum(one.right for one in agreements.values())
        total = counted(sum(one.total for one in agreements.values()), "occurrence")
        message = f"the rules agree with the teacher on {right:,} of {total}"
        yield Diagnostic(f"{message} of {some_of(list(agreements))}", severity="note")
    yield from (Diagnostic(note, severity="note") for one in words for note in one.teacher_notes)
    if set_aside := [one.block.target for one in words if one.teacher_set_aside]:
        message = f"the teacher was set aside for {some_of(set_aside)}"
        yield Diagnostic(f"{message}: the labels alone did better in cross-validation", severity="note")
    for one, task in (pair for pair in zip(words, tasks, strict=True) if pair[0].taught):
        shown = {*one.taught, *task.senses(), *task.priors, *(rule.sense for rule in task.given.rules)}
        if absent := [name for name in task.given.sense_names() if name not in shown]:
            message = f"the text does not seem to show `{task.target}` as {some_of(absent)}"
            remedy = "add an example, or words that occur near it to its description"
            yield Diagnostic(message, f"no rule was learned for that; {remedy}", severity="warning")


def _on_vectors(
    tasks: Sequence[WordTask], words: Sequence[Learned], analyser: Analyser, vectors: WeightSource
) -> Iterator[Diagnostic]:
    """A warning if the vectors know few of the data's words, and how many words they added."""
    records = islice((one for task in tasks for one in (*task.records, *task.unlabelled)), COVERAGE_SAMPLE)
    known = [vectors.knows(word) for one in records for word in analyser.split(one.text) if word.isalpha()]
    if known and (share := sum(known) / len(known)) < LEAST_COVERAGE:
        remedy = "give vectors of the data's language, whose entries are plain words with no tags"
        yield Diagnostic(f"the vectors know only {share:.0%} of the data's words", remedy, severity="warning")
    count = 0
    for block in (one.block for one in words):
        borrowed = set[str]().union(*(one.borrowed for one in block.lists))
        cues = (cue.condition for listed in block.cue_lists for cue in listed.cues if cue.borrowed)
        count += len(borrowed.union(*(cue.values for cue in cues if isinstance(cue, Match))))
    added = counted(count, "word")
    yield Diagnostic(f"the vectors added {added} that the training data never showed", severity="note")
