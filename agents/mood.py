"""Moods: recent wins and losses move a player's confidence and risk appetite."""

import math
from collections.abc import Mapping

import numpy as np

from .jit import Record, inlined
from .traits import TRAITS, Trait

#: With all of these at 0, a player has no mood.
REACTIONS = {
    "confidence_after_win": Trait(0.0, -1.0, 1.0),
    "confidence_after_loss": Trait(0.0, -1.0, 1.0),
    "risk_after_win": Trait(0.0, -3.0, 3.0),
    "risk_after_loss": Trait(0.0, -3.0, 3.0),
}
# The defaults echo the 12 hands and 20 big blinds by which Smith, Levere and Kurtzman (2009)
# measured play after big pots.
MOOD_TRAITS = REACTIONS | {"half_life": Trait(12.0, 1e-9, 1e6), "swing": Trait(20.0, 1e-9, 1e6)}

MOOD = np.dtype([(name, "f8") for name in (*REACTIONS, "decay", "swing")], align=True)
_CONFIDENCE, _RISK = ((TRAITS[t].low, TRAITS[t].high) for t in ("confidence", "risk_appetite"))


def mood_record(given: Mapping[str, float]) -> tuple[float, ...]:
    """Return the fields of `MOOD` for some of the mood traits."""
    *reactions, half_life, swing = (given.get(n, t.default) for n, t in MOOD_TRAITS.items())
    return *reactions, 2 ** (-1 / half_life), swing


@inlined
def after_hand(m: float, winnings: float, mood: Record) -> float:
    """Return m · 2^(-1 / half_life) + the hand's winnings. A session starts with m = 0."""
    return float(m * mood.decay + winnings)


@inlined
def feeling(m: float, mood: Record) -> float:
    """Return g, from -1 after heavy losses to 1 after large wins."""
    return math.tanh(m / mood.swing)


@inlined
def sway(traits: Record, m: float, mood: Record) -> None:
    """Turn a player's own traits into those that it plays the next hand with."""
    g = feeling(m, mood)
    up, down = max(g, 0.0), max(-g, 0.0)
    confidence = traits.confidence + mood.confidence_after_win * up
    confidence += mood.confidence_after_loss * down
    risk = traits.risk_appetite + mood.risk_after_win * up + mood.risk_after_loss * down
    traits.confidence = min(max(confidence, _CONFIDENCE[0]), _CONFIDENCE[1])
    traits.risk_appetite = min(max(risk, _RISK[0]), _RISK[1])
