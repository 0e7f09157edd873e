"""Bluffing: with a strength below 0.5, acting with chance `bluff` as if it were 1 - strength."""

from .jit import Record, inlined

#: A strength that a rule may be given, and the chance that it is.
Belief = tuple[float, float]


@inlined
def beliefs(view: Record, player: Record) -> tuple[Belief, Belief]:
    """Return the honest belief and the bluff."""
    chance = player.feigns if view.strength < 0.5 else 0.0
    return (view.strength, 1 - chance), (1 - view.strength, chance)


@inlined
def believed(view: Record, player: Record, draw: float) -> float:
    """Return the strength that the rule is given, for a uniform draw."""
    (honest, _), (bluffed, chance) = beliefs(view, player)
    return bluffed if draw < chance else honest
