"""Reinforcement learning from the player's own results, within a session.

It keeps a value, from 0, for each situation and kind of action. A fold is worth 0.
"""

from ..jit import Record, inlined, kernel
from ..traits import Trait
from ..view import CALL, FOLD, offer
from .logit import PRECISION, choose_by_logit
from .value_table import claimed_row, row_of

EXTRA_TRAITS = {"precision": PRECISION, "learning_rate": Trait(default=0.05, low=0.0, high=1.0)}
LARGEST_GAIN = 4.0  # pots


@inlined
def situation(information: int, street: int, to_call: int, strength: float) -> int:
    """Return a number for the information state, or in hold'em for street, bet and strength."""
    if information >= 0:
        return information
    return (2 * street + int(to_call > 0)) * 10 + min(int(10 * strength), 9)


@kernel
def learner(view: Record, traits: Record, memory: Record, actions: Record) -> None:
    row = row_of(memory, situation(view.information, view.street, view.to_call, view.strength))
    if view.to_call > 0:
        offer(actions, FOLD, 0.0)
    offer(actions, CALL, memory.calling[row] + traits.confidence)
    if view.max_raise > 0:
        worth = memory.raising[row] + traits.confidence + traits.risk_appetite
        offer(actions, view.pot + view.to_call, worth)
    choose_by_logit(actions, traits.precision)


@kernel
def learn(hand: Record, traits: Record, memory: Record) -> None:
    """Move each value that was used toward what its decision gained, in pots."""
    for k in range(hand.decisions):
        if not hand.own[k] or hand.action[k] == FOLD:
            continue
        met = situation(hand.information[k], hand.at_street[k], hand.to_call[k], hand.believed[k])
        row = claimed_row(memory, met)
        gain = min(max((hand.chips_won + hand.put[k]) / hand.pot[k], -LARGEST_GAIN), LARGEST_GAIN)
        if hand.action[k] == CALL:
            memory.calling[row] += traits.learning_rate * (gain - memory.calling[row])
        else:
            memory.raising[row] += traits.learning_rate * (gain - memory.raising[row])
