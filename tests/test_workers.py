"""Mapping a function in other processes, be they forked or started anew."""

import errno
import multiprocessing
import os
import signal
from itertools import count, islice
from time import monotonic, sleep

import pytest

from rulewsd import RulewsdError, workers
from rulewsd.workers import LOOKAHEAD, Workers, batches


@pytest.fixture(autouse=True, params=["forked", "started anew"])
def start(request, monkeypatch):
    if request.param == "forked" and os.name != "posix":
        pytest.skip("only POSIX can fork")
    monkeypatch.setattr(workers, "_may_fork", lambda: request.param == "forked")


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_one_job_needs_no_other_process(jobs):
    with Workers(lambda item: (item, os.getpid()), jobs) as pool:
        items, processes = zip(*pool.map(range(50)), strict=True)
    assert items == tuple(range(50))
    assert (os.getpid() in processes) == (jobs == 1)


def test_a_negative_number_of_jobs_counts_back_from_all_cores():
    assert Workers(str, -1).count == Workers(str).count
    assert Workers(str, -10_000).count == 1


def test_a_process_that_may_have_no_children_does_the_work_itself(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with Workers(lambda item: os.getpid(), 2) as pool:
        assert list(pool.map([1])) == [os.getpid()]


@pytest.mark.skipif(os.name != "posix", reason="only POSIX can hold back a signal")
def test_ctrl_c_as_the_workers_start_leaves_none_behind(monkeypatch):
    def start_and_interrupt(process):
        start(process)
        started.append(process)
        signal.raise_signal(signal.SIGINT)

    start, started = multiprocessing.process.BaseProcess.start, []
    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", start_and_interrupt)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt), Workers(sleep, 2) as pool:
            list(pool.map([100]))
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert [process.is_alive() for process in started] == [False, False]


def test_a_worker_that_cannot_start_is_an_error_and_leaves_none_behind(monkeypatch):
    def start_only_one(process):
        if started:
            raise OSError(errno.EMFILE, "Too many open files")
        start(process)
        started.append(process.pid)

    start, started = multiprocessing.process.BaseProcess.start, []
    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", start_only_one)
    with pytest.raises(RulewsdError, match="cannot start 2 workers"), Workers(sleep, 2) as pool:
        list(pool.map([100]))
    assert started[0] not in [process.pid for process in multiprocessing.active_children()]


def test_a_large_item_is_answered_before_more_input_is_awaited(monkeypatch):
    monkeypatch.setattr(workers, "WORTH_SHARING", 0)
    items = iter(["a" * 200_000, "b"])
    with Workers(len, 2) as pool:
        assert next(pool.map_stream(batches(items, str, ready=lambda: False))) == 1
        assert next(items) == "b"


def test_only_a_few_items_are_read_ahead():
    endless = count()
    with Workers(str, 2) as pool:
        assert list(islice(pool.map(endless), 3)) == ["0", "1", "2"]
    assert next(endless) <= 3 + 2 * LOOKAHEAD


def test_a_failure_is_raised_without_waiting_for_the_other_items():
    began = monotonic()
    with pytest.raises(ValueError, match="negative"), Workers(sleep, 2) as pool:
        list(pool.map([-1, 100, 100]))
    assert monotonic() - began < 50


def test_a_killed_worker_is_an_error_with_a_remedy():
    with pytest.raises(RulewsdError, match="fewer --jobs"), Workers(os._exit, 2) as pool:
        list(pool.map([1]))
