"""A table in plain text, for reading."""

import io
import shutil
import textwrap
from dataclasses import replace

import pandas as pd
from rich.cells import cell_len

from .digits import aligned
from .layout import Column, layout

GAP = "  "
NARROWEST = 28  # Text is not wrapped to less.


def to_text(table: pd.DataFrame) -> str:
    """Return aligned columns under a title. One row too wide for the terminal is turned on end."""
    laid, width = layout(table), shutil.get_terminal_size((100, 0)).columns
    columns = laid.columns
    if len(table) == 1 and len(columns) > 4:
        names, cells = [c.header for c in columns], [c.cells[0] for c in columns]
        columns = [Column("", names, False), Column("", cells, False)]
    text = io.StringIO()
    if laid.title:
        print(textwrap.fill(laid.title, width), file=text, end="\n\n")
    for line in zip(*_padded(_wrapped(columns, width)), strict=True):
        print(GAP.join(line).rstrip(), file=text)
    if laid.note:
        print("\n" + textwrap.fill(laid.note, width), file=text)
    return text.getvalue()


def _wrapped(columns: list[Column], width: int) -> list[Column]:
    """Return the columns with long text broken over further rows, as far as `width` needs."""
    widths = [max(map(cell_len, [*c.header.split(), *c.cells]), default=0) for c in columns]
    limit = max(widths, default=0)
    while limit > NARROWEST and sum(min(w, limit) + len(GAP) for w in widths) > width:
        limit -= 1
    if limit == max(widths, default=0):
        return columns
    wrap = textwrap.TextWrapper(limit, break_long_words=False, break_on_hyphens=False).wrap
    broken = [[[cell] if c.numeric else wrap(cell) for cell in c.cells] for c in columns]
    heights = [max(1, *map(len, row)) for row in zip(*broken, strict=True)]

    def stacked(cells: list[list[str]]) -> list[str]:
        filled = zip(cells, heights, strict=True)
        return [line for lines, height in filled for line in (lines + [""] * height)[:height]]

    return [replace(c, cells=stacked(cells)) for c, cells in zip(columns, broken, strict=True)]


def _padded(columns: list[Column]) -> list[list[str]]:
    """Return each column's lines, with a header broken to the width of its cells where it can."""
    bodies = [_aligned(column) for column in columns]
    widths = [max(map(cell_len, cells), default=1) or 1 for cells in bodies]
    heads = [
        textwrap.wrap(column.header, width, break_long_words=False, break_on_hyphens=False)
        for column, width in zip(columns, widths, strict=True)
    ]
    depth, padded = max(map(len, heads), default=0), []
    for column, head, cells, width in zip(columns, heads, bodies, widths, strict=True):
        width = max([width, *map(cell_len, head)])
        lines = [""] * (depth - len(head)) + head + ["-" * width] * bool(depth) + cells
        spaces = [" " * (width - cell_len(line)) for line in lines]
        pairs = (
            zip(spaces, lines, strict=True) if column.numeric else zip(lines, spaces, strict=True)
        )
        padded.append([left + right for left, right in pairs])
    return padded


def _aligned(column: Column) -> list[str]:
    """Line the numbers of a column up at the decimal point."""
    if not column.numeric:
        return column.cells
    return aligned(column.cells, lambda text: " " * len(text), str)
