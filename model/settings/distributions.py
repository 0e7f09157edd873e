"""The distributions from which a population's traits are drawn."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ...agents.errors import InputError, log, shown, unknown
from ...agents.traits import Trait
from .keys import Number, Section


class Normal(Section):
    mean: Number | None = None  # the trait's default
    sd: Number = Field(default=0.1, ge=0, le=1000)


class Uniform(Section):
    low: Number | None = None  # the ends of the trait's range
    high: Number | None = None


DISTRIBUTIONS: dict[str, type[Section]] = {"normal": Normal, "uniform": Uniform}


class Distribution:
    """A constant, a normal or a uniform distribution, truncated to a trait's range."""

    def __init__(self, name: str, trait: Trait, given: Any) -> None:
        key = f"population.{name}"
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
