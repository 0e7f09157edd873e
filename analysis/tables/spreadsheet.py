"""A workbook: the table for reading, all of its data, and its notes. Numbers stay numbers."""

import io
import math
import numbers
import zipfile
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ...agents.errors import InputError
from ...model.table import Table
from .layout import SHARES, Column, has_interval, header, layout, one_line

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384  # Excel's, less the header
_WIDEST = 60  # characters


def to_xlsx(table: Table) -> bytes:
    from openpyxl import Workbook

    rows = table.rows
    if len(rows) > MAX_ROWS or rows.shape[1] > MAX_COLUMNS:
        raise InputError(f"A sheet cannot hold {len(rows):,} by {rows.shape[1]:,}. Use csv.")
    laid, book = layout(table), Workbook()
    book.remove(book.active)
    book.properties.creator, book.properties.title = "blufflab", laid.title
    readable = [each for column in laid.columns for each in _with_ends(rows, column)]
    _add_sheet(book, "Table", readable)
    _add_sheet(book, "Data", [(name, rows[name], None) for name in rows])
    if notes := [text for text in (laid.title, laid.note, *laid.caveats) if text]:
        _add_sheet(book, "Notes", [("Notes", notes, None)])
    file = io.BytesIO()
    _save(book, file)
    return file.getvalue()


def _save(book: Any, file: io.BytesIO) -> None:
    """Do as `book.save`, but in memory: its temporary files fail with tracebacks on a full disk."""
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    def write_worksheet(sheet: Any) -> None:
        part = WorksheetWriter(sheet, io.BytesIO())
        part.write()
        archive.writestr(sheet.path[1:], part.read())
        writer.manifest.append(sheet)

    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        writer = ExcelWriter(book, archive)
        writer.write_worksheet = write_worksheet
        writer.save()


#: A header, the values, and the number format of each.
_Sheeted = tuple[str, Iterable[Any], list[str] | None]


def _with_ends(table: pd.DataFrame, column: Column) -> list[_Sheeted]:
    """Return a column, and the ends of its interval, each showing the digits of the paper."""
    name, title = column.name, header(column.name)
    percent = "%" if name in SHARES and has_interval(table, name) else ""

    def number_format(cell: str) -> str:
        number = cell.partition(" ")[0]
        if "/" in number or "e" in number:
            return "General"
        places = len(number.partition(".")[2])
        whole = "#,##0" if "," in number else "0"
        return whole + ("." + "0" * places if places else "") + percent

    if not column.numeric:
        pairs = zip(table[name], column.cells, strict=True)
        return [(title, [c if isinstance(v, str) else v for v, c in pairs], None)]
    formats = [number_format(cell) for cell in column.cells]
    ends = ("low", "high") if has_interval(table, name) else ()
    return [(title, table[name], formats)] + [
        (f"{title}, {end}", table[f"{name}_{end}"], formats) for end in ends
    ]


def _add_sheet(book: Any, name: str, columns: list[_Sheeted]) -> None:
    from openpyxl.styles import Alignment, Font

    sheet, wrapping = book.create_sheet(name), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "A2"
    for place, (title, values, formats) in enumerate(columns, 1):
        width = 10
        for row, value in enumerate(map(_stored, [title, *values]), 1):
            cell = sheet.cell(row, place, value)
            if isinstance(value, str):
                # Text such as =1+1 stays text, also after someone edits the cell.
                cell.data_type, cell.quotePrefix = "s", value.startswith(tuple("=+-@"))
                width = max(width, len(value))
                if len(value) > _WIDEST:
                    cell.alignment = wrapping
            elif formats:
                cell.number_format = formats[row - 2]
        top = sheet.cell(1, place)
        top.font = Font(bold=True)
        sheet.column_dimensions[top.column_letter].width = min(width, _WIDEST) + 2


def _stored(value: Any) -> Any:
    if pd.isna(value) is True:
        return None
    if isinstance(value, numbers.Integral) and abs(int(value)) >= 10**15:
        return str(value)  # Excel keeps 15 digits, and a seed can have 19.
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return value
    return one_line(value)
