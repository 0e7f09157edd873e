"""The hold'em solver, exploitability bounds and the `equilibrium` rule, against outside values."""

import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from blufflab.agents import CALL, InputError, offer
from blufflab.analysis import figures, rank, write_report
from blufflab.app import PokerVectorEnv
from blufflab.model import PokerModel, explain, match, solve
from blufflab.model.games import GAMES
from blufflab.model.queries.match import Match
from blufflab.model.solvers import strategies
from blufflab.model.solvers.bands import Chances, holdem_bands
from blufflab.model.solvers.betting_tree import betting_tree, menu_of
from blufflab.model.solvers.cfr import best_value, cfr_plus
from blufflab.runs import Experiment, run


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of strategies."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    strategies.packed_strategy.cache_clear()
    yield tmp_path / "cache/strategies"
    strategies.packed_strategy.cache_clear()


def small_chances(game):
    """A band is a rank on the first street, and a rank with the board's on the second."""
    start, onward = np.zeros(9), np.zeros((4, 9, 9))
    together, showdown = np.zeros((2, 4, 9, 9))
    deals = list(itertools.permutations(range(3 * game.suits), 1 + game.streets))
    for deal in deals:
        mine, theirs, board = [card // game.suits for card in deal] + [None] * (2 - game.streets)
        won = np.sign(mine + 3 * (mine == board) - theirs - 3 * (theirs == board))
        start[mine] = 1
        places = [(0, theirs, mine)]
        if board is not None:
            onward[0, mine, mine + 3 * board] = 1
            places.append((1, theirs + 3 * board, mine + 3 * board))
        for place in places:
            together[place] += 1 / len(deals)
            showdown[place] += won / len(deals)
    parts = start, onward, onward.transpose(0, 2, 1), showdown, together
    return Chances(*(np.ascontiguousarray(part, np.float32) for part in parts))


@pytest.mark.parametrize("game", ["kuhn", "leduc"])
def test_the_same_cfr_reaches_the_exact_value_of_a_small_game(game):
    nodes, chances = betting_tree(GAMES[game], menu_of([], []), 200), small_chances(GAMES[game])
    policy = cfr_plus(nodes, chances, range(1, 3000))
    most, least = (best_value(nodes, chances, policy, seat) for seat in range(2))
    assert [most, -least] == pytest.approx([solve(game)["value"][0]] * 2, abs=2e-4)


def test_the_shortcut_for_independent_bands_gives_what_the_matrices_give():
    chances = holdem_bands(72).chances
    nodes = betting_tree(GAMES["holdem"].with_stack(4), menu_of([(1,)], [(0.5,)]), 9999)
    policy, spelt_out = cfr_plus(nodes, chances, range(1, 9)), np.ones_like(chances.showdown)
    values = [
        best_value(nodes, c, policy, 0) for c in (chances, chances._replace(together=spelt_out))
    ]
    assert values[0] == pytest.approx(values[1], abs=1e-5)


def bound(game, player, **keys):
    table = solve(game, player, **keys)
    assert table["leak"].sum() == pytest.approx(table["exploitability_bound"][0])
    assert "lower bound" in table.attrs["title"]
    return (
        table.filter(like="exploitability_bound").iloc[0].set_axis(["value", "se", "low", "high"])
    )


@pytest.mark.study
@pytest.mark.parametrize(("player", "exact"), [("caller", 1.16348), ("raiser", 3.69769)])
def test_limit_bounds_are_just_below_the_exact_values_of_johanson_and_others(player, exact):
    found = bound("holdem-limit", player)
    assert 0.96 * exact < found.value and found.low < exact


@pytest.mark.parametrize("game", ["holdem-limit", "holdem", "holdem-capped"])
def test_a_folder_loses_its_blinds(game, few_deals):
    few_deals(1000)
    assert bound(game, "folder").tolist() == [0.75, 0, 0.75, 0.75]


@pytest.mark.study
def test_no_limit_bounds():
    assert bound("holdem", "caller", stack=200).low > 49  # Local best response (Lisý and Bowling)
    assert bound("holdem", "raiser").low > 15
    ideal, solver = bound("holdem", "ideal"), bound("holdem", "solver")
    assert ideal.low > 5 and 1.25 < solver.value < ideal.low / 3
    assert max(ideal.high - ideal.value, solver.high - solver.value) < 0.15


@pytest.mark.study
def test_the_limit_solver_loses_to_an_exploiter_that_sees_the_board():
    found = bound("holdem-limit", "solver")
    assert found.value > 0.2 and found.high - found.value < 0.04


@pytest.mark.study
def test_a_bounds_interval_covers_what_its_exploiter_wins_in_the_long_run():
    from blufflab.model.engine.lineup import Lineup
    from blufflab.model.solvers.bound import NEVER, played
    from blufflab.model.solvers.exploiter import exploiter_of

    contest = Match("caller", "caller", stack=3, hands=12_000_000, seed=99)
    game, caller = contest.settings.played_game, contest.players[1]
    contest.players[0] = exploiter_of(game, caller)
    truth = contest.results()["profit"].item()
    lineup = Lineup(game, contest.players)
    found = [list(played(lineup, NEVER, seed, 100_000).total.values()) for seed in range(20)]
    _, _, low, high = np.transpose(found)
    assert ((low < truth) & (truth < high)).sum() >= 17  # 19 ± 1


def betting(pots):
    def bettor(view, traits, actions):
        offer(actions, max(pots * (view.pot + view.to_call), 1), 1.0)

    return {"name": f"{pots} pots", "rule": bettor}


@pytest.mark.parametrize("rule", ["truncnorm", "utility"])
def test_the_solver_beats_every_default_player(rule):
    model = PokerModel(rule=rule, benchmarks=["solver"], rng=1)
    model.run_model()
    assert rank(model)["profit_vs_solver_high"].max() < 0


@pytest.mark.parametrize("pots", [0, 5, 1000])
def test_the_solver_beats_tiny_huge_and_all_in_bets(pots):
    table = match("solver", betting(pots), hands=200_000)
    assert table["profit_low"].item() > 0
    assert "approximation" in table.attrs["notes"][0]


def test_ideal_folds_aces_to_an_all_in_and_the_solver_does_not():
    facing = {"hole": "AsAd", "pot": 202, "to_call": 198}
    assert explain("ideal", **facing).set_index("action")["probability"]["fold"] > 0.9
    assert explain("solver", **facing)["action"].tolist() == ["call"]
    assert explain("solver", "7c2d", pot=202, to_call=198)["action"].tolist() == ["fold"]


@pytest.mark.parametrize("game", ["holdem", "holdem-limit"])
def test_explain_makes_up_betting_that_the_solver_can_follow(game):
    river = {"board": "AhKhQh3c2d", "game": game, "pot": 20, "to_call": 4}
    nuts, nothing = (explain("solver", hole, **river) for hole in ("JhTh", "5c6d"))
    assert set(nuts["action"]) == {"raise"}
    assert nothing.set_index("action")["probability"]["fold"] > 0.5
    assert "raise 4." in nuts.attrs["notes"][0]
    opening = solve(game)
    assert opening.groupby("state")["probability"].sum().tolist() == pytest.approx([1] * 10)


@pytest.mark.parametrize("game", [name for name in GAMES if name != "holdem-capped"])
def test_without_traits_the_equilibrium_rule_is_the_solver(game):
    keys = {"game": game, "hands": 4000, "opponent": "bluff=0.3,confidence=0.2"}
    rule, named = (
        match(player, **keys).drop(columns="player") for player in ("rule=equilibrium", "solver")
    )
    pd.testing.assert_frame_equal(rule, named)


@pytest.mark.parametrize("noise", [0, 0.7])
def test_the_equilibrium_rule_follows_its_formula_in_kuhn(noise):
    traits = {"confidence": 0.1, "risk_appetite": -0.9, "bluff": 0.3, "noise": noise}
    table = solve("kuhn", traits | {"rule": "equilibrium"}).set_index(["state", "action"])
    rng = np.random.default_rng(1)
    for (state, action), row in table.iterrows():
        stakes = 2 if state.endswith("bet") else 1
        u = ("JQK".index(state[0]) + rng.random(200_000)) / 3
        seems = expit(logit(u) + 0.4 - 0.9 * np.log(stakes) + noise * rng.logistic(size=len(u)))
        nash = np.array([table["probability"][card + state[1:], action] for card in "JQK"])
        chance = nash[(3 * seems).astype(int)].mean()
        if state[0] == "J" and stakes == 1:
            chance = 0.7 * chance + (0.3 if action == "bet" else 0)
        assert row["player_probability"] == pytest.approx(chance, abs=0.005)


def test_the_nuts_stay_the_nuts_under_any_bias():
    for risk in (-3, -2.2, -1.3):
        player = {"rule": "equilibrium", "confidence": -0.3, "risk_appetite": risk, "noise": 0.7}
        table = explain(player, "AsKs", "QsJsTs", pot=20, to_call=4)
        assert table["probability"].sum() == pytest.approx(1)


def test_noise_in_holdem_is_a_mixture_of_confidences():
    def chances(traits):
        table = explain(f"rule=equilibrium,{traits}", "9s8s", "Kh9d2c", pot=12, to_call=4)
        return table.groupby("action")["probability"].sum()

    shifts = 0.5 * logit((np.arange(200) + 0.5) / 200)
    mixture = pd.concat([chances(f"confidence={shift / 4}") for shift in shifts], axis=1)
    assert chances("noise=0.5").to_dict() == pytest.approx(
        mixture.fillna(0).mean(axis=1).to_dict(), abs=0.02
    )


STEPS = {"confidence": 0.2, "risk_appetite": 0.6, "bluff": 0.5}


@pytest.mark.study
@pytest.mark.parametrize("trait", STEPS)
def test_exploitability_grows_in_both_directions(trait):
    unbiased = bound("holdem-limit", "solver")
    for sign in (-1, 1):
        players = [f"rule=equilibrium,{trait}={sign * k * STEPS[trait]}" for k in range(3)]
        exact = [solve("leduc", player)["exploitability"][0] for player in players]
        assert exact[0] == 0 < exact[1] < exact[2]
        some, more = (bound("holdem-limit", player) for player in players[1:])
        assert unbiased.high < some.low and some.high < more.low


def test_a_strategy_is_solved_once_and_again_if_it_is_damaged(cache, caplog):
    def played():
        strategies.packed_strategy.cache_clear(), caplog.clear()
        return match("solver", stack=5, hands=2000)["profit"].item(), caplog.text

    profit, said = played()
    assert "Solving holdem-5" in said and played() == (profit, "")
    (file,) = cache.iterdir()
    data = file.read_bytes()
    for damaged in (data[:-9], data[:999] + bytes([data[999] ^ 1]) + data[1000:], b""):
        file.write_bytes(damaged)
        again, said = played()
        assert (again, file.read_bytes()) == (profit, data) and "is damaged" in said


def test_a_deep_game_gets_a_coarser_tree_and_a_note(cache, caplog):
    table = match("solver", "rule=equilibrium,confidence=0.3", game="holdem-capped")
    assert table["profit_low"].item() > 0
    assert "fewer sizes of bet" in caplog.text
    deepest = GAMES["holdem"].with_stack(10_000)
    assert betting_tree(deepest, menu_of(*strategies.MENUS[-1]), strategies.MAX_NODES) is not None


def test_the_shipped_strategies_are_small_and_what_the_generator_makes():
    assert sum(file.stat().st_size for file in strategies.SHIPPED.iterdir()) < 3e6
    limit = GAMES["holdem-limit"]
    shipped, made = strategies.unpacked(strategies.packed_strategy(limit)), strategies.solved(limit)
    assert np.mean(shipped == made) > 0.99


def test_workers_play_the_parents_strategy_and_the_manifest_names_it(here, cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "theirs"))
    monkeypatch.setattr(strategies, "ITERATIONS", 2)  # No worker would make this one.
    keys = {"players": ["ideal", "rule=equilibrium"], "stack": 6, "rounds": 1, "hands": 500}
    experiment = Experiment(**keys, benchmarks=["solver"], replicates=2)
    one, two = run(experiment, "one", workers=1), run(experiment, "two", workers=2)
    assert one.scores.equals(two.scores) and not (here / "theirs").exists()
    assert list(one.manifest["strategies"]) == ["holdem-6"]
    manifest = one.manifest | {"strategies": {"holdem-6": "0"}}
    (here / "one/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="another strategy"):
        run(experiment, "one")


def test_the_default_tournament_adds_the_solver_and_changes_nothing_else(blufflab):
    text = blufflab("run --set rounds=1 --out with")
    assert "solver" in text and max(map(len, text.splitlines())) <= 100
    assert "approximation" in blufflab.err
    before = rank(run(Experiment(rounds=1)))
    pd.testing.assert_frame_equal(rank("with")[list(before)], before)


@pytest.mark.parametrize("game", ["holdem-limit", "kuhn"])
def test_bounds_are_stored_ranked_and_drawn(here, game, few_deals):
    few_deals(10_000)
    keys = {"rule": "equilibrium", "grid": {"confidence": [-0.6, 0, 0.3]}, "benchmarks": ["solver"]}
    experiment = Experiment(**keys, game=game, exploitability=True, rounds=1, replicates=2)
    results = run(experiment, workers=1)
    table = rank(results, by="exploitability_bound")
    assert table[["confidence", "rank_low", "rank_high"]].values.tolist() == [
        [0, 1, 1],
        [0.3, 2, 2],
        [-0.6, 3, 3],
    ]
    alone = solve(game, "rule=equilibrium,confidence=0.3").filter(like="exploitability").iloc[0, 0]
    assert table["exploitability_bound"].iloc[1] == pytest.approx(alone)
    assert ("lower bound" in " ".join(table.attrs["notes"])) == (game != "kuhn")
    assert len(figures.price_of_bias(table).get_legend().get_texts()) == 2
    if game != "kuhn":
        assert "figures/price-confidence.pdf" in write_report(results).read_text()


def test_the_solver_as_an_opponent_in_an_environment():
    envs = pickle.loads(pickle.dumps(PokerVectorEnv("holdem", "solver", num_envs=2000)))
    envs.reset(seed=1)
    won, hands = np.zeros((2, 2000))
    while hands.min() < 10:
        _, reward, ended, _, _ = envs.step(np.ones(2000, int))
        won, hands = won + reward * (hands < 10), hands + ended
    expected = match("caller", "solver").iloc[0]
    error = np.hypot(won.std() / 10 / 2000**0.5, expected.profit_se)
    assert abs(won.mean() / 10 - expected.profit) < 4 * error < -expected.profit


def test_a_users_rule_has_a_bound_and_its_fault_a_message(few_deals):
    few_deals(5000)

    def station(view, traits, actions):
        offer(actions, CALL, 1.0 if view.street < traits.bluff + 3.5 - traits.confidence else 0.5)

    assert bound("holdem-limit", {"rule": station}).equals(bound("holdem-limit", "caller"))
    with pytest.raises(InputError, match=r"'station' failed.*sum to 0.5.*street 3"):
        solve("holdem", {"rule": station, "confidence": 1})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve holdem --player learner", "has a memory"),
        ("solve holdem --pure", "small enough"),
        ("solve holdem --set session=3", "key of play here: 'session'"),
        ("run tilt --set exploitability=true", "has a mood"),
        ("run evolution --set exploitability=true --set population.size=1001", "limit is 1,000"),
        ("match bluff=-0.1 solver", "from 0 to 1"),
    ],
)
def test_mistakes(blufflab, line, message):
    assert message in blufflab.error(line)
