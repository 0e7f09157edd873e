"""A round of sessions, cut into batches."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record
from ...agents.view import MAX_BETTING
from ..engine.deals import tables_for
from ..engine.hand import DECISION, log_to
from ..engine.lineup import Lineup
from ..engine.sessions import SESSION, TABLE, play_sessions
from ..engine.totals import BY_SESSION, TOTALS
from ..pairing.schedule import Pairs
from .batches import OWN_COUPLES, Batch, Sums, Units, columns_of

CARRIED_HANDS = 2_000  # Few sessions with carried stacks last longer.


def session_batches(lineup: Lineup, pairs: Pairs, current: Record, units: Units) -> Iterator[Batch]:
    """Cut a round of sessions, never within one."""
    halves = 2 if current["duplicate"] else 1

    def play(first: int, pairs: Pairs, sessions: NDArray[Any]) -> Sums:
        logged = MAX_BETTING if lineup.session_setups["update"][pairs].any() else 0
        return SessionTable(lineup, logged).play_sessions(current, pairs, first, sessions)

    length, count = int(current["session"]), sessions_in_round(current)
    likely = min(length, CARRIED_HANDS) if current["carry_stacks"] else length
    most = max(OWN_COUPLES // max(likely, 8), 1)  # sessions, over all the batch's pairings
    width = max(most // count, 1)
    for first in range(0, len(pairs), width):
        some = pairs[first : first + width]
        for start in range(0, count, most):
            sessions = session_records(current, start, min(start + most, count))
            sessions["unit"] = (
                sessions["number"] % units.cycle if units.fixed is None else units.fixed
            )
            planned = int(sessions["length"].sum()) * halves * len(some)
            work = functools.partial(play, first, some, sessions)
            yield Batch(sessions["unit"].copy(), columns_of(first, len(some)), work, planned)


class SessionTable:
    """Room to play sessions in, with a log of the first so many decisions of each hand."""

    def __init__(self, lineup: Lineup, logged: int) -> None:
        self.lineup, self.table, self.memories = (
            lineup,
            np.zeros(1, TABLE)[0],
            lineup.memories(2, 2),
        )
        self.table["game"], self.log = lineup.game.record, np.zeros(logged, DECISION)
        log_to(self.table["hand"], self.log)

    def play_sessions(
        self, current: Record, pairs: Pairs, first: int, sessions: NDArray[Any]
    ) -> Sums:
        sums = tuple(np.zeros((len(sessions), len(pairs)), kind) for kind in (TOTALS, BY_SESSION))
        work = tables_for(self.lineup.game), current, pairs, first, sessions
        self.lineup.call_in_sessions(play_sessions, *work, self.table, self.memories, *sums)
        return sums


def sessions_in_round(current: Record) -> int:
    """Return a pairing's sessions in a round. The two halves of a duplicate are one."""
    return -(-_deals(current) // int(current["session"]))


def session_records(current: Record, start: int, stop: int) -> NDArray[Any]:
    """Return some of a round's sessions, counted from 0 within it. Its last may be shorter."""
    round = current["first_hand"] // (current["end_hand"] - current["first_hand"])
    within, sessions = np.arange(start, stop), np.zeros(stop - start, SESSION)
    sessions["number"] = round * sessions_in_round(current) + within
    sessions["length"] = np.minimum(
        current["session"], _deals(current) - within * current["session"]
    )
    return sessions


def _deals(current: Record) -> int:
    return int(current["end_hand"] - current["first_hand"]) // (2 if current["duplicate"] else 1)
