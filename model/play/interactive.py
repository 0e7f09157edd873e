"""Tables at which play waits for a player from outside, such as a learning agent or a person."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.jit import Record, new_record
from ...agents.view import CALL, MAX_BETTING, VIEW
from ..defaults import DEFAULT_SESSION
from ..engine.deals import see, tables_for
from ..engine.hand import DECISION
from ..engine.interactive import (
    CALL_CHOICE,
    EITHER_SEAT,
    FIRST_RAISE,
    SETUP,
    SITTING,
    STEP,
    advance,
)
from ..engine.lineup import Lineup
from ..engine.observations import Layout
from ..engine.rng import hand_keys

MAX_MEMORY_BYTES = 2 * 10**9

#: For each table, a row of `Layout` and which choices are allowed.
Shown = tuple[NDArray[np.float32], NDArray[np.int8]]


class WaitingTables:
    """At each table, an outsider meets one of the lineup. Without `opposed`, two outsiders meet.

    `sizes` are the raises on the outsider's menu, in pots. `seat` is drawn for each hand if None.
    If any of the lineup remembers, an opponent stays for a `session` of hands. `logs` has each
    table's hand only as far as a memory needs it, unless `whole_logs` are asked for.
    """

    def __init__(
        self,
        lineup: Lineup,
        count: int = 1,
        sizes: Sequence[float] = (0.0,),
        seat: int | None = None,
        opposed: bool = True,
        session: int = DEFAULT_SESSION,
        whole_logs: bool = False,
    ) -> None:
        self.lineup, self.game, self.opposed = lineup, lineup.game, opposed
        self.sizes, self.layout = np.array(sizes, float), Layout(lineup.game)
        self.setup = new_record(SETUP)
        self.setup["seat"] = EITHER_SEAT if seat is None else seat
        self.setup["opposed"], self.setup["layout"] = opposed, self.layout.record
        self.in_sessions = opposed and any(player.remembers for player in lineup.players)
        self.setup["session"] = session if self.in_sessions else 1
        kept = self.game.most_decisions if whole_logs else MAX_BETTING * self.in_sessions
        each = lineup.memories().nbytes + (kept + STEP) * DECISION.itemsize
        if self.in_sessions and count > (most := MAX_MEMORY_BYTES // each):
            raise InputError(f"These opponents' memories allow at most {most:,} tables.")
        self.memories, self.logs = lineup.memories(count), np.zeros((count, kept + STEP), DECISION)
        self.sittings = np.zeros(count, SITTING)

    def seed(self, seed: int) -> None:
        """Make each table's next hand the first of a seed."""
        self.setup["cards_key"], self.setup["decisions_key"] = hand_keys(seed, 0)
        self.sittings["dealt"] = 0

    def advance(self, choices: Any, sizes: NDArray[np.float64] | None = None) -> Shown:
        """Play each table's choice, which may be `NEXT_HAND` or `LOOK`, and the answers to it."""
        sizes, choices = self.sizes if sizes is None else sizes, np.asarray(choices, np.int64)
        rows = np.zeros((len(choices), len(self.layout.high)), np.float32)
        masks = np.zeros((len(choices), FIRST_RAISE + len(sizes)), np.int8)
        work = tables_for(self.game), self.setup, sizes, self.sittings, self.memories, self.logs
        self.lineup.call_in_sessions(advance, *work, choices, rows, masks)
        return rows, masks

    def view(self) -> Record:
        """Return what the outsider at the first table sees, when it is to act."""
        seen, hand = new_record(VIEW), self.sittings["hand"][0]
        see(self.game.record, tables_for(self.game), hand["deal"], hand["state"], seen)
        return seen

    def act(self, action: int) -> None:
        """At the first table, play `FOLD`, `CALL` or a raise by so many chips, off the menu."""
        seen = self.view()
        size = np.array([action / (seen["pot"] + seen["to_call"])])
        self.advance([FIRST_RAISE if action > CALL else CALL_CHOICE + action], size)
