"""Moods and memories at waiting tables. One step goes before `waiting.advance`, and one after."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, kernel
from .decisions import NO_FAULT
from .minds import leave_seat, start_afresh, take_seat
from .waiting import NEXT_HAND, opponent_at


@kernel
def seat_opponents(
    players: NDArray[Any],
    minds: NDArray[Any],
    setup: Record,
    sittings: NDArray[Any],
    choices: NDArray[np.int64],
    moods: NDArray[np.float64],
    memories: NDArray[np.int64],
    seated: NDArray[Any],
) -> None:
    """Fill in `seated[t]` with table t's opponent as it now is, afresh if a session begins."""
    for t in range(len(sittings)):
        who = sittings[t].opponent
        if choices[t] == NEXT_HAND and sittings[t].dealt % setup.session == 0:
            who = opponent_at(setup, t, sittings[t].dealt)
            moods[t] = start_afresh(minds[who], memories[t])
        take_seat(seated[t], players[who], minds[who], moods[t], memories[t])


@kernel
def remember_hands(
    game: Record,
    players: NDArray[Any],
    minds: NDArray[Any],
    tables: Record,
    sittings: NDArray[Any],
    ended: NDArray[np.int64],
    moods: NDArray[np.float64],
    seated: NDArray[Any],
    failure: Record,
) -> int:
    """Let the opponents at the tables `ended` take in the hands that have just ended there."""
    for t in ended:
        sitting = sittings[t]
        deal, state, seat, who = sitting.deal, sitting.state, 1 - sitting.seat, sitting.opponent
        moods[t] = leave_seat(
            game, tables, deal, state, seat, seated[t], minds[who], moods[t], failure
        )
        if math.isnan(moods[t]):
            return int(who)
    return NO_FAULT
