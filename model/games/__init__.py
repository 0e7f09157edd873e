"""The games. A new one is a `Game` in a file here, and an entry below."""

from ...agents.errors import InputError, unknown
from .game import Game
from .holdem import CAPPED, LIMIT, NO_LIMIT
from .small import COIN_TOSS, KUHN, LEDUC, VAJDA

GAMES = {game.name: game for game in (NO_LIMIT, LIMIT, CAPPED, VAJDA, COIN_TOSS, KUHN, LEDUC)}


def game_named(name: str) -> Game:
    """Return the game of that name."""
    if not isinstance(name, str) or name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name]


def require_small(game: Game, wanted: str, instead: str) -> None:
    """Refuse something that needs the whole game tree, unless the game is small."""
    if not game.is_small:
        small = ", ".join(name for name, other in GAMES.items() if other.is_small)
        raise InputError(
            f"{wanted} needs a game small enough to solve ({small}), and {game.name} is not. "
            f"In {game.name}, {instead}."
        )
