"""Fitting `qre` and `level-k`, and freeing or fixing traits."""

import numpy as np
import pandas as pd
import pytest
from classes import class_of

from blufflab.agents.errors import InputError
from blufflab.analysis import fit
from blufflab.model import solve
from blufflab.runs import Experiment

RULES = ["qre", "level-k", "utility", "truncnorm", "equilibrium"]


def decisions(player, seed, people=40, each=50, game="kuhn"):
    """Return a class of alike players, who meet every state equally often."""
    policy, draws = solve(game, player), np.random.default_rng(seed)
    states = {state: own for state, own in policy.groupby("state") if len(own) > 1}
    tables = []
    for state, own in states.items():
        size = people * each // len(states)
        chances = own["player_probability"]
        drawn = {"name": draws.integers(people, size=size), "state": state}
        tables.append(
            pd.DataFrame(drawn | {"action": draws.choice(own["action"], size, p=chances)})
        )
    return pd.concat(tables, ignore_index=True)


@pytest.mark.parametrize(
    "player",
    [
        {"rule": "qre", "precision": 4, "cursedness": 0.5},
        {"rule": "level-k", "precision": 3, "depth": 1.5},
        {"rule": "utility", "precision": 3, "bluff": 0.2},
    ],
    ids=lambda player: player["rule"],
)
def test_the_theory_that_made_the_data_wins_and_its_traits_come_back(player):
    table = class_of({f"s{k}": player for k in range(40)}, np.random.default_rng(1), 150)
    planted = [trait for trait in player if trait != "rule"]
    found = fit(table, RULES, game="kuhn", pool=True, free=planted).set_index("rule")
    assert found["log_loss"].idxmin() == player["rule"]
    row = found.loc[player["rule"]]
    for trait in planted:
        assert abs(row[trait] - player[trait]) < 4 * row[f"{trait}_se"], trait
        assert row[f"{trait}_low"] > 0


@pytest.mark.study
@pytest.mark.parametrize(
    "player",
    [
        {"rule": "qre", "precision": 4, "cursedness": 0.4},
        {"rule": "qre", "precision": 4, "cursedness": 0},
        {"rule": "level-k", "precision": 3, "depth": 1.5},
    ],
    ids=["cursed", "not-cursed", "level-k"],
)
def test_intervals_cover(player):
    """With no curse planted, covering 0 is finding none. 88 of 100 is 3 standard errors short."""
    planted = [trait for trait in player if trait != "rule"]
    keys = {"game": "kuhn", "pool": True, "free": planted}
    rows = pd.concat(fit(decisions(player, seed), player["rule"], **keys) for seed in range(100))
    for trait in planted:
        covered = (rows[f"{trait}_low"] <= player[trait]) & (player[trait] <= rows[f"{trait}_high"])
        assert covered.sum() > 88, trait


def test_utilitys_cursedness_comes_back_in_leduc():
    table = decisions(
        {"rule": "utility", "precision": 5, "cursedness": 0.7}, 0, each=500, game="leduc"
    )
    row = fit(table, "utility", game="leduc", pool=True, free="cursedness").iloc[0]
    assert abs(row["cursedness"] - 0.7) < 4 * row["cursedness_se"] < 0.7


def test_only_precision_and_depth_are_free_unless_more_are_asked_for():
    table = fit(decisions({"rule": "qre"}, 0), ["qre", "level-k"], game="kuhn", pool=True)
    assert table.set_index("rule")["n_parameters"].to_dict() == {"qre": 2, "level-k": 3}
    assert not {"confidence", "cursedness"} & {*table}


def test_a_fixed_trait_is_played_and_reaches_the_roster(blufflab, here):
    decisions({"rule": "qre", "precision": 3, "loss_aversion": 3}, 0).to_csv("d.csv", index=False)
    command = "fit d.csv --game kuhn --rule qre --pool"
    plain, held = (
        blufflab.table(command + more).iloc[0] for more in ("", " --fix loss-aversion=3")
    )
    assert held["n_parameters"] == plain["n_parameters"]
    assert held["log_likelihood"] > plain["log_likelihood"] + 10
    assert "held fixed: loss_aversion = 3" in blufflab.err
    blufflab(f"{command} --fix loss_aversion=3 --to roster.csv")
    player = Experiment(
        game="kuhn", roster="roster.csv", players=["nash"]
    ).initial_population.listed[0]
    assert (player.value("loss_aversion"), player.value("precision")) == (3, held["precision"])


def test_traits_that_a_game_cannot_tell_apart_are_reported():
    """vajda has two frequencies, which cannot fix three parameters. Kuhn has twelve."""
    for game, tangled in (("vajda", True), ("kuhn", False)):
        table = decisions({"rule": "qre", "precision": 3}, 0, game=game)
        row = fit(table, "qre", game=game, pool=True, free="cursedness").iloc[0]
        assert ("cannot be told apart" in row["caveats"]) == tangled
        assert ("precision, cursedness, slips" in row["caveats"]) == tangled


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"free": "depth"}, "trait to free or fix"),
        ({"free": "risk_after_loss"}, "has no moods"),
        ({"free": "cursedness", "fix": {"cursedness": 0}}, "both free and fixed"),
        ({"fix": {"precision": 200}}, "from 0 to 100"),
    ],
)
def test_mistakes_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        fit(decisions({"rule": "qre"}, 0), "qre", game="kuhn", **keys)
