"""One run, played in pieces that can each be stored and resumed from."""

import io
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from mesa.discrete_space import Cell

from ...agents.errors import InputError, quietly
from ...model import checkpoint
from ...model.hooks import blamed, is_own
from ...model.lineage import BIRTH, NO_PARENT
from ...model.model import PokerModel
from ...model.progress import PLAYING, part_of
from ...model.settings.run import Settings
from .. import tabulation
from ..experiment import ENGINE_VERSION
from ..manifest import library_versions
from ..schemas import Columns, to_arrow
from ..storage.store import Piece

#: A piece ends with the first round to finish after this long, or within a round at twice this.
PIECE_SECONDS = 20.0
PIECE_BYTES = 16_000_000
ROWS_IN_MEMORY = 20_000
FEW_ROWS = 1_000


class Run(NamedTuple):
    """One replicate of one cell: all that a worker needs to play it."""

    cell: int
    replicate: int
    settings: Settings
    traits: list[str]  # of the whole experiment
    schemas: dict[str, pa.Schema]
    label: str
    engine_version: int = ENGINE_VERSION

    @property
    def name(self) -> str:
        values = f" ({self.label})" if self.label else ""
        return f"cell {self.cell}{values}, replicate {self.replicate}"


def pieces(
    run: Run, state: bytes | None, threads: int, report: Callable[[int], None] = lambda hands: None
) -> Iterator[Piece]:
    """Play a run from its start or from a saved state, reporting each batch's hands."""
    if run.engine_version != ENGINE_VERSION:
        raise RuntimeError(
            f"This worker has engine version {ENGINE_VERSION}, not {run.engine_version}. "
            "Install the same blufflab everywhere."
        )
    if state is None:
        model = checkpoint.begin(run.settings, run.replicate, threads)
    else:
        model = checkpoint.restore(run.settings, run.replicate, threads, state)
    try:
        yield from _played(model, _Recorder(run, model, fresh=state is None), report)
    finally:  # A model and its agents refer to each other, so its sums would long outlive it.
        del model.dealer
        for method in vars(Cell).values():  # Mesa's caches keep every cell, with its agents.
            if hasattr(method, "cache_clear"):
                method.cache_clear()


def _played(
    model: PokerModel, recorder: "_Recorder", report: Callable[[int], None]
) -> Iterator[Piece]:
    # A user's `step` may act before the matches, so they cannot be played ahead of it.
    divisible = not is_own(type(model).step)
    while True:
        # A piece that ends within a round has no scores, so the next one ends with that round.
        overdue = model.within_round
        for hands in model.play() if divisible else ():
            report(hands)
            if recorder.seconds > 2 * PIECE_SECONDS:
                yield recorder.piece()
                overdue = True
        planned = model.dealer.planned
        with part_of(PLAYING, 0, 0):  # Its hands are counted here.
            checked_step(model)
        if not divisible:
            report(model.dealer.planned - planned)
        recorder.count_round()
        full = recorder.seconds > PIECE_SECONDS or recorder.size > PIECE_BYTES
        if overdue or full or not model.running:
            yield recorder.piece()
        if not model.running:
            return


def checked_step(model: PokerModel) -> None:
    """Play a round of a model whose results must fit its settings, whatever a user's code does."""
    kind, before = type(model), model.round
    with blamed(kind.step, before + 1):
        model.step()
        if model.round != before + 1:
            raise InputError("it must call super().step() once, which plays the round")
    if model.dealer.design.unit != model.settings.design.unit:
        raise InputError(
            f"{kind.__name__} changed its players outside `__init__`, `step`, `pair` and `evolve`, "
            "as in a reporter. Make the change in one of those."
        )
    if model.dealer.design.sessions != model.settings.design.sessions:
        raise InputError(
            f"{kind.__name__} brought in a player with a memory, and the experiment has no "
            "sessions to record. Give it such a player from the start."
        )
    model.running = model.running and model.round < model.settings.rounds
    if not model.running and model.observer.figures["round"] != model.round:
        model.observer.collect()


def next_piece(run: Run, state: bytes | None, threads: int) -> Piece:
    """Play one piece. This is the task that workers are sent."""
    with quietly():
        return next(pieces(run, state, threads))


class _Recorder:
    """Drains a model's data into Parquet as it goes, so that memory stays level."""

    def __init__(self, run: Run, model: PokerModel, fresh: bool) -> None:
        self.run, self.model, self.fresh = run, model, fresh
        self.writers: dict[str, tuple[pq.ParquetWriter, io.BytesIO]] = {}
        self.rows, self.before = 0, (model.dealer.hands, model.dealer.planned)
        self.started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def size(self) -> int:
        return sum(buffer.tell() for _, buffer in self.writers.values())

    def count_round(self) -> None:
        dealer = self.model.dealer
        # A round's own arrays weigh as much as many rows.
        self.rows += len(self.model.agents) + 20
        self.rows += 0 if dealer.design.repeats_pairings else len(dealer.pairs)
        if self.rows > ROWS_IN_MEMORY:
            self.drain()

    def drain(self) -> None:
        model, schemas = self.model, self.run.schemas
        snapshots, births, matches = model.observer.drain()
        born = np.concatenate([np.zeros(0, BIRTH), *births])
        if self.fresh:
            founding = (born["born"] == 0) & (born["parent"] == NO_PARENT)
            lines, born = born[founding], born[~founding]
            founders, settings = tabulation.founders(model, lines, self.run.traits), model.settings
            if self.run.replicate == 0 or settings.redraws or settings.hooks:
                founders = tabulation.with_bounds(model, lines, founders)
            self.write("players", founders)
            if self.run.replicate == 0 or "players" in settings.redraws or settings.hooks:
                self.write("curves", tabulation.curves(model, lines))
        if snapshots:
            self.write("rounds", tabulation.rounds(model, snapshots, schemas["rounds"]))
            figures = [snapshot.figures for snapshot in snapshots]
            self.write("population", tabulation.population(model, figures, schemas["population"]))
        if matches:
            self.write("matches", tabulation.matches_by_round(matches))
        if len(born):
            self.write("players", tabulation.births(model, born, self.run.traits))
        self.rows, self.fresh = 0, False

    def write(self, table: str, columns: Columns) -> None:
        schema = self.run.schemas[table]
        rows = to_arrow(columns, schema, self.run.cell, self.run.replicate)
        if table not in self.writers:
            # In a last and small piece, these would cost more than they save.
            buffer, large = io.BytesIO(), self.model.running or len(rows) > FEW_ROWS
            options = {"use_dictionary": large, "write_statistics": large}
            writer = pq.ParquetWriter(pa.PythonFile(buffer, "w"), schema, **options)
            self.writers[table] = writer, buffer
        self.writers[table][0].write_table(rows)

    def piece(self) -> Piece:
        model = self.model
        self.drain()
        added = self._files()
        # Within a round some pairings are ahead of others, so the last whole round's sums stand.
        if not model.within_round:
            for table, columns in tabulation.standing_tables(model).items():
                self.write(table, columns)
        state = checkpoint.save(model) if model.running or model.within_round else None
        hands, planned = model.dealer.hands, model.dealer.planned
        counts = model.round, hands - self.before[0], planned - self.before[1]
        piece = Piece(added, self._files(), state, *counts, library_versions())
        self.before, self.started = (hands, planned), time.monotonic()
        return piece

    def _files(self) -> dict[str, bytes]:
        writers, self.writers = self.writers, {}
        for writer, _ in writers.values():
            writer.close()
        return {table: buffer.getvalue() for table, (_, buffer) in writers.items()}
