"""The report as one HTML page that needs no other file, no script and no network."""

import base64
import itertools
import re
from dataclasses import replace
from pathlib import Path

import jinja2
import tomli_w

from ...model.table import Table
from ...runs.results import Results
from ..figures.style import COLUMN_WIDTH
from ..tables.digits import typeset
from ..tables.effects import parts_of
from ..tables.layout import Layout, layout
from ..tables.widths import fit
from .methods import COMMANDS, obstacles
from .section import Section

GENERATOR = '<meta name="generator" content="blufflab">'
MAX_ROWS = 60
MAX_ROWS_OF_DATA = 10  # of a table that is for looking up, and not for reading through
_DATA = ("payoffs", "profit-by-hand")
_COMFORTABLE, _WIDEST = 58, 62  # ems. The widest fits A4, at the size in `page.css`.


def page(results: Results, sections: list[Section], methods: str, files: dict[str, bytes]) -> str:
    """Return the page. `files` holds what lies beside it, by relative path."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["split_at_code"] = re.compile("`([^`]+)`").split
    environment.filters["split_at_minus"] = re.compile(r"(\w?-\d)").split
    environment.filters["laid"] = lambda e: [
        _laid(e.name, part)
        for part in parts_of(Table.of(e.table if e.excerpt is None else e.excerpt))
    ]
    return environment.get_template("page.html").render(
        results=results,
        sections=sections,
        methods=methods,
        files=files,
        generator=GENERATOR,
        column_width=COLUMN_WIDTH,
        commands=COMMANDS,
        obstacles=obstacles(results),
        experiment=tomli_w.dumps(results.manifest["experiment"]),
        next=next,
        figure_numbers=itertools.count(1),
        table_numbers=itertools.count(1),
    )


def _laid(name: str, table: Table) -> tuple[Layout, list[Layout], int]:
    """Return what the page shows of a table, the same in parts that fit paper, and its length."""
    most = MAX_ROWS_OF_DATA if name.startswith(_DATA) and len(table.rows) > MAX_ROWS else MAX_ROWS
    laid = layout(table.replace(rows=table.rows.head(most)))
    parts = [
        [replace(c, cells=typeset(c.cells)) if c.numeric else c for c, _, _ in part]
        for part in fit(laid.columns, _COMFORTABLE, _WIDEST)
    ]
    return laid, [replace(laid, columns=part) for part in parts], len(table.rows)
