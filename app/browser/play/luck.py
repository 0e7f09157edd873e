"""A person's winnings against one opponent, and how much of them may be luck."""

from typing import Any

import numpy as np

from ....model.games.game import Game
from ....model.measures import Array, bounded_mean
from ..poker_table import unit_name, unit_of

MIN_HANDS = 10  # for an interval
MAX_POINTS = 100  # of the drawn line


def luck(game: Game, won: Array) -> dict[str, Any]:
    """Return the total of each hand's winnings, its course, and the mean with any interval."""
    hands = len(won)
    drawn = np.unique(np.linspace(0, hands, MAX_POINTS).round().astype(int))
    course = np.column_stack([drawn, np.append(0, won).cumsum()[drawn]]).tolist()
    told = {"hands": hands, "total": float(won.sum()), "course": course, "unit": unit_name(game)}
    if hands < MIN_HANDS:
        return told | {"verdict": "Too few hands to tell skill from luck."}
    ends = bounded_mean("mean", won, game.most_at_stake / unit_of(game))
    verdict = "Luck alone could explain this."
    if ends["mean_low"] > 0 or ends["mean_high"] < 0:
        verdict = f"You are {'winning' if won.sum() > 0 else 'losing'} by more than luck explains."
    return told | {end: float(value) for end, value in ends.items()} | {"verdict": verdict}
