"""Where to draw the players of a network."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from ...model import PokerModel
from ...model.pairing.networks import lattice_shape

# The most players that each layout places in about a second. Beyond both, they stand in a ring.
MAX_KAMADA_KAWAI = 100
MAX_SPRING = 499


def is_grid(model: PokerModel) -> bool:
    network = model.settings.used_network
    return network.file is None and network.kind == "lattice" and network.degree > 2


def positions(model: PokerModel) -> NDArray[np.float64]:
    """Return `[place, (x, y)]`, the same for the same network."""
    size = model.schedule.size
    if is_grid(model):
        rows, columns = np.divmod(np.arange(size), lattice_shape(size)[1])
        return np.column_stack([columns, rows]).astype(float)
    graph = nx.empty_graph(size)
    graph.add_edges_from([] if model.schedule.links is None else model.schedule.links.tolist())
    places = nx.circular_layout(graph)
    if size <= MAX_KAMADA_KAWAI and nx.is_connected(graph):
        places = nx.kamada_kawai_layout(graph, pos=places)
    elif size <= MAX_SPRING:
        places = nx.spring_layout(graph, pos=places, seed=0)
    return np.array([places[agent] for agent in range(size)])
