"""The kinds of effect, and how a table of them is printed: cells first, then what was fitted."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..tables.layout import words

LEVELS = ("mean", "final", "change")
FITTED = ("slope", "curvature", "interaction")
SOBOL = ("sobol_first", "sobol_total", "noise")
KINDS = (*LEVELS, *FITTED, *SOBOL)
MAX_ACROSS = 5  # values of a key that fit side by side on a page


def outcomes_of(carry_stacks: bool) -> tuple[str, ...]:
    """Return the scores that have effects, the one that says who wins most first."""
    usual = "profit", "hands_won"
    return ("session_profit", *usual, "sessions_won") if carry_stacks else usual


def noted(rows: pd.DataFrame, notes: Sequence[str]) -> pd.DataFrame:
    return rows.assign(notes=[list(notes)] * len(rows))


def swept_keys(table: pd.DataFrame) -> list[str]:
    """Return the columns of a table of effects that tell its cells apart."""
    labels = table.columns[: table.columns.get_loc("outcome")]
    return [key for key in labels if key not in ("cell", "type") and table[key].nunique() > 1]


def printed_parts(table: pd.DataFrame, notes: pd.Series) -> pd.DataFrame:
    """Say in `attrs["parts"]` how to print rows that do not belong in one table.

    `notes` has each row's own.
    """
    show, title, parts = table.attrs["show"], table.attrs["title"], []

    def add(kinds: Sequence[str], heading: str, left_out: Sequence[str], **more: Any) -> None:
        rows = table[table["kind"].isin(kinds)]
        if len(rows):
            columns = [name for name in show if name not in left_out and rows[name].notna().any()]
            where = {"kind": list(kinds)}
            # A trait that is frozen at one value is not worth its rows, unless it was asked for.
            moves = rows.groupby(["outcome", "kind"])["effect"].transform("nunique") != 1
            moves |= (rows["effect_se"] != 0) | (rows["independent_unit"] != "replicate")
            if 0 < len(moving := rows.loc[moves, "outcome"].unique()) < rows["outcome"].nunique():
                where["outcome"] = list(moving)
            more |= {"as": ["effect", "value"]} if kinds[0] in LEVELS else {}
            leave = {*notes.explode().dropna()} - {*notes[rows.index].explode()}
            more |= {"leave": sorted(map(str, leave)), "add": []}
            parts.append({"where": where, "title": heading, "show": columns, **more})

    game = title[title.index(" in ") :]
    cells = table[table["kind"].isin(LEVELS)]
    if keys := swept_keys(cells):
        by = f"by {' and '.join(map(words, keys))}" if len(keys) < 4 else "by cell"
        narrow = [key for key in keys if cells[key].nunique() <= MAX_ACROSS]
        across = max(reversed(narrow), key=lambda key: cells[key].nunique(), default=None)
        for kind, heading in (("final", "Final values"), ("mean", "Mean scores")):
            order = ["outcome", "against", "type", *keys]
            add([kind], f"{heading} {by}{game}", ["cell", "kind"], across=across, order=order)
        if not parts:
            add(["change"], f"Changes {by}{game}", ["cell", "kind"])
        elif (cells["kind"] == "change").any():
            parts[0]["add"].append("`--kind change` prints the changes since round 0.")
    else:
        add(["final", "change"], title, [])
        add(["mean"], f"Mean scores{game}", ["kind"])
    add(FITTED, f"Fitted effects{game}", [])
    add(SOBOL, f"Sobol indices{game}", [])
    table.attrs |= {"parts": parts, "parts_of": [title, *show]}
    return table
