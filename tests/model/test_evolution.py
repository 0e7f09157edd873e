import numpy as np
import pytest
from scipy import stats

from blufflab.agents.player import Player
from blufflab.agents.player_array import PlayerArray
from blufflab.agents.rules import RULES
from blufflab.model import PokerModel, match
from blufflab.model.evolution import UPDATES
from blufflab.model.evolution.generation import Generation
from blufflab.model.evolution.mutation import offspring
from blufflab.model.pairing.schedule import Schedule
from blufflab.runs import Experiment, run


def neighbours_of(links, size):
    return Schedule("network", 1, 0, size, links).neighbours(list(range(size)))


@pytest.mark.study
def test_moran_fixation_agrees_with_the_closed_form():
    size, selection, trials = 4, 1.0, 600
    edge = match("raiser", "caller", game="coin-toss", exact=True)["profit"].item()
    assert edge == 0.5  # A caller in the first seat gives up its ante; otherwise it is even.
    # With j raisers, each earns edge (N - j) / (N - 1), and each caller -edge j / (N - 1).
    ratio = np.exp(-selection * edge * size / (size - 1))
    expected = 1 / (ratio ** np.arange(size)).sum()

    callers = [{"name": f"c{index}", "play": "caller"} for index in range(size - 1)]
    experiment = Experiment(
        game="coin-toss",
        exact=True,
        players=["raiser", *callers],
        benchmarks=[],
        rounds=10**6,
        collect_every=10**6,
        evolution={"update": "moran", "selection": selection, "mutation": 0},
    )
    fixed = 0
    for replicate in range(trials):
        model = PokerModel(experiment, replicate=replicate, workers=1)
        while 0 < (raisers := sum(agent.name == "raiser" for agent in model.in_order())) < size:
            model.step()
        fixed += raisers == size
    error = np.sqrt(expected * (1 - expected) / trials)
    assert abs(fixed / trials - expected) < 4 * error
    assert expected - 1 / size > 10 * error  # So drift alone would fail.


def test_imitation_follows_the_fermi_rule_between_neighbours():
    pairs = 20_000
    links = np.arange(2 * pairs).reshape(-1, 2)
    profit = np.append(np.tile([0.0, 0.5], pairs), 9)  # The last agent has no neighbour.
    generation = Generation(profit, profit, neighbours_of(links, len(profit)), selection=2)
    replaced, parents, fresh = UPDATES["imitation"](generation, np.random.default_rng(1))
    assert (parents == replaced ^ 1).all()
    assert not fresh
    for side, gap in ((0, 0.5), (1, -0.5)):
        chance = 1 / (1 + np.exp(-2 * gap))
        assert stats.binomtest(int((replaced % 2 == side).sum()), pairs, chance).pvalue > 1e-4


def test_ruin_replaces_the_bankrupt_with_a_survivors_offspring():
    model = PokerModel(
        players=["folder", "raiser"], hands=4, bankroll=5, update="ruin", benchmarks=[], rng=1
    )
    model.step()
    assert [(agent.name, agent.bankroll) for agent in model.in_order()] == [
        ("folder", 2),
        ("raiser", 8),
    ]
    model.step()
    assert [(agent.name, agent.bankroll) for agent in model.in_order()] == [
        ("raiser", 5),
        ("raiser", 11),
    ]
    newborn = model.in_order()[0]
    assert (model.observer.turnover, newborn.id, newborn.line) == (0.5, 2, 1)


def test_ruin_prefers_a_surviving_neighbour():
    bankroll = np.array([0.0, 5, 5, 5, -1, 0])
    generation = Generation(bankroll, bankroll, neighbours_of(np.array([[0, 2], [4, 5]]), 6), 1)
    for seed in range(10):
        replaced, parents, _ = UPDATES["ruin"](generation, np.random.default_rng(seed))
        assert replaced.tolist() == [0, 4, 5]
        assert parents[0] == 2
        assert set(parents) <= {1, 2, 3}


def test_mutation_is_a_normal_step_reflected_at_the_ends_of_the_range():
    parent = Player("", RULES["truncnorm"], {"confidence": 1, "risk_appetite": 0.5})
    children = offspring(
        PlayerArray.of([parent] * 3000), lambda trait: 0.1, np.random.default_rng(1)
    )
    confidence, appetite, bluff = np.array([list(child.traits.values()) for child in children]).T
    assert stats.kstest(appetite, stats.norm(0.5, 0.1).cdf).pvalue > 1e-4
    for distance in (1 - confidence, bluff):
        assert stats.kstest(distance, stats.halfnorm(0, 0.1).cdf).pvalue > 1e-4


@pytest.mark.parametrize("update", UPDATES)
def test_the_stored_history_is_consistent(here, update):
    results = run(
        Experiment(
            population={"size": 12, "confidence": {"sd": 0.3}},
            pairing="network",
            evolution={"update": update},
            rounds=8,
            hands=20,
            bankroll=20,
        )
    )
    players, rounds = results.players.set_index("id"), results.rounds
    census = results.population.set_index("round")
    born = players[players["born"] > 0]
    assert len(born) == census["births"][8] > 0
    assert (players.loc[born["parent"], "line"].to_numpy() == born["line"]).all()
    assert (players.loc[rounds["id"], "confidence"].to_numpy() == rounds["confidence"]).all()
    by_round = rounds.groupby("round")
    assert by_round["confidence"].mean().tolist() == pytest.approx(
        census["confidence_mean"].tolist()
    )
    changed = rounds.pivot(index="round", columns="agent", values="id").diff().ne(0).mean(axis=1)
    assert changed.tolist()[1:] == pytest.approx(census["turnover"].tolist()[1:])
    matches = results.matches
    assert (players.loc[matches["id"], "born"].to_numpy() < matches["round"]).all()
