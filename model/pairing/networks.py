"""Networks on which players meet only their neighbours. Nodes are numbered from 0."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...agents.errors import InputError

if TYPE_CHECKING:  # Each network imports it, so that only those who use one wait for it.
    import networkx as nx


def lattice_shape(size: int) -> tuple[int, int]:
    """Return the rows and columns of the squarest grid with `size` places."""
    rows = max(rows for rows in range(1, math.isqrt(size) + 1) if size % rows == 0)
    return rows, size // rows


def lattice(size: int, degree: int, rewiring: float, seed: int) -> nx.Graph:
    """A ring (degree 2), or a grid that wraps round, without (4) or with (8) its diagonals."""
    import networkx as nx

    if degree == 2:
        return nx.cycle_graph(size)
    product = nx.cartesian_product if degree == 4 else nx.strong_product
    grid = product(*map(nx.cycle_graph, lattice_shape(size)))
    return nx.convert_node_labels_to_integers(grid, ordering="sorted")


def small_world(size: int, degree: int, rewiring: float, seed: int) -> nx.Graph:
    """Watts and Strogatz's ring, each link rewired with a chance of `rewiring`."""
    import networkx as nx

    return nx.watts_strogatz_graph(size, degree, rewiring, seed)


def scale_free(size: int, degree: int, rewiring: float, seed: int) -> nx.Graph:
    """Barabási and Albert's preferential attachment, with a mean degree near `degree`."""
    import networkx as nx

    return nx.barabasi_albert_graph(size, degree // 2, seed)


NETWORKS: dict[str, Callable[[int, int, float, int], nx.Graph]] = {
    "lattice": lattice,
    "small-world": small_world,
    "scale-free": scale_free,
}


def check_network(kind: str, size: int, degree: int) -> None:
    """Refuse a network that cannot have the degree asked for."""
    if degree % 2 or degree >= size:
        raise InputError(f"network.degree = {degree} must be even, and below the {size} players.")
    if kind == "lattice" and degree not in (2, 4, 8):
        raise InputError(f"network.degree = {degree} must be 2, 4 or 8 for a lattice.")
    if kind == "lattice" and degree > 2 and lattice_shape(size)[0] < 3:
        raise InputError(
            f"{size} players do not fill a lattice of at least 3 by 3. "
            f"Use {max(round(math.sqrt(size)), 3) ** 2} players, or network.degree = 2 for a ring."
        )
