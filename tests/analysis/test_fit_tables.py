"""Tables of decisions in the small games: their frequencies, and rival rules."""

import math

import numpy as np
import pandas as pd
import pytest
from classes import played
from scipy import stats

from blufflab.agents import InputError
from blufflab.analysis import figures, fit
from blufflab.model import solve
from blufflab.model.games import GAMES
from blufflab.model.solvers.tree import tree_of
from blufflab.runs import Experiment

RULES = ["nash", "equilibrium", "utility", "truncnorm"]
MAKERS = {
    "nash": "nash",
    "equilibrium": {"rule": "equilibrium", "confidence": 0.1, "bluff": 0.2, "noise": 0.5},
    "utility": {"rule": "utility", "confidence": 0.1, "risk_appetite": -0.3, "precision": 5},
    "truncnorm": {"rule": "truncnorm", "confidence": 0.15, "risk_appetite": 0.4, "bluff": 0.2},
}
SHORT = "name,state,action\nAnn,K,bet\nAnn,Q: check bet,call\nBo,J: bet,fold\nBo,K,check\n"


def table_of(**states):
    """Return one person's rows, from each state's counts of actions."""
    rows = [(s, a) for s, taken in states.items() for a, n in taken.items() for _ in range(n)]
    return pd.DataFrame(rows, columns=["state", "action"]).assign(name="one")


@pytest.mark.parametrize("game", ["vajda", "coin-toss", "kuhn", "leduc"])
@pytest.mark.parametrize("rule", ["truncnorm", "equilibrium"])
def test_the_likelihood_is_that_of_the_exact_policy(game, rule):
    table = played("one", MAKERS[rule], game, 200, seed=1).dropna()
    found = fit(table, rule, game=game).iloc[0]
    player = found.filter(["rule", "confidence", "risk_appetite", "bluff", "noise"]).dropna()
    policy = solve(game, dict(player))
    policy["slip"] = 1 / policy.groupby("state")["action"].transform("size")
    met = table.merge(policy).query("slip < 1")
    chances = (1 - found["slips"]) * met["player_probability"] + found["slips"] * met["slip"]
    assert found["decisions"] == len(met)
    assert found["log_likelihood"] == pytest.approx(np.log(chances).sum())


def test_nash_with_slips_has_its_closed_form():
    # Facing a bet, nash always calls with a king. So half of the slips fold.
    found = fit(table_of(**{"K: bet": {"call": 160, "fold": 40}}), "nash", game="kuhn").iloc[0]

    def log_likelihood(slips):
        return 160 * math.log(1 - slips / 2) + 40 * math.log(slips / 2)

    assert found["slips"] == pytest.approx(0.4, abs=0.005)
    assert found["aic"] == pytest.approx(2 - 2 * log_likelihood(0.4), abs=0.02)
    assert found["bic"] == pytest.approx(math.log(200) - 2 * log_likelihood(0.4), abs=0.02)
    for end in found[["slips_low", "slips_high"]]:
        assert 2 * (log_likelihood(0.4) - log_likelihood(end)) == pytest.approx(3.84, abs=0.05)


def test_planted_traits_are_covered_over_seeds():
    truth, covered = MAKERS["equilibrium"] | {"risk_appetite": 0}, []
    for seed in range(10):
        found = fit(played("one", truth, "kuhn", 400, seed), "equilibrium", game="kuhn").iloc[0]
        covered += [
            found[f"{k}_low"] <= truth[k] <= found[f"{k}_high"] for k in {*truth} - {"rule"}
        ]
        assert found["confidence_se"] < 0.1
    assert sum(covered) >= stats.binom.ppf(0.001, len(covered), 0.95)


@pytest.mark.parametrize("maker", RULES)
def test_the_rule_that_made_the_data_wins(maker):
    table = played("one", MAKERS[maker], "leduc", 400, seed=1)
    rules = fit(table, RULES, game="leduc", table="rules").set_index("rule")
    assert rules["bic"].idxmin() == maker
    assert dict(rules["n_parameters"]) == dict(zip(RULES, [1, 5, 5, 4], strict=True))
    # Nash is the equilibrium rule without traits, so held-out loss should not tell them apart.
    tied = {maker, "equilibrium"} if maker == "nash" else {maker}
    assert set(rules.index[rules["log_loss_excess_low"] <= 0]) == tied


def test_a_pool_counts_people_and_not_their_decisions():
    # Half of 20 people always call with a king, and half slip half of the time.
    people = [{"call": 40}, {"call": 30, "fold": 10}] * 10
    table = pd.concat(table_of(**{"K: bet": own}).assign(name=n) for n, own in enumerate(people))
    found = fit(table, "nash", game="kuhn", pool=True).iloc[0]
    assert (found["name"], found["independent_unit"], found["n_units"]) == (
        "everyone",
        "participant",
        20,
    )
    by_person = stats.ttest_1samp([0, 0.5] * 10, 0).confidence_interval()
    assert found["slips_high"] - found["slips_low"] == pytest.approx(np.ptp(by_person), rel=0.03)


def test_one_persons_frequencies_have_exact_intervals():
    table = table_of(**{"Q: bet": {"call": 30, "fold": 90}, "K": {"bet": 5}})
    found = fit(table, "nash", game="kuhn", table="states").set_index(["state", "action"])
    for key, taken, met in ((("Q: bet", "call"), 30, 120), (("K", "bet"), 5, 5)):
        exact = stats.binomtest(taken, met).proportion_ci()
        assert list(found.loc[key, ["observed_low", "observed_high"]]) == pytest.approx([*exact])
    slips = fit(table, "nash", game="kuhn")["slips"][0]
    assert found.loc[("Q: bet", "call"), "nash"] == pytest.approx(1 / 3)
    assert list(found["fitted"]) == pytest.approx(list((1 - slips) * found["nash"] + slips / 2))


def test_one_short_record_does_not_empty_the_fitted_frequencies():
    long = table_of(**{"K: bet": {"call": 160, "fold": 40}})
    table = pd.concat([long, long[:3].assign(name="late")])
    found = fit(table, "nash", game="kuhn", table="states")
    assert list(found["fitted"]) == pytest.approx([0.2, 0.8], abs=0.005)


def test_frequencies_cover_when_people_differ():
    draws, covered, naive = np.random.default_rng(1), [], []
    for _ in range(40):
        calls = draws.random((15, 8)) < draws.beta(0.4, 0.6, (15, 1))
        table = pd.DataFrame({"name": np.repeat(range(15), 8), "state": "Q: bet"})
        table["action"] = np.where(calls.ravel(), "call", "fold")
        row = fit(table, "nash", game="kuhn", shrink=False, table="states").iloc[1]
        covered.append(row["observed_low"] <= 0.4 <= row["observed_high"])
        naive.append(stats.binomtest(calls.sum(), calls.size, 0.4).pvalue > 0.05)
    assert sum(naive) < stats.binom.ppf(0.001, 40, 0.95) <= sum(covered)


def test_the_command_compares_draws_and_writes_a_roster(blufflab, here):
    played("007", MAKERS["utility"], "kuhn", 200, seed=1).to_excel("class.xlsx", index=False)
    assert "AIC" not in blufflab("fit class.xlsx --game kuhn --rule utility")
    assert "AIC" in blufflab("fit class.xlsx --game kuhn --rule utility --rule nash --figure f.svg")
    assert "Fitted nash" in (here / "f.svg").read_text()
    for rule in ("utility", "nash"):
        blufflab(f"fit class.xlsx --game kuhn --rule {rule} --to p.csv")
        (player,) = Experiment(
            game="kuhn", roster="p.csv", players=["caller"]
        ).initial_population.listed[:1]
        assert (player.name, player.rule.name) == ("007", rule)
    states = fit("class.xlsx", "utility", game="kuhn", table="states")
    drawn = states[states["action"].isin(["bet", "fold"])]
    ax = figures.frequencies(states)
    assert list(ax.collections[-1].get_offsets()[:, 0]) == list(drawn["observed"])
    for line, column in zip(ax.lines, ["nash", "fitted"], strict=True):
        assert list(line.get_xdata()) == list(drawn[column])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SHORT, "--free risk_after_loss", "columns hand and profit"),
        (SHORT, "--free tilt", "Unknown trait to free"),
        (SHORT, "--free swing", "does nothing alone"),
        (SHORT, "--free risk_after_loss --rule nash", "no traits"),
        (SHORT, "--shrink", "needs 10 people"),
        (SHORT, "--shrink --pool", "only one of"),
        (SHORT, "--table group", "--shrink"),
        (SHORT, "--table rules", "Nobody has 100"),
        (SHORT, "--figure f.gif", "Unknown extension"),
    ],
)
def test_mistakes(blufflab, here, text, options, message):
    (here / "t.csv").write_text(text)
    assert message in blufflab.error(f"fit t.csv --game kuhn {options}")


def test_a_small_game_is_never_fitted_as_holdem(blufflab, here):
    (here / "t.csv").write_text(SHORT)
    assert "--game kuhn" in blufflab.error("fit t.csv")
    for game, street in (("kuhn", 0), ("leduc", 0), ("leduc", 1)):
        views = np.tile(tree_of(GAMES[game]).views, 10)
        views = views[views["street"] == street]
        rows = pd.DataFrame({name: views[name] for name in views.dtype.names[:-1]})
        rows = rows.assign(
            name="one", hand=rows.index, deal=rows.index, cards="dealt", action="call"
        )
        with pytest.raises(InputError, match="not hold'em"):
            fit(rows)
