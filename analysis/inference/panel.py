"""Scores as arrays of players by independent units, grouped as they may be pooled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError, unknown
from ...model.engine.totals import OWN_SUMS, SESSION_SUMS
from ...model.measures import (
    MEASURES,
    SESSION_MEASURES,
    SHARE_LEFT,
    Array,
    Sums,
    estimate,
    units_of,
)
from ...runs.results import Results
from ...runs.schemas import FIELD
from .facts import CellFacts, cell_facts

_LIVING = ""  # Surviving agents are matched to rows as the hands of a group with no name.


@dataclass(frozen=True)
class Panel:
    """The players of one cell and their sums.

    It pools the cell's replicates, unless they redraw players or network: then it is just one.
    """

    facts: CellFacts
    labels: dict[str, Any]  # the columns that tell this panel from the others
    replicates: list[int]
    rounds: int  # played, over those replicates
    players: pd.DataFrame  # the founders of the field, in the order of the rows
    units: pd.MultiIndex  # replicate and unit, in the order of the columns
    groups: dict[str, Sums]  # against the field, and against each benchmark
    others: dict[str, Sums]  # likewise, in one row, for any lines that have none of their own
    marks: dict[str, str]  # each benchmark's kind, as in `kinds`
    bred: bool  # whether a line ended with several agents, if shares were asked for
    of_types: bool = False  # whether a row is a type

    @property
    def exact(self) -> bool:
        return self.facts.independent_unit == "exact"

    @property
    def hands(self) -> int:
        """The hands behind one pairing that lasts; under random pairing, behind one player."""
        return self.rounds * self.facts.hands

    def against(self, group: str) -> Sums:
        if group not in self.groups:
            hint = " nash exists only in the small games." if group == "nash" else ""
            raise InputError(f"{unknown('opponent in these results:', group, self.groups)}{hint}")
        return self.groups[group]

    def context(self, units: Any) -> dict[str, Any]:
        """Return the columns that say what an estimate is measured in and rests on."""
        profit_unit, unit = self.facts.profit_unit, self.facts.independent_unit
        return {"profit_unit": profit_unit, "independent_unit": unit, "n_units": units}

    def estimate(self, measure: str, group: str, name: str | None = None) -> dict[str, Array]:
        """Return each row's measure against a group, with its interval."""
        sums, uneven = self.against(group), self.facts.changes
        return estimate(sums, measure, self.exact, name, copies=self.copies(group), uneven=uneven)

    def units_against(self, group: str) -> NDArray[np.int64]:
        return units_of(self.against(group), self.facts.changes)

    @property
    def kinds(self) -> NDArray[Any]:
        """For each row, a name that it shares with just those who play identically."""
        return np.asarray(self.players["plays_like"].fillna(self.players["name"]))

    def copies(self, group: str) -> NDArray[np.bool_]:
        """Return the rows that play just as all of a group do."""
        if group == FIELD:
            return np.full(len(self.players), len(set(self.kinds)) == 1)
        return np.asarray(self.kinds == self.marks.get(group))

    @property
    def selects(self) -> bool:
        """Whether success here is to spread: under evolution, or where a user's model bred."""
        return bool(self.facts.update) or self.bred


def panels(
    results: Results, cells: list[int] | None = None, shares: bool = False
) -> Iterator[Panel]:
    """Yield the panels of some cells or of all, reading one cell at a time.

    With `shares`, a population that changes also has the sums of `final_share`.
    """
    started = results.runs[results.runs["rounds"] > 0]
    if started.empty:
        raise InputError(f"No round is finished yet. {results.unfinished}")
    runs = dict(iter(started.groupby("cell")))
    for facts in cell_facts(results, cells):
        if (cell := facts.cell) not in runs:
            continue
        rounds = runs[cell].set_index("replicate")["rounds"]
        players, scores = results.table("players", cell), results.table("scores", cell)
        players = players[players["id"] == players["line"]]
        if shares and facts.changes:
            living = results.survivors(cell).value_counts().reset_index(name="hands")
            living = living.rename(columns={"line": "id"}).assign(unit=0, group=_LIVING)
            scores = pd.concat([scores, living[living["replicate"].isin(scores["replicate"])]])
        if not (facts.redrawn and facts.replicates > 1):
            yield _panel(facts, facts.labels, rounds, players, scores)
            continue
        for replicate, some in scores.groupby("replicate"):
            named = facts.labels | {"replicate": replicate}
            yield _panel(facts, named, rounds.loc[[replicate]], players, some)


def _panel(
    facts: CellFacts,
    labels: dict[str, Any],
    rounds: pd.Series,
    players: pd.DataFrame,
    scores: pd.DataFrame,
) -> Panel:
    players = players[players["replicate"].isin(rounds.index)]
    outside, players = players[players["benchmark"]], players[~players["benchmark"]]
    marks = dict(zip(outside["name"], outside["plays_like"].fillna(outside["name"]), strict=True))
    if facts.changed_by_user:
        players, row = _in_every_replicate(players, scores, rounds.index)
    else:
        players = players[players["replicate"] == rounds.index[0]].reset_index(drop=True)
        row = pd.Index(players["id"]).get_indexer(scores["id"])
        scores, row = scores[row >= 0], row[row >= 0]
    width = int(scores["unit"].max()) + 1
    codes, column = np.unique(scores["replicate"] * width + scores["unit"], return_inverse=True)
    units = pd.MultiIndex.from_arrays(np.divmod(codes, width), names=["replicate", "unit"])
    groups: dict[str, Sums] = {}
    others: dict[str, Sums] = {}
    names = [*OWN_SUMS, *SESSION_SUMS] if facts.session else OWN_SUMS
    values = scores[names].to_numpy(na_value=0)
    for group in (FIELD, *facts.benchmarks, _LIVING):
        chosen = (scores["group"] == group).to_numpy()
        sums = np.zeros((len(names), len(players) + 1, len(units)))  # Row -1 is for the others.
        sums[:, row[chosen], column[chosen]] = values[chosen].T
        if (rest := chosen & (row < 0)).any():
            sums[:, -1] = [np.bincount(column[rest], v, len(units)) for v in values[rest].T]
            others[group] = dict(zip(names, sums[:, -1:], strict=True))
        groups[group] = dict(zip(names, sums[:, :-1], strict=True))
    living, unlisted = groups.pop(_LIVING)["hands"], others.pop(_LIVING, {}).get("hands", 0)
    if (scores["group"] == _LIVING).any():
        share = living / np.maximum(living.sum(axis=0) + unlisted, 1)
        groups[FIELD] = {**groups[FIELD], "living": share, "censuses": np.ones_like(share)}
    played = list(rounds.index), int(rounds.sum())
    return Panel(
        facts, labels, *played, players, units, groups, others, marks, bool((living > 1).any())
    )


def _in_every_replicate(
    players: pd.DataFrame, scores: pd.DataFrame, replicates: pd.Index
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
    measure, _, group = str(by).partition("_vs_")
    known = [*MEASURES, *SESSION_MEASURES, SHARE_LEFT, *others]
    if measure not in known or (group and measure in others):
        raise unknown("measure", by, [*known, "profit_vs_ideal"])
    if group and against not in (None, FIELD, group):
        raise InputError(f"{by} is against {group}, so it cannot also be against {against}.")
    return measure, group or against
