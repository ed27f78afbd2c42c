"""Cutting a stream into batches, and mapping a function over them in other processes, in bounded memory."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from time import process_time, sleep
from typing import Any, Generic, NamedTuple, Self, TypeVar, cast

from rulewsd.errors import RulewsdError, error

FIRST_BATCH = 1 << 13  # characters; each next batch is twice as large, so output starts at once
LARGEST_BATCH = 1 << 17
OVERHEAD = 200  # characters that an item counts for beside its text, so that tiny ones fill a batch too
WORTH_SHARING = 2.0  # seconds of work done alone; starting other processes takes a good part of that
FORKING = 0.025  # what it costs to fork them, as a share of the cost of starting them anew
LOOKAHEAD = 8  # items for each worker that are sent before the first result is awaited
# Our matrices are small: starting a thread on every core costs more than it saves.
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

Item = TypeVar("Item")
Result = TypeVar("Result")
Submit = Callable[[Item], Callable[[], Result]]  # sends an item off, and returns what waits for its result

_function: Callable[[Any], Any]  # in a worker process, what it does with each item


class Batch(NamedTuple, Generic[Item]):
    items: list[Item]
    full: bool  # if not, the input has paused or ended


def batches(
    items: Iterable[Item], text_of: Callable[[Item], str], ready: Callable[[], bool] = lambda: True
) -> Iterator[Batch[Item]]:
    """The items in batches of growing size.

    A batch ends early when more input is not `ready`. The last one is never full, and may be empty.
    """
    held: list[Item] = []
    size, limit = 0, FIRST_BATCH
    try:
        for item in items:
            held.append(item)
            size += len(text_of(item)) + OVERHEAD
            if not (has_more := ready()) or size >= limit:
                yield Batch(held, has_more)
                held, size, limit = [], 0, min(2 * limit, LARGEST_BATCH)
    except RulewsdError:
        yield Batch(held, False)  # what came before bad input is still answered
        raise
    yield Batch(held, False)


class Workers(Generic[Item, Result]):
    """Maps one function over items in `jobs` processes, or on the Dask cluster of a `scheduler`.

    Use it in a `with` statement. Each worker gets the function once, and so keeps whatever that has cached.
    Local processes start when they are first needed: one for each core by default or for -1, and one fewer
    for -2. They collect garbage after each item, unless the function never `makes_cycles` of references.
    """

    def __init__(
        self,
        function: Callable[[Item], Result],
        jobs: int | None = None,
        scheduler: str | None = None,
        *,
        makes_cycles: bool = True,
    ) -> None:
        self._function, self._jobs, self._makes_cycles = function, jobs, makes_cycles
        self._cleanup = ExitStack()
        self._cluster = None
        self._patience = WORTH_SHARING * FORKING if scheduler is None and _may_fork() else WORTH_SHARING
        if scheduler is not None:
            from rulewsd.cluster import connect

            self._cluster = self._cleanup.enter_context(connect(scheduler))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._cleanup.__exit__(*failure)

    @cached_property
    def count(self) -> int:
        """How many items can be worked on at once."""
        if self._cluster:
            return self._cluster.threads()
        if self._jobs == 1:
            return 1
        from multiprocessing import current_process

        from loky import cpu_count  # unlike that of `os`, it knows a container's limit

        if current_process().daemon:  # such as a worker of another pool, which may have no children
            return 1
        jobs = self._jobs or -1
        return jobs if jobs > 0 else max(1, int(cpu_count()) + 1 + jobs)

    def map(self, items: Iterable[Item]) -> Iterator[Result]:
        """The results, in order. It reads only a few items ahead, and does the work itself for one job."""
        if self.count == 1 and not self._cluster:
            yield from map(self._function, items)
            return
        pending: deque[Callable[[], Result]] = deque()
        for item in items:
            pending.append(self._submit(item))
            if len(pending) > LOOKAHEAD * self.count:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()

    def map_stream(self: "Workers[Any, Result]", stream: Iterable[Batch[Any]]) -> Iterator[Result]:
        """The result for each batch's items. Workers take over once the job has proved to be long.

        Where the input pauses, all that was read is answered.
        """
        remaining = iter(stream)
        for batch in remaining:
            if batch.full and self._patience <= 0:
                yield from self.map(filter(None, _until_pause(batch, remaining)))
            elif batch.items:
                began = process_time()
                result = self._function(batch.items)
                self._patience -= process_time() - began
                yield result

    @cached_property
    def _submit(self) -> Submit[Item, Result]:
        if self._cluster:
            return self._cluster.serve(self._function)
        return self._cleanup.enter_context(_processes(self._function, self.count, self._makes_cycles))


def _until_pause(batch: Batch[Any], following: Iterator[Batch[Any]]) -> Iterator[Any]:
    """The items of this batch and of the next ones, up to the first that is not full."""
    yield batch.items
    while batch.full:
        yield (batch := next(following)).items


@contextmanager
def _processes(
    function: Callable[[Item], Result], count: int, collect: bool
) -> Iterator[Submit[Item, Result]]:
    """Starts local processes that run the function. After any failure they are killed, and not awaited."""
    from multiprocessing import get_context

    from loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        count,
        context=get_context("fork") if _may_fork() else None,
        initializer=_start_worker,
        initargs=(function, os.getpid(), gc.get_threshold()),
        env={name: os.environ.get(name, "1") for name in THREAD_SETTINGS},
    )

    def submit(item: Item) -> Callable[[], Result]:
        with _interrupts_held():  # the first call starts the workers, and half a pool cannot be shut down
            try:
                return cast(Callable[[], Result], pool.submit(_work, item, collect).result)
            except OSError as cause:
                for process in pool._processes.values():  # loky would leave them, and Python wait for them
                    process.terminate()
                    process.join()
                raise error(f"cannot start {count} workers: {cause.strerror}", "try fewer --jobs") from cause

    try:
        yield submit
    except BaseException as cause:
        pool.shutdown(kill_workers=True)
        if isinstance(cause, BrokenProcessPool):
            raise error("a worker was killed, perhaps for want of memory", "try fewer --jobs") from cause
        raise
    pool.shutdown()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Puts off a Ctrl-C until the end of the block, where the system can."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _may_fork() -> bool:
    """Whether this is Linux, and no other thread could hold a lock. A fork has everything loaded already."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1


def _start_worker(function: Callable[[Any], Any], parent: int, thresholds: tuple[int, int, int]) -> None:
    global _function
    _function = function
    gc.freeze()
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    if os.name == "posix":  # only there does an orphan get a new parent
        threading.Thread(target=_exit_with, args=[parent], daemon=True).start()


def _exit_with(parent: int) -> None:
    """Exits when the parent does. Otherwise a worker outlives a killed command, and holds its pipes open."""
    while os.getppid() == parent:
        sleep(1)
    os._exit(1)


def _work(item: Any, collect: bool) -> Any:
    result = _function(item)
    if collect:
        gc.collect()
    gc.freeze()  # loky collects garbage every second, and need not search what the function has cached
    return result
