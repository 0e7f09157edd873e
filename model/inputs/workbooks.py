"""The cells of an xlsx workbook, as text."""

import datetime
import io
import zipfile
from typing import Any

from ...agents.errors import InputError, require
from .files import MAX_FILE_BYTES

#: In place of a formula that no spreadsheet has worked out, as when a program wrote the file.
UNCALCULATED = "a formula with no saved value"


def worksheets(data: bytes, name: str) -> dict[str, list[list[str]]]:
    """Return the rows of each visible worksheet that has any, by its title."""
    openpyxl = require("openpyxl", "office", f"Reading {name}")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > 10 * MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_FILE_BYTES // 100_000} MB")
        # Some programs save 0 for every formula, and ask to have them worked out on opening.
        books = (part for part in archive.namelist() if part.endswith("workbook.xml"))
        stale = any(b'fullCalcOnLoad="1"' in archive.read(part) for part in books)
        values, formulas = (
            _visible(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only))
            for only in (True, False)
        )
        found = {
            title: [
                [_text(cell, source, stale) for cell, source in zip(*rows, strict=True)]
                for rows in zip(values[title], formulas[title], strict=True)
            ]
            for title in values
        }
    except Exception as error:  # A damaged workbook fails in many ways.
        raise InputError(f"{name} is not a readable xlsx workbook: {error}.") from None
    if [*found] in (["Table", "Data"], ["Table", "Data", "Notes"]):  # Ours: one table, twice.
        return {"Data": found["Data"]}
    return {title: rows for title, rows in found.items() if any(map(any, rows))}


def _visible(book: Any) -> dict[str, Any]:
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a wrong size.
    return {sheet.title: sheet.iter_rows() for sheet in sheets}


def _text(cell: Any, source: Any, stale: bool) -> str:
    value = cell.value
    # A formula that came to empty text has no value either, but its type says so.
    if (
        source.data_type == "f"
        and cell.data_type == "n"
        and (value is None or (stale and not value))
    ):
        return UNCALCULATED
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value)
