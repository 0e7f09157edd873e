"""The folder that a replication writes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ...runs.storage.writing import check_unused, check_writable, occupied, write_whole, writing_to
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
    try:
        stored = json.loads((folder / LABEL).read_bytes())
    except (OSError, ValueError, RecursionError):
        stored = None
    with writing_to(folder):
        if not isinstance(stored, dict) or stored.keys() != label.keys():
            check_unused(folder)
        elif changes := [f"{k} {stored[k]}, not {v}" for k, v in label.items() if stored[k] != v]:
            raise occupied(folder, f"a different replication ({'; '.join(changes)})")
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder / LABEL)
        write_whole(folder / LABEL, json.dumps(label, indent=1).encode())


def write_tables(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        for format in TABLE_FORMATS:
            export(table, folder / f"{name}{FORMATS[format].extension}")


def write_figures(folder: Path, plotted: Mapping[str, pd.DataFrame]) -> None:
    """Write each figure with the numbers that it shows."""
    with writing_to(folder), styled():
        (figures := folder / "figures").mkdir(exist_ok=True)
        for name, numbers in plotted.items():
            export(numbers, figures / f"{name}.csv")
            figure = FIGURES[name](numbers)
            for format in files.FORMATS:
                files.save(figure, figures / f"{name}.{format}")
                figure.set_layout_engine("none")  # All formats then share one layout.
