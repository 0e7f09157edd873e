"""What happens round by round, and hand by hand."""

import itertools

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from ...agents.errors import InputError
from ...model.measures import MIN_UNITS, with_interval
from ..tables.layout import header, words
from .parts import canvas, check, ends, legend_above, measure_label, short_names, zero_line
from .style import COLOURS

MAX_NAMED, MAX_PATHS = 6, 200
_DASHES = ("-", "--", "-.", ":")


def bankrolls(table: pd.DataFrame, ax: Axes | None = None, *, unit: str | None = None) -> Axes:
    """Draw each agent's bankroll, from `results.rounds`. `unit` is big blinds or antes.

    Above 6 agents only the richest and the poorest are named. Above 200, so many are drawn,
    evenly spaced by final bankroll.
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
        styles = zip(named, names, COLOURS, itertools.cycle(_DASHES), strict=False)
        for agent, name, colour, dashes in styles:
            # A legend leaves out a label that starts with an underscore.
            ax.plot(paths[agent], color=colour, linestyle=dashes, label=f"\u200b{name}")
        legend_above(ax, 2)
        if paths.abs().max().max() >= 10_000:
            ax.yaxis.set_major_formatter(EngFormatter(sep=""))
        ax.set_ylabel(f"Bankroll ({unit})" if unit else "Bankroll")
        _rounds_axis(ax)
    return ax


def traits_over_time(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the population's mean traits, from `results.population`, averaged over replicates.

    The band is the 95% interval for each round. With under five replicates there is none, and
    each replicate has a thin line of its own.
    """
    check(table, "results.population", ["round"], ["cell"])
    means = [n for n in table if n.endswith("_mean") and n != "bankroll_mean"]
    means = [name for name in means if table[name].notna().any()]
    if not means:
        raise InputError("No player here has traits. Give `results.population` of some that do.")
    with canvas(table, ax) as ax:
        for name, colour, dashes in zip(means, itertools.cycle(COLOURS), itertools.cycle(_DASHES)):
            _mean_path(ax, table, name, colour, ls=dashes, label=words(name.removesuffix("_mean")))
        legend_above(ax)
        zero_line(ax)
        ax.set_ylabel("Mean over the population")
        _rounds_axis(ax)
    return ax


def profit_by_hand(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw up to six players of `profit_by_hand(results)` through a session, with 95% intervals."""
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
        styles = zip(names, short_names(names, 22), COLOURS, itertools.cycle(_DASHES), strict=False)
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
        _mean_path(ax, table, name, COLOURS[0])
        ax.set_ylabel(short_names([header(name)], 36)[0])
        _rounds_axis(ax)
    return ax


def _mean_path(ax: Axes, table: pd.DataFrame, name: str, colour: str, **style: str) -> None:
    table = table if "replicate" in table else table.assign(replicate=0)
    paths = table.pivot(index="round", columns="replicate", values=name).astype(float)
    mean, units = paths.mean(axis=1), paths.count(axis=1)
    error = paths.sem(axis=1).where(units >= MIN_UNITS)
    band = with_interval("mean", mean, error, units)
    sns.lineplot(mean, errorbar=None, color=colour, ax=ax, **style)
    if error.notna().any():
        low, high = band["mean_low"], band["mean_high"]
        ax.fill_between(paths.index, low, high, color=colour, alpha=0.2, linewidth=0)
    elif paths.shape[1] > 1:
        ax.plot(paths, color=colour, linewidth=0.4, alpha=0.5)


def _rounds_axis(ax: Axes) -> None:
    ax.set_xlabel("Round")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.margins(x=0)
