"""`rank`, `compare`, `effects` and `payoffs`."""

from typing import Annotated

import typer

from ..console import FormatOption, Output, ResultsArgument, ToOption

MEASURES = "profit, hands_won, showdowns, tendency, profit_sd, sessions_won or session_hands"
EveryOpponent = Annotated[
    str | None,
    typer.Option(
        "--against", metavar="WHO", help="field, or a benchmark such as ideal. By default, each."
    ),
]
SIDE_HELP = "A player, by name or traits; or a cell, by number or values such as game=holdem."


def rank(
    folder: ResultsArgument,
    against: Annotated[
        str, typer.Option(metavar="WHO", help="field, or a benchmark such as ideal.")
    ] = "field",
    by: Annotated[
        str,
        typer.Option(
            metavar="MEASURE",
            help=f"{MEASURES}; nash_average; exploitability; exploitability_bound.",
        ),
    ] = "profit",
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Rank the players of stored results, cell by cell."""
    from ... import analysis

    Output(format, to).show(analysis.rank(folder, by, against))


def compare(
    folder: ResultsArgument,
    a: Annotated[str, typer.Argument(metavar="A", help=SIDE_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help="Another of the same kind.")],
    against: EveryOpponent = None,
    by: Annotated[str, typer.Option(metavar="MEASURE", help=f"{MEASURES}.")] = "profit",
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Test the difference between two players or two cells."""
    from ... import analysis

    Output(format, to).show(analysis.compare(folder, a, b, by, against))


def effects(
    folder: ResultsArgument,
    against: EveryOpponent = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Show what each trait and swept key does to the outcome."""
    from ... import analysis

    Output(format, to).show(analysis.effects(folder, against))


def payoffs(folder: ResultsArgument, format: FormatOption = None, to: ToOption = None) -> None:
    """List each player's profit against each opponent."""
    from ... import analysis

    Output(format, to).show(analysis.payoffs(folder))
