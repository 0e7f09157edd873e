"""A pipe table, as GitHub, Pandoc and Quarto read it."""

import re

from rich.cells import cell_len

from ...model.table import Table
from .layout import Column, layout

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$^@]|(?<![^\W_])_|_(?![^\W_])")
_PADDED = 40  # Longer cells do not widen their column.


def to_markdown(table: Table) -> str:
    laid = layout(table)
    rows = zip(*map(_lines, laid.columns), strict=True)
    blocks = [f"**{_escaped(laid.title.strip())}**"] if laid.title else []
    blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    if laid.footnote:
        pieces = enumerate(re.split(r"(`[^`]+`)", laid.footnote))
        blocks.append("*Note:* " + "".join(p if k % 2 else _escaped(p) for k, p in pieces))
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _lines(column: Column) -> list[str]:
    cells = [
        _escaped(column.header),
        *(column.cells if column.numeric else map(_escaped, column.cells)),
    ]
    width = max(3, min(max(map(cell_len, cells)), _PADDED))
    gaps = [" " * (width - cell_len(cell)) for cell in cells]
    head, *body = (
        gap + cell if column.numeric else cell + gap for gap, cell in zip(gaps, cells, strict=True)
    )
    rule = "-" * (width - 1)
    return [head, f"{rule}:" if column.numeric else f":{rule}", *body]
