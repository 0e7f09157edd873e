"""`serve`."""

import os
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from ..console import note
from .experiments import BUNDLED_HELP


def serve(
    experiment: Annotated[
        str | None,
        typer.Argument(metavar="[EXPERIMENT]", help=f"Start from a TOML file, or {BUNDLED_HELP}."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    no_open: Annotated[
        bool, typer.Option("--no-open", help="Print the address, but do not open a browser.")
    ] = False,
) -> None:
    """Watch a population play, in the browser."""
    from ...runs import Experiment
    from ..browser import server

    def ready(address: str) -> None:
        print(address, flush=True)
        note("The page is at that address, for this computer only. Ctrl+C stops it.")
        if not no_open and _has_screen():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    loaded = None if experiment is None else Experiment.read(experiment)
    if sys.stderr.isatty():
        note("Starting. The first time is slower, because the engine is compiled.")
    server.serve(loaded, port, ready)


def _has_screen() -> bool:
    """Whether a person is at a desktop. Without one, Linux would open a text browser here."""
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    return bool(desktop) and sys.stdout.isatty()
