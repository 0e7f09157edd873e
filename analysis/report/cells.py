"""The cells of a sweep: one by itself, and all in a row each."""

import pandas as pd

from ...agents.errors import InputError, shown
from ...runs.experiment import as_text
from ...runs.results import Results
from ..inference.facts import cell_facts
from ..inference.outcomes import field_mean, final_state, follows_population
from ..inference.panel import finish, panels


def one_cell(results: Results, cell: int | None) -> tuple[Results, str]:
    """Return the results of a cell, and words that say which. Replicates that cannot be pooled,
    as they draw their own players or network, are cut to the first.
    """
    runs = results.runs[results.runs["rounds"] > 0]
    if runs.empty:
        raise InputError(f"No round is finished yet. {results.unfinished}")
    cell = int(runs["cell"].min()) if cell is None else cell
    cells, runs = results.cells[results.cells["cell"] == cell], runs[runs["cell"] == cell]
    if cells.empty:
        last = len(results.cells) - 1
        raise InputError(f"There is no cell {shown(cell)}. The cells are from 0 to {last}.")
    if runs.empty:
        raise InputError(f"Cell {cell} has no finished round. {results.unfinished}")
    facts = next(cell_facts(results, [cell]))
    values = ", ".join(f"{key} = {as_text(value)}" for key, value in facts.swept.items())
    where = f", cell {cell} ({values})" if values else ""
    if facts.redrawn and facts.replicates > 1:
        runs, cells = runs.nsmallest(1, "replicate"), cells.assign(replicates=1)
        where += f", replicate {runs['replicate'].iloc[0]}"

    def read(name: str, _: int | None) -> pd.DataFrame:
        table = results.table(name, cell)
        return table[table["replicate"].isin(runs["replicate"])]

    return Results(results.manifest, cells.reset_index(drop=True), runs, read), where


def cell_summary(results: Results) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Return what the whole population comes to in each cell, its swept keys, and its outcomes."""
    rows = []
    outcomes: dict[str, None] = {}
    finished = set(results.runs.loc[results.runs["finished"], "cell"])
    started = set(results.runs.loc[results.runs["rounds"] > 0, "cell"])
    for facts in cell_facts(results, started):
        found = {}
        if follows_population(results, facts) and facts.cell in finished:
            names, final, _ = final_state(results, facts.cell)
            found = {f"final_{name}": final.take([k]) for k, name in enumerate(names)}
        cell = list(panels(results, [facts.cell]))
        for group in facts.benchmarks:
            found[f"profit_vs_{group}"] = field_mean(cell, "profit", group)
        if not facts.update:
            found["tendency"] = field_mean(cell, "tendency", "field")
        row = facts.labels | {"profit_unit": facts.profit_unit}
        for name, estimate in found.items():
            columns = estimate.columns(name)
            row |= {k: v if isinstance(v, str | int) else float(v[0]) for k, v in columns.items()}
        rows.append(row)
        outcomes |= dict.fromkeys(found)
    table = pd.DataFrame(rows)
    labels = list(table.loc[:, :"profit_unit"])[:-1]
    measured = [name for name in outcomes if table[name].notna().any()]
    mixed = ["profit_unit"] if table["profit_unit"].nunique() > 1 else []
    table.attrs["show"] = [*labels, *measured, *mixed]
    notes = ["Each value is for the whole population of a cell."]
    if any(table[f"{name}_se"].isna().any() for name in measured):
        notes.append("A value has no interval where it rests on under five independent units.")
    return finish(table, results, "Cells of the sweep", notes), labels[1:], measured
