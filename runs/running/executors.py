"""Where pieces are played: in local processes, or on a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from multiprocessing.connection import Connection
from typing import NamedTuple

import loky

from ...agents.errors import InputError, log, require

CONNECT_SECONDS = 10
#: Runs that wait on a scheduler at once, enough to keep a growing cluster busy.
CLUSTER_QUEUE = 1_000


class Pool(NamedTuple):
    executor: Executor
    in_flight: int  # how many runs to have under way
    cores: int  # to share out as threads when runs are few


@contextlib.contextmanager
def local_pool(workers: int, runs: int) -> Iterator[Pool]:
    """Start fresh processes. Unlike multiprocessing's, they do not run the user's script again."""
    lifeline, held = multiprocessing.Pipe(duplex=False)
    executor = loky.ProcessPoolExecutor(
        min(workers, runs),
        initializer=_serve,
        initargs=(lifeline,),
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield Pool(executor, 2 * workers, workers)
    finally:
        executor.shutdown(kill_workers=True)
        lifeline.close()
        held.close()


def _serve(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        # Nothing is ever sent. The system closes the other end when the parent ends in any way.
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    """Connect to a Dask scheduler, which hands a lost worker's piece to another."""
    distributed = require("distributed", "cluster", "Running on a scheduler")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        if not client.nthreads():
            log.warning("The scheduler has no workers yet. The run starts when one joins.")
        yield Pool(client.get_executor(pure=False), CLUSTER_QUEUE, 1)
