"""Each person's hands in time order, and a rule's chances under the mood that they leave."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.jit import Record, copy_record, kernel
from ...agents.mood import MOOD_TRAITS, after_hand, sway
from ...model.engine.choice import NO_FAULT, fill_chances
from ...model.engine.lineup import Lineup
from ...model.inputs.decision_tables import numbers_in
from ...model.measures import Array
from ...model.notes import Note
from ...model.solvers.tree import tree_of
from .decisions import Decisions

#: One person's hand: what it won, and how many of its hands came earlier in the session.
PLAYED = np.dtype([("winnings", "f8"), ("earlier", "i8")], align=True)
#: The most that unknown profits may still weigh in a mood that is fitted, as a share of its swing.
MOST_DOUBT = 0.25


def with_known_moods(decisions: Decisions) -> Decisions:
    """Leave out the decisions after a pot whose winner is unknown, until it has nearly faded."""
    keys = ["name", "session", "hand"]
    rows, hands, _ = (_of_table if decisions.game.is_small else _of_histories)(decisions)
    hands = hands.groupby(keys)[["profit", "stake"]].first()
    squares = (hands["stake"] ** 2).where(hands["profit"].isna(), 0)
    earlier = squares.groupby(keys[:2]).shift(fill_value=0).groupby(keys[:2])
    faded = earlier.ewm(halflife=MOOD_TRAITS["half_life"].default / 2).sum().droplevel([0, 1])
    doubt = np.sqrt(faded.reindex(pd.MultiIndex.from_frame(rows[keys])).to_numpy())
    hidden = rows["usable"] & (doubt > MOST_DOUBT * MOOD_TRAITS["swing"].default)
    if not hidden.any():
        return decisions
    if hidden.sum() == rows["usable"].sum():
        raise InputError("Moods need the hands' profits, and too many of them are unknown.")
    note = f"Left out {hidden.sum():,} decisions whose mood depends on a profit that is unknown."
    rows = decisions.rows.assign(usable=rows["usable"] & ~hidden)
    return dataclasses.replace(decisions, rows=rows, notes=[*decisions.notes, note])


def hands_in_order(decisions: Decisions) -> tuple[NDArray[Any], NDArray[np.int64], list[str]]:
    """Return everyone's hands by session and time, each row's place among them, and notes."""
    keys = ["name", "session", "hand"]
    rows, hands, notes = (_of_table if decisions.game.is_small else _of_histories)(decisions)
    hands = hands.groupby(keys)["profit"].first()
    played = np.zeros(len(hands), PLAYED)
    played["winnings"], played["earlier"] = hands.fillna(0), hands.groupby(keys[:2]).cumcount()
    return played, hands.index.get_indexer(pd.MultiIndex.from_frame(rows[keys])), notes


def _on_gaps(missing: float) -> list[str]:
    note = (
        f"The hands' numbers skip {missing:,.0f}. Moods know only the hands that are there, so "
        "they are biased if others were played in between."
    )
    return [note] if missing else []


def _of_histories(decisions: Decisions) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    rows = decisions.rows
    if lacking := [column for column in ("session", "profit") if column not in rows]:
        raise InputError(f"Moods need the column {lacking[0]}. Give a table from read_hands.")
    # The big blind makes no decision when the button folds at once, and still wins the hand.
    stake = (rows["pot"] + rows["to_call"]) / 2
    each = rows[["name", "session", "hand", "profit"]].assign(stake=stake)
    each = each.sort_values("stake").drop_duplicates(["session", "hand"], keep="last")
    hands = each.merge(
        rows[["name", "session"]].drop_duplicates(), on="session", suffixes=("_", "")
    )
    hands["profit"] *= np.where(hands["name"] == hands["name_"], 1, -1)
    return rows, hands, _on_gaps(np.ptp(rows["hand"]) + 1 - rows["hand"].nunique())


def _of_table(decisions: Decisions) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    rows, tree = decisions.rows, tree_of(decisions.game)
    rows = rows.assign(hand=numbers_in(rows, "hand"), profit=numbers_in(rows, "profit"))
    if rows["profit"].isna().all() or rows["hand"].isna().all():
        raise InputError(
            "Moods need the columns hand and profit, and session if there are several."
        )
    most = ((tree.views["pot"] + tree.views["to_call"]) / 2 + tree.views["max_raise"]).max()
    profits = rows.groupby(["session", "hand"])["profit"].transform("first")
    stated = rows.groupby("file")["has_session"].transform("any")
    for wrong, problem in (
        (rows["hand"].isna(), "moods need the number of its hand"),
        (stated & ~rows["has_session"], "moods need its session, since other rows have one"),
        (rows["profit"].abs() > most, f"profit must be that hand's, in antes: at most {most:g}"),
        (rows["profit"].notna() & (rows["profit"] != profits), "this hand has two profits"),
    ):
        if wrong.any():
            raise InputError(f"{rows.loc[wrong, 'place'].iloc[0]}: {problem}.")
    numbers = rows.groupby("session")["hand"].agg(["min", "max", "nunique"])
    skipped = (numbers["max"] - numbers["min"] + 1 - numbers["nunique"]).clip(0, 1e15)
    notes = _on_gaps(skipped.sum())
    # A state that follows the player's own earlier decision cannot be alone in its hand.
    follows = np.array([state.parent > 0 for state in tree.states])[rows["state"]]
    alone = ~rows.duplicated(["session", "hand"], keep=False) & follows & (rows["kind"] >= 0)
    for place in rows.loc[alone, "place"].head(1):
        text = f"{place}: its hand lacks the decision before it."
        notes.append(Note(text, advice="Check session and hand."))
    return rows, rows.assign(stake=most), notes


def chances_in_mood(
    lineup: Lineup, views: NDArray[Any], played: NDArray[Any], places: NDArray[np.int64]
) -> Array:
    """Return `Lineup.chances`, where each view is from the hand at a place in `played`."""
    first = places.min() - played["earlier"][places.min()]
    played, places = played[first : places.max() + 1], places - first
    chances = np.zeros((len(lineup.players), len(views), 3))
    room = np.zeros(len(played)), lineup.records[:1].copy()
    lineup.call(_fill_in_mood, lineup.session_setups, played, places, views, chances, *room)
    return np.asarray(chances / chances.sum(axis=2, keepdims=True))


@kernel
def _fill_in_mood(
    game: Record,
    players: NDArray[Any],
    session_setups: NDArray[Any],
    played: NDArray[Any],
    places: NDArray[np.int64],
    views: NDArray[Any],
    chances: NDArray[Any],
    m: NDArray[np.float64],
    seated: NDArray[Any],
    fault: Record,
) -> int:
    for who in range(len(players)):
        mood = session_setups[who].mood
        for hand in range(len(played)):
            m[hand] = 0.0
            if played[hand].earlier:
                m[hand] = after_hand(m[hand - 1], played[hand - 1].winnings, mood)
        for at in range(len(views)):
            copy_record(seated[0], players[who])
            sway(seated[0], m[places[at]], mood)
            one = chances[who : who + 1, at : at + 1]
            if fill_chances(game, seated, views[at : at + 1], one, fault) != NO_FAULT:
                copy_record(players[who], seated[0])  # The error is found by playing it again.
                return who
    return NO_FAULT
