"""Single hands played again, decision by decision, for reading and for saving."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, new_record
from ...agents.mood import feeling
from ...agents.player import Player
from ...agents.rules import BAYESIAN
from ...agents.rules.bayesian import belief_of
from ...agents.view import VIEW
from ..engine.choice import fill_chances
from ..engine.deals import best_seat, tables_for
from ..engine.lineup import Lineup
from ..engine.matches import deal_hand
from ..engine.sessions import BROKE, button_of, deal_session_hand, play_in_session
from ..engine.shared import SHARED
from ..games.betting import PLAYING, SHOWDOWN, payoff
from ..games.game import Game
from ..pairing.schedule import Pairs
from .session_batches import SessionTable, session_records, sessions_in_round


@dataclasses.dataclass(frozen=True)
class Decision:
    seen: Record  # a view, with the true strength
    believed: float  # the strength that the rule was given, which differs in a bluff
    action: int
    chances: list[float] | None = None  # to fold, call and raise, bluffs included, if asked for
    chances_as_believed: list[float] | None = None  # the same, once any bluff was drawn


@dataclasses.dataclass(frozen=True)
class Mood:
    """How a player felt, from -1 to 1, and the traits that it therefore played with."""

    feeling: float
    confidence: float
    risk_appetite: float


@dataclasses.dataclass(frozen=True)
class Hand:
    """One hand. What comes in twos is by seat."""

    number: int  # within the round, counting any that a session did not reach
    players: tuple[int, int]  # indices in the lineup
    stacks: list[int]
    holes: tuple[list[int], list[int]]
    board: list[int]  # the cards that came face up
    decisions: list[Decision]
    showdown: bool
    payoff: int  # chips won by seat 0
    #: Its session within the round, each half of a duplicate being one, and its place there.
    session: tuple[int, int] | None = None
    moods: tuple[Mood | None, ...] = (None, None)
    #: Whom `bayesian` took its opponent for as the hand began, if chances were asked for.
    beliefs: tuple[dict[str, float], ...] = ({}, {})


def read_log(game: Game, hand: Record, log: NDArray[Any], players: Any, number: int) -> Hand:
    """Return a `HAND_IN_PLAY` as far as it has come. `players` are those in the two seats."""
    deal, state, entries = hand["deal"], hand["state"], log[: hand["logged"]].copy()
    views = entries["seen"].view(np.recarray)
    decisions = list(map(Decision, views, entries["believed"].tolist(), entries["action"].tolist()))
    cards, showdown = deal["cards"].tolist(), bool(state["status"] == SHOWDOWN)
    held, face_up = game.hole_cards, game.board_cards[-1 if showdown else state["street"]]
    holes, board = (cards[:held], cards[held : 2 * held]), cards[2 * held :][:face_up]
    won = 0 if state["status"] == PLAYING else payoff(state, best_seat(game.record, deal, state))
    seats, stacks = (int(players[0]), int(players[1])), state["stack"].tolist()
    return Hand(number, seats, stacks, holes, board, decisions, showdown, won)


def transcribe(
    lineup: Lineup, current: Record, pair: Pairs, pairing: int, first: int, chances: bool
) -> Iterator[Hand]:
    """Yield a pairing's hands just as the engine played them, from the round's hand `first` on."""
    table = _Table(lineup, current, pair, chances)
    game, deal = lineup.game.record, table.table["hand"]["deal"]
    if not current["session"]:
        deals, offset = SHARED if current["shares_deals"] else pairing, int(current["first_hand"])
        for number in range(offset + first, current["end_hand"]):
            deal_hand(game, deal, current, deals, number)
            yield from table.play(number - offset, 0, number % 2)
        return

    halves = 2 if current["duplicate"] else 1
    whole = halves * int(current["session"])
    for within in range(first // whole, sessions_in_round(current)):
        session = session_records(current, within, within + 1)
        number, length, _ = session[0].item()
        for half in range(halves):
            if first >= (offset := within * whole + half * length) + length:
                continue
            # The engine plays up to the first hand that is wanted, and stops there.
            session["length"] = begun = max(first - offset, 0)
            table.play_sessions(current, pair[None].copy(), pairing, session)
            for place in range(begun, length):
                deal_session_hand(game, deal, current, pairing, number, place)
                if not (hands := table.play(offset + place, half, button_of(number, half, place))):
                    break
                yield dataclasses.replace(hands[0], session=(halves * within + half, place))


class _Table(SessionTable):
    def __init__(self, lineup: Lineup, current: Record, pair: Pairs, chances: bool) -> None:
        super().__init__(lineup, lineup.game.most_decisions)
        self.current, self.pair, self.chances = current, np.ascontiguousarray(pair), chances

    def play(self, number: int, half: int, button: int) -> list[Hand]:
        """Play the hand that is dealt. There is none if a stack is empty."""
        lineup, table, order = self.lineup, self.table, [button, 1 - button]
        before, session_setups = table["m"][half, order], lineup.session_setups[self.pair[order]]
        work = tables_for(lineup.game), self.current, self.pair, table, self.memories
        remembered = self.memories[half, order]  # as they are before this hand changes them
        if lineup.call_in_sessions(play_in_session, *work, (half, button)) == BROKE:
            return []
        hand = read_log(lineup.game, table["hand"], self.log, self.pair[order], number)
        seated, decisions = table["seated"][order], hand.decisions
        moods = tuple(map(_mood, before, session_setups, seated))
        if self.chances:
            seated["memory"] = np.where(
                session_setups["update"], [one.ctypes.data for one in remembered], 0
            )
            decisions = [self._with_chances(one, seated[one.seen["seat"]]) for one in decisions]
            players = (lineup.players[index] for index in hand.players)
            hand = dataclasses.replace(hand, beliefs=tuple(map(belief_in, players, remembered)))
        return [dataclasses.replace(hand, decisions=decisions, moods=moods)]

    def _with_chances(self, decision: Decision, player: Record) -> Decision:
        both, chances = np.array([player, player]), np.zeros((2, 1, 3))
        both["bluff_chance"][1] = decision.believed != decision.seen["strength"]
        views = np.array([decision.seen], VIEW)
        fill_chances(self.lineup.game.record, both, views, chances, new_record(VIEW))
        return Decision(decision.seen, decision.believed, decision.action, *chances[:, 0].tolist())


def belief_in(player: Player, memory: NDArray[Any]) -> dict[str, float]:
    """Return whom a player with this memory takes its opponent for. Only `bayesian` has a view."""
    data = player.data if player.rule is BAYESIAN else None
    return {} if data is None else belief_of(data, memory)


def _mood(m: float, session_setup: Record, player: Record) -> Mood | None:
    felt = feeling(m, session_setup["mood"]), player["confidence"], player["risk_appetite"]
    return Mood(*map(float, felt)) if session_setup["moody"] else None
