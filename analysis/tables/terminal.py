"""A table in plain text, for reading."""

import shutil
import textwrap

from rich.align import VerticalAlignMethod
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ...model.table import Table
from .digits import aligned
from .layout import Column, layout

GAP = 2
NARROWEST = 28  # Text is not wrapped to less.


def to_text(table: Table) -> str:
    """Return aligned columns under a title. One row too wide for the terminal is turned on end."""
    laid, width = layout(table), shutil.get_terminal_size((100, 0)).columns
    columns = laid.columns
    if len(table.rows) == 1 and len(columns) > 4:
        names, cells = [c.header for c in columns], [c.cells[0] for c in columns]
        columns = [Column("", names, False), Column("", cells, False)]
    parts = textwrap.fill(laid.title, width), _body(columns, width), textwrap.fill(laid.note, width)
    return "\n\n".join(filter(None, parts)) + "\n"


def _body(columns: list[Column], width: int) -> str:
    bodies = [aligned(c.cells, _blank, str) if c.numeric else c.cells for c in columns]
    widths = _widths(columns, bodies, width)
    # rich is slow by the cell, so it gets only the headers and the rows that must be wrapped.
    filled, wrapped = [], set[int]()
    for column, cells, size in zip(columns, bodies, widths, strict=True):
        if column.numeric:  # rich would strip the spaces that line up the points.
            cells[:] = [cell.rjust(size) for cell in cells]
            filled.append(cells)
            continue
        room = {cell: size - cell_len(cell) for cell in set(cells)}
        padded = {cell: cell + " " * spare for cell, spare in room.items()}
        filled.append([padded[cell] for cell in cells])
        wrapped |= {row for row, cell in enumerate(cells) if room[cell] < 0}
    lines = list(map(str.rstrip, map((" " * GAP).join, zip(*filled, strict=True))))
    console = Console()
    for row in wrapped:
        lines[row] = _wrapped([Text(cells[row]) for cells in bodies], widths, console)
    if any(column.header for column in columns):
        headers = [
            Text(f"{column.header}\n{'-' * size}", justify="right" if column.numeric else None)
            for column, size in zip(columns, widths, strict=True)
        ]
        lines.insert(0, _wrapped(headers, widths, console, "bottom"))
    return "\n".join(lines)


def _wrapped(
    cells: list[Text], widths: list[int], console: Console, side: VerticalAlignMethod = "top"
) -> str:
    grid = Grid(box=None, padding=(0, GAP, 0, 0), show_header=False)
    for size in widths:
        grid.add_column(width=size, overflow="fold", vertical=side)
    grid.add_row(*cells)
    room = console.options.update_width(sum(widths) + GAP * len(widths))
    lines = console.render_lines(grid, room)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)


def _blank(text: str) -> str:
    return " " * len(text)


def _widths(columns: list[Column], bodies: list[list[str]], width: int) -> list[int]:
    """Return widths that fit `width` as nearly as they can without breaking a word or a number."""
    least, most = [], []
    for column, cells in zip(columns, bodies, strict=True):
        # A number's signs are all one letter wide.
        distinct = [max(cells, key=len, default="")] if column.numeric else list(set(cells))
        whole = distinct if column.numeric else " ".join(distinct).split()
        least.append(max(map(cell_len, ["-", *column.header.split(), *whole])))
        most.append(max([least[-1], *map(cell_len, distinct)]))
    limit = max(most)
    while limit > NARROWEST and sum(min(size, limit) + GAP for size in most) > width:
        limit -= 1
    return [max(low, min(high, limit)) for low, high in zip(least, most, strict=True)]
