"""Tables in every format. A new format is a file here and a line in `FORMATS`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...agents.errors import InputError, unknown
from ...runs.writing import check_writable, write_whole
from .data import to_csv, to_json
from .terminal import to_text


class Format(NamedTuple):
    extension: str
    render: Callable[[pd.DataFrame], str | bytes]


FORMATS = {
    "table": Format(".txt", to_text),
    "csv": Format(".csv", to_csv),
    "json": Format(".json", to_json),
}


def chosen_format(format: str | None, to: Path | None) -> str:
    """Return the format that is named, or that a file's extension implies. Checks the file too."""
    if format is not None and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if to is None:
        return format or "table"
    by_extension = {known.extension: name for name, known in FORMATS.items()}
    implied = by_extension.get(to.suffix.lower())
    if format is None and implied is None:
        raise unknown(f"extension of {to}:", to.suffix, by_extension)
    if format and implied not in (None, "table", format):
        raise InputError(f"{to} is named as {implied}, but the format is {format}. Give just one.")
    check_writable(to)
    return format or implied or "table"


def export(
    table: pd.DataFrame, to: str | os.PathLike[str] | None = None, *, format: str | None = None
) -> str:
    """Write a table to a file, in the format of its extension. With no file, return its text."""
    path = None if to is None else Path(to)
    rendered = FORMATS[chosen_format(format, path)].render(table)
    if path is None:
        if isinstance(rendered, bytes):
            raise InputError(f"{format} is not text. Name a file to write it to.")
        return rendered
    try:
        write_whole(path, rendered if isinstance(rendered, bytes) else rendered.encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    return str(path)
