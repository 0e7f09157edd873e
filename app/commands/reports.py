"""`report` and `replicate`."""

from pathlib import Path
from typing import Annotated

import typer

from ..console import BAR, FormatOption, Output, ResultsArgument, ToOption, WorkersOption, note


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
    if cell is None and len(results.cells) > 1:
        note("For one cell in detail, give --cell N.")
    print(page)


def replicate(
    source: Annotated[
        str, typer.Argument(metavar="[SOURCE]", help="chakraborty, vajda, winton or all.")
    ] = "all",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default, results/replication-SOURCE-HASH."),
    ] = None,
    hands: Annotated[
        int | None, typer.Option(metavar="N", help="Per pairing. By default, 500000.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The root seed.")] = 1,
    workers: WorkersOption = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Test the claims of the three sources, and draw their figures.

    The same command resumes an unfinished run.
    """
    from ...analysis.replication.study import DEFAULT_HANDS, Replication

    output = Output(format, to)
    replication = Replication(source, DEFAULT_HANDS if hands is None else hands, seed)
    folder = out or replication.folder
    whole, by_source = replication.tables(folder, workers)
    for part in by_source if output.for_reading else [whole]:
        output.show(part)
    note(f"The table and the figures are in {folder}")
