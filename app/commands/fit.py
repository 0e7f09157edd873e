"""`fit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..console import FormatOption, Output, ToOption
from .play import Changes, changed_keys


def fit(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Hand histories, or with --game tables of decisions; or folders of them.",
        ),
    ],
    rule: Annotated[
        list[str] | None,
        Option(
            "--rule",
            metavar="RULE",
            help="equilibrium (default), qre, level-k, utility, truncnorm, nash, solver or "
            "my_rules.py:name. Repeat it to compare rules.",
        ),
    ] = None,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="The small game of a table of decisions.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option("--column", metavar="NAME=HEADING", help="Such as name=participant.code."),
    ] = None,
    free: Annotated[
        list[str] | None,
        Option("--free", metavar="TRAIT,...", help="More traits to fit, as risk_after_loss."),
    ] = None,
    fix: Annotated[
        list[str] | None, Option("--fix", metavar="TRAIT=VALUE", help="Hold a trait at a value.")
    ] = None,
    pool: Annotated[bool, Option("--pool", help="Fit one player to everyone.")] = False,
    shrink: Annotated[
        bool | None,
        Option(
            "--shrink/--no-shrink",
            help="Fit people as draws from one group. The default in a small game, where many "
            "people made few decisions each.",
            show_default=False,
        ),
    ] = None,
    shown: Annotated[
        bool, Option("--shown", help="Use cards known only at showdown too. They bias a fit.")
    ] = False,
    changes: Changes = None,
    table: Annotated[
        str | None,
        Option("--table", metavar="TABLE", help="people (default), rules, group or states."),
    ] = None,
    figure: Annotated[
        Path | None,
        Option("--figure", metavar="FILE", help="Draw the table of states as .pdf, .svg or .png."),
    ] = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Estimate players' traits from hand histories, or from decisions in a small game.

    Written with --to players.csv, one rule's table works as a roster.
    """
    from ...agents.errors import InputError
    from ...analysis.fitting.estimates import FITTED_RULE, Fit

    output = Output(format, to, figure)
    if to is not None and to.resolve() in map(Path.resolve, files):
        raise InputError(f"--to would overwrite the history {to}. Name another file.")
    options = changed_keys(changes)
    options |= {"game": game, "free": free or (), "shown": shown}
    options["columns"] = _pairs("--column", column, "heading", "name=participant.code")
    options["fix"] = _pairs("--fix", fix, "value", "precision=5")
    planned = Fit(files, rule or FITTED_RULE, pool=pool, shrink=shrink, **options)
    for wanted in (table or "people", "states" if figure else "people"):
        planned.check(wanted)
    found = planned.run()

    names = [table or "people", *(found.summaries if output.for_reading and not table else ())]
    for name in names:
        output.show(found.table(name))
    output.draw("frequencies", found.states)


def _pairs(option: str, given: list[str] | None, what: str, example: str) -> dict[str, str]:
    from ...agents.errors import InputError, shown

    pairs = {}
    for pair in given or ():
        name, equals, value = map(str.strip, pair.partition("="))
        if not equals or name.lower() in pairs:
            raise InputError(
                f"{option} {shown(pair)} should give one name its one {what}, as in "
                f"{option} {example}."
            )
        pairs[name.lower()] = value
    return pairs
