"""Quantal response, level-k thinking, cursedness and prospect theory."""

import itertools
import math

import numpy as np
import pytest
import reference_values
from plain_theories import Poker, sure_amount

from blufflab import analysis
from blufflab.agents.errors import InputError
from blufflab.analysis import figures
from blufflab.model import PokerModel, explain, match, solve
from blufflab.model.games import GAMES
from blufflab.model.solvers import qre
from blufflab.runs import Experiment, run

RANGES = {
    "confidence": (-1, 1),
    "risk_appetite": (-3, 3),
    "cursedness": (0, 1),
    "loss_aversion": (0.1, 10),
    "probability_weighting": (0.3, 3),
}
REFERENCE = reference_values.rows("theories")


def policy(game, player, **keys):
    table = solve(game, player, **keys)
    return dict(zip(zip(table["state"], table["action"]), table["player_probability"]))  # noqa: B905


def drawn(seed, share=1.0):
    """Return traits from a share of the way from their defaults to the ends of their ranges."""
    draws, defaults = np.random.default_rng(seed), (0, 0, 0, 1, 1)
    ends = zip(RANGES.items(), defaults, strict=True)
    return {name: usual + share * (draws.uniform(*both) - usual) for (name, both), usual in ends}


@pytest.mark.parametrize(("game", "player"), sorted({row[:2] for row in REFERENCE}))
def test_agreement_with_the_reference(game, player):
    found = policy(game, player)
    for row in (row for row in REFERENCE if row[:2] == (game, player)):
        assert found[row.state, row.action] == pytest.approx(row.probability, abs=1e-5)


@pytest.mark.parametrize(
    ("precision", "bluff", "call"),
    [(1, 0.547965, 0.602517), (3, 0.459173, 0.684853), (10, 0.368690, 0.684595)],
)
def test_vajda_agrees_with_gambit(precision, bluff, call):
    found = policy("vajda", {"rule": "qre", "precision": precision})
    assert [found["low", "bet"], found["unseen: bet", "call"]] == pytest.approx([bluff, call], 1e-5)


@pytest.mark.parametrize(("ante", "bet", "precision"), [(1, 1, 100), (2, 5, 4), (3, 1, 0.5)])
def test_vajda_solves_its_two_equations(ante, bet, precision):
    found = policy("vajda", {"rule": "qre", "precision": precision}, ante=ante, bet=bet)
    bluff, call, stake = found["low", "bet"], found["unseen: bet", "call"], 1 + bet / ante
    gains = 2 - call * (1 + stake), 1 + stake * (bluff - 1) / (bluff + 1)
    assert [bluff, call] == pytest.approx([1 / (1 + math.exp(-precision * g)) for g in gains])


RICH_KUHN = {"ranks": 4, "suits": 2, "ante": 2, "bet": 3, "raises": 2}
GAMES_AND_TWINS = [
    ("kuhn", {}, Poker("JQK", 1, 1, [1], 1)),
    ("kuhn", RICH_KUHN, Poker("TJQK", 2, 2, [3], 2)),
    ("leduc", {"raises": 1, "second_bet": 3}, Poker("JQK", 2, 1, [2, 3], 1)),
]


@pytest.mark.parametrize(("game", "keys", "twin"), GAMES_AND_TWINS)
@pytest.mark.parametrize("seed", range(3))
def test_qre_is_its_own_response_by_the_plain_twin(game, keys, twin, seed):
    traits = drawn(seed, 0.5) | {"precision": 1.5}
    found = policy(game, {"rule": "qre", **traits}, **keys)
    assert twin.response(found, **traits) == pytest.approx(found, abs=1e-7)


@pytest.mark.parametrize(("game", "keys", "twin"), GAMES_AND_TWINS)
@pytest.mark.parametrize("depth", [0, 0.5, 2, 1.3])
def test_level_k_agrees_with_the_plain_twin(game, keys, twin, depth):
    traits = drawn(int(10 * depth), 0.5) | {"precision": 2}
    found = policy(game, {"rule": "level-k", "depth": depth, **traits}, **keys)
    assert twin.level(depth, **traits) == pytest.approx(found, abs=1e-7)


def test_a_sure_gain_keeps_its_worth_where_utility_is_flat():
    """Calling with the king wins 31 for sure, where 1 - e^(-1.5 · 31) rounds to 1."""
    player = {"rule": "level-k", "precision": 0.1, "risk_appetite": -3}
    called = policy("kuhn", player, bet=30)["K: bet", "call"]
    assert called == pytest.approx(1 / (1 + math.exp(-0.1 * (31 + 1))), abs=1e-9)


@pytest.mark.parametrize(("game", "most"), [("kuhn", 100), ("vajda", 100), ("leduc", 10)])
def test_exploitability_falls_as_precision_grows(game, most):
    players = [{"rule": "qre", "precision": most / k} for k in (100, 30, 10, 3, 1)]
    found = [solve(game, player)["exploitability"][0] for player in players]
    assert found == sorted(found, reverse=True)
    assert found[-1] < found[0] / 20


@pytest.mark.study
def test_qre_converges_in_leduc_to_the_highest_precision():
    assert solve("leduc", "rule=qre,precision=100")["exploitability"][0] < 0.005
    for precision in np.linspace(0, 100, 129):
        assert qre.qre(GAMES["leduc"], (0, 0, 0, 1, 1), precision) is not None, precision


def test_qre_converges_over_all_ranges_in_kuhn():
    corners = itertools.product(*RANGES.values())
    for traits in [*corners, *(tuple(drawn(seed).values()) for seed in range(150))]:
        found = qre.qre(GAMES["kuhn"], traits, 100.0)
        assert np.exp(found).reshape(-1, 3).sum(axis=1) == pytest.approx(1), traits


@pytest.mark.study
def test_shorter_steps_follow_the_same_branch():
    for seed in range(1000, 1400):
        traits = tuple(drawn(seed).values())
        careful = qre.Branch(GAMES["kuhn"], traits, 0.03)
        for precision in (5.0, 100.0):
            if (wanted := careful.policy_at(precision)) is not None:
                found = qre.qre(GAMES["kuhn"], traits, precision)
                assert np.exp(found) == pytest.approx(np.exp(wanted), abs=1e-6), traits


def test_a_policy_does_not_depend_on_what_was_asked_before():
    fresh, used = (qre.Branch(GAMES["kuhn"], tuple(drawn(1).values()), 0.3) for _ in range(2))
    for precision in (1.0, 60.0):
        used.policy_at(precision)
    assert np.array_equal(fresh.policy_at(7.0), used.policy_at(7.0))


def test_a_solver_that_fails_names_the_traits(monkeypatch):
    monkeypatch.setattr(qre.Branch, "policy_at", lambda *_: None)
    with pytest.raises(InputError, match=r"not converge in kuhn.*cursedness=0\.123.*precision=7"):
        solve("kuhn", "rule=qre,precision=7,cursedness=0.123")


@pytest.mark.parametrize("bluff", [0.4, -0.4])
def test_the_bluff_is_applied_last(bluff):
    plain, found = (policy("kuhn", {"rule": "qre", "bluff": b}) for b in (0, bluff))
    bet = plain["J", "bet"]
    assert found["J", "bet"] == pytest.approx(bet + bluff * (1 - bet if bluff > 0 else bet))
    assert all(found[key] == pytest.approx(plain[key]) for key in plain if key[0].endswith("bet"))


@pytest.mark.parametrize("seed", range(8))
def test_utility_follows_its_formula_with_the_biases(seed):
    traits = drawn(seed, 0.7)
    table = explain(
        {"rule": "utility", "precision": 2, **traits},
        "AsTd",
        "Ah8h2c",
        pot=20,
        to_call=4,
        pressure=1.25,
    )
    worths = []
    for row in table.itertuples():
        x = row.amount * (row.action == "raise")
        q = row.strength ** (1 + (1 - traits["cursedness"]) * (0.25 + x / 24))
        p = q / (q + (1 - q) * math.exp(-4 * traits["confidence"]))
        lottery = {(20 + x) / 24: p, -(4 + x) / 24: 1 - p} if row.action != "fold" else {0: 1}
        tastes = traits["risk_appetite"], traits["loss_aversion"], traits["probability_weighting"]
        worths.append(math.exp(2 * sure_amount(lottery, *tastes)))
    assert table["probability"].to_numpy() == pytest.approx(np.divide(worths, sum(worths)))


def test_utility_plays_its_biases():
    keys = {"game": "leduc", "workers": 1}
    player = "rule=utility,cursedness=0.8,loss_aversion=2"
    exact, plain = (match(p, "nash", exact=True, **keys).iloc[0] for p in (player, "rule=utility"))
    played = match(player, "nash", **keys).iloc[0]
    error = 4 * played["tendency_se"]
    assert abs(played["tendency"] - exact["tendency"]) < error
    assert abs(played["tendency"] - plain["tendency"]) > error


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rule": "qre"}, "needs a game small enough.*utility"),
        ({"rule": "level-k", "population": {"size": 4}}, "needs a game small enough.*utility"),
        ({"game": "kuhn", "players": ["rule=qre,risk_after_loss=1", "nash"]}, "has no moods"),
        ({"game": "kuhn", "rule": "qre", "population": {"risk_after_win": 1}}, "has no moods"),
        ({"game": "kuhn", "rule": "qre", "grid": {"depth": [1, 2]}}, "depth"),
    ],
)
def test_what_cannot_be_played_is_refused_at_once(keys, message):
    with pytest.raises(InputError, match=message):
        Experiment(**keys)


def test_a_bias_has_a_column_and_mutates_only_if_it_is_named(here):
    keys = {"game": "kuhn", "rule": "qre", "exact": True, "pairing": "random", "rounds": 6}
    keys |= {"population": {"size": 12, "cursedness": {"high": 0.5}}, "evolution": {}}
    players = run(Experiment(**keys), "r", workers=1).players
    assert "loss_aversion" not in players
    children = players[players["born"] > 0]
    assert children["cursedness"].nunique() == len(children) > 5
    model = PokerModel(**keys, rng=1)
    for _ in range(5):
        model.step()
    for agent in model.agents:  # Each carries the policy of its own traits.
        alone = model.settings.reader.read(agent.traits)
        assert np.array_equal(agent.player.data, alone.data)
    assert len({agent.player.data.tobytes() for agent in model.agents}) > 5


def test_set_traits_changes_the_policy():
    players = [{"name": "a", "loss_aversion": 1}, "nash"]
    model = PokerModel(game="kuhn", rule="qre", exact=True, players=players, rng=1)
    agent = next(iter(model.agents))
    agent.set_traits(loss_aversion=3)
    model.step()
    wanted = match("rule=qre,loss_aversion=3", "nash", game="kuhn", exact=True)["profit"][0]
    assert agent.profit == pytest.approx(wanted)


def test_optimise_finds_the_best_cursedness():
    keys = {"game": "kuhn", "exact": True}
    row = analysis.optimise("cursedness", "nash", start="rule=qre,precision=30", **keys).iloc[0]
    profits = [
        match({"rule": "qre", "precision": 30, "cursedness": x}, "nash", game="kuhn", exact=True)
        for x in np.linspace(0, 1, 11)
    ]
    assert row["profit"] >= max(table["profit"][0] for table in profits) - 1e-6


def test_a_roster_takes_the_biases(here):
    (here / "r.csv").write_text("name,rule,Loss aversion,depth\na,qre,2.25,\nb,level-k,,2\n")
    a, b = Experiment(game="kuhn", roster="r.csv").initial_population.listed
    assert (a.value("loss_aversion"), b.value("loss_aversion"), b.value("depth")) == (2.25, 1, 2)


def test_the_figure_runs_from_even_chances_to_equilibrium(blufflab, here):
    table = solve("vajda", "rule=qre", over="precision")
    ax = figures.policy(table[table["state"] == "low"])
    precision, chance = ax.lines[0].get_data()
    assert (precision[0], chance[0], precision[-1]) == (0, 0.5, 100)
    assert chance[-1] == pytest.approx(1 / 3, abs=0.005)
    blufflab("solve leduc --player rule=level-k --over depth --figure depth.png")
    assert (here / "depth.png").stat().st_size > 10_000
    assert "rule 'qre'" in blufflab.error("solve kuhn --player rule=qre --over depth")
