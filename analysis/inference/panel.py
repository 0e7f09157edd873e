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
    SELDOM_DECIDED,
    SESSION_MEASURES,
    Sums,
    cautions,
    in_sessions,
    seldom_decided,
    units_of,
)
from ...model.notes import APPROXIMATE, Kind, Note
from ...runs.results import Results
from ...runs.schemas import FIELD
from ..tables.digits import span
from .facts import CellFacts, cell_facts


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

    def notes(self) -> list[str]:
        """Return what a reader must know about estimates from this panel."""
        facts = self.facts
        notes: list[str] = []
        units = int(units_of(self.groups[FIELD]).max())
        hands = self.hands
        if facts.carry_stacks:  # Most sessions end early.
            played, sessions = (self.groups[FIELD][name].sum() for name in ("hands", "sessions"))
            hands *= played / max(sessions * facts.session, 1)
        deals = None if facts.exact else hands / (2 if facts.duplicate else 1)
        if facts.changes and facts.redrawn:
            cause = "under evolution" if facts.update else "where players or pairs change"
            text = (
                f"No intervals: each replicate draws its own {facts.redrawn}, and {cause} "
                "a replicate is one observation. For the population, see `effects`."
            )
            notes.append(Note(text, Kind.NO_INTERVALS))
        else:
            notes += cautions(facts.independent_unit, units, deals, facts.session)
            if facts.redrawn:
                notes.append(
                    f"Each replicate draws its own {facts.redrawn}, and its estimates are "
                    "conditional on that draw. Claims about the population rest on replicates."
                )
        follows = self.players["rule"].isin(["solver", "equilibrium"]).any()
        if facts.profit_unit == "big blinds" and (follows or "solver" in facts.benchmarks):
            notes.append(APPROXIMATE)
        if any(seldom_decided(sums).any() for sums in self.groups.values()):
            notes.append(SELDOM_DECIDED)
        if facts.independent_unit == "round" and self.rounds > len(self.units):
            notes.append(f"The {self.rounds:,} rounds are pooled into {len(self.units)} units.")
        if not units_of(self.groups[FIELD]).all():
            notes.append("Some players met no opponent in the field, and have no score against it.")
        if facts.changed_by_user:
            text = (
                "Players or pairs could change between rounds. A row is a founder with any "
                "descendants, over all the rounds that they played. Traits are those of its first "
                "round: the table `rounds` has the later ones."
            )
            notes.append(Note(text, Kind.CAUTION))
            if self.others:
                notes.append("Newcomers have a row only if they are the same in every replicate.")
        elif facts.update:
            text = "A row is a founder with all its descendants. Traits are the founder's."
            notes.append(Note(text, Kind.CAUTION))
        if facts.pairing == "network":
            notes.append(
                "On a network each player meets other opponents, so scores compare those too."
            )
        return notes


def panels(results: Results, cells: list[int] | None = None) -> Iterator[Panel]:
    """Yield the panels of some cells or of all, reading one cell at a time."""
    started = results.runs[results.runs["rounds"] > 0]
    if started.empty:
        raise InputError(f"No round is finished yet. {results.unfinished}")
    runs = dict(iter(started.groupby("cell")))
    for facts in cell_facts(results, cells):
        if (cell := facts.cell) not in runs:
            continue
        rounds = runs[cell].set_index("replicate")["rounds"]
        players, scores = results.table("players", cell), results.table("scores", cell)
        players = players[(players["id"] == players["line"]) & ~players["benchmark"]]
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
    for group in (FIELD, *facts.benchmarks):
        chosen = (scores["group"] == group).to_numpy()
        sums = np.zeros((len(names), len(players) + 1, len(units)))  # Row -1 is for the others.
        sums[:, row[chosen], column[chosen]] = values[chosen].T
        if (rest := chosen & (row < 0)).any():
            sums[:, -1] = [np.bincount(column[rest], v, len(units)) for v in values[rest].T]
            others[group] = dict(zip(names, sums[:, -1:], strict=True))
        groups[group] = dict(zip(names, sums[:, :-1], strict=True))
    played = list(rounds.index), int(rounds.sum())
    return Panel(facts, labels, *played, players, units, groups, others)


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
    if measure not in (*MEASURES, *SESSION_MEASURES, *others) or (group and measure in others):
        raise unknown("measure", by, [*MEASURES, *SESSION_MEASURES, *others, "profit_vs_ideal"])
    if group and against not in (None, FIELD, group):
        raise InputError(f"{by} is against {group}, so it cannot also be against {against}.")
    return measure, group or against


def describe_field(results: Results) -> str:
    """Return the sentence that says which field the estimates are conditional on."""
    cells = results.cells
    sizes = span(cells["players"])
    own = ", before the model added or removed any" if any(cells.get("hooks", ())) else ""
    where = "each cell's own field" if len(cells) > 1 else "this field"
    return (
        f"Scores against the field are conditional on {where} of {sizes} players "
        f"({', '.join(cells['pairing'].unique())} pairing){own}: other opponents give other scores."
    )


def finish(table: pd.DataFrame, results: Results, title: str, notes: list[str]) -> pd.DataFrame:
    """Attach what every table of results carries: its title, notes, seed and sample size."""
    cells = results.cells
    hands = span(cells["rounds"] * cells["hands"])
    per = "player" if (cells["pairing"] == "random").all() else "pairing"
    sample = "exact values" if cells["exact"].all() else f"{hands} hands a {per}"
    if not cells["exact"].all() and any(facts.changed_by_user for facts in cell_facts(results)):
        rounds = cells["rounds"] if results.unfinished else results.runs["rounds"]
        sample = f"{span(rounds)} rounds of {span(cells['hands'])} hands a match"
    if "session" in cells and (lengths := cells.loc[cells["session"] > 0, "session"]).size:
        carried = bool(cells["carry_stacks"].any())
        sample = f"{'up to ' if carried else ''}{sample} {in_sessions(span(lengths), carried)}"
        sample += (
            ""
            if len(lengths) == len(cells) and cells["carry_stacks"].nunique() == 1
            else " in some cells"
        )
    if (replicates := cells["replicates"].max()) > 1:
        sample += f", {replicates} replicates"
    if results.unfinished:
        sample = f"unfinished, of a planned {sample}"
    table.attrs |= {
        "title": f"{title} in {', '.join(cells['game'].unique())}",
        "notes": list(dict.fromkeys(filter(None, [results.unfinished, *notes]))),
        "seed": results.manifest["experiment"]["seed"],
        "sample": sample,
    }
    return table
