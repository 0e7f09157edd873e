"""`format-2` has two folders that release 2.0 stored, each with that release's ranking.

`format-2-unfinished` is a third, in which it was interrupted.
"""

from pathlib import Path

import pandas as pd
import pytest

from blufflab.analysis import rank
from blufflab.runs import load, run

STORED = Path(__file__).parent / "format-2"
TABLES = ["players", "scores", "matches", "blocks", "rounds", "population", "curves", "sessions"]


@pytest.mark.parametrize("name", ["club", "bounds"])
def test_it_opens_whole_and_ranks_as_it_did(name):
    results = load(STORED / name)
    assert results.unfinished is None
    for table in TABLES:
        if any((STORED / name / table).glob("*.parquet")):
            stored = pd.read_parquet(STORED / name / table)
            pd.testing.assert_frame_equal(results.table(table), stored)
    then = pd.read_json(STORED / f"{name}-ranking.json", precise_float=True)
    numbers = then.select_dtypes("number").dropna(axis=1, how="all")
    assert {"profit", "final_share" if name == "club" else "exploitability_bound"} <= {*numbers}
    now = rank(results)[numbers.columns].to_numpy(float)
    assert now == pytest.approx(numbers.to_numpy(float), nan_ok=True)


def test_its_experiment_and_model_still_run(here):
    stored, again = load(STORED / "club"), run(STORED / "club/inputs/experiment.toml", workers=1)
    assert set(again.population) == set(stored.population)
    assert (
        again.manifest["experiment"] == again.manifest["experiment"] | stored.manifest["experiment"]
    )


def test_an_unfinished_run_has_the_estimates_that_it_had():
    results = load(STORED.with_name("format-2-unfinished"))
    assert "1 of 3 runs are complete, and 5 of 9 rounds" in results.unfinished
    then = pd.read_json(STORED.with_name("format-2-unfinished-ranking.json"), precise_float=True)
    columns = ["rank", "id", "profit", "profit_se", "profit_vs_ideal", "sessions_won"]
    now = rank(results, by="profit")[columns].to_numpy(float)
    assert now == pytest.approx(then[columns].to_numpy(float))
