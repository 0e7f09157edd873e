"""A deal, and what each seat can tell from it. Nothing is worked out until a hand needs it."""

import functools
import math

import numpy as np

from ...agents.jit import Record, inlined, kernel, local_record, new_record
from ..cards.deck import bit_of
from ..cards.evaluator import evaluate
from ..cards.starting import card_tables
from ..cards.strength import (
    TABLES,
    flop_potential,
    group_of,
    prepare,
    prepare_flushes,
    strength,
    turn_potential,
)
from ..games.betting import MAX_STREETS, SHOWDOWN, SPLIT, turn_of, view
from ..games.game import Game
from .rng import derive

UNKNOWN = -2
REVEALED = 2 * MAX_STREETS

DEAL = np.dtype(
    [
        ("cards", "i1", 32),  # seat 0's, seat 1's, the board, and any dealt beyond those
        ("key", "i8"),  # of the random numbers behind its decisions
        ("best", "i8"),  # the seat with the better cards, SPLIT, or UNKNOWN
        ("known", "i8"),  # bits for what is filled in below: by street and seat, then by street
        ("board", "i8", MAX_STREETS),  # as a set of cards
        ("group", "i8", MAX_STREETS),  # of the board's ranks
        ("strength", "f8", (MAX_STREETS, 2)),
        ("potential", "f8", (MAX_STREETS, 2)),
    ],
    align=True,
)
new_deal = local_record(DEAL)


def tables_for(game: Game) -> Record:
    """Return the card tables that the kernels take. Small games never read them."""
    return _no_tables() if game.is_small else card_tables()


@functools.cache
def _no_tables() -> Record:
    return new_record(TABLES)


@inlined
def forget(deal: Record) -> None:
    """Mark a deal whose cards have changed."""
    deal.known, deal.best = 0, UNKNOWN


@inlined
def shuffle(game: Record, deal: Record, keys: tuple[int, int], pairing: int, number: int) -> None:
    """Deal a pairing's deal of that number."""
    key = derive(derive(keys[0], pairing), number)
    deal.key = derive(derive(keys[1], pairing), number)
    size = game.ranks * game.suits
    needed = 2 * game.hole_cards + game.board_cards[game.streets - 1]
    # Six bits name a card. Passing over those taken or beyond the deck keeps the rest uniform.
    mask = 63 if size > 8 else 7
    free, dealt, attempt = (1 << size) - 1, 0, 0
    while dealt < needed:
        bits = derive(key, attempt)
        attempt += 1
        for _ in range(10):
            card = bits & mask
            bits >>= 6
            deal.cards[dealt & 31] = card
            dealt += free >> card & 1
            free &= ~(1 << card)
    forget(deal)


@inlined
def see(game: Record, tables: Record, deal: Record, state: Record, seen: Record) -> None:
    """Fill in all that the seat to act sees: the betting and its own cards."""
    view(game, state, seen)
    seat, street = turn_of(state)
    if not deal.known >> (2 * street + seat) & 1:
        deal.known |= 1 << (2 * street + seat)
        appraise(game, tables, deal, street, seat)
    seen.strength = deal.strength[street, seat]
    seen.potential = deal.potential[street, seat]
    seen.information = information(game, deal, state) if game.hole_cards == 1 else -1


@inlined
def appraise(game: Record, tables: Record, deal: Record, street: int, seat: int) -> None:
    """Work out a seat's strength and potential on a street."""
    deal.potential[street, seat] = math.nan
    if game.hole_cards == 1:
        deal.strength[street, seat] = _small_strength(game, deal, street, seat)
    elif street == 0:
        deal.strength[0, seat] = tables.starting[
            deal.cards[2 * seat] & 63, deal.cards[2 * seat + 1] & 63
        ]
    else:
        _appraise_board(game, tables, deal, street, seat)
    if game.hole_cards == 2 and street + 1 < game.streets:
        _reveal(game, tables, deal, street + 1)  # Early, to be ready if the hand gets there.


@inlined
def _reveal(game: Record, tables: Record, deal: Record, street: int) -> None:
    if not deal.known >> (REVEALED + street) & 1:
        _turn_up(game, tables, deal, street)


@kernel
def _turn_up(game: Record, tables: Record, deal: Record, street: int) -> None:
    """Turn up a hold'em street's board, and have its entries in the tables fetched."""
    deal.known |= 1 << (REVEALED + street)
    deal.board[street] = board = _board(game, deal, street)
    deal.group[street] = group = group_of(board)
    prepare(tables, _hole(deal, 0), group)
    prepare(tables, _hole(deal, 1), group)
    prepare_flushes(tables, board, group)


@kernel
def _appraise_board(game: Record, tables: Record, deal: Record, street: int, seat: int) -> None:
    seat, street = seat & 1, street & (MAX_STREETS - 1)
    _reveal(game, tables, deal, street)
    hole, board, group = _hole(deal, seat), deal.board[street], deal.group[street]
    deal.strength[street, seat] = strength(tables, hole, board, group)
    if street == 1:
        deal.potential[street, seat] = flop_potential(tables, hole, board, group)
    elif street == 2:
        deal.potential[street, seat] = turn_potential(tables, hole, board, group)


@inlined
def best_seat(game: Record, deal: Record, state: Record) -> int:
    """Return the seat whose cards win a finished hand, if it came to a showdown."""
    if state.status == SHOWDOWN and deal.best == UNKNOWN:
        last = game.streets - 1
        if game.hole_cards == 1:
            first = _small_value(game, deal, last, deal.cards[0])
            second = _small_value(game, deal, last, deal.cards[1])
        else:
            board = _board(game, deal, last)
            first, second = evaluate(_hole(deal, 0) | board), evaluate(_hole(deal, 1) | board)
        deal.best = SPLIT if first == second else int(second > first)
    return int(deal.best)


@kernel
def information(game: Record, deal: Record, state: Record) -> int:
    """Return a number for what the seat to act knows in a small game, suits aside."""
    own = 1 + deal.cards[state.seat] // game.suits
    if game.second_unseen and state.seat == 1:
        own = 0
    board = 1 + deal.cards[2] // game.suits if game.board_cards[state.street] else 0
    return int((state.history * 16 + own) * 16 + board)


@inlined
def _hole(deal: Record, seat: int) -> int:
    return bit_of(deal.cards[2 * seat]) | bit_of(deal.cards[2 * seat + 1])


@inlined
def _board(game: Record, deal: Record, street: int) -> int:
    board = 0
    for index in range(game.board_cards[street]):
        board |= bit_of(deal.cards[4 + index])
    return board


@inlined
def _small_value(game: Record, deal: Record, street: int, card: int) -> int:
    rank = card // game.suits
    paired = game.board_cards[street] > 0 and deal.cards[2] // game.suits == rank
    return int(rank + game.ranks * paired)


@kernel
def _small_strength(game: Record, deal: Record, street: int, seat: int) -> float:
    if game.second_unseen and seat == 1:
        return 0.5
    mine = _small_value(game, deal, street, deal.cards[seat])
    beaten, unseen = 0.0, 0
    for card in range(game.ranks * game.suits):
        if card != deal.cards[seat] and not (game.board_cards[street] and card == deal.cards[2]):
            theirs = _small_value(game, deal, street, card)
            beaten += 1.0 if theirs < mine else 0.5 if theirs == mine else 0.0
            unseen += 1
    return beaten / unseen
