"""Results as DataFrames. Reading them runs no code of the experiment."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
import pyarrow as pa

from ..agents.errors import InputError, unknown
from ..model.notes import UNFINISHED_OPENING, Kind, Note
from ..model.table import SWEPT
from . import schemas
from .experiment import ENGINE_VERSION
from .manifest import CELLS, INPUTS, MANIFEST, read_cells, read_manifest
from .storage.receipts import PROGRESS, Receipt, note_strays, read_receipts
from .storage.table_cache import TableCache, damage

if TYPE_CHECKING:
    from ..model.model import PokerModel

#: Returns a table's rows for some cells, or for all.
Reader = Callable[[str, Sequence[int] | None], pd.DataFrame]


def _table(name: str) -> property:
    return property(lambda results: results.table(name), doc=f"The whole `{name}` table.")


def _check_table(name: str) -> None:
    if name not in schemas.ALL_TABLES:
        raise unknown("table", name, schemas.ALL_TABLES)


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
    sessions = _table("sessions")

    def __init__(
        self,
        manifest: dict[str, Any],
        cells: pd.DataFrame,
        runs: pd.DataFrame,
        reader: Reader,
        folder: Path | None = None,
        survivors: pd.DataFrame | None = None,
    ) -> None:
        self.manifest, self.cells, self.runs, self.folder = manifest, cells, runs, folder
        self._reader, self._survivors = reader, survivors

    def __repr__(self) -> str:
        cells, runs = self.cells, self.runs

        def listed(column: str) -> str:
            values = [str(value) for value in cells[column].unique() if value != ""]
            return ", ".join(values[:5] + (["..."] if len(values) > 5 else []))

        facts = {key: listed(key) for key in ("model", "game", "players", "pairing")}
        facts |= {
            "types": ", ".join(self.manifest["types"][:10]),
            "evolution": listed("update"),
            "swept": f"{', '.join(self.swept)}, in {len(cells):,} cells" if self.swept else "",
            "runs": f"{len(runs):,}, with {runs['rounds'].sum():,} rounds "
            f"and {runs['hands'].sum():,} hands in all",
            "seed": listed("seed"),
            "independent unit": listed("independent_unit"),
            "tables": ", ".join(schemas.tables_of(self.manifest)),
        }
        title = f"Results of {self.manifest['name']}{f' in {self.folder}' if self.folder else ''}"
        rows = (f"  {name}: {text}" for name, text in facts.items() if text)
        return "\n".join(filter(None, [title, *rows, self.unfinished]))

    def table(self, name: str, cell: int | None = None) -> pd.DataFrame:
        """Return a table, or only one cell's rows of it."""
        _check_table(name)
        return self._reader(name, None if cell is None else [cell])

    def with_tables(self, **tables: pd.DataFrame) -> "Results":
        """Return results in which some tables are replaced, to analyse a subset or your own."""
        for name in tables:
            _check_table(name)

        def read(name: str, cells: Sequence[int] | None) -> pd.DataFrame:
            if (table := tables.get(name)) is None:
                return self._reader(name, cells)
            return table if cells is None else table[table["cell"].isin(cells)]

        return Results(self.manifest, self.cells, self.runs, read, survivors=self._survivors)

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
        how = "Repeat the `blufflab run` command to finish them."
        if self.manifest["engine_version"] != ENGINE_VERSION:
            how = f"Only blufflab {self.manifest['versions']['blufflab']} can finish them."
        return Note(
            f"{UNFINISHED_OPENING}: {done:,} of {planned:,} runs are complete, and "
            f"{self.runs['rounds'].sum():,} of {rounds:,} rounds.",
            Kind.UNFINISHED,
            advice=how,
        )


def rows_of(results: Results, table: str, cells: Sequence[int]) -> pd.DataFrame:
    """Return several cells' rows of a table at once."""
    return results._reader(table, cells)


def first_cells(results: Results, count: int) -> Results:
    runs = results.runs[results.runs["cell"] < count]
    return Results(results.manifest, results.cells[:count], runs, results._reader, results.folder)


def survivors_of(results: Results, cells: Sequence[int]) -> pd.DataFrame:
    if results._survivors is not None:
        return results._survivors.assign(cell=0)
    rounds = rows_of(results, "rounds", cells)
    last = rounds["round"] == rounds.groupby(["cell", "replicate"])["round"].transform("max")
    return rounds.loc[last, ["cell", "replicate", "line"]]


ResultsLike: TypeAlias = "Results | PokerModel | str | os.PathLike[str]"


def load(source: ResultsLike) -> Results:
    """Open results for analysis.

    Parameters
    ----------
    source
        A folder that `run` wrote, or a model, for its rounds so far.

    Returns
    -------
    The `Results`, whose tables are read when asked for.
    """
    if isinstance(source, Results):
        return source
    if isinstance(source, str | os.PathLike):
        return from_folder(Path(source))
    from .unsaved import parts_of  # It brings in Mesa, which stored results do without.

    return Results(*parts_of(source))


def from_folder(folder: Path, replicates: int | None = None) -> Results:
    """Return a folder's results, or only the first so many replicates of each cell."""
    if (manifest := read_manifest(folder)) is None:
        raise _no_results(folder)
    if (cells := read_cells(folder)) is None:
        raise damage(folder / CELLS)
    note_strays(folder, schemas.tables_of(manifest))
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
    layouts, cache = schemas.schemas(manifest), TableCache(folder)

    def read(table: str, chosen: Sequence[int] | None) -> pd.DataFrame:
        some = receipts if chosen is None else [r for c in chosen for r in by_cell.get(c, ())]
        parts = [part for receipt in some for part in cache.parts(table, receipt)]
        return pa.concat_tables([layouts[table].empty_table(), *parts]).to_pandas(use_threads=False)

    for cell in cells.index[cells["hooks"] != ""]:
        drawn = cells.loc[cell, "redrawn"]
        if "players" not in drawn and _starts_differ(read("players", [cell])):
            cells.loc[cell, "redrawn"] = f"players and {drawn}" if drawn else "players"
    return Results(manifest, cells, runs, read, folder)


def _starts_differ(players: pd.DataFrame) -> bool:
    """Return whether a user's model began its replicates with different players."""
    first = players[players["born"] == 0]
    copies = first.drop(columns="replicate").value_counts(dropna=False)
    return bool((copies != first["replicate"].nunique()).any())


def _no_results(folder: Path) -> InputError:
    begun = (folder / MANIFEST).is_file() and (folder / CELLS).is_file()
    if begun or any(folder.glob(f"{PROGRESS}/c*-r*.json")):
        again = folder / INPUTS / "experiment.toml"
        return InputError(
            f"{folder / MANIFEST} is missing or damaged. Repeating the `blufflab run` command "
            "restores it, and plays nothing that is stored."
            + (f" So does: blufflab run {again} --out {folder}" if again.is_file() else "")
        )
    inside = sorted(folder.glob(f"*/{MANIFEST}")) if folder.is_dir() else []
    hint = f"Did you mean {inside[-1].parent}?" if inside else "Give a folder that `run` wrote."
    return InputError(f"There are no results in {folder}. {hint}")
