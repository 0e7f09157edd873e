"""Recorded hands put through the engine's own betting, to learn what each player saw."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel
from ...agents.view import CALL, VIEW
from ...model.cards.starting import card_tables
from ...model.engine.deals import best_seat, forget, see
from ...model.engine.matches import new_deal, new_state
from ...model.games.betting import FOLDED, GAME, PLAYING, apply, legal, payoff, start
from .hand import CUT_OFF, ILLEGAL, RAISE, UNSTATED, WRONG_PAYOFF, Move, RecordedHand

MOVE = np.dtype([(field, "i8") for field in Move._fields], align=True)
HAND = np.dtype(
    [
        ("game", "i8"),  # a place in the array of records
        ("first_move", "i8"),
        ("end_move", "i8"),
        ("cards", "i8", 9),  # as in a deal, with stand-ins for those that are unknown
        ("all_known", "?"),
    ],
    align=True,
)
_FINISHED, _UNFINISHED, _ILLEGAL = range(3)
_REASONS = {_FINISHED: None, _UNFINISHED: CUT_OFF, _ILLEGAL: ILLEGAL}


class Replay(NamedTuple):
    """The first two are by hand. The others are by move, all hands' moves in a row."""

    reasons: list[str | None]  # why a hand cannot be used
    payoffs: NDArray[np.float64]  # chips won by seat 0 before rake; NaN if the cards are unknown
    views: NDArray[Any]  # strength and potential mean nothing where the hole cards are unknown
    actions: NDArray[np.int64]


def replay(hands: Sequence[RecordedHand]) -> Replay:
    """Play hands again, checking each action and any logged payoffs."""
    games: dict[Any, int] = {}
    packed = np.zeros(len(hands), HAND)
    packed["game"] = [games.setdefault(hand.game, len(games)) for hand in hands]
    packed["end_move"] = np.cumsum([len(hand.moves) for hand in hands])
    packed["first_move"][1:] = packed["end_move"][:-1]
    packed["cards"] = np.reshape([_full_deal(hand) for hand in hands], (-1, 9))
    packed["all_known"] = [all(hand.holes) and len(hand.board) == 5 for hand in hands]
    records = np.zeros(len(games), GAME)
    for game, index in games.items():
        records[index] = game.record
    moves = np.array([move for hand in hands for move in hand.moves], MOVE)

    views, actions = np.zeros(len(moves), VIEW), np.zeros(len(moves), np.int64)
    verdicts, payoffs = np.zeros(len(hands), np.int64), np.full(len(hands), np.nan)
    _replay_all(records, card_tables(), packed, moves, views, actions, verdicts, payoffs)
    payoffs += [hand.ante_credit for hand in hands]
    reasons = [
        _REASONS[verdict] or (WRONG_PAYOFF if _contradicts(hand.logged, won) else None)
        for hand, verdict, won in zip(hands, verdicts.tolist(), payoffs.tolist(), strict=True)
    ]
    return Replay(reasons, payoffs, views, actions)


def _full_deal(hand: RecordedHand) -> list[int]:
    known = {*hand.holes[0], *hand.holes[1], *hand.board}
    spare = (card for card in range(52) if card not in known)
    cards: list[int] = []
    for part, size in ((hand.holes[0], 2), (hand.holes[1], 2), (hand.board, 5)):
        cards += [*part, *(next(spare) for _ in range(size - len(part)))]
    return cards


def _contradicts(logged: tuple[float, float] | None, won: float) -> bool:
    """Rake can leave either player with less than the play gives, but never with more."""
    return logged is not None and (logged[0] > won + 0.5 or logged[1] > 0.5 - won)


@kernel
def _replay_all(
    games: NDArray[Any],
    tables: Record,
    hands: NDArray[Any],
    moves: NDArray[Any],
    views: NDArray[Any],
    actions: NDArray[np.int64],
    verdicts: NDArray[np.int64],
    payoffs: NDArray[np.float64],
) -> None:
    state, deal = new_state(), new_deal()
    for number in range(len(hands)):
        hand = hands[number]
        game = games[hand.game]
        for index in range(9):
            deal.cards[index] = hand.cards[index]
        forget(deal)
        start(game, state)
        for index in range(hand.first_move, hand.end_move):
            move, seen = moves[index], views[index]
            in_turn = move.street == state.street and move.seat != 1 - state.seat
            if state.status != PLAYING or not in_turn:
                verdicts[number] = _ILLEGAL
                break
            see(game, tables, deal, state, seen)
            action = _action(state, seen, move)
            # A fold with nothing to call passes: sites allow it, though no rule would make one.
            if move.kind == RAISE and (action <= CALL or legal(game, seen, action) != action):
                verdicts[number] = _ILLEGAL
                break
            actions[index] = action
            apply(game, state, action)
        if verdicts[number] == _FINISHED and state.status == PLAYING:
            verdicts[number] = _UNFINISHED
        decided = verdicts[number] == _FINISHED and (state.status == FOLDED or hand.all_known)
        payoffs[number] = payoff(state, best_seat(game, deal, state)) if decided else math.nan


@inlined
def _action(state: Record, seen: Record, move: Record) -> int:
    if move.kind != RAISE:
        return int(move.kind)
    if move.total == UNSTATED:
        return int(seen.min_raise)
    return int(state.carried + move.total - max(state.put[0], state.put[1]))
