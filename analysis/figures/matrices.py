"""Estimates as coloured squares."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...agents.errors import InputError
from ...model.measures import PROFITS
from ...model.settings.run import MAX_ROUND_ROBIN
from ...model.solvers.values import TIE
from ..tables.digits import NOISE, decimals
from ..tables.layout import header, words
from .axes import (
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
from .style import COLOURS, DIVERGING

MAX_LEVELS, BINS = 21, 6  # A trait with more values is cut into ranges.
MAX_NAMED, MAX_DOTTED = 16, 60  # players in a payoff matrix
_NEUTRAL = dict.fromkeys(PROFITS, 0) | {"hands_won": 50, "tendency": 0}
_EMPTY = "0.8"
MAX_VALUES = 60
_VERDICTS = {"Cannot invade": "0.92", "Undecided or neutral": "0.68", "Invades": COLOURS[0]}


def heat_map(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    x: str = "confidence",
    y: str = "risk_appetite",
) -> Axes:
    """Draw a measure over two traits. A square is the mean of the players in it.

    A trait with many values is cut into ranges, and a square with no player is grey.

    Parameters
    ----------
    table
        From `rank`.
    ax
        The axes to draw on, by default new ones. They are returned.
    by
        The measure, by default the one ranked by.
    x, y
        The traits.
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
    """Draw what each row wins from each column, best players first.

    A dot marks an interval that includes 0 or is missing, and grey a pair that never met. Above 16
    players, places stand in for names and benchmarks are left out. Above 60 there are no dots.

    Parameters
    ----------
    table
        From `payoffs`.
    ax
        The axes to draw on, by default new ones. They are returned.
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


def invasibility(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw which mutant is favoured among which residents.

    A mutant invades if its 95% interval against the resident lies above 0. A star marks a resident
    that every other value is shown to lose to, and an open one a resident that none beats surely.

    Parameters
    ----------
    table
        From `payoffs(results, trait=...)`.
    ax
        The axes to draw on, by default new ones. They are returned.
    """
    check(table, 'payoffs(results, trait="confidence")', ["profit"], ["cell", "replicate"])
    trait = next((n.removeprefix("player.") for n in table if n.startswith("player.")), None)
    sides = [f"player.{trait}", f"opponent.{trait}"]
    if trait is None or (table := table.dropna(subset=sides)).empty:
        raise InputError('This figure needs a trait, as in payoffs(results, trait="confidence").')
    levels = np.unique(table[sides])
    if len(table) != len(levels) * (len(levels) - 1) or table.duplicated(sides).any():
        raise InputError(
            f"This figure needs a round-robin of players who differ only in {trait}, one for each "
            "value, as a [grid] over that one trait gives."
        )
    if len(levels) > MAX_VALUES:
        raise InputError(f"{trait} has {len(levels)} values, and this figure takes {MAX_VALUES}.")
    _, low, high = ends(table, "profit")
    verdicts = np.zeros((len(levels),) * 2)  # [mutant, resident]
    mutants, residents = (np.searchsorted(levels, table[side]) for side in sides)
    verdicts[mutants, residents] = 1.0 * (low > TIE) - (high < -TIE)
    unbeaten, safe = verdicts.max(axis=0) < 1, verdicts.sum(axis=0) == 1 - len(levels)
    with canvas(table, ax, 3.7) as ax:
        places, colours = np.arange(len(levels)), ListedColormap(list(_VERDICTS.values()))
        ax.pcolormesh(places, places, verdicts, cmap=colours, vmin=-1, vmax=1, ec="white", lw=0.3)
        keys: list[object] = [Patch(color=c, label=word) for word, c in reversed(_VERDICTS.items())]
        for chosen, fill, label in (
            (safe, COLOURS[1], "Nothing invades it"),
            (unbeaten & ~safe, "white", "No invader was found"),
        ):
            if chosen.any():
                look: dict[str, Any] = {
                    "mfc": fill,
                    "mec": "black",
                    "mew": 0.5,
                    "ms": min(11, 170 / len(levels)),
                }
                keys += ax.plot(places[chosen], places[chosen], "*", label=label, **look)
        every, labels = -(-len(levels) // 7), level_labels(levels)
        for axis, role in ((ax.xaxis, "Resident"), (ax.yaxis, "Mutant")):
            axis.set_ticks(places[::every], labels[::every])
            axis.set_label_text(f"{role}'s {words(trait)}")
        ax.legend(handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    return ax
