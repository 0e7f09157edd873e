"""Large experiments. Work is counted here, and timed in benchmarks/sizes.py."""

import dataclasses
import errno
import fcntl
import gc
import itertools
import json
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from stored import assert_same_tables

from blufflab.agents import InputError
from blufflab.agents.player import Player, Policy
from blufflab.analysis import export, figures, rank, ranking
from blufflab.analysis.figures.parts import MAX_POINTS
from blufflab.analysis.inference import batches
from blufflab.analysis.tables import terminal
from blufflab.analysis.trait_effects import effect_table
from blufflab.model import PokerModel
from blufflab.model.inputs import roster
from blufflab.model.inputs.players import PlayerReader
from blufflab.model.play import dealer
from blufflab.runs import Experiment, load, run
from blufflab.runs.running import execution, pieces, plan
from blufflab.runs.storage import reading
from blufflab.runs.storage.store import open_store

LEVELS = [level / 100 for level in range(-50, 50)]
GRID = {"pairing": "random", "grid": {"confidence": LEVELS, "risk_appetite": LEVELS}}
SMALL = {"players": ["confidence=0.1", "bluff=0.2", "caller"], "rounds": 2, "hands": 60}
EVOLVING = {"population": {"size": 6, "confidence": {"sd": 0.2}}, "evolution": {}, "replicates": 2}
EVOLVING |= {"rounds": 3, "hands": 20}


@pytest.fixture
def calls(monkeypatch):
    """`calls(owner, name)` returns a list that gets the arguments of each call from then on."""

    def watch(owner, name):
        seen, original = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: seen.append(a) or original(*a, **k))
        return seen

    return watch


@pytest.mark.parametrize("key", ["seed", "grid.bluff"])
def test_checking_a_sweep_makes_no_grid_of_players(calls, key):
    made = calls(Player, "__post_init__")
    values = list(range(100)) if key == "seed" else [level + 0.5 for level in LEVELS]
    experiment = Experiment(**GRID, sweep={key: values})
    assert {cell.settings.initial_population.size for cell in experiment.cells} == {10_000}
    assert len(made) < 1_000


def test_cells_read_one_roster_once_and_draw_by_their_own_seeds(here, calls):
    (here / "r.csv").write_text("bluff\n0\n1\n")
    keys = {"roster": "r.csv", "population": {"size": 3, "confidence": {"sd": 0.2}}}
    reads = calls(roster, "read_sheet")
    cells = Experiment(**keys, sweep={"seed": [5, 6], "stack": [20, 40]}).cells
    assert len(reads) == 1
    for cell in cells:
        alone = Experiment(**keys, **cell.values).for_model()
        ours, theirs = (s.initial_population.players(0) for s in (cell.settings, alone))
        assert [p.traits for p in ours] == [p.traits for p in theirs]


def test_cells_with_other_stacks_do_not_share_the_solver(monkeypatch):
    monkeypatch.setattr(
        PlayerReader, "policy_for", lambda r, _: Policy.fixed(np.array(r.game.stack))
    )
    for keys in ({"players": ["solver", "caller"]}, {"population": {"rule": "equilibrium"}}):
        for cell in Experiment(**keys, sweep={"stack": [20, 40]}).cells:
            first = cell.settings.initial_population.players(0)[0]
            assert tuple(first.data) == cell.settings.played_game.stack


def test_too_many_runs_are_refused_before_any_player_is_made(calls):
    made = calls(Player, "__post_init__")
    with pytest.raises(InputError, match="2,000,000 runs"):
        Experiment(**GRID, replicates=1000, sweep={"seed": list(range(2000))})
    assert not made


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"grid": {"confidence": [0, 0.1], "bluff": [0, 0.5, 7]}}, "bluff"),
        ({"grid": {"confidence": [0, 0.1], "bluff": [0.5, "1/2"]}}, "2 players have the name"),
        ({"grid": {"rule": ["utility", "truncnorm"], "precision": [1, 2]}}, "precision"),
        ({"grid": {"rule": ["utility"] * 2, "bluff": [0, 1]}}, "2 players have the name"),
        ({"grid": {"name": "x", "bluff": [0, 0.5, 1]}}, "3 players have the name 'x'"),
        (
            {
                "grid": {"confidence": [0, 0.1], "bluff": [0, 1]},
                "players": ["confidence=0.1,bluff=1"],
            },
            "2 players have the name",
        ),
        ({"players": [{"name": "p07"}], "population": {"size": 10}}, "the name 'p07'"),
        (
            {"grid": {"bluff": [0, 1], "risk_after_loss": [0, 1]}, "game": "kuhn", "exact": True},
            "mood",
        ),
    ],
)
def test_a_fault_in_any_player_is_found_without_making_them_all(keys, said):
    with pytest.raises(InputError, match=said):
        Experiment(**keys)


def test_names_that_only_resemble_others_are_accepted():
    players = [{"name": "p7"}, {"name": "p11"}, {"name": "r0 c0 b1"}]
    settings = Experiment(players=players, grid={"bluff": [0, 1]}, population={"size": 10})
    assert len(set(settings.for_model().initial_population.names)) == 15


DEEP = ".".join(["a"] * 2000)


@pytest.mark.parametrize(
    "text",
    [
        f"{DEEP} = 1",
        f"[sweep]\n{DEEP} = [1]",
        f'[sweep]\n"grid.{DEEP}" = [1]',
        f'[sampling]\nranges."{DEEP}" = [1, 2]',
        f"players = {'[' * 100}{']' * 100}",
    ],
    ids=["key", "swept", "quoted", "sampled", "lists"],
)
def test_a_key_that_goes_too_deep_is_refused(blufflab, here, text):
    (here / "e.toml").write_text(text)
    assert "The limit is 32 dotted parts" in blufflab.error("run e.toml")


def test_so_is_one_on_the_command_line_and_a_table_that_holds_itself(blufflab):
    assert "The limit is 32" in blufflab.error(f"run --set {DEEP}=1")
    grid = {}
    grid["bluff"] = grid
    with pytest.raises(InputError, match="The limit is 32"):
        Experiment(grid=grid)


@pytest.mark.parametrize("update", ["moran", "imitation"])
def test_selection_has_a_limit_and_works_at_it(here, update):
    with pytest.raises(InputError, match=r"less than or equal to 1e\+100"):
        Experiment(evolution={"update": update, "selection": 1e308})
    keys = EVOLVING | {"evolution": {"update": update, "selection": 1e100}, "stack": 10_000}
    assert run(Experiment(**keys)).population["births"].max() > 0


@pytest.mark.parametrize(
    "name", ["scores/c00000-r000001-p000000.parquet", "manifest.json", "cells.parquet"]
)
def test_a_dry_run_names_what_will_be_redone_and_changes_nothing(blufflab, here, name):
    (here / "e.toml").write_text(Experiment(**SMALL, replicates=3).to_toml())
    run("e.toml", "out")
    assert "All of it is stored" in blufflab("run e.toml --out out --dry-run")
    assert not blufflab.err
    (here / "out" / name).write_bytes(b"cut")
    before = {path: path.stat().st_mtime_ns for path in (here / "out").rglob("*")}
    said = blufflab("run e.toml --out out --dry-run")
    assert name in blufflab.err
    assert ("1 run left" in said) == ("cell 0, replicate 1" in blufflab.err) == ("scores" in name)
    assert before == {path: path.stat().st_mtime_ns for path in (here / "out").rglob("*")}


def test_the_command_that_is_offered_restores_a_deleted_manifest(blufflab, here, calls):
    run(Experiment(**SMALL), "out")
    ranked = blufflab("rank out")
    (here / "out/manifest.json").unlink()
    said, played = blufflab.error("rank out"), calls(execution, "pieces")
    assert "`blufflab run` command restores it" in said
    blufflab(said.partition("So does: blufflab ")[2])
    assert blufflab("rank out") == ranked
    assert not played


def test_stray_copies_are_named_left_out_and_left_alone(blufflab, here):
    experiment = Experiment(**SMALL)
    run(experiment, "out")
    ranked, copies = blufflab("rank out"), []
    assert "no run wrote" not in blufflab.err
    for path in (*here.glob("out/scores/*"), *here.glob("out/progress/*")):
        copies.append(shutil.copy(path, path.with_stem(f"{path.stem} (1)")))
    run(experiment, "out")
    assert blufflab("rank out") == ranked
    assert all(copy.exists() and copy.name in blufflab.err for copy in copies)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_gets_a_note(here, monkeypatch, caplog, code):
    def flock(*arguments):
        raise OSError(code, "no locks")

    run(Experiment(**SMALL), "usual")
    monkeypatch.setattr(fcntl, "flock", flock)
    run(Experiment(**SMALL), "out")
    assert "cannot be locked" in caplog.text
    assert_same_tables("usual", "out")


def test_the_manifest_keeps_the_library_versions_of_workers(here, caplog):
    experiment = Experiment(**SMALL, replicates=3)
    with open_store(here / "out", experiment) as store:
        for one in execution.runs_of(experiment, store.manifest)[:2]:
            piece = pieces.next_piece(one, None, 1)
            assert piece.versions["numpy"] == np.__version__
            theirs = piece.versions | {"numpy": "2.0.0.other"}
            store.add(*one[:2], dataclasses.replace(piece, versions=theirs))
    assert "numpy 2.0.0.other" in caplog.text
    assert run(experiment, "out").manifest["worker_versions"] == [theirs]
    assert "worker_versions" not in run(experiment, "usual").manifest
    assert json.loads((here / "out/manifest.json").read_text())["versions"] == piece.versions


def test_a_round_is_cut_into_batches_once(calls):
    model, cuts = PokerModel(**SMALL), calls(dealer, "shared_batches")
    sum(model.play()), model.step()
    assert len(cuts) == 1


@pytest.mark.parametrize(("size", "rounds"), [(3, 1), (3, 40), (300, 1)])
def test_an_estimate_does_not_take_a_rounds_start_for_the_cost_of_hands(
    here, monkeypatch, size, rounds
):
    """On this clock a hand takes a millisecond, and to cut a large round takes a long time."""
    now, cut = [0.0], dealer.shared_batches

    def slow(lineup, pairs, *others):
        now[0] += len(pairs) * 2e-4
        return (b._replace(play=lambda b=b: timed(b)) for b in cut(lineup, pairs, *others))

    def timed(batch):
        (totals,) = batch.play()
        now[0] += 1e-3 * totals["hands"][:, batch.columns[:, 0] >= 0].sum()
        return (totals,)

    monkeypatch.setattr(dealer, "shared_batches", slow)
    monkeypatch.setattr(plan, "clock", lambda: now[0])
    experiment = Experiment(population={"size": size}, hands=4, rounds=rounds, replicates=9)
    work = execution.dry_run(experiment, here / "out")
    assert 1 <= work.seconds / (work.hands * 1e-3) < 1.6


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
def test_cells_rank_together_just_as_they_do_one_by_one(sweeps, monkeypatch, calls, name):
    read = calls(batches.Batch, "__init__")
    together = rank(sweeps[name])
    assert len(read) == 1
    monkeypatch.setattr(batches, "MAX_ROWS", 0)
    monkeypatch.setattr(ranking, "MAX_STACKED", 0)
    pd.testing.assert_frame_equal(together, rank(sweeps[name]), check_exact=True)
    assert len(read) == 1 + together["cell"].nunique()


def test_run_ranks_only_the_cells_that_it_prints(blufflab, here, monkeypatch, calls):
    monkeypatch.setattr("blufflab.app.commands.experiments.MAX_ROWS", 4)
    (here / "e.toml").write_text(Experiment(**SMALL, sweep={"seed": list(range(6))}).to_toml())
    ranked = calls(ranking, "_order")
    blufflab("run e.toml --out out --workers 1")
    assert len(ranked) == 4
    assert "the best 4 of 12 rows, from the first 4 of 6 cells" in blufflab.err
    assert "unfinished" not in blufflab.err


@pytest.mark.parametrize("name", ["fixed", "evolving"])
def test_analyses_read_each_file_once_or_keep_only_so_much(sweeps, monkeypatch, calls, name):
    read, results = calls(reading, "read_verified"), load(sweeps[name])
    found = effect_table(results, means=True)
    rank(results)
    assert set(Counter(file for _, file, _ in read).values()) == {1}
    monkeypatch.setattr(reading, "KEPT_BYTES", 40_000)
    read.clear()
    pd.testing.assert_frame_equal(
        found, effect_table(load(sweeps[name]), means=True), check_exact=True
    )
    assert len(read) > len(set(read))


def test_only_rows_that_must_be_wrapped_are_laid_out_singly(calls, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    names = ["短い", *(f"p{n}" for n in range(500)), "a long name " * 4]
    laid = calls(terminal, "_wrapped")
    lines = export(pd.DataFrame({"name": names, "n": range(502)})).splitlines()
    assert len(laid) == 2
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


@pytest.mark.parametrize(("chosen", "during"), [(700, 100_000), (0, 0), (500_000, 500_000)])
def test_a_run_collects_garbage_less_often_and_then_as_before(
    chosen, during, tmp_path, monkeypatch
):
    def stop(*arguments):
        raise KeyboardInterrupt(gc.get_threshold()[0])

    monkeypatch.setattr(execution, "pieces", stop)
    usual = gc.get_threshold()
    gc.set_threshold(chosen)
    try:
        with pytest.raises(KeyboardInterrupt, match=f"^{during}$"):
            run(Experiment(**SMALL), tmp_path, workers=1)
        assert gc.get_threshold() == (chosen, *usual[1:])
    finally:
        gc.set_threshold(*usual)
