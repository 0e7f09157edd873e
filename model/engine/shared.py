"""Matches that share their deals, played for many pairings at once.

A decision depends on the deal, the betting so far and the player, but not on who the opponent is.
So up to 63 players in each seat go through a deal together, as two sets, and a set splits only
where its members choose differently. Each end of the betting is the hand of every pairing
of the players who reached it. The results equal those of playing each pairing hand by hand.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.bluff import believed
from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ...agents.jit.intrinsics import PLACES, fill_places, places_of
from ..cards.deck import lowest_bit
from ..games.betting import PLAYING, STATE, apply, new_state, start
from .choice import FAULT, NO_FAULT, decide, new_actions, new_view
from .deals import new_deal, see
from .matches import deal_hand
from .rng import decision_draws
from .totals import add, new_totals, outcome

TILE = PLACES - 1  # players in a set, which is the bits of one integer
#: The pairing whose deals everyone plays.
SHARED = 0
# Each waiting node has taken at least one player out of one of the two sets.
MAX_NODES = 2 * TILE + 1

_new_choices = local_record(np.dtype([("action", "i4", PLACES)]))


def waiting_nodes() -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Return room for the states of the nodes still to visit, and for who is in each seat there."""
    return np.zeros(MAX_NODES, STATE), np.zeros((MAX_NODES, 2), np.int64)


def twin_sets(players: NDArray[Any], tile: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return for `[seat, i]` the players of that seat who differ from `i` in bluffing at most.

    A grid has many. Only rules with samplers count, since another might read `bluff` itself.
    """
    twins = np.zeros((2, TILE), np.int64)
    for seat, (first, count) in enumerate(tile):
        some = players[first : first + count].copy()
        some["bluff"] = some["bluff_chance"] = 0
        kinds = np.unique(some.view(f"V{some.itemsize}"), return_inverse=True)[1]
        same = (kinds[:, None] == kinds) & (some["sampler"] != 0) | np.eye(count, dtype=bool)
        twins[seat, :count] = same @ (1 << np.arange(count))
    return twins


@inlined
def _bluffers(players: NDArray[Any], first: int, among: int, seen: Record, draw: float) -> int:
    found = 0
    while among:
        bluffs = believed(seen, players[first + lowest_bit(among)], draw) != seen.strength
        found |= among & -among if bluffs else 0
        among &= among - 1
    return found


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
    twins: NDArray[np.int64],
    stretches: NDArray[Any],
    totals: NDArray[Any],
    states: NDArray[Any],
    sets: NDArray[np.int64],
    fault: Record,
) -> int:
    """Play one hand of each couple for every two players of a tile.

    `tile[seat]` is the (first, count) of the players in that seat. Seat 0's results are added to
    `totals[stretch, i * tile[1, 1] + j]`. `states` and `sets` come from `waiting_nodes`.
    `twins[seat, i]` is the set who choose as `i` does whenever they believe what it believes.
    """
    deal, seen = new_deal(), new_view()
    actions, result, chosen = new_actions(), new_totals(), _new_choices()
    state = new_state()
    for member in range(PLACES):
        chosen.action[member] = 0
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

                copy_record(state, states[waiting])
                seat = state.seat
                deciding, opposing = sets[waiting, seat], sets[waiting, 1 - seat]
                see(game, tables, deal, state, seen)
                draws = decision_draws(deal.key, state.street, state.index)
                left, bluffers = (
                    deciding,
                    _bluffers(players, tile[seat, 0], deciding, seen, draws[0]),
                )
                while left:
                    member = lowest_bit(left)
                    who = tile[seat, 0] + member
                    strength = believed(seen, players[who], draws[0])
                    action = decide(game, players[who], seen, strength, draws[1], actions)
                    if action == FAULT:
                        copy_record(fault, seen)
                        return int(who)
                    alike = twins[seat, member] & (
                        bluffers if bluffers >> member & 1 else ~bluffers
                    )
                    fill_places(chosen.action, alike, action)
                    left &= ~alike

                while deciding:  # Those who chose alike go on together.
                    action = chosen.action[lowest_bit(deciding) & TILE]
                    alike = deciding & places_of(chosen.action, action)
                    copy_record(states[waiting], state)
                    apply(game, states[waiting], action)
                    sets[waiting, seat], sets[waiting, 1 - seat] = alike, opposing
                    deciding ^= alike
                    waiting += 1
    return NO_FAULT
