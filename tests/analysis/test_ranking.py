import numpy as np
import pytest
from scipy import stats

from blufflab.agents import InputError
from blufflab.analysis import payoffs, rank
from blufflab.analysis.metagame.nash_average import equilibrium_mix
from blufflab.model import match, solve
from blufflab.model.table import Table
from blufflab.runs import Experiment, run

pytestmark = pytest.mark.usefixtures("here")
GRID = {"confidence": [-0.2, 0, 0.2], "bluff": [0, 0.3]}
DRAWN = {"size": 4, "confidence": {"sd": 0.2}}


def results(**keys):
    players = {} if {"players", "population"} & set(keys) else {"grid": GRID}
    return run(Experiment(**{"rounds": 2, "hands": 1000} | players | keys))


def notes(table):
    return " ".join(table.attrs["notes"])


def test_scores_are_means_over_the_field_and_matches_against_the_benchmark():
    stored = results()
    table, pairs = rank(stored).set_index("name"), payoffs(stored)
    means = pairs[~pairs["benchmark"]].groupby("player")["profit"].mean()
    assert table["profit"].to_dict() == pytest.approx(means.to_dict())
    assert table["profit"].is_monotonic_decreasing
    assert "ideal" not in table.index
    alone = match("confidence=0.2,bluff=0.3", hands=2000).iloc[0]
    row = table.loc["c+0.2 r0 b0.3"]
    assert (row.profit_vs_ideal, row.profit_vs_ideal_se) == (alone.profit, alone.profit_se)
    assert "conditional on this field of 6 players" in notes(table)


def test_against_and_by_choose_the_order():
    stored = results()
    by_field, by_ideal = rank(stored), rank(stored, by="hands_won", against="ideal")
    assert by_ideal["hands_won"].is_monotonic_decreasing
    both = by_field.merge(by_ideal, on="name", suffixes=("", "_2"))
    assert both["profit_vs_ideal"].equals(both["profit_2"])
    assert both["profit"].equals(both["profit_vs_field"])
    assert rank(stored, by="profit_vs_ideal").equals(rank(stored, against="ideal"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"by": "proft"}, "Did you mean 'profit'"),
        ({"against": "nash"}, "only in the small games"),
        ({"by": "exploitability"}, "needs a small game"),
        ({"by": "nash_average", "against": "ideal"}, "not measured against"),
    ],
)
def test_rankings_that_do_not_exist(keys, message):
    with pytest.raises(InputError, match=message):
        rank(results(), **keys)


def test_identical_players_tie_and_are_flagged():
    twins = [{"name": "a", "risk_appetite": -1}, {"name": "b", "risk_appetite": -2}]
    table = rank(results(players=[*twins, "caller", "risk_appetite=-0.2"])).set_index("name")
    columns = ["rank", "rank_low", "rank_high", "profit"]
    assert table.loc["a", columns].tolist() == table.loc["b", columns].tolist()
    assert table["plays_like"].dropna().to_dict() == {"b": "a"}


def test_exact_rankings_have_no_width_and_know_each_players_exploitability():
    stored = results(
        game="kuhn", exact=True, players=["nash", "bluff=0.2", "ideal", "risk_appetite=-0.1"]
    )
    table = rank(stored, by="exploitability").set_index("name")
    assert table.index[0] == "nash"
    assert table["exploitability"]["ideal"] == pytest.approx(
        solve("kuhn", "ideal")["exploitability"][0]
    )
    assert table["plays_like"].dropna().to_dict() == {"c0 r-0.1 b0": "ideal"}
    table = rank(stored, against="nash").set_index("name")
    assert (table["profit_se"] == 0).all()
    assert table["rank_low"].equals(table["rank_high"])
    assert table["rank"]["ideal"] == table["rank"]["c0 r-0.1 b0"]
    assert table["profit"]["ideal"] == pytest.approx(
        match("ideal", "nash", game="kuhn", exact=True)["profit"][0]
    )


def test_the_independent_unit():
    def unit(**keys):
        return tuple(rank(results(**keys)).loc[0, ["independent_unit", "n_units"]])

    assert unit() == ("block", 100)
    assert unit(replicates=2) == ("block", 200)
    assert unit(pairing="random", rounds=7, hands=20) == ("round", 7)
    assert unit(evolution={}, replicates=5, hands=20) == ("replicate", 5)


def test_under_random_pairing_the_interval_is_students_over_rounds():
    stored = results(pairing="random", rounds=8, hands=200)
    row = rank(stored).set_index("id").loc[0]
    by_round = stored.rounds.query("id == 0 and round > 0")["profit"]
    assert (row.profit_low, row.profit_high) == pytest.approx(
        stats.ttest_1samp(by_round, 0).confidence_interval()
    )


def test_too_few_units_give_no_interval_and_say_so():
    table = rank(results(pairing="random", rounds=4))
    assert table[["profit_se", "profit_low", "rank_low", "rank_high"]].isna().all(axis=None)
    assert "Use more rounds" in notes(table)


def test_redrawn_players_are_never_pooled_by_name():
    table = rank(results(population=DRAWN, replicates=2))
    assert table.groupby("replicate").size().tolist() == [4, 4]
    assert table["confidence"].nunique() == 8
    assert "conditional on that draw" in notes(table)


def test_each_cell_is_ranked_by_itself_with_its_swept_keys():
    table = rank(results(sweep={"rule": ["truncnorm", "utility"], "hands": [20, 40]}))
    firsts = table[table["rank"] == 1].drop_duplicates("cell")
    assert firsts[["sweep.rule", "hands"]].values.tolist() == [
        ["truncnorm", 20], ["truncnorm", 40], ["utility", 20], ["utility", 40],
    ]  # fmt: skip
    assert table["precision"].notna().equals(table["rule"] == "utility")


def test_the_equilibrium_of_known_tables():
    # Rock, paper and scissors with a doubled stake, then a fourth that only loses.
    table = np.array([[0, -1, 2, 1], [1, 0, -1, 1], [-2, 1, 0, 1], [-1, -1, -1, 0.0]])
    assert equilibrium_mix(table) == pytest.approx([1 / 4, 1 / 2, 1 / 4, 0])
    # Two that draw, of which any mix is an equilibrium while the third gains nothing.
    assert equilibrium_mix(np.array([[0, 0, 1], [0, 0, 2], [-1, -2, 0.0]])) == pytest.approx(
        [0.5, 0.5, 0]
    )
    assert equilibrium_mix(np.array([[0, 0, 1], [0, 0, -3], [-1, 3, 0.0]])) == pytest.approx(
        [0.75, 0.25, 0], abs=1e-6
    )


@pytest.mark.parametrize("keys", [{}, {"game": "leduc", "exact": True}])
def test_cloning_a_player_moves_the_mean_but_not_the_nash_average(keys):
    field = ["ideal", "confidence=-0.2", "confidence=0.3", "bluff=0.4", "raiser", "folder"]
    before = rank(results(players=field, **keys), by="nash_average").set_index("name")
    assert before["nash_average"].max() == 0 > before["nash_average"].min()
    for original in ("confidence=-0.2", "bluff=0.4"):
        cloned = results(players=[*field, f"name=clone,{original}"], **keys)
        after = rank(cloned, by="nash_average").set_index("name").loc[before.index]
        assert after["nash_average"].tolist() == pytest.approx(
            before["nash_average"].tolist(), abs=1e-8
        )
        assert after["profit"].tolist() != pytest.approx(before["profit"].tolist(), abs=1e-3)


def test_nash_average_intervals_hold_the_exact_values():
    keys = {
        "game": "leduc",
        "players": ["ideal", "confidence=0.3", "raiser", "caller", "bluff=0.4"],
    }
    exact = rank(results(exact=True, **keys), by="nash_average").sort_values("id")
    found = rank(results(hands=20_000, **keys), by="nash_average").sort_values("id")
    gaps = np.abs(found["nash_average"].to_numpy() - exact["nash_average"].to_numpy())
    assert (gaps <= 4 * found["nash_average_se"]).all()
    assert (found["rank_high"] - found["rank_low"]).max() < 4


def test_pairwise_payoffs_are_antisymmetric_under_random_pairing_too():
    stored = results(pairing="random", rounds=40, hands=20, benchmarks=[])
    table = payoffs(stored)
    square = table.pivot(index="player", columns="opponent", values="profit").fillna(0)
    assert np.allclose(square, -square.T)
    won = (table["profit"] * table["n_hands"]).groupby(table["player"]).sum() / 800
    assert won.to_dict() == pytest.approx(rank(stored).set_index("name")["profit"].to_dict())
    with pytest.raises(InputError, match="round-robin"):
        rank(stored, by="nash_average")


def test_an_experiment_says_whom_its_players_are_ranked_against(here):
    keys = {"game": "kuhn", "exact": True, "rounds": 1, "grid": {"bluff": [0, 0.5]}}
    plain, asked = (run(Experiment(**keys | a), workers=1) for a in ({}, {"against": "solver"}))
    assert rank(asked)["profit"].tolist() == rank(plain, against="nash")["profit"].tolist()
    for given in ({"against": "field"}, {"by": "profit_vs_ideal"}, {"by": "exploitability"}):
        assert rank(asked, **given).equals(rank(plain, **given))
    evolving = run(Experiment(**keys, against="nash", evolution={}), workers=1)
    assert "ranked by final share" in rank(evolving).attrs["title"]
    with pytest.raises(InputError, match="Add it to benchmarks, or give one of: field, ideal"):
        Experiment(**keys, against="learner")
    with pytest.raises(InputError, match="cannot be swept"):
        Experiment(**keys, sweep={"against": ["field", "nash"]})


def test_a_trait_of_one_rule_is_shown_where_it_is_not_the_default():
    players = ["rule=level-k,depth=2,name=deep", "rule=qre,name=plain", "name=usual,bluff=0.1"]
    shown = Table.of(rank(results(game="kuhn", exact=True, rounds=1, players=players))).show
    assert "depth" in shown and "cursedness" not in shown
