"""Earlier releases' folders in today's commands.

`format-1-unfinished` has two runs in which release 1.0 was interrupted, the scores that it stored
for them left unbroken, and one replicate of its default tournament, made small.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from blufflab.runs import load, run

HERE = Path(__file__).parent
FOLDERS = sorted(path.parent.relative_to(HERE).as_posix() for path in HERE.rglob("manifest.json"))
EARLIER = [name for name in FOLDERS if name.startswith(("format-1", "format-2"))]


@pytest.fixture
def old(here):
    return shutil.copytree(HERE / "format-1", here / "old")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "column"),
    [
        ("rank old", "profit_vs_ideal"),
        ("rank old --by hands_won --against ideal", "hands_won_low"),
        ("rank old --by nash_average", "nash_weight"),
        ("rank old --by alpha_rank", "alpha_rank"),
        ("compare old 0 1 --by hands_won", "difference"),
        ("effects old", "effect"),
        ("effects old --outcome profit --kind mean", "effect"),
        ("payoffs old", "opponent"),
    ],
)
def test_every_analysis_reads_format_1_and_leaves_it_alone(blufflab, old, line, column):
    before = contents(old)
    assert blufflab.table(line)[column].notna().any()
    assert contents(old) == before


@pytest.mark.parametrize(
    ("folder", "line", "column"),
    [
        ("format-2/club", "rank old --group type", "session_profit"),
        ("format-2/club", "compare old calm tilting", "difference"),
        ("format-2/club", "effects old", "effect"),
        ("format-2/bounds", "rank old --by exploitability_bound", "exploitability_bound"),
        ("format-2/bounds", "payoffs old", "profit"),
        ("format-2-unfinished", "rank old --against ideal", "profit_last_tenth"),
        ("format-2-unfinished", "rank old --by alpha_rank", "alpha_rank"),
        ("format-2-unfinished", "compare old bluffer tilting", "difference"),
        ("format-2-unfinished", "effects old", "effect"),
        ("format-2-unfinished", "payoffs old", "session_profit"),
        ("format-1-unfinished/within-a-round", "payoffs old", "profit"),
        ("format-1-unfinished/within-a-round", "effects old", "effect"),
        ("format-1-unfinished/evolving", "compare old p1 p2", "difference"),
    ],
)
def test_so_does_each_that_suits_another_folder(blufflab, here, folder, line, column):
    before = contents(old := shutil.copytree(HERE / folder, here / "old"))
    assert blufflab.table(line)[column].notna().any()
    assert "bluff_calls" in blufflab.err
    assert contents(old) == before


@pytest.mark.parametrize("folder", EARLIER)
def test_a_report_describes_the_bluff_that_was_played(blufflab, here, folder):
    blufflab(f"report {HERE / folder} --out report")
    methods = (here / "report/methods.txt").read_text("utf-8")
    assert "also when it faced a bet" in methods
    assert "nothing to call" not in methods
    assert ("per hand played" in methods) == folder.endswith("club")
    assert "played by engine 1" in (here / "report/index.html").read_text("utf-8")


@pytest.mark.parametrize("folder", EARLIER)
def test_an_earlier_engine_s_folder_is_never_run_into(blufflab, here, folder):
    before = contents(old := shutil.copytree(HERE / folder, here / "old"))
    assert "engine version 1" in blufflab.error("run old/inputs/experiment.toml --out old")
    assert contents(old) == before
    if unfinished := load(old).unfinished:
        assert "Only blufflab" in unfinished


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--group type", "type"), ("--by sessions_won", "session"), ("--against solver", "solver")],
)
def test_what_format_1_did_not_store_is_named(blufflab, old, option, cause):
    assert cause in blufflab.error(f"rank old {option}")


@pytest.mark.parametrize("name", ["within-a-round", "evolving"])
def test_an_unfinished_run_s_experiment_gives_the_scores_of_an_unbroken_one(here, name):
    again = run(HERE / "format-1-unfinished" / name / "inputs/experiment.toml", workers=1)
    unbroken = pd.read_parquet(HERE / "format-1-unfinished" / f"{name}-finished-scores.parquet")
    pd.testing.assert_frame_equal(again.scores, unbroken, check_exact=True)
