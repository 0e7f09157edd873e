"""Points on which to average likelihoods, by adaptive importance sampling.

Each round draws from a mixture of normal distributions, and keeps the points that lie between 0
and 1 on every axis. They come from a fixed Sobol sequence, so a fit needs no seed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import ndtri

from ...model.measures import Array

DRAWS = 4096  # a round
WIDER = 1.3  # than its target, so that no weight in a tail is large


class Target(NamedTuple):
    """A normal distribution that needs points, and its claim to a share of them."""

    mean: Array
    covariance: Array
    claim: float


class Cloud:
    """`points`, and the logarithm of the density with which each was drawn, up to a constant."""

    def __init__(self, size: int) -> None:
        self.points, self.log_density = np.zeros((0, size)), np.zeros(0)
        self._sequence = stats.qmc.Sobol(1 + size, scramble=False)
        self._drawn_from: list[Target] = []

    def grow(self, targets: Sequence[Target]) -> Array:
        """Draw a round of points, and return them."""
        means, covariances, claims = map(np.array, zip(*targets, strict=True))
        shares, covariances = claims / claims.sum(), WIDER**2 * covariances
        draws = self._sequence.random(DRAWS) + 2.0**-31
        chosen = np.searchsorted(np.cumsum(shares)[:-1], draws[:, 0])
        roots = np.linalg.cholesky(covariances)[chosen]
        new = means[chosen] + np.einsum("kij,kj->ki", roots, ndtri(draws[:, 1:]))
        new = new[((new > 0) & (new < 1)).all(axis=1)]

        added = [Target(*parts) for parts in zip(means, covariances, shares, strict=True)]
        earlier = np.concatenate([self.log_density, _log_density(self._drawn_from, new)])
        self.points = np.vstack([self.points, new])
        self.log_density = np.logaddexp(earlier, _log_density(added, self.points))
        self._drawn_from += added
        return np.asarray(new)


def _log_density(mixture: Sequence[Target], points: Array) -> Array:
    total = np.zeros(len(points))
    for mean, covariance, share in mixture:
        root = np.linalg.cholesky(covariance)
        scores = (points - mean) @ np.linalg.inv(root).T
        distances = np.minimum(np.einsum("ki,ki->k", scores, scores), 600)
        total += share / np.diag(root).prod() * np.exp(-distances / 2)
    with np.errstate(divide="ignore"):
        return np.log(total)
