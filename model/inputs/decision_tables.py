"""Tables of decisions in a small game, as a class or a laboratory records them."""

import functools
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...agents.errors import InputError, shown, unknown
from ...agents.traits import parse_number
from ...agents.view import kind_of
from ..games import GAMES
from ..games.game import Game
from ..solvers.tree import Information, Tree
from .files import read_bytes
from .headings import EXTRA, Columns, holds_decisions
from .overlaps import remedy, repeated
from .players import checked_name
from .policies import state_finder
from .sheets import MISSING, number_text, sources_in

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xls")  # z-Tree's .xls is text.
#: A table that never says check or bet, as `read_hands` does not, may use these words for them.
_STANDING_FOR = {"call": "check", "raise": "bet"}
_IDLE = -1  # in place of a state and of a kind of action, in a row with no decision
#: What the column `decided_by` may hold. An empty cell means a person.
_PEOPLE, _AUTOMATIC = ("person", "participant", "human"), ("timeout", "bot", "computer")
_ENOUGH = 50  # decisions, to tell that a table is of a simpler game


def read_tables(
    given: pd.DataFrame | Iterable[str | os.PathLike[str]],
    tree: Tree,
    headings: Mapping[str, str],
    extra: Sequence[str] = (),
    other_games: set[str] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows of a DataFrame, or of files and folders, each once, and notes on them.

    A row has its `place` in its `file`, a `name`, a `state` as an index, and the `kind` of its
    action, or -1. `hand` and `profit` stay text. `headings` gives any other heading of a column.
    The text under each heading in `extra` is kept too, in the column `extra:HEADING`. The labels
    of any other games in the table are added to `other_games`, or else given in a note.
    """
    columns, notes = Columns(headings, extra), list[str]()
    if isinstance(given, pd.DataFrame):
        tables = [_decisions(columns.of_frame(given, "The table"), tree)]
    else:
        tables = _of_files([*map(Path, given)], tree, columns, notes)
    if other_games is None:
        notes += _drop_other_games(tables, tree.game)
    else:
        other_games |= {row["other_game"] for rows in tables for row in rows if "other_game" in row}
        _drop_other_games(tables, tree.game)
    if not any(row["kind"] != _IDLE for table in tables for row in table):
        found = " ".join(notes[:3]) or "Give a table with a row for each decision."
        raise InputError(f"There are no decisions to fit. {found}")
    rows = pd.DataFrame([row | {"file": n} for n, table in enumerate(tables) for row in table])
    _check_spellings(rows)
    if (again := repeated(rows, tree)).any():
        first = rows.loc[again, "place"].iloc[0]
        notes.append(f"A row that repeats another counts once: {again.sum():,}, from {first}.")
    if len(unmade := rows.loc[rows.pop("unmade") & ~again, "place"]):
        notes.append(
            f"A row with no action is no decision: {len(unmade):,}, from {unmade.iloc[0]}."
        )
    # The row of a timeout stays, with no decision, since its hand's profit moves a mood.
    automatic = rows["decided_by"].isin(_AUTOMATIC) & (rows["kind"] != _IDLE)
    notes += _on_automatic(rows.loc[~again & (rows["kind"] != _IDLE), "decided_by"])
    rows.loc[automatic, ["state", "kind"]] = _IDLE
    # A name with no decision at all, such as Total, is nobody.
    people = rows.loc[rows["kind"] != _IDLE, "name"]
    rows = rows[~again & rows["name"].isin(people)].reset_index(drop=True)
    rows["has_session"] = rows["session"] != ""
    # Unless it is named, a session ends with its file.
    within = rows["file"].mask(rows["has_session"], -1)
    rows["session"] = rows.groupby([within, "name", "session"]).ngroup()
    _check_numbering(rows, columns)
    # A row that does not say which hand it is from stands alone.
    alone = np.where(rows["hand"] == "", rows.index, -1)
    rows["deal"] = rows.groupby(["session", "hand", alone]).ngroup()
    # The two hands of a duplicate have the same cards and random numbers, so they are one unit.
    first = rows.groupby(["file", "duplicate_deal"])["deal"].transform("min")
    rows["deal"] = rows["deal"].where(rows.pop("duplicate_deal") == "", first)
    choices = np.array([len(state.sequences) for state in tree.states])
    rows["usable"] = (rows["kind"] != _IDLE) & (choices[rows["state"]] > 1)
    rows["cards"], rows["street"] = "dealt", tree.views["street"][rows["state"]]
    rows["to_call"] = tree.views["to_call"][rows["state"]]
    return rows, notes + _on_the_game(rows[rows["usable"]], tree)


def numbers_in(table: pd.DataFrame, column: str) -> pd.Series:
    """Return a column of `read_tables` as numbers, with NaN for an empty cell."""
    numbers = {"": math.nan}
    for place, cell in table.drop_duplicates(column)[["place", column]].itertuples(index=False):
        try:
            if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
                raise InputError(f"{column} = {cell!r} can be read two ways. Do not group digits.")
            numbers[cell] = parse_number(column, number_text(column, cell)) if cell else math.nan
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return table[column].map(numbers)


def plain_name(name: str) -> str:
    """Return what is equal for two names that a table may not hold both of."""
    return _tidy("session", name).rstrip(".")


def _of_files(
    paths: list[Path], tree: Tree, columns: Columns, notes: list[str]
) -> list[list[dict[str, Any]]]:
    """Within a folder or a workbook, only what is no table of decisions is passed over."""
    tables, met, others = [], dict[bytes, Path](), list[str]()
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a long name.)
        for file in sorted(filter(Path.is_file, path.rglob("[!.~]*"))) if is_folder else [path]:
            if is_folder and file.suffix.lower() not in (*EXTENSIONS, ".txt"):
                others.append(str(file))
            elif (data := read_bytes(file)) in met:
                notes.append(f"{file} is the same as {met[data]}, so it counts once.")
            else:
                met[data], sources = file, sources_in(data, str(file))
                for name, source in sources.items():
                    try:
                        cells = columns.of_source(source, name)
                    except InputError as error:
                        if not (is_folder or len(sources) > 1) or holds_decisions(source, name):
                            raise
                        notes.append(f"This is no table of decisions, and is passed over: {error}")
                    else:
                        tables.append(_decisions(cells, tree))
    if others:
        notes.append(f"Files other than CSV, text or xlsx are passed over: {shown(others)}.")
    return tables


def _decisions(cells: list[dict[str, str]], tree: Tree) -> list[dict[str, Any]]:
    """Return what the rows of one table say."""
    tidy = functools.cache(_tidy)
    rows = [row | {c: tidy(c, row[c]) for c in row if c != "place"} for row in cells]
    plain = not any(row["action"] in _STANDING_FOR.values() for row in rows)
    index_of, name_of = functools.cache(state_finder(tree)), functools.cache(checked_name)
    hands = {row["hand"] for row in rows} - {""}
    if 0 < len(hands) <= 2 * len(tree.game.rank_names) and not re.search(r"\d", "".join(hands)):
        row = next(row for row in rows if row["hand"])
        raise InputError(
            f"{row['place']}: the column hand holds {shown(row['hand'])}, but is for the number of "
            "the hand. If it is the card, give --column card=hand, or else rename the column."
        )
    read: list[dict[str, Any]] = []
    for row in rows:
        if _is_other_game(row["game"], tree.game.label):  # Its states may not even exist here.
            read.append({"other_game": row["game"]})
            continue
        label, state, kind = row["state"] or _label(tree, row["card"], row["betting"]), _IDLE, _IDLE
        try:
            if row["name"] in MISSING and row["action"]:
                raise InputError(f"name = {row['name']!r} means that it is missing. Give one.")
            if row["decided_by"] not in ("", *_PEOPLE, *_AUTOMATIC):
                raise unknown("value of decided_by:", row["decided_by"], _PEOPLE + _AUTOMATIC)
            if row["action"]:
                _refuse_code("card", row["card"], dict.fromkeys(s.card for s in tree.states))
                state = index_of(label)
                kind = _kind(tree, tree.states[state], row["action"], plain)
            if row["name"] not in MISSING:
                unmade = kind == _IDLE and bool(row["state"] or row["card"])
                found = {"name": name_of(row["name"]), "state": state, "kind": kind}
                kept = {c: row[c] for c in row if c not in ("card", "betting", "action")}
                read.append(kept | found | {"unmade": unmade})
        except InputError as error:
            raise InputError(f"{row['place']}: {error}") from None
    return read


@functools.lru_cache(maxsize=256)
def _is_other_game(cell: str, label: str) -> bool:
    """A column called game may hold anything, so only a game's own label counts."""
    return cell.partition(" (")[0] in GAMES and cell != label


def _drop_other_games(tables: list[list[dict[str, Any]]], game: Game) -> list[str]:
    """Take out the rows that say they are of another game, and return a note on them."""
    others = [row["other_game"] for table in tables for row in table if "other_game" in row]
    tables[:] = [[row for row in table if "other_game" not in row] for table in tables]
    named = " and ".join([*dict.fromkeys(others)][:5])
    if others and not any(tables):
        raise InputError(
            f"The column game says that the rows are of {named}, not of {game.label}. Give the "
            "game that was played with --game, and each key in its brackets with --set."
        )
    return [f"Rows of another game are left out: {len(others):,}, of {named}."] if others else []


def _tidy(column: str, cell: str) -> str:
    """Return one spelling of a cell, so that 7.0 is 7. A name keeps its case and its zeros."""
    if column != "name" and not column.startswith(EXTRA):
        cell = re.sub(r"^0+(?=\d)", "", unicodedata.normalize("NFKC", cell))
    cell = re.sub(r"^(-?\d+)(?:\.0+|,00?)$", r"\1", cell)
    return cell.casefold() if column in ("action", "session", "decided_by") else cell


def _label(tree: Tree, card: str, betting: str) -> str:
    card = card or ("unseen" if tree.game.second_unseen else "")
    return f"{card}: {betting}" if betting else card


def _refuse_code(column: str, cell: str, words: Iterable[str]) -> None:
    if (cell.lstrip("-").isdigit() or cell in ("true", "false")) and cell not in (
        known := [*words]
    ):
        raise InputError(
            f"{column} = {shown(cell)} is a code. Replace the codes with these words: "
            f"{', '.join(filter(None, known))}."
        )


def _kind(tree: Tree, state: Information, cell: str, plain: bool) -> int:
    word, actions = cell, state.actions
    if plain and word not in actions:
        word = _STANDING_FOR.get(word, word)
    if word not in actions:
        _refuse_code("action", cell, dict.fromkeys(a for s in tree.states for a in s.actions))
        raise InputError(
            f"{shown(cell)} is no legal action in the state {state.label!r}. "
            f"Choose from: {', '.join(actions)}."
        )
    return kind_of(actions[word])


def _check_spellings(rows: pd.DataFrame) -> None:
    """Refuse two names that were probably meant as one, such as Ann and ann, or 007 and 7."""
    spelt: dict[str, tuple[str, str]] = {}
    for name, place in rows.drop_duplicates("name")[["name", "place"]].itertuples(index=False):
        first, where = spelt.setdefault(plain_name(name), (name, place))
        if first != name:
            raise InputError(
                f"The names {first!r} in {where} and {name!r} in {place} look alike. Spell them "
                "one way, or make them differ more if they are two people."
            )


def _check_numbering(rows: pd.DataFrame, columns: Columns) -> None:
    """Refuse to guess whether subject 1 of one session is subject 1 of the next."""
    starts = rows[rows["name"].str.fullmatch(r"\d{1,3}")].drop_duplicates("session")
    if columns.keeps_people:
        starts = starts[~starts["has_session"]]
    if len(again := starts[starts.duplicated(["name", "hand"], keep=False)]):
        again = again.sort_values(["name", "hand"])
        name, (first, second, *_) = again["name"].iloc[0], again["place"]
        advice = remedy(has_session=False)
        if again["has_session"].all():
            advice = (
                "If they are different people, join the two headings, as in --column "
                "name=Session+Subject. If they are one, call the column of people 'name'."
            )
        raise InputError(
            f"Person {name} starts in {first} and again in {second}, as when subjects are "
            f"numbered afresh in each session. {advice}"
        )


def _on_automatic(deciders: pd.Series) -> list[str]:
    """Return a note on the decisions that no person made, and refuse a table with no others."""
    counts = deciders[deciders.isin(_AUTOMATIC)].value_counts(sort=False)
    listed = ", ".join(f"{count:,} by a {decider}" for decider, count in counts.items())
    if counts.sum() == len(deciders):
        raise InputError(f"There is nothing to fit, since no person made any decision: {listed}.")
    return [f"Decisions that no person made are left out: {listed}."] if listed else []


def _on_the_game(usable: pd.DataFrame, tree: Tree) -> list[str]:
    """Refuse decisions that can say nothing of this game, and return a note on doubtful ones."""
    if usable.empty:
        raise InputError("No decision had more than one legal action: there is nothing to fit.")
    if tree.game.streets == 1 or usable["street"].any():
        return []
    doubt = f"No decision comes after the board card. Is the game really {tree.game.name}?"
    if len(usable) >= _ENOUGH and not ((usable["to_call"] > 0) & (usable["kind"] == 2)).any():
        raise InputError(f"{doubt} Nobody raises a bet either, as in --game kuhn.")
    return [doubt]
