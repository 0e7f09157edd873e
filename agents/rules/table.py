"""Players that look their probabilities up, by information state, in the small games."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from ..jit import Record, kernel
from ..rule import Rule
from ..traits import Trait
from ..view import CALL, FOLD, offer

ROW = np.dtype([("information", "i8"), ("fold", "f8"), ("call", "f8"), ("bet", "f8")], align=True)
_ROW, _ROW_BYTES = numba.from_dtype(ROW), ROW.itemsize


def _row_at(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(_ROW))

    return _ROW(numba.int64), generate


row_at = intrinsic(_row_at)


@kernel
def table(view: Record, traits: Record, actions: Record) -> None:
    first = int(traits.address)
    low, high = 0, int(traits.rows) - 1
    while low < high:  # The rows are sorted by information state.
        middle = (low + high) // 2
        if row_at(first + middle * _ROW_BYTES).information < view.information:
            low = middle + 1
        else:
            high = middle
    row = row_at(first + low * _ROW_BYTES)
    offer(actions, FOLD, row.fold)
    offer(actions, CALL, row.call)
    offer(actions, view.min_raise, row.bet)


# In place of traits, such a player carries the place of its rows in memory.
_LOCATION = {"address": Trait(0, 0, 2**53), "rows": Trait(0, 0, 2**53)}
TABLE = Rule(table, _LOCATION, has_traits=False)
NASH = Rule(table, _LOCATION, name="nash", has_traits=False)
