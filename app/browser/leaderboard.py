"""The ranking as the page shows it."""

import re
from typing import Any

import pandas as pd

from ...agents.rules import OPTIONAL_TRAITS
from ...agents.traits import TRAITS
from ...analysis.tables.layout import header, layout
from ...model.measures import FINAL_SHARE, LAST_TENTH
from ...model.notes import Kind, Note, note_kind
from ...model.table import Table
from ...runs.schemas import FIELD
from .charts.echarts import colour_of
from .live import Live

MAX_ROWS = 500
_OPPONENTS = (FIELD, "ideal", "solver", "nash", "learner", "bayesian")
IN_SIGHT = (Kind.CAUTION, Kind.NO_INTERVALS)  # Other notes are a click away.
NO_INTERVALS = Note(
    "No intervals, since a run whose players change is one observation. "
    "Download it, add replicates, and see blufflab effects.",
    Kind.NO_INTERVALS,
)
LIVING = Note(
    "A row is a founder's line, with the mean traits of its members in the last round. "
    "Downloads have the founder's own.",
    Kind.CAUTION,
)


def leaderboard(live: Live, picked: int, by_type: bool = False) -> dict[str, Any]:
    """Return what `leaderboard.vue` draws. Before the first round it lists the players."""
    model, table = live.model, live.ranking()
    telling = [t for t in model.observer.traits if live.varies(t) or t in OPTIONAL_TRAITS]
    traits = list(TRAITS) if set(telling) <= set(TRAITS) else telling
    if table is None:
        table = _unranked(live, traits)
    whole = Table.of(table)
    notes = [LIVING if note_kind(note) == Kind.FOUNDERS else note for note in whole.notes]
    if len(table) > MAX_ROWS:
        place = table.reset_index().index
        ends = (place < MAX_ROWS // 2) | (place >= len(table) - MAX_ROWS // 2)
        cut = f"The first and last {MAX_ROWS // 2} of {len(table):,} players are shown."
        notes.insert(0, Note(cut, Kind.CAUTION))
        table = table[ends | (table["id"] == picked).to_numpy()]
    kinds = [name for name in ("type", "rule") if name in table and table[name].nunique() > 1]
    payoff, shown = live.payoff, whole.show
    others = (f"{payoff}_vs_{name}" for name in _OPPONENTS if name != live.against)
    profits = [name for name in (FINAL_SHARE, payoff, LAST_TENTH) if name in shown]
    needed = ["rank", "name", *profits[:1], *telling]
    profits += [name for name in others if name in table]
    profits += ["sessions_won"] if profits and model.settings.carry_stacks else []
    table = table.copy(deep=False)
    for trait in traits if live.changes else ():
        table[trait] = table["id"].map(pd.Series(live.values(trait)).groupby(live.lines).mean())
    headers = {payoff: f"{header(payoff)} against {live.against}", FINAL_SHARE: "Share (%)"}
    show = [*(["rank"] if profits else []), "name", *profits, *kinds, *traits]
    laid_out = layout(whole.replace(rows=table, show=show))
    if live.changes and profits:
        notes = [NO_INTERVALS if note_kind(note) == Kind.NO_INTERVALS else note for note in notes]
    extinct = table["extinct"].tolist() if "extinct" in table else [False] * len(table)
    cells = {column.name: column.cells for column in laid_out.columns}
    if FINAL_SHARE in cells:
        shares = zip(cells[FINAL_SHARE], extinct, strict=True)
        cells[FINAL_SHARE] = ["extinct" if gone else share for share, gone in shares]
    ids, rows = table["id"].tolist(), zip(*cells.values(), strict=True)
    cautions = [note for note in notes if note_kind(note) in IN_SIGHT]
    remarks = [note for note in notes if note not in cautions]
    if live.changes:  # They are many, so only the opening of each stays in sight.
        cautions, remarks = [re.split(r"[:.](?: |$)", note)[0] + "." for note in cautions], notes
    return {
        "columns": [
            {
                "header": headers.get(column.name, column.header),
                "kind": "numeric"
                if column.numeric
                else "name"
                if column.name == "name"
                else "text",
                "needed": column.name in needed,
            }
            for column in laid_out.columns
        ],
        "rows": [
            {"id": id, "name": name, "cells": list(row), "extinct": gone}
            | ({"colour": colour_of(id)} if live.changes and not by_type else {})
            for id, name, row, gone in zip(ids, table["name"], rows, extinct, strict=True)
        ],
        "note": _key(live, cells, table.get("ideal_rule")),
        "cautions": list(map(_plain, cautions)),
        "notes": [_plain(remark) for remark in (laid_out.note, *remarks) if remark],
    }


def _plain(note: str) -> str:
    return note.replace("`", "")


def _key(live: Live, cells: dict[str, list[str]], ideal_rule: pd.Series | None) -> str:
    """Return the one line that is needed to read the table."""
    if "rank" not in cells:
        return "" if live.fault else "Press Step or ▶ to play a round."
    parts = [f"{header(live.payoff)} is in {live.payoff_unit}"]
    if any("±" in cell for cell in cells[live.payoff]):
        parts[0] += ", ± a 95% interval"
    if ideal_rule is not None:
        parts.append(f"Ideal plays the rule {ideal_rule.iloc[0]}")
    if any("?" in cell for cell in cells["rank"]):
        parts.append("(?): the range of a rank is not known")
    if ranged := next((cell for cell in cells["rank"] if "–" in cell), None):
        place, low, high = re.findall(r"\d+", ranged)
        parts.append(f"{ranged}: ranked {place}, and could be {low} to {high}")
    return ". ".join(parts) + "."


def _unranked(live: Live, traits: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            {"id": id, "name": player.name, "rule": player.rule.name, **player.traits}
            for id, player in live.founders.items()
        ],
        columns=["id", "name", "rule", *traits],
    )
