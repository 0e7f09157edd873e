"""A small game's policy as a player carries it: a row for each information state."""

import numpy as np

from .jit import Record, array_reader, inlined
from .view import CALL, FOLD, offer

NO_ROW = -1
#: The rows are sorted by `information`. Those that differ only in the player's own card are
#: linked from the weakest card to the strongest, for a player who mistakes one for another.
STATE_ROW = np.dtype(
    [
        ("information", "i8"),
        ("policy", "f8", 3),  # the chances to fold, to check or call, and to bet or raise
        ("low", "f8"),  # the share of the ranking that its card covers
        ("high", "f8"),
        ("weakest", "i8"),  # row
        ("stronger", "i8"),  # the next row, or NO_ROW
    ],
    align=True,
)
rows_at = array_reader(STATE_ROW)


@inlined
def row_of(view: Record, player: Record) -> Record:
    rows = rows_at(player.data, player.data_length)
    return rows[min(np.searchsorted(rows["information"], view.information), len(rows) - 1)]


@inlined
def offer_row(view: Record, row: Record, weight: float, actions: Record) -> None:
    offer(actions, FOLD, weight * row.policy[0])
    offer(actions, CALL, weight * row.policy[1])
    offer(actions, view.min_raise, weight * row.policy[2])
