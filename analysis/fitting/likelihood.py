"""How likely some decisions are, as a function of traits and slips.

A slip is a choice at even odds among the legal kinds of action: fold, check or call, and raise.
"""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.measures import Array
from .situations import legal_kinds, views_of
from .theory import SLIPS, Theory

STEP = 1e-5  # of a finite difference, as a share of a range
#: The least noise blurs about so many of a person's decisions, and stays within these limits.
SMOOTHED, LEAST_NOISE = 30, (0.001, 0.02)
#: The most that a unit of `off_depth` was seen to move each trait, in the solver's own play.
OFF_DEPTH = {"confidence": 0.8, "risk_appetite": 3.3, "bluff": 2.0}


class Likelihood:
    """Some of a theory's `rows`, grouped by what the player saw and felt."""

    def __init__(self, theory: Theory, name: str, decisions: pd.DataFrame) -> None:
        self.theory, self.name = theory, name
        ranges = [(trait.default, trait.low, trait.high) for trait in theory.parameters.values()]
        self.default, self.low, self.high = np.array(ranges, float).T
        # With no noise at all, `equilibrium` in hold'em would make a staircase of the likelihood.
        self._floored = np.array(
            [n == "noise" and theory.follows_solver for n in theory.parameters]
        )
        least = np.clip(SMOOTHED / decisions["name"].value_counts().max(), *LEAST_NOISE)
        self.default[self._floored] = self.low[self._floored] = least
        self.span = self.high - self.low
        per_unit = np.array([OFF_DEPTH.get(name, 0) for name in theory.parameters])
        self._off_depth = per_unit * decisions["off_depth"].mean()

        views = views_of(theory.game, theory.rule, decisions)
        strategies, turns = (
            decisions[column].to_numpy(np.int64) for column in ("strategy", "turn")
        )
        keys = np.column_stack([strategies, turns, views.view("i8").reshape(len(views), -1)])
        as_bytes = np.ascontiguousarray(keys).view(f"V{keys[0].nbytes}").ravel()
        _, first, situation = np.unique(as_bytes, return_index=True, return_inverse=True)
        # The strategy is sorted on first, so the views that share one stand together.
        parts = np.split(first, 1 + np.flatnonzero(np.diff(strategies[first])))
        self._parts = [(strategies[part[0]], views[part], turns[part]) for part in parts]
        #: For each decision, its place in a flattened `[view, kind of action]`.
        self.cells = 3 * situation + decisions["kind"].to_numpy()
        allowed = legal_kinds(theory.game, decisions)[first]
        self._slip = (allowed / allowed.sum(axis=1, keepdims=True)).ravel()
        self.size = len(self._slip)
        # A little memory, since a change in slips alone need not consult the rule again.
        self._chosen = functools.lru_cache(maxsize=len(self.span) + 2)(
            lambda *traits: self._consult(np.array([traits]))[0]
        )

    def chances(self, point: Array) -> Array:
        """Return the chance of every cell."""
        return np.asarray((1 - point[-1]) * self._chosen(*point[:-1]) + point[-1] * self._slip)

    def slopes(self, point: Array, free: NDArray[np.bool_]) -> Array:
        """Return `[free parameter, cell]`: the derivatives of `chances`."""
        here, traits = self._chosen(*point[:-1]), np.flatnonzero(free[:-1])
        steps = STEP * self.span[traits]
        steps = np.where(point[traits] + steps <= self.high[traits], steps, -steps)[:, None]
        moved = point[:-1] + steps * np.eye(len(point) - 1)[traits]
        rows = (self._consult(moved) - here) * (1 - point[-1]) / steps if len(traits) else []
        return np.array([*rows, self._slip - here] if free[-1] else rows)

    def chances_at(self, points: Array) -> Array:
        """Return `[point, cell]`."""
        slips = points[:, -1:]
        return np.asarray((1 - slips) * self._consult(points[:, :-1]) + slips * self._slip)

    def reported(self, found: Array) -> Array:
        """Return `[(estimate, low, high), parameter]`, with the least noise taken for none."""
        none = self._floored & np.isclose(found, self.low)
        found = found + np.outer([0, -1, 1], self.blur(found[0]))
        return np.where(none, 0.0, found.clip(self.low, self.high))

    def blur(self, point: Array) -> Array:
        """Return what is added to each side of an interval in hold'em.

        Play that has no noise is blurred by the least, so its biases are known no more closely.
        Stacks that are not the strategy's can also look like a bias.
        """
        least = self.low[self._floored & np.isclose(point, self.low)].sum()
        blurred = np.isin([*self.theory.parameters], ["confidence", "risk_appetite"])
        return np.asarray(blurred * least + self._off_depth)

    def _consult(self, traits: Array) -> Array:
        parts = [self.theory.chances(self.name, traits, *part) for part in self._parts]
        return np.concatenate(parts, axis=1).reshape(len(traits), -1)


class Sample:
    """The log likelihood of some or all of the decisions."""

    def __init__(self, likelihood: Likelihood, chosen: NDArray[np.bool_] | None = None) -> None:
        self.likelihood = likelihood
        cells = likelihood.cells if chosen is None else likelihood.cells[chosen]
        self._cells, self._counts = np.unique(cells, return_counts=True)
        self._visits = np.bincount(cells // 3, minlength=likelihood.cells.max() // 3 + 1).repeat(3)
        #: Every point so far, with its log likelihood.
        self.tried: list[tuple[float, Array]] = []

    def __call__(self, point: Array) -> float:
        value = float((self._counts * np.log(self.likelihood.chances(point)[self._cells])).sum())
        self.tried.append((value, point.copy()))
        return value

    @property
    def best(self) -> tuple[float, Array]:
        return max(self.tried, key=lambda tried: tried[0])

    def score_and_information(self, point: Array, free: NDArray[np.bool_]) -> tuple[Array, Array]:
        """Return the gradient and Fisher's expected information, in the free parameters."""
        chances, slopes = self.likelihood.chances(point), self.likelihood.slopes(point, free)
        score = np.einsum("pc,c", slopes[:, self._cells], self._counts / chances[self._cells])
        weighted = slopes * (self._visits / np.maximum(chances, SLIPS.low / 3))
        return score, np.einsum("pc,qc", weighted, slopes)
