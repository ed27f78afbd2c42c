"""Learning many words, in batches that are shared out among processes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from rulewsd.corpus import Record
from rulewsd.features import Occurrence
from rulewsd.interpreter.occurrences import add_tags, occurrences
from rulewsd.learning.forms import forms_of
from rulewsd.learning.lesson import Assignment
from rulewsd.learning.options import Options
from rulewsd.learning.word import Learned, learn_word, needs_context
from rulewsd.rules.model import Block, Forms, Header, Target
from rulewsd.text import Analyser, load_analyser

BATCH = 20_000  # records; it bounds memory, and words in a batch share the analysis of their sentences
WORTH_PROCESSES = 4_000  # records; fewer are learned before another process has started

WordLearner = Callable[[Assignment, Sequence[Occurrence], Analyser, Options], Learned]


def assignments_of(records: Iterable[Record], language: str) -> list[Assignment]:
    """A word to learn from nothing for each word of the records, in alphabetical order."""
    by_target = defaultdict(list)
    for record in records:
        by_target[Target(record.word, record.pos)].append(record)
    order = sorted(by_target, key=lambda target: (target.word.lower(), target.word, target.pos or ""))
    forms = forms_of(by_target, language)
    return [Assignment(Block(target, Forms(forms[target])), by_target[target]) for target in order]


def learn_words(
    assignments: Sequence[Assignment],
    header: Header,
    options: Options,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    learner: WordLearner = learn_word,
) -> list[Learned]:
    """In the order given, and the same for any `jobs`. `progress` gets the words just done, and all."""
    learned = {}
    for batch in _run(assignments, header, options, jobs, learner):
        learned.update({one.block.target: one for one in batch})
        if progress:
            progress(len(batch), len(assignments))
    return [learned[assignment.target] for assignment in assignments]


def _run(
    assignments: Sequence[Assignment],
    header: Header,
    options: Options,
    jobs: int | None,
    learner: WordLearner,
) -> Iterable[list[Learned]]:
    work = sum(assignment.size for assignment in assignments)
    if jobs == 1 or len(assignments) == 1 or (jobs is None and work < WORTH_PROCESSES):
        return (_learn_batch(batch, header, options, learner) for batch in _batches(assignments, BATCH))
    import joblib

    workers = joblib.effective_n_jobs(jobs or -1)
    batches = _batches(assignments, min(BATCH, work // (2 * workers)))
    tasks = (joblib.delayed(_learn_batch)(batch, header, options, learner) for batch in batches)
    results: Iterable[list[Learned]] = joblib.Parallel(workers, return_as="generator")(tasks)
    return results


def _batches(assignments: Sequence[Assignment], size: int) -> Iterator[list[Assignment]]:
    """The largest words first, so that none is left to run alone at the end."""
    batch: list[Assignment] = []
    filled = 0
    for assignment in sorted(assignments, key=lambda one: -one.size):
        if batch and filled + assignment.size > size:
            yield batch
            batch, filled = [], 0
        batch.append(assignment)
        filled += assignment.size
    yield batch


def _learn_batch(
    batch: Sequence[Assignment], header: Header, options: Options, learner: WordLearner
) -> list[Learned]:
    analyser = load_analyser(header.language, header.model)
    wanted = [assignment.records if needs_context(assignment) else () for assignment in batch]
    found = occurrences([record for records in wanted for record in records], analyser, header.reach)
    add_tags(found, analyser)
    remaining = iter(found)
    return [
        learner(assignment, list(islice(remaining, len(records))), analyser, options)
        for assignment, records in zip(batch, wanted, strict=True)
    ]
