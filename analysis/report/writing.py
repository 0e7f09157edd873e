"""The report's folder."""

import importlib.util
import os
import re
from pathlib import Path

from ...agents.errors import InputError
from ...model.notes import Kind, note_kind
from ...model.progress import report
from ...model.table import Table
from ...runs.results import Results, ResultsLike, load
from ...runs.storage.writing import check_not_file, check_writable, writing_to
from ..figures import files as figure_files
from ..figures.axes import UNFINISHED
from ..figures.style import styled
from ..inference.cell_design import cell_designs
from ..ranking import leaders, rank
from ..tables import FORMATS, write_file
from ..tables.tex_text import escaped, with_definitions
from . import detail, overview
from .methods import methods
from .page import GENERATOR, MAX_ROWS, page
from .section import BARS, Exhibit, Section

PAGE = "index.html"
MAX_TYPESET_ROWS = 500  # A longer table is data, and is written only as CSV.
_LINKED = re.compile(r'href="((?:tables/|figures/|methods)[\w-]*\.\w+)"')


def write_report(
    results: ResultsLike,
    out: str | os.PathLike[str] | None = None,
    *,
    cell: int | None = None,
) -> Path:
    """Write a self-contained page, with its tables, figures and methods as files beside it.

    Parameters
    ----------
    results
        Stored `Results`, or their folder.
    out
        The report's folder, by default `report` within the results.
    cell
        A cell of a sweep to show in detail.

    Returns
    -------
    The path of the page.
    """
    results = load(results)
    if results.folder is None:
        raise InputError("A report is of stored results. Give what `run` returned, or its folder.")
    folder = results.folder / "report" if out is None else Path(out)
    _check_folder(folder)
    sections, paragraph = contents(results, cell), methods(results)
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    files = {
        "methods.txt": f"{paragraph}\n".encode(),
        "methods.tex": with_definitions(f"{escaped(paragraph)}\n").encode(),
    }
    for done, exhibit in enumerate(exhibits, 1):
        files |= _files_of(exhibit)
        report("Drawing", done / len(exhibits))
    # The page comes first. It lists the rest, so even after a crash they are known to be ours.
    _replace(folder, {PAGE: page(results, sections, paragraph, files).encode()} | files)
    return folder / PAGE


def _files_of(exhibit: Exhibit) -> dict[str, bytes]:
    if exhibit.figure is not None:
        drawn = {}
        for kind in reversed(figure_files.FORMATS):
            drawn[f"figures/{exhibit.name}.{kind}"] = figure_files.rendered(exhibit.figure, kind)
            exhibit.figure.set_layout_engine("none")  # Once is enough, and it is half the work.
        return drawn
    table, written = Table.of(exhibit.table).replace(label=exhibit.name), {}
    typeset = ("latex", "markdown", "xlsx", "docx") if len(table.rows) <= MAX_TYPESET_ROWS else ()
    for name in ("csv", *typeset):
        extension, render, needs = FORMATS[name]
        if needs is None or importlib.util.find_spec(needs):
            content = render(table)
            data = content if isinstance(content, bytes) else content.encode()
            written[f"tables/{exhibit.name}{extension}"] = data
    return written


def _check_folder(folder: Path) -> None:
    """Refuse, before any work, a place where no folder can be made."""
    with writing_to(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    check_not_file(existing)
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"{existing} is read-only. Choose another place with --out.")


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    """Put the files in place of an earlier report's, and touch no others."""
    with writing_to(folder):
        earlier = (folder / PAGE).read_text("utf-8", "replace") if (folder / PAGE).is_file() else ""
        ours = {PAGE, *_LINKED.findall(earlier)} if GENERATOR in earlier else set()
        for name in files.keys() - ours:
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} is not from a report, and is left as it is. "
                    "Choose another folder with --out."
                )
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            check_writable(folder / name)
        for name, data in files.items():
            write_file(folder / name, data)
        for name in ours - files.keys():  # Last, so that a full disk loses none of them.
            (folder / name).unlink(missing_ok=True)


def contents(results: Results, cell: int | None) -> list[Section]:
    """Return the sections of a report: on all cells together, and on one if it is chosen."""
    if not results.runs["rounds"].any():
        raise InputError(f"No round is finished yet. {results.unfinished}")
    cell = 0 if cell is None and len(results.cells) == 1 else cell
    players, last, where = [], [], "every cell"
    if cell is not None:
        chosen, where = detail.one_cell(results, cell)
        design = next(cell_designs(chosen))
        # A founder that is drawn anew in each replicate is one observation, and cannot be ranked.
        if not (design.changes and design.redrawn):
            players = [detail.players(chosen, design, where)]
            last = [detail.sessions(chosen, design, where)] if design.session else []
        last.append(detail.bankrolls(chosen, design.profit_unit, where))
    else:
        players = [Section("Players")]
    if where and players and not all(f.changes and f.redrawn for f in cell_designs(results)):
        everyone = rank(results)
        best = leaders(everyone, MAX_ROWS)
        players[0].exhibits.append(Exhibit("ranking-all", everyone, excerpt=best))
    types = [overview.types(results)] if results.manifest["types"] else []
    history, effects = overview.over_time(results, cell), overview.fitted(results)
    if results.swept:
        sections = [overview.cells(results), *types, history, effects, *players, *last]
    elif history.exhibits:
        sections = [*types, history, effects, *players, *last]
    else:
        sections = [*types, *players, effects, *last]
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    for exhibit in exhibits if (results.cells["independent_unit"] == "exact").all() else ():
        exhibit.caption = exhibit.caption.replace(BARS, "Values are exact.")
    for exhibit in exhibits if results.unfinished else ():
        if exhibit.figure is not None:
            with styled():
                exhibit.figure.suptitle(**UNFINISHED)
        else:  # That of one cell would count only its own runs.
            table = Table.of(exhibit.table)
            notes = [note for note in table.notes if note_kind(note) != Kind.UNFINISHED]
            exhibit.table = table.replace(notes=[results.unfinished, *notes]).frame()
    return [section for section in sections if section.exhibits or section.remarks]
