"""What a folder of results says about itself: its manifest, and its table of cells."""

import contextlib
import functools
import json
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from ...agents.errors import InputError
from ...agents.traits import parse_number
from ...model.settings.run import Settings
from ..experiment import ENGINE_VERSION, Experiment, as_text
from ..sweeps import flattened

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SWEPT = "sweep."  # before a swept key, as a column of the table of cells
_NUMERIC = ("blufflab", "numpy", "scipy", "numba", "mesa", "networkx", "highspy", "pandas")


def new_manifest(experiment: Experiment) -> dict[str, Any]:
    traits = (
        trait for cell in experiment.cells for trait in cell.settings.initial_population.traits
    )
    return {
        "format": "blufflab",
        "format_version": FORMAT_VERSION,
        "engine_version": ENGINE_VERSION,
        "name": experiment.name,
        "identity": experiment.identity,
        "experiment": experiment.resolved(),
        "files": experiment.file_hashes,
        "traits": list(dict.fromkeys(traits)),
        "versions": dict(_versions()),
    }


@functools.cache
def _versions() -> dict[str, str]:
    return {package: metadata.version(package) for package in _NUMERIC}


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """Return a folder's manifest, or None if it has no readable one of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(manifest, dict) or manifest.get("format") != "blufflab":
        return None
    if manifest.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{folder} is in format {manifest.get('format_version')}, and this blufflab reads "
            f"format {FORMAT_VERSION}. Upgrade blufflab."
        )
    needed = {"engine_version", "name", "identity", "experiment", "files", "traits", "versions"}
    return manifest if needed <= set(manifest) else None


def difference(stored: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    """Return why stored results cannot be continued as `wanted`, if they cannot."""
    if stored["engine_version"] != wanted["engine_version"]:
        return f"it is from engine version {stored['engine_version']}, not {ENGINE_VERSION}"
    if stored["identity"] == wanted["identity"]:
        return None
    old, new = flattened(stored["experiment"]), flattened(wanted["experiment"])
    for key in new | old:
        if key != "replicates" and old.get(key) != new.get(key):
            there, here = (
                as_text(keys[key])[:80] if key in keys else "unset" for keys in (old, new)
            )
            return f"{key} is {there} there and {here} here"
    for name, digest in wanted["files"].items():
        if stored["files"].get(name) != digest:
            return f"{name} has changed"
    return "its keys are in another order"


def cells_table(experiment: Experiment) -> pd.DataFrame:
    """Return a row for each cell: its swept values, and what analyses must know about it."""
    table = pd.DataFrame(
        {"cell": index, "replicates": cell.replicates} | _facts(cell.settings)
        for index, cell in enumerate(experiment.cells)
    )
    for key in experiment.cells[0].values:
        values = [cell.values[key] for cell in experiment.cells]
        if any(isinstance(value, str) for value in values):
            with contextlib.suppress(InputError):  # "1/3" is a number.
                values = [parse_number(key, value) for value in values]
        kinds = {type(value) for value in values}
        uniform = kinds <= {int, float} or kinds == {bool}
        table[SWEPT + key] = values if uniform else [as_text(value) for value in values]
    return table


def _facts(settings: Settings) -> dict[str, Any]:
    copied = ("game", "seed", "rounds", "hands", "duplicate", "exact", "pairing")
    return {key: getattr(settings, key) for key in copied} | {
        "players": settings.initial_population.size,
        "drawn": settings.initial_population.drawn,
        "redrawn": " and ".join(settings.initial_population.redraws),
        "benchmarks": " ".join(settings.initial_population.benchmark_names),
        "update": settings.evolution.update if settings.evolution else "",
        "profit_unit": settings.played_game.profit_unit,
        "independent_unit": settings.independent_unit,
    }
