"""A person's hands as a file that `fit` reads."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ....analysis.tables.data import to_csv
from ....model.games.betting import action_name
from ....model.games.game import Game
from ....model.queries.solver_play import state_places
from ....model.solvers.tree import tree_of
from ....model.table import Table
from ....runs.histories.phh import LABELS
from ....runs.histories.saving import phh_fields
from .sitting import OPPONENT, own_decisions, winnings
from .visitors import Played

_COLUMNS = ["name", "opponent", "session", "hand", "state", "action", "profit"]


def file_name(name: str, game: Game) -> str:
    stem = "-".join([game.name, *re.findall(r"\w+", name[:40])])
    return f"{stem}.csv" if game.is_small else f"{stem}.phhs"


def file_of(played: Played) -> bytes:
    """Return a table of the person's decisions in a small game, or else PHH."""
    if played.game.is_small:
        return to_csv(Table(pd.DataFrame(_rows(played), columns=_COLUMNS))).encode()
    tables = enumerate(_histories(played), 1)
    return "".join(f"[{number}]\n{fields}\n" for number, fields in tables).encode()


def _rows(played: Played) -> Iterator[list[Any]]:
    game, states = played.game, tree_of(played.game).states
    for session, (opponent, hands) in enumerate(played.sittings, 1):
        for hand in hands:
            own = own_decisions(hand)
            labels = [states[place].label for place in state_places(game, own)]
            words = [action_name(decision.seen, decision.action) for decision in own]
            # A hand won without a decision has a row too, since it moves a mood.
            for decision in zip(labels, words, strict=True) if own else [("", "")]:
                where = played.name, opponent, session, hand.number + 1
                yield [*where, *decision, winnings(game, hand)]


def _histories(played: Played) -> Iterator[str]:
    """The opponent is marked, or its showdowns would be pooled with the people's hands."""
    for session, (opponent, hands) in enumerate(played.sittings):
        for hand in hands:
            label, names = LABELS[hand.players.index(OPPONENT)], (played.name, opponent)
            placed = dataclasses.replace(hand, session=(session, hand.number))
            yield phh_fields(played.game, placed, hand.number + 1, names, _simulated=label)
