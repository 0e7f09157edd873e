"""An experiment as a folder describes it: in a manifest, and in a table of cells."""

import contextlib
import shlex
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...agents.errors import InputError
from ...agents.traits import parse_number
from ...model import checkpoint
from ...model.hooks import is_own
from ...model.model import PokerModel
from ...model.settings.own_model import hooks_of
from ...model.settings.run import Settings
from ...model.table import SWEPT
from ..experiment import ENGINE_VERSION, Experiment
from ..labels import as_text
from ..manifest import FORMAT_VERSION, UNUSED, library_versions
from ..schemas import Reporters
from ..sweeps import flattened
from ..tabulation import reporters_of
from .receipts import digest


def new_manifest(experiment: Experiment, model: PokerModel | None = None) -> dict[str, Any]:
    """Return the manifest of an experiment that is about to be run, or of a live model."""
    each = [cell.settings for cell in experiment.cells]
    own = [model] if model and is_own(type(model)) else list(_trial_models(experiment))
    strategies = {name: packed for one in each for name, packed in one.strategies.items()}
    return {
        "format": "blufflab",
        "format_version": FORMAT_VERSION,
        "engine_version": ENGINE_VERSION,
        "name": experiment.name,
        "identity": experiment.identity,
        "experiment": experiment.resolved(),
        "files": experiment.file_hashes,
        "traits": list(dict.fromkeys(t for one in each for t in one.initial_population.traits)),
        "types": list(dict.fromkeys(t for one in each for t in one.initial_population.types)),
        "fitness": "hand scheduled",
        "reporters": _reporters(own),
        "sessions": any(one.design.sessions for one in each),
        "exploitability": any(one.exploitability for one in each),
        "strategies": {name: digest(packed) for name, packed in strategies.items()},
        "versions": dict(library_versions()),
    }


def _trial_models(experiment: Experiment) -> Iterator[PokerModel]:
    """Make and save one model of each of the user's classes, so that faults show before any run."""
    settings = {cell.settings.own_model: cell.settings for cell in reversed(experiment.cells)}
    for kind in filter(None, reversed(settings)):
        checkpoint.save(model := checkpoint.begin(settings[kind], 0))
        yield model


def _reporters(models: list[PokerModel]) -> Reporters:
    merged: dict[str, dict[str, str]] = {}
    for model in models:
        for table, sorts in reporters_of(model).items():
            merged[table] = {**sorts, **merged.get(table, {})}
    return merged


def difference(stored: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    """Return why stored results cannot be continued as `wanted`, if they cannot."""
    if stored["engine_version"] != wanted["engine_version"]:
        return (
            f"it is from engine version {stored['engine_version']}, not {ENGINE_VERSION}, "
            "so it can be analysed here but not added to"
        )
    if stored["identity"] == wanted["identity"]:
        same = stored["strategies"] == wanted["strategies"]
        return None if same else "its solver played another strategy"
    old, new = flattened(stored["experiment"]), flattened(wanted["experiment"])
    for key in new | old:
        if key != "replicates" and old.get(key) != new.get(key):
            there, here = (
                as_text(keys[key])[:80] if key in keys else "unset" for keys in (old, new)
            )
            return f"{key} is {there} there and {here} here"
    for name, content in wanted["files"].items():
        if stored["files"].get(name) != content:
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
    facts = {key: getattr(settings, key) for key in copied} | {
        "players": settings.initial_population.size,
        "drawn": settings.initial_population.drawn,
        "redrawn": " and ".join(settings.redraws),
        "benchmarks": shlex.join(settings.marks),
        "update": settings.evolution.update if settings.evolution else "",
        "profit_unit": settings.played_game.profit_unit,
        "independent_unit": settings.design.unit,
        **UNUSED,
    }
    if settings.design.sessions:
        facts |= {"session": settings.session_length, "carry_stacks": settings.carry_stacks}
    return facts | own_facts(settings.own_model) if settings.own_model else facts


def own_facts(kind: type) -> dict[str, str]:
    """Return what a cell's row says of a user's model."""
    hooks = hooks_of(kind)
    facts = {"model": kind.__name__, "hooks": " ".join(hooks)}
    return facts | {"pairing": "own"} if "pair" in hooks else facts
