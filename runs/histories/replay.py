"""Recorded hands put through the engine's own betting, to learn what each player saw."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel
from ...agents.view import CALL, VIEW
from ...model.cards.starting import card_tables
from ...model.engine.deals import best_seat, forget, new_deal, see
from ...model.games.betting import (
    FOLDED,
    GAME,
    PLAYING,
    SHOWDOWN,
    apply,
    legal,
    new_state,
    payoff,
    start,
)
from .hand import CUT_OFF, ILLEGAL, RAISE, UNSTATED, WRONG_PAYOFF, Move, RecordedHand

MOVE = np.dtype([(field, "i8") for field in Move._fields], align=True)
HAND = np.dtype(
    [
        ("game", "i8"),  # a place in the array of records
        ("first_move", "i8"),
        ("end_move", "i8"),
        ("cards", "i8", 9),  # as in a deal, with stand-ins for those that are unknown
        ("all_known", "?"),
        ("mucked", "i8"),
        # The replay fills in the rest.
        ("verdict", "i8"),
        ("put", "f8", 2),
        ("share", "f8"),  # of the pot that the play gives to seat 0, or NaN
    ],
    align=True,
)
_FINISHED, _UNFINISHED, _ILLEGAL = range(3)
_REASONS = {_FINISHED: None, _UNFINISHED: CUT_OFF, _ILLEGAL: ILLEGAL}


class Replay(NamedTuple):
    """The first two are by hand. The others are by move, all hands' moves in a row."""

    reasons: list[str | None]  # why a hand cannot be used
    payoffs: NDArray[np.float64]  # chips won by seat 0 before rake; NaN if nothing tells
    views: NDArray[Any]  # strength and potential mean nothing where the hole cards are unknown
    actions: NDArray[np.int64]
    chosen: NDArray[np.bool_]  # False for a check that a file has after an all-in


def replay(hands: Sequence[RecordedHand]) -> Replay:
    """Play hands again, checking each action and any logged payoffs."""
    games: dict[Any, int] = {}
    packed = np.zeros(len(hands), HAND)
    packed["game"] = [games.setdefault(hand.game, len(games)) for hand in hands]
    packed["end_move"] = np.cumsum([len(hand.moves) for hand in hands])
    packed["first_move"][1:] = packed["end_move"][:-1]
    packed["cards"] = np.reshape([_full_deal(hand) for hand in hands], (-1, 9))
    packed["all_known"] = [all(hand.holes) and len(hand.board) == 5 for hand in hands]
    packed["mucked"], packed["share"] = [hand.mucked for hand in hands], np.nan
    records = np.zeros(len(games), GAME)
    for game, index in games.items():
        records[index] = game.record
    moves = np.array([move for hand in hands for move in hand.moves], MOVE)

    views, actions = np.zeros(len(moves), VIEW), np.zeros(len(moves), np.int64)
    _replay_all(records, card_tables(), packed, moves, views, actions)
    reasons, payoffs = [], np.zeros(len(hands))
    results = (packed[field].tolist() for field in ("verdict", "put", "share"))
    for place, (hand, verdict, put, share) in enumerate(zip(hands, *results, strict=True)):
        payoffs[place], fits = _result(hand, put, share)
        reasons.append(_REASONS[verdict] or (None if fits else WRONG_PAYOFF))
    return Replay(reasons, payoffs, views, actions, views["pot"] > 0)


def _full_deal(hand: RecordedHand) -> list[int]:
    known = {*hand.holes[0], *hand.holes[1], *hand.board}
    spare = (card for card in range(52) if card not in known)
    cards: list[int] = []
    for part, size in ((hand.holes[0], 2), (hand.holes[1], 2), (hand.board, 5)):
        cards += [*part, *(next(spare) for _ in range(size - len(part)))]
    return cards


def _result(hand: RecordedHand, put: list[float], share: float) -> tuple[float, bool]:
    """Return seat 0's winnings before rake, and whether what the file states fits them."""
    stake = min(put)
    pot, paid = 2 * stake, (stake - hand.ante_credit, stake + hand.ante_credit)
    taken = [0.0, 0.0]  # from the pot, after rake
    if hand.logged:
        taken = [won + cost for won, cost in zip(hand.logged, paid, strict=True)]
    elif hand.collected:
        gross = sum(hand.collected) > pot + 0.5
        taken = [c - gross * (p - stake) for c, p in zip(hand.collected, put, strict=True)]
    if math.isnan(share) and sum(taken) > 0:
        # Rake and odd chips blur the share: a half, or twelfths if there were several boards.
        parts = 2 if len(hand.board) == 5 else 12
        share = min(max(round(parts * taken[0] / sum(taken)) / parts, 0), 1)
    # Rake leaves a player with less than the play gives, and only an odd chip with more.
    slack = 0.5 + (hand.big_blind / 4 if 0 < share < 1 else 0)
    too_much = taken[0] > share * pot + slack or taken[1] > (1 - share) * pot + slack
    return share * pot - paid[0], not too_much


@kernel
def _replay_all(
    games: NDArray[Any],
    tables: Record,
    hands: NDArray[Any],
    moves: NDArray[Any],
    views: NDArray[Any],
    actions: NDArray[np.int64],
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
            all_in = min(state.put[0], state.put[1]) == min(state.stack[0], state.stack[1])
            if state.status == SHOWDOWN and all_in and move.kind == CALL:
                continue  # PokerKit asks even where there is no choice.
            if state.status != PLAYING or not in_turn:
                hand.verdict = _ILLEGAL
                break
            see(game, tables, deal, state, seen)
            action = _action(state, seen, move)
            if move.kind == RAISE and action >= state.stack[1 - state.seat] - max(
                state.put[0], state.put[1]
            ):
                # A raise that puts the opponent all-in may be below the minimum.
                seen.min_raise = min(seen.min_raise, action)
            # A fold with nothing to call passes: sites allow it, though no rule would make one.
            if move.kind == RAISE and (action <= CALL or legal(game, seen, action) != action):
                hand.verdict = _ILLEGAL
                break
            actions[index] = action
            apply(game, state, action)
        hand.put[0], hand.put[1] = state.put[0], state.put[1]
        if state.status == PLAYING:
            hand.verdict = max(hand.verdict, _UNFINISHED)
        elif state.status == FOLDED or hand.mucked != UNSTATED or hand.all_known:
            best = best_seat(game, deal, state) if hand.mucked == UNSTATED else 1 - hand.mucked
            hand.share = (1 + np.sign(payoff(state, best))) / 2


@inlined
def _action(state: Record, seen: Record, move: Record) -> int:
    if move.kind != RAISE:
        return int(move.kind)
    if move.total == UNSTATED:
        return int(seen.min_raise)
    return int(state.carried + move.total - max(state.put[0], state.put[1]))
