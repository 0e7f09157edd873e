"""The founders and scores of many small cells, read together. pandas is slow by the call."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.engine.totals import LATE_SUMS, OWN_SUMS, SESSION_SUMS
from ...model.play.ledger import unit_count
from ...runs.results import Results, rows_of, survivors_of
from .cell_design import CellDesign

MAX_ROWS = 200_000  # in a batch, unless one cell has more
LIVING = ""  # Surviving agents are matched to rows as the hands of a group with no name.
POOLED = -1  # in place of a replicate
OF_SESSIONS = [*SESSION_SUMS, *LATE_SUMS.values()]

Rows = NDArray[np.intp]


def in_batches(cells: Iterable[CellDesign]) -> Iterator[list[CellDesign]]:
    batch: list[CellDesign] = []
    rows = 0
    for design in cells:
        each = design.rounds if design.changes else unit_count(design.players)
        size = design.replicates * design.players * (each + 1) * (1 + len(design.benchmarks))
        if batch and rows + size > MAX_ROWS:
            yield batch
            batch, rows = [], 0
        batch.append(design)
        rows += size
    if batch:
        yield batch


class CellRows:
    """Columns of the founders and of the scores, and the rows of each cell in them."""

    def __init__(self, results: Results, cells: list[CellDesign], shares: bool) -> None:
        numbers = [design.cell for design in cells]
        players, scores = rows_of(results, "players", numbers), rows_of(results, "scores", numbers)
        self.players = players = players[players["id"] == players["line"]]
        if lengths := {design.cell: design.session for design in cells if design.session}:
            late, keys = (
                rows_of(results, "sessions", [*lengths]),
                ["cell", "replicate", "id", "unit", "group"],
            )
            late = late.loc[late["last_hand"] == late["cell"].map(lengths), [*keys, *LATE_SUMS]]
            scores = scores.merge(late.rename(columns=LATE_SUMS), "left", keys)
        if changing := [design.cell for design in cells if shares and design.changes]:
            living = survivors_of(results, changing).value_counts().reset_index(name="hands")
            living = living.rename(columns={"line": "id"}).assign(unit=0, group=LIVING)
            scores = pd.concat(
                [scores, living.merge(scores[["cell", "replicate"]].drop_duplicates())]
            )
        self.founders: dict[str, NDArray[Any]] = {
            name: players[name].to_numpy()
            for name in ("replicate", "id", "benchmark", "name", "rule")
        } | {"kind": players["plays_like"].fillna(players["name"]).to_numpy()}
        self.scores = {name: scores[name].to_numpy() for name in ("replicate", "id", "unit")}
        self.scores["group"], groups = pd.factorize(scores["group"])
        self.groups = {name: code for code, name in enumerate(groups)}
        names = [name for name in (*OWN_SUMS, *OF_SESSIONS) if name in scores]
        self.sums = {name: scores[name].to_numpy(float, na_value=0) for name in names}
        apart = [design.cell for design in cells if not design.pools]
        #: By cell and replicate, or by cell and `POOLED`.
        self.founder_rows, self.score_rows = _places(players, apart), _places(scores, apart)

    def frame(self, rows: Rows) -> pd.DataFrame:
        """Return some founders as a table."""
        run = len(rows) and rows[-1] - rows[0] == len(rows) - 1  # A slice is far quicker.
        table = self.players.iloc[rows[0] : rows[-1] + 1] if run else self.players.take(rows)
        table.index = pd.RangeIndex(len(rows))
        return table


def _places(table: pd.DataFrame, apart: list[int]) -> dict[tuple[int, int], Rows]:
    cells = table["cell"].to_numpy()
    parts = np.where(np.isin(cells, apart), table["replicate"], POOLED)
    order = np.lexsort((parts, cells))
    starts = np.flatnonzero(np.diff(cells[order]) | np.diff(parts[order])) + 1
    return {
        (int(cells[rows[0]]), int(parts[rows[0]])): rows
        for rows in np.split(order, starts)
        if len(rows)
    }
