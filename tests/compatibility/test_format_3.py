"""`format-3` is a folder that release 3.0 stored, and beside it is that release's ranking."""

from pathlib import Path

import pandas as pd
import pytest

from blufflab.analysis import rank
from blufflab.runs import load, run

STORED = Path(__file__).parent / "format-3"


def test_it_opens_whole_and_ranks_as_it_did():
    results = load(STORED)
    assert results.unfinished is None
    for table in ("players", "scores", "matches", "blocks", "rounds", "curves", "sessions"):
        pd.testing.assert_frame_equal(results.table(table), pd.read_parquet(STORED / table))
    then = pd.read_json(STORED.with_name("format-3-ranking.json"), precise_float=True)
    numbers, now = then.select_dtypes("number").dropna(axis=1, how="all"), rank(results)
    assert {"bet", "cursedness", "profit_se"} <= {*numbers} and {*now["against"]} == {"bayesian"}
    wanted = pytest.approx(numbers.to_numpy(float), nan_ok=True)
    assert now[numbers.columns].to_numpy(float) == wanted


def test_its_experiment_still_runs(here):
    again = run(STORED / "inputs/experiment.toml", workers=1)
    assert set(again.players) == set(load(STORED).players)
