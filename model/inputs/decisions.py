"""A table of decisions in a small game, as a class or a laboratory records it."""

import functools
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...agents.errors import InputError, shown, unknown
from ...agents.traits import parse_number
from ..solvers.tree import Information, Tree, kind_of
from .files import read_bytes
from .players import checked_name
from .policies import state_finder
from .sheets import Sheet, number_text, read_sheet, squeezed

EXTENSIONS = (".csv", ".tsv", ".xlsx")  # of the files taken from a folder
COLUMNS = ("name", "state", "card", "betting", "action", "session", "hand", "profit")
#: A table that never says check or bet, as `read_hands` does not, may use these words for them.
_STANDING_FOR = {"call": "check", "raise": "bet"}
_IDLE = -1  # in place of a state and of a kind of action, in a row with no decision


def read_tables(
    given: pd.DataFrame | Iterable[str | os.PathLike[str]], tree: Tree, headings: Mapping[str, str]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows of a DataFrame, or of files and folders, and notes on them."""
    game, notes = tree.game, list[str]()
    if isinstance(given, pd.DataFrame):
        tables = [read_decisions(given, "The table", tree, headings)]
    else:
        tables = read_decision_files([*map(Path, given)], tree, headings, notes)
    rows = pd.concat([t.assign(file=n) for n, t in enumerate(tables)], ignore_index=True)
    for column in ("session", "hand", "profit"):
        rows[column] = rows[column].fillna("") if column in rows else ""
    rows["has_session"] = rows["session"] != ""
    rows["session"] = rows.groupby(["file", "name", "session"]).ngroup()
    # A row that does not say which hand it is from stands alone.
    alone = np.where(rows["hand"] == "", rows.index, -1)
    rows["deal"] = rows.groupby(["session", "hand", alone]).ngroup()
    choices = np.array([len(state.sequences) for state in tree.states])
    rows["usable"] = (rows["kind"] >= 0) & (choices[rows["state"]] > 1)
    rows["cards"], rows["street"] = "dealt", tree.views["street"][rows["state"]]
    rows["to_call"] = tree.views["to_call"][rows["state"]]
    if not rows["usable"].any():
        raise InputError("No decision had more than one legal action: there is nothing to fit.")
    if len(idle := rows.loc[rows["kind"] < 0, "place"]):
        notes.append(f"Rows with no action are no decisions: {len(idle):,}, from {idle.iloc[0]}.")
    if game.streets > 1 and not rows.loc[rows["usable"], "street"].any():
        notes.append(f"No decision comes after the board card. Is the game really {game.name}?")
    return rows, notes


def read_decision_files(
    paths: list[Path], tree: Tree, headings: Mapping[str, str], notes: list[str]
) -> list[pd.DataFrame]:
    """Return `read_decisions` of files and folders. `notes` gets those that are passed over."""
    tables, met = [], dict[bytes, Path]()
    for path in paths:
        files = [path]
        if is_folder := os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a long name.)
            files = sorted(p for p in path.rglob("[!.~]*") if p.suffix.lower() in EXTENSIONS)
        for file in files:
            try:
                if (data := read_bytes(file)) in met:
                    notes.append(f"{file} is the same as {met[data]}, so it counts once.")
                else:
                    tables.append(read_decisions(data, str(file), tree, headings))
                    met[data] = file
            except InputError as error:
                if not is_folder:
                    raise
                notes.append(f"A file is passed over. {error}")
    if not tables:
        found = " ".join(notes[:3]) or f"No file ends in {', '.join(EXTENSIONS)}."
        raise InputError(f"There is no table of decisions to fit. {found}")
    return tables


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
    tidy = functools.cache(_tidy)
    rows = [(n, dict(tidy(column_of[h], cell) for h, cell in row.items())) for n, row in sheet.rows]
    plain = not any(row["action"] in _STANDING_FOR.values() for _, row in rows)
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


def _tidy(column: str, cell: str) -> tuple[str, str]:
    """Return one spelling of a cell, so that session 1.0 is session 1. A name stays as it is."""
    if column != "name":
        cell = re.sub(r"^(\d+)[.,]0$", r"\1", unicodedata.normalize("NFKC", cell))
    return column, cell.casefold() if column in ("action", "session") else cell


def _label(tree: Tree, card: str, betting: str) -> str:
    card = card or ("unseen" if tree.game.second_unseen else "")
    return f"{card}: {betting}" if betting else card


def _kind(state: Information, cell: str, plain: bool) -> int:
    word, actions = cell, state.actions
    if plain and word not in actions:
        word = _STANDING_FOR.get(word, word)
    if word not in actions:
        raise InputError(
            f"{shown(cell)} is no legal action in the state {state.label!r}. "
            f"Choose from: {', '.join(actions)}."
        )
    return kind_of(actions[word])
