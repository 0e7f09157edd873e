"""A plain fit finds no bias in optimal play, and finds a planted one with its sign."""

import numpy as np
import pytest
from classes import class_of, slipping
from scipy import stats

from blufflab.agents.traits import TRAITS
from blufflab.analysis import fit
from blufflab.runs import Experiment, save_hands

SMALL = ["kuhn", "leduc", "vajda", "coin-toss"]


def a_class_of(player, game, seed, people=30, decisions=30):
    names = [f"s{number}" for number in range(people)]
    return class_of(dict.fromkeys(names, player), np.random.default_rng(seed), decisions, game)


def called_biased(table, end=""):
    """Return, for each trait that has an effect, the share of intervals that leave out 0."""
    traits = [trait + end for trait in TRAITS if table[trait].notna().any()]
    return [((table[f"{t}_low"] > 0) | (table[f"{t}_high"] < 0)).mean() for t in traits]


def within_the_level(shares):
    return sum(shares) <= stats.binom.isf(0.01, len(shares), 0.05)


@pytest.mark.study
@pytest.mark.parametrize("slips", [0, 0.1])
@pytest.mark.parametrize("game", SMALL)
def test_optimal_play_is_not_called_biased(game, slips):
    player = slipping(game, slips)
    alone = fit(a_class_of(player, game, 1, people=5, decisions=200), game=game)
    assert within_the_level([one for _, row in alone.groupby("name") for one in called_biased(row)])
    table = a_class_of(player, game, 2)
    pooled, shrunk = fit(table, game=game, pool=True), fit(table, game=game)
    for found, end in ((pooled, ""), (shrunk, ""), (shrunk, "_mean")):
        assert within_the_level(called_biased(found, end))
    # With two cards, a high confidence with a low bluff plays just like no bias at all.
    assert abs(pooled["confidence"][0]) < 0.1 and abs(shrunk["confidence_mean"][0]) < 0.25


@pytest.mark.study
@pytest.mark.parametrize("game", ["holdem", "holdem-limit"])
def test_the_solvers_hands_are_not_called_biased(here, game):
    shares = []
    for seed in range(4):
        save_hands("h.phhs", "solver", "name=b,play=solver", game=game, hands=150, seed=seed)
        shares += [one for _, row in fit("h.phhs").groupby("name") for one in called_biased(row)]
    assert len(shares) == 24 and within_the_level(shares)


@pytest.mark.study
@pytest.mark.parametrize(
    ("game", "trait", "planted"),
    [
        ("kuhn", "confidence", 0.1),
        ("kuhn", "bluff", 0.4),
        ("leduc", "confidence", -0.1),
        ("coin-toss", "confidence", -0.3),
        ("vajda", "bluff", -0.6),
    ],
)
def test_a_planted_bias_comes_back_with_its_sign(game, trait, planted):
    table = a_class_of(slipping(game, 0.1, {"rule": "equilibrium", trait: planted}), game, 1)
    for pool, column in ((True, trait), (False, f"{trait}_mean")):
        found = fit(table, game=game, pool=pool).iloc[0]
        assert abs(found[column] - planted) < 3.5 * found[f"{column}_se"]
        assert found[column] * planted > 0
        # In coin-toss, noise can do whatever confidence does.
        unsure = "confidence not identified" in found["caveats"] and trait == "confidence"
        assert (
            unsure
            == (game == "coin-toss")
            == (found[f"{column}_low"] <= 0 <= found[f"{column}_high"])
        )


def test_a_trait_with_no_effect_in_a_game_is_left_out_and_the_roster_plays(blufflab):
    a_class_of(slipping("vajda", 0.1), "vajda", 1, people=12).to_csv("class.csv")
    people = blufflab.table("fit class.csv --game vajda")
    assert people.filter(like="risk_appetite").isna().all(axis=None)
    assert people["n_parameters"].sum() == pytest.approx(2 * 4)  # a mean and an sd of the others
    blufflab("fit class.csv --game vajda --to players.csv")
    players = Experiment(game="vajda", roster="players.csv").initial_population.listed
    assert {(p.rule.name, p.traits["risk_appetite"]) for p in players} == {("equilibrium", 0)}
    assert [p.traits["bluff"] for p in players] == pytest.approx(list(people["bluff"]))
