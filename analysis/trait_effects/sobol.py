"""The rows of a Sobol design."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...model.measures import ROUNDING
from ...model.notes import Kind, Note
from ...runs.results import Results
from ...runs.sweeps import flattened
from ..inference.estimates import Estimates
from ..inference.outcomes import field_mean, final_state, follows_population
from ..inference.panel import by_cell
from ..inference.sensitivity import sobol_indices
from .rows import noted, outcomes_of

WAITING = "Sobol indices need every cell, so they wait until the runs are finished."
_SHARES = (
    "Sobol indices are shares of the variance, between cells, of the population's mean. Noise is "
    "the share that is the simulation's luck, and no key is credited with it."
)
_ONE_RUN = Note(
    "With one replicate, noise cannot be told from the keys' effects, so there are no Sobol "
    "indices. Raise `replicates`: only the new ones are played.",
    Kind.NO_INTERVALS,
)
_TOO_SMALL = Note(
    "An interval wider than 1 says nothing of a share, whose estimate may fall outside 0 to 1. "
    "Raise `sampling.size` or `replicates`.",
    Kind.CAUTION,
)


def of_sobol_design(results: Results, against: str | None) -> Iterator[pd.DataFrame]:
    sampling = results.manifest["experiment"].get("sampling", {})
    if sampling.get("method") != "sobol" or results.unfinished:
        return
    keys, cells = list(flattened(sampling["ranges"])), by_cell(results)
    size = sampling["size"] * (len(keys) + 2)
    for _ in range(0, len(results.cells), size):  # once for each cell of any grid
        outcomes: dict[tuple[str, str | None], list[Estimates]] = defaultdict(list)
        for cell in itertools.islice(cells, size):
            facts = cell[0].facts
            if against is None and follows_population(results, facts):
                names, final, _ = final_state(results, facts.cell)
                for row, name in enumerate(names):
                    outcomes[name, None].append(final.take([row]))
            for group in (g for g in facts.benchmarks if against in (None, g)):
                for measure in outcomes_of(facts.carry_stacks):
                    outcomes[measure, group].append(field_mean(cell, measure, group))
        labels = {key: value for key, value in facts.labels.items() if key not in ("cell", *keys)}
        for (outcome, opponent), found in outcomes.items():
            if np.ptp([some.values for some in found]) > ROUNDING:
                rows = sobol_indices(keys, found)
                rows = rows.assign(**labels, outcome=outcome, against=opponent)
                notes = [_ONE_RUN if rows["effect"].isna().all() else _SHARES]
                notes += (
                    [_TOO_SMALL] if (rows["effect_high"] - rows["effect_low"]).max() > 1 else []
                )
                yield noted(rows.assign(profit_unit=facts.profit_unit), notes)
