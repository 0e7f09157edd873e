"""How a table of effects is printed: the cells first, side by side, and then what was fitted."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ...model.notes import Note
from ...model.table import HEADING, Table
from ...runs.labels import as_text
from .layout import header, words

LEVELS = ("mean", "best", "final", "change")
FITTED = ("slope", "curvature", "interaction")
SOBOL = ("sobol_first", "sobol_total", "noise")
KINDS = (*LEVELS, *FITTED, *SOBOL)
LEFT_OUT = "left out"  # among a table's `parts`, if its fitted terms are not to be printed
MAX_ACROSS = 5  # values of a key that fit side by side on a page
_HEADINGS = {"final": "Final values", "best": "The best player's traits", "mean": "Mean scores"}
_ENDS = ("", "_low", "_high")
_NEEDED = (
    "outcome",
    "kind",
    "effect_se",
    "effect_low",
    "effect_high",
    "independent_unit",
    "n_units",
)


def swept_keys(table: pd.DataFrame) -> list[str]:
    """Return the columns of a table of effects that tell its cells apart."""
    labels = table.columns[: table.columns.get_loc("outcome")]
    return [key for key in labels if key not in ("cell", "type") and table[key].nunique() > 1]


def parts_of(table: Table) -> list[Table]:
    """Return the tables to print. A user who sets another title or other columns gets one."""
    ours = table.parts and list(table.parts[HEADING]) == [table.title, *table.show]
    if not (ours and {*table.show, *_NEEDED} <= {*table.rows}):
        return [table]
    parts = [part for part in _parts(table) if len(part.rows)]
    return [
        part.replace(label=f"{table.label}-{place + 1}") if place and table.label else part
        for place, part in enumerate(parts)
    ] or [table]


def _parts(table: Table) -> Iterator[Table]:
    game = table.title[table.title.index(" in ") :]
    cells = table.rows[table.rows["kind"].isin(LEVELS)]
    kinds = set(cells["kind"])
    if keys := swept_keys(cells):
        by = f"by {' and '.join(map(words, keys))}" if len(keys) < 4 else "by cell"
        hint = Note("", advice="`--kind change` prints the changes since round 0.")
        for kind, heading in _HEADINGS.items():
            if kind in kinds:
                part = _part(table, [kind], f"{heading} {by}{game}", ["cell", "kind"])
                part = _spread(_ordered(part, ["outcome", "against", "type", *keys]), keys)
                yield part.noting(hint if kind == "final" and "change" in kinds else None)
        if kinds == {"change"}:
            yield _part(table, ["change"], f"Changes {by}{game}", ["cell", "kind"])
    else:
        yield _part(table, ["final", "change"], table.title)
        for kind in ("best", "mean"):
            yield _part(table, [kind], _HEADINGS[kind] + game, ["kind"])
    if LEFT_OUT not in (table.parts or {}):
        yield _part(table, FITTED, f"Fitted effects{game}")
    yield _part(table, SOBOL, f"Sobol indices{game}")


def _part(table: Table, kinds: Sequence[str], title: str, left_out: Sequence[str] = ()) -> Table:
    """Return the rows of some kinds, with their own notes."""
    rows, said = table.rows[table.rows["kind"].isin(kinds)], table.parts or {}
    show = [name for name in table.show if name not in left_out and rows[name].notna().any()]
    show = [name for name in show if name != "profit_unit" or "best" not in kinds]
    # A trait that is frozen at one value is not worth its rows, unless it was asked for.
    moves = rows.groupby(["outcome", "kind"])["effect"].transform("nunique") != 1
    moves |= (rows["effect_low"] != rows["effect_high"]) | (rows["independent_unit"] != "replicate")
    rows = rows[rows["outcome"].isin(rows.loc[moves, "outcome"])] if moves.any() else rows
    if kinds[0] in LEVELS:
        rows = rows.assign(**{f"value{end}": rows[f"effect{end}"] for end in _ENDS})
        show = ["value" if name == "effect" else name for name in show]
    own, any_kind = ({n for kind in some for n in said.get(kind, ())} for some in (kinds, KINDS))
    notes = [note for note in table.notes if note in own or note not in any_kind]
    return table.replace(rows=rows, title=title, show=show, notes=notes)


def _ordered(table: Table, keys: list[str]) -> Table:
    """Return the table with some columns first, and its rows grouped by them."""
    rows, keys = table.rows, [key for key in keys if key in table.show]
    places = pd.DataFrame({key: pd.factorize(rows[key])[0] for key in keys}, rows.index)
    rows = rows.loc[places.sort_values(keys, kind="stable").index]
    return table.replace(rows=rows, show=list(dict.fromkeys([*keys, *table.show])))


def _spread(table: Table, keys: list[str]) -> Table:
    """Return the table with a column of estimates for each value of one key, if any fills them."""
    rows, value = table.rows, "value"
    labels = [name for name in table.show if name != value]

    def fills(key: str) -> bool:
        sizes = rows.groupby([name for name in labels if name != key], dropna=False).size()
        return bool(MAX_ACROSS >= sizes.max() == sizes.min() == rows[key].nunique())

    key = max(filter(fills, reversed(keys)), key=lambda key: rows[key].nunique(), default=None)
    if key is None or rows.duplicated(labels).any():
        return table
    labels.remove(key)
    row = rows.groupby(labels, sort=False, dropna=False).ngroup()
    wide = rows.groupby(row).first().drop(columns=[key, value])
    wide["n_units"] = rows.groupby(row)["n_units"].min()
    if "ideal_rule" in rows:
        wide["ideal_rule"] = " or ".join(rows["ideal_rule"].unique())
    columns: dict[str, Any] = {}
    for level, some in rows.groupby(key, sort=False):
        name = f"{header(key.rpartition('.')[2])} = {as_text(level)}"
        columns[name] = None
        for end in _ENDS:
            wide[name + end] = some[value + end].set_axis(row[some.index])
    return table.replace(rows=wide, show=[*labels, *columns])
