"""Tables in every format. A new format is a file here and a line in `FORMATS`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from ...agents.errors import InputError, require, unknown
from ...runs.storage.writing import check_writable, write_whole, writing_to
from .data import to_csv, to_json
from .latex import to_latex
from .layout import caveats_of, flat
from .markdown import to_markdown
from .parts import parts_of
from .spreadsheet import to_xlsx
from .terminal import to_text
from .word import to_docx


class Format(NamedTuple):
    extension: str
    render: Callable[[pd.DataFrame], str | bytes]
    needs: str | None = None  # The module of the `office` extra that writes it. These are not text.


def _in_parts(render: Callable[[pd.DataFrame], str]) -> Callable[[pd.DataFrame], str]:
    return lambda table: "\n".join(map(render, parts_of(table)))


_plain_text, _markdown = _in_parts(to_text), _in_parts(to_markdown)
FORMATS = {
    "table": Format(".txt", _plain_text),
    "csv": Format(".csv", to_csv),
    "json": Format(".json", to_json),
    "markdown": Format(".md", _markdown),
    "latex": Format(".tex", _in_parts(to_latex)),
    "xlsx": Format(".xlsx", to_xlsx, "openpyxl"),
    "docx": Format(".docx", to_docx, "docx"),
}


def chosen_format(format: str | None, to: Path | None) -> str:
    """Return the format that is named, or that a file's extension implies. Checks the file too."""
    if format is not None and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if to is None:
        if format and FORMATS[format].needs:
            raise InputError(
                f"{format} is not text. Name a file to write it to, as table.{format}."
            )
        return format or "table"
    by_extension = {known.extension: name for name, known in FORMATS.items()}
    implied = by_extension.get(to.suffix.lower())
    if format is None and implied is None:
        raise unknown(f"extension of {to}:", to.suffix, by_extension)
    if format and implied not in (None, "table", format):
        raise InputError(f"{to} is named as {implied}, but the format is {format}. Give just one.")
    check_writable(to)
    format = format or implied or "table"
    if module := FORMATS[format].needs:
        require(module, "office", f"Writing {format}")
    return format


class _Shown(str):
    """A table as text. As the value of a notebook's cell, it is typeset, with its notes."""

    table: pd.DataFrame

    def __new__(cls, table: pd.DataFrame) -> Self:
        text = super().__new__(cls, _plain_text(table))
        text.table = table
        return text

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str(self),)

    def _repr_markdown_(self) -> str:
        return _markdown(self.table)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("\n".join([self, *(f"Note: {n}" for n in printed_notes(self.table))]))


def export(
    table: pd.DataFrame, to: str | os.PathLike[str] | None = None, *, format: str | None = None
) -> str:
    """Write a table to a file, in the format of its extension. With no file, return its text,
    which a notebook shows with each estimate's interval and with the notes.

    `table.attrs` may hold a `title`, `notes`, the columns to `show`, and a LaTeX `label`, which
    is otherwise the file's name. CSV and JSON hold every column, at full precision.
    """
    path = None if to is None else Path(to)
    render, table = FORMATS[chosen_format(format, path)].render, flat(table)
    if path is None:
        return _Shown(table) if render is _plain_text else str(render(table))
    table.attrs = {"label": path.stem} | table.attrs
    write_file(path, render(table))
    return str(path)


def printed_notes(table: pd.DataFrame) -> list[str]:
    """Return the notes on the rows that are printed."""
    return list(dict.fromkeys(n for part in parts_of(table) for n in caveats_of(part)))


def write_file(path: Path, content: str | bytes) -> None:
    """Write a file that the user asked for, whole or not at all."""
    with writing_to(path):
        write_whole(path, content if isinstance(content, bytes) else content.encode())
