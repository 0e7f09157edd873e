"""CFR+ (Tammelin, 2014) and best responses on a betting tree, with a vector of bands a node.

Arrays are `[node, band]`. A policy's row is the chance of the action that leads to that node. A
reach is the chance that one seat's own cards and choices lead there, and a value is what the other
seat then wins with each band, weighted by that reach.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel
from ...agents.strategy import DECISION, FOLDED, SHOWDOWN
from .bands import Array, Chances

LAST_STREET = 3
# Where a seat never gets to, its average policy is still that of its iterations.
_FLOOR = np.float32(1e-9)
_ZERO = np.float32(0)


def cfr_plus(nodes: NDArray[Any], chances: Chances, iterations: Iterable[int]) -> Array:
    """Return the average policy of both seats. Iteration t, from 1, has the weight t²."""
    shape = len(nodes), len(chances.start)
    policy, regret, average, reach, value = np.zeros((5, *shape), np.float32)
    room = np.zeros(shape[1], np.float32)
    normalise(nodes, regret, policy, room)
    for t in iterations:
        for seat in range(2):
            _reach(nodes, chances, 1 - seat, policy, np.float32(t * t), average, reach, room)
            _values(nodes, chances, seat, False, reach, policy, regret, value, room)
    normalise(nodes, average, policy, room)
    return np.asarray(policy)


def best_value(nodes: NDArray[Any], chances: Chances, policy: Array, seat: int) -> float:
    """Return the most that a seat can win from the other's policy, within the banded game."""
    reach, unused = np.zeros((2, *policy.shape), np.float32)
    _reach(nodes, chances, 1 - seat, policy, _ZERO, unused, reach, unused[0].copy())
    return float(best_response(nodes, chances, seat, reach)[1][0] @ chances.start)


def best_response(
    nodes: NDArray[Any], chances: Chances, seat: int, reach: Array
) -> tuple[Array, Array]:
    """Return a seat's pure policy and its values, given the other's reach."""
    policy, value = np.zeros((2, *reach.shape), np.float32)
    _values(nodes, chances, seat, True, reach, policy, policy, value, value[0].copy())
    return policy, value


@kernel
def _reach(
    nodes: NDArray[Any],
    chances: Chances,
    seat: int,
    policy: Array,
    weight: np.float32,
    average: Array,
    reach: Array,
    room: Array,
) -> None:
    """Fill in a seat's reach, and add its policy to the average."""
    bands = len(room)
    for band in range(bands):
        reach[0, band] = chances.start[band]
    for index in range(len(nodes)):
        node, here = nodes[index], reach[index]
        for child in range(node.first, node.first + node.children):
            there, chance, total = reach[child], policy[child], average[child]
            if node.seat == seat:
                for band in range(bands):
                    there[band] = here[band] * chance[band]
                for band in range(bands):
                    total[band] += weight * (here[band] + _FLOOR) * chance[band]
            else:
                for band in range(bands):
                    there[band] = here[band]
            if nodes[child].street != node.street:
                move(there, chances.onward[node.street], room)


@kernel
def move(vector: Array, matrix: Array, room: Array) -> None:
    """Replace a vector by `vector @ matrix`."""
    _product(vector, matrix, room)
    for band in range(len(room)):
        vector[band] = room[band]


@inlined
def _product(vector: Array, matrix: Array, result: Array) -> None:
    for band in range(len(result)):
        result[band] = 0
    for row in range(len(vector)):
        weight = vector[row]
        if weight != 0:
            entries = matrix[row]
            for band in range(len(result)):
                result[band] += weight * entries[band]


@kernel
def _values(
    nodes: NDArray[Any],
    chances: Chances,
    seat: int,
    best: bool,
    reach: Array,
    policy: Array,
    regret: Array,
    value: Array,
    room: Array,
) -> None:
    """Fill in a seat's values, and move its policy: to the `best`, or else by regret matching."""
    bands = len(room)
    for index in range(len(nodes) - 1, -1, -1):
        node, here = nodes[index], value[index]
        if node.kind != DECISION:
            _ending(node, chances, seat, reach[index], here)
            continue
        children = range(node.first, node.first + node.children)
        for child in children:
            if nodes[child].street != node.street:
                move(value[child], chances.backward[node.street], room)
        if node.seat == seat and best:
            _choose(nodes, node, value, policy, here)
            continue
        for band in range(bands):
            here[band] = 0
        for child in children:
            there, chance = value[child], policy[child]
            if node.seat == seat:
                for band in range(bands):
                    here[band] += chance[band] * there[band]
            else:
                for band in range(bands):
                    here[band] += there[band]
        if node.seat == seat:
            for child in children:
                there, missed = value[child], regret[child]
                for band in range(bands):
                    missed[band] = max(missed[band] + there[band] - here[band], _ZERO)
            _in_proportion(node, regret, policy, room)


@inlined
def _ending(node: Record, chances: Chances, seat: int, reach: Array, value: Array) -> None:
    stake, independent = node.stake, len(chances.together) == 0
    if node.kind == FOLDED and node.seat == seat:
        stake = -stake
    if independent and (node.kind == FOLDED or node.street == LAST_STREET):
        below = _ZERO  # The same as the products further down, without their quadratic cost.
        for band in range(len(value)):
            value[band] = below + below + reach[band]
            below += reach[band]
        for band in range(len(value)):
            value[band] = below if node.kind == FOLDED else value[band] - below
    else:
        matrix = chances.together if node.kind == FOLDED else chances.showdown
        _product(reach, matrix[node.street], value)
    for band in range(len(value)):
        value[band] *= stake if node.kind == FOLDED or node.kind == SHOWDOWN else _ZERO


@inlined
def _choose(nodes: NDArray[Any], node: Record, value: Array, policy: Array, best: Array) -> None:
    """Take the best child for each band. A tie goes to a check or call."""
    call = node.first + (nodes[node.first].share < 0)
    for band in range(len(best)):
        chosen = call
        for child in range(node.first, node.first + node.children):
            if value[child, band] > value[chosen, band]:
                chosen = child
        policy[chosen, band], best[band] = 1, value[chosen, band]


@kernel
def normalise(nodes: NDArray[Any], weights: Array, policy: Array, room: Array) -> None:
    """Fill in the policy that is in proportion to some weights, or even where they are all 0."""
    for index in range(len(nodes)):
        _in_proportion(nodes[index], weights, policy, room)


@inlined
def _in_proportion(node: Record, weights: Array, policy: Array, total: Array) -> None:
    children, tiny = range(node.first, node.first + node.children), np.float32(1e-30)
    for band in range(len(total)):
        total[band] = 0
    for child in children:
        weight = weights[child]
        for band in range(len(total)):
            total[band] += weight[band] + tiny
    for child in children:
        weight, chance = weights[child], policy[child]
        for band in range(len(total)):
            share = (weight[band] + tiny) / total[band]
            chance[band] = share if share > _FLOOR else _ZERO
