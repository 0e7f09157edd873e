"""The classic bluffing games, and the keys of play that change them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...agents.errors import InputError
from ...agents.view import MAX_STATES
from ..cards.deck import RANKS
from .game import Game

MAX_CHIPS = 1_000
#: In antes. With larger bets, a risk lover's utility would overflow.
MAX_BET = 50
#: The least and the most of each key.
GAME_KEYS = {
    "ante": (1, MAX_CHIPS),
    "bet": (1, MAX_CHIPS),
    "second_bet": (1, MAX_CHIPS),
    "ranks": (2, len(RANKS)),
    "suits": (1, 4),
    "raises": (1, 4),
}


def _fields(keys: Mapping[str, int]) -> dict[str, Any]:
    """Return the fields of a `Game` that follow from its keys."""
    bets = tuple(keys[key] for key in ("bet", "second_bet") if key in keys)
    fields = {"keys": tuple(keys.items()), "big_blind": keys["ante"], "blind": (keys["ante"],) * 2}
    fields |= {"fixed_raise": bets, "max_raises": (keys.get("raises", 1),) * len(bets)}
    if "ranks" in keys:  # They end at the king, unless all thirteen are used.
        names = RANKS if keys["ranks"] == len(RANKS) else RANKS[:-1][-keys["ranks"] :]
        fields |= {"rank_names": tuple(names), "suits": keys["suits"]}
    return fields


# Winton (2003). The toss is a deck of two cards: B's, which B never sees, is the other one.
COIN_TOSS = Game(
    name="coin-toss",
    rank_names=("low", "high"),
    bet_or_quit=True,
    second_unseen=True,
    **_fields({"ante": 1, "bet": 1}),
)

# Vajda (1956), The Theory of Games and Linear Programming, chapter I.
VAJDA = replace(COIN_TOSS, name="vajda", high_must_bet=True)

KUHN = Game(name="kuhn", **_fields({"ante": 1, "bet": 1, "ranks": 3, "suits": 1, "raises": 1}))

LEDUC = Game(
    name="leduc",
    board_cards=(0, 1),
    **_fields({"ante": 1, "bet": 2, "second_bet": 4, "ranks": 3, "suits": 2, "raises": 2}),
)


def changed_by(game: Game, given: Mapping[str, Any]) -> Game:
    """Return a standard game with some of its keys changed. It ignores those that it lacks."""
    changes = {key: given[key] for key, usual in game.keys if given.get(key) not in (None, usual)}
    if not changes:
        return game
    game = replace(game, changes=tuple(changes.items()), **_fields(dict(game.keys) | changes))
    if (cards := game.ranks * game.suits) < (dealt := 2 + game.board_cards[-1]):
        raise InputError(
            f"{game.label} has {cards} cards, and a hand needs {dealt}. Give more ranks or suits."
        )
    if max(game.fixed_raise) > MAX_BET * game.big_blind:
        raise InputError(
            f"{game.label} has a bet of over {MAX_BET} antes, which is the limit. Raise the ante."
        )
    if (states := _states(game)) > MAX_STATES:
        raise InputError(
            f"{game.label} has {states:,} information states, and the limit is {MAX_STATES:,}. "
            "Give fewer ranks or raises."
        )
    return game


def _states(game: Game) -> int:
    """With k raises, a round has 2 + 2k decisions, and 1 + 2k of its endings lead to the next."""
    raises = game.max_raises[0]
    boards = game.board_cards[-1] * (game.ranks - (game.suits == 1))
    return game.ranks * (2 + 2 * raises) * (1 + boards * (1 + 2 * raises))
