"""Running an experiment to the end, from wherever its folder left off."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager
from pathlib import Path

from ...agents.errors import InputError, log
from ...model.play.batches import worker_count
from ...model.progress import PLAYING, report
from ..experiment import DEFAULT, Experiment, ExperimentLike
from ..manifest import CELLS, MANIFEST, read_cells
from ..results import Results, from_folder
from ..storage.description import new_manifest
from ..storage.receipts import damaged, read_receipts
from ..storage.store import Piece, Store, check_folder, open_store
from .executors import Pool, cluster_pool, local_pool
from .pieces import Run, next_piece, pieces
from .plan import Plan, plan, runs_of
from .rehearsal import rehearse

#: Work shorter than this, in seconds, is over before new processes have started.
WORTH_PROCESSES = 8.0


class RunError(RuntimeError):
    """A run stopped for a reason other than its input. Finished work is kept."""


def run(
    experiment: ExperimentLike = DEFAULT,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Run an experiment and store its results. Whatever is stored already is not played again.

    Parameters
    ----------
    experiment
        An `Experiment`, a TOML file, or the name of a bundled one.
    out
        The folder, by default `results/NAME-HASH`.
    workers
        Cores to use, by default all.
    scheduler
        The address of a Dask cluster to run on.

    Returns
    -------
    The stored `Results`.
    """
    if not isinstance(experiment, Experiment):
        if not isinstance(experiment, str | os.PathLike):
            raise InputError("Give `run` an Experiment, a file, or a bundled experiment's name.")
        experiment = Experiment.read(experiment)
    return execute(experiment, Path(out or experiment.folder), workers, scheduler)


def dry_run(experiment: Experiment, folder: Path) -> Plan:
    """Return the work that `execute` would do, and write nothing."""
    manifest = new_manifest(experiment)
    stored = check_folder(folder, manifest)
    receipts = read_receipts(folder, experiment.identity)
    if receipts and not (stored and read_cells(folder) is not None):
        name = CELLS if stored else MANIFEST
        log.warning("%s is missing or damaged, and is to be written again.", folder / name)
    for receipt in damaged(folder, receipts.values()):
        del receipts[receipt.cell, receipt.replicate]
    finished = {key for key, receipt in receipts.items() if receipt.finished}
    runs = [run for run in runs_of(experiment, manifest) if run[:2] not in finished]
    return plan(runs, receipts, always_time=True)


@contextmanager
def _little_collecting() -> Iterator[None]:
    """Search for garbage less often. With many births, that would be a tenth of a run's time."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], 100_000))
    try:
        yield
    finally:
        gc.set_threshold(*before)


@_little_collecting()
def execute(
    experiment: Experiment,
    folder: Path,
    workers: int | None,
    scheduler: str | None,
    announce: Callable[[Plan], None] | None = None,
) -> Results:
    """Do what `run` does, and first `announce` the work that is left."""
    cores = worker_count(workers)
    try:
        with open_store(folder, experiment) as store:
            runs = runs_of(experiment, store.manifest)
            runs = [run for run in runs if not store.receipt(*run[:2]).finished]
            if not store.receipts:
                rehearse(runs)
            work = plan(runs, store.receipts)
            job = _Job(store, work.hands)
            if announce:
                announce(work)
            long = workers is not None or (work.seconds or 0) > WORTH_PROCESSES
            if scheduler and runs:
                with cluster_pool(scheduler) as pool:
                    job.play_in(pool, runs)
            elif cores > 1 and len(runs) > 1 and long:
                with local_pool(cores, len(runs)) as pool:
                    job.play_in(pool, runs)
            else:
                job.play_here(runs, cores)
            job.raise_any_failure()
    except OSError as error:
        raise RunError(
            f"{folder} could not be written: {error.strerror or error}. Finished work is kept. "
            "Put that right, and the same command goes on from there."
        ) from error
    return from_folder(folder, experiment.replicates)


class _Job:
    """Plays runs into a store. One run's failure does not stop the others."""

    def __init__(self, store: Store, hands: int) -> None:
        self.store, self.hands, self.done = store, hands, 0
        self.failures: list[tuple[Run, BaseException]] = []

    def advance(self, hands: int) -> None:
        self.done += hands
        report(PLAYING, self.done / max(self.hands, 1))

    def play_here(self, runs: list[Run], threads: int) -> None:
        for run in runs:
            remaining = pieces(run, self.store.state(*run[:2]), threads, self.advance)
            while True:
                try:
                    piece = next(remaining, None)
                except Exception as error:
                    self.failures.append((run, error))
                    break
                if piece is None:
                    break
                self.store.add(*run[:2], piece)

    def play_in(self, pool: Pool, runs: list[Run]) -> None:
        waiting = deque(runs)
        active: dict[Future[Piece], Run] = {}
        lost: list[Run] = []
        while active or (waiting and not lost):
            threads = max(pool.cores // (len(waiting) + len(active)), 1)
            while waiting and not lost and len(active) < pool.in_flight:
                run = waiting.popleft()
                state = self.store.state(*run[:2])
                try:
                    active[pool.executor.submit(next_piece, run, state, threads)] = run
                except BrokenExecutor:
                    lost.append(run)
            for future in wait(active, return_when=FIRST_COMPLETED).done:
                run = active.pop(future)
                try:
                    piece = future.result()
                except (BrokenExecutor, CancelledError):
                    lost.append(run)
                except Exception as error:
                    self.failures.append((run, error))
                else:
                    self.store.add(*run[:2], piece)
                    self.advance(piece.planned)
                    if piece.state is not None:
                        waiting.appendleft(run)
        if lost:
            names = "; ".join(run.name for run in sorted(lost, key=lambda run: run[:2])[:8])
            raise RunError(
                f"A worker died, or its scheduler went away, with these runs under way: {names}. "
                "Finished work is kept, and the same command goes on from there."
            )

    def raise_any_failure(self) -> None:
        if not self.failures:
            return
        run, error = min(self.failures, key=lambda failure: failure[0][:2])
        if len(self.failures) > 1:
            log.warning("%d runs failed. This is the first.", len(self.failures))
        if isinstance(error, InputError):
            raise InputError(f"In {run.name}: {error} Finished runs are kept.") from error
        raise RunError(
            f"In {run.name}: {type(error).__name__}: {error}. Finished runs are kept."
        ) from error
