"""Heads-up Texas hold'em, with blinds of 1 and 2."""

from dataclasses import replace

from ..cards.deck import RANKS
from ..defaults import DEFAULT_STACK
from .game import Game

_COMMON = Game(
    name="",
    rank_names=tuple(RANKS),
    suits=4,
    hole_cards=2,
    board_cards=(0, 3, 4, 5),
    big_blind=2,
    blind=(1, 2),
    opener=(0, 1, 1, 1),
)

NO_LIMIT = replace(_COMMON, name="holdem", stack=(2 * DEFAULT_STACK,) * 2, rising_minimum=True)

# Four bets a street, of which the big blind is the first.
LIMIT = replace(_COMMON, name="holdem-limit", fixed_raise=(2, 2, 4, 4), max_raises=(3, 4, 4, 4))

# The game in the program of Chakraborty, Sarkar and Saha (doi 10.5281/zenodo.14840266).
CAPPED = replace(_COMMON, name="holdem-capped", opener=(0, 0, 0, 0), cap=(400, 5000, 5000, 5000))
