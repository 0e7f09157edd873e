"""What analyses must know about a cell."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from ...model.observer import SWEPT
from ...runs.results import Results
from ...runs.storage.manifest import UNUSED


@dataclass(frozen=True)
class CellFacts:
    """A row of `Results.cells`."""

    cell: int
    replicates: int
    game: str
    seed: int
    rounds: int
    hands: int
    duplicate: bool
    exact: bool
    pairing: str
    players: int
    drawn: int  # how many of the players are drawn at random
    redrawn: str  # what each replicate draws anew, as in "players and network", or ""
    benchmarks: tuple[str, ...]
    update: str  # "" without evolution
    profit_unit: str
    independent_unit: str
    swept: Mapping[str, Any]
    model: str  # the name of a user's class, or ""
    hooks: tuple[str, ...]  # the methods that it overrides
    session: int  # hands in a whole one, or 0 if there are none
    carry_stacks: bool

    @property
    def changes(self) -> bool:
        """Whether players or pairs may change between rounds."""
        return self.independent_unit == "replicate"

    @property
    def changed_by_user(self) -> bool:
        return self.changes and bool(self.hooks or not self.update)

    @property
    def labels(self) -> dict[str, Any]:
        """The cell's number and swept values as columns, or none without a sweep."""
        # `rule` is a column of every ranking already.
        swept = {SWEPT + key if key == "rule" else key: value for key, value in self.swept.items()}
        return {"cell": self.cell, **swept} if swept else {}


def cell_facts(results: Results, cells: Collection[int] | None = None) -> Iterator[CellFacts]:
    """Yield the facts of some cells or of all, in order."""
    table, keys = results.cells, results.swept
    for row in (table if cells is None else table[table["cell"].isin(cells)]).to_dict("records"):
        row = UNUSED | row
        row |= {key: tuple(row[key].split()) for key in ("benchmarks", "hooks")}
        row["swept"] = {key: row[SWEPT + key] for key in keys}
        yield CellFacts(*(row[field.name] for field in fields(CellFacts)))
