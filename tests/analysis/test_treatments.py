"""`fit --by`, its contrasts, and `power`."""

import numpy as np
import pandas as pd
import pytest
from classes import class_of

from blufflab.agents.errors import InputError
from blufflab.analysis import figures, fit, power
from blufflab.model.play.participants import decisions_of
from blufflab.model.settings.play import PlaySettings
from blufflab.runs import Experiment, read_hands, save_hands

KEYS = {"game": "kuhn", "by": "arm"}


def arm(name, traits, seed, names=None, hands=50, rule="equilibrium", **keys):
    """Return the decisions of people who each have one row of `traits`."""
    settings = PlaySettings(**{"game": "kuhn", "hands": hands, "seed": seed} | keys)
    names = names or [f"{name}{k}" for k in range(len(traits))]
    rows = zip(names, pd.DataFrame(traits).to_dict("records"), strict=True)
    people = [settings.reader.read({"name": who, "rule": rule, **own}) for who, own in rows]
    table = decisions_of(settings, people, settings.reader.read("nash"), 0)
    return table.drop(columns="type").assign(arm=name, session=name)


def confident(values):
    return pd.DataFrame({"confidence": np.clip(values, -1, 1)})


def two_arms(seed, shift=0.0, people=20):
    values = np.random.default_rng(seed).normal(0, 0.1, (2, people))
    first, second = confident(values[0]), confident(values[1] + shift)
    return pd.concat([arm("a", first, 2 * seed), arm("b", second, 2 * seed + 1)], ignore_index=True)


def contrast(table, trait="confidence", **keys):
    return fit(table, table="contrasts", **KEYS | keys).set_index("trait").loc[trait]


def covers(row, value):
    return row["difference_low"] <= value <= row["difference_high"]


def test_a_contrast_is_the_difference_of_the_pooled_players(blufflab, here):
    (table := two_arms(1, 0.3)).to_csv("d.csv", index=False)
    people = blufflab.table("fit d.csv --game kuhn --by arm").set_index("name")
    found = blufflab.table("fit d.csv --game kuhn --by arm --table contrasts --figure c.png")
    row = found.set_index("trait").loc["confidence"]
    assert (row["group"], row["versus"], row["n_units"]) == ("b", "a", 40)
    assert row["difference"] == pytest.approx(people["confidence"].diff()["b"])
    assert row["difference_low"] > 0
    alone = fit(table[table["arm"] == "b"], game="kuhn", pool=True).iloc[0]
    assert people.loc["b", "log_likelihood"] == pytest.approx(alone["log_likelihood"], abs=0.1)
    assert (here / "c.png").stat().st_size > 10_000
    assert "Contrasts by arm" in blufflab("fit d.csv --game kuhn --by arm")


def test_the_error_is_the_textbooks_where_the_estimate_is_a_proportion(here):
    """The bluff is the share of jacks that bet, so its error is that of a mean over people."""
    (here / "r.py").write_text(
        "from blufflab.agents import CALL, offer\n"
        "def honest(view, traits, actions):\n"
        "    offer(actions, 1 if view.strength > 0.5 else CALL, 1.0)\n"
    )
    draws, names = np.random.default_rng(0), np.arange(1200) // 30
    bets = draws.random(1200) < draws.uniform(0.2, 0.8, 40)[names]
    jacks = pd.DataFrame({"name": names, "arm": names // 20, "state": "J"})
    jacks["action"] = np.where(bets, "bet", "check")
    row = contrast(
        pd.concat([jacks, jacks.assign(state="K", action="bet")]), "bluff", rule="r.py:honest"
    )
    shares = pd.Series(bets).groupby(names).mean().groupby(np.arange(40) // 20)
    assert row["difference"] == pytest.approx(shares.mean().diff()[1], abs=0.002)
    assert row["difference_se"] == pytest.approx(np.sqrt((shares.sem() ** 2).sum()), rel=0.08)


def test_the_order_of_rows_changes_no_interval():
    table = two_arms(2)
    first, second = contrast(table), contrast(table.sample(frac=1, random_state=0))
    assert first["difference_se"] == pytest.approx(second["difference_se"], rel=0.01)


@pytest.mark.study
def test_two_arms_from_one_population_differ_one_time_in_twenty():
    found = pd.concat(fit(two_arms(seed), table="contrasts", **KEYS) for seed in range(400))
    shares = ((found["difference_low"] > 0) | (found["difference_high"] < 0)).groupby(
        found["trait"]
    )
    assert 0.02 <= shares.mean()["confidence"] <= 0.08
    assert shares.mean().max() <= 0.08


@pytest.mark.study
@pytest.mark.parametrize("design", ["between", "matching groups", "within"])
def test_a_planted_difference_is_covered(design):
    """People's bluffs mix linearly, so the pooled player's is their mean."""
    keys = {"rule": "qre", "free": "bluff", "fix": {"precision": 5}}
    keys |= {"cluster": "group"} if design == "matching groups" else {}
    rows = []
    for seed in range(100):
        draws = np.random.default_rng(seed)
        bluffs = draws.uniform(0.1, 0.5, (2, 24))
        if design == "matching groups":
            bluffs = np.repeat(bluffs[:, :6], 4, axis=1)
        names = [f"s{k}" for k in range(24)] if design == "within" else None
        traits = [bluffs[0], bluffs[0 if names else 1] + 0.3]
        arms = (
            arm(name, pd.DataFrame({"bluff": own, "precision": 5}), 2 * seed + k, names, 100, "qre")
            for k, (name, own) in enumerate(zip("ab", traits, strict=True))
        )
        table = pd.concat(arms, ignore_index=True)
        table["group"] = table["name"].str[0] + (table["name"].str[1:].astype(int) // 4).astype(str)
        rows.append(contrast(table, "bluff", **keys))
    assert sum(covers(row, 0.3) for row in rows) > 88
    assert sum(not covers(row, 0) for row in rows) > 70


def test_people_in_both_arms_are_their_own_controls():
    values, names = np.linspace(-0.4, 0.4, 12), [f"s{k}" for k in range(12)]
    arms = [arm(name, confident(values), seed, names, 300) for seed, name in enumerate("ab")]
    table = pd.concat(arms, ignore_index=True)
    within, between = contrast(table), contrast(table.assign(name=table["name"] + table["arm"]))
    assert (within["n_units"], between["n_units"]) == (12, 24)
    assert within["difference_se"] < between["difference_se"] / 2


def test_a_planted_tilt_is_found_between_arms():
    keys = {"game": "leduc", "hands": 150, "rule": "utility"}
    tilts = (pd.DataFrame({"risk_after_loss": [tilt] * 8}) for tilt in (0.0, 2.0))
    table = pd.concat([arm(*pair, 1, **keys) for pair in zip("ab", tilts, strict=True)])
    fix = {"confidence": 0, "bluff": 0, "precision": 10}
    row = contrast(
        table, "risk_after_loss", game="leduc", rule="utility", free="risk_after_loss", fix=fix
    )
    assert row["difference_low"] > 0
    assert abs(row["difference"] - 2) < 4 * row["difference_se"]


def test_treatments_may_differ_in_the_game():
    traits = pd.DataFrame({"precision": [4.0] * 10})
    small, large = (
        arm(name, traits, 1, hands=100, rule="qre", bet=b) for name, b in (("a", 1), ("b", 4))
    )
    table = pd.concat([small.assign(game="kuhn"), large.assign(game="kuhn (bet=4)")])
    people = fit(table, "qre", **KEYS)
    assert (abs(people["precision"] - 4) < 4 * people["precision_se"]).tolist() == [True, True]
    assert "kuhn (bet=4)" in people.attrs["sample"]
    assert contrast(table, "precision", rule="qre")["n_units"] == 20


def test_holdem_is_fitted_by_any_of_its_columns(here):
    for k in range(10):
        player = f"name=s{k},rule=utility,confidence={0.3 * (k % 2)}"
        save_hands(f"{k}.phhs", player, "caller", hands=60, seed=k)
    hands = read_hands(sorted(here.glob("*.phhs")))
    hands["arm"] = hands["file"].astype(str).str[-6].astype(int) % 2
    row = contrast(hands, game=None, rule="utility", without="caller", fix={"bluff": 0})
    assert row["n_units"] == 10
    assert abs(row["difference"] - 0.3) < 4 * row["difference_se"]


def test_few_units_get_no_interval_and_say_why():
    table = two_arms(3, people=8)
    table["class"] = table["name"].str[:1] + (table["name"].str[1:].astype(int) % 4).astype(str)
    few = table[~table["name"].isin(["a0", "a1", "a2", "a3"])]
    for given, keys in ((few, {}), (table, {"cluster": "class"})):
        found = fit(given, table="contrasts", **KEYS | keys)
        assert found["difference"].notna().all() and found["difference_low"].isna().all()
        assert "too few independent units" in " ".join(found.attrs["notes"])
    pooled = fit(few[few["arm"] == "a"], game="kuhn", pool=True).iloc[0]
    assert np.isnan(pooled["confidence_low"]) and "too few independent" in pooled["caveats"]


def test_clusters_that_share_a_person_are_one():
    table = two_arms(4, people=10)
    table["visit"] = table["name"] + (table["hand"] % 2).astype(str)
    found = fit(table, cluster="visit", table="contrasts", **KEYS)
    assert set(found["n_units"]) == {20}
    assert "in common count as one" in " ".join(found.attrs["notes"])


def test_without_leaves_people_out():
    table = two_arms(5, people=7)
    kept = fit(table[~table["name"].isin(["a0", "b3"])], **KEYS)
    asked = fit(table, without=["a0", "b3"], **KEYS)
    assert asked["confidence"].tolist() == pytest.approx(kept["confidence"].tolist())
    assert asked["n_units"].tolist() == [6, 6]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"by": "colour"}, "no column 'colour'"),
        ({"by": "gap"}, "row 3: gap is empty"),
        ({"by": "case"}, "look alike"),
        ({"by": "arm", "pool": True}, "only one of"),
        ({"cluster": "arm"}, "Add --by or --pool"),
        ({"without": "zed"}, "name to leave out"),
        ({"table": "contrasts"}, "Contrasts need --by"),
    ],
)
def test_mistakes_are_refused(keys, message):
    table = two_arms(0, people=2)
    table = table.assign(
        gap=table["arm"].mask(table.index == 3), case=table["arm"].replace("b", "A")
    )
    with pytest.raises(InputError, match=message):
        fit(table, game="kuhn", **keys)


def test_a_control_may_be_called_none(here):
    table = two_arms(1, people=6)
    table.replace({"arm": {"a": "None"}}).to_csv("named.csv", index=False)
    assert fit("named.csv", **KEYS)["name"].tolist() == ["None", "b"]
    table.replace({"arm": {"a": "NA"}}).to_csv("missing.csv", index=False)
    with pytest.raises(InputError, match="arm is 'NA', which means empty"):
        fit("missing.csv", **KEYS)


@pytest.mark.study
def test_a_treatments_interval_for_precision_covers_and_leaves_out_random_play():
    found = []
    for seed in range(50):
        arms = (
            arm(name, [{"precision": value}] * 20, 2 * seed + k, rule="qre")
            for k, (name, value) in enumerate({"a": 3, "b": 15}.items())
        )
        found.append(fit(pd.concat(arms, ignore_index=True), "qre", **KEYS).assign(true=[3, 15]))
    found = pd.concat(found)
    assert found["true"].between(found["precision_low"], found["precision_high"]).mean() >= 0.89
    assert (found["precision_low"] > 0).all()


@pytest.mark.study
def test_a_precision_beyond_the_search_gives_no_tight_interval():
    keys = {"game": "leduc", "ranks": 2, "raises": 1}
    arms = (
        arm(name, [{"precision": value}] * 20, value, rule="qre", **keys)
        for name, value in {"a": 15, "b": 40}.items()
    )
    table, keys = pd.concat(arms, ignore_index=True), keys | {"rule": "qre", "free": "cursedness"}
    assert (fit(table, **KEYS | keys)["precision_high"] == 100).all()
    assert np.isnan(contrast(table, "precision", **keys)["difference_low"])


def plan(shift, replicates, **keys):
    spread = {"distribution": "normal", "sd": 0.1}
    types = {
        "a": {"share": 0.5, "confidence": spread},
        "b": {"confidence": spread | {"mean": shift}},
    }
    keys = {"population": {"size": 40}, "types": types, "hands": 50} | keys
    return Experiment(game="kuhn", rule="equilibrium", replicates=replicates, **keys)


def test_power_gives_a_row_for_each_cell_and_its_figure():
    table = power(
        plan(0.3, 2, sweep={"population.size": [12, 60], "hands": [30]}), "confidence", workers=1
    )
    assert table[["population.size", "people", "n_units"]].to_numpy().tolist() == [
        [12, 12, 2],
        [60, 60, 2],
    ]
    assert (table["difference"] > 0.1).all() and table["power"].iloc[-1] == 1
    assert figures.power(table).lines[0].get_xdata().tolist() == [12, 60]


@pytest.mark.study
def test_power_at_no_effect_is_the_level():
    one = Experiment(game="kuhn", rule="qre", hands=40, population={"size": 15}, replicates=200)
    for experiment, trait in ((plan(0, 200, seed=7), "confidence"), (one, "confidence")):
        row = power(experiment, trait).iloc[0]
        assert row["power_low"] <= 0.05 <= row["power_high"] < 0.12


@pytest.mark.study
def test_power_agrees_with_studies_that_were_played_apart():
    row, found = power(plan(0.08, 100), "confidence").iloc[0], []
    for seed in range(60):
        draws = np.random.default_rng(seed)
        traits = {
            f"{name}{k}": draws.normal(mean, 0.1)
            for name, mean in (("a", 0), ("b", 0.08))
            for k in range(20)
        }
        players = {name: {"rule": "equilibrium", "confidence": c} for name, c in traits.items()}
        table = class_of(players, draws, decisions=100)
        table = table[table["hand"] < 50]
        found.append(contrast(table.assign(arm=table["name"].str[0])))
    found = pd.DataFrame(found)
    share = (found["difference_low"] > 0).mean()
    assert 0.2 < share < 0.9
    assert abs(share - row["power"]) < 3 * np.sqrt(share * (1 - share) * (1 / 60 + 1 / 100))
    error = np.hypot(row["difference_se"], found["difference"].sem())
    assert abs(found["difference"].mean() - row["difference"]) < 3 * error


@pytest.mark.study
def test_power_does_not_put_one_bias_down_to_another():
    types = {"a": {"share": 0.5}, "b": {"confidence": 0.3}}
    keys = {"population": {"size": 40, "precision": 5}, "types": types, "hands": 50}
    row = power(Experiment(game="kuhn", rule="qre", replicates=12, **keys), "cursedness").iloc[0]
    assert row["power_low"] <= 0.05


def test_a_plan_must_say_how_many_hands():
    with pytest.raises(InputError, match="how many hands each person plays"):
        power(
            Experiment(game="kuhn", rounds=50, replicates=2, population={"size": 6}), "confidence"
        )


@pytest.mark.study
def test_workers_change_nothing():
    tables = [power(plan(0.1, 6), "confidence", workers=workers) for workers in (1, 2)]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    ("keys", "trait", "message"),
    [
        ({"game": "holdem"}, "confidence", "small enough"),
        ({"population": {"size": 8}}, "confidence", "5 people each"),
        ({"hands": 50_000}, "confidence", "The limit is 1,000,000"),
        ({"evolution": {}}, "confidence", "Leave out evolution"),
        ({}, "depth", "trait of the fitted rule"),
    ],
)
def test_a_plan_that_cannot_be_run_is_refused(keys, trait, message):
    with pytest.raises(InputError, match=message):
        power(plan(0, 2).replace(keys), trait)
