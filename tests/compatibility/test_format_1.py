"""Release 1.0's folders in today's commands.

`format-1-unfinished` has two runs in which it was interrupted, the scores that it stored for them
left unbroken, and one replicate of its default tournament, made small.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from blufflab.runs import load
from blufflab.runs.storage.store import Store

HERE = Path(__file__).parent


@pytest.fixture
def old(here):
    return shutil.copytree(HERE / "format-1", here / "old")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.parquet")}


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
        ("run old/inputs/experiment.toml --out old", "profit"),
    ],
)
def test_every_analysis_reads_it_and_leaves_it_alone(blufflab, old, line, column):
    before = contents(old)
    assert blufflab.table(line)[column].notna().any()
    assert contents(old) == before


def test_its_report_is_written(blufflab, old):
    blufflab("report old")
    assert "caller" in next(old.rglob("*.html")).read_text("utf-8")


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--group type", "type"), ("--by sessions_won", "session"), ("--against solver", "solver")],
)
def test_what_it_did_not_store_is_named(blufflab, old, option, cause):
    assert cause in blufflab.error(f"rank old {option}")


def test_it_takes_more_replicates(blufflab, old):
    stored = load(old).scores
    blufflab("run old/inputs/experiment.toml --out old --set replicates=2 --workers 1")
    scores = load(old).scores
    assert len(scores) == 2 * len(stored)
    pd.testing.assert_frame_equal(scores.query("replicate == 0").reset_index(drop=True), stored)


@pytest.mark.parametrize("name", ["within-a-round", "evolving"])
def test_an_unfinished_run_goes_on_to_the_scores_of_an_unbroken_one(
    blufflab, here, monkeypatch, name
):
    folder = shutil.copytree(HERE / "format-1-unfinished" / name, here / name)
    assert load(folder).unfinished
    add, played = Store.add, []

    def counted(store, cell, replicate, piece):
        played.append(piece.hands)
        add(store, cell, replicate, piece)

    monkeypatch.setattr(Store, "add", counted)
    blufflab(f"run {name}/inputs/experiment.toml --out {name} --workers 1")
    assert 0 < sum(played) < load(folder).runs["hands"].item() / 2
    unbroken = pd.read_parquet(HERE / "format-1-unfinished" / f"{name}-finished-scores.parquet")
    pd.testing.assert_frame_equal(load(folder).scores, unbroken, check_exact=True)


def test_its_default_tournament_goes_on_without_the_solver(blufflab, here):
    folder = shutil.copytree(HERE / "format-1-unfinished" / "tournament", here / "old")
    changes = "--set rounds=1 --set hands=2 --set grid.bluff=0 --set grid.risk_appetite=0"
    assert "profit_vs_solver" not in blufflab.table(f"run --out old {changes} --set replicates=2")
    assert "without the benchmark solver" in blufflab.err
    assert load(folder).runs["finished"].tolist() == [True, True]
