"""Reinforcement learning from the player's own results, within a session.

It keeps a value, from 0, for each situation and kind of action. A fold is worth 0.
"""

import numpy as np

from ..jit import Record, array_reader, inlined, kernel
from ..memory import Memory
from ..traits import Trait
from ..view import CALL, FOLD, MAX_STATES, offer
from .logit import PRECISION, choose_by_logit

EXTRA_TRAITS = {"precision": PRECISION, "learning_rate": Trait(default=0.05, low=0.0, high=1.0)}
LARGEST_GAIN = 4.0  # pots
#: A learner carries the numbers of its situations, ascending. In a small game they are those of
#: the information states. In hold'em they count 4 streets, with a bet or none, by 10 strengths.
HOLDEM_SITUATIONS = np.arange(4 * 2 * 10)
CALLING, RAISING = range(2)

_numbers_at = array_reader(np.dtype("i8"))


@inlined
def situation(traits: Record, information: int, street: int, to_call: int, strength: float) -> int:
    """Return the place of a situation's values in the memory."""
    if information >= 0:
        return int(np.searchsorted(_numbers_at(traits.data, traits.data_length), information))
    return (2 * street + int(to_call > 0)) * 10 + min(int(10 * strength), 9)


@kernel
def learner(view: Record, traits: Record, memory: Record, actions: Record) -> None:
    met = situation(traits, view.information, view.street, view.to_call, view.strength)
    if view.to_call > 0:
        offer(actions, FOLD, 0.0)
    offer(actions, CALL, memory.values[met, CALLING] + traits.confidence)
    if view.max_raise > 0:
        worth = memory.values[met, RAISING] + traits.confidence + traits.risk_appetite
        offer(actions, view.pot + view.to_call, worth)
    choose_by_logit(actions, traits.precision)


@kernel
def learn(hand: Record, traits: Record, memory: Record) -> None:
    """Move each value that was used toward what its decision gained, in pots."""
    for k in range(hand.decisions):
        if not hand.own[k] or hand.action[k] == FOLD:
            continue
        met = situation(
            traits, hand.information[k], hand.at_street[k], hand.to_call[k], hand.believed[k]
        )
        gain = min(max((hand.chips_won + hand.put[k]) / hand.pot[k], -LARGEST_GAIN), LARGEST_GAIN)
        kind = CALLING if hand.action[k] == CALL else RAISING
        memory.values[met, kind] += traits.learning_rate * (gain - memory.values[met, kind])


VALUES = np.dtype([("values", "f8", (MAX_STATES, 2))])
MEMORY = Memory(np.zeros(0, VALUES), learn, lambda situations: np.zeros((len(situations), 2)))
