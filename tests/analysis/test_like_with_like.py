"""Whom `ideal` and a bare name stand for, and what tables say of it."""

import pytest

from blufflab.analysis import compare, effects, export, invade, optimise, payoffs, rank
from blufflab.model import match
from blufflab.model.inputs.players import NAMED
from blufflab.runs import Experiment, run

EXACT = {"game": "leduc", "exact": True}


@pytest.mark.parametrize("rule", ["utility", "equilibrium"])
def test_ideal_is_the_other_player_without_its_biases(here, rule):
    biased = f"confidence=0.1,rule={rule}"
    expected = match(biased, f"rule={rule}", **EXACT)["profit"][0]
    assert expected != match(biased, "rule=truncnorm", **EXACT)["profit"][0]
    experiment = Experiment(rule=rule, rounds=1, players=[biased, "bluff=0.1"], **EXACT)
    ranking = rank(run(experiment)).query("confidence == 0.1")
    assert ranking["profit_vs_ideal"].item() == pytest.approx(expected)
    for table, sign in (
        (match(biased, "ideal", **EXACT), 1),
        (match("name=ideal", biased, **EXACT), -1),
        (invade(biased, "ideal", **EXACT), 1),
        (invade("ideal", biased, **EXACT), -1),
    ):
        assert table["profit"][0] == pytest.approx(sign * expected)
        assert table["ideal_rule"][0] == rule
        assert f"of the rule {rule}" in " ".join(export(table).split())


@pytest.mark.parametrize("against", ["ideal", ["ideal"]])
def test_no_bias_beats_the_equilibrium_rule_s_ideal(against):
    best = optimise("confidence", against, start="rule=equilibrium", **EXACT).iloc[0]
    assert best.profit == pytest.approx(0, abs=1e-9)
    assert best.confidence_low <= 1e-3 and best.confidence_high >= -1e-3
    assert best.ideal_rule == "equilibrium"


@pytest.mark.parametrize("player", ["confidence=0.1", "learner", "solver", "caller"])
def test_against_anyone_else_it_plays_truncnorm(player):
    found = match(player, "ideal", hands=2000)
    assert found["profit"][0] == match(player, "rule=truncnorm", hands=2000)["profit"][0]
    assert "ideal_rule" not in found


def test_tables_of_results_name_the_rule_of_each_cell_s_ideal(here):
    rules = ["truncnorm", "equilibrium"]
    grid = {"confidence": [-0.1, 0, 0.1]}
    results = run(Experiment(rounds=1, grid=grid, sweep={"rule": rules}, **EXACT))
    for table in (rank(results), payoffs(results), effects(results, kind="mean")):
        assert table.groupby("cell")["ideal_rule"].first().tolist() == rules
    assert "truncnorm or equilibrium" in compare(results, 0, 1)["ideal_rule"][0]
    assert "ideal_rule" not in rank(run(Experiment(rounds=1, grid=grid, **EXACT)))
    other = run(Experiment(rounds=1, grid=grid | {"rule": "utility"}, **EXACT))
    assert set(rank(other)["ideal_rule"]) == {"truncnorm"}


def test_such_a_ranking_is_still_a_roster(here):
    keys = {"rounds": 1, "rule": "utility", **EXACT}
    export(ranking := rank(run(Experiment(grid={"bluff": [0, 0.5]}, **keys))), "ranking.csv")
    assert rank(run(Experiment(roster="ranking.csv", **keys)))["profit"].equals(ranking["profit"])


@pytest.mark.parametrize("name", NAMED)
def test_a_bare_name_is_the_named_player(name):
    keys = {"game": "kuhn" if name == "nash" else "holdem", "hands": 400}
    assert match(f"name={name}", "bluff=0.2", **keys).equals(match(name, "bluff=0.2", **keys))


def test_a_network_that_is_described_is_used():
    assert Experiment(network={"degree": 2}).pairing == "network"
    assert Experiment(network={"degree": 2}, pairing="random").pairing == "random"


def test_evolving_lines_are_compared_by_their_shares_first(here):
    keys = {"rounds": 3, "hands": 20, "replicates": 5, "evolution": {"update": "imitation"}}
    results = run(Experiment(players=["caller", "folder", "raiser"], **keys), workers=1)
    shares = rank(results).set_index("name")["final_share"]
    first = compare(results, "caller", "folder").iloc[0]
    assert first.measure == "final_share"
    assert first.difference == pytest.approx(shares["caller"] - shares["folder"])
