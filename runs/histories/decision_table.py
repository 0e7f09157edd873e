"""Hands of a small game, written as the table of decisions that `fit` reads."""

import csv
import functools
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...model.games.betting import action_name
from ...model.games.game import Game
from ...model.play.transcript import Hand
from ...model.solvers.tree import tree_of

HEADINGS = ("name", "opponent", "session", "hand", "state", "action", "profit")


def decision_rows(
    game: Game, hand: Hand, player: int, names: Sequence[str]
) -> Iterator[tuple[Any, ...]]:
    """Yield one player's rows of a hand. `player` and `hand.players` are places among the names."""
    seat, (session, place) = hand.players.index(player), hand.session or (0, hand.number)
    where = _as_text(names[player]), _as_text(names[1 - player]), session + 1, place + 1
    own = [
        (_labels(game)[decision.seen["information"]], action_name(decision.seen, decision.action))
        for decision in hand.decisions
        if decision.seen["seat"] == seat
    ]
    # A hand won without a decision has a row too, since it moves a mood.
    for state, action in own or [("", "")]:
        yield *where, state, action, hand.payoff * (1 - 2 * seat) / game.big_blind


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """Return rows as lines of a CSV file."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


@functools.lru_cache(maxsize=16)
def _labels(game: Game) -> dict[int, str]:
    return {int(state.seen["information"]): state.label for state in tree_of(game).states}


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula. `fit` drops it."""
    return f"'{name}" if name.startswith(tuple("=+-@")) else name
