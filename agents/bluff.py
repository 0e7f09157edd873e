"""Bluffing: acting, with chance `bluff`, as if a strength below 0.5 were 1 - strength.

A bluff is a bet, so it needs nothing to call. With `bluff_calls`, players also do it when they face
a bet, as in the program of Chakraborty, Sarkar and Saha (2025), and so call with their worst hands.
"""

from .jit import Record, inlined

#: A strength that a rule may be given, and the chance that it is.
Belief = tuple[float, float]


@inlined
def may_bluff(view: Record, player: Record) -> bool:
    return bool(view.strength < 0.5 and (view.to_call == 0 or player.bluff_calls != 0))


@inlined
def beliefs(view: Record, player: Record) -> tuple[Belief, Belief]:
    """Return the honest belief and the bluff."""
    chance = player.bluff_chance if may_bluff(view, player) else 0.0
    return (view.strength, 1 - chance), (1 - view.strength, chance)


@inlined
def believed(view: Record, player: Record, draw: float) -> float:
    """Return the strength that the rule is given, for a uniform draw."""
    # The draw is tested first, because a processor can seldom predict the other test.
    bluffs = draw < player.bluff_chance and may_bluff(view, player)
    return float(1 - view.strength if bluffs else view.strength)
