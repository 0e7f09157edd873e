"""The report as one HTML page that needs no other file, no script and no network."""

import base64
import itertools
import re
from html import escape
from pathlib import Path

import tomli_w

from ...runs.results import Results
from ..figures.style import COLUMN_WIDTH
from ..tables.digits import typeset
from ..tables.layout import layout
from .contents import Exhibit, Section
from .methods import COMMANDS, obstacles

GENERATOR = '<meta name="generator" content="blufflab">'
MAX_ROWS = 60
MAX_ROWS_OF_DATA = 10  # of a table that is for looking up, and not for reading through
_DATA = ("payoffs", "ranking-all")


def page(results: Results, sections: list[Section], methods: str, files: dict[str, bytes]) -> str:
    """Return the page. `files` holds what lies beside it, by relative path."""
    manifest, numbers = results.manifest, (itertools.count(1), itertools.count(1))
    name = escape(manifest["name"])
    body = [f"<h1>Results of {name}</h1>"]
    if results.unfinished:
        body.append(f'<p class="warning">{_prose(results.unfinished)}</p>')
    headings = ["Methods", *(section.heading for section in sections), "Reproducing these results"]
    links = (f'<a href="#s{k}">{escape(h.partition(",")[0])}</a>' for k, h in enumerate(headings))
    body.append(f"<nav>{' '.join(links)}</nav>")

    contents = [[f"<p>{escape(methods)} {_links('methods', files)}</p>"]]
    for section in sections:
        drawn = [_figure(e, next(numbers[0]), files) for e in section.exhibits if e.figure]
        listed = [_table(e, next(numbers[1]), files) for e in section.exhibits if not e.figure]
        remarks = [f"<p>{_prose(remark)}</p>" for remark in section.remarks]
        contents.append([*remarks, '<div class="figures">', *drawn, "</div>", *listed])
    versions = ", ".join(
        f"{package} {version}" for package, version in manifest["versions"].items()
    )
    contents.append(
        [
            "<p>Within the folder of results, run:</p>",
            f"<pre>{escape(COMMANDS)}</pre>",
            *(f'<p class="warning">{escape(text)}</p>' for text in obstacles(results)),
            f"<p>The results were made with {escape(versions)}.</p>",
            "<details><summary>The experiment, with every key</summary>",
            f"<pre>{escape(tomli_w.dumps(manifest['experiment']))}</pre></details>",
        ]
    )
    for k, (heading, parts) in enumerate(zip(headings, contents, strict=True)):
        body += [f'<h2 id="s{k}">{escape(heading)}</h2>', *parts]
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        GENERATOR,
        f"<title>Results of {name}</title>",
        f"<style>{Path(__file__).with_name('page.css').read_text('utf-8')}</style>",
    ]
    lines = ["<!DOCTYPE html>", '<html lang="en">', "<head>", *head, "</head>", "<body>", *body]
    return "\n".join([*lines, "</body>", "</html>", ""])


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))


def _links(stem: str, files: dict[str, bytes]) -> str:
    names = sorted(name for name in files if name.rpartition(".")[0] == stem)
    links = (f'<a href="{name}">{name.rpartition(".")[2]}</a>' for name in names)
    return f'<span class="files">{" ".join(links)}</span>'


def _figure(exhibit: Exhibit, number: int, files: dict[str, bytes]) -> str:
    assert exhibit.figure is not None
    stem, caption = f"figures/{exhibit.name}", escape(exhibit.caption)
    wide = ' class="wide"' * (float(exhibit.figure.get_figwidth()) > COLUMN_WIDTH)
    image = base64.b64encode(files[f"{stem}.svg"]).decode()
    return (
        f"<figure{wide}>"
        f'<img alt="{caption}" src="data:image/svg+xml;base64,{image}">'
        f"<figcaption><b>Figure {number}.</b> {caption} {_links(stem, files)}</figcaption></figure>"
    )


def _table(exhibit: Exhibit, number: int, files: dict[str, bytes]) -> str:
    table = exhibit.table
    most = MAX_ROWS_OF_DATA if exhibit.name in _DATA and len(table) > MAX_ROWS else MAX_ROWS
    laid = layout(table.head(most))
    kinds = [' class="number"' if column.numeric else "" for column in laid.columns]
    columns = [typeset(c.cells) if c.numeric else c.cells for c in laid.columns]

    def row(tag: str, cells: list[str] | tuple[str, ...]) -> str:
        pairs = zip(kinds, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{escape(c)}</{tag}>' for kind, c in pairs)}</tr>"

    cut = f"These are the first {most} of {len(table):,} rows, and the files hold all. "
    return "\n".join(
        [
            f'<p class="caption"><b>Table {number}.</b> {escape(laid.title)} '
            f"{_links(f'tables/{exhibit.name}', files)}</p>",
            '<div class="table"><table>',
            f"<thead>{row('th', [column.header for column in laid.columns])}</thead><tbody>",
            *(row("td", cells) for cells in zip(*columns, strict=True)),
            "</tbody></table></div>",
            f'<p class="note">{cut * (len(table) > most)}{_prose(laid.footnote)}</p>',
        ]
    )
