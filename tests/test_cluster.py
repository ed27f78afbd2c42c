"""`learn` and `tag` on a real Dask cluster on loopback, whose workers get killed."""

import json
import os
import signal
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulewsd import RulewsdError, workers
from rulewsd.cli import main

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")

RULES = 'WORD "bank"\nIF NEAR "river" THEN shore\nOTHERWISE firm\n'


@pytest.fixture(scope="module")
def client():
    """Each worker is a process, and is started again when it dies. Two deaths are the end of a task."""
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": "CRITICAL"}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def killed(client):
    """Kills the worker that starts on the third piece of our work. It gives that worker's address."""

    class Killer(distributed.SchedulerPlugin):
        started = 0

        def transition(self, key, start, finish, *args, **kwargs):
            if finish == "processing" and key.startswith("_call"):
                self.started += 1
                if self.started == 3:
                    victims.append(self.scheduler.tasks[key].processing_on.address)
                    os.kill(processes[victims[0]], signal.SIGKILL)

    client.wait_for_workers(2)
    victims, processes, killer = [], client.run(os.getpid), Killer()
    killer.scheduler = client.cluster.scheduler
    client.cluster.scheduler.add_plugin(killer, name="killer")
    yield victims
    client.cluster.scheduler.remove_plugin("killer")


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes


def test_tagging_gives_the_same_bytes_though_a_worker_is_killed(client, killed, monkeypatch):
    Path("senses.rules").write_text(RULES)
    Path("long.txt").write_text("".join(f"Bank {n} by a {'river' * (n % 2)}.\n\n" for n in range(1500)))
    monkeypatch.setattr(workers, "LARGEST_BATCH", 1 << 14)
    monkeypatch.setattr(workers, "WORTH_SHARING", 0)
    assert run("tag", "long.txt", "--scheduler", client.scheduler.address) == run("tag", "long.txt", "-j1")
    assert killed[0] not in client.nthreads()


def test_learning_gives_the_same_bytes_though_a_worker_is_killed(client, killed):
    records = (
        {"text": f"The [{word}] of {sense} number {n}.", "word": word, "sense": sense}
        for word in ("bank", "bass", "crane", "mole", "seal", "spring")
        for sense in ("water", "money")
        for n in range(10)
    )
    Path("data.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("learn", "data.jsonl", "-o", "there.rules", "--scheduler", client.scheduler.address)
    run("learn", "data.jsonl", "-o", "here.rules", "-j1")
    assert Path("there.rules").read_bytes() == Path("here.rules").read_bytes()
    assert killed[0] not in client.nthreads()


def test_a_function_that_no_worker_could_import_is_sent_whole(client):
    with workers.Workers(lambda item: 2 * item, scheduler=client.scheduler.address) as pool:
        assert list(pool.map([1, 2])) == [2, 4]


def test_work_that_kills_every_worker_is_an_error_and_no_endless_wait(client):
    with (
        pytest.raises(RulewsdError, match="killed"),
        workers.Workers(os._exit, scheduler=client.scheduler.address) as pool,
    ):
        list(pool.map([1]))


def test_an_address_with_no_scheduler_is_named():
    with socket.socket() as taken, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        taken.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(RulewsdError, match=address):
            workers.Workers(str, scheduler=address)
