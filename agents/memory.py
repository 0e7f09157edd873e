"""What a rule may remember within a session, and what it is told of each hand."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import Record
from .view import MAX_BETTING

#: A finished hand, as one seat saw it. This is what a user's `update` gets.
HAND = np.dtype(
    [
        ("winnings", "f8"),  # in big blinds or antes
        ("seat", "i8"),
        ("street", "i8"),  # the last on which there was betting
        ("showdown", "i8"),  # 1 or 0
        ("opponent_strength", "f8"),  # on the whole board; NaN unless its cards were shown
        ("opponent_bets", "i8"),  # raises included
        ("opponent_calls", "i8"),
        ("opponent_checks", "i8"),
        ("opponent_folds", "i8"),
    ],
    align=True,
)

#: The same, and then the seat's own decisions, as far as a view's `betting` reaches.
HAND_WITH_DECISIONS = np.dtype(
    [
        *HAND.descr,
        ("chips_won", "i8"),
        ("decisions", "i8"),
        ("believed", "f8", MAX_BETTING),  # the strength that the rule was given
        ("at_street", "i8", MAX_BETTING),
        *((name, "i8", MAX_BETTING) for name in ("information", "pot", "to_call", "put", "action")),
    ],
    align=True,
)


class Memory(NamedTuple):
    """`update(hand, traits, memory)` changes a copy of the one record in `initial` after a hand."""

    initial: NDArray[Any]
    update: Callable[[Record, Record, Record], None]
    hand: np.dtype[Any] = HAND
