"""`report`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..console import BAR, ResultsArgument, note


def report(
    folder: ResultsArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, DIR/report.")] = None,
    cell: Annotated[
        int | None, typer.Option(metavar="N", help="A cell of the sweep to show in detail.")
    ] = None,
) -> None:
    """Write an HTML report, with its tables and figures as files."""
    from ...analysis.report import write_report
    from ...runs import load

    results = load(folder)
    page = write_report(results, out, cell=cell)
    BAR.clear()
    if results.unfinished:
        note(f"Note: {results.unfinished}")
    print(page)


COMMANDS: list[Callable[..., None]] = [report]
