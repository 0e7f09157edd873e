"""Sobol indices: the share of an outcome's variance that each sampled key accounts for."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...agents.errors import require
from ...model.measures import CONFIDENCE_LEVEL, MIN_UNITS, Array, with_interval

RESAMPLES = 1000


def sobol_indices(keys: list[str], outcomes: Array, seed: int) -> pd.DataFrame:
    """Return first-order and total indices, from the outcomes of a Saltelli design in order."""
    sobol = require("SALib.analyze.sobol", "sensitivity", "A Sobol design's analysis")
    found = sobol.analyze(
        {"num_vars": len(keys), "names": keys},
        outcomes,
        calc_second_order=False,
        num_resamples=RESAMPLES,
        conf_level=CONFIDENCE_LEVEL,
        seed=1 + seed % (2**32 - 1),  # SALib takes 0 for no seed.
    )
    samples = len(outcomes) // (len(keys) + 2)
    margins = np.concatenate([found["S1_conf"], found["ST_conf"]])
    errors = (
        margins / ndtri((1 + CONFIDENCE_LEVEL) / 2) if samples >= MIN_UNITS else np.nan * margins
    )
    return pd.DataFrame(
        {"kind": ["sobol_first"] * len(keys) + ["sobol_total"] * len(keys), "term": keys * 2}
        | with_interval("effect", np.concatenate([found["S1"], found["ST"]]), errors, samples)
        | {"independent_unit": "sample", "n_units": samples}
    )
