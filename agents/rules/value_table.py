"""The learner's values, in a hash table, since information states have scattered numbers."""

import numpy as np

from ..jit import Record, inlined

ROWS = 509  # A prime, well above Leduc's 288 states.

#: `key` is 1 + the situation, or 0 in a free row, whose values are 0.
VALUES = np.dtype([("key", "i8", ROWS), ("calling", "f8", ROWS), ("raising", "f8", ROWS)])


@inlined
def row_of(values: Record, situation: int) -> int:
    """Return the row of a situation, or the free one that it would get."""
    row = situation % ROWS
    while values.key[row] != 0 and values.key[row] != 1 + situation:
        row = (row + 1) % ROWS
    return row


@inlined
def claimed_row(values: Record, situation: int) -> int:
    row = row_of(values, situation)
    values.key[row] = 1 + situation
    return row
