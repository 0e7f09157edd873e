"""From the arguments of `PokerModel` to its settings."""

import secrets
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from pydantic import Field

from ...agents.errors import InputError
from ..inputs.files import Files
from .design import REACTING_HOOKS
from .keys import Keys, Whole, with_keys
from .own_model import hooks_of, parameters_of, read_model
from .play import MAX_SEED
from .run import Evolution, Network, Settings

MAX_RUNS = 1_000_000


class Replicates(Keys):
    replicates: Whole = Field(default=1, ge=1, le=MAX_RUNS)


def settings_for(
    kind: type, experiment: Settings | None, rng: Any, keys: dict[str, Any]
) -> Settings:
    """Return the settings for a model of the class `kind`."""
    if not isinstance(experiment, Settings | None):
        raise InputError("The first argument of PokerModel is an Experiment. Name any others.")
    if "sweep" in keys or "sampling" in keys:
        raise InputError(
            "One model runs one cell. Give a sweep to an Experiment, and that to `run`."
        )
    if "replicates" in keys:  # A model is one of them, chosen by `replicate`.
        Replicates.checked({"replicates": keys.pop("replicates")})
    if rng is not None:
        if keys.get("seed") is not None:
            raise InputError("Give rng or seed, not both.")
        drawn = isinstance(
            rng, np.random.Generator | np.random.SeedSequence | np.random.BitGenerator
        )
        keys["seed"] = int(np.random.default_rng(rng).integers(MAX_SEED)) if drawn else rng
    elif keys.get("seed") is None:
        keys.pop("seed", None)
        if experiment is None:
            keys["seed"] = secrets.randbelow(2**32)

    named = keys.get("model", experiment.model if experiment else None)
    declared = parameters_of(kind) or parameters_of(
        read_model(named, experiment.files if experiment else Files())
    )
    if named or not REACTING_HOOKS.isdisjoint(hooks_of(kind)):
        for key in sorted(declared.keys() & keys.keys() & _SHORT_KEYS.keys()):
            raise InputError(
                f"{key} could be {_SHORT_KEYS[key]}, or the model's own parameter. Rename that."
            )
    dotted = nested(keys, declared)
    if named is None and any(key.startswith("parameters") for key in dotted):
        dotted["model"] = kind
    if experiment is None:
        return Settings(**with_keys({}, dotted))
    return (experiment.replace(dotted) if dotted else experiment).for_model()


_SHORT_KEYS = {
    "size": "population.size",
    **{key: f"network.{key}" for key in Network.model_fields},
    **{key: f"evolution.{key}" for key in Evolution.model_fields},
}


def nested(flat: Mapping[str, Any], parameters: Collection[str]) -> dict[str, Any]:
    """Return flat keywords such as `size`, `update` and `confidence_mean` as dotted keys."""
    dotted: dict[str, Any] = {}
    for key, value in sorted(flat.items(), key=lambda item: item[0] not in Settings.model_fields):
        trait, _, parameter = key.rpartition("_")
        if key in parameters and key not in (*Settings.model_fields, *_SHORT_KEYS):
            dotted[f"parameters.{key}"] = value
        elif trait and parameter in ("mean", "sd", "low", "high"):
            dotted[f"population.{trait}.{parameter}"] = value
        elif key in ("network", "evolution") and isinstance(value, str):
            dotted["network.kind" if key == "network" else "evolution.update"] = value
        else:
            dotted[_SHORT_KEYS.get(key, key)] = value
    if dotted.get("evolution.update", "") in (None, "none"):  # So that it can be one of an axis.
        dotted = {k: v for k, v in dotted.items() if not k.startswith("evolution")}
        dotted["evolution"] = None
    return dotted
