"""The distributions from which a population's traits are drawn, alone and together."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ...agents.errors import InputError, log, shown, unknown
from ...agents.traits import Trait, parse_number
from .keys import Keys, Number


class Normal(Keys):
    mean: Number | None = None  # the trait's default
    sd: Number = Field(default=0.1, ge=0, le=1000)


class Uniform(Keys):
    low: Number | None = None  # the ends of the trait's range
    high: Number | None = None


DISTRIBUTIONS: dict[str, type[Keys]] = {"normal": Normal, "uniform": Uniform}
_EXAMPLE = '{ "confidence,risk_appetite" = 0.5 }'


class Distribution:
    """A constant, a normal or a uniform distribution, truncated to a trait's range."""

    def __init__(self, name: str, trait: Trait, given: Any, section: str = "population") -> None:
        key = f"{section}.{name}"
        self.low, self.high, self.mean, self.sd = trait.low, trait.high, 0.0, 0.0
        if isinstance(given, list):
            raise InputError(
                f"{key} = {shown(given)} should be a number or a distribution, such as "
                '{ distribution = "uniform", low = 0, high = 0.4 }. A list belongs in [grid].'
            )
        if not isinstance(given, Mapping):
            self.low = self.high = trait.checked(name, given)
            return
        keys = dict(given)
        kind = keys.pop("distribution", "uniform" if {"low", "high"} & set(keys) else "normal")
        if not isinstance(kind, str) or kind not in DISTRIBUTIONS:
            raise unknown(f"distribution for {key}:", kind, DISTRIBUTIONS)
        shape = DISTRIBUTIONS[kind].checked(keys, f"{key}.")
        if isinstance(shape, Normal):
            self.mean = trait.default if shape.mean is None else trait.checked(name, shape.mean)
            self.sd = shape.sd
            if not self.sd:
                self.low = self.high = self.mean
        elif isinstance(shape, Uniform):
            low = trait.low if shape.low is None else shape.low
            high = trait.high if shape.high is None else shape.high
            self.low, self.high = max(low, trait.low), min(high, trait.high)
            if self.low > self.high:
                raise InputError(
                    f"{key}: low = {low:g} and high = {high:g} must be in order, "
                    f"and overlap the trait's range of {trait.low:g} to {trait.high:g}."
                )
            if (low, high) != (self.low, self.high):
                log.warning("%s is truncated to its range: %g to %g.", key, self.low, self.high)

    @property
    def varies(self) -> bool:
        return self.low < self.high

    def quantiles(self, draws: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the values for uniform draws. Cells of a sweep share the draws."""
        if not self.sd:
            return self.low + draws * (self.high - self.low)
        from scipy.special import ndtr, ndtri

        below, above = ndtr((np.array([self.low, self.high]) - self.mean) / self.sd)
        values = self.mean + self.sd * ndtri(below + draws * (above - below))
        return np.asarray(np.clip(values, self.low, self.high))


class Copula:
    """Correlations between traits, as in `{"confidence,risk_appetite": 0.5}`.

    They are those of the traits' normal scores, so each trait keeps its own distribution.
    """

    def __init__(self, given: Any, distributions: Mapping[str, Distribution]) -> None:
        if not isinstance(given, Mapping):
            raise InputError(f"{shown(given)} should be a table such as {_EXAMPLE}.")
        pairs: dict[frozenset[str], float] = {}
        for key, value in given.items():
            pair = frozenset(part.strip() for part in str(key).split(","))
            if len(pair) != 2 or pair in pairs:
                raise InputError(f"{shown(key)} must name two traits, once, as in {_EXAMPLE}.")
            for trait in sorted(pair):
                if trait not in distributions:
                    raise unknown("trait", trait, distributions)
                if not distributions[trait].varies:
                    log.warning("%s is a constant, so its correlation has no effect.", trait)
            pairs[pair] = parse_number(key, value)
            if abs(pairs[pair]) > 1:
                raise InputError(f"{key} = {shown(value)} must be from -1 to 1.")
        self.traits = [trait for trait in distributions if any(trait in pair for pair in pairs)]
        matrix = np.eye(len(self.traits))
        for pair, value in pairs.items():
            first, second = map(self.traits.index, pair)
            matrix[first, second] = matrix[second, first] = value
        variances, axes = np.linalg.eigh(matrix)
        if (variances < -1e-9).any():
            raise InputError(
                f"no traits can have these correlations among {', '.join(self.traits)}: their "
                "matrix is not positive semi-definite. A pair that is left out counts as 0."
            )
        self._root = axes * np.sqrt(variances.clip(0)) @ axes.T

    def joined(self, draws: dict[str, NDArray[np.float64]]) -> dict[str, NDArray[np.float64]]:
        """Return uniform draws with these correlations, from independent ones."""
        if not self.traits:
            return draws
        from scipy.special import ndtr, ndtri

        scores = self._root @ ndtri([draws[trait] for trait in self.traits])
        return draws | dict(zip(self.traits, ndtr(scores), strict=True))
