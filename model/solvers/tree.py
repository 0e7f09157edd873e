"""A small game in sequence form, found by walking the betting steps over every deal.

A sequence is a seat's own actions so far. A realisation plan gives each sequence the chance that
the seat's own choices lead to it, and the chance of any ending is the product of the two plans.
"""

import functools
import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, new_record
from ...agents.view import CALL, FOLD, VIEW
from ..engine.deals import DEAL, forget, see, tables_for
from ..engine.totals import TOTALS, add, outcome
from ..games.betting import PLAYING, STATE, action_name, apply, legal, start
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


def kind_of(action: int) -> int:
    """Return where an action stands in a policy's (fold, check or call, bet or raise)."""
    return min(action, CALL + 1) - FOLD


@dataclass
class Tree:
    """The information states, parents first, and the endings of a game.

    A policy is an array `[information state, (fold, check or call, bet or raise)]`.
    """

    game: Game
    states: list[Information] = field(default_factory=list)
    sizes: list[int] = field(default_factory=lambda: [1, 1])  # sequences of each seat; 0 is empty
    endings: NDArray[Any] = field(default_factory=lambda: np.zeros(0, ENDING))

    @functools.cached_property
    def views(self) -> NDArray[Any]:
        return np.array([state.seen for state in self.states], VIEW)

    @functools.cached_property
    def payoffs(self) -> NDArray[np.float64]:
        """Seat 0's winnings for each two sequences, weighted by the chance of the cards."""
        matrix = np.zeros(self.sizes)
        matrix[tuple(self.endings["sequence"].T)] = self.endings["totals"]["winnings"]
        return matrix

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


@functools.cache
def tree_of(game: Game) -> Tree:
    """Return the tree of a small game."""
    walk = _Walk(game)
    deals = list(itertools.permutations(range(game.ranks * game.suits), 2 + game.board_cards[-1]))
    for cards in deals:
        deal, state = new_record(DEAL), new_record(STATE)
        deal["cards"][: len(cards)] = cards
        forget(deal)
        start(game.record, state)
        walk.visit(deal, state, (0, 0), ("",) * game.streets, 1 / len(deals))
    tree = walk.tree
    tree.states.sort(key=_reading_order)
    tree.endings = np.array([(pair, total.item()) for pair, total in walk.endings.items()], ENDING)
    return tree


def _reading_order(state: Information) -> tuple[int, ...]:
    """By seat, street, betting and cards. An earlier decision has a smaller number."""
    return state.seat, state.seen["street"], state.seen["information"]


class _Walk:
    def __init__(self, game: Game) -> None:
        self.game, self.tree = game, Tree(game)
        self.known: dict[int, Information] = {}
        self.endings: dict[tuple[int, int], Record] = {}
        self.seen, self.result = new_record(VIEW), new_record(TOTALS)

    def visit(
        self,
        deal: Record,
        state: Record,
        sequences: tuple[int, int],
        words: tuple[str, ...],
        chance: float,
    ) -> None:
        record = self.game.record
        if state["status"] != PLAYING:
            outcome(record, deal, state, self.result)
            if sequences not in self.endings:
                self.endings[sequences] = new_record(TOTALS)
            add(self.endings[sequences], self.result, chance)
            return
        see(record, tables_for(self.game), deal, state, self.seen)
        seat, street, key = int(state["seat"]), int(state["street"]), int(self.seen["information"])
        if key not in self.known:
            self.known[key] = self.describe(deal, sequences[seat], words[: street + 1])
        here = self.known[key]
        for word, action in here.actions.items():
            after = state.copy()
            apply(record, after, action)
            made = here.sequences[action]
            said = (*words[:street], f"{words[street]} {word}", *words[street + 1 :])
            next_sequences = (sequences[0], made) if seat else (made, sequences[1])
            self.visit(deal, after, next_sequences, said, chance)

    def describe(self, deal: Record, parent: int, words: tuple[str, ...]) -> Information:
        game, seen, sizes = self.game, self.seen.copy(), self.tree.sizes
        seat = int(seen["seat"])
        names = [game.rank_names[card // game.suits] for card in deal["cards"][:3]]
        card = "unseen" if game.second_unseen and seat else names[seat]
        board = names[2] if game.board_cards[seen["street"]] else ""
        parts = zip((card, board), words, strict=False)
        label = " / ".join(f"{shown}:{said}" if said else shown for shown, said in parts)
        actions = {legal(game.record, seen, a) for a in (FOLD, CALL, int(seen["min_raise"]))}
        sequences = dict(zip(sorted(actions), itertools.count(sizes[seat])))
        sizes[seat] += len(sequences)
        self.tree.states.append(Information(label, seat, card, board, seen, parent, sequences))
        return self.tree.states[-1]
