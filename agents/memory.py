"""What a rule may remember within a session, and what it is told of each hand."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import Record
from .view import MAX_BETTING

#: A finished hand, as one seat saw it. This is what an `update` gets.
HAND = np.dtype(
    [
        ("winnings", "f8"),  # in big blinds or antes
        ("chips_won", "i8"),
        ("seat", "i8"),
        ("street", "i8"),  # the last on which there was betting
        ("showdown", "i8"),  # 1 or 0
        ("opponent_strength", "f8"),  # on the whole board; NaN unless its cards were shown
        ("opponent_bets", "i8"),  # raises included
        ("opponent_calls", "i8"),
        ("opponent_checks", "i8"),
        ("opponent_folds", "i8"),
        ("ranks", "i8", 2),  # of its own cards, from 0; -1 for a card that it has not, or never saw
        ("suits", "i8", 2),
        ("decisions", "i8"),  # by both seats. The rest describes each, up to `MAX_BETTING`.
        ("own", "i8", MAX_BETTING),  # 1 or 0
        *((name, "i8", MAX_BETTING) for name in ("action", "at_street", "pot", "to_call", "put")),
        ("strength", "f8", MAX_BETTING),  # NaN for the opponent's
        ("believed", "f8", MAX_BETTING),  # the strength that the rule was given; likewise
        ("information", "i8", MAX_BETTING),  # -1 for the opponent's
    ],
    align=True,
)


class Memory(NamedTuple):
    """`update(hand, traits, memory)` changes a copy of the one record in `initial` after a hand.

    If its size depends on the game, `initial` has no record, and `start` makes as much of one as is
    used, from the array that the player carries.
    """

    initial: NDArray[Any]
    update: Callable[[Record, Record, Record], None]
    start: Callable[[Any], NDArray[Any]] | None = None

    def at_start(self, data: NDArray[Any] | None) -> NDArray[Any]:
        return self.start(data) if self.start else self.initial
