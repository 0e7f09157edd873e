"""Types, copies, mutation by trait and benchmarks of any kind, as the model makes them."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blufflab.agents import CALL, InputError, Trait, offer, with_traits
from blufflab.analysis import compare, payoffs, rank
from blufflab.model import PokerModel, checkpoint, match
from blufflab.runs import Experiment, run

pytestmark = pytest.mark.usefixtures("here")
SPREAD = {"mean": 0.2, "sd": 0.1}
TYPES = {"cautious": {"confidence": -0.1}, "reckless": {"share": 0.3, "confidence": SPREAD}}


def players(replicate=0, **keys):
    population = Experiment(**{"pairing": "random"} | keys).for_model().initial_population
    return pd.DataFrame(
        {"type": p.type, "name": p.name, **p.traits} for p in population.players(replicate)
    )


@pytest.mark.parametrize(
    ("size", "types", "counts"),
    [
        (100, TYPES, [70, 30]),
        (10, {"a": {"share": 0.26}, "b": {"share": "37%"}, "c": {"share": 0.37}}, [2, 4, 4]),
        (10, {k: {"share": "1/3"} for k in "abc"}, [4, 3, 3]),
        (100, {"a": {"share": 0.29}, "b": {"share": 0.57}, "c": {}}, [29, 57, 14]),
        (20, {"a": {}, "b": {"count": 1}}, [19, 1]),
        (None, {"a": {"count": 3}, "b": {"count": 4}}, [3, 4]),
        (5, {"a": {}, "b": {"share": 0}}, [5, 0]),
    ],
)
def test_counts_are_by_largest_remainder(size, types, counts):
    found = Counter(players(types=types, population={"size": size} if size else None)["type"])
    assert [found[name] for name in types] == counts


def test_a_type_takes_from_the_population_what_it_does_not_say():
    types = TYPES | {"wise": {"share": 0.1, "rule": "utility", "bluff": 0}}
    drawn = (
        players(types=types, population={"bluff": 0.25, "precision": 3}).groupby("type").mean(True)
    )
    assert drawn["bluff"].to_dict() == {"cautious": 0.25, "reckless": 0.25, "wise": 0}
    assert drawn["precision"].dropna().to_dict() == {"wise": 3}


def test_types_are_redrawn_and_share_their_random_numbers_across_shares():
    first, second = (players(replicate, types=TYPES)["confidence"] for replicate in (0, 1))
    assert (first[70:] != second[70:]).all()
    more = players(types=TYPES | {"reckless": TYPES["reckless"] | {"share": 0.5}})
    assert more["confidence"][70:].equals(first[70:])


def test_correlated_traits_keep_their_own_distributions():
    size, rho = 20_000, -0.6
    traits = {"confidence": SPREAD, "bluff": {"low": 0.1, "high": 0.5}}
    drawn = players(population={"size": size, **traits, "correlation": {"bluff, confidence": rho}})
    assert stats.kstest(drawn["confidence"], stats.norm(0.2, 0.1).cdf).pvalue > 0.001
    assert stats.kstest(drawn["bluff"], stats.uniform(0.1, 0.4).cdf).pvalue > 0.001
    spearman = 6 / np.pi * np.arcsin(rho / 2)  # of a Gaussian copula
    found = drawn["confidence"].corr(drawn["bluff"], "spearman")
    assert found == pytest.approx(spearman, abs=3 / np.sqrt(size))


def test_on_a_network_types_take_random_places():
    keys = {"types": {"a": {}, "b": {"share": 0.5}}, "pairing": "network"}
    keys["network"] = {"kind": "lattice", "degree": 2}
    first, second = (players(replicate, **keys)["type"] for replicate in (0, 1))
    assert stats.binomtest(int((first != first.shift())[1:].sum()), 99).pvalue > 0.001
    assert not first.equals(second)
    assert Experiment(**keys).for_model().redraws == ["players"]


def test_a_list_and_a_roster_take_counts_and_types(here):
    (here / "roster.csv").write_text(
        "Name;Type;Count;bluff\nA;meek;2;0\nB;meek;;0,1\ncaller;;10;\nD;;;1\n"
    )
    listed = [
        {"name": "A", "type": "meek", "count": 2},
        {"name": "B", "type": "meek", "bluff": 0.1},
        {"play": "caller", "count": 10},
        "name=D,bluff=1",
    ]
    found = players(players=listed)
    pd.testing.assert_frame_equal(players(roster="roster.csv"), found)
    assert Counter(found["type"]) == {"meek": 3, "caller": 10, "D": 1}
    assert found["name"].tolist()[:4] == ["A 1", "A 2", "B", "caller 01"]


def test_a_rules_own_trait_keeps_its_meaning():
    @with_traits(count=Trait(1, 0, 9), correlation=Trait(0, -1, 1))
    def counter(view, traits, actions):
        offer(actions, CALL, 1.0)

    found = players(
        rule=counter, players=[{"count": 3}], population={"size": 1, "correlation": 0.5}
    )
    assert found[["type", "count", "correlation"]].values.tolist() == [["", 3, 0], ["", 1, 0.5]]


UNIFORM = dict.fromkeys(("confidence", "risk_appetite", "bluff"), {"low": 0, "high": 1})  # noqa: RUF024
IMPOSSIBLE = {"confidence,bluff": 0.9, "bluff,risk_appetite": 0.9, "confidence,risk_appetite": -0.9}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"types": {"a": {"share": 0.7}, "b": {"share": 0.6}, "c": {}}}, "add up to 1.3"),
        ({"types": {"a": {"share": 0.3}, "b": {"share": 0.6}}}, "add up to 0.9"),
        ({"types": {"a": {"share": 30}}}, "types.a.share = 30"),
        ({"types": {"a": {}, "b": {}}}, "Only one type may leave it out"),
        ({"types": {"a": {"share": 1, "count": 2}}}, "both a share and a count"),
        ({"types": TYPES, "sweep": {"types.reckless.share": [0.5, 1.5]}}, "in the cell .*1.5"),
        ({"types": TYPES, "sweep": {"types.rekless.share": [0.1, 0.2]}}, "Did you mean 'reckless'"),
        ({"types": {"a": {"confidense": 1}}}, r"key in \[types.a\].*'confidence'"),
        ({"types": {"a": {"hands": 2}}}, "Move it above"),
        ({"types": {"share": 0.3}}, "should be a table"),
        ({"types": {"a": {"bluff": {"low": 2, "high": 3}}}}, "types.a.bluff"),
        ({"types": TYPES, "population": {"precision": 3}}, r"key in \[population\]"),
        (
            {"types": {"a": UNIFORM | {"correlation": IMPOSSIBLE}}},
            "types.a.correlation: no traits can",
        ),
        ({"population": {"correlation": {"confidence,bluff": 1.5}}}, "from -1 to 1"),
        ({"population": {"correlation": {"confidence": 0.5}}}, "two traits"),
        ({"population": {"correlation": {"confidence,risk": 0.5}}}, "Unknown trait"),
        ({"population": {"correlation": 0.5}}, "should be a table"),
        ({"players": ["name=a,type=Meek", "name=b,type=meek"]}, "look alike"),
        ({"players": [{"count": 2.5}]}, "whole number"),
        ({"players": [{"count": 10**9}]}, "from 0 to 200,000"),
        ({"evolution": {"mutation": {"confidense": 0.1}}}, "Did you mean 'confidence'"),
        ({"evolution": {"mutation": {"bluff": -1}}}, "evolution.mutation"),
        ({"benchmarks": ["idael"]}, "Did you mean 'ideal'"),
        ({"benchmarks": ["confidence=7"]}, "benchmarks: confidence = 7"),
        ({"benchmarks": ["name=field,bluff=1"]}, "is taken"),
        ({"benchmarks": ["risk_after_loss=1"], "game": "kuhn", "exact": True}, "no exact value"),
        ({"log": ["stack"]}, "in log"),
        ({"log": ["bankroll"], "sampling": {"ranges": {"bankroll": [0, 1]}}}, "start above 0"),
    ],
)
def test_mistakes_are_named_before_any_work(keys, message):
    with pytest.raises(InputError, match=message):
        Experiment(**keys)


EVOLVING = {"game": "kuhn", "hands": 20, "rounds": 8, "population": {"size": 10}, "types": TYPES}
EVOLVING["evolution"] = {"mutation": {"bluff": 0.1}}


def test_offspring_keep_their_type_and_only_named_traits_mutate():
    results = run(Experiment(**EVOLVING, replicates=2), workers=1)
    born = results.players.merge(
        results.players, left_on=["replicate", "parent"], right_on=["replicate", "id"]
    )
    assert len(born) > 20
    for kept in ("type", "confidence", "risk_appetite"):
        assert born[f"{kept}_x"].equals(born[f"{kept}_y"])
    assert (born["bluff_x"] != born["bluff_y"]).all()
    counted = (results.rounds["type"] == "reckless").groupby(
        [results.rounds[k] for k in ("replicate", "round")]
    )
    assert results.population["share.reckless"].tolist() == counted.mean().tolist()


def test_types_survive_a_checkpoint_and_a_pickle():
    settings = Experiment(**EVOLVING).for_model()
    model = checkpoint.begin(settings, 0)
    model.step()
    model.observer.drain()
    copies = (
        checkpoint.restore(settings, 0, 1, checkpoint.save(model)),
        pickle.loads(pickle.dumps(model)),
    )
    for each in (model, *copies):
        each.run_model()
    assert all(copy.observer.census() == model.observer.census() for copy in copies)


def test_a_mood_that_alone_mutates_comes_into_play():
    model = PokerModel(size=4, hands=20, rounds=3, mutation={"risk_after_loss": 0.5}, rng=1)
    model.run_model()
    assert any(agent.player.mood for agent in model.agents)


def test_any_player_is_a_benchmark():
    wild = "confidence=0.3,bluff=0.5"
    marks = ["confidence = 0.3, bluff = 0.5", {"name": "Old 'Tom'", "risk_after_loss": 1}]
    keys = {"players": ["name=a,bluff=0.1", f"name=b,{wild}"], "rounds": 1, "hands": 20_000}
    results = run(Experiment(**keys, benchmarks=marks[:1]), workers=1)
    table = rank(results, against=wild).set_index("name")
    assert table.at["a", "profit"] == match("bluff=0.1", wild, hands=20_000)["profit"].item()
    assert table.loc["b", ["profit", "profit_se"]].tolist() == [0, 0]
    results = run(Experiment(**keys, benchmarks=marks), workers=1)
    assert "profit_vs_Old 'Tom'" in rank(results).attrs["show"]
    assert set(payoffs(results).query("benchmark")["opponent"]) == {wild, "Old 'Tom'"}
    assert compare(results, "a", "b")["against"].tolist() == ["field", wild, "Old 'Tom'"]


def test_a_sample_on_a_log_scale_fills_each_power_of_ten_alike():
    sampling = {"method": "latin-hypercube", "size": 30, "ranges": {"bankroll": [1, 1000]}}
    cells = Experiment(players=["caller", "raiser"], sampling=sampling, log=["bankroll"]).cells
    assert Counter(int(np.log10(cell.values["bankroll"])) for cell in cells) == {
        0: 10,
        1: 10,
        2: 10,
    }
