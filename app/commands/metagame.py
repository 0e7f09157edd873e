"""`invade` and `optimise`."""

from typing import Annotated, Any

import typer

from ...model.defaults import (
    DEFAULT_GAME,
    DEFAULT_SEED,
    DEFAULT_SELECTION,
    DEFAULT_SIZE,
    MATCH_HANDS,
)
from ..console import FormatOption, Output, ToOption, WorkersOption
from .play import (
    PLAYER_HELP,
    Changes,
    ExactOption,
    GameOption,
    HandsOption,
    SeedOption,
    changed_keys,
)


def invade(
    mutant: Annotated[str, typer.Argument(metavar="MUTANT", help=PLAYER_HELP)],
    resident: Annotated[str, typer.Argument(metavar="RESIDENT", help="Another such player.")],
    game: GameOption = DEFAULT_GAME,
    size: Annotated[int, typer.Option(metavar="N", help="Players in all.")] = DEFAULT_SIZE,
    selection: Annotated[
        float, typer.Option(metavar="S", help="How strongly profit counts.")
    ] = DEFAULT_SELECTION,
    hands: HandsOption = str(MATCH_HANDS),
    seed: SeedOption = DEFAULT_SEED,
    exact: ExactOption = False,
    changes: Changes = None,
    workers: WorkersOption = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Give the chance that one mutant takes over a population of residents."""
    from ... import analysis

    output, keys = Output(format, to), _play(game, hands, seed, exact, changes, workers)
    table = analysis.invade(mutant, resident, size=size, selection=selection, **keys)
    output.show(table)


def optimise(
    over: Annotated[str, typer.Option(metavar="TRAIT,...", help="Such as confidence,bluff.")],
    against: Annotated[
        str,
        typer.Option(
            metavar="WHO", help="A PLAYER, a roster's file, or the default tournament's field."
        ),
    ] = "field",
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="PLAYER", help="Gives the rule and other traits."),
    ] = None,
    game: GameOption = DEFAULT_GAME,
    hands: HandsOption = str(MATCH_HANDS),
    seed: SeedOption = DEFAULT_SEED,
    exact: ExactOption = False,
    changes: Changes = None,
    workers: WorkersOption = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Find the best traits against a player or a field."""
    from ... import analysis

    output, keys = Output(format, to), _play(game, hands, seed, exact, changes, workers)
    table = analysis.optimise(over, against, start=start, **keys)
    output.show(table)


def _play(
    game: str, hands: str, seed: int, exact: bool, changes: list[str] | None, workers: int | None
) -> dict[str, Any]:
    keys = {"game": game, "hands": hands, "seed": seed, "exact": exact, "workers": workers}
    return keys | changed_keys(changes)
