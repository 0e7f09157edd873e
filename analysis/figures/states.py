"""What people did in each state of a small game, beside what theories say."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .parts import MARKERS, canvas, check, ends, legend_above, points, short_names
from .style import COLOURS

MOST_ROWS = 36
_NEEDED = ["rule", "state", "action", "decisions", "observed", "nash", "fitted"]


def frequencies(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the frequencies of `fit(..., table="states")`, with 95% intervals.

    A state's check or call is left out, as the rest. Of many states, those met most are drawn.
    """
    check(table, 'fit(decisions, game="kuhn", table="states")', _NEEDED)
    rows = table.drop_duplicates(["state", "action"]).reset_index(drop=True)
    rows = rows[~(rows["state"].duplicated(keep=False) & rows["action"].isin(["check", "call"]))]
    cut = len(rows) > MOST_ROWS
    rows = rows.nlargest(MOST_ROWS, "decisions").sort_index()
    places = np.arange(len(rows))
    with canvas(table, ax, 0.9 + 0.19 * len(rows)) as ax:
        points(ax, ends(rows, "observed"), places, "black", 16, label="Observed")
        bar = {"markersize": 10, "markeredgewidth": 1.6, "zorder": 1}
        ax.plot(rows["nash"], places, "|", color=COLOURS[1], label="Equilibrium", **bar)  # type: ignore[arg-type]
        rules = table.dropna(subset="fitted").groupby("rule", sort=False)
        styles = zip(MARKERS[1:], [COLOURS[0], *COLOURS[2:]], strict=True)
        for (rule, own), (marker, colour) in zip(rules, styles, strict=False):
            fitted = rows[["state", "action"]].merge(own, how="left")["fitted"]
            label = f"Fitted {short_names([rule], 16)[0]}"
            ax.plot(fitted, places + 0.3, marker, color=colour, fillstyle="none", label=label)
        ax.set_yticks(places, rows["state"] + " → " + rows["action"])
        ax.set(xlim=(-0.04, 1.04), ylim=(len(rows) - 0.3, -0.6))
        ax.set_xlabel("Share of decisions" + (",\nin the states met most" if cut else ""))
        legend_above(ax, 2)
    return ax
