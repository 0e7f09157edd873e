"""Where the results of matches are added up: by pairing, by agent, and by independent unit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import copy_record, kernel
from ..engine.totals import (
    BY_SESSION,
    LATE_SUMS,
    PARTS,
    SESSION_SUMS,
    SUMS,
    TOTALS,
    add,
    change_sides,
    new_totals,
)
from ..settings.design import Design

FIELD_GROUP = 0  # the first group of opponents; each benchmark is another
NO_PAIRING = -1
#: Each pairing's winnings are also kept in this many blocks, for the pairwise payoff table.
PAIRWISE_BLOCKS = 20
MAX_PAIRWISE = 130_000  # pairings: a round-robin of 500 players with its benchmarks

BLOCK = np.dtype([("hands", "f8"), ("winnings", "f8")], align=True)


def unit_count(players: int) -> int:
    """Return how many units to keep sums for. Later blocks or rounds join the earlier in turn."""
    return min(max(200_000 // players, 20), 100)


class Ledger:
    """Running sums. A round's agents are numbered from 0, and benchmarks after them."""

    def __init__(self, lines: int, benchmarks: int, unit: str) -> None:
        self.unit = unit
        units = unit_count(lines) if unit in ("block", "round") else 1
        #: `[unit, line, group]`. An agent's results count for the founder that it descends from.
        self.scores = np.zeros((units, lines, 1 + benchmarks), TOTALS)
        #: Like `scores`, or empty if no session has been played.
        self.sessions = np.zeros((0, 0, 0), BY_SESSION)
        self.pairings = np.zeros(0, TOTALS)
        self.blocks = np.zeros((0, 0), BLOCK)
        #: Each agent's results against the field in this round. `hands` are those scheduled:
        #: once a carried stack is lost, the rest of its session counts as hands that win nothing.
        self.gains = np.zeros(0, BLOCK)

    def open_round(self, hands: NDArray[Any], lines: int, pairings: int, design: Design) -> None:
        """Clear the sums that are of one round, in which each agent is to play so many `hands`.

        Those of pairings go on if the pairings repeat.
        """
        self.gains = np.zeros(len(hands), BLOCK)
        self.gains["hands"] = hands
        if not (design.repeats_pairings and len(self.pairings)):
            self.pairings = np.zeros(pairings, TOTALS)
            kept = self.unit == "block" and pairings <= MAX_PAIRWISE
            self.blocks = np.zeros((PAIRWISE_BLOCKS if kept else 0, pairings), BLOCK)
        if lines > self.scores.shape[1]:
            self.scores = np.pad(self.scores, [(0, 0), (0, lines), (0, 0)])
        if design.sessions and self.sessions.shape != self.scores.shape:
            more = np.subtract(self.scores.shape, self.sessions.shape)
            self.sessions = np.pad(self.sessions, [(0, size) for size in more])

    def pool_units(self) -> None:
        """Make the whole run one unit."""
        self.unit, self.scores, self.sessions = (
            "replicate",
            *map(_pooled, (self.scores, self.sessions)),
        )

    def sums(self, session: int) -> dict[str, NDArray[Any]]:
        """Return `[unit, line, group]` of each sum that measures need, for sessions so long."""
        sums = {name: self.scores[name] for name in SUMS}
        if self.sessions.size:
            sums |= {name: self.sessions[name] for name in SESSION_SUMS}
            last = min(PARTS, session) - 1
            sums |= {late: self.sessions[name][..., last] for name, late in LATE_SUMS.items()}
        return sums

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the sums by name, in the order in which `enter` takes them."""
        return {name: getattr(self, name) for name in ("scores", "pairings", "blocks", "gains")}


def _pooled(sums: NDArray[Any]) -> NDArray[Any]:
    pooled = np.zeros_like(sums[:1])
    for name in sums.dtype.names or ():
        pooled[name] = sums[name].sum(axis=0)
    return pooled


@kernel
def enter(
    totals: NDArray[Any],
    units: NDArray[np.int64],
    columns: NDArray[np.int64],
    pairs: NDArray[np.int64],
    lines: NDArray[np.int64],
    scores: NDArray[Any],
    pairings: NDArray[Any],
    blocks: NDArray[Any],
    gains: NDArray[Any],
) -> None:
    """Add `totals[row, k]` to a ledger's arrays, under the unit `units[row]`.

    `columns[k]` holds the pairing, and 1 if the totals are from its opponent's side.
    """
    part = new_totals()
    agents = len(gains)
    for row in range(len(units)):
        unit = units[row]
        for k in range(len(columns)):
            pairing = columns[k, 0]
            if pairing == NO_PAIRING:
                continue
            copy_record(part, totals[row, k])
            if columns[k, 1]:
                change_sides(part)
            add(pairings[pairing], part)
            if len(blocks):
                blocks[unit % PAIRWISE_BLOCKS, pairing].hands += part.hands
                blocks[unit % PAIRWISE_BLOCKS, pairing].winnings += part.winnings
            if pairs[pairing, 1] >= agents:
                add(scores[unit, lines[pairs[pairing, 0]], 1 + pairs[pairing, 1] - agents], part)
                continue
            for agent in (pairs[pairing, 0], pairs[pairing, 1]):
                add(scores[unit, lines[agent], FIELD_GROUP], part)
                gains[agent].winnings += part.winnings
                change_sides(part)


@kernel
def enter_sessions(
    sums: NDArray[Any],
    units: NDArray[np.int64],
    pairs: NDArray[np.int64],
    lines: NDArray[np.int64],
    sessions: NDArray[Any],
) -> None:
    """Add `sums[row, k]`, which are of `pairs[k]`, to a ledger's `sessions`."""
    for row in range(len(units)):
        for k in range(len(pairs)):
            part, group = sums[row, k], max(1 + pairs[k, 1] - len(lines), FIELD_GROUP)
            for side in range(2 if group == FIELD_GROUP else 1):
                total = sessions[units[row], lines[pairs[k, side]], group]
                total.sessions += part.sessions
                ahead = part.sessions_ahead
                total.sessions_ahead += part.sessions - ahead if side else ahead
                for index in range(PARTS):
                    total.hands[index] += part.hands[index]
                    total.winnings[index] += (1 - 2 * side) * part.winnings[index]
