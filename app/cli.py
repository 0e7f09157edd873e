"""The `blufflab` command."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated

import typer

from .commands import analyse, experiments, fit, metagame, play, replicate, report, serve
from .console import NoteHandler, note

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
    *report.COMMANDS,
    *replicate.COMMANDS,
    *fit.COMMANDS,
    *serve.COMMANDS,
]
for command in COMMANDS:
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
        app(arguments, prog_name="blufflab")
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:  # as when the output goes to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from ..agents.errors import InputError
        from ..runs.running.execution import RunError

        if not isinstance(error, InputError | RunError | OSError | MemoryError):
            raise
        note(f"Error: {error or type(error).__name__}")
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
