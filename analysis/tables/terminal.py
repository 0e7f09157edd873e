"""A table in plain text, for reading."""

import itertools
import shutil
import textwrap

import pandas as pd
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from .digits import aligned
from .layout import Column, layout

GAP = 2
NARROWEST = 28  # Text is not wrapped to less.


def to_text(table: pd.DataFrame) -> str:
    """Return aligned columns under a title. One row too wide for the terminal is turned on end."""
    laid, width = layout(table), shutil.get_terminal_size((100, 0)).columns
    columns = laid.columns
    if len(table) == 1 and len(columns) > 4:
        names, cells = [c.header for c in columns], [c.cells[0] for c in columns]
        columns = [Column("", names, False), Column("", cells, False)]
    parts = textwrap.fill(laid.title, width), _body(columns, width), textwrap.fill(laid.note, width)
    return "\n\n".join(filter(None, parts)) + "\n"


def _body(columns: list[Column], width: int) -> str:
    bodies = [aligned(c.cells, _blank, str) if c.numeric else c.cells for c in columns]
    widths = _widths(columns, bodies, width)
    grid = Table(box=None, padding=(0, GAP, 0, 0), show_header=any(c.header for c in columns))
    for column, cells, size in zip(columns, bodies, widths, strict=True):
        header = Text(f"{column.header}\n{'-' * size}", justify="right" if column.numeric else None)
        grid.add_column(header, width=size, overflow="fold")
        if column.numeric:  # rich would strip the spaces that line up the points.
            cells[:] = [cell.rjust(size) for cell in cells]

    def fits(row: tuple[str, ...]) -> bool:
        return all(cell_len(cell) <= size for cell, size in zip(row, widths, strict=True))

    for unbroken, rows in itertools.groupby(zip(*bodies, strict=True), fits):
        if unbroken:  # rich is slow by the cell, so these rows go in as one.
            stacks = zip(*rows, strict=True)
            grid.add_row(*(Segments(map(Segment, stack), new_lines=True) for stack in stacks))
        else:
            for row in rows:
                grid.add_row(*map(Text, row))
    console = Console()
    room = console.options.update_width(sum(widths) + GAP * len(widths))
    lines = console.render_lines(grid, room)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)


def _blank(text: str) -> str:
    return " " * len(text)


def _widths(columns: list[Column], bodies: list[list[str]], width: int) -> list[int]:
    """Return widths that fit `width` as nearly as they can without breaking a word or a number."""
    least, most = [], []
    for column, cells in zip(columns, bodies, strict=True):
        whole = cells if column.numeric else " ".join(cells).split()
        least.append(max(map(cell_len, ["-", *column.header.split(), *whole])))
        most.append(max([least[-1], *map(cell_len, cells)]))
    limit = max(most)
    while limit > NARROWEST and sum(min(size, limit) + GAP for size in most) > width:
        limit -= 1
    return [max(low, min(high, limit)) for low, high in zip(least, most, strict=True)]
