"""Matches that share their deals, played for many pairings at once.

A decision depends on the deal, the betting so far and the player, but not on who the opponent is.
So up to 63 players in each seat go through a deal together, as two sets, and a set splits only
where its members choose differently. Each end of the betting is the hand of every pairing
of the players who reached it. The results equal those of playing each pairing hand by hand.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ..cards.deck import lowest_bit
from ..games.betting import PLAYING, STATE, apply, start
from .deals import see
from .decisions import FAULT, NO_FAULT, decide, new_actions, new_view
from .matches import deal_hand, new_deal
from .rng import decision_draws
from .totals import add, new_totals, outcome

TILE = 63  # players in a set, which is the bits of one integer
#: The pairing whose deals everyone plays.
SHARED = 0
# Each waiting node has taken at least one player out of one of the two sets.
MAX_NODES = 2 * TILE + 1

_new_split = local_record(np.dtype([("action", "i8", TILE), ("members", "i8", TILE)], align=True))


def waiting_nodes() -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Return room for the states of the nodes still to visit, and for who is in each seat there."""
    return np.zeros(MAX_NODES, STATE), np.zeros((MAX_NODES, 2), np.int64)


@inlined
def _join(split: Record, branches: int, action: int, member: int) -> int:
    """Put a player with the others who chose `action`, and return the number of branches."""
    for branch in range(branches - 1, -1, -1):
        if split.action[branch] == action:
            split.members[branch] |= member
            return branches
    split.action[branches], split.members[branches] = action, member
    return branches + 1


@inlined
def _credit(totals: NDArray[Any], width: int, firsts: int, seconds: int, result: Record) -> None:
    while firsts:
        row, others = lowest_bit(firsts) * width, seconds
        firsts &= firsts - 1
        while others:
            add(totals[np.uint64(row + lowest_bit(others))], result)
            others &= others - 1


@kernel
def play_shared(
    game: Record,
    players: NDArray[Any],
    tables: Record,
    current: Record,
    tile: NDArray[np.int64],
    stretches: NDArray[Any],
    totals: NDArray[Any],
    states: NDArray[Any],
    sets: NDArray[np.int64],
    fault: Record,
) -> int:
    """Play one hand of each couple for every two players of a tile.

    `tile[seat]` is the (first, count) of the players in that seat. Seat 0's results are added to
    `totals[stretch, i * tile[1, 1] + j]`. `states` and `sets` come from `waiting_nodes`.
    """
    deal, seen = new_deal(), new_view()
    actions, result, split = new_actions(), new_totals(), _new_split()
    for s in range(len(stretches)):
        stretch = stretches[s]
        for n in range(stretch.count):
            deal_hand(game, deal, current, SHARED, 2 * (stretch.first + n * stretch.step))
            start(game, states[0])
            sets[0, 0], sets[0, 1] = ~(-1 << tile[0, 1]), ~(-1 << tile[1, 1])
            waiting = 1
            while waiting:
                waiting -= 1
                if states[waiting].status != PLAYING:
                    outcome(game, deal, states[waiting], result)
                    _credit(totals[s], tile[1, 1], sets[waiting, 0], sets[waiting, 1], result)
                    continue

                state = states[waiting]
                seat = state.seat
                deciding, opposing = sets[waiting, seat], sets[waiting, 1 - seat]
                see(game, tables, deal, state, seen)
                draws = decision_draws(deal.key, state.street, state.index)
                branches = 0
                while deciding:
                    who = tile[seat, 0] + lowest_bit(deciding)
                    action = decide(game, players[who], seen, draws, actions)
                    if action == FAULT:
                        copy_record(fault, seen)
                        return int(who)
                    branches = _join(split, branches, action, deciding & -deciding)
                    deciding &= deciding - 1

                for branch in range(branches - 1, -1, -1):  # The first takes the node's place.
                    node = waiting + branch
                    if branch:
                        copy_record(states[node], state)
                    apply(game, states[node], split.action[branch])
                    sets[node, seat], sets[node, 1 - seat] = split.members[branch], opposing
                waiting += branches
    return NO_FAULT
