"""`match`, `explain` and `solve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...model.defaults import DEFAULT_GAME, DEFAULT_SEED, MATCH_HANDS
from ..console import FormatOption, Output, ToOption, WorkersOption, note
from .experiments import parse_change

PLAYER_HELP = (
    "Traits such as confidence=0.1,bluff=1/3,rule=utility, "
    "or ideal, solver, nash, bayesian, learner, caller, raiser, folder, random or tit-for-tat."
)
GameOption = Annotated[
    str,
    typer.Option(
        "--game",
        metavar="GAME",
        help="holdem, holdem-limit, holdem-capped, vajda, coin-toss, kuhn or leduc.",
    ),
]
HandsOption = Annotated[str, typer.Option(metavar="N", help="Hands to play.")]
SeedOption = Annotated[int, typer.Option(metavar="N", help="Of cards and decisions.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Expected values, in a small game.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of play, as in stack=50."),
]


def changed_keys(changes: list[str] | None) -> dict[str, Any]:
    """Return the keys of play that `--set` gives. `game` and `rule` have other ways in."""
    from ...agents.errors import unknown
    from ...model.settings.play import PlaySettings

    keys = dict(map(parse_change, changes or ()))
    known = [key for key in PlaySettings.model_fields if key not in ("game", "rule")]
    for key in sorted(keys.keys() - set(known)):
        raise unknown("key for --set:", key, known)
    return keys


def match(
    player: Annotated[str, typer.Argument(metavar="PLAYER", help=PLAYER_HELP)],
    opponent: Annotated[str, typer.Argument(metavar="OPPONENT", help="Another such player.")],
    game: GameOption = DEFAULT_GAME,
    hands: HandsOption = str(MATCH_HANDS),
    seed: SeedOption = DEFAULT_SEED,
    workers: WorkersOption = None,
    no_duplicate: Annotated[
        bool, typer.Option("--no-duplicate", help="Give every hand a fresh deal.")
    ] = False,
    exact: ExactOption = False,
    changes: Changes = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write the hands: hold'em as PHH to FILE.phhs, or a small game's decisions to "
            "FILE.csv.",
        ),
    ] = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Play one match, and print the first player's results."""
    from ...model.queries.match import Match

    output = Output(format, to)
    keys = {"game": game, "hands": hands, "seed": seed, "exact": exact}
    keys |= {"duplicate": not no_duplicate} | changed_keys(changes)
    contest = Match(player, opponent, **keys)
    if save is not None:
        from ...agents.errors import InputError
        from ...model.play.batches import worker_count
        from ...runs.histories.saving import save_match

        if to is not None and save.resolve() == to.resolve():
            raise InputError(f"--save and --to both name {save}. Give each its own file.")
        worker_count(workers)  # A mistake there should come out before the long work.
        save_match(contest, save)
        note(f"Wrote {save}")
    table = contest.results(workers)
    output.show(table)


def explain(
    player: Annotated[str, typer.Argument(metavar="PLAYER", help=PLAYER_HELP)],
    hole: Annotated[
        str, typer.Argument(metavar="HOLE", help="Such as AsKd, or K in a small game.")
    ],
    board: Annotated[str, typer.Argument(metavar="[BOARD]", help="Such as 7h8h2c.")] = "",
    game: GameOption = DEFAULT_GAME,
    pot: Annotated[
        int | None, typer.Option(metavar="N", help="Chips in the pot, the bet to call included.")
    ] = None,
    to_call: Annotated[int | None, typer.Option(metavar="N", help="Chips to stay in.")] = None,
    pressure: Annotated[
        float | None, typer.Option(metavar="X", help="1, plus the opponent's raises in pots.")
    ] = None,
    changes: Changes = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Show the chance of each action with a given hand.

    The blinds are 1 and 2 chips. A raise's amount is on top of the call.
    """
    from ... import model

    output = Output(format, to)
    situation: dict[str, Any] = {"pot": pot, "to_call": to_call, "pressure": pressure}
    situation |= changed_keys(changes)
    output.show(model.explain(player, hole, board, game=game, **situation))


def solve(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Any of the seven games.")],
    player: Annotated[
        str | None,
        typer.Option("--player", metavar="PLAYER", help="Measure what can be won from it."),
    ] = None,
    pure: Annotated[
        bool, typer.Option("--pure", help="Give the payoff table of pure plans instead.")
    ] = False,
    over: Annotated[
        str | None, typer.Option(metavar="TRAIT", help="Vary one of the player's traits.")
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --over, draw a .pdf, .svg or .png.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of a bound's deals.")] = DEFAULT_SEED,
    changes: Changes = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Show a game's equilibrium, or how exploitable a player is.

    With --to FILE.efg, write a small game for Gambit instead.
    """
    from ... import model
    from ...agents.errors import InputError
    from ...model.queries.solve import has_few_plans

    keys = {"seed": seed} | changed_keys(changes)
    if to is not None and to.suffix.lower() == ".efg":
        from ...runs.storage.writing import check_writable, write_whole

        if player or pure or over or figure or format:
            raise InputError("An .efg file holds only the game. Give no other option but --set.")
        check_writable(to)
        write_whole(to, model.to_efg(game, **keys).encode())
        return note(f"Wrote {to}")
    output = Output(format, to, figure)
    if pure and (player or over):
        raise InputError("--pure and --player give different tables. Choose one.")
    if figure and not over:
        raise InputError("--figure draws a policy against a trait. Add --over TRAIT.")
    table = (
        model.pure_payoffs(game, **keys) if pure else model.solve(game, player, over=over, **keys)
    )
    if not (figure and output.for_reading):  # Thousands of rows are for a file.
        output.show(table)
    output.draw("policy", lambda: table)
    if output.for_reading and not pure and not player and has_few_plans(game, **keys):
        output.show(model.pure_payoffs(game, **keys))
