"""Finding the most likely point, on a surface with kinks, flat regions and bounds."""

import itertools

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, stats

from ...model.measures import Array
from .caveats import CONFOUNDED
from .likelihood import Likelihood, Sample
from .theory import Theory

TOLERANCE = 0.005  # in log likelihood, where an interval's end is 1.92 below the top
MAX_STEPS = 40
ROUGH_DECISIONS = 3000  # on which starting points are compared
SCATTERED, CLIMBED, SCANNED = 64, 6, 13
#: How many points test whether slopes are dependent, and what finite differences leave of 0.
NEARBY, DEPENDENT = 9, 1e-3
#: A point that is better by this much starts a new climb.
BETTER = 0.05
TIE, FAR = 0.02, 10  # in log likelihood: as good as the top, and not worth a climb


def effective(theory: Theory, name: str, decisions: pd.DataFrame) -> Theory:
    """Return the theory without the traits that change the chance of none of these decisions."""
    space = Likelihood(theory, name, decisions)
    points = scattered(space)[: SCATTERED // 2]

    def matters(index: int) -> bool:
        moved = points.copy()
        moved[:, index] = np.roll(points[:, index], 1)
        pairs = map(space.chances_at, np.stack([points, moved], axis=1))
        return any(np.abs(here - there).max() > 1e-9 for here, there in pairs)

    return theory.with_only([trait for at, trait in enumerate(theory.traits) if matters(at)])


def confounded(space: Likelihood) -> list[str]:
    """Return a caveat if, wherever it was tried, a change in one parameter is undone by others.

    That is so when the slopes of the chances are linearly dependent (Rothenberg, 1971).
    """
    tangled = np.ones(len(space.span), bool)
    for point in space.default + (scattered(space)[1:NEARBY] - space.default) / 10:
        slopes = space.slopes(point, np.ones(len(point), bool))
        lengths = np.linalg.norm(slopes, axis=1)
        slopes = slopes / np.where(lengths > 0, lengths, 1)[:, None]
        for index in np.flatnonzero(tangled):
            others = np.delete(slopes, index, axis=0).T
            mimicked = others @ np.linalg.lstsq(others, slopes[index], rcond=DEPENDENT)[0]
            tangled[index] = np.linalg.norm(slopes[index] - mimicked) < DEPENDENT
        if tangled.sum() < 2:
            return []
    return [", ".join(itertools.compress(space.theory.parameters, tangled)) + CONFOUNDED]


def scattered(space: Likelihood) -> Array:
    """Return the default, and points all over the ranges. They are fixed, so need no seed."""
    spread = stats.qmc.Sobol(len(space.span), scramble=False).random(SCATTERED)
    points = np.vstack([space.default, space.low + space.span * (spread + 0.5 / SCATTERED)])
    points[:, -1] = 0.2
    return points


def starting_points(theory: Theory, name: str, decisions: pd.DataFrame) -> list[Array]:
    """Return the tops of the likeliest hills, as far as a part of the decisions can tell."""
    rough = Sample(Likelihood(theory, name, decisions[:: -(-len(decisions) // ROUGH_DECISIONS)]))
    space = rough.likelihood
    points = scattered(space)
    starts = [points[0], *sorted(points[1:], key=rough, reverse=True)[: CLIMBED - 1]]
    tops = [climb(rough, start, tolerance=BETTER) for start in starts]
    tops.append(maximise(rough, []))
    distinct: list[Array] = []
    for value, point in sorted(tops, key=lambda top: -top[0]):
        is_new = all(np.abs((point - other) / space.span).max() > 0.02 for other in distinct)
        if is_new and value > rough.best[0] - FAR:
            distinct.append(point)
    return distinct[:3]


def maximise(sample: Sample, starts: list[Array]) -> tuple[float, Array]:
    """Return the best point from these starts, once no change in one parameter improves on it."""
    space = sample.likelihood
    for start in starts:
        climb(sample, start)
    for _ in range(MAX_STEPS):
        value, point = sample.best
        for index in range(len(point)):  # A flat region has no slope to lead out of it.
            for level in np.linspace(space.low[index], space.high[index], SCANNED):
                sample(np.where(np.arange(len(point)) == index, level, point))
        if sample.best[0] < value + BETTER:
            break
        climb(sample, sample.best[1])
    return sample.best


def near_default(space: Likelihood, slips: float) -> Array:
    """Return the default and a point on each side, since at a kink one side may have no slope."""
    points = space.default + np.outer([0, -0.01, 0.01], space.span)
    points[:, -1] = slips
    return np.asarray(points.clip(space.low, space.high))


def plainest(sample: Sample) -> Array:
    """Return the best point. Of tops that tie, it is the one with the traits nearest their default.

    Where traits can cancel each other, unbiased play fits just as well as two large biases.
    """
    space, (top, point) = sample.likelihood, sample.best
    tied = [point]
    for start in near_default(space, point[-1]):
        value, near = climb(sample, start)
        tied += [near] if value > top - TIE else []
    return min(tied, key=lambda one: np.sum(((one - space.default) / space.span)[:-1] ** 2))


def climb(
    sample: Sample, start: Array, held: int | None = None, tolerance: float = TOLERANCE
) -> tuple[float, Array]:
    """Return the nearest top and its log likelihood, by Fisher scoring. `held` does not move."""
    space = sample.likelihood
    free = np.arange(len(start)) != held
    point = np.clip(start, space.low, space.high)
    value = sample(point)
    for _ in range(MAX_STEPS if free.any() else 0):
        score, information = sample.score_and_information(point, free)
        information = damped(information, space.span[free])
        # The top of the quadratic model, within the ranges.
        root = np.linalg.cholesky(information)
        bounds = ((space.low - point)[free], (space.high - point)[free])
        step = np.zeros(len(point))
        step[free] = optimize.lsq_linear(root.T, np.linalg.solve(root, score), bounds, "bvls").x
        promised = score @ step[free] - step[free] @ information @ step[free] / 2
        if promised < tolerance:
            break
        before = value
        for length in (1, 1 / 2, 1 / 4, 1 / 16, 1 / 64):
            moved = np.clip(point + length * step, space.low, space.high)
            if (reached := sample(moved)) > value:
                value, point = reached, moved
                break
        if value - before < min(tolerance, promised / 4):  # At a kink, slopes mislead.
            value, point = _creep(sample, point, free, np.linalg.inv(root), tolerance)
            if value - before < BETTER:
                break
    return value, point


def damped(information: Array, span: Array) -> Array:
    """Return information that can be inverted, as if each parameter were known to its range."""
    return np.asarray(information + np.diag(1 / span**2 + 1e-10 * np.diag(information)))


def _creep(
    sample: Sample, point: Array, free: NDArray[np.bool_], axes: Array, tolerance: float
) -> tuple[float, Array]:
    """Climb without slopes, by Nelder and Mead, along `axes` that are a standard error long."""
    space, size = sample.likelihood, len(axes)

    def place(offsets: Array) -> Array:
        moved = point.copy()
        moved[free] += offsets @ axes
        return np.clip(moved, space.low, space.high)

    simplex = np.vstack([np.zeros(size), 0.3 * np.eye(size)])
    options = {"initial_simplex": simplex, "fatol": tolerance, "xatol": np.inf, "maxfev": 20 * size}
    found = optimize.minimize(
        lambda offsets: -sample(place(offsets)), simplex[0], method="Nelder-Mead", options=options
    )
    return -float(found.fun), place(found.x)
