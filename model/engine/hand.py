"""The one loop that plays a hand, and the log that it keeps when asked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.bluff import believed
from ...agents.jit import Record, array_reader, copy_record, inlined, local_record
from ...agents.view import VIEW
from ..games.betting import PLAYING, STATE, apply
from .choice import FAULT, NO_FAULT, decide, new_actions, new_view
from .deals import DEAL, see
from .rng import decision_draws

#: A hand's log is an array of these, in the order of play.
DECISION = np.dtype(
    [
        ("seen", VIEW),  # with the true strength
        ("believed", "f8"),  # the strength that the rule was given, which differs in a bluff
        ("put", "i8"),  # the chips that the seat had put in before
        ("index", "i8"),  # among the street's actions
        ("action", "i8"),
    ],
    align=True,
)
#: A hand in play. The first `capacity` of its decisions are written to the array at `log`.
HAND_IN_PLAY = np.dtype(
    [("deal", DEAL), ("state", STATE), ("log", "i8"), ("capacity", "i8"), ("logged", "i8")],
    align=True,
)
NOBODY = -1  # in place of a seat to wait for

new_hand = local_record(HAND_IN_PLAY)
decisions_at = array_reader(DECISION)


def log_to(hand: Record, log: NDArray[Any]) -> None:
    """Have a hand's decisions written to an array, which the caller must keep alive."""
    hand["log"], hand["capacity"], hand["logged"] = log.ctypes.data, len(log), 0


@inlined
def act(game: Record, hand: Record, seen: Record, strength: float, action: int) -> None:
    """Play a legal action, which was chosen with a view and a believed strength."""
    if hand.logged < hand.capacity:
        decision = decisions_at(hand.log, hand.capacity)[hand.logged]
        copy_record(decision.seen, seen)
        decision.believed, decision.action = strength, action
        decision.put, decision.index = hand.state.put[seen.seat], hand.state.index
        hand.logged += 1
    apply(game, hand.state, action)


@inlined
def play_hand(
    game: Record,
    tables: Record,
    hand: Record,
    seated: tuple[Record, Record],
    waits_for: int,
    fault: Record,
) -> int:
    """Play on until the hand ends, or the seat `waits_for` is to act.

    Return `NO_FAULT`, or else the seat whose rule failed, with its view in `fault`.
    """
    deal, state, seen, actions = hand.deal, hand.state, new_view(), new_actions()
    while state.status == PLAYING and state.seat != waits_for:
        player = seated[1] if state.seat else seated[0]
        see(game, tables, deal, state, seen)
        draws = decision_draws(deal.key, state.street, state.index)
        strength = believed(seen, player, draws[0])
        action = decide(game, player, seen, strength, draws[1], actions)
        if action == FAULT:
            copy_record(fault, seen)
            return int(state.seat)
        act(game, hand, seen, strength, action)
    return NO_FAULT
