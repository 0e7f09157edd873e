"""What the figures have in common: checks of their table, axes, labels, points and legends."""

import contextlib
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.traits import format_number
from ...model.measures import FINAL_SHARE, PROFITS, RATIOS, payoff_measure
from ...model.notes import Kind, note_kind
from ...model.table import Table
from ...runs.labels import as_text
from ..tables.layout import SHARES, header, one_line
from .style import COLOURS, COLUMN_WIDTH, new_figure, styled

_MEASURES = [*RATIOS, "profit_sd"]
GREY = "0.6"
MARKERS = "osD^vPX"
LONGEST_NAME = 24
MAX_PANELS = 12
MAX_POINTS = 2_000  # players in a figure
UNFINISHED: dict[str, Any] = {"t": "Unfinished results", "size": "medium", "color": COLOURS[1]}
#: Viridis without its palest end, which is lost on white paper.
SEQUENTIAL = ListedColormap(matplotlib.colormaps["viridis"](range(225)))


def check(table: Any, source: str, needed: Iterable[str], one: Iterable[str] = ()) -> None:
    """Refuse a table that lacks the `needed` columns, or has several values in any of `one`."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"This figure takes a DataFrame, such as {source}.")
    if missing := [name for name in needed if name not in table]:
        raise InputError(f"The table has no column {missing[0]!r}. Give one such as {source}.")
    if table.empty:
        raise InputError("The table has no rows, so there is nothing to draw.")
    for key in one:
        if key in table and table[key].nunique() > 1:
            raise InputError(
                f"This figure shows one {key}, and the table has {table[key].nunique():,}. "
                f'Choose one, as in table[table["{key}"] == {table[key].iloc[0]}].'
            )


@contextlib.contextmanager
def canvas(table: pd.DataFrame, ax: Axes | None, height: float = 2.6) -> Iterator[Axes]:
    """Yield the user's axes in the user's style, or new axes in ours."""
    if ax is not None:
        with matplotlib.rc_context({"text.parse_math": False}):
            yield ax
        return
    with styled():
        yield _figure(table, height).add_subplot()


def panels_for(
    table: pd.DataFrame,
    ax: Axes | None,
    facets: list[str],
    sharey: bool = True,
    height: float = 2.1,
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """Yield titled axes for each combination of some columns, with its rows, to draw on now."""
    groups = list(table.groupby(facets, sort=False)) if facets else []
    if len(groups) < 2:
        with canvas(table, ax, 0.5 + height) as ax:
            yield ax, table
        return
    if ax is not None or len(groups) > MAX_PANELS:
        most = "One `ax` takes one" if ax else f"The most is {MAX_PANELS}"
        raise InputError(
            f"{', '.join(facets)} would make {len(groups)} panels. {most}: choose some rows first."
        )
    across = 2 if len(groups) in (2, 4) else 3
    down = -(-len(groups) // across)
    with styled():
        figure = _figure(table, 0.5 + height * down, 2 * COLUMN_WIDTH)
        axes = figure.subplots(down, across, sharey=sharey, squeeze=False).ravel()
        for spare in axes[len(groups) :]:
            spare.remove()
        for panel, (values, rows) in zip(axes, groups, strict=False):
            said = (format_number(v) if isinstance(v, float) else as_text(v) for v in values)
            named = (f"{header(key)}: {value}" for key, value in zip(facets, said, strict=True))
            panel.set_title("\n".join(short_names(named, 36)))
            yield panel, rows


def _figure(table: pd.DataFrame, height: float, width: float = COLUMN_WIDTH) -> Figure:
    figure = new_figure(height, width)
    if Kind.UNFINISHED in map(note_kind, Table.of(table).notes):
        figure.suptitle(**UNFINISHED)
    return figure


def legend_of(axes: list[Axes], title: str = "", room: int = 42) -> None:
    """Give one or several panels one legend. Over one, there is `room` for so many letters."""
    keys: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        keys |= zip(labels, handles, strict=True)
    if not keys:
        return
    room = room if len(axes) == 1 else 100
    columns = max(min(room // (max(map(len, keys)) + 5), len(keys)), 1)
    with styled():
        if len(axes) == 1:
            legend_above(axes[0], columns, title or None)
        else:
            where: dict[str, Any] = {"loc": "outside lower center", "ncols": columns}
            axes[0].figure.legend(list(keys.values()), list(keys), title=title or None, **where)


def level_labels(levels: Iterable[float]) -> list[str]:
    """Return the values of a trait as people type them."""
    return short_names(min(format_number(v), f"{v:.3g}", key=len).replace("-", "−") for v in levels)


def short_names(names: Iterable[Any], longest: int = LONGEST_NAME) -> list[str]:
    """Return names cut in the middle to fit an axis, and numbered where that makes two alike."""
    seen: Counter[str] = Counter()
    labels = []
    for name in map(one_line, names):
        # Capitals and the widest letters take half as much room again.
        room = int(
            longest / (1 + sum(c.isupper() or c in "mw" for c in name) / (2 * len(name) + 1))
        )
        if len(name) > room:
            name = f"{name[: room - room // 3 - 1]}…{name[-(room // 3) :]}"
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels


def ranked_by(table: pd.DataFrame) -> str:
    """Return the measure that a ranking is in the order of."""
    measures = (*_MEASURES, "nash_average", "alpha_rank", "exploitability", "exploitability_bound")
    shown = Table.of(table).show if isinstance(table, pd.DataFrame) else ()
    return next((name for name in shown if name in measures and name in table), "profit")


def payoff_in(table: pd.DataFrame) -> str:
    """Return the measure of who wins most, as the table prints it."""
    shown = Table.of(table).show if isinstance(table, pd.DataFrame) else ()
    return payoff_measure("session_profit" in shown and "session_profit" in table)


def measure_label(table: pd.DataFrame, name: str, width: int = 32) -> str:
    """Return an axis label that says against whom and what it is measured in."""

    def only(key: str) -> str:
        return str(table[key].iloc[0]) if key in table and table[key].nunique() == 1 else ""

    label = header(name)
    if name in _MEASURES and name != FINAL_SHARE and (against := only("against")):
        label += " against the field" if against == "field" else f" against {against}"
    per = "session" if name.startswith("session_profit") else "hand"
    in_chips = name.startswith((*PROFITS, "nash_average", "exploitability")) and only("profit_unit")
    scale = "(%)" if name in SHARES else f"({only('profit_unit')} a {per})" if in_chips else ""
    joint = "\n" if len(label) + len(scale) >= width and len(scale) > 3 else " "
    return f"{textwrap.fill(label, width)}{joint}{scale}".strip()


def ends(table: pd.DataFrame, name: str) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Return a measure and the ends of its interval, which may be missing, on the axis's scale."""
    scale = 100 if name in SHARES else 1
    chosen = table.reindex(columns=[name, f"{name}_low", f"{name}_high"]).astype(float) * scale
    return chosen.iloc[:, 0], chosen.iloc[:, 1], chosen.iloc[:, 2]


def points(
    ax: Axes,
    x: Any,
    y: Any,
    colours: Any,
    size: float = 12,
    width: float = 0.8,
    **look: Any,
) -> None:
    """Draw points with their intervals. `x` and `y` are each values, or three as from `ends`."""
    many = len(x[0] if isinstance(x, tuple) else x) > 1000
    across, up = (axis[0] if isinstance(axis, tuple) else axis for axis in (x, y))
    for draw, at, axis in ((ax.hlines, up, x), (ax.vlines, across, y)):
        if isinstance(axis, tuple):
            draw(at, axis[1], axis[2], colours, linewidth=width, rasterized=many)
    ax.scatter(across, up, size, color=colours, linewidths=0, zorder=3, rasterized=many, **look)


def thinned(table: pd.DataFrame, ax: Axes) -> NDArray[np.intp]:
    """Return the rows to draw. Of too many to see, they are evenly spaced, and the axes say so."""
    if len(table) <= MAX_POINTS:
        return np.arange(len(table))
    text = f"{MAX_POINTS:,} of {len(table):,} players shown"
    below: dict[str, Any] = {"xytext": (0, -3), "textcoords": "offset points", "va": "top"}
    ax.annotate(text, (0.5, 0), xycoords=ax.xaxis.label, ha="center", fontsize="small", **below)
    return np.linspace(0, len(table) - 1, MAX_POINTS).round().astype(np.intp)


def colours_by(table: pd.DataFrame, hue: str | None, ax: Axes) -> list[Any]:
    """Return a colour for each row by a column, and add its key. Grey is for none."""
    if hue in ("type", "rule") and hue in table:
        codes, names = pd.factorize(table[hue], sort=True)
        if len(names) > len(COLOURS):
            raise InputError(f"There are {len(names)} values of {hue}, too many to colour by.")
        for name, colour in zip(short_names(names, 16), COLOURS, strict=False):
            ax.plot([], [], "o", color=colour, label=f"\u200b{name}")
        legend_of([ax])
        return [GREY if code < 0 else COLOURS[code] for code in codes]
    if hue is not None and (hue in table or hue != "confidence"):
        if hue not in table or table[hue].dtype.kind not in "iuf":
            raise InputError(f"hue = {hue!r} must be type, rule or a column of numbers.")
        values = table[hue].astype(float)
        if values.nunique() > 1:
            scale = ScalarMappable(Normalize(values.min(), values.max()), SEQUENTIAL)
            tall = ax.bbox.height > 1.2 * ax.bbox.width
            ticks = sorted(values.dropna().unique()) if _evenly_few(values) else None
            key = ax.figure.colorbar(
                scale, ax=ax, label=header(hue), ticks=ticks, shrink=0.4 if tall else 0.9, pad=0.03
            )
            key.ax.spines[:].set_visible(False)
            colours = map(tuple, scale.to_rgba(values.to_numpy()).tolist())
            return [GREY if no else c for no, c in zip(values.isna(), colours, strict=True)]
    return [COLOURS[0]] * len(table)


def _evenly_few(values: pd.Series) -> bool:
    gaps = values.dropna().drop_duplicates().sort_values().diff().dropna()
    return bool(gaps.min() > gaps.sum() / 8)


def legend_above(ax: Axes, columns: int = 3, title: str | None = None) -> None:
    """Put the legend where it cannot hide data."""
    spacing = {"columnspacing": 1.0, "handletextpad": 0.4, "handlelength": 1.6, "borderpad": 0}
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        title=title,
        frameon=False,
        **spacing,
    )


def place_ticks(players: int) -> NDArray[np.int64]:
    """Return first place and a few round ones, for an axis with too many players to name."""
    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(1, players), np.int64)
    return np.unique(ticks[ticks <= players].clip(1))


def zero_line(ax: Axes, upright: bool = False) -> None:
    (ax.axvline if upright else ax.axhline)(0, color=GREY, linewidth=0.6, zorder=0)
