"""Features two at a time. Each pair runs and can be analysed, or is refused before it starts."""

import contextlib
import itertools

import distributed
import pytest
from stored import assert_same_tables

from blufflab.agents import InputError
from blufflab.analysis import effects, export, optimise, rank
from blufflab.analysis.figures.intervals import varied_alone
from blufflab.model.notes import BY_HANDS
from blufflab.runs import Experiment, load, run
from blufflab.runs.running import pieces

MODEL = """
from blufflab.agents import PokerAgent
from blufflab.model import PokerModel

class Sulker(PokerAgent):
    def step(self):
        if self.profit < 0 and self.traits:
            self.set_traits(confidence=0.9 * self.traits["confidence"])

class Club(PokerModel):
    agent_class = Sulker
"""
BASE = {"rounds": 2, "hands": 40, "replicates": 2, "session": 20}
BASE |= {"population": {"size": 6, "confidence": {"sd": 0.1}}}
FEATURES = {
    "moods": {"population.risk_after_loss": 0.5},
    "types": {"types": {"calm": {}, "bold": {"share": 0.5, "risk_appetite": 0.3}}},
    "model": {"model": "club.py:Club"},
    "solver": {"benchmarks": ["solver"]},
    "stacks": {"sweep.stack": [2, 100]},
    "carried": {"carry_stacks": True},
    "evolution": {"evolution": {"update": "moran"}},
    "network": {"pairing": "network", "network": {"kind": "lattice", "degree": 2}},
    "learner": {"population.rule": "learner"},
    "equilibrium": {"rule": "equilibrium"},
    "exact": {"game": "kuhn", "exact": True},
    "qre": {"game": "kuhn", "ranks": 4, "rule": "qre", "population.cursedness": {"high": 0.5}},
    "bayesian": {"players": ["bayesian"], "candidates": ["caller"]},
}
REFUSED = {
    ("moods", "exact"): "has a mood",
    ("carried", "exact"): "needs stacks",
    ("learner", "exact"): "has a memory",
    ("exact", "bayesian"): "has a memory",
    ("moods", "qre"): "has no moods",
    ("carried", "qre"): "needs stacks",
    ("learner", "qre"): "cursedness",
}


@pytest.mark.parametrize("pair", list(itertools.combinations(FEATURES, 2)), ids="+".join)
def test_a_pair_of_features(here, pair):
    (here / "club.py").write_text(MODEL)
    changes = FEATURES[pair[0]] | FEATURES[pair[1]]
    if pair in REFUSED:
        with pytest.raises(InputError, match=REFUSED[pair]):
            run(Experiment(**BASE).replace(changes), "out", workers=1)
        assert not (here / "out").exists()
        return
    results = run(Experiment(**BASE).replace(changes), "out", workers=1)
    ranking = rank(results, by="profit")
    assert ranking["profit"].notna().all()
    # One player's gain is another's loss, whatever else is going on.
    assert results.scores.query("group == 'field'")["winnings"].sum() == pytest.approx(0, abs=1e-9)
    assert export(ranking)
    if "types" in pair:
        assert set(rank(results, group="type")["type"]) >= {"calm", "bold"}
    if "stacks" in pair:
        assert set(effects(results, kind="mean")["stack"].dropna()) == {2, 100}


def test_a_qre_type_evolves_in_a_changed_leduc(here):
    types = {
        "cursed": {"share": 0.5, "rule": "qre", "precision": 1, "cursedness": 0.5},
        "plain": {},
    }
    keys = {"game": "leduc", "ranks": 2, "second_bet": 6, "types": types, "evolution": {}}
    results = run(Experiment(**BASE, **keys), workers=1)
    assert rank(results, group="type")["final_share"].sum() == pytest.approx(1)
    assert results.players.query("born > 0 and rule == 'qre'")["cursedness"].nunique() > 1


@pytest.mark.study
def test_a_sweep_over_the_bet_is_the_same_on_dask(here):
    keys = {"game": "kuhn", "rule": "qre", "benchmarks": ["bayesian"], "sweep": {"bet": [1, 3]}}
    run(Experiment(**BASE, **keys), "here", workers=1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        run(Experiment(**BASE, **keys), "there", scheduler=cluster.scheduler_address)
    assert_same_tables("here", "there")


@pytest.mark.parametrize("model", [{}, {"model": "club.py:Club"}], ids=["arrays", "pickled"])
def test_a_run_with_bayesian_and_qre_resumes_as_if_unbroken(here, monkeypatch, model):
    (here / "club.py").write_text(MODEL)
    experiment = Experiment(**BASE, game="kuhn", rule="qre", benchmarks=["bayesian"], **model)
    run(experiment, "unbroken", workers=1)
    monkeypatch.setattr(pieces, "PIECE_SECONDS", 0)
    whole = pieces._played

    def one_piece(*arguments):
        yield next(whole(*arguments))
        raise KeyboardInterrupt

    monkeypatch.setattr(pieces, "_played", one_piece)
    stops = 0
    while not (here / "out").exists() or load("out").unfinished:
        with contextlib.suppress(KeyboardInterrupt):
            run(experiment, "out", workers=1)
        assert (stops := stops + 1) < 100
    assert stops > 3
    assert_same_tables("unbroken", "out")


def test_a_mood_scale_alone_cannot_be_optimised():
    with pytest.raises(InputError, match="half_life does nothing alone"):
        optimise("half_life", "nash", game="kuhn", exact=True)


def test_a_sweep_over_games_ranks_against_the_solver_of_each(here):
    keys = {"benchmarks": ["solver"], "sweep": {"game": ["holdem", "kuhn"]}}
    ranking = rank(run(Experiment(**BASE, **keys), workers=1), against="solver")
    solvers = ranking["profit_vs_solver"].fillna(ranking["profit_vs_nash"])
    assert ranking["profit"].tolist() == solvers.tolist()


def test_whoever_asks_for_profit_a_hand_with_carried_stacks_is_told_what_it_hides(here):
    for carried in (False, True):
        ranking = rank(run(Experiment(**BASE, carry_stacks=carried), workers=1), by="profit")
        assert (BY_HANDS in ranking.attrs["notes"]) == carried


def test_a_mood_is_not_priced_as_a_bias(here):
    grid = {"confidence": [0, 0.2], "risk_after_loss": [0, 0.5]}
    keys = {"game": "kuhn", "rule": "equilibrium", "rounds": 1, "hands": 40, "session": 20}
    rows = varied_alone(rank(run(Experiment(grid=grid, **keys))), "confidence")
    assert rows[list(grid)].to_numpy().tolist() == [[0, 0], [0.2, 0]]


def test_a_swept_key_is_not_hidden_by_the_measure_of_its_name(here):
    swept = Experiment(**BASE, game="kuhn", sweep={"exploitability": [False, True]})
    ranking = rank(run(swept, workers=1))
    assert ranking["sweep.exploitability"].tolist() == (ranking["cell"] == 1).tolist()
    assert ranking["exploitability"].between(0.01, 1).all()
