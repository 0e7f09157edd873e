"""The most likely group: a normal distribution of each parameter, cut off at its range.

Every range is scaled to run from 0 to 1. A shape is the distributions' centres and then their
widths. A person's likelihood is averaged over an `ImportanceSample`, weighted to follow a shape.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize

from ....model.measures import Array, Z
from ..profile import widening_for
from ..search import BETTER, MAX_STEPS
from .importance_sampling import ImportanceSample

#: Logarithms are kept above this, since arithmetic on numbers near underflow is very slow.
LEAST = -300.0
#: What it costs a shape to rest on one point, so that it seeks no luck in the sample's gaps.
#: More people find more luck, so each adds the second cost, which falls off with the square.
THINNESS, THINNESS_EACH = 3.0, 30.0
HILLS = 3  # that one search for the intervals may move on to
#: What it costs the estimate, but no interval, to have a mean a whole range from its default.
PULL = 4.0
SLACK = 0.02  # in log likelihood, at the end of an interval
_OPTIONS = {"maxiter": 2 * MAX_STEPS, "ftol": 1e-3}


class Trial(NamedTuple):
    value: float
    slopes: Array
    shape: Array
    #: The means and then the standard deviations, which near a bound are not the shape's own.
    moments: Array


class Group:
    """The log likelihood of a shape. `logs` is each person's at each point, and is used up.

    The `narrowest` widths stand for 0, which no sample could follow.
    """

    def __init__(
        self, sampled: ImportanceSample, logs: Array, narrowest: Array, widening: float = 1.0
    ) -> None:
        self.sampled, self.narrowest, self.people = sampled, narrowest, len(logs)
        #: How far below the top the intervals end, in log likelihood.
        self.cut = widening * widening_for(self.people) * Z**2 / 2
        self._tops = logs.max(axis=1)
        logs -= self._tops[:, None]
        self.likelihoods = np.exp(np.maximum(logs, LEAST, out=logs), out=logs)
        self._powers = np.vstack([sampled.points.T, sampled.points.T**2])
        # With its centre a little outside the range, a group can sit right on a bound.
        self._low = np.concatenate([-4 * self.narrowest, self.narrowest])
        self._high = np.concatenate([1 + 4 * self.narrowest, np.ones(len(narrowest))])
        self._tried: dict[bytes, Trial] = {}

    def weights(self, shape: Array) -> Array:
        """Return the share of the group that each point stands for."""
        centre, width = shape.reshape(2, -1)
        logs = np.concatenate([centre / width**2, -0.5 / width**2]) @ self._powers
        logs -= self.sampled.log_density
        weights = np.exp(np.maximum(logs - logs.max(), LEAST))
        return np.asarray(weights / weights.sum())

    def by_person(self, shape: Array) -> Array:
        return np.asarray(self._tops + np.log(self.likelihoods @ self.weights(shape)))

    def posteriors(self, *shapes: Array) -> Iterator[Array]:
        """Yield for each person the chance that each point is theirs, averaged over the shapes."""
        weights = np.array([self.weights(shape) for shape in shapes])
        for block in np.array_split(self.likelihoods, 1 + self.people // 100):
            yield from block * ((1 / (block @ weights.T)) @ weights) / len(shapes)

    def own_means(self, shape: Array) -> Array:
        """Return `[person, parameter]`: the means of the posteriors."""
        weights = self.weights(shape)
        sums = self.likelihoods @ (weights[:, None] * self.sampled.points)
        return np.asarray(sums / (self.likelihoods @ weights)[:, None])

    def __call__(self, shape: Array) -> Trial:
        """Return the log likelihood of a shape, with its gradient and moments."""
        if (key := shape.tobytes()) not in self._tried:
            weights = self.weights(shape)
            each, (means, squares) = self.likelihoods @ weights, np.split(self._powers @ weights, 2)
            thin, steep = weights @ weights, THINNESS_EACH * self.people
            value = (self._tops + np.log(each)).sum() - THINNESS * thin - steep * thin**2
            by_weight = (1 / each) @ self.likelihoods - (2 * THINNESS + 4 * steep * thin) * weights
            moments = np.concatenate([means, np.sqrt(np.maximum(squares - means**2, 1e-12))])
            self._tried[key] = Trial(value, self._slopes(shape, weights, by_weight), shape, moments)
        return self._tried[key]

    def climb(self, start: Array) -> Trial:
        """Return the top of the nearest hill."""
        return self(self._search(self.allowed(start), lambda shape: self(shape)[:2]))

    def best(self, start: Array) -> Trial:
        """Climb from a shape, and return the likeliest of all that have been tried."""
        top = self(self.allowed(start))
        for _ in range(MAX_STEPS):
            self.climb(top.shape)
            before, top = top, max(self._tried.values(), key=lambda trial: trial.value)
            if top.value < before.value + BETTER:
                break
        return top

    def region(self, starts: list[Array]) -> tuple[Trial, list[Trial]]:
        """Return the top, and the shapes that fit nearly as well with the most extreme moments."""
        top = max(map(self, self.allowed(np.array(starts))), key=lambda trial: trial.value)
        sides = [(index, side) for index in range(len(top.shape)) for side in (-1, 1)]
        for _ in range(HILLS):
            top = self.best(top.shape)
            level = top.value - self.cut
            for index, side in sides:
                self._push(self._furthest(level, index, side).shape, level, index, side)
            if max(trial.value for trial in self._tried.values()) < top.value + BETTER:
                break  # Else an interval came upon a higher hill.
        return top, [self._furthest(level, *side) for side in sides]

    def plainest(self, default: Array, *starts: Array) -> Trial:
        """Return the top, after a slight pull of the traits' means toward their defaults.

        That decides between traits that can cancel each other.
        """

        def goal(shape: Array) -> tuple[float, Array]:
            trial, traits = self(shape), slice(len(default) - 1)
            gaps = trial.moments[traits] - default[traits]
            slopes = self._slopes(shape, self.weights(shape), 2 * gaps @ self._powers[traits])
            return trial.value - PULL * float(gaps @ gaps), trial.slopes - PULL * slopes

        tops = [self._search(self.allowed(start), goal) for start in starts]
        return self(max([*tops, starts[0]], key=lambda shape: goal(shape)[0]))

    def reported(self, trial: Trial) -> Array:
        """Return moments, with what is as near to none or to a bound as can be taken for that."""
        means, spreads = np.split(trial.moments, 2)
        at_bound = np.minimum(means, 1 - means) < self.narrowest / 2
        none = np.minimum(spreads, np.split(trial.shape, 2)[1]) < 1.05 * self.narrowest
        return np.concatenate([np.where(at_bound, means.round(), means), spreads * ~none])

    def allowed(self, shapes: Array) -> Array:
        return np.clip(shapes, self._low, self._high)

    def _furthest(self, level: float, index: int, side: int) -> Trial:
        inside = (trial for trial in self._tried.values() if trial.value > level - SLACK)
        return max(inside, key=lambda trial: side * trial.moments[index])

    def _slopes(self, shape: Array, weights: Array, by_weight: Array) -> Array:
        """Return the gradient in the shape of something whose gradient in the weights is given."""
        centre, width = np.split(shape, 2)
        first, second = np.split(self._powers @ ((by_weight - weights @ by_weight) * weights), 2)
        return np.concatenate([first / width**2, (second - 2 * centre * first) / width**3])

    def _push(self, start: Array, level: float, index: int, side: int) -> None:
        """Move one moment as far as it goes while the log likelihood stays above a level."""
        own, scale = index % len(self.narrowest), side / self._steps(start)[index]

        def goal(shape: Array) -> tuple[float, Array]:
            moments, by_weight = self(shape).moments, self._powers[own]
            if index != own:  # a standard deviation
                by_weight = (by_weight - moments[own]) ** 2 / (2 * moments[index])
            return scale * moments[index], scale * self._slopes(
                shape, self.weights(shape), by_weight
            )

        self._search(start, goal, level)

    def _steps(self, shape: Array) -> Array:
        """Return roughly the standard errors, as the scale of a search."""
        width = shape.reshape(2, -1)[1]
        return np.asarray(np.tile(np.hypot(width, 8 * self.narrowest), 2) / math.sqrt(self.people))

    def _search(
        self, start: Array, goal: Callable[[Array], tuple[float, Array]], level: float | None = None
    ) -> Array:
        steps = self._steps(start)

        def at(offsets: Array) -> Array:
            return self.allowed(start + steps * offsets)

        kept = {
            "type": "ineq",
            "fun": lambda offsets: self(at(offsets)).value - (level or 0.0),
            "jac": lambda offsets: self(at(offsets)).slopes * steps,
        }
        found = optimize.minimize(
            lambda offsets: -goal(at(offsets))[0],
            np.zeros(len(start)),
            jac=lambda offsets: -goal(at(offsets))[1] * steps,
            method="SLSQP",
            bounds=optimize.Bounds((self._low - start) / steps, (self._high - start) / steps),
            constraints=[] if level is None else [kept],
            options=_OPTIONS,
        )
        return at(found.x)
