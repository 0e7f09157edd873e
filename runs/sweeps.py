"""The cells of a sweep: a full grid, a sample from ranges, or the two crossed."""

import itertools
import math
from collections.abc import Collection, Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ..agents.errors import InputError, shown
from ..agents.traits import parse_number
from ..model.engine.rng import Stream, generator
from ..model.games.small import GAME_KEYS
from ..model.settings.keys import Keys, Whole, one_of

MAX_CELLS = 50_000
# The keys that take whole numbers, and the step between the values that a sample gives them.
_WHOLE = ("rounds", "stack", "session", "seed", "collect_every", "replicates", "population.size")
_STEPS = {"hands": 2, "network.degree": 2} | dict.fromkeys((*_WHOLE, *GAME_KEYS), 1)


class Sampling(Keys):
    method: Annotated[str, one_of("method", ("sobol", "latin-hypercube"))] = "sobol"
    size: Whole = Field(default=64, ge=2, le=MAX_CELLS)
    ranges: dict[str, Any] = Field(default={})


def flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return dotted keys, however they were written: TOML nests those that have no quotes."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, Mapping) and value
        flat |= flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def cell_values(
    sweep: Mapping[str, Any], sampling: Sampling | None, seed: int, log: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Return each cell's dotted keys and their values. The last key of the grid varies fastest."""
    axes = flattened(sweep)
    for key, values in axes.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"sweep: {key} = {shown(values)} should be a list of values to try.")
        if len(set(map(repr, values))) < len(values):
            raise InputError(f"sweep: {key} = {shown(values)} has a value twice.")
    ranges = _ranges(sampling) if sampling else {}
    for key in (*axes, *ranges):
        if key.split(".")[0] in ("sweep", "sampling") or (key in axes and key in ranges):
            raise InputError(f"{key} cannot be swept: it is part of a sweep already.")
    size = math.prod(map(len, axes.values()))
    if sampling:
        size *= sampling.size * (len(ranges) + 2 if sampling.method == "sobol" else 1)
    if size > MAX_CELLS:
        raise InputError(f"The sweep has {size:,} cells. The limit is {MAX_CELLS:,}.")

    points = _points(sampling, len(ranges), seed).tolist() if sampling else [[]]
    sampled = [
        {k: _scaled(k, u, k in log, *ranges[k]) for k, u in zip(ranges, point, strict=True)}
        for point in points
    ]
    grid = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    return [cell | sample for cell in grid for sample in sampled]


def _ranges(sampling: Sampling) -> dict[str, tuple[float, float]]:
    ranges = {}
    for key, ends in flattened(sampling.ranges).items():
        name = f"sampling.ranges: {key}"
        numbers = [parse_number(name, end) for end in ends] if isinstance(ends, list) else []
        if len(numbers) != 2 or numbers[0] >= numbers[1]:
            raise InputError(f"{name} = {shown(ends)} should be [low, high], with low below high.")
        ranges[key] = numbers[0], numbers[1]
    if not ranges:
        raise InputError('[sampling] needs ranges, as in ranges = { "stack" = [20, 200] }.')
    if sampling.method == "sobol" and sampling.size.bit_count() != 1:
        raise InputError(
            f"sampling.size = {sampling.size} must be a power of 2 for a Sobol design, "
            f"such as {1 << sampling.size.bit_length()}."
        )
    return ranges


def _points(sampling: Sampling, keys: int, seed: int) -> NDArray[np.float64]:
    """Return points in the unit cube.

    A Sobol design is Saltelli's, in SALib's order: for each of `size` base samples A and B, the
    point A, then A with each key in turn taken from B, then B.
    """
    from scipy.stats import qmc

    rng = generator(seed, Stream.SAMPLING)
    if sampling.method == "latin-hypercube":
        return np.asarray(qmc.LatinHypercube(keys, rng=rng).random(sampling.size))
    a, b = np.hsplit(qmc.Sobol(2 * keys, rng=rng).random(sampling.size), 2)
    from_b = np.vstack([np.zeros(keys), np.eye(keys), np.ones(keys)]).astype(bool)
    return np.where(from_b, b[:, None], a[:, None]).reshape(-1, keys)


def _scaled(key: str, share: float, log: bool, low: float, high: float) -> float:
    step = 1 if key.endswith(".count") else _STEPS.get(key)
    if log and low <= 0:
        raise InputError(f"{key} is on a log scale, so its range must start above 0.")
    if step is None:
        return float(low * (high / low) ** share) if log else low + share * (high - low)
    first, last = math.ceil(low / step), math.floor(high / step)
    if log:
        return step * int(first * ((last + 1) / first) ** share)
    return step * (first + int(share * (last - first + 1)))
