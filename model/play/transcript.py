"""Single hands played again, decision by decision, for reading and for saving."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.bluff import believed
from ...agents.jit import Record, new_record
from ...agents.mood import feeling
from ...agents.view import ACTIONS, VIEW
from ..engine.deals import DEAL, best_seat, see, tables_for
from ..engine.decisions import FAULT, decide, fill_chances
from ..engine.faults import rule_error, session_error
from ..engine.lineup import Lineup
from ..engine.matches import deal_hand
from ..engine.minds import FAILURE, leave_seat, take_seat
from ..engine.rng import decision_draws
from ..engine.sessions import bring_stacks, button_of, deal_session_hand, play_sessions
from ..engine.shared import SHARED
from ..engine.totals import BY_SESSION, TOTALS
from ..games.betting import GAME, PLAYING, SHOWDOWN, STATE, apply, payoff, start
from ..pairing.schedule import Pairs
from .sessions import session_count, sessions_of, workspace

_WITH_ATTRIBUTES = np.dtype((np.record, VIEW))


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


def transcribe(
    lineup: Lineup, current: Record, pair: Pairs, pairing: int, first: int, chances: bool
) -> Iterator[Hand]:
    """Yield a pairing's hands just as the engine played them, from the round's hand `first` on."""
    table = _Table(lineup, chances)
    if current["session"]:
        yield from _sessions(table, current, pair, pairing, first)
        return
    deals, offset = SHARED if current["shares_deals"] else pairing, int(current["first_hand"])
    for number in range(offset + first, current["end_hand"]):
        deal_hand(table.game, table.deal, current, deals, number)
        players = pair[::-1] if number % 2 else pair
        yield table.play(number - offset, players, lineup.records[players])


def _sessions(
    table: "_Table", current: Record, pair: Pairs, pairing: int, first: int
) -> Iterator[Hand]:
    lineup, halves = table.lineup, 2 if current["duplicate"] else 1
    game, minds, failure = lineup.game.record, lineup.minds[pair], new_record(FAILURE)
    whole = halves * int(current["session"])
    for within in range(first // whole, session_count(current)):
        session = sessions_of(current, within, within + 1)
        number, length, _ = session[0].item()
        for half in range(halves):
            offset = within * whole + half * length
            if first >= offset + length:
                continue
            # The engine plays up to the first hand that is wanted, and stops there.
            session["length"] = begun = max(first - offset, 0)
            sides, memories, seated = room = workspace(lineup)
            sums = np.zeros((1, 1), TOTALS), np.zeros((1, 1), BY_SESSION)
            work = table.tables, current, pair[None].copy(), pairing, session, *room
            lineup.call_with_minds(play_sessions, *work, *sums)
            m, won = sides["m"][half].tolist(), int(sides["won"][half, 0])

            for place in range(begun, length):
                button = button_of(number, half, place)
                if current["carry_stacks"] and not bring_stacks(table.game, game, won, button):
                    break
                deal_session_hand(game, table.deal, current, pairing, number, place)
                order, moods = [button, 1 - button], []
                for side in order:
                    own, mind = seated[side], minds[side]
                    take_seat(own, lineup.records[pair[side]], mind, m[side], memories[half, side])
                    felt = feeling(m[side], mind["mood"]), own["confidence"], own["risk_appetite"]
                    moods.append(Mood(*map(float, felt)) if mind["moody"] else None)
                hand = table.play(offset + place, pair[order], seated[order])
                ended = table.game, table.tables, table.deal, table.state
                for seat, side in enumerate(order):
                    m[side] = leave_seat(*ended, seat, seated[side], minds[side], m[side], failure)
                    if math.isnan(m[side]):
                        raise session_error(lineup.game, lineup.players[pair[side]], failure)
                won += -hand.payoff if button else hand.payoff
                where = halves * within + half, place
                yield dataclasses.replace(hand, session=where, moods=tuple(moods))


class _Table:
    """Room for one hand. Records without attributes are much quicker to read from Python."""

    def __init__(self, lineup: Lineup, chances: bool) -> None:
        self.lineup, self.chances, self.tables = lineup, chances, tables_for(lineup.game)
        self.game = np.array([lineup.game.record], GAME)[0]
        kinds = DEAL, STATE, ACTIONS, VIEW
        self.deal, self.state, self.actions, self.seen = (np.zeros(1, kind)[0] for kind in kinds)

    def play(self, number: int, players: Pairs, seated: NDArray[Any]) -> Hand:
        """Play the hand that is dealt, between the `PLAYER` records in the two seats."""
        game, deal, state, seen = self.game, self.deal, self.state, self.seen
        played = self.lineup.game
        start(game, state)
        decisions = []
        while state["status"] == PLAYING:
            see(game, self.tables, deal, state, seen)
            seat = state["seat"]
            draws = decision_draws(deal["key"], state["street"], state["index"])
            action = decide(game, seated[seat], seen, draws, self.actions)
            if action == FAULT:
                raise rule_error(played, self.lineup.players[players[seat]], seen, seated[seat])
            view = np.array(seen).view(_WITH_ATTRIBUTES)[()].copy()
            belief, chances = believed(seen, seated[seat], draws[0]), []
            if self.chances:
                both = seated[[seat, seat]]
                both["bluff_chance"][1] = belief != seen["strength"]
                chances = self._chances(both)
            decisions.append(Decision(view, belief, action, *chances))
            apply(game, state, action)
        cards, showdown = deal["cards"].tolist(), bool(state["status"] == SHOWDOWN)
        held, face_up = played.hole_cards, played.board_cards[-1 if showdown else state["street"]]
        holes, board = (cards[:held], cards[held : 2 * held]), cards[2 * held :][:face_up]
        won, (first, second) = payoff(state, best_seat(game, deal, state)), players.tolist()
        stacks = game["stack"].tolist()
        return Hand(number, (first, second), stacks, holes, board, decisions, showdown, won)

    def _chances(self, players: NDArray[Any]) -> list[list[float]]:
        chances = np.zeros((len(players), 1, 3))
        fill_chances(self.game, players, np.array([self.seen]), chances, new_record(VIEW))
        return list(chances[:, 0].tolist())
