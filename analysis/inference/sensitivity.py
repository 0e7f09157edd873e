"""Sobol indices: the share of an outcome's variance that each sampled key accounts for."""

import functools
import operator
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.measures import (
    MIN_UNITS,
    ROUNDING,
    Array,
    ratio,
    standard_error,
    with_interval,
)
from .estimates import Estimates
from .noise import jackknifed, squares


def sobol_indices(keys: list[str], cells: Sequence[Estimates]) -> pd.DataFrame:
    """Return first-order and total indices and the share of noise, from a Saltelli design's cells.

    Two cells differ by luck as well as by their keys, and the usual estimators credit both to the
    keys. The same estimators, applied to each unit's luck, say how much to take off.
    """
    outcomes = np.concatenate([cell.values for cell in cells])
    own = _parts(outcomes, len(keys))
    units = samples = own.shape[1]
    # An index is a ratio of two means over the base samples, which are independent units.
    values, by_sample = ratio(np.vstack([own[:-1], 0 * own[-1:]]), own[-1:])
    errors = standard_error(by_sample, samples)
    unit, whole = "sample", functools.reduce(operator.add, cells)
    count = int(np.min(whole.units))
    if whole.unit == "block" and count < 2:
        values[-1] = errors[-1] = np.nan  # One block is the same deals in every cell.
    elif whole.unit != "exact":
        luck = _aligned(cells, whole)
        plus, minus, alone = (
            _parts(y, len(keys)) for y in (outcomes + luck, outcomes - luck, luck)
        )
        cross = (plus - minus).mean(axis=-1).T / 4
        observed, noise = squares(own.mean(axis=-1), cross, alone.mean(axis=-1).T, count)
        variance = np.where(observed[-1] > ROUNDING * observed[-1, 0], observed[-1], np.nan)
        shares = np.vstack([(observed - noise)[:-1], noise[-1:]]) / variance
        values, by_luck = jackknifed(shares, count)
        by_sample = ratio(alone[:, -1].sum(axis=0)[None], own[-1:])[1]
        errors[-1] = standard_error(by_sample, samples).item()
        errors = np.hypot(errors, by_luck)
        unit, units = (unit, units) if samples <= count else (whole.unit, count)
    kinds = ["sobol_first"] * len(keys) + ["sobol_total"] * len(keys) + ["noise"]
    return pd.DataFrame(
        {"kind": kinds, "term": [*keys, *keys, None]}
        | with_interval("effect", values, errors if units >= MIN_UNITS else np.nan * errors, units)
        | {"independent_unit": unit, "n_units": units}
    )


def _aligned(cells: Sequence[Estimates], whole: Estimates) -> Array:
    """Return `[unit, cell]`: the cells' influence values, in the units that they have in common."""
    frames = [(c.by_replicate() if whole.unit == "replicate" else c).influences for c in cells]
    return np.asarray(pd.concat(frames).fillna(0)).T


def _parts(outcomes: Array, keys: int) -> Array:
    """Return `[..., index, base sample]`, whose means are the variances that the indices compare.

    They are each key's first-order one (Saltelli's), each total one (Jansen's), and the whole.
    """
    centred = outcomes - outcomes.mean(axis=-1, keepdims=True)
    design = np.moveaxis(centred.reshape(*outcomes.shape[:-1], -1, keys + 2), -1, -2)
    a, mixed, b = design[..., :1, :], design[..., 1:-1, :], design[..., -1:, :]
    middle = (a + b).mean(axis=-1, keepdims=True) / 2
    whole = ((a - middle) ** 2 + (b - middle) ** 2) / 2
    return np.concatenate([b * (mixed - a), (a - mixed) ** 2 / 2, whole], axis=-2)
