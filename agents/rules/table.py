"""Players that look their probabilities up, by information state, in the small games."""

import numpy as np

from ..jit import Record, array_reader, kernel
from ..view import CALL, FOLD, offer

#: Such a player carries an array of these, sorted by information state.
ROW = np.dtype([("information", "i8"), ("fold", "f8"), ("call", "f8"), ("bet", "f8")], align=True)
rows_at = array_reader(ROW)


@kernel
def table(view: Record, player: Record, actions: Record) -> None:
    rows = rows_at(player.data, player.data_length)
    row = rows[min(np.searchsorted(rows["information"], view.information), len(rows) - 1)]
    offer(actions, FOLD, row.fold)
    offer(actions, CALL, row.call)
    offer(actions, view.min_raise, row.bet)
