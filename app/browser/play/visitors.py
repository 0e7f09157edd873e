"""A person at /play: their name, their sittings, and the one that they are at."""

import secrets
from typing import Any, NamedTuple

from ....agents.errors import InputError
from ....agents.player import Player
from ....model.games.game import Game
from ....model.play.transcript import Hand
from ..live import Live
from ..tab import Tab
from .moves import action_for
from .sitting import Sitting, identity_of

MAX_HANDS = 5_000  # at a few kilobytes each


class Played(NamedTuple):
    """A person's finished hands in one game: for each sitting, the opponent's name and those."""

    name: str
    game: Game
    sittings: list[tuple[str, list[Hand]]]

    @property
    def hands(self) -> list[Hand]:
        return [hand for _, hands in self.sittings for hand in hands]


class Visitor:
    def __init__(self) -> None:
        # Those of a class who give no name must not be fitted as one person.
        self.name = f"Guest {secrets.randbelow(900_000) + 100_000}"
        self.sittings: list[Sitting] = []
        self.sitting: Sitting | None = None
        #: What the boxes for the game and the opponent said when the sitting began.
        self.choice: dict[str, Any] = {"game": "kuhn", "keys": {}, "opponent": "solver"}
        self.choice["traits"] = "confidence=0.2,bluff=0.3"
        #: Counts changes at the table. A move names the turn that it answers, and so acts once.
        self.turn = 0
        #: Anything that they should know about the keeping of their hands.
        self.notice = ""
        self._population: Live | None = None

    def population(self, tab: Tab) -> Live:
        """Return the first page's run. A reload starts that anew, and must not change the fit."""
        if self._population is None or not tab.untouched:
            self._population = tab.live.peek()
        return self._population

    @property
    def hand_count(self) -> int:
        return sum(len(sitting.hands) for sitting in self.sittings)

    def sit(self, game: Game, opponent: Player) -> Sitting:
        """Return the sitting against this opponent, which goes on where it was left."""
        for sitting in self.sittings:
            if (sitting.game, sitting.against) == (game, identity_of(opponent)):
                if sitting.opponent.behaviour == opponent.behaviour:
                    return sitting
                return Sitting(game, opponent, sitting.seed, sitting.deals)  # It had a stand-in.
        return Sitting(game, opponent)

    def move_to(self, sitting: Sitting, choice: dict[str, Any]) -> None:
        """A sitting keeps its place, which is its session's number in a download."""
        kept = {(other.game, other.against): other for other in self.sittings if other.hands}
        self.sittings = list((kept | {(sitting.game, sitting.against): sitting}).values())
        self.sitting, self.choice, self.turn = sitting, choice, self.turn + 1

    def move(self, turn: object, move: str, size: object = None) -> None:
        """Fold, call, raise to a size, or deal the next hand, unless that turn is over."""
        if turn != self.turn or (sitting := self.sitting) is None:
            return
        if move != "deal":
            action = action_for(sitting, move, size)
            self.turn += 1
            sitting.act(action)
        elif self.hand_count >= MAX_HANDS:
            raise InputError(f"{MAX_HANDS:,} hands is the limit. Download them, and start afresh.")
        elif sitting.view is None:
            self.turn += 1
            sitting.deal()

    def played(self, game: Game) -> Played:
        """Return a copy that later hands do not change."""
        own = [sitting for sitting in self.sittings if sitting.game == game]
        return Played(self.name, game, [(s.opponent.name, list(s.hands)) for s in own])
