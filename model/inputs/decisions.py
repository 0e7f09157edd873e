"""A table of decisions in a small game, as a class or a laboratory records it."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...agents.errors import InputError, shown, unknown
from ...agents.traits import parse_number
from ..solvers.tree import Information, Tree, kind_of
from .players import checked_name
from .policies import state_finder
from .sheets import Sheet, number_text, read_sheet, squeezed

COLUMNS = ("name", "state", "card", "betting", "action", "session", "hand", "profit")
#: A table that never says check or bet, as `read_hands` does not, may use these words for them.
_STANDING_FOR = {"call": "check", "raise": "bet"}
_IDLE = -1  # in place of a state and of a kind of action, in a row with no decision


def read_decisions(
    given: bytes | pd.DataFrame, name: str, tree: Tree, headings: Mapping[str, str]
) -> pd.DataFrame:
    """Return each row's `place` in the file, its `name`, its `state` as an index and its `kind`.

    `session`, `hand` and `profit` stay text, and are there only if the table has them. A row with
    no action has a `kind` of -1. `headings` gives any other heading of a column.
    """
    column_of = _columns_by_heading(headings)
    if isinstance(given, pd.DataFrame):
        sheet = _as_sheet(given, name, column_of)
    else:
        sheet = read_sheet(given, name, column_of, least=2)
    present = [column_of[heading] for heading in sheet.columns]
    parts = ["card", "betting"]
    in_parts = "state" not in present and not {*parts}.isdisjoint(present)
    for column in ["name", "action", *(parts if in_parts else ["state"]), *headings]:
        if column not in present:
            raise InputError(
                f"{name} has no column {shown(headings.get(column, column))}. A table of decisions "
                "needs name, action, and either state or card and betting. For another heading, "
                f"use --column {column}=HEADING. Its other headings are {shown(sheet.others)}."
            )
    rows = [(number, {column_of[h]: cell for h, cell in row.items()}) for number, row in sheet.rows]
    plain = not any(row["action"].casefold() in _STANDING_FOR.values() for _, row in rows)
    index_of, name_of = functools.cache(state_finder(tree)), functools.cache(checked_name)
    read = []
    for number, row in rows:
        place, state, kind = f"{name}, row {number}", _IDLE, _IDLE
        try:
            label = _label(tree, row["card"], row["betting"]) if in_parts else row["state"]
            if row["action"]:
                state = index_of(label)
                kind = _kind(tree.states[state], row["action"], plain)
            if row["action"] or row["name"]:
                found = {"place": place, "name": name_of(row["name"]), "state": state, "kind": kind}
                read.append({**row, **found})
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    table = pd.DataFrame(read)
    if table.empty or (table["kind"] == _IDLE).all():
        raise InputError(f"{name} has a header but no decisions.")
    return table.drop(columns=["card", "betting", "action"], errors="ignore")


def numbers_in(table: pd.DataFrame, column: str) -> pd.Series:
    """Return a column of `read_decisions` as numbers, with NaN for an empty cell."""
    numbers = {"": math.nan}
    for place, cell in table.drop_duplicates(column)[["place", column]].itertuples(index=False):
        try:
            numbers[cell] = parse_number(column, number_text(column, cell)) if cell else math.nan
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return table[column].map(numbers)


def _columns_by_heading(headings: Mapping[str, str]) -> dict[str, str]:
    for column, heading in headings.items():
        if column not in COLUMNS:
            raise unknown("column of a table of decisions:", column, COLUMNS)
        if not isinstance(heading, str) or not squeezed(heading):
            raise InputError(f"The heading of {column} needs a letter or digit: {shown(heading)}.")
    taken = [squeezed(heading) for heading in headings.values()]
    if len(set(taken)) < len(taken):
        raise InputError("Two columns are given the same heading. Give each its own.")
    # Naming the card or the betting means that any column called `state` is something else.
    unused = {*headings, *taken, *(["state"] if {"card", "betting"} & {*headings} else [])}
    return {c: c for c in COLUMNS if c not in unused} | {h: c for c, h in headings.items()}


def _as_sheet(frame: pd.DataFrame, name: str, known: Mapping[str, str]) -> Sheet:
    spellings = {squeezed(heading): heading for heading in known}
    found = [spellings.get(squeezed(str(heading))) for heading in frame.columns]
    columns = [heading for heading in found if heading]
    if twice := [heading for heading in columns if columns.count(heading) > 1]:
        raise InputError(f"{name} has the column {twice[0]!r} twice. Keep one.")
    cells = frame.loc[:, [heading is not None for heading in found]].itertuples()
    rows = [(label, dict(zip(columns, map(_text, row), strict=True))) for label, *row in cells]
    others = [str(text) for text, heading in zip(frame.columns, found, strict=True) if not heading]
    return Sheet(name, columns, others, rows)


def _text(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    return f"{cell:.0f}" if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def _label(tree: Tree, card: str, betting: str) -> str:
    card = card or ("unseen" if tree.game.second_unseen else "")
    return f"{card}: {betting}" if betting else card


def _kind(state: Information, cell: str, plain: bool) -> int:
    word, actions = cell.casefold(), state.actions
    if plain and word not in actions:
        word = _STANDING_FOR.get(word, word)
    if word not in actions:
        raise InputError(
            f"{shown(cell)} is no legal action in the state {state.label!r}. "
            f"Choose from: {', '.join(actions)}."
        )
    return kind_of(actions[word])
