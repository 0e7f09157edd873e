"""Points on which to average likelihoods, by adaptive importance sampling.

Points lie between 0 and 1 on every axis. Each round draws their logits from a mixture of normal
distributions, by a fixed Sobol sequence, so a fit needs no seed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtri

from ....model.measures import Array

DRAWS = 2048  # a round
WIDER = 1.25  # than its target, so that no weight in a tail is large
#: About the standard deviation of the logit, for an exponential distribution against a bound.
WIDEST = 1.2


class Target(NamedTuple):
    """A distribution that needs points, and its claim to a share of them."""

    mean: Array
    covariance: Array
    claim: float


class ImportanceSample:
    """`points`, and the logarithm of the density with which each was drawn, up to a constant."""

    def __init__(self, size: int) -> None:
        self.points, self.log_density = np.zeros((0, size)), np.zeros(0)
        self._logits, self._density = np.zeros((0, size)), np.zeros(0)
        self._sequence = stats.qmc.Sobol(1 + size, scramble=False)
        self._drawn_from: list[tuple[Array, Array, float]] = []

    def grow(self, targets: Sequence[Target]) -> Array:
        """Draw a round of points, and return them."""
        total = sum(target.claim for target in targets)
        added = [(*_in_logits(target), target.claim / total) for target in targets]
        means, roots, shares = map(np.array, zip(*added, strict=True))
        draws = self._sequence.random(DRAWS) + 0.5 / DRAWS**2
        chosen = np.searchsorted(np.cumsum(shares)[:-1], draws[:, 0])
        new = means[chosen] + np.einsum("kij,kj->ki", roots[chosen], ndtri(draws[:, 1:]))

        self._logits = np.vstack([self._logits, new])
        self._density = np.concatenate([self._density, _density(self._drawn_from, new)])
        self._density += _density(added, self._logits)
        self._drawn_from += added
        self.points = expit(self._logits)
        stretch = (np.logaddexp(0, self._logits) + np.logaddexp(0, -self._logits)).sum(axis=1)
        self.log_density = np.log(self._density) + stretch
        return self.points[-DRAWS:]


def _in_logits(target: Target) -> tuple[Array, Array]:
    """Return the mean, and a root of the covariance, by the delta method."""
    spreads = np.sqrt(np.diag(target.covariance))
    margin = np.minimum(spreads / 2, 0.25)
    mean = target.mean.clip(margin, 1 - margin)
    scale = WIDER * np.minimum(1 / (mean * (1 - mean)), WIDEST / spreads)
    return logit(mean), scale[:, None] * np.linalg.cholesky(target.covariance)


def _density(mixture: Sequence[tuple[Array, Array, float]], logits: Array) -> Array:
    total = np.zeros(len(logits))
    for mean, root, share in mixture:
        scores = (logits - mean) @ np.linalg.inv(root).T
        distances = np.minimum(np.einsum("ki,ki->k", scores, scores), 600)
        total += share / np.diag(root).prod() * np.exp(-distances / 2)
    return total
