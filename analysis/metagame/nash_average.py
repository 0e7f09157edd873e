"""The Nash average (Balduzzi, Tuyls, Pérolat and Graepel, 2018).

Choosing a player from the field is a symmetric zero-sum game. A player's Nash average is its
profit against that game's equilibrium of greatest entropy, so weak or repeated opponents, which
move a mean, do not move it.
"""

import numpy as np

from ...model.measures import Array
from ...model.solvers.values import TIE


def nash_averages(payoffs: Array) -> tuple[Array, Array]:
    """Return each player's profit against the equilibrium, and that equilibrium."""
    mix = equilibrium_mix(payoffs)
    values = (payoffs * mix).sum(axis=1)
    return np.where(values > -TIE, 0.0, values), mix


def equilibrium_mix(payoffs: Array) -> Array:
    """Return the equilibrium of greatest entropy of an antisymmetric table. Clones count as one."""
    from scipy.linalg import null_space
    from scipy.optimize import LinearConstraint, linprog, minimize
    from scipy.special import entr

    scaled = payoffs / (np.abs(payoffs).max() or 1)
    _, kept, kind, copies = np.unique(
        scaled.round(12) + 0.0, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    table, n = scaled[np.ix_(kept, kept)], len(kept)

    # Some equilibrium p has p - Ap > 0 throughout. It uses every player that any equilibrium does.
    limits = np.block([[table, np.zeros((n, 1))], [table - np.eye(n), np.ones((n, 1))]])
    goal, total = -np.eye(n + 1)[n], [[1] * n + [0]]
    found = linprog(goal, limits, np.zeros(2 * n), total, [1], method="highs")
    if not found.success:
        raise RuntimeError(f"The linear program for the Nash average failed: {found.message}")
    mix = found.x[:n]
    used = mix > -table @ mix
    mix[~used] = 0

    # Other equilibria lie along the directions that leave the used players' profits at 0.
    free = null_space(np.vstack([table[np.ix_(used, used)], np.ones(used.sum())]), rcond=1e-10)
    if free.size:
        moves = np.zeros((n, free.shape[1]))
        moves[used] = free
        rows = np.vstack([moves[used], -table[~used] @ moves])
        slack = np.concatenate([mix[used], -table[~used] @ mix])
        best = minimize(
            lambda step: -entr(np.maximum(mix + moves @ step, 0)).sum(),
            np.zeros(free.shape[1]),
            jac=lambda step: free.T @ np.log(np.maximum(mix[used] + free @ step, 1e-300)),
            constraints=LinearConstraint(rows, -slack),
            method="SLSQP",
            options={"ftol": 1e-15, "maxiter": 1000},
        )
        mix = np.maximum(mix + moves @ best.x, 0)
    return np.asarray((mix / copies)[kind.ravel()] / mix.sum())
