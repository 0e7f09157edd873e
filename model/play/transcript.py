"""Single hands played again, decision by decision, for reading and for saving."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ...agents.bluff import believed
from ...agents.jit import Record
from ...agents.view import ACTIONS, VIEW
from ..engine.deals import DEAL, best_seat, see, tables_for
from ..engine.decisions import FAULT, decide
from ..engine.lineup import Lineup
from ..engine.matches import deal_hand
from ..engine.rng import decision_draws
from ..games.betting import PLAYING, SHOWDOWN, STATE, apply, payoff, start


@dataclass(frozen=True)
class Decision:
    seen: Record  # a view, with the true strength
    believed: float  # the strength that the rule was given, which differs in a bluff
    action: int


@dataclass(frozen=True)
class Hand:
    """One hand. What comes in twos is by seat."""

    number: int
    players: tuple[int, int]  # places in the lineup
    holes: tuple[list[int], list[int]]
    board: list[int]  # the cards that came face up
    decisions: list[Decision]
    showdown: bool
    payoff: int  # chips won by seat 0


def transcribe(
    lineup: Lineup, current: Record, pair: tuple[int, int], pairing: int, numbers: Iterable[int]
) -> Iterator[Hand]:
    """Yield hands of `pair` just as the engine played them, on the deals of `pairing`."""
    game, record, tables = lineup.game, lineup.game.record, tables_for(lineup.game)
    # Records without attributes are much quicker to read from Python.
    deal, state, actions, seen = (np.zeros(1, kind)[0] for kind in (DEAL, STATE, ACTIONS, VIEW))
    held, with_attributes = game.hole_cards, np.dtype((np.record, VIEW))
    for number in numbers:
        players = pair[::-1] if number % 2 else pair
        deal_hand(record, deal, current, pairing, number)
        start(record, state)
        decisions = []
        while state["status"] == PLAYING:
            see(record, tables, deal, state, seen)
            who = players[state["seat"]]
            draws = decision_draws(deal["key"], state["street"], state["index"])
            action = decide(record, lineup.records[who], seen, draws, actions)
            if action == FAULT:
                raise lineup.error(who, seen)
            strength = believed(seen, lineup.records[who], draws[0])
            decisions.append(
                Decision(np.array(seen).view(with_attributes)[()].copy(), strength, action)
            )
            apply(record, state, action)
        cards, showdown = deal["cards"].tolist(), bool(state["status"] == SHOWDOWN)
        face_up = game.board_cards[-1 if showdown else state["street"]]
        holes, board = (cards[:held], cards[held : 2 * held]), cards[2 * held :][:face_up]
        won = payoff(state, best_seat(record, deal, state))
        yield Hand(number, players, holes, board, decisions, showdown, won)
