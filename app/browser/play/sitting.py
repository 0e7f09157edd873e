"""A person's hands against one opponent in one game."""

import secrets

from ....agents.errors import InputError
from ....agents.jit import Record, new_record
from ....agents.player import Player
from ....agents.view import CALL, FOLD, VIEW
from ....model.engine.deals import see, tables_for
from ....model.engine.lineup import Lineup
from ....model.engine.waiting import CALL_CHOICE, NEXT_HAND
from ....model.games.betting import FOLDED, PLAYING, SHOWDOWN, STATE, apply, legal, start, view
from ....model.games.game import Game
from ....model.play.transcript import Decision, Hand
from ....model.play.waiting import WaitingTables
from ....model.settings.play import MAX_SESSION

PERSON, OPPONENT = 0, 1  # in a hand's `players`


def new_seed() -> int:
    """Nobody is told it, since every card follows from it."""
    return secrets.randbits(63)


class Sitting:
    """`hand` and `hands` hold only what the person has seen, so they can be shown or saved whole.

    `hands` are those that are finished. A mood or a memory lasts through all of them.
    """

    def __init__(self, game: Game, opponent: Player) -> None:
        self.game, self.opponent = game, opponent
        self.hands: list[Hand] = []
        self._tables = WaitingTables(Lineup(game, [opponent]), session=MAX_SESSION)
        self._tables.seed(new_seed())
        self._engine = self._tables.sittings[0]
        self._state = new_record(STATE)  # of the betting, as far as `_decisions` tell it
        self.deal()

    @property
    def seat(self) -> int:
        return self.hand.players.index(PERSON)

    @property
    def view(self) -> Record | None:
        """What the person sees, if it is their turn."""
        return self._tables.view() if self._to_act else None

    def deal(self) -> None:
        """Begin the next hand, and let the opponent act if it is first."""
        self._to_act, self._decisions = False, list[Decision]()
        self._tables.advance([NEXT_HAND])
        start(self.game.record, self._state)
        if self._engine["state"]["status"] != PLAYING:  # It waits for a choice all the same.
            self._tables.advance([CALL_CHOICE])
        self._catch_up()

    def act(self, action: int) -> None:
        """Play `FOLD`, `CALL` or a raise by so many chips, and the opponent's answers."""
        if (seen := self.view) is None or legal(self.game.record, seen, action) != action:
            raise InputError("That move is not allowed now.")
        self._to_act = False  # If the opponent's rule fails, the hand is void.
        self._tables.act(action)
        self._note(action)
        self._catch_up()

    def _catch_up(self) -> None:
        """Note the opponent's actions. Of two in a row, the first closed a street: it is a call."""
        real, told, seat = self._engine["state"], self._state, int(self._engine["seat"])
        for left in reversed(range(real["actions"][1 - seat] - told["actions"][1 - seat])):
            last = FOLD if real["status"] == FOLDED else real["put"].max() - told["put"].max()
            self._note(CALL if left else int(last))
        game, showdown = self.game, bool(real["status"] == SHOWDOWN)
        cards: list[int] = self._engine["deal"]["cards"].tolist()
        held = game.hole_cards
        first, second = (
            cards[s * held :][:held] if showdown or s == seat else [] for s in range(2)
        )
        board = cards[2 * held :][: game.board_cards[-1 if showdown else real["street"]]]
        self._to_act = bool(real["status"] == PLAYING)
        won = round(self._engine["reward"] * game.big_blind) * (1 - 2 * seat)
        self.hand: Hand = Hand(
            *(len(self.hands), (seat, 1 - seat), list(game.stack), (first, second), board),
            *(list(self._decisions), showdown, won),
        )
        if not self._to_act:
            self.hands.append(self.hand)

    def _note(self, action: int) -> None:
        record, seen = self.game.record, new_record(VIEW)
        if self._state["seat"] == self._engine["seat"]:
            see(record, tables_for(self.game), self._engine["deal"], self._state, seen)
        else:
            view(record, self._state, seen)  # the betting, and nothing of its cards
        self._decisions.append(Decision(seen, float(seen["strength"]), action))
        apply(record, self._state, action)


def own_decisions(hand: Hand) -> list[Decision]:
    return [each for each in hand.decisions if hand.players[each.seen["seat"]] == PERSON]


def winnings(game: Game, hand: Hand) -> float:
    """Return what the person won, in big blinds or antes."""
    return hand.payoff * (1 - 2 * hand.players.index(PERSON)) / game.big_blind
