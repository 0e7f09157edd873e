"""The folder that a replication writes."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ...agents.errors import InputError
from ...runs.storage.store import CLUTTER
from ...runs.storage.writing import PARTIAL, check_writable, write_whole
from ..figures import files
from ..figures.style import styled
from ..tables import FORMATS, export
from . import coin_figures, holdem_figures

#: Says which replication a folder holds.
LABEL = "replicated.json"
FIGURES = {
    "chakraborty-players": holdem_figures.players,
    "chakraborty-settings": holdem_figures.settings,
    "vajda": coin_figures.vajda,
    "winton-plans": coin_figures.plans,
    "winton-saddle": coin_figures.saddle,
    "winton-lines": coin_figures.lines,
    "winton-departures": coin_figures.departures,
}
TABLE_FORMATS = ("csv", "markdown", "latex")


def claim_folder(folder: Path, label: dict[str, Any]) -> None:
    """Make a folder for one replication. Refuse one that holds anything else."""
    with _writing(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, not a folder. Choose another place with --out.")
        if folder.is_dir() and (reason := _other_contents(folder, label)):
            raise InputError(
                f"{folder} holds {reason}, and is left as it is. "
                "Choose a new or empty folder with --out."
            )
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder / LABEL)
        write_whole(folder / LABEL, json.dumps(label, indent=1).encode())


def write_tables(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        for format in TABLE_FORMATS:
            export(table, folder / f"{name}{FORMATS[format].extension}")


def write_figures(folder: Path, plotted: Mapping[str, pd.DataFrame]) -> None:
    """Write each figure with the numbers that it shows."""
    with _writing(folder), styled():
        (figures := folder / "figures").mkdir(exist_ok=True)
        for name, numbers in plotted.items():
            export(numbers, figures / f"{name}.csv")
            figure = FIGURES[name](numbers)
            for format in files.FORMATS:
                files.save(figure, figures / f"{name}.{format}")
                figure.set_layout_engine("none")  # All formats then share one layout.


def _other_contents(folder: Path, label: dict[str, Any]) -> str | None:
    try:
        stored = json.loads((folder / LABEL).read_bytes())
    except (OSError, ValueError, RecursionError):
        stored = None
    if isinstance(stored, dict) and stored.keys() == label.keys():
        changes = [f"{k} {stored[k]}, not {label[k]}" for k in label if stored[k] != label[k]]
        return f"a different replication ({'; '.join(changes)})" if changes else None
    names = sorted(entry.name for entry in folder.iterdir() if entry.suffix != PARTIAL)
    return next((f"other files, such as {name}" for name in names if name not in CLUTTER), None)


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
