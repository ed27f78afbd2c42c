"""Cutting a stream into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from rulewsd.errors import RulewsdError

FIRST_BATCH = 1 << 13  # characters; each next batch is twice as large, so output starts at once
LARGEST_BATCH = 1 << 18
OVERHEAD = 200  # characters that an item counts for beside its text, so that tiny ones fill a batch too

Item = TypeVar("Item")


class Batch(NamedTuple, Generic[Item]):
    items: list[Item]
    full: bool  # if not, the input has paused or ended


def batches(
    items: Iterable[Item], text_of: Callable[[Item], str], ready: Callable[[], bool] = lambda: True
) -> Iterator[Batch[Item]]:
    """A batch ends early when more input is not `ready`. The last one is never full, and may be empty."""
    held: list[Item] = []
    size, limit = 0, FIRST_BATCH
    try:
        for item in items:
            held.append(item)
            size += len(text_of(item)) + OVERHEAD
            if size >= limit or not ready():
                yield Batch(held, size >= limit)
                held, size, limit = [], 0, min(2 * limit, LARGEST_BATCH)
    except RulewsdError:
        yield Batch(held, False)  # what came before bad input is still answered
        raise
    yield Batch(held, False)
