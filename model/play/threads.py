"""Running batches on every core. The kernels release the GIL, so threads are enough."""

import itertools
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from loky import cpu_count

from ...agents.errors import InputError, shown
from .batches import Batch, Sums

MAX_WORKERS = 1024


def worker_count(workers: int | None) -> int:
    """Return the number asked for, or by default every core that this process may use."""
    if workers is None:
        return int(cpu_count())
    if workers not in range(1, MAX_WORKERS + 1):
        raise InputError(f"workers = {shown(workers)} must be from 1 to {MAX_WORKERS}.")
    return int(workers)


def played(batches: Iterator[Batch], workers: int) -> Iterator[tuple[Batch, Sums]]:
    """Yield each batch with its totals, in order, keeping only a few ahead in memory."""
    first = list(itertools.islice(batches, 2))
    if workers == 1 or len(first) < 2:
        for batch in itertools.chain(first, batches):
            yield batch, batch.play()
        return
    pool = ThreadPoolExecutor(workers)
    ahead: deque[tuple[Batch, Future[Sums]]] = deque()
    try:
        for batch in itertools.chain(first, batches):
            ahead.append((batch, pool.submit(batch.play)))
            if len(ahead) > 2 * workers:
                done, future = ahead.popleft()
                yield done, future.result()
        for done, future in ahead:
            yield done, future.result()
    finally:
        pool.shutdown(cancel_futures=True)
