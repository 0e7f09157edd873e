"""Strength before the flop, from the exact all-in equity of the 169 starting hands.

`python -m blufflab.model.cards.starting` computes starting_hands.csv again.
"""

import csv
import functools
import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, kernel
from .deck import RANKS, bit_of, card_set, ranks_in
from .strength import group_of, postflop_tables, strength

FILE = Path(__file__).with_name("starting_hands.csv")
HOLDINGS = list(itertools.combinations(range(52), 2))
RIVER_HOLDINGS = math.comb(45, 2)
#: Boards times opposing holdings, at 2 points for a win and 1 for a tie.
MOST_POINTS = 2 * math.comb(50, 5) * RIVER_HOLDINGS


def class_of(low: int, high: int) -> str:
    """Return the name of a holding up to suits, such as `AKs`, `AKo` or `77`."""
    ranks = RANKS[high // 4] + RANKS[low // 4]
    return ranks if low // 4 == high // 4 else ranks + ("s" if low % 4 == high % 4 else "o")


def stored_points() -> dict[str, int]:
    """Return each starting hand's equity, as its points out of `MOST_POINTS`."""
    with FILE.open(newline="") as file:
        return {row["hand"]: int(row["points"]) for row in csv.DictReader(file)}


@functools.cache
def card_tables() -> Record:
    """Return the tables for every street."""
    stored = stored_points()
    equity = np.array([stored[class_of(*holding)] for holding in HOLDINGS])
    sets = (1 << np.array(HOLDINGS, np.int64)).sum(axis=1)
    points = (equity[:, None] > equity).view(np.int8) + (equity[:, None] >= equity)
    possible = (sets[:, None] & sets) == 0
    shares = (points * possible).sum(axis=1) / (2 * math.comb(50, 2))
    tables = postflop_tables()
    low, high = np.transpose(HOLDINGS)
    tables["starting"][low, high] = tables["starting"][high, low] = shares
    return tables


@kernel
def suit_orderings(board: int) -> int:
    """Return how many boards differ from this only in suits, or 0 unless its suits are sorted."""
    orderings, run = 24, 1
    for suit in range(1, 4):
        if ranks_in(board, suit) > ranks_in(board, suit - 1):
            return 0
        run = run + 1 if ranks_in(board, suit) == ranks_in(board, suit - 1) else 1
        orderings //= run
    return orderings


@kernel
def points_over_boards(tables: Record, holes: NDArray[Any]) -> int:
    """Return the points of all `holes`, which must be closed under changes of suit."""
    total = 0
    for a in range(52):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    for e in range(d):
                        board = bit_of(a) | bit_of(b) | bit_of(c) | bit_of(d) | bit_of(e)
                        weight = suit_orderings(board)
                        for hole in holes:
                            if weight and not hole & board:
                                share = strength(tables, hole, board, group_of(board))
                                total += weight * int(share * 2 * RIVER_HOLDINGS + 0.5)
    return total


def computed_points(name: str) -> int:
    """Return a starting hand's points against every holding on every board."""
    holes = np.array([card_set(holding) for holding in HOLDINGS if class_of(*holding) == name])
    return points_over_boards(postflop_tables(), holes) // len(holes)


if __name__ == "__main__":
    computed = {name: computed_points(name) for name in {class_of(*h) for h in HOLDINGS}}
    rows = [f"{name},{computed[name]}\n" for name in sorted(computed, key=lambda n: -computed[n])]
    FILE.write_text("hand,points\n" + "".join(rows))
