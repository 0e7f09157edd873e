"""A table: rows, with what a reader must be told about them."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self

import pandas as pd

from ..agents.errors import InputError

#: Before a keyword or swept key, as a column, where a reporter or measure has its name.
SWEPT = "sweep."
#: Before the name of a type, for its share of the population.
SHARE = "share."


@dataclasses.dataclass(frozen=True)
class Table:
    """Users get the `frame`, in whose `attrs` the other fields travel."""

    rows: pd.DataFrame
    title: str = ""
    #: The columns to print. If the rows lack any of them, all are printed.
    show: Sequence[str] = ()
    notes: Sequence[str] = ()
    sample: str = ""  # such as "100,000 hands"
    seed: int | None = None
    label: str = ""  # in LaTeX
    log: Sequence[str] = ()  # the keys on a log scale
    #: Of a table of effects, which prints in parts: the notes on each kind of row, and under
    #: `HEADING` its title and columns as they were made.
    parts: Mapping[str, Sequence[str]] | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """Return the table that a DataFrame holds. A user may have set its `attrs`."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"A {type(frame).__name__} is not a table. Give a pandas DataFrame.")
        given = {name: value for name in _FIELDS if (value := frame.attrs.get(name)) is not None}
        if isinstance(given.get("notes"), str):
            given["notes"] = [given["notes"]]
        return cls(frame, **given)

    def replace(self, **fields: Any) -> Self:
        return dataclasses.replace(self, **fields)

    def noting(self, *notes: str | None) -> Self:
        """Return the table with more notes, each of which it gives once."""
        return self.replace(notes=list(dict.fromkeys(filter(None, [*self.notes, *notes]))))

    def frame(self) -> pd.DataFrame:
        frame = self.rows.copy(deep=False)
        fields = {name: getattr(self, name) for name in _FIELDS}
        frame.attrs = {name: value for name, value in fields.items() if value not in (None, "", ())}
        frame.attrs["notes"] = list(self.notes)
        return frame


HEADING = "heading"
_FIELDS = [field.name for field in dataclasses.fields(Table)][1:]
