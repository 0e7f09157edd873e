"""The action that `truncnorm` takes for a draw, found quickly. Tests hold it to that rule."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..jit import Record, inlined, kernel
from ..view import FOLD, UNSURE
from .truncated_normal import quantile
from .truncnorm import NO_CEILING, mean_and_ceiling

LOWEST_M, ROWS_PER_M, COLUMNS = -2, 16, 256
TOP_ROW = (3 - LOWEST_M) * ROWS_PER_M  # where the mean is the ceiling
GRID_STEP = 3 / 60_000


def _quantile_grid() -> NDArray[np.uint16]:
    """Return the quantile by `[m, draw]`, in whole steps of `GRID_STEP`.

    It rises with both, so two corners bound it throughout a cell. Where the bounds lead to the
    same action, that is the action, exactly. Only the other few draws need the quantile itself.
    """
    m = np.minimum(LOWEST_M + np.arange(TOP_ROW + 2) / ROWS_PER_M, 3)[:, None]
    draw = np.linspace(0, 1, COLUMNS + 1)
    t = m - special.ndtri((1 - draw) * special.ndtr(m) + draw * special.ndtr(m - 3))
    return np.asarray(np.rint(np.clip(t, 0, 3) / GRID_STEP), np.uint16)


GRID = _quantile_grid()


@inlined
def quick_action(stake: float, view: Record) -> int:
    """Return `action_for(stake, view)` without branches, which a processor cannot predict here."""
    chips = int(stake + 0.5) - view.to_call
    chips -= chips & 1 if view.unit == 2 else chips % view.unit  # Spares play a slow division.
    raised = min(chips, view.max_raise) * (chips >= view.min_raise)  # CALL is 0.
    return int(raised + FOLD * (stake < view.to_call))


@inlined
def bounded_action(row: int, draw: float, ceiling: float, view: Record) -> int:
    """Return the action if the corners of a cell of the grid agree on it, and else `UNSURE`."""
    column, chips = int(draw * COLUMNS) & (COLUMNS - 1), view.pot * (GRID_STEP / 3)
    # A step to each side allows for the grid's rounding. The ceiling is known last, so it is last.
    low, high = max(GRID[row, column] - 1, 0), GRID[row + 1, column + 1] + 1
    action = quick_action(low * chips * ceiling, view)
    return action if action == quick_action(high * chips * ceiling, view) else UNSURE


@kernel
def sample(view: Record, traits: Record, draw: float) -> int:
    mean, ceiling = mean_and_ceiling(view, traits)
    if ceiling <= NO_CEILING:
        return quick_action(0.0, view)
    action = UNSURE
    if mean == ceiling:  # The usual case need not wait for a division.
        action = bounded_action(TOP_ROW, draw, ceiling, view)
    elif 3 * mean >= LOWEST_M * ceiling:
        row = int((3 * mean - LOWEST_M * ceiling) * ROWS_PER_M / ceiling)
        action = bounded_action(row & 0xFF, draw, ceiling, view)
    if action != UNSURE:
        return action
    return quick_action(ceiling * view.pot * (1 / 3) * quantile(draw, 3 * (mean / ceiling)), view)
