"""`fit` and `power`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..console import FormatOption, Output, ToOption, WorkersOption
from .experiments import parse_change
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
    by: Annotated[
        str | None,
        Option(
            "--by", metavar="COLUMN", help="Fit one player to each treatment, and compare them."
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        Option("--cluster", metavar="COLUMN", help="The independent unit, if not the participant."),
    ] = None,
    without: Annotated[
        list[str] | None, Option("--without", metavar="NAME", help="Leave out a bot or a dropout.")
    ] = None,
    changes: Changes = None,
    table: Annotated[
        str | None,
        Option(
            "--table", metavar="TABLE", help="people (default), rules, group, states or contrasts."
        ),
    ] = None,
    figure: Annotated[
        Path | None,
        Option("--figure", metavar="FILE", help="Draw the states, or with --by the contrasts."),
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
    options |= {"by": by, "cluster": cluster, "without": without or ()}
    planned = Fit(files, rule or FITTED_RULE, pool=pool, shrink=shrink, **options)
    drawn = "contrasts" if by and table != "states" else "states"
    for wanted in (table or "people", drawn if figure else "people"):
        planned.check(wanted)
    found = planned.run()

    names = [table or "people", *(found.summaries if output.for_reading and not table else ())]
    for name in names:
        output.show(found.table(name))
    output.draw("frequencies" if drawn == "states" else drawn, lambda: found.table(drawn))


def power(
    experiment: Annotated[
        str, typer.Argument(metavar="EXPERIMENT", help="A TOML file. Its players are the people.")
    ],
    trait: Annotated[str, Option("--trait", metavar="TRAIT", help="The trait to test.")],
    against: Annotated[
        str, Option("--against", metavar="PLAYER", help="Whom each participant plays.")
    ] = "nash",
    rule: Annotated[
        str | None, Option("--rule", metavar="RULE", help="To fit. By default, the players' own.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a key, as in replicates=500."),
    ] = None,
    workers: WorkersOption = None,
    figure: Annotated[
        Path | None, Option("--figure", metavar="FILE", help="Draw it as .pdf, .svg or .png.")
    ] = None,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Simulate a planned study many times, and give its chance of finding an effect."""
    from ... import analysis
    from ...analysis.power_analysis import read_plan

    output, plan = (
        Output(format, to, figure),
        read_plan(experiment, dict(map(parse_change, changes or ()))),
    )
    table = analysis.power(plan, trait, against=against, rule=rule, workers=workers)
    output.show(table)
    output.draw("power", lambda: table)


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
