"""What Mesa's `SolaraViz` and `batch_run` need of a model, to take it and report it rightly."""

import functools
import inspect
from collections.abc import Callable
from types import FrameType
from typing import Any

import mesa

from ..agents.errors import InputError

_BATCH, _PAGE = "mesa.batchrunner", "mesa.visualization.solara_viz"
_MESA_3_3 = mesa.__version__.startswith("3.3.")


def declare_keywords(init: Any) -> None:
    """Give `__init__` the signature that `SolaraViz` demands: no `*args`, and `**kwargs`."""
    signature = inspect.signature(init)
    parameters = [
        parameter.replace(name="kwargs") if parameter.kind is parameter.VAR_KEYWORD else parameter
        for parameter in signature.parameters.values()
        if parameter.kind is not parameter.VAR_POSITIONAL
    ]
    init.__signature__ = signature.replace(parameters=parameters)


def keywords_from(caller: FrameType, kind: type, keys: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords that a caller means, if it is one of Mesa's tools."""
    tool = caller.f_globals.get("__name__")
    if tool == _PAGE and "scenario" not in inspect.signature(kind).parameters:
        # In Mesa 3.5, Reset adds a scenario, and may move `rng` into it.
        rng = getattr(keys.pop("scenario", None), "rng", None)
        return keys if rng is None else keys | {"rng": rng}
    if tool != _BATCH or not (iteration := caller.f_locals.get("iteration")):
        return keys
    # Under one seed, every iteration would be the same run. After 3.3, `rng` has one for each.
    seeds = ("seed", "experiment", "rng") if _MESA_3_3 else ("seed", "experiment")
    if all(keys.get(key) is None for key in seeds):
        return keys
    if "replicate" in keys:
        raise InputError("Each iteration would be the same run. Give iterations or replicate.")
    takes = inspect.signature(kind).parameters.keys() & {"replicate", "kwargs"}
    return keys | {"replicate": iteration} if takes else keys


def prepare_for(caller: FrameType, model: mesa.Model) -> None:
    """Mesa 3.3's `batch_run` looks rows up by step, and stops one short of the model's count."""
    if caller.f_globals.get("__name__") != _BATCH or not _MESA_3_3:
        return
    if model.settings.collect_every > 1:
        raise InputError(
            "In Mesa 3.3, batch_run looks rows up by their step, so it needs collect_every = 1. "
            "Give it data_collection_period instead, or use `run`."
        )
    model.step = functools.partial(_counting_the_end, model, model.step)


def _counting_the_end(model: mesa.Model, step: Callable[[], None]) -> None:
    step()
    model.steps += not model.running
