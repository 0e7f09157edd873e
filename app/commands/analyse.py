"""`rank`, `compare`, `effects` and `payoffs`."""

from typing import Annotated

import typer

from ..console import FormatOption, Output, ResultsArgument, ToOption

MEASURES = (
    "profit, hands_won, showdowns, tendency, profit_sd, session_profit, sessions_won, "
    "session_hands, profit_last_tenth or final_share"
)
EveryOpponent = Annotated[
    str | None,
    typer.Option(
        "--against", metavar="WHO", help="field, or a benchmark such as ideal. By default, each."
    ),
]
SIDE_HELP = (
    "A player, by name or traits; a type; or a cell, by number or values such as game=holdem."
)


def rank(
    folder: ResultsArgument,
    against: Annotated[
        str | None,
        typer.Option(metavar="WHO", help="field, or a benchmark. By default, the experiment's."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="MEASURE",
            help=f"{MEASURES}; nash_average; alpha_rank; exploitability; exploitability_bound. "
            "By default profit, session_profit with carried stacks, final_share under evolution.",
        ),
    ] = None,
    group: Annotated[str | None, typer.Option(metavar="type", help="Rank the types.")] = None,
    size: Annotated[
        int | None, typer.Option(metavar="N", help="Of alpha_rank's population (100).")
    ] = None,
    selection: Annotated[
        float | None, typer.Option(metavar="S", help="In alpha_rank's population (1).")
    ] = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Rank the players of stored results, cell by cell."""
    from ... import analysis

    output = Output(format, to)
    output.show(analysis.rank(folder, by, against, group=group, size=size, selection=selection))


def compare(
    folder: ResultsArgument,
    a: Annotated[str, typer.Argument(metavar="A", help=SIDE_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help="Another of the same kind.")],
    against: EveryOpponent = None,
    by: Annotated[str | None, typer.Option(metavar="MEASURE", help=f"{MEASURES}.")] = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Test the difference between two players, types or cells."""
    from ... import analysis

    Output(format, to).show(analysis.compare(folder, a, b, by, against))


def effects(
    folder: ResultsArgument,
    against: EveryOpponent = None,
    outcome: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this, such as profit, confidence or share."),
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Only this: mean, best, final, change, slope, curvature and so on."
        ),
    ] = None,
    log: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Fit this swept key or trait on a log scale."),
    ] = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Show a sweep's cells, and what each trait and swept key does to the outcome."""
    from ... import analysis

    output = Output(format, to)
    output.show(analysis.effects(folder, against, outcome=outcome, kind=kind, log=log))


def payoffs(folder: ResultsArgument, format: FormatOption = None, to: ToOption = None) -> None:
    """List each player's profit against each opponent."""
    from ... import analysis

    Output(format, to).show(analysis.payoffs(folder))
