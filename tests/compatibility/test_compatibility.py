"""What earlier releases promised. `format-1` was stored by release 1.0, with its own ranking."""

import runpy
from pathlib import Path

import pandas as pd
import pytest

from blufflab.analysis import rank
from blufflab.runs import Experiment, load, run
from blufflab.runs.schemas import TABLES

HERE = Path(__file__).parent
STORED = HERE / "format-1"


@pytest.mark.parametrize("script", sorted(HERE.glob("release_*.py")), ids=lambda path: path.name)
def test_a_program_written_against_a_release_still_runs(script, here):
    runpy.run_path(script)


def test_format_1_opens_whole_and_ranks_as_it_did():
    results = load(STORED)
    assert results.unfinished is None
    for table in TABLES:
        pd.testing.assert_frame_equal(results.table(table), pd.read_parquet(STORED / table))
    then = pd.read_json(HERE / "format-1-ranking.json", precise_float=True)
    columns = ["rank", "rank_low", "rank_high", "profit", "profit_se", "hands_won", "tendency"]
    assert rank(results)[columns].to_numpy(float) == pytest.approx(then[columns].to_numpy(float))


def test_its_experiment_file_still_plays_the_bluff_that_it_was_stored_with(here):
    experiment = Experiment.read(STORED / "inputs/experiment.toml")
    assert experiment.bluff_calls
    pd.testing.assert_frame_equal(run(experiment).scores, load(STORED).scores, check_exact=True)
