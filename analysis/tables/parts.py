"""One DataFrame that prints as several tables, and one key's values set side by side."""

from typing import Any

import pandas as pd

from ...runs.labels import as_text
from .layout import has_interval, header

_ENDS = ("", "_low", "_high")


def parts_of(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Return the tables to print, each with its own notes.

    Each of `attrs["parts"]` has a `title`, the rows `where` columns have some values, the columns
    to `show`, and notes to `leave` out and to `add`. It may have an `order` of rows, an estimate to
    show `as` another name, and a key to set `across`. A user who sets another title or other
    columns gets one table.
    """
    attrs = table.attrs
    ours = attrs.get("parts_of") == [attrs.get("title"), *attrs.get("show", ())]
    if not (ours and set(attrs["show"]) <= set(table)):
        return [table]
    parts: list[pd.DataFrame] = []
    for part in attrs["parts"]:
        rows = table[table[list(part["where"])].isin(part["where"]).all(axis=1)]
        if len(rows):
            order = [key for key in part.get("order", ()) if key in part["show"]]
            places = pd.DataFrame({key: pd.factorize(rows[key])[0] for key in order}, rows.index)
            rows = rows.loc[places.sort_values(order, kind="stable").index]
            show = [*order, *(name for name in part["show"] if name not in order)]
            if "as" in part:
                old, new = part["as"]
                rows = rows.assign(**{new + end: rows[old + end] for end in _ENDS})
                show = [new if name == old else name for name in show]
            rows, show = _spread(rows, show, part.get("across"))
            label = f"{attrs['label']}-{len(parts) + 1}" if parts and "label" in attrs else None
            rows.attrs = attrs | {"title": part["title"], "show": show}
            kept = [note for note in attrs.get("notes", ()) if note not in part["leave"]]
            rows.attrs["notes"] = [*kept, *part["add"]]
            rows.attrs |= {"label": label} if label else {}
            parts.append(rows)
    return parts or [table]


def _spread(rows: pd.DataFrame, show: list[str], key: str | None) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows with a column of estimates for each value of `key`, and what to show."""
    value = next(name for name in show if has_interval(rows, name))
    labels = [name for name in show if name not in (key, value)]
    if key is None or rows.duplicated([*labels, key]).any():
        return rows, show
    row = rows.groupby(labels, sort=False, dropna=False).ngroup()
    wide = rows.groupby(row).first().drop(columns=[key, value])
    wide["n_units"] = rows.groupby(row)["n_units"].min()
    columns: dict[str, Any] = {}
    for level, some in rows.groupby(key, sort=False):
        name = f"{header(key.rpartition('.')[2])} = {as_text(level)}"
        columns[name] = None
        for end in _ENDS:
            wide[name + end] = some[value + end].set_axis(row[some.index])
    return wide, [*labels, *columns]
