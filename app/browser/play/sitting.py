"""A person's hands against one opponent in one game."""

import dataclasses
import secrets
from collections.abc import Sequence

from ....agents.errors import InputError
from ....agents.jit import Record
from ....agents.player import Player
from ....model.engine.interactive import CALL_CHOICE, NEXT_HAND
from ....model.engine.lineup import Lineup
from ....model.games.betting import PLAYING, legal, start
from ....model.games.game import Game
from ....model.play.interactive import WaitingTables
from ....model.play.transcript import Decision, Hand, belief_in, read_log
from ....model.settings.play import MAX_SESSION
from ..poker_table import unit_of

PERSON, OPPONENT = 0, 1  # in a hand's `players`


def new_seed() -> int:
    """Nobody is told it, since every card follows from it."""
    return secrets.randbits(63)


class Sitting:
    """`hand` and `hands` hold only what the person has seen, so they can be shown or saved whole.

    `hands` are those that are finished. A mood or a memory lasts through all of them.

    A sitting is given back by its `seed` and `deals`, which hold both seats' actions in each hand.
    So its hands come back whoever the opponent now is, and an opponent that learns sees them again.
    """

    def __init__(
        self, game: Game, opponent: Player, seed: int | None = None, deals: Sequence[list[int]] = ()
    ) -> None:
        self.game, self.opponent = game, opponent
        self.seed = new_seed() if seed is None else seed
        #: The same for the same opponent, even after a restart.
        self.against = identity_of(opponent)
        self.hands: list[Hand] = []
        self.deals: list[list[int]] = []
        self._tables = WaitingTables(Lineup(game, [opponent]), session=MAX_SESSION, whole_logs=True)
        self._tables.seed(self.seed)
        self._engine = self._tables.sittings["hand"][0]
        for actions in deals:
            self.deal(actions)
        if not deals:
            self.deal()

    @property
    def seat(self) -> int:
        return self.hand.players.index(PERSON)

    @property
    def view(self) -> Record | None:
        """What the person sees, if it is their turn."""
        return self._tables.view() if self._to_act else None

    @property
    def belief(self) -> dict[str, float]:
        """Whom the opponent takes the person for, if it is `bayesian`."""
        return belief_in(self.opponent, self._tables.memories[0])

    def deal(self, actions: list[int] | None = None) -> None:
        """Begin the next hand. Repeat its `actions`, or let the opponent act if it is first."""
        self._to_act = False
        self.deals.append([])
        self._tables.advance([NEXT_HAND])
        if actions is not None:
            self._repeat(actions)
        if self._engine["state"]["status"] != PLAYING:  # It waits for a choice all the same.
            self._tables.advance([CALL_CHOICE])
        self._catch_up()

    def act(self, action: int) -> None:
        """Play `FOLD`, `CALL` or a raise by so many chips, and the opponent's answers."""
        if (seen := self.view) is None or legal(self.game.record, seen, action) != action:
            raise InputError("That move is not allowed now.")
        self._to_act = False  # If the opponent's rule fails, the hand is void.
        self._tables.act(action)
        self._catch_up()

    def _repeat(self, actions: list[int]) -> None:
        """Take back any move of the opponent's, and act for both seats as outsiders."""
        start(self.game.record, self._engine["state"])
        self._engine["logged"], self._tables.setup["opposed"] = 0, False
        for action in actions:
            self._tables.act(action)
        # The opponent has yet to be told how the hand ended.
        self._tables.sittings["ended"], self._tables.setup["opposed"] = False, True

    def _catch_up(self) -> None:
        """Read the hand's log, and blank all that the person has not seen."""
        seat, log = int(self._tables.sittings["seat"][0]), self._tables.logs[0]
        log = log[: self._engine["logged"]].copy()
        hidden = log["seen"]["seat"] != seat
        log["believed"][hidden] = 0
        for name in ("strength", "potential", "information"):
            log["seen"][name][hidden] = 0
        hand = read_log(self.game, self._engine, log, (seat, 1 - seat), len(self.hands))
        first, second = (hand.holes[s] if hand.showdown or s == seat else [] for s in range(2))
        self.hand: Hand = dataclasses.replace(hand, holes=(first, second))
        self.deals[-1], state = log["action"].tolist(), self._engine["state"]
        self._to_act = bool(state["status"] == PLAYING and state["seat"] == seat)
        if state["status"] != PLAYING:
            self.hands.append(self.hand)


def identity_of(opponent: Player) -> str:
    return f"{opponent.name}: {opponent.rule.name} {dict(opponent.traits)}"


def own_decisions(hand: Hand) -> list[Decision]:
    return [each for each in hand.decisions if hand.players[each.seen["seat"]] == PERSON]


def winnings(game: Game, hand: Hand) -> float:
    """Return what the person won, in the table's unit."""
    return hand.payoff * (1 - 2 * hand.players.index(PERSON)) / unit_of(game)
