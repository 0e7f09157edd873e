"""Estimates along one key or trait, as lines that colours, markers and panels tell apart."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from ...agents.errors import InputError, unknown
from ...agents.rules import OPTIONAL_TRAITS, RULES
from ...model.measures import PROFITS
from ...model.table import Table
from ...runs.labels import as_text
from ..inference.surface import is_uneven
from ..tables.effects import LEVELS, swept_keys
from ..tables.layout import SHARES, header, words
from .axes import (
    MARKERS,
    check,
    colours_by,
    ends,
    legend_of,
    measure_label,
    panels_for,
    payoff_in,
    points,
    short_names,
    thinned,
    zero_line,
)
from .style import COLOURS, DASHES

MAX_TICKS = 8
MAX_FACETS = 6
_TRAITS = list(dict.fromkeys([*(t for r in RULES.values() for t in r.traits), *OPTIONAL_TRAITS]))
_CELLS = 'effects(results, kind="mean,final")'


def across_cells(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    outcome: str | None = None,
    x: str | None = None,
    hue: str | None = None,
    log: bool | None = None,
) -> Axes:
    """Draw each cell's outcome along a swept key.

    Whatever else differs gets a panel of its own, and then the first is returned.

    Parameters
    ----------
    table
        Means or finals, from `effects`.
    ax
        The axes to draw on, by default new ones. They are returned.
    outcome, x
        The outcome and the swept key, where there are several.
    hue
        What each line is a value of: by default a type, or a second key.
    log
        Whether the axis is logarithmic. By default it is if the table's key is, or if its values
        are bunched near 0.
    """
    check(table, _CELLS, ["outcome", "kind", "effect"])
    table = table[table["kind"].isin(LEVELS)]
    if outcome is not None and outcome not in (known := table["outcome"].unique()):
        raise unknown("outcome of a cell:", outcome, known)
    table = table[table["outcome"] == (outcome or next(iter(table["outcome"]), None))]
    table = table[table["kind"] == next(iter(table["kind"]), None)]
    if not (keys := swept_keys(table)):
        raise InputError(f"This figure needs a sweep's cells, as in {_CELLS}.")
    # Numbers belong on the axis, and the more values the better.
    keys.sort(key=lambda key: (table[key].dtype.kind not in "iuf", -table[key].nunique()))
    series = [
        key for key in ("type", *keys, "against") if key in table and table[key].nunique() > 1
    ]
    for name in (x, hue):
        if name not in (None, *series):
            raise unknown("key that differs in this table:", name, series)
    x = x or next((key for key in keys if key != hue), keys[0])
    rest = [key for key in series if key not in (x, hue)]
    few = [key for key in rest if table[key].nunique() <= len(COLOURS)]
    hue = hue or next(iter(few or rest), None)
    # In a sampled design every cell has values of its own, and only colour can show another key.
    facets = [key for key in few if key != hue]
    outcome, kind = table.iloc[0][["outcome", "kind"]]
    scale = 100 if outcome in SHARES else 1
    mixed = outcome == "profit" and table["profit_unit"].nunique() > 1
    if mixed and not (table.groupby(facets or (lambda row: 0))["profit_unit"].nunique() == 1).all():
        facets.append("profit_unit")  # Antes and big blinds cannot share an axis.

    def label(rows: pd.DataFrame) -> str:
        if kind == "mean":
            return measure_label(rows, outcome)
        what = "Change in" if kind == "change" else kind.capitalize()
        return short_names([f"{what} {words(outcome)}"], 40)[0]

    if log is None:
        bunched = table[x].dtype.kind in "iuf" and is_uneven(table[x]) and table[x].min() >= 0
        log = x in Table.of(table).log or (bunched and table[x].median() < table[x].mean())
    styles, axes = _styles(table, hue), []
    for panel, rows in panels_for(table, ax, facets, sharey=not mixed):
        estimates = [scale * end for end in ends(rows, "effect")]
        _draw(panel, rows, estimates, x, hue, styles, [k for k in rest if k not in (hue, *facets)])
        _axis(panel, table[x], log)
        panel.set_ylabel(label(rows))
        axes.append(panel)
    legend_of(axes, header(hue or ""))
    return axes[0]


def profit_against_trait(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    trait: str = "confidence",
    by: str | None = None,
    hue: str | None = None,
    log: bool = False,
) -> Axes:
    """Draw each player by one trait and a measure, with 95% intervals.

    A line joins players who differ in nothing else. If they differ in just one more thing than the
    colours show, new axes have a panel for each of its few values, and the first is returned.

    Parameters
    ----------
    table
        From `rank`.
    ax
        The axes to draw on, by default new ones. They are returned.
    trait, log
        The trait along the axis, and whether that is logarithmic.
    by
        The measure, by default the one ranked by.
    hue
        What the colours show: by default the type, or another trait.
    """
    by = by or payoff_in(table)
    check(table, "rank(results)", [trait, by, *filter(None, [hue])], ["cell"])
    if (table := table.dropna(subset=[trait, by])).empty:
        raise InputError(f"No player has {trait} and {by}, so there is nothing to draw.")
    others = [n for n in ("type", "rule", *_TRAITS, "replicate") if n != trait and n in table]
    others = [name for name in others if table[name].nunique() > 1]
    hue = hue or next((name for name in others if name != "replicate"), None)
    rest, styles, axes = [name for name in others if name != hue], _styles(table, hue), []
    few = len(rest) == 1 and table[rest[0]].notna().all() and table[rest[0]].nunique() <= MAX_FACETS
    facets = rest if few and styles and ax is None else []
    for panel, rows in panels_for(table.sort_values(facets), ax, facets):
        drawn = rows.iloc[thinned(rows, panel)]
        _draw(panel, drawn, ends(drawn, by), trait, hue, styles, rest)
        _axis(panel, table[trait], log)
        if by.startswith(PROFITS) and by != "profit_sd":
            zero_line(panel)
        panel.set_ylabel(measure_label(table, by))
        axes.append(panel)
    legend_of(axes, header(hue or ""))
    return axes[0]


def _styles(table: pd.DataFrame, hue: str | None) -> dict[Any, dict[str, Any]] | None:
    """Return the look of each value of `hue`, or None where a scale of colours must show it."""
    if hue is None:
        return {None: {"color": COLOURS[0], "marker": "o"}}
    numbers = table[hue].dtype.kind in "iuf"
    levels = np.sort(table[hue].dropna().unique()) if numbers else table[hue].dropna().unique()
    if numbers and len(levels) > len(COLOURS):
        return None
    if len(levels) > 2 * len(COLOURS):
        raise InputError(f"{hue} has {len(levels)} values, too many to tell apart. Choose some.")
    labels = short_names([as_text(level.item() if numbers else str(level)) for level in levels], 18)
    looks = zip(
        levels, labels, *map(itertools.cycle, (COLOURS, MARKERS[:-1], DASHES)), strict=False
    )
    return {
        level: {"label": f"\u200b{label}", "color": colour, "marker": marker, "linestyle": dashes}
        for level, label, colour, marker, dashes in looks
    }


def _draw(
    ax: Axes,
    rows: pd.DataFrame,
    estimates: Sequence[pd.Series],
    x: str,
    hue: str | None,
    styles: dict[Any, dict[str, Any]] | None,
    rest: list[str],
) -> None:
    """Draw points with their bars. A line's points agree in `hue` and the `rest`.

    Where that would make several lines of one look, there are none.
    """
    value, low, high = estimates
    places, many = rows[x], len(rows) > 60
    numbers = places.dtype.kind in "iuf"
    if styles is None:
        return points(ax, places, (value, low, high), colours_by(rows, hue, ax), 6, 0.6)
    if not numbers:
        places = pd.Series(pd.factorize(places)[0], rows.index, float)
    for number, (level, style) in enumerate(styles.items()):
        own = rows if hue is None else rows[rows[hue] == level]
        own = own.loc[places[own.index].sort_values(kind="stable").index]
        at = places[own.index] + (0 if numbers else 0.4 * (number + 0.5) / len(styles) - 0.2)
        ax.vlines(
            at, low[own.index], high[own.index], style["color"], linewidth=0.5 if many else 0.8
        )
        keys = rest or (lambda row: 0)
        few = numbers and own[x].nunique() <= 25
        lines = [r.index for _, r in own.groupby(keys, dropna=False, sort=False)] if few else []
        lines = [line for line in lines if len(line) == own.loc[line, x].nunique() > 1]
        for line in lines if len(lines) == 1 else ():
            look = {key: style[key] for key in ("color", "linestyle") if key in style}
            ax.plot(at[line], value[line], linewidth=0.8, **look)
        dots: dict[str, Any] = style | {"linestyle": "none", "markersize": 2 if many else 3.5}
        ax.plot(at, value[own.index], rasterized=len(own) > 1000, **dots)


def _axis(ax: Axes, values: pd.Series, log: bool) -> None:
    ax.set_xlabel(header(str(values.name)))
    if values.dtype.kind not in "iuf":
        names = short_names(map(str, values.unique()), 16)
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(names)) > 26 else {}
        ax.set_xticks(range(len(names)), names, **slant)
        ax.set_xlim(-0.5, len(names) - 0.5)
        return
    levels = np.sort(values.unique())
    if log and levels[0] < 0:
        raise InputError(f"{values.name} has values below 0, so it cannot be on a log scale.")
    if log and levels[0] == 0:
        ax.set_xscale("symlog", linthresh=levels[1], linscale=0.7)
    elif log:
        ax.set_xscale("log")
    gaps = np.diff(ax.xaxis.get_transform().transform(levels.astype(float)))
    if 1 < len(levels) <= MAX_TICKS and gaps.min() > gaps.sum() / (MAX_TICKS + 1):
        ax.set_xticks(
            levels, [f"{level:,.3g}" if level % 1 else f"{level:,.0f}" for level in levels]
        )
        ax.xaxis.set_minor_locator(NullLocator())
    elif log:  # Matplotlib's own labels are mathematics, which our figures take as text.
        ax.xaxis.set_major_formatter("{x:g}")
        few = levels[0] > 0 and levels[-1] < 30 * levels[0]
        ax.xaxis.set_minor_locator(LogLocator(subs=(2, 5)) if few else NullLocator())
        ax.xaxis.set_minor_formatter("{x:g}")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
