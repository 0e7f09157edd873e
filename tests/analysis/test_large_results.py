"""Analyses of many cells or players. They are timed in benchmarks/sizes.py."""

import itertools

import numpy as np
import pandas as pd
import pytest

from blufflab.analysis import effects, export, figures, rank, ranking
from blufflab.analysis.figures.axes import MAX_POINTS
from blufflab.analysis.inference import cell_rows
from blufflab.runs import Experiment, run
from blufflab.runs.storage import table_cache

SMALL = {"players": ["confidence=0.1", "bluff=0.2", "caller"], "rounds": 2, "hands": 60}
EVOLVING = {"population": {"size": 6, "confidence": {"sd": 0.2}}, "evolution": {}, "replicates": 2}
EVOLVING |= {"rounds": 3, "hands": 20}


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    mixed = {"game": ["kuhn", "holdem"], "pairing": ["round-robin", "random"], "seed": [1, 2, 3]}
    drawn = {"population": EVOLVING["population"], "replicates": 2, "rounds": 1, "hands": 60}
    experiments = {
        "fixed": Experiment(**SMALL, sweep=mixed),
        "drawn": Experiment(**drawn, sweep={"population.size": [2, 5], "stack": [9, 50]}),
        "evolving": Experiment(**EVOLVING, sweep={"evolution.selection": [0, 1, 2]}),
    }
    return {name: run(e, tmp_path_factory.mktemp(name)).folder for name, e in experiments.items()}


@pytest.mark.parametrize("name", ["fixed", "drawn", "evolving"])
def test_cells_rank_together_just_as_they_do_one_by_one(sweeps, monkeypatch, name):
    together = rank(sweeps[name])
    monkeypatch.setattr(cell_rows, "MAX_ROWS", 0)
    monkeypatch.setattr(ranking, "MAX_STACKED", 0)
    pd.testing.assert_frame_equal(together, rank(sweeps[name]), check_exact=True)


def test_run_ranks_only_the_cells_that_it_prints(blufflab, here, monkeypatch):
    monkeypatch.setattr("blufflab.app.commands.experiments.MAX_ROWS", 4)
    (here / "e.toml").write_text(Experiment(**SMALL, sweep={"seed": list(range(6))}).to_toml())
    blufflab("run e.toml --out out --workers 1")
    assert "each cell: 4 of 12 rows" in blufflab.err and "the first 4 of 6 cells" in blufflab.err
    assert "unfinished" not in blufflab.err


@pytest.mark.parametrize("name", ["fixed", "evolving"])
def test_analyses_are_the_same_if_the_cache_holds_few_files(sweeps, monkeypatch, name):
    found = effects(sweeps[name])
    monkeypatch.setattr(table_cache, "KEPT_BYTES", 40_000)
    pd.testing.assert_frame_equal(found, effects(sweeps[name]), check_exact=True)


def test_a_long_table_stays_aligned_where_one_row_is_wrapped(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    names = ["短い", *(f"p{n}" for n in range(500)), "a long name " * 4]
    lines = export(pd.DataFrame({"name": names, "n": range(502)})).splitlines()
    assert lines[2] == "短い" + " " * (len(lines[3]) - 5) + "0"
    assert len({len(line) for line in lines[3:503]}) == 1
    assert " ".join(lines[503:]).split().count("long") == 4


@pytest.mark.parametrize(
    "draw", [figures.ranking, figures.profit_against_trait, figures.profit_against_hands_won]
)
def test_a_figure_of_very_many_players_draws_some_of_every_rank_and_says_so(draw):
    values = np.linspace(1, -1, 20_000)
    keys = ["profit", "hands_won", "confidence", "bluff"]
    ax = draw(pd.DataFrame({"name": "p", **dict(zip(keys, itertools.repeat(values)))}))
    points = ax.collections[-1].get_offsets()
    assert len(points) == MAX_POINTS
    assert np.ptp(points[:, 0 if draw is figures.ranking else 1]) == 2
    assert [text.get_text() for text in ax.texts] == ["2,000 of 20,000 players shown"]
