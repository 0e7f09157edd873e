"""How likely one player's decisions are, as a function of traits and slips.

A point holds the rule's traits in its own order, and then the share of slips. A slip is a choice
at even odds among the legal kinds of action: fold, check or call, and raise.
"""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.player import Player, Traits
from ...agents.rule import Rule
from ...agents.rules import RULES
from ...agents.traits import Trait
from ...agents.view import VIEW
from ...model.engine.lineup import Lineup
from ...model.games.holdem import NO_LIMIT
from ...model.measures import Array
from ...model.settings.play import MAX_STACK
from ...runs.histories.reading import ACTIONS, AMOUNTS

#: Never quite 0, so that no action is impossible.
SLIPS = Trait(default=1e-6, low=1e-6, high=1.0)
STEP = 1e-5  # of a finite difference, as a share of a range


class Likelihood:
    """Decisions grouped by what the player saw, with a record of every point tried."""

    def __init__(self, rule: Rule, name: str, decisions: pd.DataFrame) -> None:
        self.rule, self.name = rule, name
        self.parameters = {**rule.traits, "slips": SLIPS}
        ranges = [(trait.default, trait.low, trait.high) for trait in self.parameters.values()]
        self.default, self.low, self.high = np.array(ranges, float).T
        self.span = self.high - self.low

        views = _views(rule, decisions)
        as_bytes = views.view(f"V{VIEW.itemsize}")
        _, first, situation = np.unique(as_bytes, return_index=True, return_inverse=True)
        self._views = views[first]
        #: For each decision, its place in a flattened `[view, kind of action]`.
        self.cells = 3 * situation + pd.Index(ACTIONS).get_indexer(decisions["action"])
        allowed = np.ones((len(first), 3))
        allowed[:, 0], allowed[:, 2] = self._views["to_call"] > 0, self._views["max_raise"] > 0
        self._slip = (allowed / allowed.sum(axis=1, keepdims=True)).ravel()
        # A little memory, since a change in slips alone need not consult the rule again.
        self._chosen = functools.lru_cache(maxsize=len(ranges) + 2)(self._consult)

    def chances(self, point: Array) -> Array:
        """Return the chance of every cell."""
        return np.asarray((1 - point[-1]) * self._chosen(*point[:-1]) + point[-1] * self._slip)

    def slopes(self, point: Array, free: NDArray[np.bool_]) -> Array:
        """Return `[free parameter, cell]`: the derivatives of `chances`."""
        here, rows = self._chosen(*point[:-1]), []
        for index in np.flatnonzero(free[:-1]):
            step = STEP * self.span[index]
            step *= 1 if point[index] + step <= self.high[index] else -1
            moved = point[:-1].copy()
            moved[index] += step
            rows.append((self._chosen(*moved) - here) * ((1 - point[-1]) / step))
        return np.array([*rows, self._slip - here] if free[-1] else rows)

    def _consult(self, *values: float) -> Array:
        traits = Traits(zip(self.rule.traits, map(float, values), strict=True))
        # If the rule fails, the error should say at which traits.
        tried = ", ".join(f"{trait}={value:.4g}" for trait, value in traits.items())
        player = Player(f"{self.name} ({tried})", self.rule, traits)
        return Lineup(NO_LIMIT, [player]).chances(self._views).ravel()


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


def _views(rule: Rule, decisions: pd.DataFrame) -> NDArray[np.void]:
    """Return the nearest situations in the simulated game, whose chip is half a big blind.

    Rules round to whole chips. Counting in cents would give traits another meaning at each stake.
    """
    views = np.zeros(len(decisions), VIEW)
    views["unit"], views["information"] = NO_LIMIT.big_blind, -1
    for name in ("strength", "potential", "pressure", "street", "seat"):
        views[name] = decisions[name]
    for name in AMOUNTS:
        chips = NO_LIMIT.big_blind * decisions[name].to_numpy()
        views[name] = np.where(chips > 0, np.maximum(np.rint(chips), 1), 0)
    views["max_raise"] = np.clip(
        NO_LIMIT.big_blind * MAX_STACK, views["min_raise"], views["max_raise"]
    )
    if rule is RULES["truncnorm"]:  # Whether it raises hangs only on the minimum.
        views["max_raise"] = views["min_raise"]
    return views
