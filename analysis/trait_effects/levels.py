"""What each cell comes to, with no model fitted: its mean scores, and where its traits end up."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...agents.errors import InputError, unknown
from ...agents.mood import MOOD_TRAITS
from ...agents.rules import RULES
from ...agents.traits import TRAITS
from ...model.evolution.mutation import reflected
from ...model.notes import Kind, Note
from ...model.table import SHARE
from ...runs.results import Results
from ...runs.schemas import FIELD
from ..inference.captions import notes_on, on_luck
from ..inference.cell_design import CellDesign, cell_designs
from ..inference.estimates import Estimates
from ..inference.outcomes import FinalState, field_mean, final_state
from ..inference.panel import by_cell
from ..inference.types import by_type
from ..tables.layout import words
from .rows import noted, outcomes_of

_LEVELS = (np.arange(100) + 0.5) / 100  # Each distribution is stood for by these quantiles.
_MEAN_TRAIT = "A trait's value is its mean over the population, after the last round."
_DRIFT = (
    "Neutral drift is the change to expect with no selection: mutation alone pushes a trait away "
    "from the ends of its range. Only a change whose interval leaves it out is due to selection."
)
_NO_DRIFT = Note(
    "A change with no neutral drift beside it may be mutation's.",
    advice="Compare with selection = 0.",
)
_PLACES = "Neutral drift takes every place to be alike, which on most networks they are not."
_GINI = "Luck alone raises the Gini coefficient."


def neutral_drift(results: Results, design: CellDesign) -> dict[str, float]:
    """Return the change of each mean trait and share that is expected with no selection.

    A survivor then descends from a random founder, by a binomial number of births. Its steps add up
    to one normal step, which the ends of the range reflect. That alone moves the mean.
    """
    from scipy.stats import binom

    if design.evolution is None or design.hooks:
        return {}
    drift = {SHARE + name: 0.0 for name in results.manifest["types"]}
    census = results.table("population", design.cell).query("round == @design.rounds")
    chance = census["births"].mean() / (design.players * design.rounds)
    births = binom.ppf(_LEVELS[2::5], design.rounds, chance)
    founders = results.table("players", design.cell).query("born == 0 and not benchmark")
    for trait in results.manifest["traits"]:
        steps = design.evolution.mutation_of(trait) * np.outer(np.sqrt(births), ndtri(_LEVELS))
        total, owners = 0.0, founders.dropna(subset=trait)
        for rule, values in owners.groupby("rule")[trait] if steps.any() else ():
            known = RULES[rule].possible_traits if rule in RULES else TRAITS | MOOD_TRAITS
            if trait not in known:  # Its range is in a user's code.
                total = math.nan
                break
            starts = np.quantile(values, _LEVELS, method="inverted_cdf")
            ends = reflected(starts[:, None, None] + steps, known[trait].low, known[trait].high)
            total += (ends.mean() - starts.mean()) * len(values) / len(owners)
        drift[trait] = round(total, 9) + 0.0
    return drift


class End(NamedTuple):
    design: CellDesign
    state: FinalState
    notes: list[str]  # on all its outcomes


def ends_of(results: Results) -> list[End]:
    """Return the final state of each cell that has a finished run."""
    done = set(results.runs.loc[results.runs["finished"], "cell"]) or {0}
    cells, ends = list(cell_designs(results, done)), []
    changing = any(design.changes for design in cells)
    for design in cells:
        names, final, change = final_state(results, design.cell)
        # Where nobody changes, only bankrolls and a user's reporters have an end to speak of.
        fixed = (*results.manifest["traits"], *(n for n in names if n.startswith(SHARE)))
        rows = [row for row, name in enumerate(names) if changing or name not in fixed]
        state = FinalState([names[row] for row in rows], final.take(rows), change.take(rows))
        ends.append(End(design, state, []))
    evolving = {end.design.cell: end for end in ends if end.design.update}
    for first, *_ in by_cell(results, evolving) if evolving else ():
        evolving[first.design.cell].notes.extend(on_luck(first))
    return ends


def notes_for(results: Results, end: End, row: int) -> list[str]:
    """Return the notes on one outcome of a cell's final state."""
    name, final = end.state.names[row], end.state.final
    notes = [_MEAN_TRAIT] if name in results.manifest["traits"] else []
    if (kept := final.units[row]) < (runs := final.influences.shape[1]):
        where = f" of cell {end.design.cell}" if end.design.swept else ""
        over = "so its value is for those alone" if kept else "so it has no value"
        text = f"{kept} of {runs} replicates{where} ended with any {words(name)}, {over}."
        notes.append(Note(text, Kind.CAUTION))
    return [*notes, *end.notes]


def of_ends(results: Results, ends: Sequence[End], kinds: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Yield the rows of `final`, of `change`, or of both."""
    for end in ends:
        design, (names, final, change), _ = end
        start = results.table("population", design.cell).query("round == 0")
        # A trait that nobody began with is no outcome here.
        absent = [name for name in names if start.get(f"{name}_mean", start.get(name)).isna().all()]
        for kind in kinds:
            found = final if kind == "final" else change
            rows = pd.DataFrame(
                design.labels
                | {"outcome": names, "kind": kind, "profit_unit": design.profit_unit}
                | found.columns("effect")
                | {"notes": [notes_for(results, end, row) for row in range(len(names))]}
            )
            if kind == "change":
                drift = neutral_drift(results, design)
                rows["neutral_drift"] = rows["outcome"].map(drift).astype(float)
                rows["notes"] += pd.Series([_on_drift(design, name, drift) for name in names])
            yield rows[rows["effect"].notna() | ~rows["outcome"].isin(absent)]


def _on_drift(design: CellDesign, name: str, drift: dict[str, float]) -> list[str]:
    if name == "gini" or not design.update:
        return [_GINI] if name == "gini" and not design.exact else []
    if pd.isna(drift.get(name)):
        return [_NO_DRIFT]
    return [_DRIFT, _PLACES] if design.network else [_DRIFT]


def of_scores(results: Results, against: str | None) -> Iterator[pd.DataFrame]:
    """Yield each cell's mean scores: those of each type, or else of the whole field."""
    if not results.runs["rounds"].any():
        raise InputError(f"No round is finished yet. {results.unfinished}")
    groups = [FIELD, *(name for design in cell_designs(results) for name in design.benchmarks)]
    if against not in (None, *groups):
        raise unknown("opponent in these results:", against, dict.fromkeys(groups))
    for cell in by_cell(results):
        design = cell[0].design
        types = by_type(cell, results.manifest["traits"]) if results.manifest["types"] else None
        notes = notes_on(types) if types else [] if len(cell) > 1 else notes_on(cell[0])
        chosen = (group for group in cell[0].groups if against in (None, group))
        for opponents in sorted(chosen, key=lambda group: group == FIELD and not types):
            # Within the whole field, one player's gain is another's loss.
            even = opponents == FIELD and not types
            for measure in ["tendency"] if even else outcomes_of(design.carry_stacks):
                labels = design.labels | ({"type": types.players["name"]} if types else {})
                labels |= {"outcome": measure, "against": opponents, "kind": "mean"}
                if types:
                    scores = Estimates.of_players(types, measure, opponents)
                    found = scores.columns("effect", certain=types.copies(opponents))
                else:
                    found = field_mean(cell, measure, opponents).columns("effect")
                said = [] if types else ["A mean is over all the hands of a cell's field."]
                rows = pd.DataFrame(labels | found | {"profit_unit": design.profit_unit})
                yield noted(rows, [*said, *notes])
