"""A game's betting as a tree with a few sizes of raise, found by walking its own steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel
from ...agents.strategy import DECISION, FOLDED, NEARLY_ALL, NODE, SHOWDOWN
from ...agents.view import CALL, FOLD
from ..engine.choice import new_view
from ..games.betting import FOLDED as HAS_FOLDED
from ..games.betting import MAX_STREETS, PLAYING, STATE, apply, legal, start, view
from ..games.game import Game

MAX_SIZES = MAX_RAISES = 4
FULL = -1  # in place of a count of nodes

#: For a street's first raise, its second and so on, the sizes in pots. The largest raise is added.
Sizes = Sequence[Sequence[float]]


def menu_of(before_flop: Sizes, after: Sizes) -> NDArray[np.float64]:
    """Return `[street, raises so far, sizes]`, filled up with zeros."""
    menu = np.zeros((MAX_STREETS, MAX_RAISES + 1, MAX_SIZES))
    for street in range(MAX_STREETS):
        for raises, sizes in enumerate(after if street else before_flop):
            menu[street, raises, : len(sizes)] = sizes
    return menu


def betting_tree(game: Game, menu: NDArray[np.float64], most: int) -> NDArray[Any] | None:
    """Return the nodes, parents first, or None if there would be over `most`."""
    nodes = np.zeros(most, NODE)
    count = _grow(game.record, menu, nodes, np.zeros(most, STATE))
    return None if count == FULL else nodes[:count]


@kernel
def _grow(game: Record, menu: NDArray[Any], nodes: NDArray[Any], states: NDArray[Any]) -> int:
    seen, count = new_view(), 1
    start(game, states[0])
    describe(game, states[0], nodes[0])
    for node in range(len(nodes)):
        if node == count:
            break
        if count + MAX_SIZES + 3 > len(nodes):
            return FULL
        if nodes[node].kind == DECISION:
            state = states[node]
            view(game, state, seen)
            sizes = menu[state.street, min(state.raises, MAX_RAISES)]
            count = add_choices(game, seen, sizes, nodes, states, node, count)
    return count


@kernel
def add_choices(
    game: Record,
    seen: Record,
    sizes: NDArray[Any],
    nodes: NDArray[Any],
    states: NDArray[Any],
    node: int,
    count: int,
) -> int:
    """Give a node its children, from `count` on, and return the new count."""
    if seen.to_call > 0:
        count = add_child(game, seen, FOLD, nodes, states, node, count)
    count = add_child(game, seen, CALL, nodes, states, node, count)
    previous = CALL
    for size in sizes:
        chips = legal(game, seen, max(int(size * (seen.pot + seen.to_call) + 0.5), 1))
        if size and previous < chips <= NEARLY_ALL * seen.max_raise:
            count, previous = add_child(game, seen, chips, nodes, states, node, count), chips
    if seen.max_raise > 0:
        count = add_child(game, seen, seen.max_raise, nodes, states, node, count)
    return count


@kernel
def add_child(
    game: Record,
    seen: Record,
    action: int,
    nodes: NDArray[Any],
    states: NDArray[Any],
    node: int,
    child: int,
) -> int:
    if not nodes[node].children:
        nodes[node].first = child
    nodes[node].children += 1
    copy_record(states[child], states[node])
    apply(game, states[child], action)
    describe(game, states[child], nodes[child])
    nodes[child].share = action / (seen.pot + seen.to_call) if action > CALL else action
    nodes[child].most = CALL < action == seen.max_raise
    return child + 1


@inlined
def describe(game: Record, state: Record, node: Record) -> None:
    ended = FOLDED if state.status == HAS_FOLDED else SHOWDOWN
    node.kind = DECISION if state.status == PLAYING else ended
    node.seat, node.street = state.seat, state.street
    node.stake = min(state.put[0], state.put[1]) / game.big_blind
