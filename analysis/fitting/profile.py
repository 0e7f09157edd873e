"""Intervals by profile likelihood, which stay honest at a bound and in a flat region."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ...model.measures import CONFIDENCE_LEVEL, Array, Z
from .likelihood import Sample
from .search import BETTER, FAR, MAX_STEPS, TOLERANCE, climb, damped, near_default, plainest

CLOSE_ENOUGH = 0.1  # in standard errors; the rest of the way to an end is interpolated


def estimate_with_intervals(
    sample: Sample, units: NDArray[np.int64], widening: float = 1.0
) -> Array:
    """Return `[(estimate, low, high), parameter]`. `units` numbers each decision's unit.

    An interval spans the values at which some choice of the other parameters fits nearly as well.
    `widening` multiplies every variance.
    """
    for _ in range(MAX_STEPS):
        top, point = sample.best
        everything = np.ones(len(point), bool)
        information = sample.score_and_information(point, everything)[1]
        covariance = np.linalg.inv(damped(information, sample.likelihood.span)).astype(float)
        effects = widening * design_effects(sample, point, units)
        ends = [
            [_end(sample, top, index, side, covariance, effect) for side in (-1, 1)]
            for index, effect in enumerate(effects)
        ]
        if sample.best[0] < top + BETTER:
            break
        climb(sample, sample.best[1])  # A profile came upon a higher hill.
    point, (low, high) = plainest(sample), np.transpose(ends)
    return np.array([point, np.minimum(low, point), np.maximum(high, point)])


def widening_for(units: int) -> float:
    """Return the factor on a variance that turns a normal interval into Student's."""
    return float(stdtrit(units - 1, (1 + CONFIDENCE_LEVEL) / 2) / Z) ** 2 * units / (units - 1)


def design_effects(sample: Sample, point: Array, units: NDArray[np.int64]) -> Array:
    """Return how much dependence within units inflates each parameter's variance: 1 or more."""
    space = sample.likelihood
    slopes = space.slopes(point, np.ones(len(point), bool))
    scores = slopes[:, space.cells] / space.chances(point)[space.cells]
    scores -= scores.mean(axis=1, keepdims=True)  # At a bound or a kink their sum is not 0.
    influences = np.linalg.solve(damped(scores @ scores.T, space.span), scores)
    by_unit = np.array([np.bincount(units, row) for row in influences])
    apart = (influences**2).sum(axis=1)
    return np.asarray(np.maximum((by_unit**2).sum(axis=1) / np.where(apart > 0, apart, 1), 1))


def _end(
    sample: Sample, top: float, index: int, side: int, covariance: Array, effect: float
) -> float:
    """Return where the profile of one parameter has fallen Z standard errors, or its bound."""
    space = sample.likelihood
    inside = top - effect * (Z - CLOSE_ENOUGH) ** 2 / 2
    for _ in range(MAX_STEPS):
        end = _along_ridge(sample, top, index, side, covariance, effect)
        if end in (space.low[index], space.high[index]):
            break
        # A ridge that was followed may be a low one, so set out afresh for a step beyond its end.
        starts = np.array([sample.best[1], *near_default(space, 0.1)])
        starts[:, index] = end + side * 1e-4 * space.span[index]
        likely = (one for one in starts.clip(space.low, space.high) if sample(one) > inside - FAR)
        if not any(climb(sample, one, index, 4 * TOLERANCE)[0] > inside for one in likely):
            break
    return end


def _along_ridge(
    sample: Sample, top: float, index: int, side: int, covariance: Array, effect: float
) -> float:
    """Return the end to which the profile leads from the furthest point known to be inside."""
    space = sample.likelihood
    bound = float((space.low if side < 0 else space.high)[index])

    def errors(value: float) -> float:
        return math.sqrt(2 * max(top - value, 0) / effect)

    value, inner = max(
        (tried for tried in sample.tried if errors(tried[0]) < Z),
        key=lambda tried: (side * tried[1][index], tried[0]),
    )
    reached, outer = errors(value), None
    ridge = covariance[index] / covariance[index, index]  # how the others follow this parameter
    stride = math.sqrt(effect * covariance[index, index]) * max(Z - reached, 0.3)
    for _ in range(MAX_STEPS):
        if inner[index] == bound:
            return bound
        if outer is None:
            level = inner[index] + side * stride
            level = level if side * level < side * bound else bound
            starts = [inner + ridge * (level - inner[index]), inner.copy()]
        else:
            share = np.clip((Z - reached) / (outer[0] - reached), 0.1, 0.9)
            starts = [inner + share * (outer[1] - inner), inner.copy()]
            level = starts[0][index]
        for start in starts:
            start[index] = level
        start = max((np.clip(start, space.low, space.high) for start in starts), key=sample)
        value, point = climb(sample, start, index, 4 * TOLERANCE)
        fallen, moved = errors(value), abs(level - inner[index])
        if abs(fallen - Z) < CLOSE_ENOUGH and fallen - reached > CLOSE_ENOUGH:
            end = level + side * moved * (Z - fallen) / (fallen - reached)
            return float(np.clip(end, space.low[index], space.high[index]))
        if fallen >= Z:
            outer = fallen, point
        else:
            stride = moved * np.clip((Z - fallen) / max(fallen - reached, 1e-9), 0.2, 4)
            reached, inner = fallen, point
        if outer and (outer[0] - reached < 2 * CLOSE_ENOUGH or moved < 1e-6 * space.span[index]):
            break
    return float(outer[1][index]) if outer else bound
