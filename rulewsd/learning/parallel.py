"""Running a function on many words and their occurrences, in batches that are shared out among processes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Generic, TypeVar

from rulewsd.errors import Progress
from rulewsd.features import Occurrence
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.learning.dataset import WordTask
from rulewsd.rules.model import Header, Target
from rulewsd.text import Passage
from rulewsd.workers import Workers

BATCH = 5_000  # records
WORD_COST = 25  # records that take as long as the fixed steps of an ambiguous word
WORTH_PROCESSES = 1_500  # records; fewer are learned before other processes have started
BATCHES_A_WORKER = 4  # at least, so that the workers finish together
REMEMBERED_TEXT = 8_000_000  # characters whose analysis a worker keeps

Result = TypeVar("Result")


def map_words(
    function: Callable[[WordTask, Sequence[Occurrence]], Result],
    tasks: Sequence[WordTask],
    header: Header,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """The function's result for each task, in their order. A word with one sense gets no occurrences."""
    work, results = sum(map(_cost, tasks)), dict[Target, Result]()
    if len(tasks) <= 1 or (jobs is None and work < WORTH_PROCESSES):
        jobs = 1
    with Workers(_BatchRunner(function, header), jobs, scheduler) as workers:
        for batch in workers.map(_batches(tasks, min(BATCH, work // (BATCHES_A_WORKER * workers.count)))):
            results |= batch
            if progress:
                progress(len(batch), len(tasks))
    return [results[task.target] for task in tasks]


def _cost(task: WordTask) -> int:
    return task.size + WORD_COST if task.is_ambiguous else 1


def _batches(tasks: Sequence[WordTask], size: int) -> Iterator[list[WordTask]]:
    """The largest words first, so that none is left to run alone at the end."""
    batch: list[WordTask] = []
    filled = 0
    for task in sorted(tasks, key=_cost, reverse=True):
        if batch and filled + _cost(task) > size:
            yield batch
            batch, filled = [], 0
        batch.append(task)
        filled += _cost(task)
    yield batch


class _BatchRunner(Generic[Result]):
    """Keeps the texts that it has analysed, since one sentence is often an example of many words."""

    def __init__(self, function: Callable[[WordTask, Sequence[Occurrence]], Result], header: Header) -> None:
        self._function, self._header = function, header
        self._passages: dict[str, Passage] = {}

    def __call__(self, batch: Sequence[WordTask]) -> dict[Target, Result]:
        if sum(map(len, self._passages)) > REMEMBERED_TEXT:
            self._passages.clear()
        wanted = [[*task.records, *task.unlabelled] if task.is_ambiguous else [] for task in batch]
        analyser, reach = self._header.analyser(), self._header.reach
        found = iter(occurrences(list(chain.from_iterable(wanted)), analyser, reach, self._passages))
        return {
            task.target: self._function(task, list(islice(found, len(records))))
            for task, records in zip(batch, wanted, strict=True)
        }
