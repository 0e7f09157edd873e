"""A table as a reader should see it: words for headers, and digits that match the precision."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...agents.traits import format_number
from ...model.measures import CONFIDENCE_LEVEL

#: Estimates that are shares of 1, shown in per cent.
SHARES = {"hands_won", "showdowns"}
_HEADERS = {
    "profit_sd": "SD of one hand",
    "nash_average": "Nash average",
    "n_hands": "Hands",
    "n_units": "Units",
}
_UNITS = {"block": "blocks of deals", "round": "rounds", "replicate": "replicates"}
_WORDS = ("outcome", "measure", "kind")  # columns whose values are names of ours


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    numeric: bool


@dataclass(frozen=True)
class Layout:
    title: str
    columns: list[Column]
    note: str  # unit, sample size and seed


def layout(table: pd.DataFrame) -> Layout:
    """Return the readable few columns of a table, each estimate together with its interval."""
    ends = {f"{name}_{end}" for name in table for end in ("se", "low", "high")}
    context = ("profit_unit", "independent_unit", "n_units", "seed")
    shown = table.attrs.get("show") or [n for n in table if n not in ends and n not in context]
    columns = [_column(table, name) for name in shown if name in table]
    return Layout(table.attrs.get("title", ""), columns, _note(table))


def header(name: str) -> str:
    words = _HEADERS.get(name, name.replace("_", " ").replace(".", " ").replace("nash", "Nash"))
    return words[:1].upper() + words[1:]


def decimals(margins: pd.Series) -> int:
    """Return the decimals that give a typical margin of error two digits."""
    typical = margins[margins > 1e-12].median()
    return 4 if pd.isna(typical) else max(1 - math.floor(math.log10(typical)), 0)


def _column(table: pd.DataFrame, name: str) -> Column:
    values, title = table[name], header(name)
    if name == "rank" and "rank_low" in table:
        rows = zip(values, table["rank_low"], table["rank_high"], strict=True)
        return Column(title, [_rank(*row) for row in rows], True)
    if f"{name}_low" not in table or f"{name}_high" not in table:
        numeric = values.dtype.kind in "iuf"
        return Column(title, [_plain(name, value) for value in values], numeric)

    scale = 100 if name in SHARES else 1
    above, below = table[f"{name}_high"] - values, values - table[f"{name}_low"]
    margins = scale * pd.concat([above, below], axis=1).max(axis=1)
    # Rows that measure different things each take their own digits.
    kinds = [table[key].fillna("") for key in _WORDS if key in table]
    places = margins.groupby(kinds or (lambda row: 0)).transform(decimals)
    cells = [
        "" if pd.isna(value) else f"{value:z,.{n}f}" + (f" ± {margin:,.{n}f}" if uncertain else "")
        for value, margin, n, uncertain in zip(
            scale * values, margins, map(int, places), margins.notna() & margins.any(), strict=True
        )
    ]
    return Column(f"{title} (%)" if name in SHARES else title, cells, True)


def _rank(place: Any, low: Any, high: Any) -> str:
    if pd.isna(place):
        return ""
    return f"{place}" if pd.isna(low) or low == high else f"{place} ({low}–{high})"


def _plain(name: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        if name.endswith("probability") or name in ("strength", "potential"):
            return f"{value:.4f}"
        if value == round(value) and abs(value) < 1e15:
            return f"{value:z,.0f}"
        short = format_number(value)
        return short if len(short) <= 5 or name in ("value", "exploitability") else f"{value:.3g}"
    if name in _WORDS:
        return str(value).replace("_", " ")
    return f"{value:,}" if name in ("hands", "n_hands") else str(value)


def _note(table: pd.DataFrame) -> str:
    def listed(name: str) -> list[Any]:
        return table[name].dropna().unique().tolist() if name in table else []

    parts = []
    if units := listed("profit_unit"):
        parts.append(f"Profit is in {' or '.join(units)} a hand.")
    if sampled := [unit for unit in listed("independent_unit") if unit != "exact"]:
        counts = "–".join(map(str, sorted({min(listed("n_units")), max(listed("n_units"))})))
        words = " or ".join(_UNITS.get(unit, f"{unit}s") for unit in sampled)
        if any(table[name].notna().any() for name in table if name.endswith("_se")):
            parts.append(f"± is a {CONFIDENCE_LEVEL:.0%} interval, from {counts} {words}.")
        if listed("rank_low"):
            parts.append("Ranges of ranks hold jointly.")
    facts = [table.attrs["sample"]] if "sample" in table.attrs else []
    if "seed" in table.attrs and listed("independent_unit") != ["exact"]:
        facts.append(f"seed {table.attrs['seed']}")
    if sentence := ", ".join(facts):
        parts.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return " ".join(parts)
