"""A person's winnings against one opponent, and how much of them may be luck."""

from typing import Any

import numpy as np

from ....model.games.game import Game
from ....model.measures import MIN_DEALS, Array, estimate

#: For an interval. Where sizes are chosen, a few large pots make up most of the winnings.
MIN_HANDS = 30
MAX_POINTS = 150  # of the drawn line


def luck(game: Game, won: Array) -> dict[str, Any]:
    """Return the total of each hand's winnings, its course, and the mean with any interval."""
    hands, fixed = len(won), all(game.fixed_raise[: game.streets])
    needed = MIN_HANDS if fixed else MIN_DEALS
    drawn = np.unique(np.linspace(0, hands, MAX_POINTS).round().astype(int))
    course = np.column_stack([drawn, np.cumsum([0, *won])[drawn]])
    told = {"hands": hands, "total": float(won.sum()), "course": course.tolist()}
    told |= {"unit": game.profit_unit}
    if hands < needed:
        return told | {"verdict": f"Too few hands to tell skill from luck: that takes {needed}."}
    sums = {"winnings": won[None], "hands": np.ones((1, hands))}
    mean, _, low, high = (float(end[0]) for end in estimate(sums, "profit", False).values())
    if not low < high:
        return told | {"verdict": "Too few hands have ended differently to tell skill from luck."}
    verdict = "Luck alone could explain this."
    if low > 0 or high < 0:
        verdict = f"You are {'winning' if low > 0 else 'losing'} by more than luck would explain."
    return told | {"mean": mean, "low": low, "high": high, "verdict": verdict}
