"""Estimates as points with their intervals: players, types and effects."""

import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...agents.errors import InputError, unknown
from ...agents.mood import REACTIONS
from ...agents.rules import RULES
from ...model.measures import PROFITS
from ...runs.labels import as_text
from ..tables.effects import FITTED, SOBOL
from ..tables.layout import SHARES, header, words
from .axes import (
    MARKERS,
    canvas,
    check,
    colours_by,
    ends,
    legend_above,
    legend_of,
    measure_label,
    place_ticks,
    points,
    ranked_by,
    short_names,
    thinned,
    zero_line,
)
from .style import COLOURS

MAX_NAMED = 60  # players in a ranking
#: Kinds of effect that can share an axis.
FAMILIES = {
    "ends": ("final", "change"),
    "surface": FITTED,
    "sobol": SOBOL,
}
TRAITS = RULES["equilibrium"].traits
#: Each column that is a cost, with its sign, its label, and the place of its colour and marker.
_COSTS = {
    "exploitability_bound": (1, "To an exploiter, at least", 1),
    "profit_vs_bayesian": (-1, "To bayesian", 2),
    "profit_vs_solver": (-1, "To the solver", 0),
    "profit_vs_nash": (-1, "To the solver", 0),
}


def ranking(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    hue: str | None = "confidence",
) -> Axes:
    """Draw the players from best to worst, each with its 95% interval.

    Above 60 players, places stand in for names. Above 2,000, so many are drawn, evenly spaced.

    Parameters
    ----------
    table
        From `rank`.
    ax
        The axes to draw on, by default new ones. They are returned.
    by
        The measure, by default the one ranked by.
    hue
        A trait or `type`, for the colours.
    """
    by = by or ranked_by(table)
    who = "type" if isinstance(table, pd.DataFrame) and "members" in table else "name"
    check(table, "rank(results)", [who, by], ["cell", "replicate"])
    table = table.sort_values(by, ascending=by.startswith("exploitability"), kind="stable")
    named = len(table) <= MAX_NAMED
    with canvas(table, ax, max(0.8 + 0.115 * len(table), 1.7) if named else 3.4) as ax:
        rows = thinned(table, ax)
        places, drawn = rows + 1, table.iloc[rows]
        sizes = (9, 1) if named else (3, 0.5)
        points(ax, ends(drawn, by), places, colours_by(drawn, hue, ax), *sizes)
        if named:
            gone = table["extinct"] if "extinct" in table else [False] * len(table)
            names = [f"{n} †" if g else n for n, g in zip(table[who], gone, strict=True)]
            ax.set_ylabel("† extinct" if any(gone) else "")
            ax.set_yticks(places, short_names(names), fontsize="small")
            ax.grid(axis="y", color="0.93", linewidth=0.5)
            ax.set_axisbelow(True)
        else:
            ax.set_yticks(place_ticks(len(table)))
            ax.set_ylabel(f"Place among {len(table):,} players")
        if by.startswith((*PROFITS, "nash_average")) and by != "profit_sd":
            zero_line(ax, upright=True)
        room = max(0.7, len(table) / 80)
        ax.set(ylim=(len(table) + room, 1 - room), xlabel=measure_label(table, by, 26))
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=2))
    return ax


def trait_effects(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    outcome: str | None = None,
    kind: str | Sequence[str] | None = None,
) -> Axes:
    """Draw the effects on one outcome, with their 95% intervals.

    A fitted term is drawn as its effect over its keys' whole ranges, so that keys of any scale can
    be compared.

    Parameters
    ----------
    table
        From `effects`.
    ax
        The axes to draw on, by default new ones. They are returned.
    outcome
        By default profit or, under evolution, where every trait ends up.
    kind
        Some of the table's kinds, as in `"slope"` or `["sobol_first", "sobol_total"]`.
    """
    check(table, "effects(results)", ["outcome", "kind", "term", "effect"])
    table = _chosen_effects(table, outcome, kind)
    first = table.iloc[0]
    surface = first["kind"] in FAMILIES["surface"]
    series = "against" if surface and "against" in table else "kind"
    keys = [key for key in table.loc[:, :"term"] if key not in ("cell", "kind", series)]
    keys = [key for key in [*keys, "profit_unit"] if key in table and table[key].nunique() > 1]
    labels = [
        ", ".join(
            _said(key, row[key])
            for key in keys or ["term" if surface else "outcome"]
            if pd.notna(row[key])
        )
        or "noise"
        for row in table.to_dict("records")
    ]
    rows, names = pd.factorize(pd.Series(labels))
    names = [textwrap.fill(name, 26, max_lines=5, placeholder="…") for name in names]
    groups, kinds = pd.factorize(table[series].astype(object).fillna(""))
    opponents = short_names(kinds, 20)
    step = max(0.07 * len(kinds), 0.125 * max(name.count("\n") + 1 for name in names)) + 0.05
    scale = 100 if surface and first["outcome"] in SHARES else 1
    scale *= table["span"] if surface and "span" in table else 1
    value, low, high = (scale * end for end in ends(table, "effect"))
    with canvas(table, ax, max(0.9 + step * len(names), 1.6) + 0.1 * len(kinds)) as ax:
        places = rows + (groups - (len(kinds) - 1) / 2) * 0.6 / len(kinds)
        for k, name in enumerate(kinds):
            mine, colour = groups == k, COLOURS[k % len(COLOURS)]
            label = f"against {opponents[k]}" if series == "against" else words(name).split(" ")[0]
            own, marker = (value[mine], low[mine], high[mine]), MARKERS[k % len(MARKERS)]
            points(ax, own, places[mine], colour, 16, 1, marker=marker, label=label)
        if "neutral_drift" in table and table["neutral_drift"].notna().any():
            ax.plot(table["neutral_drift"], places, "|", c="black", ms=7, label="neutral drift")
        if any(kinds):
            legend_of([ax], room=30)
        zero_line(ax, upright=True)
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        ax.set_yticks(range(len(names)), names, fontsize="small")
        ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=_effect_label(table))
    return ax


def _chosen_effects(
    table: pd.DataFrame, outcome: str | None, kind: str | Sequence[str] | None
) -> pd.DataFrame:
    for key, wanted in (("outcome", outcome), ("kind", kind)):
        if wanted is not None:
            listed, known = [wanted] if isinstance(wanted, str) else wanted, table[key].unique()
            if strange := [name for name in listed if name not in known]:
                raise unknown(f"{key} in this table:", strange[0], known)
            table = table[table[key].isin(listed)]
    families = [kinds for kinds in FAMILIES.values() if table["kind"].isin(kinds).any()]
    if not families or (kind is not None and len(families) > 1):
        choices = "; ".join(", ".join(kinds) for kinds in FAMILIES.values())
        raise InputError(f"One axis takes kinds from one of these groups: {choices}.")
    table = table[table["kind"].isin(families[0])]
    if families[0] == FAMILIES["ends"]:
        return table
    return table[table["outcome"] == table["outcome"].iloc[0]]


def _said(key: str, value: object) -> str:
    if key in ("term", "outcome", "profit_unit"):
        return words(str(value))
    return f"{words(key)} {as_text(value)}"


def _effect_label(table: pd.DataFrame) -> str:
    outcome, kind = table.iloc[0][["outcome", "kind"]]
    if kind in FAMILIES["ends"]:
        return "Value for the population"
    if kind in FAMILIES["sobol"]:
        return f"Share of the variance\nof {words(outcome)}"
    label = measure_label(table.drop(columns="against", errors="ignore"), outcome, 100)
    label = (words(outcome) + label[len(header(outcome)) :]).replace("%", "percentage points")
    over = ", over each key's range" if "span" in table else ""
    return textwrap.fill(f"Effect on {label}{over}", 30)


def varied_alone(table: pd.DataFrame, trait: str) -> pd.DataFrame:
    """Return the `equilibrium` players of a ranking who have no other bias than `trait`."""
    others = [name for name in (*TRAITS, *REACTIONS) if name != trait and name in table]
    rows = table[(table["rule"] == "equilibrium") & (table[others].fillna(0) == 0).all(axis=1)]
    return rows.sort_values(trait)


def price_of_bias(
    table: pd.DataFrame, ax: Axes | None = None, *, trait: str = "confidence"
) -> Axes:
    """Draw what `equilibrium` players lose by one trait, with 95% intervals.

    Parameters
    ----------
    table
        From `rank`.
    ax
        The axes to draw on, by default new ones. They are returned.
    trait
        The trait along the axis.
    """
    check(table, "rank(results)", ["rule", trait], ["cell", "replicate"])
    rows, costs = varied_alone(table, trait), [name for name in _COSTS if name in table]
    if rows[trait].nunique() < 2 or not costs:
        raise InputError(
            f"This figure needs players of the equilibrium rule who differ only in {trait}, and "
            "the benchmark solver or exploitability = true, as in the experiment price-of-bias."
        )
    with canvas(table, ax, 2.4) as ax:
        for name in costs:
            sign, label, look = _COSTS[name]
            colour, marker = COLOURS[look], MARKERS[look]
            value, low, high = (sign * end for end in ends(rows, name))
            ax.vlines(rows[trait], low, high, colour, linewidth=1)
            ax.plot(rows[trait], value, color=colour, marker=marker, markersize=3, label=label)
        legend_above(ax, 2)
        zero_line(ax)
        ax.set(xlabel=header(trait), ylabel=f"Loss ({table['profit_unit'].iloc[0]} a hand)")
    return ax
