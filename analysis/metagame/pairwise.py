"""What each player wins from each other player."""

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...model.measures import Sums, estimate, units_of
from ...model.play.ledger import MAX_PAIRWISE
from ...runs.results import Results, ResultsLike, load
from ..inference.panel import Panel, finish, panels


def payoffs(results: ResultsLike) -> pd.DataFrame:
    """Return the profit of each `player` against each `opponent` it met, benchmarks included.

    `table.pivot(index="player", columns=["benchmark", "opponent"], values="profit")` is
    the square table.
    """
    results = load(results)
    parts, notes = [], []
    for panel in panels(results):
        pairs, sums = pairing_sums(results, panel)
        within = pairs[:, 1] < panel.facts.players
        pairs = np.concatenate([pairs, pairs[within, ::-1]])
        sums = {
            "hands": np.concatenate([sums["hands"], sums["hands"][within]]),
            "winnings": np.concatenate([sums["winnings"], -sums["winnings"][within]]),
        }
        names = dict(zip(panel.players["id"], panel.players["name"], strict=True))
        names |= enumerate(panel.facts.benchmarks, panel.facts.players)
        part = pd.DataFrame(
            panel.labels
            | {"player": pd.Series(pairs[:, 0]).map(names)}
            | {"opponent": pd.Series(pairs[:, 1]).map(names)}
            | {"benchmark": pairs[:, 1] >= panel.facts.players}
            | estimate(sums, "profit", panel.exact)
            | {"n_hands": sums["hands"].sum(axis=1).round().astype(np.int64)}
            | panel.context(units_of(sums))
        )
        parts.append(part.iloc[np.lexsort(pairs.T[::-1])].dropna(subset=["player", "opponent"]))
        notes += panel.notes()
    table = pd.concat(parts, ignore_index=True)
    if table["profit_se"].isna().any():
        notes.append("Pairings that share fewer than five independent units have no interval.")
    labels = table.columns[: table.columns.get_loc("player")]
    table.attrs["show"] = [*labels, "player", "opponent", "profit"]
    return finish(table, results, "Profit of each player against each opponent", notes)


def pairing_sums(results: Results, panel: Panel) -> tuple[np.ndarray, Sums]:
    """Return the pairs of ids that met, lower first, and its sums for each pair and unit."""
    unit = panel.facts.independent_unit
    if unit == "replicate":
        raise InputError(
            "Here players or pairs change between rounds, so there is no pairwise table. "
            "The stored `matches` table has every match."
        )
    rows = results.table("blocks" if unit == "block" else "matches", panel.facts.cell)
    rows = rows[rows["replicate"].isin(panel.replicates)]
    if rows.empty:
        raise InputError(
            f"These results keep no pairwise sums by {unit}. "
            f"They are stored by `run`, for up to {MAX_PAIRWISE:,} pairings."
        )
    rows = rows.assign(unit=rows["unit"] if unit == "block" else rows["round"].fillna(0))
    ends = rows[["id", "opponent"]].to_numpy()
    width = ends.max() + 1
    codes, row = np.unique(ends.min(axis=1) * width + ends.max(axis=1), return_inverse=True)
    # Under random pairing few pairs share a round, so each pair counts its own units.
    column = rows.groupby(row).cumcount().to_numpy()
    hands, winnings = np.zeros((2, len(codes), column.max() + 1))
    hands[row, column] = rows["hands"]
    winnings[row, column] = np.where(ends[:, 0] < ends[:, 1], 1, -1) * rows["winnings"]
    return np.column_stack(np.divmod(codes, width)), {"hands": hands, "winnings": winnings}
