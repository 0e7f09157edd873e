"""Which values of one trait can invade which."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from ...agents.errors import InputError
from ...model.solvers.values import TIE
from ..tables.layout import words
from .parts import canvas, check, ends, level_labels
from .style import COLOURS

MAX_VALUES = 60
_VERDICTS = {"Cannot invade": "0.92", "Undecided or neutral": "0.68", "Invades": COLOURS[0]}


def invasibility(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw which mutant is favoured among which residents, from `payoffs(results, trait=...)`.

    A mutant invades if its 95% interval against the resident lies above 0. A star marks a resident
    that every other value is shown to lose to, and an open one a resident that none beats surely.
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
