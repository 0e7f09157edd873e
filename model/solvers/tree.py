"""A small game in sequence form, found by walking the betting steps with all deals at once.

A sequence is a seat's own actions so far. A realisation plan gives each sequence the chance that
the seat's own choices lead to it, and the chance of any ending is the product of the two plans.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from ...agents.jit import Record, new_record
from ...agents.view import CALL, FOLD, VIEW, kind_of
from ..engine.deals import DEAL, best_seat, forget, information, see, tables_for
from ..engine.totals import TOTALS, outcome
from ..games.betting import PLAYING, SHOWDOWN, SPLIT, STATE, action_name, apply, legal, start
from ..games.game import Game

ENDING = np.dtype([("sequence", "i8", 2), ("totals", TOTALS)], align=True)


@dataclass(frozen=True)
class Information:
    """All that a seat knows at a decision, and the choices that it has there."""

    label: str  # such as "K: check bet call / Q: bet": own card, betting, board card, betting
    seat: int
    card: str
    board: str
    seen: Record
    parent: int  # the sequence that led here
    sequences: dict[int, int]  # for each legal action, the sequence that it makes

    @property
    def actions(self) -> dict[str, int]:
        """The legal actions, by name."""
        return {action_name(self.seen, action): action for action in self.sequences}


@dataclass
class Node:
    """A point in the betting. Its arrays are by deal."""

    seat: int
    street: int
    children: dict[int, "Node"] = field(default_factory=dict)  # by action; none at an ending
    information: NDArray[np.int64] = field(init=False)  # at a decision, its state's number
    chips: NDArray[np.int64] = field(init=False)  # at an ending, what seat 0 wins


class Deals:
    """The deals that differ in their ranks: seat 0's card, seat 1's, and any board card."""

    def __init__(self, game: Game) -> None:
        self.records, ways = list[Record](), list[int]()
        for ranks in itertools.product(range(game.ranks), repeat=2 + game.board_cards[-1]):
            suits = [ranks[:place].count(rank) for place, rank in enumerate(ranks)]
            if max(suits) < game.suits:
                self.records.append(deal := new_record(DEAL))
                deal["cards"][: len(ranks)] = np.multiply(ranks, game.suits) + suits
                forget(deal)
                ways.append(math.prod(game.suits - used for used in suits))
        #: In how many ways the suits can fall, which the chance of each is proportional to.
        self.ways = np.array(ways)
        state = new_record(STATE)
        state["status"] = SHOWDOWN
        #: The seat with the better cards, or `SPLIT`.
        self.best = np.array([best_seat(game.record, deal, state) for deal in self.records])
        #: `[seat, street, deal]`: a number for the cards that the seat has seen by then.
        self.seen = np.zeros((2, game.streets, len(ways)), np.int64)
        for seat, street in np.ndindex(2, game.streets):
            state["seat"], state["street"] = seat, street
            self.seen[seat, street] = [information(game.record, d, state) for d in self.records]


@dataclass
class Tree:
    """The information states, parents first, and the endings of a game.

    A policy is an array `[information state, (fold, check or call, bet or raise)]`.
    """

    game: Game
    deals: Deals
    root: Node = field(init=False)
    states: list[Information] = field(default_factory=list)
    sizes: list[int] = field(default_factory=lambda: [1, 1])  # sequences of each seat; 0 is empty
    endings: NDArray[Any] = field(default_factory=lambda: np.zeros(0, ENDING))

    @functools.cached_property
    def views(self) -> NDArray[Any]:
        return np.array([state.seen for state in self.states], VIEW)

    @functools.cached_property
    def legal(self) -> NDArray[np.bool_]:
        """The places in a policy that stand for an action."""
        kinds = [set(map(kind_of, state.sequences)) for state in self.states]
        return np.array([[kind in own for kind in range(3)] for own in kinds])

    @functools.cached_property
    def payoffs(self) -> Any:
        """Seat 0's winnings for each two sequences, weighted by the chance of the cards. Sparse."""
        from scipy.sparse import csr_array

        winnings, pairs = self.endings["totals"]["winnings"], self.endings["sequence"]
        return csr_array((winnings, tuple(pairs.T)), tuple(self.sizes))

    @functools.cached_property
    def by_number(self) -> NDArray[np.intp]:
        """The places of the states, in the order of their `numbers`."""
        return np.argsort(self.views["information"])

    @functools.cached_property
    def numbers(self) -> NDArray[np.int64]:
        """The states' `information` numbers, ascending."""
        return np.sort(self.views["information"])

    def places(self, numbers: Any) -> NDArray[np.intp]:
        """Return the places in `states` of the states with these numbers."""
        return np.asarray(self.by_number[np.searchsorted(self.numbers, numbers)])

    def plans(self, policies: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return `[player, seat, sequence]`, the realisation plans of a stack of policies."""
        plans = np.zeros((len(policies), 2, max(self.sizes)))
        plans[:, :, 0] = 1
        for index, state in enumerate(self.states):
            plan = plans[:, state.seat]
            for action, sequence in state.sequences.items():
                plan[:, sequence] = plan[:, state.parent] * policies[:, index, kind_of(action)]
        return plans

    def reached(self, policy: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Return, for each state, whether a policy's own earlier play ever leads there."""
        plan = self.plans(policy[None])[0]
        return np.array([plan[state.seat, state.parent] > 0 for state in self.states])


@functools.lru_cache(maxsize=32)
def tree_of(game: Game) -> Tree:
    """Return the tree of a small game."""
    tree, state = Tree(game, Deals(game)), new_record(STATE)
    start(game.record, state)
    tree.root, empty = Node(int(state["seat"]), 0), np.zeros((len(tree.deals.ways), 2), np.int64)
    walked = _walk(tree, tree.root, state, empty, ("",) * game.streets)
    pairs, totals = map(np.concatenate, zip(*walked, strict=True))
    # Deals that differ only in a card which was never turned up make the same sequences.
    distinct, which = np.unique(pairs @ (tree.sizes[1], 1), return_inverse=True)
    tree.endings = np.zeros(len(distinct), ENDING)
    tree.endings["sequence"][which] = pairs
    for name, values in zip(TOTALS.names or (), totals.T, strict=True):
        tree.endings["totals"][name] = np.bincount(which, values) / tree.deals.ways.sum()
    tree.states.sort(key=_reading_order)
    return tree


def _reading_order(state: Information) -> tuple[int, ...]:
    """By seat, street, betting and cards. An earlier decision has a smaller number."""
    return state.seat, state.seen["street"], state.seen["information"]


def _walk(
    tree: Tree, node: Node, state: Record, sequences: NDArray[np.int64], words: tuple[str, ...]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    """Fill in the tree from a node on. Yield the sequences and weighted totals of its endings.

    `sequences` is `[deal, seat]`, with -1 where the seat's card forbade an action on the way.
    """
    game, deals, seat, street = tree.game, tree.deals, node.seat, node.street
    if state["status"] != PLAYING:
        totals, possible = _outcomes(game, state)[deals.best], (sequences >= 0).all(axis=1)
        node.chips = np.rint(totals["winnings"] * game.big_blind).astype(np.int64)
        weighted = structured_to_unstructured(totals) * deals.ways[:, None]
        yield sequences[possible], weighted[possible]
        return
    _, firsts, which = np.unique(deals.seen[seat, street], return_index=True, return_inverse=True)
    here = [
        _new_state(tree, deals.records[first], state, int(sequences[first, seat]), words)
        for first in firsts
    ]
    node.information = np.array([one.seen["information"] for one in here])[which]
    actions = {action: word for one in here for word, action in one.actions.items()}
    for action, word in sorted(actions.items()):
        after, made = state.copy(), sequences.copy()
        apply(game.record, after, action)
        made[:, seat] = np.array([one.sequences.get(action, -1) for one in here])[which]
        said = (*words[:street], f"{words[street]} {word}", *words[street + 1 :])
        node.children[action] = Node(int(after["seat"]), int(after["street"]))
        yield from _walk(tree, node.children[action], after, made, said)


def _outcomes(game: Game, state: Record) -> NDArray[Any]:
    """Return the totals of a finished hand, by the seat with the better cards."""
    deal, totals = new_record(DEAL), np.zeros(3, TOTALS)
    for best in (0, 1, SPLIT):
        deal["best"] = best
        outcome(game.record, deal, state, totals[best])
    return totals


def _new_state(
    tree: Tree, deal: Record, state: Record, parent: int, words: tuple[str, ...]
) -> Information:
    game, seen, sizes = tree.game, new_record(VIEW), tree.sizes
    see(game.record, tables_for(game), deal, state, seen)
    seat, street = int(seen["seat"]), int(seen["street"])
    names = [game.rank_names[card // game.suits] for card in deal["cards"][:3].tolist()]
    card = "unseen" if game.second_unseen and seat else names[seat]
    board = names[2] if game.board_cards[street] else ""
    parts = zip((card, board), words[: street + 1], strict=False)
    label = " / ".join(f"{shown}:{said}" if said else shown for shown, said in parts)
    actions = {legal(game.record, seen, a) for a in (FOLD, CALL, int(seen["min_raise"]))}
    sequences = dict(zip(sorted(actions), itertools.count(sizes[seat])))
    sizes[seat] += len(sequences)
    tree.states.append(Information(label, seat, card, board, seen, parent, sequences))
    return tree.states[-1]
