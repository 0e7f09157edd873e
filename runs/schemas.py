"""The stored tables, and their columns."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..agents.errors import InputError, shown
from ..model.engine.totals import OWN_SUMS, SESSION_SUMS, SUMS
from ..model.measures import ENDS
from ..model.queries.curves import ACTION_COLUMNS
from ..model.settings.benchmarks import FIELD as FIELD
from ..model.table import SHARE
from .manifest import EMPTY

BOUND_COLUMNS = [f"exploitability_bound{end}" for end in ENDS]
#: What a user's reporter may give.
SORTS = {"number": pa.float64(), "text": pa.string(), "true or false": pa.bool_()}

#: Arrays or lists of one length, by column. A column left out is stored as missing values.
Columns = dict[str, Any]
#: For the tables `population` and `rounds`, the sort of each reporter.
Reporters = Mapping[str, Mapping[str, str]]


def schemas(manifest: Mapping[str, Any]) -> dict[str, pa.Schema]:
    """Return each table's columns, with the traits and reporters of the whole experiment."""
    traits, reporters = manifest["traits"], manifest["reporters"]

    def schema(whole: str, text: str, real: Sequence[str], *others: Any) -> pa.Schema:
        return pa.schema(
            [(name, pa.int64()) for name in ("cell", "replicate", *whole.split())]
            + [(name, pa.string()) for name in text.split()]
            + [(name, pa.float64()) for name in real]
            + list(others)
        )

    spreads = [f"{name}_{figure}" for name in ("bankroll", *traits) for figure in ("mean", "sd")]
    tables = {
        "players": schema(
            "id parent line born",
            "name rule plays_like",
            [*traits, "exploitability"],
            ("benchmark", pa.bool_()),
        ),
        "scores": schema("id unit", "group", OWN_SUMS),
        "matches": schema("round id opponent", "", SUMS),
        "blocks": schema("id opponent unit", "", ["hands", "winnings"]),
        "rounds": schema("round agent id line", "name", ["bankroll", "profit", *traits]),
        "population": schema("round births", "", [*spreads, "gini", "turnover"]),
        "curves": schema("id", "situation", ["strength", *ACTION_COLUMNS]),
    }
    for name in BOUND_COLUMNS if manifest["exploitability"] else ():
        tables["players"] = tables["players"].append(pa.field(name, pa.float64()))
    for name in manifest["types"]:
        tables["population"] = tables["population"].append(pa.field(SHARE + name, pa.float64()))
    for table in ("players", "rounds") if manifest["types"] else ():
        tables[table] = tables[table].append(pa.field("type", pa.string()))
    if manifest["sessions"]:
        tables["scores"] = schema("id unit", "group", [*OWN_SUMS, *SESSION_SUMS])
    tables["sessions"] = schema("id unit first_hand last_hand", "group", ["hands", "winnings"])
    for table, sorts in reporters.items():
        for name, sort in sorts.items():
            tables[table] = tables[table].append(pa.field(name, SORTS[sort]))
    return tables


ALL_TABLES = list(schemas({"traits": [], **EMPTY}))
#: Those that every folder of results has.
TABLES = [name for name in ALL_TABLES if name != "sessions"]


def tables_of(manifest: Mapping[str, Any]) -> list[str]:
    return ALL_TABLES if manifest["sessions"] else TABLES


def to_arrow(columns: Columns, schema: pa.Schema, cell: int, replicate: int) -> pa.Table:
    """Return a run's columns as a table of the schema."""
    rows = len(next(iter(columns.values()), ()))
    columns = {"cell": np.full(rows, cell), "replicate": np.full(rows, replicate), **columns}
    arrays = [
        pa.array(columns[f.name], f.type, from_pandas=True)
        if f.name in columns
        else pa.nulls(rows, f.type)
        for f in schema
    ]
    return pa.table(arrays, schema=schema)


def sort_of(name: str, values: Iterable[Any]) -> str | None:
    """Return the one sort of a reporter's values, or None if they are all missing."""
    found = {}
    for value in values:
        if value is None or (isinstance(value, float) and value != value):
            continue
        if not isinstance(value, bool | np.bool_ | str | numbers.Real):
            raise InputError(
                f"The reporter {name!r} gave {shown(value)}. Only a number, text, true or false, "
                "or None can be stored."
            )
        switch = isinstance(value, bool | np.bool_)
        found["true or false" if switch else "text" if isinstance(value, str) else "number"] = value
    if len(found) > 1:
        both = " and ".join(map(shown, found.values()))
        raise InputError(f"The reporter {name!r} gave {both}. Its values must be of one sort.")
    return next(iter(found), None)


def checked_reports(name: str, values: Sequence[Any], schema: pa.Schema) -> Sequence[Any]:
    """Return a reporter's values as its column takes them."""
    if name not in schema.names:
        raise InputError(f"The reporter {name!r} must be in every model of its class.")
    stored = next(sort for sort, kind in SORTS.items() if kind == schema.field(name).type)
    if (sort := sort_of(name, values)) not in (None, stored):
        raise InputError(
            f"The reporter {name!r} now gives {sort}, but its column is for {stored}. What it "
            "gives before round 1 decides that, and None there counts as a number."
        )
    return [None if v is None else float(v) for v in values] if stored == "number" else values
