"""Chakraborty, Sarkar and Saha's claims, the command, and the folder that it writes."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy import stats

from blufflab.analysis import rank
from blufflab.analysis.figures.style import styled
from blufflab.analysis.replication import replicate
from blufflab.analysis.replication.folder import FIGURES
from blufflab.runs import load

HANDS = 20_000
SETTINGS = {
    "original": ("holdem-capped", "truncnorm", 12),
    "no-limit": ("holdem", "truncnorm", 12),
    "limit": ("holdem-limit", "truncnorm", 12),
    "wider field": ("holdem-capped", "truncnorm", 48),
    "utility rule": ("holdem-capped", "utility", 12),
    "solver as ideal": ("holdem", "truncnorm", 12),
    "equilibrium rule": ("holdem", "equilibrium", 12),
}
CLAIMED = {"ideal": (-0.1, -0.1), "solver": (-0.1, -0.1), "field": (0.1, 0.1)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("replication") / "new" / "folder"


@pytest.fixture(scope="module")
def table(folder):
    return replicate(out=folder, hands=HANDS, workers=1)


@pytest.fixture(scope="module")
def holdem(table):
    return table[table["source"] == "chakraborty"].set_index(["setting", "against", "measure"])


def stored(folder, setting):
    return load(folder / "runs" / setting.replace(" ", "-"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_both_claims_are_tested_by_both_measures_in_each_setting(holdem, folder):
    opponents = dict.fromkeys(SETTINGS, ("ideal", "field")) | {"solver as ideal": ["solver"]}
    expected = [
        row
        for setting, against in opponents.items()
        for row in itertools.product([setting], against, ["profit", "hands_won"])
    ]
    assert sorted(holdem.index) == sorted(expected)
    for setting, (game, rule, players) in SETTINGS.items():
        results = stored(folder, setting)
        ranking = rank(results)
        assert results.cells["game"].item() == game
        assert (set(ranking["rule"]), len(ranking)) == ({rule}, players)
        assert set(ranking["n_hands"]) == {HANDS * (players - 1)}


@pytest.mark.parametrize("column", ["measured", "bets_only"])
def test_each_lead_is_a_paired_t_interval_on_the_stored_blocks(holdem, folder, column):
    for (setting, against, measure), row in holdem.iterrows():
        calls = column == "measured" or setting == "equilibrium rule"
        results = stored(folder, setting if calls else f"{setting} bets only")
        assert results.manifest["experiment"]["bluff_calls"] == calls
        scores = results.scores.query("group == @against").merge(results.players, on="id")
        scores["score"] = scores["winnings" if measure == "profit" else "wins"] / scores["hands"]
        blocks = scores.pivot_table("score", "unit", ["confidence", "risk_appetite"])
        own, rivals = blocks[CLAIMED[against]], blocks.drop(columns=[CLAIMED[against]])
        level = 1 - 0.05 / rivals.shape[1]
        ends = [stats.ttest_rel(own, rivals[kind]).confidence_interval(level) for kind in rivals]
        low, high = np.min(ends, axis=0)

        assert row[column] == pytest.approx(own.mean() - rivals.mean().max())
        assert (row[f"{column}_low"], row[f"{column}_high"]) == pytest.approx((low, high))
        expected = "supported" if low > 0 else "not supported" if high < 0 else "undecided"
        if column == "bets_only":
            assert row["bets_only_verdict"] == expected
            continue
        assert row["verdict"] == expected
        assert row["rival"] == "c{:+} r{:+}".format(*rivals.mean().idxmax())
        assert row["place"] == f"{1 + (rivals.mean() > own.mean()).sum()} of {blocks.shape[1]}"
        assert row["best_player"] == scores.groupby("name")["score"].mean().idxmax()


def test_the_split_verdict_agrees_with_an_independent_prototype(holdem):
    for setting in ("original", "no-limit"):
        assert holdem.loc[(setting, "field", "hands_won"), "verdict"] == "supported"
        assert holdem.loc[(setting, "field", "profit"), "verdict"] == "not supported"
    assert holdem.loc[("no-limit", "ideal", "profit"), "verdict"] == "supported"


def test_the_notes_say_what_a_verdict_alone_would_hide(table):
    notes = " ".join(table.attrs["notes"])
    assert "not the full text" in notes
    assert "our reading" in notes
    assert "wider field, by hands won: the direction holds but not the size" in notes
    assert not re.search("original, by [a-z ]+: the direction", notes)


def test_the_notes_name_each_verdict_that_depends_on_bluff_calls(table, holdem):
    (note,) = [note for note in table.attrs["notes"] if "bluff_calls" in note]
    changed = holdem[holdem["verdict"] != holdem["bets_only_verdict"]]
    assert note.count("which becomes") == len(changed)
    assert ("No verdict depends" in note) == changed.empty
    for (setting, _, measure), row in changed.iterrows():
        assert (
            f"{setting}, by {measure.replace('_', ' ')}, which becomes {row.bets_only_verdict}"
            in note
        )


def test_a_seed_decides_the_numbers_whatever_the_workers_or_folder(here):
    once, again = (replicate("chakraborty", hands=1000, workers=n) for n in (1, 2))
    pd.testing.assert_frame_equal(once, again, check_exact=True)
    other = replicate("chakraborty", hands=1000, seed=2)
    assert (other["measured"] != once["measured"]).all()
    assert list(here.iterdir()) == []


def test_the_folder_holds_the_table_that_is_returned(table, folder):
    written = pd.read_csv(folder / "replication.csv")
    assert list(written["verdict"]) == list(table["verdict"])
    assert list(written["measured"]) == pytest.approx(list(table["measured"]), abs=1e-12)
    for source, rows in table.groupby("source"):
        for suffix in ("md", "tex"):
            text = (folder / f"{source}.{suffix}").read_text(encoding="utf-8")
            text = text.replace("becomes not supported", "")
            assert text.count("not supported") == (rows["verdict"] == "not supported").sum()


@pytest.mark.parametrize("name", FIGURES)
def test_each_figure_is_written_and_fits_its_page(name, table, folder):
    for suffix, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        assert (folder / "figures" / f"{name}.{suffix}").read_bytes().startswith(start)
    with styled():
        figure = FIGURES[name](pd.read_csv(folder / "figures" / f"{name}.csv"))
        (canvas := FigureCanvasAgg(figure)).draw()
    inked = (np.asarray(canvas.buffer_rgba()) < 255).any(axis=2)
    assert inked.any()
    assert not inked[[0, -1]].any()
    assert not inked[:, [0, -1]].any()


def test_the_command_prints_the_table_and_a_rerun_gives_the_same_files(blufflab, here):
    printed = blufflab.table("replicate Vajda --hands 2000 --seed 3")
    expected = replicate("vajda", hands=2000, seed=3)
    for column in ("source", "claim", "measure", "claimed", "measured", "verdict"):
        assert list(printed[column]) == list(expected[column])

    (written,) = (here / "results").iterdir()
    assert written.name in blufflab.err
    (written / "notes.txt").write_text("mine")
    before = contents(written)
    assert "undecided" in blufflab("replicate vajda --hands 2000 --seed 3")
    assert contents(written) == before

    for other in ("winton --hands 2000 --seed 3", "vajda --hands 2000", "vajda --seed 3"):
        assert "a different replication" in blufflab.error(f"replicate {other} --out {written}")
    assert contents(written) == before


@pytest.mark.parametrize("name", ["replication.csv", "replicated.json", "figures/vajda.png"])
@pytest.mark.parametrize("text", ["", '{"source": "vajda"}'])
def test_a_folder_that_holds_something_else_is_left_alone(blufflab, here, name, text):
    path = here / "mine" / name
    path.parent.mkdir(parents=True)
    path.write_text(text)
    assert "holds other files" in blufflab.error("replicate vajda --out mine")
    assert contents(here) == {path: text.encode()}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("vadja", "Did you mean 'vajda'?"),
        ("--hands 998", "at least 1000"),
        ("--hands 1001", "must be even"),
        ("--hands 0", "hands"),
        ("--seed -1", "seed"),
        ("--workers 0", "workers"),
        ("--format pdf", "Unknown format"),
        ("--to nowhere/table.csv", "no folder"),
        ("--out file", "is a file"),
        ("--out file/inside", "cannot be written"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(blufflab, here, arguments, words):
    (here / "file").write_text("mine")
    assert words in blufflab.error(f"replicate {arguments}")
    assert [path.name for path in here.iterdir()] == ["file"]
