"""The people at /play. The server holds each one's hands, under a token that their tab keeps."""

import secrets
import threading
from collections import OrderedDict
from typing import Any, NamedTuple

from ....agents.errors import InputError
from ....agents.player import Player
from ....model.games.game import Game
from ....model.play.transcript import Hand
from ..live import Live
from ..tab import Tab
from .moves import action_for
from .sitting import Sitting

MAX_VISITORS = 50
MAX_HANDS = 5_000  # of one visitor, at a few kilobytes each

_visitors: OrderedDict[str, "Visitor"] = OrderedDict()
_LOCK = threading.Lock()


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
        self._population: Live | None = None

    def population(self, tab: Tab) -> Live:
        """Return the first page's run. A reload starts that anew, and must not change the fit."""
        if self._population is None or not tab.untouched:
            self._population = tab.live.peek()
        return self._population

    def sit(self, game: Game, opponent: Player) -> Sitting:
        """Return the sitting against this opponent, which goes on where it was left."""
        for sitting in self.sittings:
            known = sitting.game, sitting.opponent.name, sitting.opponent.behaviour
            if known == (game, opponent.name, opponent.behaviour):
                return sitting
        return Sitting(game, opponent)

    def move_to(self, sitting: Sitting, choice: dict[str, Any]) -> None:
        kept = [other for other in self.sittings if other.hands or other is sitting]
        self.sittings = kept if sitting in kept else [*kept, sitting]
        self.sitting, self.choice, self.turn = sitting, choice, self.turn + 1

    def move(self, turn: object, move: str, size: object = None) -> None:
        """Fold, call, raise to a size, or deal the next hand, unless that turn is over."""
        if turn != self.turn or (sitting := self.sitting) is None:
            return
        if move != "deal":
            action = action_for(sitting, move, size)
            self.turn += 1
            sitting.act(action)
        elif sum(len(each.hands) for each in self.sittings) >= MAX_HANDS:
            raise InputError(f"A tab keeps {MAX_HANDS:,} hands. Download them, and start afresh.")
        elif sitting.view is None:
            self.turn += 1
            sitting.deal()

    def played(self, game: Game) -> Played:
        """Return a copy that later hands do not change."""
        own = [sitting for sitting in self.sittings if sitting.game == game]
        return Played(self.name, game, [(s.opponent.name, list(s.hands)) for s in own])


def visitor_with(token: str) -> Visitor:
    """Return a token's visitor, or a new one."""
    return keep(token, _visitors.get(token) or Visitor())


def keep(token: str, visitor: Visitor) -> Visitor:
    """Hold a visitor as the latest. Those with no hands are forgotten first, then the idlest."""
    with _LOCK:
        _visitors.pop(token, None)
        if len(_visitors) >= MAX_VISITORS:
            del _visitors[min(_visitors, key=lambda t: any(s.hands for s in _visitors[t].sittings))]
        _visitors[token] = visitor
    return visitor
