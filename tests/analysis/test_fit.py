"""Fitting traits to hands."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from blufflab.agents import CALL, FOLD, InputError, Trait, offer, with_traits
from blufflab.agents.player import Player
from blufflab.agents.rules import RULES
from blufflab.agents.view import VIEW
from blufflab.analysis.fitting.caveats import on_interval
from blufflab.analysis.fitting.decisions import Decisions
from blufflab.analysis.fitting.estimates import fit
from blufflab.analysis.fitting.likelihood import Likelihood
from blufflab.analysis.fitting.theory import Theory
from blufflab.model.engine.lineup import Lineup
from blufflab.model.games import GAMES
from blufflab.runs import Experiment
from blufflab.runs.histories.reading import ACTIONS, AMOUNTS, read_hands
from blufflab.runs.histories.saving import save_hands

PLANTED = {
    "truncnorm": {"confidence": 0.1, "risk_appetite": 0.3, "bluff": 0.2},
    "utility": {"confidence": 0.2, "risk_appetite": -0.5, "bluff": 0.15, "precision": 6},
}
CUT = stats.chi2.ppf(0.95, 1) / 2  # how far the log likelihood falls at an interval's end


@pytest.fixture(scope="module")
def decisions(tmp_path_factory):
    """20,000 hands between a player of each rule, who is named for it, saved and read back."""
    file = tmp_path_factory.mktemp("fit") / "hands.phhs"
    players = [{"name": rule, "rule": rule, **traits} for rule, traits in PLANTED.items()]
    save_hands(file, *players, hands=20_000)
    return read_hands(file)


def chances(situations, rule, traits):
    """Return what the engine would do in these situations, without the fit's shortcuts."""
    views = np.zeros(len(situations), VIEW)
    views["unit"] = 2
    for name in ("strength", "potential", "pressure", "street", "seat", *AMOUNTS):
        views[name] = situations[name] * (2 if name in AMOUNTS else 1)
    return Lineup(GAMES["holdem"], [Player("", RULES[rule], traits)]).chances(views)[0]


def redrawn(situations, rule, traits, seed, slips=0.0):
    """Return the situations as those of one player, who acts afresh in each."""
    legal = np.column_stack(
        [situations["to_call"] > 0, np.ones(len(situations)), situations["max_raise"] > 0]
    )
    mixed = (1 - slips) * chances(situations, rule, traits) + slips * legal / legal.sum(1)[:, None]
    kinds = np.random.default_rng(seed).multinomial(1, mixed).argmax(axis=1)
    return situations.assign(name="one", action=np.array(ACTIONS)[kinds])


@pytest.mark.study
@pytest.mark.parametrize("rule", PLANTED)
def test_planted_traits_are_recovered(decisions, rule):
    found = fit(decisions[decisions["name"] == rule], rule).iloc[0]
    for trait, value in PLANTED[rule].items():
        assert abs(found[trait] - value) < 3.5 * found[f"{trait}_se"]
        assert found[f"{trait}_se"] < 0.1 * abs(value)
    assert found["slips"] < 0.01
    assert found["log_loss_high"] < found["baseline_log_loss_low"]
    assert found["caveats"] == ""


@pytest.mark.study
@pytest.mark.parametrize("rule", PLANTED)
def test_intervals_cover_over_seeds(decisions, rule):
    truth, seeds, errors, covered = PLANTED[rule] | {"slips": 0.1}, 12, [], []
    for seed in range(seeds):
        situations = decisions[1000 * seed :][:1000]
        found = fit(redrawn(situations, rule, PLANTED[rule], seed, slips=0.1), rule).iloc[0]
        covered += [found[f"{k}_low"] <= value <= found[f"{k}_high"] for k, value in truth.items()]
        errors += [(found[k] - value) / found[f"{k}_se"] for k, value in truth.items()]
    assert sum(covered) >= stats.binom.ppf(0.001, len(covered), 0.95)
    # Nor are they too wide. One fit's errors are correlated, so count two for each seed.
    assert np.mean(np.square(errors)) > stats.chi2.ppf(0.001, 2 * seeds) / (2 * seeds)


def test_the_top_and_an_end_agree_with_a_plain_search_on_the_kink(decisions):
    own = redrawn(decisions[:1500], "truncnorm", {"bluff": 0.1}, seed=1, slips=0.1)
    own = own.assign(deal=np.arange(len(own)))
    kinds = pd.Index(ACTIONS).get_indexer(own["action"])
    slip = 1 / (1 + (own["to_call"] > 0).astype(int) + (own["max_raise"] > 0)).to_numpy()
    names = [*PLANTED["truncnorm"], "slips"]

    def loss(point):
        chosen = chances(own, "truncnorm", dict(zip(names[:3], point, strict=False)))
        return -np.log((1 - point[3]) * chosen[np.arange(len(own)), kinds] + point[3] * slip).sum()

    def least(confidence):
        bounds = [confidence, (-0.3, 0.3), (0, 0.5), (0.01, 0.4)]
        search = {"rng": 1, "popsize": 6, "tol": 0, "atol": 0.01, "polish": False}
        return optimize.differential_evolution(loss, bounds, **search).fun

    found, best = fit(own, "truncnorm").iloc[0], least((-0.3, 0.3))
    assert loss(found[names].to_numpy(float)) < best + 0.1
    assert least((found["confidence_high"],) * 2) - best == pytest.approx(CUT, abs=0.25)


def test_the_likelihood_is_the_engines_own(decisions):
    own = decisions[:5000]
    for rule, traits in PLANTED.items():
        theory = Theory(RULES[rule], Decisions.read(own, None, {})[0])
        likelihood = Likelihood(theory, "one", theory.rows)
        found = likelihood.chances(np.array([*traits.values(), 0]))[likelihood.cells]
        kinds = pd.Index(ACTIONS).get_indexer(own["action"])
        np.testing.assert_allclose(found, chances(own, rule, traits)[np.arange(5000), kinds])


def test_repeating_every_deal_adds_no_certainty(decisions):
    once = decisions[decisions["name"] == "utility"][:2000]
    single, triple = (fit(pd.concat([once] * n), "utility").iloc[0] for n in (1, 3))
    for column in ("confidence_se", "risk_appetite_se", "precision_se", "log_loss_se"):
        assert triple[column] == pytest.approx(single[column], rel=0.15)
    # If copies fell into different folds, the held-out loss would drop.
    assert triple["log_loss"] == pytest.approx(single["log_loss"], abs=5e-4)


def test_the_baseline_is_held_out_and_knows_street_and_bet(decisions):
    # Each of 25 deals has 4 decisions. All call, but for the raises of the first deal.
    spot = decisions[:1].assign(name="one")
    own = pd.concat([spot] * 100).assign(deal=np.arange(100) // 4, action="call")
    own["action"] = own["action"].mask(own["deal"] == 0, "raise")
    in_its_fold = 4 * math.log(0.5 / 81.5) + 16 * math.log(80.5 / 81.5)
    elsewhere = 80 * math.log(76.5 / 81.5)
    assert fit(own)["baseline_log_loss"][0] == pytest.approx(-(in_its_fold + elsewhere) / 100)


def test_the_flat_region_is_reported(decisions):
    table = fit(
        redrawn(decisions[:3000], "truncnorm", {"risk_appetite": -1.5}, seed=1), "truncnorm"
    )
    assert table["risk_appetite_low"][0] == -3 and table["risk_appetite_high"][0] < 0
    assert table["caveats"][0] == "risk_appetite not identified"
    assert "'one': risk_appetite not identified" in table.attrs["notes"][0]


def test_play_that_ignores_the_cards_is_not_oversold(decisions):
    noise = redrawn(decisions[:1500], "truncnorm", {}, seed=1, slips=1)
    assert "mostly slips" in fit(noise, "truncnorm")["caveats"][0]
    # The baseline can learn a habit of calling, which no traits express.
    habit = noise.assign(action=noise["action"].mask(np.arange(1500) % 2 == 0, "call"))
    assert "no better than the baseline" in fit(habit, "truncnorm")["caveats"][0]


def test_a_tight_interval_at_the_end_of_a_range_is_identified():
    share = Trait(default=0.5, low=0, high=1)
    assert on_interval("share", share, 0, 0.13) == ["share at its limit"]
    assert on_interval("share", share, 0, 0.4) == ["share not identified"]


def hidden(rows, name, label):
    """Return the rows with one player's cards known, under a label, only where nobody folded."""
    folded = rows.groupby("hand")["action"].transform("last") == "fold"
    cards = np.where(folded, "unknown", label)
    return rows.assign(cards=np.where(rows["name"] == name, cards, rows["cards"]))


@pytest.mark.parametrize("label", ["shown", "dealt"])  # Some files hold only showdowns' deals.
def test_cards_known_only_at_showdown_are_used_only_on_request(decisions, label):
    own = hidden(decisions[:3000], "utility", label)
    table, clean = fit(own, "utility"), fit(own[own["name"] == "truncnorm"], "utility")
    pd.testing.assert_frame_equal(table, clean)
    assert re.search("decisions by 'utility'.*--shown", table.attrs["notes"][0])
    pooled = fit(own, "utility", pool=True)
    assert pooled[["decisions", "confidence"]].equals(clean[["decisions", "confidence"]])
    assert "showdown" not in pooled["caveats"][0]

    asked = fit(own, "utility", shown=True).set_index("name")
    assert asked["decisions"].sum() == (own["cards"] != "unknown").sum()
    assert list(asked["caveats"].str.contains("showdown")) == list(asked.index == "utility")
    with pytest.raises(InputError, match="--shown"):
        fit(own[own["name"] == "utility"])
    with pytest.raises(InputError, match="nothing to fit"):
        fit(own.assign(cards="unknown"))


@pytest.mark.parametrize("label", ["shown", "dealt"])
def test_a_players_own_file_is_used_beside_an_opponents(decisions, label):
    rows = decisions[decisions["name"] == "utility"][:1500]
    own = rows[rows["hand"] < 600].assign(file="own")
    other = hidden(rows[rows["hand"] >= 600], "utility", label).assign(file="other")
    both, alone = fit(pd.concat([own, other]), "utility"), fit(own, "utility")
    assert both[["decisions", "confidence"]].equals(alone[["decisions", "confidence"]])
    gaps = own.assign(cards=np.where(own["hand"] % 2, "dealt", "unknown"))  # but not by outcome
    assert fit(gaps, "utility")["decisions"][0] == (gaps["cards"] == "dealt").sum()


def test_hands_played_with_the_other_bluff_are_fitted_with_it(blufflab):
    player, key = "name=a,rule=utility,bluff=0.4", "--set bluff_calls=true"
    blufflab(f"match {player} raiser --hands 1000 --game holdem-limit {key} --save h.phhs")
    right, wrong = (
        blufflab.table(f"fit h.phhs --rule utility {given}").set_index("name").loc["a"]
        for given in (key, "")
    )
    assert abs(right["bluff"] - 0.4) < 3.5 * right["bluff_se"] < 0.2
    assert right["log_likelihood"] > wrong["log_likelihood"] + 10
    assert "bluff_calls" in blufflab.error("fit h.phhs --set bluff_calls=often")
    assert "Unknown key" in blufflab.error("fit h.phhs --set hands=10")


LOOSE = """\
from blufflab.agents import CALL, FOLD, Trait, offer, with_traits

@with_traits(looseness=Trait(default=0.5, low=0, high=1))
def loose(view, traits, actions):
    bold = min(max(view.strength + traits.confidence, 0), 1) / 2
    offer(actions, view.min_raise, bold)
    offer(actions, CALL, (1 - bold) * traits.looseness)
    offer(actions, FOLD, (1 - bold) * (1 - traits.looseness))
"""


def test_an_own_rule_has_its_trait_fitted_and_plays_from_the_roster(blufflab, here):
    (here / "my.py").write_text(LOOSE)
    blufflab("match name=a,rule=my.py:loose,looseness=0.8 raiser --hands 600 --save h.phhs")
    blufflab("fit h.phhs --rule my.py:loose --to players.csv")
    found = pd.read_csv("players.csv").set_index("name").loc["a"]
    assert abs(found["looseness"] - 0.8) < 3.5 * found["looseness_se"] < 0.2
    assert "risk_appetite has no effect" in found["caveats"]  # The rule never reads it.
    assert found.filter(like="risk_appetite").isna().all() and found["n_parameters"] == 4
    players = roster_of("players.csv")
    assert players["a"].traits["looseness"] == pytest.approx(found["looseness"])


def roster_of(file):
    return {player.name: player for player in Experiment(roster=file).initial_population.listed}


def test_those_with_too_few_decisions_do_not_play_as_unbiased(blufflab, monkeypatch):
    blufflab("match name=a name=b --hands 4 --set stack=37 --save h.phhs")
    monkeypatch.delattr("blufflab.model.solvers.strategies.solved")  # Nor are they solved for.
    blufflab("fit h.phhs --to p.csv")
    assert pd.read_csv("p.csv").filter(regex="confidence|risk|bluff").isna().all(axis=None)
    with pytest.raises(InputError, match="row 2: no trait was fitted"):
        roster_of("p.csv")


@pytest.mark.parametrize(
    ("rule", "file"), [("equilibrium", "p.csv"), ("truncnorm", "p.csv"), ("utility", "p.xlsx")]
)
def test_the_output_is_a_roster(blufflab, rule, file):
    blufflab("match 'name==1+1,bluff=0.3' ideal --hands 200 --save h.phhs")
    table = blufflab.table(f"fit h.phhs --rule {rule}").set_index("name")
    blufflab(f"fit h.phhs --rule {rule} --to {file}")
    players = roster_of(file)
    assert set(players) == set(table.index) == {"=1+1", "ideal (fitted)"}
    for name, player in players.items():
        assert player.rule.name == rule
        assert player.traits == pytest.approx(dict(table.loc[name, list(player.traits)]))


def test_a_rule_that_fails_at_some_traits_says_at_which(decisions):
    @with_traits(share=Trait(default=0.5, low=0, high=2))
    def careless(view, traits, actions):
        offer(actions, CALL, traits.share)
        offer(actions, FOLD, 1 - traits.share)

    with pytest.raises(InputError, match=r"careless.*share=1\.\d+.*not from 0 to 1"):
        fit(decisions[:500], careless)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit missing.log", "no file missing.log"),
        ("fit h.txt --rule utilty", "Did you mean 'utility'"),
        ("fit h.txt --to ./h.txt", "would overwrite"),
        ("fit h.txt", "known format"),
    ],
)
def test_mistakes(blufflab, here, line, message):
    (here / "h.txt").write_text("Dear diary")
    assert message in blufflab.error(line)
