"""The games. A new one is a `Game` in a file here, and an entry below."""

import re

from ...agents.errors import InputError, shown, unknown
from .game import Game
from .holdem import CAPPED, LIMIT, NO_LIMIT
from .small import COIN_TOSS, GAME_KEYS, KUHN, LEDUC, VAJDA, changed_by

GAMES = {game.name: game for game in (NO_LIMIT, LIMIT, CAPPED, VAJDA, COIN_TOSS, KUHN, LEDUC)}


def game_named(name: str) -> Game:
    """Return the game of that name."""
    if not isinstance(name, str) or name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name]


def game_labelled(label: str) -> Game:
    """Return the game whose `label` this is."""
    keys = {key: int(value) for key, value in re.findall(r"(\w+)=(\d{1,4})", label)}
    within = all(low <= keys.get(key, low) <= high for key, (low, high) in GAME_KEYS.items())
    game = changed_by(game_named(label.partition(" ")[0]), keys if within else {})
    if game.label != label or not game.is_small:
        raise InputError(f"{shown(label)} is not a small game's name, such as 'kuhn (bet=2)'.")
    return game


def require_small(game: Game, wanted: str, instead: str) -> None:
    """Refuse something that needs the whole game tree, unless the game is small."""
    if not game.is_small:
        small = ", ".join(name for name, other in GAMES.items() if other.is_small)
        raise InputError(
            f"{wanted} needs a game small enough to solve ({small}), and {game.name} is not. "
            f"In {game.name}, {instead}."
        )
