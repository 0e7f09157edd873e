"""Where to draw the players of a network."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from ...model import PokerModel
from ...model.networks import lattice_shape

MAX_SPRING = 499  # players. A larger network would take seconds to lay out, and gets a ring.


def is_grid(model: PokerModel) -> bool:
    network = model.settings.cast.network
    return network.file is None and network.kind == "lattice" and network.degree > 2


def positions(model: PokerModel) -> NDArray[np.float64]:
    """Return `[agent, (x, y)]`, the same for the same network."""
    size = len(model.field)
    if is_grid(model):
        return np.column_stack(np.divmod(np.arange(size), lattice_shape(size)[1])[::-1]) * 1.0
    graph = nx.empty_graph(size)
    graph.add_edges_from([] if model.links is None else model.links.tolist())
    places = nx.circular_layout(graph)
    if size <= MAX_SPRING:
        places = nx.kamada_kawai_layout(graph, pos=places) if nx.is_connected(graph) else places
    return np.array([places[agent] for agent in range(size)])
