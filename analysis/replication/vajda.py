"""Vajda (1956), The Theory of Games and Linear Programming, chapter I."""

import numpy as np
import pandas as pd

from ...model.queries.solve import solve
from .first_seat import BLUFFING, CALLER, FOLDER, HONEST, FirstSeat, Mixture, crossing
from .verdicts import EQUALITY_NOTE, EQUALS, Findings, judged, known, least

GAME = "vajda"
#: A's mean payoffs, in the order of `Payoffs`.
PAYOFFS = {
    "Honest A earns 1/2 from a caller": 1 / 2,
    "Honest A earns 0 from a folder": 0,
    "Bluffing A earns 0 from a caller": 0,
    "Bluffing A earns 1 from a folder": 1,
}
EQUILIBRIUM = [
    ("The game is worth 1/3 to A", "profit", 1 / 3),
    ("A should bluff with chance 1/3", "chance", 1 / 3),
    ("B should call with chance 2/3", "chance", 2 / 3),
]
# In equilibrium each side's chance leaves the other indifferent between its two plans.
_CALLER_LESS_FOLDER = np.array([[1.0, -1, 0, 0], [0, 0, 1, -1]])  # as A bluffs never, always
_HONEST_LESS_BLUFFING = np.array([[0.0, 1, 0, -1], [1, 0, -1, 0]])  # as B calls never, always


def findings(hands: int, seed: int) -> Findings:
    """Return the four payoffs and the equilibrium, each exact and simulated."""
    seat, solution = FirstSeat(GAME, hands, seed), solve(GAME)
    chances = solution.set_index(["state", "action"])["probability"]
    bluff, call = float(chances["low", "bet"]), float(chances["unseen: bet", "call"])
    pure = [HONEST, BLUFFING], [CALLER, FOLDER]
    exact, simulated = seat.exact(*pure), seat.simulated(*pure)

    claims = [(claim, "profit", value) for claim, value in PAYOFFS.items()] + EQUILIBRIUM
    solved = [*exact.values, solution["value"][0], bluff, call]
    played = [
        *(simulated.take([index]) for index in range(len(PAYOFFS))),
        seat.simulated([Mixture(bluff)], [1 - call]),
        crossing(simulated, _CALLER_LESS_FOLDER),
        crossing(simulated, _HONEST_LESS_BLUFFING),
    ]
    rows = [
        judged(claim, GAME, measure, EQUALS, claimed, measured)
        for (claim, measure, claimed), value, estimate in zip(claims, solved, played, strict=True)
        for measured in (known(float(value)), least(estimate))
    ]
    plotted = {"vajda": pd.DataFrame(rows)}
    return Findings([row | {"game": GAME} for row in rows], plotted, [EQUALITY_NOTE])
