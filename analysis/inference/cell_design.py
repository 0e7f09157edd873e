"""What analyses must know about a cell."""

import functools
import json
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from ...model.games import game_named
from ...model.games.small import GAME_KEYS
from ...model.measures import payoff_measure
from ...model.settings.keys import with_keys
from ...model.settings.run import Evolution, Network
from ...model.table import SWEPT
from ...runs.results import Results

#: Keys whose names a ranking uses for something else.
_ALSO_COLUMNS = ("rule", "exploitability")


@dataclass(frozen=True)
class CellDesign:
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
    changes: bool  # whether players or pairs may change between rounds
    evolution: Evolution | None
    network: Network | None  # if one is used

    @property
    def idle_keys(self) -> set[str]:
        """Keys that are known to do nothing to play here."""
        idle = {"collect_every", *(["stack"] if self.game != "holdem" else [])}
        idle |= GAME_KEYS.keys() - dict(game_named(self.game).keys).keys()
        return set() if self.model else idle if self.update == "ruin" else {*idle, "bankroll"}

    @property
    def payoff(self) -> str:
        """The measure of who wins most."""
        return payoff_measure(self.carry_stacks)

    @property
    def pools(self) -> bool:
        """Whether its replicates have the same players and network, and so can be pooled."""
        return not (self.redrawn and self.replicates > 1)

    @property
    def changed_by_user(self) -> bool:
        return self.changes and bool(self.hooks or not self.update)

    @property
    def labels(self) -> dict[str, Any]:
        """The cell's number and swept values as columns, or none without a sweep."""
        # `rule` is a column of every ranking already.
        swept = {
            SWEPT + key if key in _ALSO_COLUMNS else key: value for key, value in self.swept.items()
        }
        return {"cell": self.cell, **swept} if swept else {}


_FIELDS = [field.name for field in fields(CellDesign)]


@functools.lru_cache
def _names(text: str) -> tuple[str, ...]:
    return tuple(shlex.split(text))


def cell_designs(results: Results, cells: Collection[int] | None = None) -> Iterator[CellDesign]:
    """Yield the design of some cells or of all, in order."""
    table, keys = results.cells, results.swept
    for row in (table if cells is None else table[table["cell"].isin(cells)]).to_dict("records"):
        row |= {key: _names(row[key]) for key in ("benchmarks", "hooks")}
        row["swept"] = swept = {key: row[SWEPT + key] for key in keys}
        row["changes"] = row["independent_unit"] == "replicate"
        for name, section, used in (
            ("evolution", Evolution, row["update"]),
            ("network", Network, row["pairing"] == "network"),
        ):
            row[name] = section.checked(_table(results, swept, name)) if used else None
        yield CellDesign(*(row[name] for name in _FIELDS))


def values_of(results: Results, key: str) -> pd.Series:
    """Return a key of the experiment as each cell has it, by cell."""
    cells = results.cells.set_index("cell")
    return cells.get(SWEPT + key, pd.Series(results.manifest["experiment"][key], cells.index))


def _table(results: Results, swept: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Return a table of the experiment as one cell has it. A swept table is stored as JSON."""
    changes = {
        key: json.loads(value) if str(value).startswith("{") else value
        for key, value in swept.items()
        if key.partition(".")[0] == name
    }
    return dict(with_keys(results.manifest["experiment"], changes).get(name, {}))
