"""What `bayesian` knows before play: a response to each candidate, and how each pair turns out."""

import hashlib
import importlib.metadata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.fingerprint import fingerprint
from ...agents.jit import Record, kernel, local_record
from ...agents.memory import HAND
from ...agents.player import Player
from ...agents.rules.bayesian import (
    FOLDED,
    HOLDEM_SIGNALS,
    MAX_CHANCES,
    OPPONENT_FOLDED,
    SHOWDOWN,
    library_of,
    signal_of,
    small_signal,
)
from ...agents.view import FOLD, kind_of
from ..engine.choice import NO_FAULT
from ..engine.deals import best_seat, shuffle, tables_for
from ..engine.hand import NOBODY, new_hand, play_hand
from ..engine.lineup import Lineup
from ..engine.session_state import recall
from ..games.betting import payoff, start
from ..games.game import Game
from ..measures import Array
from ..progress import SOLVING, report
from .equilibrium import table_rows
from .exploiter import exploiter_of
from .strategies import kept, name_of, unpacked
from .tree import Node, Tree, tree_of
from .values import best_response, policies_of

DEALS = 20_000  # of hold'em, for each response and candidate. Each is played in both seats.
_KEYS = (17, 19)  # No run's seed decides them.

_new_recollection = local_record(HAND)


class Library:
    """Makes the array that `bayesian` carries, on first use. The last candidate is the solver."""

    def __init__(self, game: Game, candidates: Sequence[Player], handed_over: Mapping[str, bytes]):
        self.game, self.candidates, self._handed_over = game, candidates, handed_over
        self._data: NDArray[np.uint8] | None = None
        self._packed: bytes | None = None
        if game.is_small:
            size = len(candidates) ** 2 * 2 * len(tree_of(game).endings)
            if size > MAX_CHANCES:
                raise InputError(
                    f"In {game.label}, {len(candidates) - 1} candidates would have bayesian keep "
                    f"up to {size:,} chances. The limit is {MAX_CHANCES:,}. Give fewer."
                )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_data": None, "_packed": None}

    def __call__(self) -> NDArray[np.uint8]:
        if self._data is None:
            self._data = self._made() if self.game.is_small else unpacked(self.packed())
        return self._data

    @property
    def name(self) -> str:
        """What a hold'em library is called in files and manifests. It stands for all its inputs."""
        players = [(p.name, p.rule, fingerprint(p.rule), p.traits) for p in self.candidates]
        inputs = importlib.metadata.version("blufflab"), self.game, players
        digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
        return f"bayesian-{name_of(self.game)}-{digest[:16]}"

    def packed(self) -> bytes:
        """Return a hold'em library, compressed. Unless it is cached, this takes half a minute."""
        if self._packed is None:
            doing = "Preparing bayesian for these candidates"
            self._packed = self._handed_over.get(self.name) or kept(self.name, doing, self._made, 0)
        return self._packed

    def _made(self) -> NDArray[np.uint8]:
        found = (_exactly if self.game.is_small else _by_play)(self.game, self.candidates)
        return library_of([player.name for player in self.candidates], *found)


#: The responses, their profits `[response, candidate]`, the signals' numbers, and their chances.
_Found = tuple[list[Any], Array, NDArray[np.int64], Array]


def _exactly(game: Game, candidates: Sequence[Player]) -> _Found:
    tree, theirs = tree_of(game), policies_of(Lineup(game, candidates))
    own = np.array([*(best_response(tree, policy) for policy in theirs[:-1]), theirs[-1]])
    endings = [one for seat in range(2) for one in _endings(tree, seat, own, theirs)]
    signals = np.unique(np.concatenate([numbers for numbers, *_ in endings]))
    profits, chances = np.zeros((len(own), len(own))), np.zeros((len(signals), len(own), len(own)))
    for numbers, won, by_response, by_candidate in endings:
        joint = np.einsum("rd,cd->drc", by_response, by_candidate)
        profits += np.einsum("drc,d->rc", joint, won)
        np.add.at(chances, np.searchsorted(signals, numbers), joint)
    return [table_rows(tree, policy) for policy in own], profits, signals, chances.swapaxes(0, 1)


def _endings(tree: Tree, seat: int, own: Array, theirs: Array) -> Iterator[tuple[Any, ...]]:
    """Yield, for each ending and by deal: a seat's signal, its winnings, and the two sides' chances
    of coming there, by policy. The first includes the chance of the seat and of the deal.
    """
    ways, unit = tree.deals.ways, tree.game.big_blind * (1 - 2 * seat)
    # Beside those chances stand the seat's last state and action, and the opponent's last strength.
    first = ways / ways.sum() / 2, np.ones(len(ways)), np.full(len(ways), -1), FOLD, 0
    waiting: list[tuple[Node, tuple[Any, ...]]] = [(tree.root, first)]
    for node, (by_response, by_candidate, information, last, strength) in waiting:
        places = tree.places(node.information)
        for action, child in node.children.items():
            cells = places, kind_of(action)
            if node.seat == seat:
                now = by_response * own[:, *cells], by_candidate, node.information, action, strength
            else:
                shown = tree.views["strength"][places]
                now = by_response, by_candidate * theirs[:, *cells], information, last, shown
            if child.children:
                waiting.append((child, now))
                continue
            folded = FOLDED if node.seat == seat else OPPONENT_FOLDED
            ending = folded if action == FOLD else SHOWDOWN
            shown = np.broadcast_to(0.0 if action == FOLD else now[4], len(ways))
            seen = zip(now[2].tolist(), shown.tolist(), strict=True)
            numbers = np.array([small_signal(i, now[3], ending, s) for i, s in seen])
            legal, shape = tree.legal[cells], (len(own), len(ways))
            reaches = (np.broadcast_to(reach, shape)[:, legal] for reach in now[:2])
            yield numbers[legal], child.chips[legal] / unit, *reaches


def _by_play(game: Game, candidates: Sequence[Player]) -> _Found:
    count, responses = len(candidates), []
    profits, counts = np.zeros((count, count)), np.zeros((count, count, HOLDEM_SIGNALS))
    for index, player in enumerate(candidates):
        report(SOLVING, index / count)
        response = exploiter_of(game, player) if index < count - 1 else player
        lineup = Lineup(game, [*candidates, response])
        lineup.call(_play, tables_for(game), profits[index], counts[index])
        responses.append(response.data)
    signals = np.arange(HOLDEM_SIGNALS)
    return responses, profits / (2 * DEALS), signals, counts.swapaxes(1, 2) / (2 * DEALS)


@kernel
def _play(
    game: Record, players: NDArray[Any], tables: Record, won: Array, counts: Array, fault: Record
) -> int:
    """Add up what the last player wins from each of the others, and the signals that it sees."""
    hand, told, response = new_hand(), _new_recollection(), len(players) - 1
    hand.capacity = hand.logged = 0
    for number in range(DEALS):
        shuffle(game, hand.deal, _KEYS, 0, number)
        for pairing in range(2 * response):
            candidate, seat = divmod(pairing, 2)
            order = (candidate, response) if seat else (response, candidate)
            start(game, hand.state)
            seated = players[order[0]], players[order[1]]
            failed = play_hand(game, tables, hand, seated, NOBODY, fault)
            if failed != NO_FAULT:
                return order[failed]
            recall(game, tables, hand, seat, told)
            chips = payoff(hand.state, best_seat(game, hand.deal, hand.state))
            won[candidate] += chips * (1 - 2 * seat) / game.big_blind
            counts[candidate, signal_of(told)] += 1
    return NO_FAULT
