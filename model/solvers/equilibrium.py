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

from ...agents.policy_rows import NO_ROW, STATE_ROW
from ...agents.view import kind_of
from ..games.game import Game
from .tree import Tree, tree_of

#: What the solvers may leave over of a number that is 0.
ROUNDING = 1e-9
#: A constraint that the quadratic program leaves closer than this is taken to bind.
SLACK = 1e-6


@functools.lru_cache(maxsize=256)
def equilibrium(game: Game) -> tuple[float, NDArray[np.float64]]:
    """Return the first player's value and the `nash` policy.

    At a state that its own earlier play never reaches, the policy is even over the actions.
    """
    tree = tree_of(game)
    plans = [_shortest_optimal_plan(tree, seat) for seat in range(2)]
    policy = np.zeros((len(tree.states), 3))
    for index, state in enumerate(tree.states):
        weights = plans[state.seat][list(state.sequences.values())]
        weights = weights if weights.any() else np.ones(len(weights))
        policy[index, [kind_of(action) for action in state.sequences]] = weights / weights.sum()
    return float(plans[0] @ tree.payoffs @ plans[1]), policy


def table_rows(tree: Tree, policy: NDArray[np.float64]) -> NDArray[Any]:
    """Return a policy as a player carries it who never takes its card for another."""
    rows = np.zeros(len(policy), STATE_ROW)
    rows["information"], rows["policy"] = tree.numbers, policy[tree.by_number]
    rows["high"], rows["weakest"], rows["stronger"] = 1, np.arange(len(rows)), NO_ROW
    return rows


@functools.lru_cache(maxsize=256)
def state_rows(game: Game) -> NDArray[Any]:
    """Return the `nash` policy as a player of the `equilibrium` rule carries it."""
    tree, alike = tree_of(game), defaultdict(list)
    rows, states = table_rows(tree, equilibrium(game)[1]), [tree.states[k] for k in tree.by_number]
    for row in sorted(range(len(rows)), key=lambda row: states[row].seen["strength"]):
        alike[states[row].seat, states[row].label.removeprefix(states[row].card)].append(row)
    for own in alike.values():
        copies = [game.suits - (states[row].card == states[row].board) for row in own]
        edges = np.cumsum([0, *copies]) / sum(copies)
        rows["low"][own], rows["high"][own] = edges[:-1], edges[1:]
        rows["weakest"][own], rows["stronger"][own] = own[0], [*own[1:], NO_ROW]
    return rows


def _flow(tree: Tree, seat: int) -> Any:
    """Return E: the empty sequence has weight 1, and each state's actions share their parent's."""
    from scipy.sparse import csr_array

    entries = [(1, 0, 0)]
    for row, state in enumerate((state for state in tree.states if state.seat == seat), 1):
        entries += [(-1, row, state.parent), *((1, row, made) for made in state.sequences.values())]
    values, rows, columns = np.transpose(entries)
    return csr_array((values, (rows, columns)), dtype=float)


def _shortest_optimal_plan(tree: Tree, seat: int) -> NDArray[np.float64]:
    """The variables are x and then q. Every constraint is `at_most` 0, or `equal` to 0 but one."""
    from scipy import sparse
    from scipy.optimize import linprog

    own, other = _flow(tree, seat), _flow(tree, 1 - seat)
    size, duals = own.shape[1], other.shape[0]
    # Summed over the suits, which keeps the coefficients well above the solvers' tolerances.
    payoffs = (-tree.payoffs.T if seat else tree.payoffs) * len(tree.deals.ways)
    at_most = sparse.block_array([[-payoffs.T, other.T], [-sparse.eye_array(size), None]]).tocsr()
    equal = sparse.hstack([own, sparse.csr_array((own.shape[0], duals))])
    limits, targets = np.zeros(at_most.shape[0]), np.eye(1, own.shape[0])[0]
    guarantee = np.eye(1, size + duals, size)[0]
    best = linprog(-guarantee, at_most, limits, equal, targets, (None, None), "highs-ipm")
    if not best.success:
        raise RuntimeError(f"The linear program for {tree.game.label} failed: {best.message}")

    # By complementary slackness, a plan is optimal if each constraint with a price binds.
    binding = -best.ineqlin.marginals > ROUNDING
    if (point := _least_norm(equal, at_most, binding, size)) is None:
        raise RuntimeError(f"The quadratic program for {tree.game.label} failed.")
    # An interior-point method only nears a constraint that binds at no price, so bind it too.
    exact = _least_norm(equal, at_most, at_most @ point > -SLACK, size)
    plan = (point if exact is None else exact)[:size]
    return np.where(plan < ROUNDING, 0.0, plan)


def _least_norm(
    equal: Any, at_most: Any, binding: NDArray[np.bool_], size: int
) -> NDArray[np.float64] | None:
    """Minimise the norm of the first `size` variables. Return None if that fails."""
    import clarabel
    from scipy import sparse

    matrix = sparse.csc_matrix(sparse.vstack([equal, at_most[binding], at_most[~binding]]))
    (rows, columns), loose = matrix.shape, int((~binding).sum())
    norm = sparse.diags(np.arange(columns) < size, format="csc", dtype=float)
    cones = [clarabel.ZeroConeT(rows - loose), clarabel.NonnegativeConeT(loose)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    settings.static_regularization_constant = 1e-7  # Many of the equations follow from others.
    program = norm, np.zeros(columns), matrix, np.eye(1, rows)[0], cones, settings
    solution = clarabel.DefaultSolver(*program).solve()
    # In a large game rounding may stop it short of those tolerances, so its status is too strict.
    gap = abs(solution.obj_val - solution.obj_val_dual)
    close = solution.r_prim < 10 * ROUNDING and gap < SLACK * solution.obj_val
    return np.array(solution.x) if close else None
