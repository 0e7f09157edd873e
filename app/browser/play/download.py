"""A person's hands as a file that `fit` reads."""

import dataclasses
import re
from collections.abc import Iterator

from ....model.games.game import Game
from ....model.play.transcript import Hand
from ....runs.histories.decision_table import HEADINGS, as_csv, decision_rows
from ....runs.histories.phh import LABELS
from ....runs.histories.saving import phh_fields
from .sitting import OPPONENT, PERSON
from .visitors import Played


def file_name(name: str, game: Game) -> str:
    keys = (f"{key}{value}" for key, value in game.changes)
    stem = "-".join([game.name, *keys, *re.findall(r"\w+", name[:40])])
    return f"{stem}.csv" if game.is_small else f"{stem}.phhs"


def file_of(played: Played) -> bytes:
    """Return a table of the person's decisions in a small game, or else PHH."""
    game, hands = played.game, _hands(played)
    if game.is_small:
        rows = (row for hand, names in hands for row in decision_rows(game, hand, PERSON, names))
        return as_csv([(*HEADINGS, "game"), *((*row, game.label) for row in rows)])
    tables = (f"[{n}]\n{_history(game, *hand)}\n" for n, hand in enumerate(hands, 1))
    return "".join(tables).encode()


def _hands(played: Played) -> Iterator[tuple[Hand, tuple[str, str]]]:
    """Yield each hand, with its sitting as its session, and the names of its two players."""
    for session, (opponent, hands) in enumerate(played.sittings):
        for hand in hands:
            yield dataclasses.replace(hand, session=(session, hand.number)), (played.name, opponent)


def _history(game: Game, hand: Hand, names: tuple[str, str]) -> str:
    """The opponent is marked, or its showdowns would be pooled with the people's hands."""
    label = LABELS[hand.players.index(OPPONENT)]
    return phh_fields(game, hand, hand.number + 1, names, _simulated=label)
