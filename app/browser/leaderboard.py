"""The ranking as the page shows it."""

import re
from typing import Any

import pandas as pd

from ...agents.traits import TRAITS
from ...analysis.tables.layout import layout
from ...model.measures import FINAL_SHARE
from ...model.notes import Kind, Note, kind_of
from .charts.parts import colour_of
from .live import Live

MAX_ROWS = 500
_PROFITS = ("profit", "profit_vs_ideal", "profit_vs_solver", "profit_vs_nash", "profit_vs_learner")
_HEADERS = {"profit": "Profit against field", FINAL_SHARE: "Share (%)"}
IN_SIGHT = (Kind.CAUTION, Kind.NO_INTERVALS)  # Other notes are a click away.
NO_INTERVALS = Note(
    "No intervals, since a run whose players change is one observation. "
    "Download it, add replicates, and see blufflab effects.",
    Kind.NO_INTERVALS,
)


def leaderboard(live: Live, picked: int) -> dict[str, Any]:
    """Return what `leaderboard.vue` draws. Before the first round it lists the players."""
    model, table = live.model, live.ranking()
    traits = list(filter(live.varies, model.observer.traits))
    if set(traits) <= set(TRAITS):  # Only where others need the room are the common ones left out.
        traits = list(TRAITS)
    if table is None:
        table = _unranked(live, traits)
    notes = list(table.attrs["notes"])
    if len(table) > MAX_ROWS:
        place = table.reset_index().index
        ends = (place < MAX_ROWS // 2) | (place >= len(table) - MAX_ROWS // 2)
        cut = f"The first and last {MAX_ROWS // 2} of {len(table):,} players are shown."
        notes.insert(0, Note(cut, Kind.CAUTION))
        table = table[ends | (table["id"] == picked).to_numpy()]
    rules = ["rule"] if table["rule"].nunique() > 1 else []
    profits = [name for name in _PROFITS if name in table]
    profits = [name for name in table.attrs.get("show", ()) if name == FINAL_SHARE] + profits
    profits += ["sessions_won"] if profits and model.settings.carry_stacks else []
    table = table.copy(deep=False)
    table.attrs["show"] = [*(["rank"] if profits else []), "name", *profits, *rules, *traits]
    laid_out = layout(table)
    if live.changes and profits:
        notes = [NO_INTERVALS if kind_of(note) == Kind.NO_INTERVALS else note for note in notes]
    extinct = table["extinct"].tolist() if "extinct" in table else [False] * len(table)
    cells = {column.name: column.cells for column in laid_out.columns}
    if FINAL_SHARE in cells:
        shares = zip(cells[FINAL_SHARE], extinct, strict=True)
        cells[FINAL_SHARE] = ["extinct" if gone else share for share, gone in shares]
    ids, rows = table["id"].tolist(), zip(*cells.values(), strict=True)
    cautions = [note for note in notes if kind_of(note) in IN_SIGHT]
    remarks = [note for note in notes if note not in cautions]
    if live.changes:  # They are many, so only the opening of each stays in sight.
        cautions, remarks = [re.split(r"[:.](?: |$)", note)[0] + "." for note in cautions], notes
    return {
        "columns": [
            {
                "header": _HEADERS.get(column.name, column.header),
                "kind": "numeric"
                if column.numeric
                else "name"
                if column.name == "name"
                else "text",
            }
            for column in laid_out.columns
        ],
        "rows": [
            {"id": id, "name": name, "cells": list(row), "extinct": gone}
            | ({"colour": colour_of(id)} if live.changes else {})
            for id, name, row, gone in zip(ids, table["name"], rows, extinct, strict=True)
        ],
        "note": _key(live, cells),
        "cautions": list(map(_plain, cautions)),
        "notes": [_plain(remark) for remark in (laid_out.note, *remarks) if remark],
    }


def _plain(note: str) -> str:
    return note.replace(f"`{FINAL_SHARE}`", "The share").replace("`", "")


def _key(live: Live, cells: dict[str, list[str]]) -> str:
    """Return the one line that is needed to read the table."""
    if "rank" not in cells:
        return "" if live.fault else "Press Step or ▶ to play a round."
    parts = [f"Profit is in {live.model.settings.played_game.profit_unit} a hand"]
    if any("±" in cell for cell in cells["profit"]):
        parts[0] += ", ± a 95% interval"
    if ranged := next((cell for cell in cells["rank"] if "(" in cell), None):
        place, low, high = re.findall(r"\d+", ranged)
        parts.append(f"{ranged}: ranked {place}, and could be {low} to {high}")
    return ". ".join(parts) + "."


def _unranked(live: Live, traits: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(
        [
            {"id": id, "name": player.name, "rule": player.rule.name, **player.traits}
            for id, player in live.founders.items()
        ],
        columns=["id", "name", "rule", *traits],
    )
    table.attrs["notes"] = []
    return table
