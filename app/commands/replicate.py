"""`replicate`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..console import FormatOption, Output, ToOption, WorkersOption, note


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


COMMANDS: list[Callable[..., None]] = [replicate]
