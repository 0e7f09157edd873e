"""Sobol indices: their estimator, and their rows in a table of effects."""

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...model.measures import (
    MIN_UNITS,
    ROUNDING,
    Array,
    ratio,
    standard_error,
    with_interval,
)
from ...model.notes import Kind, Note
from ...runs.results import Results
from ...runs.sweeps import flattened
from ..inference.estimates import Estimates
from ..inference.noise import jackknifed, squares
from ..inference.outcomes import field_mean, final_state, follows_population
from ..inference.panel import by_cell
from .rows import noted, outcomes_of

WAITING = "Sobol indices need every cell, so they wait until the runs are finished."
_SHARES = (
    "Sobol indices are shares of the variance, between cells, of the population's mean. Noise is "
    "the share that is the simulation's luck, and no key is credited with it."
)
_ONE_RUN = Note(
    "With one replicate, noise cannot be told from the keys' effects, so there are no Sobol "
    "indices.",
    Kind.NO_INTERVALS,
    advice="Raise `replicates`: only the new ones are played.",
)
_TOO_SMALL = Note(
    "An interval wider than 1 says nothing of a share, whose estimate may fall outside 0 to 1.",
    Kind.CAUTION,
    advice="Raise `sampling.size` or `replicates`.",
)


def sobol_indices(keys: list[str], cells: Sequence[Estimates]) -> pd.DataFrame:
    """Return first-order and total indices and the share of noise, from a Saltelli design's cells.

    Two cells differ by luck as well as by their keys, and the usual estimators credit both to the
    keys. The same estimators, applied to each unit's luck, say how much to take off.
    """
    outcomes = np.concatenate([cell.values for cell in cells])
    own = _parts(outcomes, len(keys))
    units = samples = own.shape[1]
    # An index is a ratio of two means over the base samples, which are independent units.
    values, by_sample = ratio(np.vstack([own[:-1], 0 * own[-1:]]), own[-1:])
    errors = standard_error(by_sample, samples)
    unit, whole = "sample", functools.reduce(operator.add, cells)
    count = int(np.min(whole.units))
    if whole.unit == "block" and count < 2:
        values[-1] = errors[-1] = np.nan  # One block is the same deals in every cell.
    elif whole.unit != "exact":
        luck = _aligned(cells, whole)
        plus, minus, alone = (
            _parts(y, len(keys)) for y in (outcomes + luck, outcomes - luck, luck)
        )
        cross = (plus - minus).mean(axis=-1).T / 4
        observed, noise = squares(own.mean(axis=-1), cross, alone.mean(axis=-1).T, count)
        variance = np.where(observed[-1] > ROUNDING * observed[-1, 0], observed[-1], np.nan)
        shares = np.vstack([(observed - noise)[:-1], noise[-1:]]) / variance
        values, by_luck = jackknifed(shares, count)
        by_sample = ratio(alone[:, -1].sum(axis=0)[None], own[-1:])[1]
        errors[-1] = standard_error(by_sample, samples).item()
        errors = np.hypot(errors, by_luck)
        unit, units = (unit, units) if samples <= count else (whole.unit, count)
    kinds = ["sobol_first"] * len(keys) + ["sobol_total"] * len(keys) + ["noise"]
    return pd.DataFrame(
        {"kind": kinds, "term": [*keys, *keys, None]}
        | with_interval("effect", values, errors if units >= MIN_UNITS else np.nan * errors, units)
        | {"independent_unit": unit, "n_units": units}
    )


def _aligned(cells: Sequence[Estimates], whole: Estimates) -> Array:
    """Return `[unit, cell]`: the cells' influence values, in the units that they have in common."""
    frames = [(c.by_replicate() if whole.unit == "replicate" else c).influences for c in cells]
    return np.asarray(pd.concat(frames).fillna(0)).T


def _parts(outcomes: Array, keys: int) -> Array:
    """Return `[..., index, base sample]`, whose means are the variances that the indices compare.

    They are each key's first-order one (Saltelli's), each total one (Jansen's), and the whole.
    """
    centred = outcomes - outcomes.mean(axis=-1, keepdims=True)
    design = np.moveaxis(centred.reshape(*outcomes.shape[:-1], -1, keys + 2), -1, -2)
    a, mixed, b = design[..., :1, :], design[..., 1:-1, :], design[..., -1:, :]
    middle = (a + b).mean(axis=-1, keepdims=True) / 2
    whole = ((a - middle) ** 2 + (b - middle) ** 2) / 2
    return np.concatenate([b * (mixed - a), (a - mixed) ** 2 / 2, whole], axis=-2)


def of_sobol_design(results: Results, against: str | None) -> Iterator[pd.DataFrame]:
    sampling = results.manifest["experiment"].get("sampling", {})
    if sampling.get("method") != "sobol" or results.unfinished:
        return
    keys, cells = list(flattened(sampling["ranges"])), by_cell(results)
    size = sampling["size"] * (len(keys) + 2)
    for _ in range(0, len(results.cells), size):  # once for each cell of any grid
        outcomes: dict[tuple[str, str | None], list[Estimates]] = defaultdict(list)
        for cell in itertools.islice(cells, size):
            design = cell[0].design
            if against is None and follows_population(results, design):
                names, final, _ = final_state(results, design.cell)
                for row, name in enumerate(names):
                    outcomes[name, None].append(final.take([row]))
            for opponents in (g for g in design.benchmarks if against in (None, g)):
                for measure in outcomes_of(design.carry_stacks):
                    outcomes[measure, opponents].append(field_mean(cell, measure, opponents))
        labels = {key: value for key, value in design.labels.items() if key not in ("cell", *keys)}
        for (outcome, opponent), found in outcomes.items():
            if np.ptp([some.values for some in found]) > ROUNDING:
                rows = sobol_indices(keys, found)
                rows = rows.assign(**labels, outcome=outcome, against=opponent)
                notes = [_ONE_RUN if rows["effect"].isna().all() else _SHARES]
                notes += (
                    [_TOO_SMALL] if (rows["effect_high"] - rows["effect_low"]).max() > 1 else []
                )
                yield noted(rows.assign(profit_unit=design.profit_unit), notes)
