"""Scores as arrays of players by independent units, grouped as they may be pooled."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError, unknown
from ...agents.rules import NAMED_RULES, RULES, TABLE
from ...model.engine.totals import OWN_SUMS
from ...model.measures import (
    FINAL_SHARE,
    MEASURES,
    SESSION_MEASURES,
    Array,
    Sums,
    estimate,
    units_of,
)
from ...runs.results import Results
from ...runs.schemas import FIELD
from .cell_design import CellDesign, cell_designs
from .cell_rows import LIVING, OF_SESSIONS, POOLED, CellRows, in_batches

_BUILT_IN = *RULES.values(), *NAMED_RULES.values(), TABLE
_MEMORYLESS = {rule.name for rule in _BUILT_IN if rule.memory is None}


@dataclass(frozen=True)
class Panel:
    """The players of one cell and their sums.

    It pools the cell's replicates, unless they redraw players or network: then it is just one.
    """

    design: CellDesign
    labels: dict[str, Any]  # the columns that tell this panel from the others
    replicates: list[int]
    rounds: int  # played, over those replicates
    players: pd.DataFrame  # the founders of the field, in the order of the rows
    units: pd.MultiIndex  # replicate and unit, in the order of the columns
    groups: dict[str, Sums]  # against the field, and against each benchmark
    others: dict[str, Sums]  # likewise, in one row, for any lines that have none of their own
    marks: dict[str, str]  # each benchmark's kind, as in `kinds`
    learning: set[str]  # the groups whose matches may have a player with a memory
    bred: bool  # whether a line ended with several agents, if shares were asked for
    of_types: bool = False  # whether a row is a type

    @property
    def exact(self) -> bool:
        return self.design.independent_unit == "exact"

    @property
    def hands(self) -> int:
        """The hands behind one pairing that lasts; under random pairing, behind one player."""
        return self.rounds * self.design.hands

    def against(self, opponents: str) -> Sums:
        if opponents == "solver" and opponents not in self.groups and "nash" in self.groups:
            return self.groups["nash"]  # which is the solver of a small game
        if opponents not in self.groups:
            hint = " nash exists only in the small games." if opponents == "nash" else ""
            raise InputError(
                f"{unknown('opponent in these results:', opponents, self.groups)}{hint}"
            )
        return self.groups[opponents]

    def context(self, units: Any) -> dict[str, Any]:
        """Return the columns that say what an estimate is measured in and rests on."""
        profit_unit, unit = self.design.profit_unit, self.design.independent_unit
        return {"profit_unit": profit_unit, "independent_unit": unit, "n_units": units}

    def estimate(self, measure: str, opponents: str, name: str | None = None) -> dict[str, Array]:
        """Return each row's measure against a group, with its interval."""
        return estimate_of([self], measure, opponents, name)

    def units_against(self, opponents: str) -> NDArray[np.int64]:
        return units_of(self.against(opponents), self.design.changes)

    @functools.cached_property
    def kinds(self) -> NDArray[Any]:
        """For each row, a name that it shares with just those who play identically."""
        like, names = (self.players[name].tolist() for name in ("plays_like", "name"))
        pairs = zip(like, names, strict=True)
        return np.array([kind if isinstance(kind, str) else name for kind, name in pairs], object)

    def copies(self, opponents: str) -> NDArray[np.bool_]:
        """Return the rows that play just as all of a group do."""
        if opponents == FIELD:
            return np.full(len(self.players), len(set(self.kinds)) == 1)
        return np.asarray(self.kinds == self.marks.get(opponents))

    @property
    def selects(self) -> bool:
        """Whether success here is to spread: under evolution, or where a user's model bred."""
        return bool(self.design.update) or self.bred


def stacked(alike: list[Panel], opponents: str) -> Sums:
    """Return the sums of panels with as many units and the same design, one below the other."""
    each = [panel.against(opponents) for panel in alike]
    if len(each) == 1:
        return each[0]
    return {name: np.concatenate([sums[name] for sums in each]) for name in each[0]}


def estimate_of(
    alike: list[Panel], measure: str, opponents: str, name: str | None = None
) -> dict[str, Array]:
    """Return a measure and its interval for each row of such panels."""
    sums, exact, uneven = stacked(alike, opponents), alike[0].exact, alike[0].design.changes
    copies = np.concatenate([panel.copies(opponents) for panel in alike])
    return estimate(sums, measure, exact, name, copies=copies, uneven=uneven)


def panels(
    results: Results, cells: Collection[int] | None = None, shares: bool = False
) -> Iterator[Panel]:
    """Yield the panels of some cells or of all, reading only so many cells at a time.

    With `shares`, a population that changes also has the sums of `final_share`.
    """
    started = results.runs[results.runs["rounds"] > 0]
    if started.empty:
        raise InputError(f"No round is finished yet. {results.unfinished}")
    runs: dict[int, dict[int, int]] = defaultdict(dict)
    for cell, replicate, rounds in started[["cell", "replicate", "rounds"]].to_numpy().tolist():
        runs[cell][replicate] = rounds
    for some in in_batches(
        design for design in cell_designs(results, cells) if design.cell in runs
    ):
        batch = CellRows(results, some, shares)
        for design in some:
            played = runs[design.cell]
            if design.pools:
                yield _panel(batch, design, POOLED, played)
                continue
            for replicate in sorted(played):
                if (design.cell, replicate) in batch.score_rows:
                    yield _panel(batch, design, replicate, {replicate: played[replicate]})


def by_cell(
    results: Results, cells: Collection[int] | None = None, shares: bool = False
) -> Iterator[list[Panel]]:
    """Yield the `panels` of each cell together."""
    for _, cell in itertools.groupby(panels(results, cells, shares), lambda p: p.design.cell):
        yield list(cell)


def _panel(batch: CellRows, design: CellDesign, part: int, rounds: dict[int, int]) -> Panel:
    """`rounds` are those that each of the panel's replicates has played."""
    founders, replicates = batch.founders, list(rounds)
    field, entries = batch.founder_rows[design.cell, part], batch.score_rows[design.cell, part]
    field = field[np.isin(founders["replicate"][field], replicates)]
    outside, field = field[founders["benchmark"][field]], field[~founders["benchmark"][field]]
    marks = dict(zip(founders["name"][outside], founders["kind"][outside], strict=True))
    learning = set[str]()
    if design.session:  # Results do not say whether a user's rule has a memory.
        rules = zip(founders["name"][outside], founders["rule"][outside], strict=True)
        learning = {name for name, rule in rules if rule not in _MEMORYLESS}
        learning |= {FIELD, *marks} if {*founders["rule"][field]} - _MEMORYLESS else set()
    if design.changed_by_user:
        keys = pd.DataFrame({name: batch.scores[name][entries] for name in ("replicate", "id")})
        players, row = _in_every_replicate(batch.frame(field), keys, replicates)
    else:
        field = field[founders["replicate"][field] == replicates[0]]
        ids, wanted = founders["id"][field], batch.scores["id"][entries]
        rows = np.full(max(ids.max(initial=0), wanted.max()) + 1, -1)
        rows[ids] = np.arange(len(ids))
        row = rows[wanted]
        players, entries, row = batch.frame(field), entries[row >= 0], row[row >= 0]
    replicate, unit, against = (batch.scores[n][entries] for n in ("replicate", "unit", "group"))
    width = int(unit.max()) + 1
    codes, column = np.unique(replicate * width + unit, return_inverse=True)
    units = _units(codes.astype(np.int64).tobytes(), width)
    groups: dict[str, Sums] = {}
    others: dict[str, Sums] = {}
    names = [*OWN_SUMS, *OF_SESSIONS] if design.session else OWN_SUMS
    values = np.array([batch.sums[name][entries] for name in names])
    for opponents in (FIELD, *design.benchmarks, LIVING):
        chosen = against == batch.groups.get(opponents, -1)
        sums = np.zeros((len(names), len(players) + 1, len(units)))  # Row -1 is for the others.
        sums[:, row[chosen], column[chosen]] = values[:, chosen]
        if (rest := chosen & (row < 0)).any():
            sums[:, -1] = [np.bincount(column[rest], v, len(units)) for v in values[:, rest]]
            others[opponents] = dict(zip(names, sums[:, -1:], strict=True))
        groups[opponents] = dict(zip(names, sums[:, :-1], strict=True))
    living, unlisted = groups.pop(LIVING)["hands"], others.pop(LIVING, {}).get("hands", 0)
    if (against == batch.groups.get(LIVING, -1)).any():
        share = living / np.maximum(living.sum(axis=0) + unlisted, 1)
        groups[FIELD] = {**groups[FIELD], "living": share, "censuses": np.ones_like(share)}
    labels = design.labels | ({} if part == POOLED else {"replicate": part})
    played, bred = (replicates, sum(rounds.values())), bool((living > 1).any())
    return Panel(design, labels, *played, players, units, groups, others, marks, learning, bred)


@functools.lru_cache(maxsize=8)  # Most cells have the same.
def _units(codes: bytes, width: int) -> pd.MultiIndex:
    places = np.divmod(np.frombuffer(codes, np.int64), width)
    return pd.MultiIndex.from_arrays(places, names=["replicate", "unit"])


def _in_every_replicate(
    players: pd.DataFrame, scores: pd.DataFrame, replicates: list[int]
) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """Return the founders whom all replicates have, and the row of each score, or else -1.

    A newcomer's id depends on the births before it, so it is known by what it is instead.
    """
    own = ["replicate", "id", "line", "born", "plays_like", "exploitability"]
    sort = players.groupby(list(players.columns.drop(own)), dropna=False).ngroup()
    who = players.groupby([sort, players.groupby([sort, "replicate"]).cumcount()]).ngroup()
    shown = (who.map(who.value_counts()) == len(replicates)) & (
        players["replicate"] == replicates[0]
    )
    rows = pd.Index(who[shown]).get_indexer(who)
    keys = (pd.MultiIndex.from_frame(table[["replicate", "id"]]) for table in (players, scores))
    found = next(keys).get_indexer(next(keys))
    players = players[shown].reset_index(drop=True)
    numbered = players["name"] + " (id " + players["id"].astype(str) + ")"
    players["name"] = players["name"].mask(players["name"].duplicated(), numbered)
    return players, np.where(found < 0, -1, rows[found])


def split_measure(
    by: str, against: str | None, others: tuple[str, ...] = ()
) -> tuple[str, str | None]:
    """Return the measure and the opponents that a column such as `profit_vs_ideal` names."""
    measure, _, opponents = str(by).partition("_vs_")
    known = [*MEASURES, *SESSION_MEASURES, FINAL_SHARE, *others]
    if measure not in known or (opponents and measure in others):
        raise unknown("measure", by, [*known, "profit_vs_ideal"])
    if opponents and against not in (None, FIELD, opponents):
        raise InputError(f"{by} is against {opponents}, so it cannot also be against {against}.")
    return measure, opponents or against
