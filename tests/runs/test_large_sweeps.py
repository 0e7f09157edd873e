"""Checking large experiments, and their limits. They are timed in benchmarks/sizes.py."""

import numpy as np
import pytest

from blufflab.agents import InputError
from blufflab.agents.player import Policy
from blufflab.model.inputs.players import PlayerReader
from blufflab.runs import Experiment, run

LEVELS = [level / 100 for level in range(-50, 50)]
GRID = {"pairing": "random", "grid": {"confidence": LEVELS, "risk_appetite": LEVELS}}
EVOLVING = {"population": {"size": 6, "confidence": {"sd": 0.2}}, "evolution": {}, "replicates": 2}
EVOLVING |= {"rounds": 3, "hands": 20}


def test_cells_that_share_a_roster_draw_by_their_own_seeds(here):
    (here / "r.csv").write_text("bluff\n0\n1\n")
    keys = {"roster": "r.csv", "population": {"size": 3, "confidence": {"sd": 0.2}}}
    cells = Experiment(**keys, sweep={"seed": [5, 6], "stack": [20, 40]}).cells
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


def test_too_many_runs_are_refused():
    with pytest.raises(InputError, match="2,000,000 runs"):
        Experiment(**GRID, replicates=1000, sweep={"seed": list(range(2000))})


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
