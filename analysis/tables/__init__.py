"""Tables in every format. A new format is a file here and a line in `FORMATS`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from ...agents.errors import InputError, require, unknown
from ...model.table import Table
from ...runs.storage.writing import check_writable, write_whole, writing_to
from .data import to_csv, to_json
from .effects import parts_of
from .latex import to_latex
from .layout import flat, one_line
from .markdown import to_markdown
from .spreadsheet import to_xlsx
from .terminal import to_text
from .word import to_docx


class Format(NamedTuple):
    extension: str
    render: Callable[[Table], str | bytes]
    needs: str | None = None  # The module of the `office` extra that writes it. These are not text.


def _in_parts(render: Callable[[Table], str]) -> Callable[[Table], str]:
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

    table: Table

    def __new__(cls, table: Table) -> Self:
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
    """Write a table as text or to a file.

    Parameters
    ----------
    table
        Any DataFrame. Its `attrs` may hold a `title`, `notes`, the columns to `show`, and a LaTeX
        `label`, which is otherwise the file's name.
    to
        A file, whose extension gives the format.
    format
        `"table"`, `"markdown"`, `"latex"`, `"xlsx"` or `"docx"`; or `"csv"` or `"json"`, which hold
        every column at full precision.

    Returns
    -------
    The file's path. With no file, the text, which a notebook shows with its intervals and notes.
    """
    path, whole = None if to is None else Path(to), Table.of(table)
    render, whole = FORMATS[chosen_format(format, path)].render, whole.replace(rows=flat(table))
    if path is None:
        return _Shown(whole) if render is _plain_text else str(render(whole))
    write_file(path, render(whole.replace(label=whole.label or path.stem)))
    return str(path)


def printed_notes(table: Table) -> list[str]:
    """Return the notes on the rows that are printed."""
    return list(dict.fromkeys(one_line(note) for part in parts_of(table) for note in part.notes))


def write_file(path: Path, content: str | bytes) -> None:
    """Write a file that the user asked for, whole or not at all."""
    with writing_to(path):
        write_whole(path, content if isinstance(content, bytes) else content.encode())
