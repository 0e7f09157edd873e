"""`fit`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..console import FormatOption, Output, ToOption, progress_bar


def fit(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="PHH, ACPC logs or a poker site's text; or folders of them."
        ),
    ],
    rule: Annotated[
        str,
        typer.Option("--rule", metavar="RULE", help="truncnorm, utility or my_rules.py:name."),
    ] = "truncnorm",
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Estimate players' traits from heads-up hand histories.

    Written with --to players.csv, the table works as a roster.
    """
    from ...agents.errors import InputError
    from ...analysis.fitting import estimates

    output = Output(format, to)
    if to is not None and to.resolve() in map(Path.resolve, files):
        raise InputError(f"--to would overwrite the history {to}. Name another file.")
    with progress_bar("Fitting") as update:
        table = estimates.fit(files, rule, progress=update)
    output.show(table)


COMMANDS: list[Callable[..., None]] = [fit]
