"""The most likely group: a normal distribution of each parameter, cut off at its range.

Every range is scaled to run from 0 to 1. A shape is the distributions' centres and then their
widths. A person's likelihood is averaged over a `Cloud` of points, weighted to follow a shape.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import optimize
from scipy.special import ndtr

from ...model.measures import Array
from .cloud import Cloud
from .profile import Z, widening_for
from .search import BETTER, MAX_STEPS

#: Logarithms are kept above this, since arithmetic on numbers near underflow is very slow.
LEAST = -300.0
SLACK = 0.02  # in log likelihood, at the end of an interval
_OPTIONS = {"maxiter": 2 * MAX_STEPS, "ftol": 1e-3}


def moments(shape: Array) -> Array:
    """Return the means and then the standard deviations, which near a bound are not the shape."""
    centre, width = shape.reshape(2, -1)
    a, b = -centre / width, (1 - centre) / width
    at_a, at_b = np.exp(-np.square([a, b]) / 2) / (math.sqrt(2 * math.pi) * (ndtr(b) - ndtr(a)))
    variance = 1 + a * at_a - b * at_b - (at_a - at_b) ** 2
    return np.concatenate([centre + width * (at_a - at_b), width * np.sqrt(variance)])


class Group:
    """The log likelihood of a shape. `logs` is each person's at each point of the cloud.

    `errors` is about how well one person's decisions tell each parameter.
    """

    def __init__(self, cloud: Cloud, logs: Array, errors: Array) -> None:
        self.cloud, self.errors, self.people = cloud, errors, len(logs)
        self._tops = logs.max(axis=1)
        self.likelihoods = np.exp(np.maximum(logs - self._tops[:, None], LEAST))
        self._powers = np.vstack([cloud.points.T, cloud.points.T**2])
        #: The data cannot tell this width from 0, and a cloud could not follow a smaller one.
        self.narrowest = errors / (2 * self.people**0.25)
        # With its centre a little outside the range, a group can sit right on a bound.
        self._low = np.concatenate([-4 * self.narrowest, self.narrowest])
        self._high = np.concatenate([1 + 4 * self.narrowest, np.ones(len(errors))])
        self._tried: dict[bytes, tuple[float, Array, Array]] = {}

    def weights(self, shape: Array) -> Array:
        """Return the share of the group that each point stands for."""
        centre, width = shape.reshape(2, -1)
        logs = np.concatenate([centre / width**2, -0.5 / width**2]) @ self._powers
        logs -= self.cloud.log_density
        weights = np.exp(np.maximum(logs - logs.max(), LEAST))
        return np.asarray(weights / weights.sum())

    def by_person(self, shape: Array) -> Array:
        return np.asarray(self._tops + np.log(self.likelihoods @ self.weights(shape)))

    def posteriors(self, *shapes: Array) -> Array:
        """Return `[person, point]`: the chance that it is theirs, averaged over the shapes."""
        weights = np.array([self.weights(shape) for shape in shapes])
        scaled = (1 / (self.likelihoods @ weights.T)) @ weights
        return np.asarray(self.likelihoods * scaled / len(shapes))

    def __call__(self, shape: Array) -> tuple[float, Array]:
        """Return the log likelihood and its gradient."""
        if (key := shape.tobytes()) not in self._tried:
            weights, (centre, width) = self.weights(shape), shape.reshape(2, -1)
            each = self.likelihoods @ weights
            surplus = ((1 / each) @ self.likelihoods - self.people) * weights
            first, second = (self._powers @ surplus).reshape(2, -1)
            slopes = np.concatenate([first / width**2, (second - 2 * centre * first) / width**3])
            self._tried[key] = float((self._tops + np.log(each)).sum()), slopes, shape
        return self._tried[key][:2]

    def best(self, start: Array) -> Array:
        """Climb from a shape, and return the likeliest of all that have been tried."""
        for _ in range(MAX_STEPS):
            before = self(start)[0]
            self._search(start, lambda shape: self(shape))
            value, _, start = max(self._tried.values(), key=lambda tried: tried[0])
            if value < before + BETTER:
                break
        return start

    def region(self, start: Array) -> tuple[Array, Array]:
        """Return the best shape, and `[moment, (low, high), shape]`: the profile intervals' ends."""
        for _ in range(MAX_STEPS):
            top = self.best(start)
            level = self(top)[0] - widening_for(self.people) * Z**2 / 2
            for index in range(len(top)):
                for side in (-1, 1):
                    self._push(top, level, index, side)
            value, _, start = max(self._tried.values(), key=lambda tried: tried[0])
            if value < self(top)[0] + BETTER:  # Else an interval came upon a higher hill.
                break
        inside = self._above(level)
        values = np.array([self.reported(shape) for shape in inside])
        return top, inside[np.column_stack([values.argmin(axis=0), values.argmax(axis=0)])]

    def reported(self, shape: Array) -> Array:
        """Return `moments`, with the narrowest width taken for none at all."""
        centre, width = shape.reshape(2, -1)
        none = np.tile(width < 1.05 * self.narrowest, 2)
        return np.where(none, np.concatenate([centre.clip(0, 1), 0 * width]), moments(shape))

    def _above(self, level: float) -> Array:
        return np.array([tried[2] for tried in self._tried.values() if tried[0] > level - SLACK])

    def _push(self, top: Array, level: float, index: int, side: int) -> None:
        """Move one moment as far as it goes while the log likelihood stays above a level."""
        inside = self._above(level)
        # The furthest shape so far may be on another ridge than the one that leads from the top.
        start = (top + inside[np.argmax(side * inside[:, index])]) / 2
        own = [index % len(self.errors), index % len(self.errors) + len(self.errors)]
        which, steps = index // len(self.errors), self._steps(start)

        def goal(shape: Array) -> tuple[float, Array]:
            small = 1e-4 * shape[own[1]]
            moved = np.repeat(shape[own, None], 3, axis=1) + small * np.eye(2, 3, 1)
            here, *near = side * moments(moved.ravel()).reshape(2, 3)[which] / steps[index]
            slopes = np.zeros(len(shape))
            slopes[own] = (np.array(near) - here) / small
            return float(here), slopes

        self._search(start, goal, level)

    def _steps(self, shape: Array) -> Array:
        """Return roughly the standard errors, as the scale of a search."""
        width = shape.reshape(2, -1)[1]
        return np.asarray(np.tile(np.hypot(width, self.errors), 2) / math.sqrt(self.people))

    def _search(
        self, start: Array, goal: Callable[[Array], tuple[float, Array]], level: float | None = None
    ) -> None:
        steps = self._steps(start)

        def at(offsets: Array) -> Array:
            return np.clip(start + steps * offsets, self._low, self._high)

        kept = {
            "type": "ineq",
            "fun": lambda offsets: self(at(offsets))[0] - (level or 0.0),
            "jac": lambda offsets: self(at(offsets))[1] * steps,
        }
        optimize.minimize(
            lambda offsets: -goal(at(offsets))[0],
            np.zeros(len(start)),
            jac=lambda offsets: -goal(at(offsets))[1] * steps,
            method="SLSQP",
            bounds=optimize.Bounds((self._low - start) / steps, (self._high - start) / steps),
            constraints=[] if level is None else [kept],
            options=_OPTIONS,
        )
