"""Whole tables at full precision, for other programs."""

import json
import math
from typing import Any

import pandas as pd

from ...model.table import Table


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def to_csv(table: Table) -> str:
    guarded = table.rows.copy()
    for name in (name for name in guarded if guarded[name].dtype.kind == "O"):
        guarded[name] = guarded[name].map(as_text)
    return str(guarded.to_csv(index=False, lineterminator="\n"))


def to_json(table: Table) -> str:
    """Return a list of flat records, with null for what is missing."""

    def plain(value: Any) -> Any:
        missing = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
        return None if missing else value

    records = (
        {key: plain(value) for key, value in row.items()} for row in table.rows.to_dict("records")
    )
    return (
        "[\n" + ",\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n]\n"
    )
