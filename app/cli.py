"""The `blufflab` command."""

import contextlib
import gc
import inspect
import logging
import os
import sys
import types
from collections.abc import Callable
from decimal import Decimal
from importlib import metadata
from typing import Annotated, get_args

import typer

from ..model.progress import watched
from .commands import analyse, experiments, fit, metagame, otree, play, reports, serve
from .console import BAR, NoteHandler, note

app = typer.Typer(
    help="Pit poker players with different confidence, risk appetite and bluffing against each "
    "other, and see who wins. Start with: blufflab run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: list[Callable[..., None]] = [
    experiments.run,
    experiments.new,
    play.match,
    play.explain,
    play.solve,
    metagame.invade,
    metagame.optimise,
    analyse.rank,
    analyse.compare,
    analyse.effects,
    analyse.payoffs,
    reports.report,
    reports.replicate,
    fit.fit,
    fit.power,
    otree.otree,
    serve.serve,
]


def _whole(option: typer.models.ParameterInfo, text: str) -> int:
    """Read 1e6 too. An option without a range leaves its limit to whatever takes the number."""
    with contextlib.suppress(ValueError):
        if option.max is not None and not (option.min or 0) <= float(text) <= option.max:
            raise typer.BadParameter(f"{text} must be from {option.min or 0} to {option.max}.")
        if float(text).is_integer():
            return int(Decimal(text))
    raise typer.BadParameter(f"{text!r} is not a whole number.")


for command in COMMANDS:
    for hint in inspect.get_annotations(command).values():
        if (parts := get_args(hint)) and parts[0] in (int, int | None):
            parts[1].parser = types.MethodType(_whole, parts[1])
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"blufflab {metadata.version('blufflab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for a mistake of the user's, 1 for a failure."""
    logger, handler = logging.getLogger("blufflab"), NoteHandler()
    logger.addHandler(handler)
    try:
        try:
            with watched(BAR):
                app(arguments, prog_name="blufflab")
        finally:
            BAR.clear()
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:  # as when the output goes to `head`
        pass
    except Exception as error:
        from ..agents.errors import InputError
        from ..runs.running.execution import RunError

        if not isinstance(error, InputError | RunError | OSError | MemoryError):
            raise
        note(f"Error: {str(error) or type(error).__name__}")
        return 2 if isinstance(error, InputError) else 1
    finally:
        logger.removeHandler(handler)
    return 0


def program() -> int:
    """Run `main` in a process of its own."""
    # Importing makes a million objects that last to the end. Searching them for garbage, on the
    # way and at exit, would be a quarter of a short command's time.
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # `main` has dealt with it. Python would fail on it again at exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
