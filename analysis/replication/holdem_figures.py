"""The figures of the claims of Chakraborty, Sarkar and Saha."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...agents.traits import format_number
from ..figures.style import COLOURS, COLUMN_WIDTH, new_figure
from .chakraborty import MEASURES, SLIGHT, TEMPERAMENT, temperament_name

AXES = {"profit": "Profit (big blinds a hand)", "hands_won": "Hands won (%)"}
OPPONENTS = {"ideal": "Against ideal", "field": "Among the biased"}
TRAITS = "Confidence (c) and risk appetite (r)"
MARKERS = "osD^"
GREY = "0.55"
_SCALE = {"profit": 1, "hands_won": 100}


def players(numbers: pd.DataFrame) -> Figure:
    """Draw each player of the original setting, by both measures and against both opponents."""
    figure = new_figure(3.8, 2 * COLUMN_WIDTH)
    grid = figure.subplots(2, 2, sharey=True)
    names = list(dict.fromkeys(map(temperament_name, *numbers[TEMPERAMENT].T.to_numpy())))
    for column, (against, title) in zip(grid.T, OPPONENTS.items(), strict=True):
        column[0].set_title(title)
        for ax, measure in zip(column, MEASURES, strict=True):
            bluffs = numbers[numbers["against"] == against].groupby("bluff")
            for index, (bluff, rows) in enumerate(bluffs):
                value, margin = _scaled(rows, measure)
                places = [place + (index - 1) / 5 for place in range(len(rows))]
                label = f"Bluff {format_number(bluff)}"
                ax.errorbar(value, places, xerr=margin, fmt=MARKERS[index], label=label)
            ax.axvline(0 if measure == "profit" else 50, color=GREY, linewidth=0.6, zorder=0)
            ax.set(xlabel=AXES[measure], ylim=(len(names) - 0.5, -0.5))
            ax.set_yticks(range(len(names)), [name.replace("-", "−") for name in names])
    figure.supylabel(TRAITS, fontsize=8)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def settings(numbers: pd.DataFrame) -> Figure:
    """Draw profit against hands won in each setting, under the two verdicts on its claim."""
    by_setting = numbers.groupby("setting", sort=False)
    figure = new_figure(1.55 * len(by_setting) + 0.6, 2 * COLUMN_WIDTH)
    grid = figure.subplots(len(by_setting), 2)
    for row, (setting, rows) in zip(grid, by_setting, strict=True):
        for ax, (against, title) in zip(row, OPPONENTS.items(), strict=True):
            if (some := rows[rows["against"] == against]).empty:
                ax.set_axis_off()
            else:
                _temperaments(ax, some, f"{title}: {setting}")
    key: dict[str, Any] = {"title": TRAITS, "title_fontsize": 7, "ncols": 3}
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", **key)
    figure.supxlabel(AXES["hands_won"], fontsize=8)
    figure.supylabel(AXES["profit"], fontsize=8)
    return figure


def _temperaments(ax: Axes, rows: pd.DataFrame, title: str) -> None:
    slight = (rows[TEMPERAMENT].abs() == SLIGHT).all(axis=1)
    groups = [
        (temperament_name(*kind).replace("-", "−"), one, MARKERS[index], COLOURS[index])
        for index, (kind, one) in enumerate(rows[slight].groupby(TEMPERAMENT))
    ]
    for label, some, marker, colour in [*groups, ("A trait at ±0.3", rows[~slight], ".", GREY)]:
        (x, across), (y, up) = _scaled(some, "hands_won"), _scaled(some, "profit")
        ax.errorbar(x, y, up, across, fmt=marker, color=colour, elinewidth=0.8, label=label)
    claimed = rows[rows["claimed"]]
    place = _scaled(claimed, "hands_won")[0], claimed["profit"]
    ax.errorbar(*place, fmt="o", ms=10, mfc="none", mew=0.8, color="black", label="Claimed best")
    profit, hands_won = (rows[f"{measure}_verdict"].iloc[0] for measure in MEASURES)
    ax.set_title(f"{title}\nProfit: {profit}. Hands won: {hands_won}.", fontsize=7.5)
    ax.margins(0.08, 0.15)


def _scaled(rows: pd.DataFrame, measure: str) -> tuple[pd.Series, pd.Series]:
    """Return a measure and its margin of error, on the scale of its axis."""
    value = rows[measure]
    return _SCALE[measure] * value, _SCALE[measure] * (rows[f"{measure}_high"] - value)
