"""What a folder of results says about itself: its manifest, and its table of cells."""

import copy
import functools
import json
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from ..agents.errors import InputError

#: Raised with each new layout. Reading migrates a folder, so no other code knows earlier ones.
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
CELLS = "cells.parquet"
INPUTS = "inputs"
#: Columns of the cells, as they are with no model of the user's and no sessions.
UNUSED = {"model": "", "hooks": "", "session": 0, "carry_stacks": False}
#: The keys that formats 1 and 2 left out of a manifest where they were empty.
EMPTY = {
    "reporters": {},
    "sessions": False,
    "exploitability": False,
    "types": [],
    "strategies": {},
}
_NUMERIC = ("blufflab", "numpy", "scipy", "numba", "mesa", "networkx", "clarabel", "pandas")


@functools.cache
def library_versions() -> dict[str, str]:
    return {package: metadata.version(package) for package in _NUMERIC}


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """Return a folder's manifest, or None if it has no readable one of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(manifest, dict) or manifest.get("format") != "blufflab":
        return None
    if manifest.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{folder} is in format {manifest.get('format_version')}, and this blufflab reads "
            f"up to format {FORMAT_VERSION}. Upgrade blufflab."
        )
    needed = {"engine_version", "name", "identity", "experiment", "files", "traits", "versions"}
    if not (needed <= set(manifest) and isinstance(manifest["experiment"], dict)):
        return None
    if manifest["format_version"] < 3:
        manifest["experiment"]["bluff_calls"] = True
        manifest.update(copy.deepcopy(EMPTY) | manifest, fitness="hand played")
    return manifest


def read_cells(folder: Path) -> pd.DataFrame | None:
    """Return a folder's table of cells, or None if it is missing or damaged."""
    try:
        cells = pd.read_parquet(folder / CELLS)
    except (OSError, ValueError):
        return None
    # Formats 1 and 2 left out a column that no cell used.
    return cells.assign(**{name: value for name, value in UNUSED.items() if name not in cells})
