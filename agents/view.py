"""What a rule is given (a view of the hand) and what it gives back (actions and chances)."""

import numpy as np

from .jit import Record, inlined, shared

# An action is one integer, so that fold < check or call < raises in ascending order.
# A positive action raises by that many chips on top of the call.
FOLD = -1
CALL = 0
#: What a rule's sampler returns where it leaves the choice to the rule's definition.
UNSURE = -3

#: Enough for any hand of limit hold'em.
MAX_BETTING = 24

#: The information states that a small game may have.
MAX_STATES = 6_000

#: Both seats' checks, calls and raises so far, in order. Past `MAX_BETTING` they are only counted.
BETTING = np.dtype(
    [("count", "i8"), ("action", "i4", MAX_BETTING), ("street", "i1", MAX_BETTING)], align=True
)

VIEW = np.dtype(
    [
        ("strength", "f8"),  # share of opposing holdings beaten, after any bluff
        ("potential", "f8"),  # share of run-outs that lift the hand; NaN where there is none
        ("pressure", "f8"),  # 1 + the opponent's raises and calls of raises, in pots
        ("pot", "i8"),  # chips, the opponent's last bet included
        ("to_call", "i8"),
        ("min_raise", "i8"),  # on top of the call; both are 0 when raising is closed
        ("max_raise", "i8"),
        ("unit", "i8"),  # chips in a big blind, or in an ante
        ("street", "i8"),  # betting round, from 0
        ("seat", "i8"),  # 0 is the button or first player
        ("information", "i8"),  # in small games, a number for each information state
        ("betting", BETTING),  # made up or empty where a situation was not reached by play
    ],
    align=True,
)

#: Room for a raise of every whole big blind in the deepest stack.
MAX_ACTIONS = 10_240

ACTIONS = np.dtype(
    [("count", "i8"), ("action", "i8", MAX_ACTIONS), ("probability", "f8", MAX_ACTIONS)],
    align=True,
)


@inlined
def offer(actions: Record, action: float, probability: float) -> None:
    """Give a probability to an action, in a rule.

    Offers may come in any order. One that the game does not allow becomes the nearest that it does:
    a raise above the stack is all-in, and a fold with nothing to call is a check.

    Parameters
    ----------
    actions
        What the rule was given to fill in.
    action
        `FOLD`, `CALL`, or the chips to raise on top of the call.
    probability
        The chance of that action. A decision's offers sum to 1.
    """
    index = actions["count"]
    if index >= MAX_ACTIONS:
        raise ValueError("it offered too many actions")
    if not action >= FOLD:
        raise ValueError("it offered an action that is not FOLD, CALL or a number of chips")
    actions["action"][index] = min(action, 2**53)
    actions["probability"][index] = probability
    actions["count"] = index + 1


@shared
def kind_of(action: int) -> int:
    """Return where an action stands in a policy's (fold, check or call, bet or raise)."""
    return min(action, CALL + 1) - FOLD
