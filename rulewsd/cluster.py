"""Running a function on the workers of a Dask cluster."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import cloudpickle  # type: ignore[import-untyped]  # Dask needs it too

from rulewsd.errors import error, install_hint

WORKER_TIMEOUT = 60  # seconds, for a first worker; Dask's own settings limit the wait for the scheduler


class Cluster:
    """A Dask cluster. All that we send is pickled, or Dask would search it item by item."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def threads(self) -> int:
        """How many tasks the cluster runs at once, or will as soon as it has a worker again."""
        with _failures_explained():
            return max(1, sum(self._client.nthreads().values()))

    def serve(self, function: Callable[[Any], Any]) -> Callable[[Any], Callable[[], Any]]:
        """What sends an item to the function, and returns what waits for the result.

        The function is sent once, as a task, which the scheduler can run again if its worker dies. It may
        hold a user's lambda, or a function from a notebook, which no worker could import.
        """
        sent = self._send(bytes, cloudpickle.dumps(function))
        return lambda item: partial(_result, self._send(_call, sent, pickle.dumps(item)))

    def _send(self, *call: object) -> Any:
        with _failures_explained():
            return self._client.submit(*call, pure=False)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler is at this address, once it has a worker."""
    try:
        from dask.config import set as configured
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError as cause:
        raise error("a scheduler needs Dask", install_hint("dask")) from cause
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs what we report as errors
    try:
        resolve_address(address)  # a client would try a misspelt one for a minute
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as cause:
        remedy = "give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786"
        raise error(f"cannot reach a Dask scheduler at `{address}`", remedy) from cause
    # Dask advises scattering large data, but what is scattered dies with its worker.
    with client, configured({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        _check_workers(client, address)
        yield Cluster(client)


def _check_workers(client: Any, address: str) -> None:
    """Refuses workers with another release of rulewsd, which might silently give other senses."""
    ours = version("rulewsd")
    try:
        client.submit(int).result(WORKER_TIMEOUT)  # a task, so that a cluster which grows on demand does so
        found = set(client.run(version, "rulewsd").values())
    except TimeoutError as cause:
        raise error("the cluster has no worker", f"start some with `dask worker {address}`") from cause
    except PackageNotFoundError:
        found = {"none"}
    if others := found - {ours}:
        message = f"this is rulewsd {ours}, but a worker of the cluster has {min(others)}"
        raise error(message, "install the same release for the scheduler and every worker")


@contextmanager
def _failures_explained() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except KilledWorker as cause:
        raise error("the same work killed one worker after another", "give them more memory") from cause
    except (CancelledError, ClosedClientError, OSError) as cause:
        raise error("the Dask scheduler has gone", "start the cluster, and run this again") from cause


def _result(future: Any) -> Any:
    with _failures_explained():
        return pickle.loads(future.result())


def _call(function: bytes, item: bytes) -> bytes:
    return pickle.dumps(_unpickled(function)(pickle.loads(item)))


_unpickled = lru_cache(2)(pickle.loads)  # so that a worker compiles the rules once
