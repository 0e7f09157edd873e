"""The figures of Vajda's and Winton's games. Lines and bars are exact, and points are simulated."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..figures.style import COLOURS, COLUMN_WIDTH, new_figure
from .verdicts import TOLERANCE

PROFIT = "A's profit (antes a hand)"
HONESTY = "x1: chance that A plays honestly"
DASHES = ("-", "--", ":")
SIXTHS = np.arange(7) / 6, ["0", "1/6", "1/3", "1/2", "2/3", "5/6", "1"]


def vajda(numbers: pd.DataFrame) -> Figure:
    """Draw how far each exact and simulated value lies from the claimed one."""
    figure = new_figure(2.8, 1.4 * COLUMN_WIDTH)
    ax, (exact, played) = figure.subplots(), _kinds(numbers)
    places, margin = np.arange(len(exact)), played["measured_high"] - played["measured"]
    ax.axvspan(-TOLERANCE, TOLERANCE, color="0.92", label="Tolerance")
    ax.axvline(0, color="0.55", linewidth=0.6)
    ax.plot(exact["measured"] - exact["claimed"], places - 0.15, "s", label="Exact")
    gaps = played["measured"] - played["claimed"]
    ax.errorbar(gaps, places + 0.15, xerr=margin, fmt="o", label="Simulated, 95% interval")
    ax.set_yticks(places, exact["claim"])
    ax.set(xlabel="Measured less claimed (antes, or chance)", ylim=(len(exact) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def plans(numbers: pd.DataFrame) -> Figure:
    """Draw what each of A's four plans earns from each of B's two."""
    figure = new_figure(2.6)
    ax = figure.subplots()
    for index, (reply, rows) in enumerate(numbers.groupby("reply", sort=False)):
        exact, played = _kinds(rows)
        places = np.arange(len(exact)) + 0.38 * (index - 0.5)
        hatch = "////" if index else ""
        bars = ax.barh(places, exact["profit"], 0.34, label=f"B {reply}", hatch=hatch)
        ax.bar_label(bars, [f"{v:zg}".replace("-", "−") for v in exact["profit"]], padding=4)
        label = "Simulated" if index else None
        ax.errorbar(played["profit"], places, xerr=_margin(played), fmt="k.", label=label)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_yticks(range(len(exact)), exact["plan"].str.replace(" (", "\n(", regex=False))
    ax.set(xlabel=PROFIT, ylim=(len(exact) - 0.5, -0.5), xlim=(-2.1, 1.4))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def saddle(numbers: pd.DataFrame) -> Figure:
    """Draw A's profit over both players' chances."""
    figure = new_figure(3.1)
    ax: Any = figure.add_subplot(projection="3d", computed_zorder=False)
    exact, played = _kinds(numbers)
    surface = exact.pivot(index="x2", columns="x1", values="profit")
    mesh = *np.meshgrid(surface.columns, surface.index), surface.to_numpy()
    ax.plot_surface(*mesh, rstride=5, cstride=5, cmap="cividis", alpha=0.75, linewidth=0)
    ax.plot(played["x1"], played["x2"], played["profit"], "k.", ms=3, label="Simulated")
    guaranteed = surface.min()
    x1, x2 = guaranteed.idxmax(), surface.max(axis=1).idxmin()
    ax.plot(x1, x2, guaranteed.max(), "*", ms=9, color=COLOURS[1], label="Saddle point")
    ticks = {f"{axis}ticks": [0, 0.5, 1] for axis in "xyz"}
    ax.set(xlabel="x1: A is honest", ylabel="x2: B folds", zlabel=PROFIT, **ticks)
    ax.view_init(22, -118)
    ax.set_box_aspect((1, 1, 0.8), zoom=0.88)
    ax.tick_params(pad=0)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def lines(numbers: pd.DataFrame) -> Figure:
    """Draw A's profit against a caller, a folder and the mirror."""
    figure = new_figure(2.8)
    ax = figure.subplots()
    opponents = {"B calls (x2 = 0)": 0, "B folds (x2 = 1)": 1, "B mirrors (x2 = x1)": numbers["x1"]}
    for (label, x2), dashes, colour in zip(opponents.items(), DASHES, COLOURS, strict=False):
        exact, played = _kinds(numbers[numbers["x2"] == x2])
        ax.plot(exact["x1"], exact["profit"], dashes, color=colour, label=label)
        points = ax.errorbar(played["x1"], played["profit"], _margin(played), fmt="k.")
    points.set_label("Simulated")
    ax.set_xticks(*SIXTHS)
    ax.set(xlabel=HONESTY, ylabel=PROFIT)
    ax.legend()
    return figure


def departures(numbers: pd.DataFrame) -> Figure:
    """Draw A's profit when it departs from its plan on tails with chance d."""
    figure = new_figure(2.6, 2 * COLUMN_WIDTH)
    axes, opponents = figure.subplots(1, 2, sharey=True), numbers.groupby("opponent", sort=False)
    for ax, (opponent, rows) in zip(axes, opponents, strict=True):
        for (d, curve), dashes in zip(rows.groupby("d"), DASHES, strict=True):
            ax.plot(curve["x1"], curve["profit"], dashes, label=f"d = {d:g}")
        ax.axvline(0.5, color="0.55", linewidth=0.6, zorder=0)
        ax.set_xticks(*SIXTHS)
        article = "the" if opponent == "mirror" else "a"
        ax.set(
            title=f"Against {article} {opponent}", xlabel="x1: chance of choosing the honest plan"
        )
    axes[0].set_ylabel(PROFIT)
    axes[1].legend(title="Chance of departing", title_fontsize=7, loc="upper left")
    return figure


def _kinds(numbers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    exact = numbers["kind"] == "exact"
    return numbers[exact], numbers[~exact]


def _margin(rows: pd.DataFrame) -> pd.Series:
    return rows["profit_high"] - rows["profit"]
