"""Intervals cover what they claim to, over many seeds."""

import itertools

import numpy as np
import pytest
from scipy import stats

from blufflab.analysis import compare, rank
from blufflab.analysis.inference.rank_intervals import rank_intervals
from blufflab.model import PokerModel, match
from blufflab.runs import load

SEEDS = range(200)
PLAYERS = [
    {"name": "timid", "confidence": -0.1},
    {"name": "plain", "confidence": 0.0},
    {"name": "sly", "confidence": 0.0, "bluff": 0.2},
    {"name": "bold", "confidence": 0.2},
]
RING = {"kind": "lattice", "degree": 2}


def played(seed, **keys):
    model = PokerModel(
        players=PLAYERS, benchmarks=[], collect_every=99, rng=seed, workers=1, **keys
    )
    model.run_model()
    return load(model)


def pairwise(**keys):
    table = np.zeros((4, 4))
    for i, j in itertools.combinations(range(4), 2):
        table[i, j] = match(PLAYERS[i], PLAYERS[j], **keys)["profit"].item()
    return table - table.T


@pytest.fixture(scope="module")
def long_run():
    """From matches of their own, under another seed, each 400 times as long as those tested."""
    return pairwise(hands=1_600_000, seed=10_000)


@pytest.mark.study
@pytest.mark.parametrize(
    "keys",
    [
        {"rounds": 2, "hands": 2000},
        {"rounds": 2, "hands": 1001, "duplicate": False},
        {"rounds": 20, "hands": 200, "pairing": "random"},
        {"rounds": 2, "hands": 2000, "pairing": "network", "network": RING},
    ],
    ids=["round-robin", "fresh deals", "random", "network"],
)
def test_profit_and_rank_intervals_in_holdem(long_run, keys):
    met = 1 - np.eye(4) if "network" not in keys else np.array([[0, 1, 0, 1], [1, 0, 1, 0]] * 2)
    truth = (long_run * met).sum(axis=1) / met.sum(axis=1)
    ranks = stats.rankdata(-truth)
    tables = [rank(played(seed, **keys)).sort_values("id") for seed in SEEDS]
    covered = [(t["profit_low"] <= truth) & (truth <= t["profit_high"]) for t in tables]
    jointly = [((t["rank_low"] <= ranks) & (ranks <= t["rank_high"])).all() for t in tables]
    assert 0.91 <= np.mean([c.to_numpy() for c in covered]) <= 0.99
    assert np.mean(jointly) >= 0.91


@pytest.mark.study
def test_other_measures_and_differences_against_exact_values():
    keys = {"game": "leduc", "rounds": 1, "hands": 2000}

    def tables(results):
        return rank(results).sort_values("id"), compare(results, "sly", "plain")

    ranking, difference = tables(played(0, exact=True, **keys))
    truths = [(0, m, ranking[m]) for m in ("profit_sd", "hands_won", "showdowns", "tendency")]
    truths += [(1, "difference", difference["difference"])]
    found = [tables(played(seed, **keys)) for seed in SEEDS]
    for place, name, truth in truths:
        low, high = (
            np.array([f[place][f"{name}_{end}"] for f in found]) for end in ("low", "high")
        )
        assert 0.91 <= np.mean((low <= truth.to_numpy()) & (truth.to_numpy() <= high)) <= 0.99, name


@pytest.mark.parametrize(("players", "units"), [(2, 5), (30, 5), (30, 20), (8, 100), (501, 10)])
def test_rank_intervals_hold_jointly_in_the_worst_case_where_all_are_equal(players, units):
    rng, trials, covered = np.random.default_rng(1), 400, 0
    for _ in range(trials):
        scores = rng.normal(size=(players, units)) * rng.uniform(0.5, 2, (players, 1))
        means = scores.mean(axis=1)
        influences = (scores - means[:, None]) / units
        low, high = rank_intervals(means, influences, np.full(players, units), rng)
        covered += (low == 1).all() and (high == players).all()
    assert covered / trials > 0.95 - 3 * np.sqrt(0.95 * 0.05 / trials)


@pytest.mark.parametrize("players", [10, 501])
def test_rank_intervals_separate_players_who_clearly_differ(players):
    rng = np.random.default_rng(2)
    influences = rng.normal(size=(players, 50)) / 1000
    low, high = rank_intervals(
        -np.arange(players, dtype=float), influences, np.full(players, 50), rng
    )
    assert low.tolist() == high.tolist() == list(range(1, players + 1))
