"""What a bias costs."""

import pandas as pd
from matplotlib.axes import Axes

from ...agents.errors import InputError
from ...agents.mood import REACTIONS
from ...agents.rules import RULES
from ..tables.layout import header
from .parts import MARKERS, canvas, check, ends, legend_above, zero_line
from .style import COLOURS

TRAITS = RULES["equilibrium"].traits
#: Each column that is a cost, with its sign and its label.
_COSTS = {
    "exploitability_bound": (1, "To an exploiter, at least"),
    "profit_vs_solver": (-1, "To the solver"),
    "profit_vs_nash": (-1, "To the solver"),
}


def varied_alone(table: pd.DataFrame, trait: str) -> pd.DataFrame:
    """Return the `equilibrium` players of a ranking who have no other bias than `trait`."""
    others = [name for name in (*TRAITS, *REACTIONS) if name != trait and name in table]
    rows = table[(table["rule"] == "equilibrium") & (table[others].fillna(0) == 0).all(axis=1)]
    return rows.sort_values(trait)


def price_of_bias(
    table: pd.DataFrame, ax: Axes | None = None, *, trait: str = "confidence"
) -> Axes:
    """Draw what the `equilibrium` players of `rank` lose by one trait, with 95% intervals."""
    check(table, "rank(results)", ["rule", trait], ["cell", "replicate"])
    rows, costs = varied_alone(table, trait), [name for name in _COSTS if name in table]
    if rows[trait].nunique() < 2 or not costs:
        raise InputError(
            f"This figure needs players of the equilibrium rule who differ only in {trait}, and "
            "the benchmark solver or exploitability = true, as in the experiment price-of-bias."
        )
    with canvas(table, ax, 2.4) as ax:
        for name, colour, marker in zip(costs, COLOURS[1::-1], MARKERS, strict=False):
            sign, label = _COSTS[name]
            value, low, high = (sign * end for end in ends(rows, name))
            ax.vlines(rows[trait], low, high, colour, linewidth=1)
            ax.plot(rows[trait], value, color=colour, marker=marker, markersize=3, label=label)
        legend_above(ax, 2)
        zero_line(ax)
        ax.set(xlabel=header(trait), ylabel=f"Loss ({table['profit_unit'].iloc[0]} a hand)")
    return ax
