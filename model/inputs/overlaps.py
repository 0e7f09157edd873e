"""Rows of decisions that were given twice, as by a second download, or that cannot both be true."""

import itertools
from collections import defaultdict

import pandas as pd

from ...agents.errors import InputError, shown
from ...agents.view import kind_of
from ..solvers.tree import Tree
from .policies import state_key

_HAND = ["name", "session", "hand"]
_NO_CHANCE = 20  # So many rows in order are never the same by chance.


def repeated(rows: pd.DataFrame, tree: Tree) -> pd.Series:
    """Return which rows only repeat others. The longest file's copy is the one that stays."""
    size = rows.groupby("file")["file"].transform("size")
    rows = rows.assign(bare=rows["profit"] == "", size=-size)
    rows = rows.sort_values(["bare", "size"], kind="stable")
    numbered = rows[rows["hand"] != ""]
    _check_hands(numbered[numbered["kind"] >= 0], tree)
    # An export that was made early has rows, with no action yet, for hands that were to come.
    played_in = numbered.assign(file=numbered["file"].where(numbered["kind"] >= 0))
    played_in = played_in.groupby(_HAND)["file"].transform("first").fillna(numbered["file"])
    early = (numbered["kind"] < 0) & (played_in != numbered["file"])
    again = numbered.index[early | numbered.duplicated([*_HAND, "state", "kind"])]
    copied = _copied(rows[rows["hand"] == ""].sort_index())
    return pd.Series(rows.index.isin([*again, *copied]), rows.index).sort_index()


def remedy(has_session: bool) -> str:
    """Say what to do about rows that have the same person and session, and should not."""
    # A session for each file would count a second download twice, so it is not the first advice.
    twice = "give each its own session" if has_session else "add a session column"
    return (
        "If they are two people, give them two names, as with --column name=file+HEADING. "
        f"If they are one person's two sittings, {twice}."
    )


def _check_hands(rows: pd.DataFrame, tree: Tree) -> None:
    """Refuse two decisions of one hand unless one follows from the other, or repeats it."""
    paths = {
        (index, kind_of(action)): f"{state.seat} {state_key(state.label)} {word} "
        for index, state in enumerate(tree.states)
        for word, action in state.actions.items()
    }
    rows = rows.assign(
        path=[paths[key] for key in zip(rows["state"], rows["kind"], strict=True)],
        won=pd.to_numeric(rows["profit"], errors="coerce"),
    )
    in_order = rows.sort_values([*_HAND, "path", "won"])[[*_HAND, "path", "won", "place"]]
    for one, other in itertools.pairwise(in_order.to_numpy().tolist()):
        (*hand, path, won, place), (*same, later, also_won, also) = one, other
        if hand == same and (not later.startswith(path) or (later == path and also_won > won)):
            name, session, number = hand
            where = f"hand {number}" + (f" of session {session}" if session else "")
            raise InputError(
                f"{place} and {also} both give {where} of {shown(name)}, but with other cards, "
                "betting or profit. Correct the one that is wrong, and see that the column hand "
                f"holds the hand's number, not its card. {remedy(bool(session))}"
            )


def _copied(rows: pd.DataFrame) -> list[int]:
    """Without hands' numbers, a file repeats another if each person's rows begin or end those."""
    labels, steps = rows.index.to_numpy(), (3 * rows["state"] + rows["kind"]).to_numpy()
    runs = defaultdict(list)
    for (name, session, file), at in rows.groupby(["name", "session", "file"]).indices.items():
        runs[name, session].append((file, labels[at].tolist(), steps[at].tolist()))
    pairs = defaultdict(list)
    for own in runs.values():
        own.sort(key=lambda run: -len(run[1]))
        for (file, held, whole), (other, places, part) in itertools.combinations(own, 2):
            agrees = part in (whole[: len(part)], whole[-len(part) :])
            pairs[frozenset((file, other))].append((agrees, places, held))
    copied = []
    for shared in pairs.values():
        agrees, places, held = min(shared)
        if agrees:
            copied += [place for _, places, _ in shared for place in places]
        elif any(agrees and len(places) >= _NO_CHANCE for agrees, places, _ in shared):
            first, second = rows.loc[[held[0], places[0]], "place"]
            raise InputError(
                f"Two files repeat each other's rows, except for those of one person from {first} "
                f"and from {second}. Add a hand column to both, so that each hand counts once."
            )
    return copied
