import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import mesa
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blufflab.agents import InputError
from blufflab.analysis import rank
from blufflab.model import PokerModel
from blufflab.model.observer import gini
from blufflab.runs import Experiment, load, run

DRAWN = {"size": 9, "confidence_sd": 0.2, "hands": 100}


def finished(**keys):
    model = PokerModel(**keys)
    model.run_model()
    return model


def history(model):
    return model.datacollector.get_agent_vars_dataframe()


def test_five_rounds_collected_every_two():
    model = finished(**DRAWN, rounds=5, collect_every=2, rng=1)
    assert model.datacollector.get_model_vars_dataframe()["round"].tolist() == [0, 2, 4, 5]
    assert history(model)["round"].unique().tolist() == [0, 2, 4, 5]


def test_history_holds_each_rounds_bankroll_not_the_last():
    model = PokerModel(**DRAWN, bankroll=100, rng=1)
    bankrolls = [100]
    for _ in range(3):
        model.step()
        bankrolls.append(model.in_order()[0].bankroll)
    assert len(set(bankrolls)) == 4
    assert history(model).query("id == 0")["bankroll"].tolist() == bankrolls


@pytest.mark.parametrize("pairing", ["round-robin", "random", "network"])
@pytest.mark.parametrize("duplicate", [True, False])
def test_bankrolls_are_the_winnings_from_the_field(pairing, duplicate):
    model = finished(**DRAWN, rounds=3, pairing=pairing, duplicate=duplicate, rng=1)
    won = load(model).scores.query("group == 'field'").groupby("id")["winnings"].sum()
    assert [agent.bankroll - 1000 for agent in model.in_order()] == won.tolist()
    assert won.sum() == 0


@pytest.mark.parametrize("keys", [{}, {"duplicate": False}, {"game": "kuhn", "exact": True}])
def test_every_pairing_is_played_when_a_round_takes_many_batches(keys):
    model = finished(size=70, confidence_sd=0.2, hands=40, rounds=1, rng=1, **keys)
    assert model.dealer.batches_done > 2
    assert set(load(model).matches["hands"]) == {40}


def test_random_pairing_seats_everyone_once_but_for_one_bye():
    model = PokerModel(**DRAWN, pairing="random", benchmarks=[], rng=1)
    rounds = [model.step() or model.dealer.pairs for _ in range(2)]
    assert [len(np.unique(pairs)) for pairs in rounds] == [8, 8]
    assert (rounds[0] != rounds[1]).any()


@pytest.mark.parametrize(
    ("keys", "shared"),
    [
        ({}, True),
        ({"duplicate": False}, False),
        ({"update": "moran"}, False),
        ({"pairing": "random"}, False),
    ],
)
def test_pairings_share_deals_only_in_a_fixed_duplicate_round_robin(keys, shared):
    def first_deal(round, pairing, replicate=0):
        model = finished(**DRAWN, **keys, rounds=round + 1, rng=1, replicate=replicate)
        return next(model.dealer.transcribe(pairing)).holes

    assert (first_deal(0, 0) == first_deal(0, 1)) == shared
    assert first_deal(0, 0) not in (first_deal(1, 0), first_deal(0, 0, replicate=1))


def test_one_hand_a_round_alternates_the_seats():
    model = finished(players=["folder", "raiser"], hands=1, duplicate=False, rounds=4, rng=1)
    assert history(model).query("id == 0")["profit"].tolist()[1:] == [-0.5, -1, -0.5, -1]


def test_a_model_gives_the_ranking_of_the_stored_run(here):
    experiment = Experiment(rounds=3, hands=200, grid={"confidence": [-0.1, 0, 0.2]})
    pd.testing.assert_frame_equal(rank(finished(experiment=experiment)), rank(run(experiment)))


def test_two_threads_step_two_models():
    def play(seed):
        return history(finished(**DRAWN | {"hands": 20_000}, rounds=3, rng=seed, workers=2))

    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(play, [1, 2]))
    for seed, found in enumerate(together, 1):
        pd.testing.assert_frame_equal(found, play(seed))


def test_without_a_seed_each_model_differs_and_can_be_repeated():
    first, second = (finished(**DRAWN, rounds=1) for _ in range(2))
    assert not history(first).equals(history(second))
    assert history(first).equals(history(finished(**DRAWN, rounds=1, rng=first.settings.seed)))
    generators = (np.random.default_rng(3) for _ in range(2))
    assert len({PokerModel(**DRAWN, rng=rng).settings.seed for rng in generators}) == 1


def test_under_batch_run():
    axes = {"confidence_mean": [-0.2, 0.2], "update": [None, "moran"], "rounds": 3, "seed": 1}
    found = pd.DataFrame(mesa.batch_run(PokerModel, DRAWN | axes, display_progress=False))
    assert found["RunId"].nunique() == 4
    last = found[found["RunId"] == 0]
    expected = history(finished(**DRAWN, confidence_mean=-0.2, rounds=3, rng=1))
    assert (
        last["bankroll"].tolist()
        == expected[expected["round"] == last["round"].max()]["bankroll"].tolist()
    )


def test_batch_run_keeps_a_swept_keyword_beside_the_reporter_of_its_name():
    axes = {"confidence_mean": [-0.2, 0.2], "bankroll": [10, 20], "rounds": 2, "seed": 1}
    rows = pd.DataFrame(mesa.batch_run(PokerModel, DRAWN | axes, display_progress=False))
    swept = rows.groupby(["sweep.confidence_mean", "sweep.bankroll"])
    assert list(swept.groups) == [(-0.2, 10), (-0.2, 20), (0.2, 10), (0.2, 20)]
    assert swept["bankroll"].mean().tolist() == pytest.approx([10, 20, 10, 20])
    assert swept["confidence_mean"].mean().tolist() == pytest.approx(swept["confidence"].mean())


@pytest.mark.parametrize(("rounds", "every"), [(20, 5), (3, 2)])
def test_batch_run_with_sparse_records_works_or_says_why_not(rounds, every):
    keys = DRAWN | {"rounds": rounds, "collect_every": every, "seed": 1}
    if mesa.__version__.startswith("3.3."):
        with pytest.raises(InputError, match="needs collect_every = 1"):
            mesa.batch_run(PokerModel, keys, display_progress=False)
    else:
        rows = pd.DataFrame(mesa.batch_run(PokerModel, keys, display_progress=False))
        assert rows["round"].tolist() == [rounds] * 9


def test_replicate_is_an_axis_of_independent_runs():
    keys = DRAWN | {"rounds": 2, "seed": 42, "replicate": [0, 1, 2]}
    rows = pd.DataFrame(mesa.batch_run(PokerModel, keys, display_progress=False))
    assert rows["gini"].nunique() == 3


def test_it_takes_every_key_of_an_experiment_but_a_sweep():
    keys = Experiment(rounds=1, hands=10, replicates=3).to_dict()
    assert history(finished(**keys)).equals(history(finished(rounds=1, hands=10, seed=1)))
    with pytest.raises(InputError, match="replicates = 0"):
        PokerModel(replicates=0)
    with pytest.raises(InputError, match="Give a sweep to an Experiment"):
        PokerModel(sweep={"stack": [10, 20]})


def test_draws_are_truncated_not_clipped_and_cells_share_them():
    def drawn(trait, **keys):
        players = PokerModel(size=3000, pairing="random", rng=1, **keys).agents
        return np.array([player.traits[trait] for player in players])

    bluffs = drawn("bluff", bluff_mean=0.1, bluff_sd=0.3)
    assert stats.kstest(bluffs, stats.truncnorm(-1 / 3, 3, 0.1, 0.3).cdf).pvalue > 1e-4
    low, high = (drawn("confidence", confidence_mean=mean, bluff_high=0.4) for mean in (0, 0.2))
    assert high - low == pytest.approx(0.2, abs=1e-9)
    assert abs(np.corrcoef(low, bluffs)[0, 1]) < 4 / np.sqrt(3000)


@pytest.mark.parametrize(
    ("kind", "degree", "links"),
    [
        ("lattice", 2, 36),
        ("lattice", 4, 72),
        ("lattice", 8, 144),
        ("small-world", 4, 72),
        ("scale-free", 4, 68),
    ],
)
def test_networks(kind, degree, links):
    first, second = (
        PokerModel(
            size=36, pairing="network", kind=kind, degree=degree, rng=1, replicate=r
        ).schedule.links
        for r in (0, 1)
    )
    assert len(first) == links
    assert set(first.ravel()) == set(range(36))
    assert np.array_equal(first, second) == (kind == "lattice")


def test_a_dropped_model_is_freed():
    model = weakref.ref(finished(**DRAWN, rounds=1))
    gc.collect()
    assert model() is None


def test_gini():
    assert gini(np.array([5.0, 5, 5])) == 0
    assert gini(np.array([0.0, -3, 0, 8])) == 0.75
    assert gini(np.array([1.0, 2, 3])) == pytest.approx(2 / 9)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(InputError, match="Did you mean 'confidence'"):
        PokerModel(confidense_mean=0.1)
