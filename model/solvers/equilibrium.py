"""The value of a small game, and its equilibrium of least norm.

The sequence-form linear program of Koller, Megiddo and von Stengel: with plans x and y bound by
Ex = e and Fy = f, a seat with payoffs A maximises f'q over x >= 0 and q, where F'q <= A'x.
Many plans may attain the value, so a quadratic program then takes the shortest, which is unique.
"""

import functools
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.rules.equilibrium import STATE_ROW
from ..games.game import Game
from .tree import Tree, kind_of, tree_of

# What the solvers may leave over of a constraint that holds exactly.
SLACK = 1e-7


@functools.cache
def equilibrium(game: Game) -> tuple[float, NDArray[np.float64]]:
    """Return the first player's value and the `nash` policy.

    At a state that its own earlier play never reaches, the policy is even over the actions.
    """
    tree = tree_of(game)
    value, first = _shortest_optimal_plan(tree, 0)
    plans = first, _shortest_optimal_plan(tree, 1)[1]
    policy = np.zeros((len(tree.states), 3))
    for index, state in enumerate(tree.states):
        weights = plans[state.seat][list(state.sequences.values())]
        weights = weights if weights.any() else np.ones(len(weights))
        policy[index, [kind_of(action) for action in state.sequences]] = weights / weights.sum()
    return value, policy


@functools.cache
def state_rows(game: Game) -> NDArray[Any]:
    """Return the `nash` policy as a player of the `equilibrium` rule carries it."""
    states, policy = tree_of(game).states, equilibrium(game)[1]
    rows, alike = np.zeros(len(states), STATE_ROW), defaultdict(list)
    for index in sorted(range(len(states)), key=lambda index: states[index].seen["strength"]):
        state = states[index]
        alike[state.seat, state.label.removeprefix(state.card)].append(index)
    for indices in alike.values():
        copies = [game.suits - (states[index].card == states[index].board) for index in indices]
        edges = np.cumsum([0, *copies]) / sum(copies)
        rows["low"][indices], rows["high"][indices] = edges[:-1], edges[1:]
        rows["cards"][indices], rows["tops"][indices, : len(indices)] = len(indices), edges[1:]
        rows["policy"][indices, : len(indices)] = policy[indices]
    rows["information"] = tree_of(game).views["information"]
    return np.sort(rows, order="information")


def _flow(tree: Tree, seat: int) -> NDArray[np.float64]:
    """Return E: the empty sequence has weight 1, and each state's actions share their parent's."""
    states = [state for state in tree.states if state.seat == seat]
    flow = np.zeros((1 + len(states), tree.sizes[seat]))
    flow[0, 0] = 1
    for row, state in enumerate(states, 1):
        flow[row, state.parent] = -1
        flow[row, list(state.sequences.values())] = 1
    return flow


def _shortest_optimal_plan(tree: Tree, seat: int) -> tuple[float, NDArray[np.float64]]:
    from scipy.optimize import linprog

    own, other = _flow(tree, seat), _flow(tree, 1 - seat)
    size, duals = own.shape[1], len(other)
    # In chips summed over deals, which keeps the coefficients near 1.
    scale = 1 / np.abs(tree.payoffs[tree.payoffs != 0]).min()
    payoffs = scale * (-tree.payoffs.T if seat else tree.payoffs)
    at_most = np.hstack([-payoffs.T, other.T])
    equal, targets = np.hstack([own, np.zeros((len(own), duals))]), np.eye(len(own))[0]
    guarantee = np.eye(size + duals)[size]
    bounds = [(0, None)] * size + [(None, None)] * duals
    best = linprog(-guarantee, at_most, np.zeros(len(at_most)), equal, targets, bounds, "highs")
    if not best.success:
        raise RuntimeError(f"The linear program for {tree.game.name} failed: {best.message}")

    equal, targets = np.vstack([equal, guarantee]), np.append(targets, -best.fun)
    at_most = np.vstack([at_most, -np.eye(size + duals)[:size]])
    point = _refined(
        _least_norm(at_most[:-size], equal, targets, size), at_most, equal, targets, size
    )
    return float(-best.fun / scale), np.where(point[:size] < SLACK, 0.0, point[:size])


def _least_norm(
    at_most: NDArray[Any], equal: NDArray[Any], targets: NDArray[Any], size: int
) -> NDArray[np.float64]:
    """Minimise the norm of the first `size` variables, which are not negative."""
    import highspy
    from scipy.sparse import csc_array

    matrix = csc_array(np.vstack([at_most, equal]))
    rows, columns = matrix.shape
    model = highspy.HighsModel()
    program, hessian = model.lp_, model.hessian_
    program.num_row_, program.num_col_ = rows, columns
    program.col_cost_ = np.zeros(columns)
    program.col_lower_ = np.where(np.arange(columns) < size, 0, -np.inf)
    program.col_upper_ = np.full(columns, np.inf)
    program.row_lower_ = np.append(np.full(len(at_most), -np.inf), targets)
    program.row_upper_ = np.append(np.zeros(len(at_most)), targets)
    program.a_matrix_.start_, program.a_matrix_.index_ = matrix.indptr, matrix.indices
    program.a_matrix_.value_ = matrix.data
    hessian.dim_, hessian.start_ = columns, np.minimum(np.arange(columns + 1), size)
    hessian.index_, hessian.value_ = np.arange(size), np.ones(size)
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("qp_regularization_value", 1e-12)
    solver.passModel(model)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise RuntimeError(f"The quadratic program failed: {solver.getModelStatus()}")
    return np.array(solver.getSolution().col_value)


def _refined(
    point: NDArray[Any],
    at_most: NDArray[Any],
    equal: NDArray[Any],
    targets: NDArray[Any],
    size: int,
) -> NDArray[np.float64]:
    """Solve again with the binding constraints as equations, to remove the solver's tolerances."""
    from scipy.linalg import lstsq, null_space

    binding = at_most[at_most @ point > -SLACK]
    system, wanted = np.vstack([equal, binding]), np.append(targets, np.zeros(len(binding)))
    exact = point + lstsq(system, wanted - system @ point, cond=1e-10)[0]
    free = null_space(system, rcond=1e-10)
    # Directions that move only the dual variables leave the norm alone.
    directions, lengths, weights = np.linalg.svd(free[:size], full_matrices=False)
    moving = lengths > SLACK
    exact -= free @ weights[moving].T @ (directions[:, moving].T @ exact[:size] / lengths[moving])
    if (at_most @ exact).max() > SLACK or np.abs(system @ exact - wanted).max() > SLACK:
        raise RuntimeError("The equilibrium could not be refined.")
    return np.asarray(exact)
