"""Experiments with people: the differences between treatments, and the power of a design."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...model.table import Table
from ...runs.labels import as_text
from ..tables.layout import header, words
from .axes import (
    GREY,
    MARKERS,
    canvas,
    check,
    ends,
    legend_of,
    panels_for,
    points,
    short_names,
    zero_line,
)
from .style import COLOURS, DASHES

USUAL_POWER = 0.8


def contrasts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the differences between treatments, with 95% intervals. Each trait has its own panel.

    Parameters
    ----------
    table
        From `fit(..., by=COLUMN, table="contrasts")`.
    ax
        Axes for one trait, by default new ones. They are returned, or the last of several.
    """
    source = 'fit(decisions, by="treatment", table="contrasts")'
    check(table, source, ["trait", "group", "versus", "difference"])
    facets = ["rule", "trait"] if "rule" in table and table["rule"].nunique() > 1 else ["trait"]
    height = 0.6 + 0.22 * len(table.drop_duplicates(["group", "versus"]))
    for panel, rows in panels_for(table, ax, facets, sharey=False, height=height):
        places = np.arange(len(rows))
        points(panel, ends(rows, "difference"), places, COLOURS[0], 16, 1)
        zero_line(panel, upright=True)
        pairs = zip(rows["group"], rows["versus"], strict=True)
        panel.set_yticks(places, [" − ".join(short_names(pair, 14)) for pair in pairs])
        label = f"Difference in {words(rows['trait'].iloc[0])}"
        panel.set(ylim=(len(rows) - 0.4, -0.6), xlabel=label)
        panel.set_title(header(rows["rule"].iloc[0]) if len(facets) > 1 else "")
    return panel


def power(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw power against the number of people, with a line for each number of hands.

    Parameters
    ----------
    table
        From `power`. Any other swept key also tells the lines apart.
    ax
        The axes to draw on, by default new ones. They are returned.
    """
    check(table, "power(experiment, trait)", ["people", "hands", "power"])
    keys = dict.fromkeys(["people", "hands", *Table.of(table).show])
    varied = [k for k in keys if k not in ("power", "difference") and table[k].nunique() > 1]
    varied = [key for key in varied if not key.endswith(".count")]
    across, *others = varied or ["people"]
    with canvas(table, ax) as ax:
        lines = table.groupby(others, sort=False) if others else [((), table)]
        for index, (values, rows) in enumerate(lines):
            colour, rows = COLOURS[index % len(COLOURS)], rows.sort_values(across)
            label = ", ".join(
                f"{words(k)} {as_text(v)}" for k, v in zip(others, values, strict=True)
            )
            style = MARKERS[index % len(MARKERS)] + DASHES[index // len(COLOURS) % len(DASHES)]
            ax.plot(rows[across], rows["power"], style, color=colour, label=label)
            points(ax, rows[across], ends(rows, "power"), colour, 0)
        ax.axhline(USUAL_POWER, color=GREY, linewidth=0.6, linestyle="--", zorder=0)
        ax.set(ylim=(0, 1.02), xlabel=header(across), ylabel="Power")
        legend_of([ax])
    return ax
