"""What an update rule is given, and what it decides."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Agents = NDArray[np.int64]


class Replacement(NamedTuple):
    """Agent `replaced[k]` goes on with an offspring of agent `parents[k]`'s player."""

    replaced: Agents
    parents: Agents
    fresh_bankroll: bool


@dataclass(frozen=True)
class Generation:
    """The agents after a round. One that sat the round out has a `profit` of 0."""

    profit: NDArray[np.float64]
    bankroll: NDArray[np.float64]
    neighbours: csr_array | None  # None where everyone can meet everyone
    selection: float

    @property
    def size(self) -> int:
        return len(self.profit)

    def contacts(self, agents: Agents, rng: np.random.Generator) -> Agents:
        """Return a random neighbour of each agent, or any other agent without a network.

        An agent with no neighbours gets itself.
        """
        draws = rng.random(len(agents))
        if self.neighbours is None:
            return (agents + 1 + (draws * (self.size - 1)).astype(np.int64)) % self.size
        starts, ends = self.neighbours.indptr[agents], self.neighbours.indptr[agents + 1]
        places = starts + (draws * (ends - starts)).astype(np.int64)
        return np.where(ends > starts, self.neighbours.indices.take(places, mode="clip"), agents)
