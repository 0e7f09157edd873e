"""The ranking as the page shows it."""

from typing import Any

import pandas as pd

from ...agents.traits import TRAITS
from ...analysis.tables.layout import layout
from ...model.notes import Kind, Note, kind_of
from .live import Live

MAX_ROWS = 500
_PROFITS = ("profit", "profit_vs_ideal", "profit_vs_solver", "profit_vs_nash", "profit_vs_learner")
IN_SIGHT = (Kind.CAUTION, Kind.NO_INTERVALS)  # Other notes are a click away.
NO_INTERVALS = Note(
    "No intervals: as players change, this whole run is one observation. "
    "Run the downloaded experiment with replicates, and see blufflab effects.",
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
    profits = [name for name in table.attrs.get("show", ()) if name == "final_share"] + profits
    profits += ["sessions_won"] if profits and model.settings.carry_stacks else []
    table = table.copy(deep=False)
    table.attrs["show"] = [*(["rank"] if profits else []), "name", *profits, *rules, *traits]
    laid_out = layout(table)
    if model.dealer.design.unit == "replicate" and profits:
        notes = [NO_INTERVALS if kind_of(note) == Kind.NO_INTERVALS else note for note in notes]
    headers = [
        c.header + (" against field" if c.name == "profit" else "") for c in laid_out.columns
    ]
    cells = zip(*(column.cells for column in laid_out.columns), strict=True)
    return {
        "headers": headers,
        "numeric": [column.numeric for column in laid_out.columns],
        "rows": [
            {"id": id, "name": name, "cells": list(row)}
            for id, name, row in zip(table["id"].tolist(), table["name"], cells, strict=True)
        ],
        "note": laid_out.note or ("" if live.fault else "Press Step or ▶ to play a round."),
        "cautions": [str(note) for note in notes if kind_of(note) in IN_SIGHT],
        "notes": [str(note) for note in notes if kind_of(note) not in IN_SIGHT],
    }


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
