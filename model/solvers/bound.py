"""A lower bound on a hold'em player's exploitability: what its exploiter wins in real play.

The exploiter plays a banded best response, until local best response takes over. A pilot chooses
the street for that. The bound is then measured on fresh deals, so it gains nothing from the luck
that made one street seem best.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel, new_record
from ...agents.player import Player, no_exact_value
from ..defaults import BOUND_BLOCKS
from ..engine.choice import NO_FAULT
from ..engine.deals import best_seat, shuffle, tables_for
from ..engine.hand import DECISION, HAND_IN_PLAY, NOBODY, decisions_at, log_to, play_hand
from ..engine.lineup import Lineup
from ..engine.rng import Stream, decision_draws, generator
from ..games.betting import MAX_STREETS, payoff, start
from ..games.game import Game
from ..measures import Array, estimate
from .exploiter import exploiter_of
from .local_response import take_over
from .ranges import RANGE

BLOCKS, DEALS = BOUND_BLOCKS, 300_000
#: The streets on which local best response may take over.
TAKEOVERS = NEVER, RIVER, TURN = MAX_STREETS, 3, 2
#: A pilot may do this much work, as ranges count it, for each deal that was asked for. The bound
#: gets `PILOTS_WORTH` times its pilot's deals, if that is no more than were asked for.
PILOT_WORK, PILOTS_WORTH = 250, 8
#: Local best response is slow, and small pots add little to the variance. So a pot is played on
#: with the chance pot / `LARGE_POT` (in big blinds), and its result is divided by that chance.
LARGE_POT = 100
LOG_LENGTH = 64  # A hand that takes more decisions to reach the street is not taken over.
_LOT = -1  # in place of a decision's index, for a draw that no decision has


class Winnings(NamedTuple):
    """What an exploiter won in so many duplicate deals."""

    takeover: int
    deals: int
    won: Array  # [street, block]: big blinds, from the hands that end on each street

    @property
    def total(self) -> dict[str, float]:
        """The columns `exploitability_bound`, `exploitability_bound_se` and so on."""
        columns = self._per_hand(self.won.sum(axis=0, keepdims=True), "exploitability_bound")
        return {name: values.item() for name, values in columns.items()}

    def less(self, errors: float) -> float:
        """Return the bound less so many standard errors. Blocks that are all alike have none."""
        bound, error, *_ = self.total.values()
        return bound - errors * float(np.nan_to_num(error))

    @property
    def leaks(self) -> dict[str, Array]:
        """The columns `leak`, `leak_se` and so on, with a row for each street."""
        return self._per_hand(self.won, "leak")

    def _per_hand(self, won: Array, name: str) -> dict[str, Array]:
        hands = np.full(won.shape, 2 * self.deals / BLOCKS)
        return estimate({"winnings": won, "hands": hands}, "profit", False, name)


def exploited(game: Game, player: Player, seed: int, deals: int = DEALS) -> Winnings:
    """Return what the exploiter that has the best pilot wins, in at most so many fresh deals."""
    if player.remembers:
        raise no_exact_value(player, "Use `match` to measure it, for instance against solver")
    lineup = Lineup(game, [exploiter_of(game, player), player])
    if not hasattr(player.rule.code.definition.owner, "py_func"):
        return played(lineup, NEVER, seed, deals)  # Ranges would take a rule in plain Python hours.
    pilots = [played(lineup, takeover, seed, deals, pilot=True) for takeover in TAKEOVERS]
    # A low end counts, so an exploiter that is measured roughly must be clearly better. The banded
    # one is the quickest and the most precise, so it takes stronger evidence to give it up.
    best = max(pilots, key=lambda pilot: pilot.less(2))
    best = max(pilots[0], best, key=lambda pilot: pilot.less(3))
    return played(lineup, best.takeover, seed, min(PILOTS_WORTH * best.deals, deals))


def played(lineup: Lineup, takeover: int, seed: int, deals: int, pilot: bool = False) -> Winnings:
    """Return what a lineup's first player wins from its second, with local best response.

    A pilot has deals of its own, and stops early when it has done its share of work.
    """
    keys, pilot_keys = generator(seed, Stream.EXPLOITER).integers(2**63, size=(2, 2)).tolist()
    hand, log, held = new_record(HAND_IN_PLAY), np.zeros(LOG_LENGTH, DECISION), new_record(RANGE)
    if takeover != NEVER:
        log_to(hand, log)
    tables, keys = tables_for(lineup.game), tuple(pilot_keys if pilot else keys)
    won, dealt = np.zeros((BLOCKS, MAX_STREETS)), 0
    while dealt < deals and not (pilot and held["work"] > PILOT_WORK * deals):
        lineup.call(_play, tables, keys, takeover, hand, held, dealt, won)
        dealt += BLOCKS
    return Winnings(takeover, dealt, won.T)


def bounds(game: Game, players: Sequence[Player], seed: int, workers: int) -> dict[str, Array]:
    """Return the columns `exploitability_bound` and so on, with a row for each player."""
    distinct = {player.behaviour: player for player in players}
    with ThreadPoolExecutor(workers) as pool:
        found = pool.map(lambda player: exploited(game, player, seed).total, distinct.values())
        totals = dict(zip(distinct, found, strict=True))
    rows = [totals[player.behaviour] for player in players]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


@kernel
def _play(
    game: Record,
    players: NDArray[Any],
    tables: Record,
    keys: tuple[int, int],
    takeover: int,
    hand: Record,
    held: Record,
    first: int,
    won: Array,
    fault: Record,
) -> int:
    """Add one duplicate deal to each block, from the deal numbered `first` on."""
    state = hand.state
    for block in range(BLOCKS):
        shuffle(game, hand.deal, keys, 0, first + block)
        for seat in range(2):  # the exploiter's
            start(game, state)
            seated, hand.logged = (players[seat], players[1 - seat]), 0
            culprit = play_hand(game, tables, hand, seated, NOBODY, fault)
            if culprit != NO_FAULT:
                return culprit ^ seat
            place, chance = _first_on(game, hand, seat, takeover)
            if not chance:
                chips = payoff(state, best_seat(game, hand.deal, state)) * (1 - 2 * seat)
                won[block, state.street] += chips / game.big_blind
            elif decision_draws(hand.deal.key, 0, _LOT)[0] < chance:
                weight = 1 / (chance * game.big_blind)
                take_over(game, tables, hand, seated, place, held, weight, won[block])
                if held.failed:
                    copy_record(fault, held.fault)
                    return 1
    return NO_FAULT


@inlined
def _first_on(game: Record, hand: Record, seat: int, street: int) -> tuple[int, float]:
    """Return where a seat first acts on a street, and the chance of playing on from there, or 0."""
    log = decisions_at(hand.log, hand.capacity)
    for place in range(hand.logged):
        seen = log[place].seen
        if seen.street == street and seen.seat == seat:
            return place, min(seen.pot / (LARGE_POT * game.big_blind), 1.0)
    return 0, 0.0
