"""What happens round by round, and hand by hand."""

import itertools
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from ...agents.errors import InputError, unknown
from ...model.measures import MIN_UNITS, share_interval, with_interval
from ...model.table import SHARE, SWEPT
from ...runs.labels import as_text
from ..tables.layout import header, words
from .axes import (
    canvas,
    check,
    ends,
    legend_above,
    legend_of,
    measure_label,
    panels_for,
    short_names,
    zero_line,
)
from .style import COLOURS, DASHES

MAX_NAMED, MAX_PATHS = 6, 200
MAX_LINES = 14


def bankrolls(table: pd.DataFrame, ax: Axes | None = None, *, unit: str | None = None) -> Axes:
    """Draw each agent's bankroll by round.

    Above 6 agents only the richest and the poorest are named. Above 200, so many are drawn, evenly
    spaced by final bankroll.

    Parameters
    ----------
    table
        `results.rounds`.
    ax
        The axes to draw on, by default new ones. They are returned.
    unit
        Big blinds or antes, for the label.
    """
    check(table, "results.rounds", ["round", "agent", "name", "bankroll"], ["cell", "replicate"])
    paths = table.pivot(index="round", columns="agent", values="bankroll")
    agents = paths.ffill().iloc[-1].sort_values(ascending=False, kind="stable").index
    drawn = agents[np.linspace(0, len(agents) - 1, min(len(agents), MAX_PATHS)).round().astype(int)]
    named = agents if len(agents) <= MAX_NAMED else agents[[0, -1]]
    # Under evolution one agent plays as several players in turn.
    lives = table[table["agent"].isin(named)].groupby("agent")
    lasting = (lives["id" if "id" in table else "name"].nunique() == 1).all()
    names = short_names(
        [lives["name"].first()[a] if lasting else f"agent {a}" for a in named], longest=20
    )
    with canvas(table, ax) as ax:
        if len(others := drawn.difference(named)):
            heavy = len(others) * len(paths) > 20_000
            ax.plot(paths[others], color="0.75", linewidth=0.4, rasterized=heavy)
        styles = zip(named, names, COLOURS, itertools.cycle(DASHES), strict=False)
        for agent, name, colour, dashes in styles:
            # A legend leaves out a label that starts with an underscore.
            ax.plot(paths[agent], color=colour, linestyle=dashes, label=f"\u200b{name}")
        legend_above(ax, 2)
        if paths.abs().max().max() >= 10_000:
            ax.yaxis.set_major_formatter(EngFormatter(sep=""))
        ax.set_ylabel(f"Bankroll ({unit})" if unit else "Bankroll")
        _rounds_axis(ax)
    return ax


def traits_over_time(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    trait: str | None = None,
    cells: pd.DataFrame | None = None,
) -> Axes:
    """Draw the population's mean traits, averaged over replicates.

    The band is the 95% interval for each round. With under five replicates there is none, and each
    replicate has a thin line of its own.

    Parameters
    ----------
    table
        `results.population`.
    ax
        The axes to draw on, by default new ones. They are returned.
    trait
        One trait, in place of all.
    cells
        With `results.cells`, a sweep's cells are overlaid, in a panel for each trait.
    """
    check(table, "results.population", ["round"], ["cell"] if cells is None else [])
    means = [n for n in table if n.endswith("_mean") and not n.startswith(("bankroll_mean", SHARE))]
    traits = {name.removesuffix("_mean"): name for name in means if table[name].notna().any()}
    if not traits:
        raise InputError("No player here has traits. Give `results.population` of some that do.")
    if trait is not None and trait not in traits:
        raise unknown("trait", trait, traits)
    chosen = {words(name): column for name, column in traits.items() if trait in (None, name)}
    return _over_time(table, ax, chosen, cells, "trait", "Mean over the population")


def shares_over_time(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    type: str | None = None,
    cells: pd.DataFrame | None = None,
) -> Axes:
    """Draw each type's share of the population, as `traits_over_time` draws the traits.

    Parameters
    ----------
    table
        `results.population`.
    ax
        The axes to draw on, by default new ones. They are returned.
    type
        One type, in place of all.
    cells
        With `results.cells`, a sweep's cells are overlaid.
    """
    check(table, "results.population", ["round"], ["cell"] if cells is None else [])
    types = {name.removeprefix(SHARE): name for name in table if name.startswith(SHARE)}
    if not types:
        raise InputError("This population has no types. Add [types] to the experiment.")
    if type is not None and type not in types:
        raise unknown("type", type, types)
    chosen = {name: column for name, column in types.items() if type in (None, name)}
    return _over_time(table, ax, chosen, cells, "type", "Share of the population")


def _over_time(
    table: pd.DataFrame,
    ax: Axes | None,
    columns: dict[str, str],
    cells: pd.DataFrame | None,
    what: str,
    label: str,
) -> Axes:
    """Draw some columns as lines. In a sweep, one key makes the lines, and all else the panels."""
    keys = [n for n in ([] if cells is None else cells) if n.startswith(SWEPT)]
    swept = table[[]].assign(cell=table.get("cell", 0))
    if cells is not None:
        swept = swept.join(cells.set_index("cell")[keys], on="cell")
    swept = swept.drop(columns="cell").rename(columns=lambda name: name.removeprefix(SWEPT))
    keys = sorted((k for k in swept if swept[k].nunique() > 1), key=lambda k: -swept[k].nunique())
    long = pd.concat(
        swept[keys]
        .assign(**{what: name, "_value": table[column], "_round": table["round"]})
        .assign(_replicate=table.get("replicate", 0))
        for name, column in columns.items()
    )
    if long.duplicated([*keys, what, "_round", "_replicate"]).any():
        raise InputError("Some of these cells have the same values. Choose one of each.")
    long.attrs = table.attrs
    hue = keys[0] if keys else what
    facets = [key for key in (what, *keys[1:]) if key != hue and long[key].nunique() > 1]
    levels = list(long[hue].unique())
    if len(levels) > MAX_LINES:
        raise InputError(f"{hue} has {len(levels):,} values, and {MAX_LINES} fit. Choose some.")
    names = short_names(map(as_text, pd.Series(levels).tolist()), 22)
    alone = f"{label.split()[0]} {'of ' if what == 'type' else ''}{next(iter(columns))}"
    axes: list[Axes] = []
    for panel, rows in panels_for(long, ax, facets, sharey=what == "type" or what not in facets):
        looks = zip(levels, names, itertools.cycle(COLOURS), itertools.cycle(DASHES), strict=False)
        for level, name, colour, dashes in looks:
            paths = rows[rows[hue] == level].pivot(
                index="_round", columns="_replicate", values="_value"
            )
            _mean_path(panel, paths, colour, what == "type", ls=dashes, label=f"\u200b{name}")
        panel.set_ylim(-0.02, 1.02) if what == "type" else zero_line(panel)
        spot = panel.get_subplotspec()
        if spot is None or len(axes) == 0 or spot.is_first_col():
            panel.set_ylabel(
                textwrap.fill(alone if keys and len(columns) == 1 else label, 30, max_lines=2)
            )
        _rounds_axis(panel)
        axes.append(panel)
    legend_of(axes, header(hue) if keys else "")
    return axes[0]


def profit_by_hand(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw up to six players' profit through a session, with 95% intervals.

    Parameters
    ----------
    table
        From `profit_by_hand`.
    ax
        The axes to draw on, by default new ones. They are returned.
    """
    needed = ["name", "first_hand", "last_hand", "profit"]
    check(table, "profit_by_hand(results)", needed, ["cell", "replicate", "against"])
    if "profit_low" in table and table["profit_low"].notna().any():
        table = table[table["profit_low"].notna()]  # Without a band they would look the surest.
    names = list(table["name"].unique())
    if len(names) > MAX_NAMED:
        raise InputError(
            f"This figure shows up to {MAX_NAMED} players, and the table has {len(names):,}. "
            f'Choose some, as in table[table["name"].isin({names[:2]})].'
        )
    with canvas(table, ax) as ax:
        styles = zip(names, short_names(names, 22), COLOURS, itertools.cycle(DASHES), strict=False)
        for name, label, colour, dashes in styles:
            own = table[table["name"] == name].sort_values("first_hand")
            middle, (profit, low, high) = (
                (own["first_hand"] + own["last_hand"]) / 2,
                ends(own, "profit"),
            )
            ax.fill_between(middle, low, high, color=colour, alpha=0.2, linewidth=0)
            ax.plot(
                middle, profit, color=colour, linestyle=dashes, marker=".", label=f"\u200b{label}"
            )
        legend_above(ax, 2)
        zero_line(ax)
        ax.set(xlabel="Hand of the session", ylabel=measure_label(table, "profit"))
        ax.set_xlim(0, table["last_hand"].max() + 0.5)
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    return ax


def reporter_over_time(table: pd.DataFrame, name: str) -> Axes:
    """Draw a user's model reporter as `traits_over_time` draws a trait."""
    with canvas(table, None, 2.3) as ax:
        _mean_path(
            ax, table.pivot(index="round", columns="replicate", values=name), COLOURS[0], False
        )
        ax.set_ylabel(short_names([header(name)], 36)[0])
        _rounds_axis(ax)
    return ax


def _mean_path(ax: Axes, paths: pd.DataFrame, colour: str, share: bool, **style: Any) -> None:
    """Draw the mean of `paths[round, replicate]`, with its band or else with the paths."""
    paths = paths.astype(float)
    mean, units = paths.mean(axis=1), paths.count(axis=1)
    band = with_interval("mean", mean, paths.sem(axis=1).where(units >= MIN_UNITS), units)
    if share:
        influences = paths.sub(mean, axis=0).div(units, axis=0).fillna(0).to_numpy()
        band = share_interval("mean", mean.to_numpy(), influences, units.to_numpy())
        for end in ("mean_low", "mean_high"):  # The start is given, and no estimate.
            band[end] = np.where(paths.index == 0, mean, band[end])
    ax.plot(mean.dropna(), color=colour, **style)
    if (units >= MIN_UNITS).any():
        low, high = band["mean_low"], band["mean_high"]
        ax.fill_between(paths.index, low, high, color=colour, alpha=0.15, linewidth=0)
    elif paths.shape[1] > 1:
        ax.plot(paths, color=colour, linewidth=0.4, alpha=0.5)


def _rounds_axis(ax: Axes) -> None:
    ax.set_xlabel("Round")
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    ax.margins(x=0)
