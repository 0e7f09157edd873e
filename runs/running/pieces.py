"""One run, played in pieces that can each be stored and resumed from."""

import io
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...agents.errors import quietly
from ...model.collection import new_collector
from ...model.model import Birth, PokerModel
from ...model.settings.run import Settings
from .. import schemas
from ..experiment import ENGINE_VERSION
from . import checkpoint

#: A piece ends with the first round to finish after this long, or within a round at twice this.
PIECE_SECONDS = 20.0
PIECE_BYTES = 16_000_000
ROWS_IN_MEMORY = 20_000


class Run(NamedTuple):
    """One replicate of one cell: all that a worker needs to play it."""

    cell: int
    replicate: int
    settings: Settings
    traits: list[str]
    label: str
    engine_version: int = ENGINE_VERSION

    @property
    def name(self) -> str:
        values = f" ({self.label})" if self.label else ""
        return f"cell {self.cell}{values}, replicate {self.replicate}"


@dataclass(frozen=True)
class Piece:
    """Parquet files by table: rows to add, and rows that replace the run's earlier ones."""

    added: dict[str, bytes]
    standing: dict[str, bytes]
    state: bytes | None  # None once the run is finished
    rounds: int  # finished, in the whole run
    hands: int  # played in this piece


def pieces(
    run: Run, state: bytes | None, threads: int, report: Callable[[int], None] = lambda hands: None
) -> Iterator[Piece]:
    """Play a run from its start or from a saved state, reporting each batch's hands."""
    if run.engine_version != ENGINE_VERSION:
        raise RuntimeError(
            f"This worker has engine version {ENGINE_VERSION}, not {run.engine_version}. "
            "Install the same blufflab everywhere."
        )
    model = PokerModel(run.settings, replicate=run.replicate, workers=threads)
    recorder = _Recorder(run, model)
    if state is None:
        recorder.write("players", schemas.founders(model))
        if run.replicate == 0 or "players" in run.settings.initial_population.redraws:
            recorder.write("curves", schemas.curves(model))
    else:
        checkpoint.restore(model, state)
    while model.running:
        # A piece that ends within a round has no scores, so the next one ends with that round.
        overdue = model.dealer.batches_done > 0
        for hands in model.play():
            recorder.hands += hands
            report(hands)
            if recorder.seconds > 2 * PIECE_SECONDS:
                yield recorder.piece()
                overdue = True
        recorder.finish_round()
        full = recorder.seconds > PIECE_SECONDS or recorder.size > PIECE_BYTES
        if overdue or full or not model.running:
            yield recorder.piece()


def next_piece(run: Run, state: bytes | None, threads: int) -> Piece:
    """Play one piece. This is the task that workers are sent."""
    with quietly():
        return next(pieces(run, state, threads))


class _Recorder:
    """Drains a model's data into Parquet as it goes, so that memory stays level."""

    def __init__(self, run: Run, model: PokerModel) -> None:
        self.run, self.model = run, model
        self.schemas = schemas.schemas(run.traits)
        self.writers: dict[str, tuple[pq.ParquetWriter, io.BytesIO]] = {}
        self.matches: list[schemas.Columns] = []
        self.born: list[Birth] = []
        self.rows = self.hands = 0
        self.started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def size(self) -> int:
        return sum(buffer.tell() for _, buffer in self.writers.values())

    def finish_round(self) -> None:
        model, dealer = self.model, self.model.dealer
        if not model.repeats_pairings:
            ids = np.arange(len(dealer.lineup.players))
            ids[: len(model.field)] = [agent.id for agent in model.field]
            pairs = ids[dealer.pairs(model.round)]
            played = schemas.matches(pairs, dealer.ledger.pairings.copy())
            self.matches.append(played | {"round": np.full(len(pairs), model.round + 1)})
            self.rows += len(pairs)
        model.step()
        self.born += model.newborn
        self.rows += len(model.field) + 20  # A round's own arrays weigh as much as many rows.
        if self.rows > ROWS_IN_MEMORY:
            self.drain()

    def drain(self) -> None:
        model = self.model
        if model.datacollector.model_vars["round"]:
            by_agent, population = schemas.collected(model)
            self.write("rounds", by_agent)
            self.write("population", population)
            model.datacollector = new_collector(model)
        if self.matches:
            joined = {k: np.concatenate([m[k] for m in self.matches]) for k in self.matches[0]}
            self.write("matches", joined)
        if self.born:
            self.write("players", schemas.births(self.born, model.traits))
        self.matches, self.born, self.rows = [], [], 0

    def write(self, table: str, columns: schemas.Columns) -> None:
        schema = self.schemas[table]
        if table not in self.writers:
            buffer = io.BytesIO()
            self.writers[table] = pq.ParquetWriter(pa.PythonFile(buffer, "w"), schema), buffer
        rows = schemas.to_arrow(columns, schema, self.run.cell, self.run.replicate)
        self.writers[table][0].write_table(rows)

    def piece(self) -> Piece:
        model = self.model
        self.drain()
        added = self._files()
        # Within a round some pairings are ahead of others, so the last whole round's sums stand.
        if model.dealer.batches_done == 0:
            for table, columns in schemas.standing_tables(model).items():
                self.write(table, columns)
        state = checkpoint.save(model) if model.running else None
        piece = Piece(added, self._files(), state, model.round, self.hands)
        self.hands, self.started = 0, time.monotonic()
        return piece

    def _files(self) -> dict[str, bytes]:
        writers, self.writers = self.writers, {}
        for writer, _ in writers.values():
            writer.close()
        return {table: buffer.getvalue() for table, (_, buffer) in writers.items()}
