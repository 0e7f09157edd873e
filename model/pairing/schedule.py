"""The built-in pairings: everyone, one opponent at random, or neighbours on a network."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...agents.errors import InputError
from ..engine.rng import Stream, generator

PAIRINGS = ("round-robin", "random", "network")

#: Rows of two indices into a list of agents.
Pairs = NDArray[np.int64]
Places = NDArray[np.int64]


class Schedule:
    """Pairs the agents who are there. An agent's place counts those made before it, from 0."""

    def __init__(
        self, kind: str, seed: int, replicate: int, size: int, links: Pairs | None
    ) -> None:
        self.kind, self.seed, self.replicate = kind, seed, replicate
        #: The network, between the places of the `size` agents that the run began with.
        self.links, self.size = links, size
        self._present = _Present(np.arange(size), links)

    def pairs(self, round: int, places: Places) -> Pairs:
        """Return a round's pairs among the agents at `places`, which are in ascending order."""
        if self.kind == "random":
            rng = generator(self.seed, Stream.PAIRING, self.replicate, round)
            return rng.permutation(len(places))[: len(places) // 2 * 2].reshape(-1, 2)
        if self.links is not None and places.max(initial=0) >= self.size:
            raise InputError(
                "An agent was added, and the network has no place for it. Define `pair` to say "
                "whom it meets, or use another pairing."
            )
        return self._among(places).pairs

    def neighbours(self, places: Places) -> csr_array | None:
        """Return a matrix whose row i lists agent i's neighbours, or None without a network."""
        return None if self.links is None else self._among(places).neighbours

    def _among(self, places: Places) -> "_Present":
        if not np.array_equal(places, self._present.places):
            self._present = _Present(places.copy(), self.links)
        return self._present


class _Present:
    """What stays the same until an agent comes or goes."""

    def __init__(self, places: Places, links: Pairs | None) -> None:
        self.places, self.links = places, links

    @functools.cached_property
    def pairs(self) -> Pairs:
        if self.links is None:
            return np.transpose(np.triu_indices(len(self.places), 1))
        whole = self.links[np.isin(self.links, self.places).all(axis=1)]
        return np.searchsorted(self.places, whole)

    @functools.cached_property
    def neighbours(self) -> csr_array:
        ends, size = np.concatenate([self.pairs, self.pairs[:, ::-1]]), len(self.places)
        return csr_array((np.ones(len(ends), bool), tuple(ends.T)), shape=(size, size))
