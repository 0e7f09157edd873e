"""The tables of a model that is still in memory."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..agents.errors import InputError, quietly
from ..model.hooks import is_own
from ..model.model import PokerModel
from . import schemas, tabulation
from .experiment import Experiment
from .storage.description import cells_table, new_manifest, own_facts


def parts_of(model: Any) -> tuple[Any, ...]:
    """Return the arguments of the `Results` of a model's rounds so far."""
    if not isinstance(model, PokerModel):
        raise InputError(
            f"A {type(model).__name__} is not results. Give what `run` returned, or its folder."
        )
    if model.round == 0:
        raise InputError("This model has played no round yet. Call its step() first.")
    with quietly():
        keys = model.settings.to_dict() | {"rounds": model.round}
        experiment = Experiment(model.settings.files, **keys)
    manifest, cells = new_manifest(experiment, model), cells_table(experiment)
    cells["independent_unit"] = model.dealer.design.unit
    if is_own(type(model)):
        cells = cells.assign(**own_facts(type(model)))
    layouts, lines = schemas.schemas(manifest), model.lineage.founders
    scores, snapshots = tabulation.scores(model), model.observer.records.snapshots
    later = {
        "scores": lambda: scores,
        "players": lambda: tabulation.with_bounds(
            model, lines, tabulation.founders(model, lines, manifest["traits"])
        ),
        "curves": lambda: tabulation.curves(model, lines),
        "rounds": lambda: tabulation.rounds(model, snapshots, layouts["rounds"]),
        "population": lambda: tabulation.population(model, _history(model), layouts["population"]),
    }

    def read(table: str, cells: Sequence[int] | None) -> pd.DataFrame:
        if table not in ("scores", "players", "curves") and model.round != keys["rounds"]:
            raise InputError("The model has played on since these results. Load it again.")
        columns = (
            later[table]() if table in later else tabulation.standing_tables(model).get(table, {})
        )
        return schemas.to_arrow(columns, layouts[table], 0, 0).to_pandas(use_threads=False)

    run = {"cell": 0, "replicate": 0, "rounds": model.round, "hands": model.dealer.hands}
    living = pd.DataFrame({"replicate": 0, "line": model.lineage.table.rows["line"].copy()})
    return manifest, cells, pd.DataFrame([run | {"finished": True}]), read, None, living


def _history(model: PokerModel) -> list[dict[str, Any]]:
    """Return what was collected of the population, and the present round even if it was not."""
    figures = [snapshot.figures for snapshot in model.observer.records.snapshots]
    collected = figures and figures[-1]["round"] == model.round
    return figures if collected else [*figures, model.observer.observed()]
