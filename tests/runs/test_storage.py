import errno
import json
import os
import shutil

import pandas as pd
import pytest
from stored import assert_same_tables

from blufflab.agents import InputError
from blufflab.analysis import rank
from blufflab.runs import Experiment, RunError, load, run
from blufflab.runs.running import execution, pieces
from blufflab.runs.storage.store import Store, open_store

FIELD = {"population": {"size": 7, "confidence": {"sd": 0.2}}, "rounds": 4, "hands": 200}
KINDS = {
    "tournament": FIELD,
    "long rounds": FIELD | {"rounds": 2, "hands": 40_000},
    "random": FIELD | {"pairing": "random", "duplicate": False, "collect_every": 3},
    "evolution": FIELD | {"pairing": "network", "evolution": {}, "replicates": 2},
    "moods": FIELD | {"players": ["learner", "risk_after_loss=1"], "session": 30},
    "carried": FIELD | {"carry_stacks": True, "pairing": "random", "evolution": {}},
    "growing mood": FIELD | {"grid": {"risk_after_win": 0}, "evolution": {}},
    "exact": FIELD | {"game": "leduc", "exact": True, "evolution": {"update": "moran"}},
}


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("*/c*")}


def test_ten_replicates_differ_and_repeat(here):
    experiment = Experiment(players=["ideal", "bluff=0.5"], rounds=1, hands=2000, replicates=10)
    first = run(experiment, "a")
    assert (
        len(first.matches.query("opponent == 1")[["winnings", "squares"]].drop_duplicates()) == 10
    )
    assert_same_tables(first, run(experiment, "b").folder)


def test_one_two_and_three_workers_give_identical_tables(here):
    # The serial run comes first, so this process has played before it starts any other.
    swept = Experiment(
        **FIELD, sweep={"pairing": ["round-robin", "random"], "rule": ["truncnorm", "utility"]}
    )
    single = Experiment(**KINDS["long rounds"])
    for workers in (1, 2, 3):
        for name, experiment in (("swept", swept), ("single", single)):
            run(experiment, f"{name}{workers}", workers=workers)
            assert_same_tables(f"{name}1", f"{name}{workers}")


@pytest.mark.parametrize("kind", KINDS)
def test_stopping_after_every_piece_gives_the_tables_of_an_unbroken_run(here, monkeypatch, kind):
    experiment = Experiment(**KINDS[kind])
    run(experiment, "whole", workers=1)
    add, stops = Store.add, []

    def add_and_stop(store, cell, replicate, piece):
        add(store, cell, replicate, piece)
        stops.append(piece.rounds)
        raise KeyboardInterrupt

    monkeypatch.setattr(pieces, "PIECE_SECONDS", 0)  # A piece for each batch.
    monkeypatch.setattr(Store, "add", add_and_stop)
    while True:
        try:
            run(experiment, "broken", workers=1)
            break
        except KeyboardInterrupt:
            assert len(stops) < 100
    assert len(stops) > (2 * experiment.rounds if kind == "long rounds" else experiment.rounds)
    assert_same_tables("whole", "broken")


@pytest.mark.parametrize("writes", [1, 3, 5, 8, 11, 14])
def test_a_full_disk_at_any_write_loses_nothing(here, monkeypatch, writes):
    experiment = Experiment(**FIELD, replicates=2)
    run(experiment, "whole", workers=1)
    left = iter(range(writes))

    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(RunError, match="No space left"):
            run(experiment, "full", workers=1)
    run(experiment, "full", workers=1)
    assert_same_tables("whole", "full")


def test_more_replicates_play_only_the_new_ones_and_fewer_play_none(here):
    first = run(Experiment(**FIELD, replicates=2))
    before = stamps(first.folder)
    more = run(Experiment(**FIELD, replicates=3))
    assert more.folder == first.folder
    assert before.items() < stamps(more.folder).items()
    assert_same_tables(more, run(Experiment(**FIELD, replicates=3), "direct").folder)
    assert set(run(Experiment(**FIELD, replicates=1)).scores["replicate"]) == {0}
    assert set(load(first.folder).scores["replicate"]) == {0, 1, 2}


@pytest.mark.parametrize(
    "part",
    [
        "scores/*r000001*",
        "players/*r000001*",
        "progress/*r000001*",
        "cells.parquet",
        "manifest.json",
    ],
)
@pytest.mark.parametrize("damage", ["cut", "deleted"])
def test_damage_is_noticed_and_only_that_run_is_redone(here, part, damage):
    experiment = Experiment(**FIELD, replicates=2)
    run(experiment, "whole"), run(experiment, "hurt")
    sound = {path: stamp for path, stamp in stamps(here / "hurt").items() if "r000000" in path.name}
    (path,) = (here / "hurt").glob(part)
    path.write_bytes(path.read_bytes()[:-20]) if damage == "cut" else path.unlink()
    if part.startswith("progress"):
        assert "unfinished" in rank("hurt").attrs["notes"][0]
    else:
        with pytest.raises(InputError, match=r"damaged|no results"):
            rank("hurt")
    run(experiment, "hurt")
    assert_same_tables("whole", "hurt")
    assert sound.items() <= stamps(here / "hurt").items()


def test_an_unfinished_run_ranks_its_whole_rounds_and_says_so(here, monkeypatch):
    experiment = Experiment(**FIELD)
    monkeypatch.setattr(pieces, "PIECE_SECONDS", 0)
    with open_store(here / "part", experiment) as store:
        (only,) = execution.runs_of(experiment, store.manifest)
        for _, piece in zip(range(5), pieces.pieces(only, None, 1), strict=False):
            store.add(0, 0, piece)  # The last is in the middle of round 3.
    partial = rank("part")
    assert "unfinished: 0 of 1 runs are complete, and 2 of 4 rounds" in partial.attrs["notes"][0]
    pd.testing.assert_frame_equal(partial, rank(run(experiment.replace({"rounds": 2}))))


def test_other_folders_are_refused_and_left_alone(here):
    (here / "thesis").mkdir()
    (here / "thesis/manifest.json").write_text("{}")
    (here / "file").touch()
    with pytest.raises(InputError, match="holds other files"):
        run(Experiment(**FIELD), "thesis")
    assert [path.name for path in (here / "thesis").iterdir()] == ["manifest.json"]
    with pytest.raises(InputError, match="is a file"):
        run(Experiment(**FIELD), "file")
    with pytest.raises(InputError, match="cannot be written"):
        run(Experiment(**FIELD), "file/below")


def test_a_different_experiment_file_or_engine_is_refused_with_the_reason(here):
    (here / "r.csv").write_text("bluff\n0\n1\n")
    keys = {"roster": "r.csv", "rounds": 1, "hands": 10}
    run(Experiment(**keys), "out")
    with pytest.raises(InputError, match="seed is 1 there and 2 here"):
        run(Experiment(**keys, seed=2), "out")
    (here / "r.csv").write_text("bluff\n0\n0.5\n")
    with pytest.raises(InputError, match=r"r\.csv has changed"):
        run(Experiment(**keys), "out")
    manifest = json.loads((here / "out/manifest.json").read_text())
    (here / "out/manifest.json").write_text(json.dumps(manifest | {"engine_version": 0}))
    with pytest.raises(InputError, match="engine version 0"):
        run(Experiment(**keys), "out")
    (here / "out/manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        load("out")


def test_the_stored_inputs_reproduce_the_results(here):
    (here / "data").mkdir()
    (here / "data/r.csv").write_text("bluff\n0\n1\n")
    (here / "outside.csv").write_text("bluff\n0.2\n0.7\n")
    (here / "data/e.toml").write_text('hands = 10\n[sweep]\nroster = ["r.csv", "../outside.csv"]')
    run("data/e.toml", "out")
    (here / "data/r.csv").unlink(), (here / "outside.csv").unlink()
    assert_same_tables("out", run("out/inputs/experiment.toml", "again").folder)


def test_files_outside_the_folder_are_found_again_whoever_names_them(here):
    folder = here / "a/b"
    folder.mkdir(parents=True)
    for place, bluff in ((here, 0), (here / "a", 1)):
        (place / "t.csv").write_text(
            f"state,bet,fold,call\nlow,{bluff},{1 - bluff},\nhigh,1,,\nunseen: bet,,0,1\n"
        )
    (here / "t.csv.py").write_text("from blufflab.agents import *\ndef f(v, t, a): offer(a, 0, 1)")
    (folder / "r.csv").write_text(f"name,rule,table\nx,../../t.csv.py:f,\ny,,{here / 't.csv'}\n")
    (folder / "e.toml").write_text(
        'game = "vajda"\nhands = 10\nroster = "r.csv"\n'
        'players = [{ table = "../t.csv" }, { table = "../../t.csv" }]'
    )
    first = run(folder / "e.toml", "out")
    shutil.rmtree(here / "a"), (here / "t.csv").unlink(), (here / "t.csv.py").unlink()
    shutil.copytree("out/inputs", "sent")
    again = run("sent/experiment.toml", "again")
    assert_same_tables("out", "again")
    assert again.manifest["identity"] == first.manifest["identity"]


def test_a_piece_that_ends_within_a_round_claims_only_the_rounds_that_are_scored(here, monkeypatch):
    experiment = Experiment(**KINDS["long rounds"] | {"rounds": 3})
    # Time runs out once: after the first batch of the second round.
    late = property(lambda r: 99 * ((r.model.round, r.model.dealer.batches_done) == (1, 1)))
    monkeypatch.setattr(pieces._Recorder, "seconds", late)
    with open_store(here / "part", experiment) as store:
        (only,) = execution.runs_of(experiment, store.manifest)
        remaining = pieces.pieces(only, None, 1)
        store.add(0, 0, next(remaining))
        with pytest.raises(InputError, match="No round is finished"):
            rank("part")
        store.add(0, 0, next(remaining))
    assert "2 of 3 rounds" in load("part").unfinished
    assert set(rank("part")["n_hands"]) == {2 * 6 * experiment.hands}


def test_replicates_that_were_planned_but_never_begun_can_be_given_up(here):
    with open_store(here / "out", Experiment(**FIELD, replicates=500)):
        pass
    run(Experiment(**FIELD, replicates=2), "out")
    assert load("out").unfinished is None
