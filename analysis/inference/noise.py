"""Sums of squares, such as a variance between cells, and how much of them is only noise."""

from typing import Any, NamedTuple

import numpy as np

from ...model.measures import MIN_UNITS, Array


class Squares(NamedTuple):
    """The last axis has the value from all units, and then that without each in turn."""

    observed: Array
    noise: Array  # what it would be expected to be if nothing but the units' luck differed


def squares(own: Any, cross: Array, units: Array, count: int) -> Squares:
    """Return a quadratic form Q of some estimates y, whose influence values are v[unit].

    `own` is Q(y, y), `cross` is Q(y, v) and `units` is Q(v, v). Each estimate rests on `count`
    units, and leaving one out takes its influence times count / (count - 1) away.
    """
    own, total = np.asarray(own)[..., None], units.sum(axis=-1, keepdims=True)
    c, next_c = (n / (n - 1) if n > 1 else np.nan for n in (count, count - 1))
    observed = np.concatenate(
        [own, own - 2 * np.nan_to_num(c) * cross + np.nan_to_num(c) ** 2 * units], axis=-1
    )
    return Squares(
        observed, np.concatenate([c * total, c * c * next_c * (total - c * units)], axis=-1)
    )


def jackknifed(values: Array, count: int) -> tuple[Array, Array]:
    """Return the value from all units and its standard error, for any function of `Squares`."""
    spread = values[..., 1:] - values[..., 1:].mean(axis=-1, keepdims=True)
    error = np.sqrt((spread**2).sum(axis=-1) * (count - 1) / count)
    return values[..., 0], error if count >= MIN_UNITS else np.nan * error
