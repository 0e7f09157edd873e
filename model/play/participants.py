"""Simulated participants: each plays one opponent in a small game, and its decisions are kept."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.jit import Record, kernel, new_record
from ...agents.player import Player
from ...agents.view import MAX_BETTING, kind_of
from ..engine.choice import NO_FAULT
from ..engine.deals import tables_for
from ..engine.hand import decisions_at
from ..engine.lineup import Lineup
from ..engine.matches import ROUND
from ..engine.rng import hand_keys
from ..engine.session_state import start_afresh
from ..engine.sessions import button_of, deal_session_hand, play_in_session
from ..settings.play import PlaySettings
from ..solvers.tree import tree_of
from .session_batches import SessionTable

NO_DECISION = -1
ROW = np.dtype(
    [("person", "i8"), ("hand", "i8"), ("information", "i8"), ("kind", "i8"), ("chips", "i8")]
)


def decisions_of(
    settings: PlaySettings, people: Sequence[Player], opponent: Player, replicate: int
) -> pd.DataFrame:
    """Return a table of decisions, with each person's `type`. Every hand has a fresh deal."""
    game, current = settings.played_game, new_record(ROUND)
    current["cards_key"], current["decisions_key"] = hand_keys(settings.seed, replicate)
    current["session"], current["end_hand"] = settings.session, settings.hands
    tree, table = tree_of(game), SessionTable(Lineup(game, [*people, opponent]), MAX_BETTING)
    most = sum(2 + raises // 2 for raises in game.max_raises)  # decisions by one seat in a hand
    rows, count = np.zeros(len(people) * settings.hands * most, ROW), np.zeros(1, np.int64)
    work = tables_for(game), current, np.array([0, len(people)]), table.table, table.memories
    table.lineup.call_in_sessions(_play, *work, rows, count)
    rows, words = rows[: count[0]], np.full((len(tree.states), 3), "", object)
    for place, state in enumerate(tree.states):
        for word, action in state.actions.items():
            words[place, kind_of(action)] = word
    decided, places = rows["information"] != NO_DECISION, tree.places(rows["information"])
    labels = np.array([state.label for state in tree.states], object)
    return pd.DataFrame(
        {
            "name": np.array([person.name for person in people], object)[rows["person"]],
            "type": np.array([person.type or "all" for person in people], object)[rows["person"]],
            "session": 1 + rows["hand"] // settings.session,
            "hand": 1 + rows["hand"],
            "state": np.where(decided, labels[places], ""),
            "action": np.where(decided, words[places, rows["kind"]], ""),
            "profit": rows["chips"] / game.big_blind,
        }
    )


@kernel
def _play(
    game: Record,
    players: NDArray[Any],
    session_setups: NDArray[Any],
    tables: Record,
    current: Record,
    pair: NDArray[np.int64],
    table: Record,
    memories: NDArray[np.int64],
    rows: NDArray[Any],
    count: NDArray[np.int64],
    failure: Record,
) -> int:
    """Fill in a row for each of a person's decisions, and for each hand in which it had none."""
    hand = table.hand
    for person in range(len(players) - 1):
        pair[0] = person
        for number in range(current.end_hand):
            session, place = divmod(number, current.session)
            for side in range(0 if place else 2):
                table.m[0, side] = start_afresh(session_setups[pair[side]], memories[0, side])
            deal_session_hand(game, hand.deal, current, person, session, place)
            seat, table.won[0], first = button_of(person, 0, number), 0, count[0]
            culprit = play_in_session(
                game,
                players,
                session_setups,
                tables,
                current,
                pair,
                table,
                memories,
                (0, seat),
                failure,
            )
            if culprit != NO_FAULT:
                return culprit
            rows[first].information = NO_DECISION
            for decision in decisions_at(hand.log, hand.logged):
                if decision.seen.seat == seat:
                    rows[count[0]].information = decision.seen.information
                    rows[count[0]].kind = kind_of(decision.action)
                    count[0] += 1
            count[0] = max(count[0], first + 1)
            for row in rows[first : count[0]]:
                row.person, row.hand, row.chips = person, number, table.won[0]
    return NO_FAULT
