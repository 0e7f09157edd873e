"""Many people with few decisions each."""

import numpy as np
import pandas as pd
import pytest
from classes import a_class, class_of, with_habits
from scipy import optimize, stats

from blufflab.agents import InputError
from blufflab.analysis import fit
from blufflab.analysis.fitting.estimates import Fit
from blufflab.analysis.fitting.theory import Theory
from blufflab.model.progress import watched
from blufflab.runs import Experiment

GROUP = {"confidence": (0.1, 0.2), "risk_appetite": (-0.3, 0), "precision": (5, 0)}


def covers(table, column, truth):
    return list((table[f"{column}_low"] <= truth) & (truth <= table[f"{column}_high"]))


def test_the_group_agrees_with_quadrature_and_a_global_search():
    # Each person folds a king to a bet with half the chance of a slip.
    draws = np.random.default_rng(1)
    folds = draws.random((40, 30)) < draws.normal(0.4, 0.2, (40, 1)).clip(0, 1) / 2
    table = pd.DataFrame({"name": np.repeat(range(10, 50), 30), "state": "K: bet"})
    table["action"] = np.where(folds.ravel(), "fold", "call")
    found = Fit(table, "nash", game="kuhn").run()

    slips, folded = (np.arange(1000) + 0.5) / 1000, folds.sum(axis=1, keepdims=True)
    likelihoods = (slips / 2) ** folded * (1 - slips / 2) ** (30 - folded)

    def weights(shape):
        density = np.exp(-(((slips - shape[0]) / shape[1]) ** 2) / 2)
        return density / density.sum()

    def loss(shape, likelihoods=likelihoods):
        return -np.log(likelihoods @ weights(shape)).sum()

    def moments(shape):
        mean = weights(shape) @ slips
        return mean, np.sqrt(weights(shape) @ (slips - mean) ** 2)

    best = optimize.differential_evolution(loss, [(0, 1), (0.01, 1)], rng=1, tol=1e-6)
    group, rules = found.group().iloc[0], found.rules().iloc[0]
    assert [group["mean"], group["sd"]] == pytest.approx(moments(best.x), abs=0.002)
    assert rules["log_likelihood"] == pytest.approx(-best.fun, abs=0.02)
    assert rules["bic"] == pytest.approx(2 * best.fun + 2 * np.log(40), abs=0.04)

    cut = stats.t.ppf(0.975, 39) ** 2 * 40 / 39 / 2
    grid = [(c, w) for c in np.arange(0, 0.6, 0.005) for w in np.arange(0.02, 0.6, 0.005)]
    inside = np.array([moments(shape) for shape in grid if loss(shape) < best.fun + cut])
    assert list(group[["mean_low", "sd_low"]]) == pytest.approx(inside.min(axis=0), abs=0.005)
    assert list(group[["mean_high", "sd_high"]]) == pytest.approx(inside.max(axis=0), abs=0.005)
    posteriors = likelihoods * weights(best.x)
    means = posteriors @ slips / posteriors.sum(axis=1)
    assert list(found.people()["slips"]) == pytest.approx(list(means), abs=0.02)

    losses = []
    for held in np.arange(5)[:, None] == np.arange(30) % 5:
        folded = folds[:, ~held].sum(axis=1, keepdims=True)
        others = (slips / 2) ** folded * (1 - slips / 2) ** (24 - folded)
        posteriors = others * weights(optimize.minimize(loss, best.x, (others,), "Nelder-Mead").x)
        chance = (posteriors @ slips / posteriors.sum(axis=1) / 2)[:, None]
        losses.append(-np.log(np.where(folds[:, held], chance, 1 - chance)))
    assert rules["log_loss"] == pytest.approx(np.mean(losses), abs=5e-4)


@pytest.mark.study
def test_forty_people_with_thirty_decisions_are_covered_over_seeds():
    planted = {"confidence": (0.1, 0.2), "bluff": (0.2, 0.15), "noise": (0.6, 0)}
    covered, own, errors = [], [], []
    for seed in range(20):
        table, traits = a_class("equilibrium", planted, seed)
        found = Fit(table, "equilibrium", game="kuhn").run()
        group, people = found.group().set_index("trait").loc[[*planted]], found.people()
        means, spreads = np.transpose([*planted.values()])
        # A spread of 0 is nearly always covered, so it is not counted.
        covered += covers(group, "mean", means) + covers(group[:2], "sd", spreads[:2])
        assert group.loc["confidence", "sd_low"] > 0
        own += covers(people, "confidence", traits["confidence"].to_numpy())
        errors.append(np.std(people["confidence"] - traits["confidence"].to_numpy()))
    # An interval that covered 80% would fail this 19 times in 20.
    assert sum(covered) >= stats.binom.ppf(0.001, len(covered), 0.95)
    # A class shares its error in the group, so count a person as half.
    assert sum(own) / 2 >= stats.binom.ppf(0.001, len(own) // 2, 0.95)
    assert np.mean(errors) < 0.75 * planted["confidence"][1]  # The group's mean would miss by all.


@pytest.mark.study
def test_people_who_are_alike_show_no_spread():
    alike, spread = {trait: (mean, 0) for trait, (mean, _) in GROUP.items()}, []
    for seed in range(4):
        table, _ = a_class("utility", alike, seed)
        spread += list(fit(table, "utility", game="kuhn", table="group")["sd_low"] > 0)
    assert sum(spread) <= stats.binom.isf(0.001, len(spread), 0.025)


def test_long_histories_are_shrunk_only_if_asked_and_then_little():
    table, traits = a_class("utility", GROUP, seed=1, people=10, decisions=400, game="leduc")
    alone = fit(table, "utility", game="leduc")
    together = fit(table, "utility", game="leduc", shrink=True)
    assert "confidence_sd" not in alone
    assert not any("rough" in note for note in together.attrs["notes"])
    for found in (alone, together):
        assert (
            abs(found["confidence"] - traits["confidence"].to_numpy())
            < 3.5 * found["confidence_se"]
        ).all()
    assert together["confidence_sd"][0] == pytest.approx(traits["confidence"].std(ddof=0), abs=0.03)


def test_progress_runs_to_the_end_of_the_work_and_not_ahead_of_it(monkeypatch):
    draws, work, told = np.random.default_rng(1), [], []
    table = class_of({f"s{n}": with_habits("kuhn", draws) for n in range(12)}, draws)
    chances = Theory.chances
    monkeypatch.setattr(Theory, "chances", lambda *given: work.append(1) or chances(*given))
    with watched(lambda task, share: told.append((share, len(work)))):
        fit(table, game="kuhn")
    shares = [share for share, _ in told]
    assert shares == sorted(shares) and max(np.diff([0, *shares])) < 1 / 3
    assert next(done for share, done in told if share == 1) == len(work)


def test_a_group_past_the_limit_is_refused():
    table = pd.DataFrame({"name": range(10_001), "state": "K", "action": "bet"})
    with pytest.raises(InputError, match=r"up to 10,000.*--pool"):
        fit(table, game="kuhn")


def test_a_class_compares_rules_and_is_a_roster(blufflab):
    a_class("utility", GROUP, seed=1)[0].to_csv("class.csv")
    rules = blufflab.table("fit class.csv --game kuhn --rule nash --rule utility --table rules")
    assert list(rules["rule"]) == ["utility", "nash"] and rules["log_loss_excess_low"][1] > 0
    assert list(rules["n_parameters"]) == [10, 2] and rules["aic"].is_monotonic_increasing
    states = blufflab.table("fit class.csv --game kuhn --rule nash --table states")
    assert states.groupby("state")["fitted"].sum().to_numpy() == pytest.approx(1)
    assert "The group's traits" in blufflab("fit class.csv --game kuhn")
    blufflab("fit class.csv --game kuhn --to players.csv")
    assert len(Experiment(game="kuhn", roster="players.csv").initial_population.listed) == 40
