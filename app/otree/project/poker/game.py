"""The rules of a game, which are all looked up in its file in games/."""

import functools
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "games"
#: The operating system's generator has no seed, so earlier deals say nothing of later ones.
CHANCE = random.SystemRandom()


@functools.cache
def read_game(name: str) -> dict[str, Any]:
    """Return the data in games/NAME.json."""
    files = {file.stem: file for file in FOLDER.glob("*.json")}
    if name not in files:
        raise ValueError(f"There is no game {name!r} in games/. Choose from: {', '.join(files)}.")
    return dict(json.loads(files[name].read_text("utf-8")))


def deal(game: dict[str, Any]) -> list[str]:
    """Return the first player's card, the second player's, and any card for the board."""
    return CHANCE.sample(game["ranks"] * game["suits"], 2 + game["board_cards"])


@dataclass(frozen=True)
class Position:
    """A point in a hand. `betting` is the moves so far, such as "check bet"."""

    game: dict[str, Any]
    cards: list[str]
    betting: str

    @property
    def node(self) -> dict[str, Any]:
        return dict(self.game["nodes"][self.betting])

    @property
    def seat(self) -> int | None:
        """Who is to move: 0 for the first player, 1 for the second, or None at the end."""
        return self.node.get("seat")

    @property
    def state(self) -> str:
        """What the player to move knows, in the words that `blufflab fit` reads."""
        return str(self.node["state"].format(*self._known))

    @property
    def moves(self) -> dict[str, int]:
        """The legal moves, and the chips that each costs."""
        costs = self.node["moves"]
        return {move: costs[move] for move in self.node["only"].get(" ".join(self._known), costs)}

    @property
    def winnings(self) -> tuple[int, int]:
        """The chips that each seat won in a finished hand."""
        chips = self.node["first_wins"][self.game["winners"][" ".join(self.cards)]]
        return chips, -chips

    def seen_by(self, seat: int) -> list[str | None]:
        """Return a seat's own card, its opponent's and any board card, with None if face down."""
        showdown = self.node.get("showdown")
        own = self.cards[seat] if showdown or seat == 0 or self.game["second_looks"] else None
        board = [card if self.node["board"] else None for card in self.cards[2:]]
        return [own, self.cards[1 - seat] if showdown else None, *board]

    def computer_move(self) -> str:
        chances = self.node["chances"][" ".join(self._known)]
        return str(CHANCE.choices([*self.node["moves"]], chances)[0])

    def timeout_move(self) -> str:
        """Return the cheapest legal move, which is to check where that is allowed."""
        return min(self.moves, key=self.moves.__getitem__)

    @property
    def _known(self) -> list[str]:
        own, _, *board = self.seen_by(self.node["seat"])
        return [own or "unseen", *filter(None, board)]
