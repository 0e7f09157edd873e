"""`otree`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..console import note
from ..otree import DEFAULT_GAME, DEFAULT_HANDS
from .play import changed_keys


def otree(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    game: Annotated[
        str, typer.Option("--game", metavar="GAME", help="vajda, coin-toss, kuhn or leduc.")
    ] = DEFAULT_GAME,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key of play, as in bet=2."),
    ] = None,
    hands: Annotated[
        int, typer.Option(metavar="N", help="Hands for each participant.")
    ] = DEFAULT_HANDS,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="PLAYER", help="Everyone plays this player. By default they play each other."
        ),
    ] = None,
) -> None:
    """Write an oTree project, in which people play a small game."""
    from ..otree.writing import write_otree

    keys: dict[str, Any] = {"game": game, "hands": hands} | changed_keys(changes)
    write_otree(folder, against=against, **keys)
    note(f"Wrote {folder}. {folder / 'README.md'} says how to run it.")
