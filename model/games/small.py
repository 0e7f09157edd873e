"""The classic bluffing games, each with an ante of 1."""

from dataclasses import replace

from .game import Game

# Winton (2003). The toss is a deck of two cards: B's, which B never sees, is the other one.
COIN_TOSS = Game(
    name="coin-toss",
    rank_names=("low", "high"),
    fixed_raise=(1,),
    max_raises=(1,),
    bet_or_quit=True,
    second_unseen=True,
)

# Vajda (1956), The Theory of Games and Linear Programming, chapter I.
VAJDA = replace(COIN_TOSS, name="vajda", high_must_bet=True)

KUHN = Game(name="kuhn", rank_names=("J", "Q", "K"), fixed_raise=(1,), max_raises=(1,))

LEDUC = replace(
    KUHN, name="leduc", suits=2, board_cards=(0, 1), fixed_raise=(2, 4), max_raises=(2, 2)
)
