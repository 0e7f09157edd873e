"""Results as DataFrames. Reading them runs no code of the experiment."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..agents.errors import InputError, quietly, unknown
from ..model.collection import census
from ..model.model import PokerModel
from ..model.notes import UNFINISHED_OPENING, Kind, Note
from . import schemas
from .experiment import Experiment
from .storage.manifest import MANIFEST, SWEPT, cells_table, new_manifest, read_manifest
from .storage.receipts import Receipt, read_receipts, read_verified
from .storage.store import CELLS

#: Returns a table's rows for one cell, or for all.
Reader = Callable[[str, int | None], pd.DataFrame]


def _table(name: str) -> property:
    return property(lambda results: results.table(name), doc=f"The whole `{name}` table.")


def _check_table(name: str) -> None:
    if name not in schemas.TABLES:
        raise unknown("table", name, schemas.TABLES)


class Results:
    """The tables of an experiment, as `run` and `load` return them.

    `cells` has a row for each cell, `runs` says how far each run has come, and `manifest` holds
    the experiment. The other tables are read when asked for.
    """

    players = _table("players")
    scores = _table("scores")
    matches = _table("matches")
    blocks = _table("blocks")
    rounds = _table("rounds")
    population = _table("population")
    curves = _table("curves")

    def __init__(
        self,
        manifest: dict[str, Any],
        cells: pd.DataFrame,
        runs: pd.DataFrame,
        reader: Reader,
        folder: Path | None = None,
    ) -> None:
        self.manifest, self.cells, self.runs, self.folder = manifest, cells, runs, folder
        self._reader = reader

    def __repr__(self) -> str:
        place = f" in {self.folder}" if self.folder else ""
        return f"<Results of {self.manifest['name']}{place}: {len(self.runs)} runs>"

    def table(self, name: str, cell: int | None = None) -> pd.DataFrame:
        """Return a table, or only one cell's rows of it."""
        _check_table(name)
        return self._reader(name, cell)

    def with_tables(self, **tables: pd.DataFrame) -> "Results":
        """Return results in which some tables are replaced, to analyse a subset or your own."""
        for name in tables:
            _check_table(name)

        def read(name: str, cell: int | None) -> pd.DataFrame:
            if name not in tables:
                return self.table(name, cell)
            return tables[name] if cell is None else tables[name][tables[name]["cell"] == cell]

        return Results(self.manifest, self.cells, self.runs, read)

    @property
    def swept(self) -> list[str]:
        """The keys that differ between cells. `cells` has each as a column `sweep.KEY`."""
        return [name.removeprefix(SWEPT) for name in self.cells if name.startswith(SWEPT)]

    @property
    def unfinished(self) -> str | None:
        """A sentence on what is missing, or None if every run is finished."""
        planned, done = self.cells["replicates"].sum(), self.runs["finished"].sum()
        if done == planned:
            return None
        rounds = (self.cells["replicates"] * self.cells["rounds"]).sum()
        return Note(
            f"{UNFINISHED_OPENING}: {done:,} of {planned:,} runs are complete, and "
            f"{self.runs['rounds'].sum():,} of {rounds:,} rounds. "
            "Repeat the `blufflab run` command to finish them.",
            Kind.UNFINISHED,
        )


ResultsLike = Results | PokerModel | str | os.PathLike[str]


def load(source: ResultsLike) -> Results:
    """Return the results in a folder, or those of a model's rounds so far."""
    if isinstance(source, Results):
        return source
    if isinstance(source, PokerModel):
        return _of_model(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A {type(source).__name__} is not results. Give what `run` returned, or its folder."
        )
    return from_folder(Path(source))


def from_folder(folder: Path, replicates: int | None = None) -> Results:
    """Return a folder's results, or only the first so many replicates of each cell."""
    if (manifest := read_manifest(folder)) is None:
        raise _no_results(folder)
    try:
        cells = pd.read_parquet(folder / CELLS)
    except (OSError, ValueError):
        raise _damaged(folder / CELLS) from None
    if replicates is not None and f"{SWEPT}replicates" not in cells:
        cells["replicates"] = manifest["experiment"]["replicates"] = replicates
    planned = cells["replicates"].to_dict()
    by_cell: dict[int, list[Receipt]] = defaultdict(list)
    for (cell, replicate), receipt in read_receipts(folder, manifest["identity"]).items():
        if replicate < planned.get(cell, 0):
            by_cell[cell].append(receipt)
    receipts = [receipt for some in by_cell.values() for receipt in some]
    columns = ["cell", "replicate", "rounds", "hands", "finished"]
    runs = pd.DataFrame([[getattr(r, key) for key in columns] for r in receipts], columns=columns)
    layouts, place = schemas.schemas(manifest["traits"]), folder.absolute()

    def read(table: str, cell: int | None) -> pd.DataFrame:
        parts = [layouts[table].empty_table()]
        for receipt in receipts if cell is None else by_cell.get(cell, ()):
            for name, expected in receipt.files.items():
                if name.startswith(f"{table}/"):
                    if (data := read_verified(place, name, expected)) is None:
                        raise _damaged(folder / name)
                    parts.append(pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False))
        return pa.concat_tables(parts).to_pandas(use_threads=False)

    return Results(manifest, cells, runs, read, folder)


def _of_model(model: PokerModel) -> Results:
    if model.round == 0:
        raise InputError("This model has played no round yet. Call its step() first.")
    with quietly():
        keys = model.settings.to_dict() | {"rounds": model.round}
        experiment = Experiment(model.settings.files, **keys)
    layouts = schemas.schemas(model.traits)
    scores = schemas.scores(model)
    later = {
        "scores": lambda: scores,
        "players": lambda: schemas.founders(model),
        "curves": lambda: schemas.curves(model),
        "rounds": lambda: schemas.collected(model)[0],
        "population": lambda: _census_history(model),
    }

    def read(table: str, cell: int | None) -> pd.DataFrame:
        if table not in ("scores", "players", "curves") and model.round != keys["rounds"]:
            raise InputError("The model has played on since these results. Load it again.")
        columns = (
            later[table]() if table in later else schemas.standing_tables(model).get(table, {})
        )
        return schemas.to_arrow(columns, layouts[table], 0, 0).to_pandas(use_threads=False)

    hands = model.round * model.settings.hands * len(model.dealer.ledger.pairings)
    run = {"cell": 0, "replicate": 0, "rounds": model.round, "hands": hands, "finished": True}
    return Results(new_manifest(experiment), cells_table(experiment), pd.DataFrame([run]), read)


def _census_history(model: PokerModel) -> schemas.Columns:
    """Return what was collected, and the present round even if it was not."""
    collected, now = schemas.collected(model)[1], census(model, model.traits)
    earlier = len(collected["round"]) - (model.round in collected["round"][-1:])
    return {name: [*values[:earlier], now[name]] for name, values in collected.items()}


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is missing or damaged, or a run has just replaced it. "
        "Try again, or repeat the `blufflab run` command to restore it."
    )


def _no_results(folder: Path) -> InputError:
    if (folder / MANIFEST).is_file() and (folder / CELLS).is_file():
        return _damaged(folder / MANIFEST)
    inside = sorted(folder.glob(f"*/{MANIFEST}")) if folder.is_dir() else []
    hint = f"Did you mean {inside[-1].parent}?" if inside else "Give a folder that `run` wrote."
    return InputError(f"There are no results in {folder}. {hint}")
