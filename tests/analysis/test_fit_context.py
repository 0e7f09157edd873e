"""Fits that need more than the decision itself: the betting and stacks, or the hands before."""

import numpy as np
import pandas as pd
import pytest
from classes import a_class, played
from scipy import stats

from blufflab.agents import InputError
from blufflab.agents.rules import RULES
from blufflab.analysis import fit
from blufflab.analysis.fitting.decisions import Decisions
from blufflab.analysis.fitting.likelihood import Likelihood
from blufflab.analysis.fitting.situations import strategies_for
from blufflab.analysis.fitting.theory import Theory
from blufflab.model.queries.match import Match
from blufflab.runs import read_hands, save_hands

BIASED = {"confidence": 0.1, "risk_appetite": -0.2, "bluff": 0.15, "noise": 0.5}
MOOD = {"confidence_after_win": 0.2, "risk_after_loss": 0.8, "half_life": 5, "swing": 8}
CALM = {"rule": "utility", "confidence": 0.1, "precision": 5}


@pytest.mark.parametrize("game", ["holdem", "holdem-limit"])
@pytest.mark.parametrize("mood", [{}, MOOD])
def test_the_likelihood_is_what_the_engine_played(here, game, mood):
    # The opponent often folds at once, which moves a mood with no decision, and bets any size.
    players = {"name": "a", "rule": "equilibrium", **BIASED, **mood}, "name=b,risk_appetite=0.5"
    keys = {"game": game, "hands": 400, "session": 50}
    save_hands("h.phhs", *players, **keys)
    read_hands("h.phhs").to_csv("rows.csv")
    theory = Theory(
        RULES["equilibrium"], Decisions.read(pd.read_csv("rows.csv"), None, {})[0], [*mood]
    )
    likelihood = Likelihood(theory, "a", theory.rows.query("name == 'a'"))
    chances = likelihood.chances(np.array([*BIASED.values(), *mood.values(), 0])).reshape(-1, 3)
    hands = Match(*players, **keys)._dealer().transcribe(0, chances=True)
    engine = [d.chances for h in hands for d in h.decisions if h.players[d.seen["seat"]] == 0]
    np.testing.assert_allclose(chances[likelihood.cells // 3], engine, atol=1e-9)


def test_equilibrium_is_recovered_and_wins_and_the_solver_has_no_bias(here):
    save_hands("h.phhs", {"name": "a", "rule": "equilibrium", **BIASED}, "solver", hands=600)
    table = fit("h.phhs", ["equilibrium", "solver", "utility"]).set_index(["name", "rule"])
    for name, traits in (("a", BIASED), ("solver", dict.fromkeys(BIASED, 0))):
        found = table.loc[name, "equilibrium"]
        for trait, value in traits.items():
            assert abs(found[trait] - value) < 3.5 * found[f"{trait}_se"]
        assert found["log_loss_gain_low"] > 0 and found["confidence_se"] < 0.05
    assert list(table["bic"].unstack().idxmin(axis=1)) == ["equilibrium", "solver"]
    assert any("approximation" in note for note in table.attrs["notes"])
    with pytest.raises(InputError, match="needs the column betting"):
        fit(read_hands("h.phhs").drop(columns="betting"), "equilibrium")


def test_play_without_noise_is_covered_too(here):
    truth = BIASED | {"noise": 0}
    save_hands("h.phhs", {"name": "a", "rule": "equilibrium", **truth}, "caller", hands=200)
    found = fit(read_hands("h.phhs").query("name == 'a'"), "equilibrium").iloc[0]
    assert found["noise"] == found["noise_low"] == 0
    for trait in ("confidence", "risk_appetite"):
        assert found[f"{trait}_low"] < truth[trait] < found[f"{trait}_high"] < truth[trait] + 0.1


def test_stacks_take_the_nearest_depth_or_the_one_that_most_have():
    def depths(*stacks):
        rows = pd.DataFrame({"stack": stacks, "game": "holdem", "betting": ""})
        games, places = strategies_for(rows)
        return [games[place].stack[0] // 2 for place in places]

    assert depths(0.4, 21, 22, 70, 71, np.nan, 5000) == [2, 18, 25, 50, 100, 100, 200]
    assert depths(40, 40, 40, 43, 90) == [40, 40, 40, 40, 100]


def test_the_solver_is_not_biased_at_a_stack_that_has_no_strategy_of_its_own(here):
    save_hands("h.phhs", "solver", "name=b,play=solver", stack=21, hands=1500)
    rows = read_hands("h.phhs").query("name == 'solver'")
    # No depth has most of the decisions, so they are held to the strategy for 18.
    found = fit(rows.assign(stack=21 + rows["hand"] % 3 / 100)).iloc[0]
    for trait in ("confidence", "risk_appetite", "bluff"):
        assert -0.25 < found[f"{trait}_low"] <= 0 <= found[f"{trait}_high"] < 0.25


def test_each_hand_is_held_to_its_own_strategy(here):
    for game in ("holdem", "holdem-limit"):
        save_hands(f"{game}.phhs", "solver", "name=b,rule=utility", game=game, hands=200)
    found = fit(["holdem.phhs", "holdem-limit.phhs"], "solver").set_index("name")
    assert found.loc["solver", "slips"] < 1e-3 < 0.2 < found.loc["b", "slips"]


@pytest.mark.study
def test_tilt_is_covered_and_calm_people_show_none():
    covered = []
    for seed in range(50):
        for tilt in (0, 1.5):
            table = played("one", CALM | {"risk_after_loss": tilt}, "leduc", 400, seed, session=100)
            found = fit(table, "utility", game="leduc", free="risk_after_loss").iloc[0]
            covered.append(found["risk_after_loss_low"] <= tilt <= found["risk_after_loss_high"])
            assert found["risk_after_loss_low"] > 0 or not tilt
    # An interval that covered 80% would fail this 19 times in 20.
    for each in (covered, covered[::2], covered[1::2]):
        assert sum(each) >= stats.binom.ppf(0.001, len(each), 0.95)


def test_a_mood_comes_from_the_hands_numbers_and_not_from_the_rows_order():
    player = {"rule": "equilibrium", "noise": 0.5, "confidence_after_win": 0.4}
    table = played("one", player, "vajda", 600, seed=1, session=100)
    assert table["action"].isna().any()  # hands won with no decision
    options = {"game": "vajda", "free": "confidence_after_win"}
    ordered = fit(table, "equilibrium", **options)
    shuffled = fit(table.sample(frac=1, random_state=1), "equilibrium", **options)
    assert shuffled["log_likelihood"][0] == pytest.approx(ordered["log_likelihood"][0], abs=0.05)
    assert not any("skip" in note for note in ordered.attrs["notes"])
    assert any("skip" in note for note in fit(table.dropna(), **options).attrs["notes"])
    for change, message in (
        ({"profit": table["profit"].cumsum()}, "at most 2"),
        ({"hand": table["hand"] % 100, "session": 1}, "give each its own session"),
        ({"session": table["session"].mask(table.index == 7)}, "row 7: moods need its session"),
        ({"hand": "no. " + table["hand"].astype(str)}, "row 0: hand = 'no. 0' is not a number"),
    ):
        with pytest.raises(InputError, match=message):
            fit(table.assign(**change), **options)


def test_a_stray_session_does_not_split_a_hand_silently():
    table = pd.DataFrame({"state": ["Q", "Q: check bet"], "action": ["check", "fold"]})
    table = table.assign(name="one", hand=1, profit=-1)
    for first, split in (("１", False), ("n/a", True)):
        found = fit(table.assign(session=[first, "1.0"]), game="kuhn", free="risk_after_loss")
        assert any("row 1: its hand lacks" in note for note in found.attrs["notes"]) == split


def test_a_class_shows_its_tilt():
    group = {"confidence": (0.1, 0.1), "precision": (5, 0), "risk_after_loss": (1.5, 0)}
    table, _ = a_class("utility", group, seed=1, game="leduc")
    found = fit(table, "utility", game="leduc", free="risk_after_loss").iloc[0]
    assert found["risk_after_loss_mean_low"] > 0
    assert abs(found["risk_after_loss_mean"] - 1.5) < 3.5 * found["risk_after_loss_mean_se"]
