"""How profit changes in the course of a session."""

import pandas as pd

from ..agents.errors import InputError
from ..model.engine.totals import OWN_SUMS, SESSION_SUMS
from ..model.table import Table
from ..runs.results import ResultsLike, load
from ..runs.schemas import FIELD
from .inference.captions import describe_field, finish, notes_on
from .inference.panel import panels


def profit_by_hand(results: ResultsLike, against: str = FIELD) -> pd.DataFrame:
    """Follow profit through a session.

    Parameters
    ----------
    results
        What `run` returned, its folder, or a model.
    against
        The field or a benchmark.

    Returns
    -------
    Each player's `profit` in each tenth of a session, from `first_hand` to `last_hand`. Each
    interval holds by itself, not jointly with others.
    """
    results = load(results)
    parts, notes = [], [describe_field(results)]
    for cell in results.cells["cell"]:
        rows = results.table("sessions", cell)
        rows = rows.reindex(columns=rows.columns.union([*OWN_SUMS, *SESSION_SUMS]))
        for (first, last), some in rows.groupby(["first_hand", "last_hand"]):
            for panel in panels(results.with_tables(scores=some, sessions=some), [cell]):
                sums, players = panel.against(against), panel.players
                part = pd.DataFrame(
                    panel.labels
                    | {name: players[name] for name in ("name", *results.manifest["traits"], "id")}
                    | {"first_hand": first, "last_hand": last}
                    | panel.estimate("profit", against)
                    | {"against": against, "n_hands": sums["hands"].sum(axis=1).astype(int)}
                    | panel.context(panel.units_against(against))
                )
                parts.append(part[part["n_hands"] > 0])
        for panel in panels(results, [cell]) if len(rows) else ():
            notes += notes_on(panel)
            if panel.design.carry_stacks:
                notes.append(
                    "Later hands are only those of sessions in which nobody was broke yet."
                )
    if not parts:
        raise InputError(
            "These results have no sessions. Those are played where stacks are carried, or a "
            "player has a mood or a memory."
        )
    table = pd.concat(parts, ignore_index=True)
    labels = list(table.columns[: table.columns.get_loc("name")])
    order = [key for key in ("cell", "replicate") if key in labels]
    table = table.sort_values([*order, "id", "first_hand"], ignore_index=True)
    show = [*labels, "name", "first_hand", "last_hand", "n_hands", "profit"]
    opponents = "the field" if against == FIELD else against
    title = f"Profit against {opponents} through a session"
    return finish(Table(table, title, show, notes), results)
