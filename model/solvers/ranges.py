"""A range: the chance of each holding of a known player, given its actions and the cards in sight.

This is Bayes' rule, with the player's own rule as the likelihood. A rule sees only a holding's
strength and potential, so holdings that are alike in those are one kind, and take one call.
"""

import numpy as np

from ...agents.bluff import beliefs
from ...agents.jit import Record, copy_record, inlined, kernel
from ...agents.view import VIEW
from ..cards.deck import bit_of
from ..cards.equity import fill_equities
from ..cards.starting import HOLDINGS
from ..engine.choice import consult, new_actions, new_view
from ..engine.deals import DEAL, appraise

MOST, SLOTS = len(HOLDINGS), 4096
#: Work is counted and not timed, so that it is the same on every machine. An offer counts as 1,
#: unless it is one of a rule's `many_sizes`, each of which takes an integral.
CALL_WORK, HOLDING_WORK, SIZE_WORK = 4, 5, 2

_HOLDINGS = np.dtype(
    [
        ("number", "i8"),  # that are still possible
        ("cards", "i1", (MOST, 2)),
        ("hole", "i8", MOST),  # as a set of cards
        ("weight", "f8", MOST),
        ("equity", "f8", MOST),  # the observer's against it
        ("kind", "i8", MOST),
    ],
    align=True,
)
_KINDS = np.dtype(
    [
        ("number", "i8"),
        ("strength", "f8", MOST),
        ("potential", "f8", MOST),
        ("weight", "f8", MOST),  # These sum to 1.
        ("equity", "f8", MOST),
        ("chance", "f8", MOST),  # of the action that was last asked about
        ("slot", "i2", SLOTS),  # the last kind that had each hash
    ],
    align=True,
)
RANGE = np.dtype(
    [
        ("deal", DEAL),  # with one holding after another in place of the player's real cards
        ("seat", "i8"),  # the player's
        ("own", "i8"),  # the observer's cards, as a set
        ("street", "i8"),
        ("equity_from", "i8"),  # the first street on which equities are worked out
        ("holdings", _HOLDINGS),
        ("kinds", _KINDS),
        ("work", "i8"),
        ("fault", VIEW),  # where the player's rule has `failed`
        ("failed", "?"),
    ],
    align=True,
)


@kernel
def open_range(held: Record, deal: Record, observer: int, equity_from: int) -> None:
    """Give every holding the same weight. Equities can be had from the turn or the river on."""
    copy_record(held.deal, deal)
    held.seat, held.street, held.equity_from = 1 - observer, -1, equity_from
    held.own = bit_of(deal.cards[2 * observer]) | bit_of(deal.cards[2 * observer + 1])
    holdings, size = held.holdings, 0
    for high in range(52):
        for low in range(high):
            holdings.cards[size, 0], holdings.cards[size, 1] = low, high
            holdings.hole[size], holdings.weight[size] = bit_of(low) | bit_of(high), 1.0
            size += 1
    holdings.number = size


@kernel
def move_to(game: Record, tables: Record, held: Record, street: int) -> None:
    """Drop the holdings that are ruled out by a street, and sort the others into its kinds."""
    if street == held.street:
        return
    deal, seat, holdings, kinds = held.deal, held.seat, held.holdings, held.kinds
    appraise(game, tables, deal, street, 1 - seat)  # This turns up the board.
    board, size, total = deal.board[street] if street else 0, 0, 0.0
    held.street, kinds.number = street, 0
    for index in range(holdings.number):
        hole, weight = holdings.hole[index], holdings.weight[index]
        if weight == 0 or hole & (board | held.own):
            continue
        for card in range(2):
            deal.cards[2 * seat + card] = holdings.cards[size, card] = holdings.cards[index, card]
        appraise(game, tables, deal, street, seat)
        kind = _kind_of(kinds, deal.strength[street, seat], deal.potential[street, seat])
        holdings.hole[size], holdings.weight[size], holdings.kind[size] = hole, weight, kind
        kinds.weight[kind] += weight
        size, total = size + 1, total + weight
    holdings.number = size
    held.work += HOLDING_WORK * size
    if street >= held.equity_from:
        fill_equities(tables, held.own, board, holdings.hole[:size], holdings.equity[:size])
        for index in range(size):
            kind = holdings.kind[index]
            share = holdings.weight[index] / kinds.weight[kind]
            kinds.equity[kind] += share * holdings.equity[index]
    for kind in range(kinds.number):
        kinds.weight[kind] /= total


@inlined
def _kind_of(kinds: Record, strength: float, potential: float) -> int:
    """Find a kind, or add it. Two that share a hash may be added twice, which only costs time."""
    drawing = potential >= 0  # It is NaN where there is none.
    slot = int(SLOTS * (strength + (97.3 * potential if drawing else 0.0))) % SLOTS
    kind = int(kinds.slot[slot])
    found = kind < kinds.number and kinds.strength[kind] == strength
    if not found or (drawing and kinds.potential[kind] != potential):
        kinds.slot[slot] = kind = kinds.number
        kinds.strength[kind], kinds.potential[kind] = strength, potential
        kinds.weight[kind] = kinds.equity[kind] = 0.0
        kinds.number += 1
    return kind


@kernel
def fill_likelihoods(game: Record, player: Record, held: Record, seen: Record, action: int) -> None:
    """Fill in each kind's `chance` of an action, where the player sees the betting in `seen`."""
    kinds, imagined, actions = held.kinds, new_view(), new_actions()
    copy_record(imagined, seen)
    imagined.information = -1
    for kind in range(kinds.number):
        kinds.chance[kind] = 0.0
        imagined.strength, imagined.potential = kinds.strength[kind], kinds.potential[kind]
        for strength, chance in beliefs(imagined, player):
            if chance * kinds.weight[kind] == 0 or held.failed:
                continue
            if not consult(game, player, imagined, strength, actions):
                held.failed = True
                copy_record(held.fault, imagined)
            held.work += CALL_WORK + actions.count * (SIZE_WORK if player.many_sizes else 1)
            for index in range(actions.count):
                if actions.action[index] == action:
                    kinds.chance[kind] += chance * actions.probability[index]


@kernel
def observe(game: Record, tables: Record, player: Record, held: Record, decision: Record) -> None:
    """Update the weights by one of the player's decisions in a hand log."""
    move_to(game, tables, held, decision.seen.street)
    fill_likelihoods(game, player, held, decision.seen, decision.action)
    holdings, kinds, total = held.holdings, held.kinds, 0.0
    for kind in range(kinds.number):
        total += kinds.weight[kind] * kinds.chance[kind]
    if not total > 0:  # The rule has failed, or gave this action a chance that rounds to 0.
        return
    for kind in range(kinds.number):
        kinds.weight[kind] *= kinds.chance[kind] / total
    for index in range(holdings.number):
        holdings.weight[index] *= kinds.chance[holdings.kind[index]] / total


@inlined
def equity(held: Record) -> float:
    """Return the observer's chance of winning a showdown against the range."""
    total = 0.0
    for kind in range(held.kinds.number):
        total += held.kinds.weight[kind] * held.kinds.equity[kind]
    return total
