"""The response: from a belief about the opponent's policy to a policy, in one pass over the tree.

Both `qre` and `level-k` rest on it. Policies and beliefs are held as logarithms, because a precise
player's mistakes are too rare for a float, and beliefs must still follow them.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel
from ...agents.prospects import BIASES, Numbers, sure_amount
from ...agents.view import kind_of
from ..games.betting import SPLIT
from ..games.game import Game
from .tree import Node, tree_of

#: The traits that a response reads.
TASTES = np.dtype([(name, "f8") for name in ("confidence", "risk_appetite", *BIASES)], align=True)
NONE = -1
#: A point in the betting, as a seat sees it who holds certain cards. Parents come first.
PLACE = np.dtype(
    [
        ("parent", "i8"),
        ("first", "i8"),  # its deals, which stand together
        ("end", "i8"),
        ("made_by", "i8"),  # the seat's own action that leads here, as a cell of a policy, or NONE
        ("state", "i8"),  # in which the seat decides here, or NONE
        ("chance", "f8"),  # of coming here from the parent, as the seat expects it
    ],
    align=True,
)
#: A deal that the seat thinks possible at a place.
POSSIBLE = np.dtype(
    [
        ("before", "i8"),  # the same deal at the parent
        ("made_by", "i8"),  # the opponent's action that leads here, as a cell, or NONE
        ("outcome", "i8"),  # among the amounts, if the hand ends here, or NONE
        ("log_chance", "f8"),  # of the deal itself
        ("showdown", "f8"),  # 1 if the seat would win it, -1 if it would lose, and else 0
        ("log_belief", "f8"),
        ("belief", "f8"),
    ],
    align=True,
)


class Outlook(NamedTuple):
    """A game as both seats see it with each card. A response uses it as room to work in."""

    places: NDArray[Any]
    deals: NDArray[Any]
    amounts: Numbers  # that a hand can win, in antes, ascending
    lotteries: Numbers  # [place, amount]
    legal: NDArray[np.bool_]  # by cell. A policy's cell is 3 · state + kind of action.


@kernel
def respond(
    outlook: Outlook, tastes: Record, precision: float, believed: Numbers, policy: Numbers
) -> None:
    """Fill in the log `policy` of a player who believes that the opponent's is `believed`."""
    places, lotteries = outlook.places, outlook.lotteries
    for at in range(len(places)):
        _update_belief(places[at], outlook.deals, tastes, believed)
        for amount in range(lotteries.shape[1]):
            lotteries[at, amount] = 0

    for at in range(len(places) - 1, -1, -1):  # A place's children follow it, and are done first.
        place = places[at]
        if outlook.deals[place.first].outcome != NONE:
            for deal in outlook.deals[place.first : place.end]:
                lotteries[at, deal.outcome] += deal.belief
        if place.made_by != NONE:
            worth = sure_amount(outlook.amounts, lotteries[at], tastes.risk_appetite / 2, tastes)
            policy[place.made_by] = precision * worth
            if places[at - 1].parent == place.parent:
                continue
            # This is the first of a decision's actions, so all of them now have their worth.
            normalise(policy, outlook.legal, places[place.parent].state)
            child = at
            while child < len(places) and places[child].parent == place.parent:
                _add(lotteries, place.parent, child, math.exp(policy[places[child].made_by]))
                child += 1
        elif place.parent != NONE:
            _add(lotteries, place.parent, at, place.chance)


@inlined
def _update_belief(place: Record, deals: NDArray[Any], tastes: Record, believed: Numbers) -> None:
    """Fill in a place's belief and its chance, from the parent's belief."""
    here, top, total = deals[place.first : place.end], -math.inf, 0.0
    if place.made_by != NONE:  # Its own action tells it nothing.
        for deal in here:
            deal.log_belief, deal.belief = deals[deal.before].log_belief, deals[deal.before].belief
        return
    for deal in here:
        if place.parent == NONE:
            deal.log_belief = deal.log_chance + 2 * tastes.confidence * deal.showdown
        else:
            deal.log_belief = deals[deal.before].log_belief
            deal.log_belief += believed[deal.made_by] if deal.made_by != NONE else 0.0
        top = max(top, deal.log_belief)
    for deal in here:
        deal.belief = _relative(deal.log_belief, top)
        total += deal.belief
    log_chance = top + math.log(total)
    place.chance, cursed = math.exp(log_chance), tastes.cursedness
    for deal in here:
        deal.log_belief, deal.belief = deal.log_belief - log_chance, deal.belief / total
        if cursed and deal.made_by != NONE:
            # If each card takes the action with (1 - χ) σ + χ · the mean σ, the action's chance is
            # unchanged, and Bayes' rule gives (1 - χ) · the true posterior + χ · the prior.
            deal.log_belief = np.logaddexp(
                math.log1p(-cursed) + deal.log_belief,
                math.log(cursed) + deals[deal.before].log_belief,
            )
            deal.belief = math.exp(deal.log_belief)


@inlined
def _add(lotteries: Numbers, parent: int, child: int, chance: float) -> None:
    for amount in range(lotteries.shape[1]):
        lotteries[parent, amount] += chance * lotteries[child, amount]


@inlined
def normalise(policy: Numbers, legal: NDArray[np.bool_], state: int) -> None:
    """Turn a state's logits into the logarithms of its chances."""
    top, total = -math.inf, 0.0
    for cell in range(3 * state, 3 * state + 3):
        policy[cell] = policy[cell] if legal[cell] else -math.inf
        top = max(top, policy[cell])
    for cell in range(3 * state, 3 * state + 3):
        total += _relative(policy[cell], top) if legal[cell] else 0.0
    top += math.log(total)
    for cell in range(3 * state, 3 * state + 3):
        policy[cell] -= top


@inlined
def _relative(log: float, top: float) -> float:
    """Most of the work is in exponentials, and half of them are of 0."""
    return 1.0 if log == top else math.exp(log - top)


def even_policy(game: Game) -> Numbers:
    """Return the log policy, by cell, that picks evenly among the legal actions."""
    legal = tree_of(game).legal
    return np.where(legal, -np.log(legal.sum(axis=1, keepdims=True)), -np.inf).ravel()


def outlook_of(game: Game) -> Outlook:
    """Return a game's outlook, with room of its own, so that threads need not share it."""
    places, deals, amounts = _unfolded(game)
    lotteries = np.empty((len(places), len(amounts)))
    return Outlook(places.copy(), deals.copy(), amounts, lotteries, tree_of(game).legal.ravel())


@functools.lru_cache(maxsize=8)
def _unfolded(game: Game) -> tuple[NDArray[Any], NDArray[Any], Numbers]:
    """Unfold the tree for each seat and what it has seen, breadth first."""
    tree, places, parts = tree_of(game), list[tuple[int, ...]](), list[NDArray[Any]]()
    deals, chips, stored = tree.deals, list[NDArray[Any]](), 0
    for seat in range(2):
        showdown = np.where(deals.best == SPLIT, 0, np.where(deals.best == seat, 1, -1))
        # Each has a node, the street whose cards are seen, the deals that fit, and its origin.
        waiting: list[tuple[Node, int, NDArray[np.intp], int, int, Any, Any]] = [
            (tree.root, 0, np.flatnonzero(deals.seen[seat, 0] == card), NONE, NONE, NONE, NONE)
            for card in np.unique(deals.seen[seat, 0])
        ]
        for node, street, some, parent, own, theirs, before in waiting:
            part, here, state = np.zeros(len(some), POSSIBLE), len(places), NONE
            part["before"], part["made_by"], part["showdown"] = before, theirs, showdown[some]
            part["log_chance"], indices = np.log(deals.ways[some]), stored + np.arange(len(some))
            if node.street > street:  # The board card is turned up.
                seen = deals.seen[seat, node.street, some]
                for fits in np.unique(seen)[:, None] == seen:
                    waiting.append((node, node.street, some[fits], here, NONE, NONE, indices[fits]))
            elif node.children:
                states = tree.places(node.information[some])
                state = states[0] if node.seat == seat else NONE
                for action, child in node.children.items():
                    cells = 3 * states + kind_of(action)
                    if node.seat != seat:
                        waiting.append((child, street, some, here, NONE, cells, indices))
                    elif tree.legal.flat[cells[0]]:
                        waiting.append((child, street, some, here, cells[0], NONE, indices))
            won = np.full(len(some), np.nan) if node.children else node.chips[some] * (1 - 2 * seat)
            places.append((parent, stored, stored := stored + len(some), own, state, 0))
            parts.append(part)
            chips.append(won)
    possible, won = np.concatenate(parts, dtype=POSSIBLE), np.concatenate(chips)
    amounts = np.unique(won[~np.isnan(won)])
    possible["outcome"] = np.where(np.isnan(won), NONE, np.searchsorted(amounts, won))
    return np.array(places, PLACE), possible, amounts / game.big_blind
