"""What each cell comes to, with no model fitted: its mean scores, and where its traits end up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.columns import SHARE
from ...model.notes import Kind, Note
from ...runs.results import Results
from ...runs.schemas import FIELD
from ..inference.captions import notes_on, on_luck
from ..inference.drift import neutral_drift
from ..inference.estimates import Estimates
from ..inference.facts import CellFacts, cell_facts
from ..inference.outcomes import FinalState, field_mean, final_state
from ..inference.panel import by_cell
from ..inference.types import by_type
from ..tables.layout import TENDENCY, words
from .rows import noted, outcomes_of

_MEAN_TRAIT = "A trait's value is its mean over the population, after the last round."
_DRIFT = (
    "Neutral drift is the change to expect with no selection: mutation alone pushes a trait away "
    "from the ends of its range. Only a change whose interval leaves it out is due to selection."
)
_NO_DRIFT = (
    "A change with no neutral drift beside it may be mutation's. Compare with selection = 0."
)
_PLACES = "Neutral drift takes every place to be alike, which on most networks they are not."
_GINI = "Luck alone raises the Gini coefficient."


class End(NamedTuple):
    facts: CellFacts
    state: FinalState
    notes: list[str]  # on all its outcomes


def ends_of(results: Results) -> list[End]:
    """Return the final state of each cell that has a finished run."""
    done = set(results.runs.loc[results.runs["finished"], "cell"]) or {0}
    cells, ends = list(cell_facts(results, done)), []
    changing = any(facts.changes for facts in cells)
    for facts in cells:
        names, final, change = final_state(results, facts.cell)
        # Where nobody changes, only bankrolls and a user's reporters have an end to speak of.
        fixed = (*results.manifest["traits"], *(n for n in names if n.startswith(SHARE)))
        rows = [row for row, name in enumerate(names) if changing or name not in fixed]
        state = FinalState([names[row] for row in rows], final.take(rows), change.take(rows))
        ends.append(End(facts, state, []))
    evolving = {end.facts.cell: end for end in ends if end.facts.update}
    for first, *_ in by_cell(results, evolving) if evolving else ():
        evolving[first.facts.cell].notes.extend(on_luck(first))
    return ends


def notes_for(results: Results, end: End, row: int) -> list[str]:
    """Return the notes on one outcome of a cell's final state."""
    name, final = end.state.names[row], end.state.final
    notes = [_MEAN_TRAIT] if name in results.manifest["traits"] else []
    if (kept := final.units[row]) < (runs := final.influences.shape[1]):
        where = f" of cell {end.facts.cell}" if end.facts.swept else ""
        over = "so its value is for those alone" if kept else "so it has no value"
        text = f"{kept} of {runs} replicates{where} ended with any {words(name)}, {over}."
        notes.append(Note(text, Kind.CAUTION))
    return [*notes, *end.notes]


def of_ends(results: Results, ends: Sequence[End], kinds: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Yield the rows of `final`, of `change`, or of both."""
    for end in ends:
        facts, (names, final, change), _ = end
        start = results.table("population", facts.cell).query("round == 0")
        # A trait that nobody began with is no outcome here.
        absent = [name for name in names if start.get(f"{name}_mean", start.get(name)).isna().all()]
        for kind in kinds:
            found = final if kind == "final" else change
            rows = pd.DataFrame(
                facts.labels
                | {"outcome": names, "kind": kind, "profit_unit": facts.profit_unit}
                | found.columns("effect")
                | {"notes": [notes_for(results, end, row) for row in range(len(names))]}
            )
            if kind == "change":
                drift = neutral_drift(results, facts)
                rows["neutral_drift"] = rows["outcome"].map(drift).astype(float)
                rows["notes"] += pd.Series([_on_drift(facts, name, drift) for name in names])
            yield rows[rows["effect"].notna() | ~rows["outcome"].isin(absent)]


def _on_drift(facts: CellFacts, name: str, drift: dict[str, float]) -> list[str]:
    if name == "gini" or not facts.update:
        return [_GINI] if name == "gini" and not facts.exact else []
    if pd.isna(drift.get(name)):
        return [_NO_DRIFT]
    return [_DRIFT, _PLACES] if facts.network else [_DRIFT]


def of_scores(results: Results, against: str | None) -> Iterator[pd.DataFrame]:
    """Yield each cell's mean scores: those of each type, or else of the whole field."""
    if not results.runs["rounds"].any():
        raise InputError(f"No round is finished yet. {results.unfinished}")
    groups = [FIELD, *(name for facts in cell_facts(results) for name in facts.benchmarks)]
    if against not in (None, *groups):
        raise unknown("opponent in these results:", against, dict.fromkeys(groups))
    for cell in by_cell(results):
        facts = cell[0].facts
        types = by_type(cell, results.manifest["traits"]) if "types" in results.manifest else None
        notes = notes_on(types) if types else [] if len(cell) > 1 else notes_on(cell[0])
        for group in (g for g in cell[0].groups if against in (None, g)):
            # Within the whole field, one player's gain is another's loss.
            even = group == FIELD and not types
            for measure in ["tendency"] if even else outcomes_of(facts.carry_stacks):
                labels = facts.labels | ({"type": types.players["name"]} if types else {})
                labels |= {"outcome": measure, "against": group, "kind": "mean"}
                if types:
                    scores = Estimates.of_players(types, measure, group)
                    found = scores.columns("effect", certain=types.copies(group))
                else:
                    found = field_mean(cell, measure, group).columns("effect")
                said = [] if types else ["A mean is over all the hands of a cell's field."]
                rows = pd.DataFrame(labels | found | {"profit_unit": facts.profit_unit})
                yield noted(rows, [*said, *([TENDENCY] if even else []), *notes])
