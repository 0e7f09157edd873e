"""Winton (2003): a coin toss with bluffing. Heads is `high`, and tails is `low`.

x1 is the chance that A chooses the honest plan, x2 the chance that B folds, and d the chance that
A departs from the chosen plan on tails.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...model.measures import Array
from ..inference.estimates import Estimates
from .first_seat import (
    BLUFFING,
    CALLER,
    FOLDER,
    HONEST,
    FirstSeat,
    Mixture,
    Payoffs,
    as_frame,
    crossing,
)
from .verdicts import ABOVE, EQUALITY_NOTE, EQUALS, Findings, Row, judged, known, largest_gap, least

GAME = "coin-toss"
PLANS = {
    "Bet on heads only (honest)": HONEST,
    "Always bet (bluffing)": BLUFFING,
    "Never bet": Mixture(low=0, high=0),
    "Bet on tails only": Mixture(low=1, high=0),
}
REPLIES = {"calls": CALLER, "folds": FOLDER}
#: The values of x1 and x2 that are worked out exactly, and those that are played.
FINE, COARSE = np.arange(121) / 120, np.arange(7) / 6
DEPARTURES = (0.0, 0.25, 0.5)
NOTES = [
    EQUALITY_NOTE,
    "x1 is the chance that A chooses the honest plan, x2 that B folds, and d that A departs from "
    "its plan on tails. The mirror plays x2 = x1. A gap is from the claimed formula, and a "
    "shortfall is what x1 = 1/2 earns less than the best x1: both are claimed to be 0.",
    "We know Winton's game at second hand, and the formula of its last claim is lost. Rows with d "
    "test our reading of it, which may not be the author's.",
]


def saddle(x1: Array, x2: Array) -> Array:
    """Return A's profit as the source gives it."""
    return x1 * (1 - x2) / 2 + (1 - x1) * x2


def mixed(x1: float, d: float = 0.0) -> Mixture:
    """Return the plan that A follows in effect: it bluffs by choice, or by departing."""
    return Mixture(low=(1 - x1) * (1 - d) + x1 * d)


def findings(hands: int, seed: int) -> Findings:
    """Return the claims in the order that the source makes them."""
    seat = FirstSeat(GAME, hands, seed)
    both_ways, plans, surfaces = [], [], []
    for payoffs, grid in ((seat.exact, FINE), (seat.simulated, COARSE)):
        pure = payoffs(list(PLANS.values()), list(REPLIES.values()))
        surface = payoffs([mixed(x1) for x1 in grid], list(grid))
        both_ways.append([*_first_level(payoffs, pure, surface, grid), *_half(payoffs)])
        plans.append(as_frame(pure, plan=list(PLANS), reply=list(REPLIES)))
        surfaces.append(as_frame(surface, x1=list(grid), x2=list(grid)))
    curves, surface = _departures(seat), pd.concat(surfaces, ignore_index=True)
    rows = [*(row for pair in zip(*both_ways, strict=True) for row in pair), *_best(curves)]
    on_lines = surface["x2"].isin([CALLER, FOLDER]) | (surface["x1"] == surface["x2"])
    plotted = {
        "winton-plans": pd.concat(plans, ignore_index=True),
        "winton-saddle": surface,
        "winton-lines": surface[on_lines],
        "winton-departures": curves,
    }
    return Findings([row | {"game": GAME} for row in rows], plotted, NOTES)


def _first_level(
    payoffs: Payoffs, pure: Estimates, surface: Estimates, grid: Array
) -> Iterator[Row]:
    # The last two plans are the first two, but for giving up on heads.
    gains = least(pure.combined(np.hstack([np.eye(4), -np.eye(4)])))
    yield judged("On heads, betting beats giving up", "four plans", "least gain", ABOVE, 0, gains)

    x1, x2 = (axis.ravel() for axis in np.meshgrid(grid, grid, indexing="ij"))
    gap = largest_gap(surface, saddle(x1, x2))
    yield judged("A earns x1(1 - x2)/2 + (1 - x1)x2", "any B", "largest gap", EQUALS, 0, gap)

    # B calling less B folding, at x1 = 0 (bluffing) and at x1 = 1 (honest).
    meeting = least(crossing(pure.take(range(4)), np.array([[0.0, 0, 1, -1], [1, -1, 0, 0]])))
    yield judged("The two lines cross at x1 = 2/3", "x2 = 0 and 1", "x1", EQUALS, 2 / 3, meeting)

    floor = least(payoffs([mixed(2 / 3)], [CALLER, FOLDER]))
    yield judged("x1 = 2/3 guarantees 1/3", "best response", "profit", EQUALS, 1 / 3, floor)

    gap = largest_gap(surface.take(np.flatnonzero(x1 == x2)), 1.5 * grid * (1 - grid))
    yield judged("A earns 1.5 x1(1 - x1)", "mirror", "largest gap", EQUALS, 0, gap)


def _half(payoffs: Payoffs) -> Iterator[Row]:
    """What x1 = 1/2 earns at the worst of the chances of departing."""
    plans = list(dict.fromkeys(mixed(0.5, d) for d in DEPARTURES))
    earned, floor = least(payoffs(plans, [0.5])), least(payoffs(plans, [CALLER, FOLDER]))
    yield judged("x1 = 1/2 earns 3/8 for any d", "mirror", "profit", EQUALS, 3 / 8, earned)
    claim = "x1 = 1/2 guarantees 1/4 for any d"
    yield judged(claim, "best response", "profit", EQUALS, 1 / 4, floor)


def _departures(seat: FirstSeat) -> pd.DataFrame:
    """Return A's exact profit for each d and x1, against the mirror and against a best response."""
    parts = []
    for d in DEPARTURES:
        profit = seat.exact([mixed(x1, d) for x1 in FINE], list(FINE)).values.reshape(len(FINE), -1)
        curves = {"mirror": profit.diagonal(), "best response": profit.min(axis=1)}
        parts += [
            pd.DataFrame({"opponent": opponent, "d": d, "x1": FINE, "profit": curve})
            for opponent, curve in curves.items()
        ]
    return pd.concat(parts, ignore_index=True)


def _best(curves: pd.DataFrame) -> Iterator[Row]:
    """The source's formula for its last claim is lost, so each reading of it gets a row."""
    for (opponent, d), curve in curves.groupby(["opponent", "d"], sort=False):
        profit = curve.set_index("x1")["profit"]
        shortfall = known(float(profit.max() - profit[0.5]))
        setting = f"{opponent}, d = {d:g}"
        yield judged("x1 = 1/2 is best (our reading)", setting, "shortfall", EQUALS, 0, shortfall)
