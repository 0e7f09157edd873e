"""Estimates as coloured squares."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...agents.errors import InputError
from ...model.measures import PROFITS
from ...model.settings.run import MAX_ROUND_ROBIN
from ..tables.digits import NOISE, decimals
from ..tables.layout import header
from .parts import (
    canvas,
    check,
    ends,
    level_labels,
    measure_label,
    payoff_in,
    place_ticks,
    ranked_by,
    short_names,
)
from .style import DIVERGING

MAX_LEVELS, BINS = 21, 6  # A trait with more values is cut into ranges.
MAX_NAMED, MAX_DOTTED = 16, 60  # players in a payoff matrix
_NEUTRAL = dict.fromkeys(PROFITS, 0) | {"hands_won": 50, "tendency": 0}
_EMPTY = "0.8"


def heat_map(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    x: str = "confidence",
    y: str = "risk_appetite",
) -> Axes:
    """Draw a measure of `rank` over two traits. A square is the mean of the players in it.

    A trait with many values is cut into ranges, and a square with no player is grey.
    """
    by = by or ranked_by(table)
    check(table, "rank(results)", [x, y, by], ["cell", "replicate"])
    table = table.dropna(subset=[x, y, by])
    if table.empty:
        raise InputError(f"No player has {x}, {y} and {by}, so there is nothing to draw.")
    value, low, high = ends(table, by)
    squares = [_levels(table[y], table[x]), _levels(table[x], table[y])]
    grid = value.groupby(squares, observed=False).mean().unstack().iloc[::-1]
    # However the players' errors are correlated, that of their mean is at most their mean.
    margins = np.fmax(high - value, value - low)
    margin = margins.groupby(squares, observed=True).mean().max() if margins.notna().all() else 0
    crowd = value.groupby(squares, observed=True).size().max()
    remarks = ["Means of the players in each square"] if crowd > 1 else []
    if margin > NOISE:
        places = decimals(margin)
        bound = math.ceil(margin * 10**places) / 10**places
        remarks.append(f"95% margins are at most ±{bound:.{places}f}")

    neutral = _NEUTRAL.get(by.partition("_vs_")[0])
    places = min(decimals(grid.abs().max().max(), 3), decimals(margin), 4)
    texts = grid.map(lambda mean: f"{mean:z.{places}f}".replace("-", "−"))
    fits = grid.shape[1] * (texts.map(len).max().max() + 1) <= 36 and len(grid) <= 12
    with canvas(table, ax, 2.9) as ax:
        sns.heatmap(
            grid,
            ax=ax,
            annot=texts if fits else None,
            fmt="",
            annot_kws={"fontsize": "small"},
            cbar_kws={"label": measure_label(table, by)},
            xticklabels=math.ceil(grid.shape[1] / 11),
            yticklabels=math.ceil(len(grid) / 11),
            **({"cmap": "viridis"} if neutral is None else _diverging(grid, neutral)),
        )
        crowded = len(ax.get_xticks()) * (max(map(len, grid.columns)) + 1) > 30
        ax.tick_params(labelsize="small", length=0)
        ax.tick_params(axis="x", labelrotation=90 if crowded else 0)
        ax.tick_params(axis="y", labelrotation=0)
        ax.set(xlabel=header(x), ylabel=header(y), facecolor=_EMPTY)
        ax.set_title("\n".join(remarks), fontsize="small")
    return ax


def _levels(values: pd.Series, other: pd.Series) -> pd.Series:
    """Return a trait as ordered labels. Where most squares would be empty, they are ranges."""
    count = values.nunique()
    filled = count < len(values) + (len(values) < 8) or other.nunique() <= BINS
    if values.dtype.kind not in "iuf":
        codes, levels = pd.factorize(values)
        labels = short_names(levels, 12)
    elif count <= MAX_LEVELS and filled:
        codes, levels = pd.factorize(values, sort=True)
        labels = level_labels(levels)
    else:
        edges = MaxNLocator(BINS, steps=[1, 2, 5, 10]).tick_values(values.min(), values.max())
        codes = np.searchsorted(edges[1:-1], values, side="right")
        said = [f"{round(edge, 12):zg}".replace("-", "−") for edge in edges]
        labels = list(map("{} to {}".format, said, said[1:]))
    return pd.Series(pd.Categorical.from_codes(codes, labels, ordered=True), values.index)


def _diverging(grid: pd.DataFrame, neutral: float) -> dict[str, Any]:
    reach = (grid - neutral).abs().max().max() or 1
    return {"cmap": DIVERGING, "vmin": neutral - reach, "vmax": neutral + reach}


def payoff_matrix(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the table of `payoffs`: what each row wins from each column, best players first.

    A dot marks an interval that includes 0 or is missing, and grey a pair that never met. Above 16
    players, places stand in for names and benchmarks are left out.
    Above 60 there are no dots.
    """
    by = payoff_in(table)
    check(table, "payoffs(results)", ["player", "opponent", by], ["cell", "replicate"])
    outside = table["benchmark"] if "benchmark" in table else pd.Series(False, table.index)
    means = table[by].mask(outside).groupby(table["player"], sort=False).mean()
    players = means.sort_values(ascending=False, kind="stable").index
    if len(players) > MAX_ROUND_ROBIN:
        raise InputError(f"{len(players):,} players are too many for a matrix. Choose some.")
    named = len(players) <= MAX_NAMED
    table = table if named else table[~outside]
    # A benchmark can also be listed as a player.
    table = table.drop_duplicates(["player", "opponent"])
    others = pd.Index(table["opponent"].unique())
    opponents = players.intersection(others, sort=False).append(others.difference(players))
    value, low, high = ends(table, by)

    def square(values: pd.Series) -> pd.DataFrame:
        keyed = values.set_axis(pd.MultiIndex.from_frame(table[["player", "opponent"]]))
        return keyed.unstack().reindex(index=players, columns=opponents)

    doubtful = (low <= 0) & (high >= 0) & (high > low)
    grid, unsure = square(value), square(doubtful | (low.isna() & value.notna()))
    with canvas(table, ax, 3.2 if named else 2.9) as ax:
        sns.heatmap(
            grid,
            ax=ax,
            cbar_kws={"label": measure_label(table, by), "shrink": 0.9},
            xticklabels=False,
            yticklabels=False,
            rasterized=not named,
            **_diverging(grid, 0),
        )
        rows, columns = np.nonzero(unsure.eq(True).to_numpy())
        if len(rows) and len(players) <= MAX_DOTTED:
            ax.scatter(columns + 0.5, rows + 0.5, 4 if named else 0.8, "black", linewidths=0)
            said = "no interval, or it" if low.isna().any() else "the 95% interval"
            ax.set_title(f"Dot: {said} includes 0", fontsize="small")
        for axis, names, role in ((ax.xaxis, opponents, "Opponent"), (ax.yaxis, players, "Player")):
            if named:
                axis.set_ticks(np.arange(len(names)) + 0.5, short_names(names, 17), size="small")
            else:
                ticks = place_ticks(len(names))
                axis.set_ticks(ticks - 0.5, map(str, ticks))
            axis.set_label_text(role if named else f"{role}, from best to worst")
        ax.tick_params(axis="x", labelrotation=90 if named else 0)
        ax.set_facecolor(_EMPTY)
    return ax
