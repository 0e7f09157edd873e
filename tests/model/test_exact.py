import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as spiel_policy
from scipy.optimize import minimize_scalar

from blufflab.agents import InputError
from blufflab.model import match, pure_payoffs, solve

SMALL = ["vajda", "coin-toss", "kuhn", "leduc"]


def chances(game, player=None, column="probability"):
    return solve(game, player).set_index(["state", "action"])[column]


def as_table(series):
    return {"table": {state: some[state].to_dict() for state, some in series.groupby(level=0)}}


def exact(player, opponent, game):
    return match(player, opponent, game=game, exact=True)["profit"].item()


def random_player(rng, rule):
    traits = rng.uniform([-0.5, -1, 0], [0.5, 1, 0.6])
    return dict(zip(["confidence", "risk_appetite", "bluff"], traits, strict=True), rule=rule)


@pytest.mark.parametrize(
    ("game", "value", "states"),
    [
        ("vajda", 1 / 3, 3),
        ("coin-toss", 1 / 3, 3),
        ("kuhn", -1 / 18, 12),
        ("leduc", -0.0856064, 288),
    ],
)
def test_values_and_that_nash_cannot_be_exploited(game, value, states):
    table = solve(game, "nash")
    assert table["value"][0] == pytest.approx(value, abs=1e-7)
    assert table["state"].nunique() == states
    assert table["exploitability"][0] == 0


@pytest.mark.parametrize("game", ["vajda", "coin-toss"])
def test_a_bluffs_a_third_and_b_calls_two_thirds(game):
    found = chances(game)[[("low", "bet"), ("high", "bet"), ("unseen: bet", "call")]]
    assert found.tolist() == pytest.approx([1 / 3, 1, 2 / 3], abs=1e-12)


def test_nash_is_the_shortest_of_kuhns_equilibria():
    def squared_norm(a):  # Kuhn's one-parameter family, as the first player's realisation plan.
        plan = [a, 1 - a, 1 - a, 3 * a, 1 - 3 * a, 1 - 3 * a, a + 1 / 3, 2 / 3 - a]
        return sum(weight**2 for weight in plan)

    a = minimize_scalar(squared_norm, bounds=(0, 1 / 3), options={"xatol": 1e-10}).x
    found = chances("kuhn")[[("J", "bet"), ("K", "bet"), ("Q: check bet", "call")]]
    assert found.tolist() == pytest.approx([a, 3 * a, a + 1 / 3], abs=1e-7)


def test_pure_plans():
    assert pure_payoffs("vajda")["profit"].tolist() == [0, 0.5, 1, 0]
    toss = pure_payoffs("coin-toss").pivot(index="first", columns="second", values="profit")
    assert {plan: tuple(row) for plan, row in toss[["call", "fold"]].iterrows()} == {
        "low: fold, high: bet": (0.5, 0),
        "low: bet, high: bet": (0, 1),
        "low: bet, high: fold": (-1.5, 0),
        "low: fold, high: fold": (-1, -1),
    }
    with pytest.raises(InputError, match="too many"):
        pure_payoffs("kuhn")


@pytest.mark.parametrize(
    ("game", "expected"),
    [("kuhn", [0.4583333, 0.3333333, 0.3333333]), ("leduc", [2.3736111, 1.4666667, 2.3666667])],
)
def test_exploitability_of_named_players_as_openspiel_gives_it(game, expected):
    found = [solve(game, name)["exploitability"][0] for name in ("random", "caller", "raiser")]
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("player", "expected"),
    [
        ("confidence=0.1,risk_appetite=0.1", [-0.0338133, -0.0108748, 0.0217483]),
        ("confidence=-0.1,risk_appetite=-0.1,bluff=0.25", [0.0718858, -0.0528847, -0.0359362]),
        ("confidence=-0.1,risk_appetite=0.3,bluff=0.2,rule=utility", [None, -0.0538812, 0.1313850]),
    ],
)
def test_reference_profits_against_ideal(player, expected):
    for game, profit in zip(["vajda", "kuhn", "leduc"], expected, strict=True):
        found = match(player, "rule=truncnorm", game=game, exact=True, bluff_calls=True)
        assert profit is None or found["profit"].item() == pytest.approx(profit, abs=1e-6)


def in_our_words(game, state):
    """Return an OpenSpiel state's label here, and our word for each of its actions."""
    history, suits = state.history(), 1 if game == "kuhn" else 2
    parts, facing = [["JQK"[history[state.current_player()] // suits]]], False
    replay = state.get_game().new_initial_state()

    def word(action):
        if game == "kuhn":
            return [["check", "bet"], ["fold", "call"]][facing][action]
        return [["fold", "check", "bet"], ["fold", "call", "raise"]][facing][action]

    for index, action in enumerate(history):
        if not replay.is_chance_node():
            parts[-1].append(word(action))
            facing = parts[-1][-1] in ("bet", "raise")
        elif index >= 2:
            parts.append(["JQK"[action // suits]])
        replay.apply_action(action)
    label = " / ".join(f"{card}: {' '.join(said)}" if said else card for card, *said in parts)
    return label, {action: word(action) for action in state.legal_actions()}


@pytest.mark.parametrize("game", ["kuhn", "leduc"])
def test_exploitability_agrees_with_openspiel_for_the_same_policy(game):
    theirs, rng = pyspiel.load_game(f"{game}_poker"), np.random.default_rng(1)
    states = spiel_policy.TabularPolicy(theirs).states
    words = {state.information_state_string(): in_our_words(game, state) for state in states}
    for player in ("nash", random_player(rng, "truncnorm"), random_player(rng, "utility")):
        ours = chances(game, player, "player_probability").to_dict()
        policy = {
            key: [(action, ours[label, word]) for action, word in actions.items()]
            for key, (label, actions) in words.items()
        }
        expected = pyspiel.exploitability(theirs, pyspiel.TabularPolicy(policy))
        assert solve(game, player)["exploitability"][0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("game", SMALL)
@pytest.mark.parametrize("rule", ["truncnorm", "utility"])
def test_play_agrees_with_exact_values_and_nobody_beats_nash(game, rule):
    rng = np.random.default_rng(2)
    for opponent in (random_player(rng, rule), random_player(rng, rule), "nash"):
        player = random_player(rng, rule)
        expected = match(player, opponent, game=game, exact=True).iloc[0]
        found = match(player, opponent, game=game, hands=200_000, duplicate=False).iloc[0]
        for measure in ("profit", "profit_sd", "hands_won", "showdowns", "tendency"):
            assert abs(found[measure] - expected[measure]) <= 4 * found[f"{measure}_se"] + 1e-12
            assert expected[f"{measure}_low"] == expected[f"{measure}_high"]
        assert exact(player, "nash", game) <= 1e-12


@pytest.mark.parametrize("game", SMALL)
def test_the_best_response_wins_the_exploitability(game):
    response = as_table(chances(game, "bluff=0.2", "best_response"))
    expected = solve(game, "bluff=0.2")["exploitability"][0]
    assert exact(response, "bluff=0.2", game) == pytest.approx(expected)


def test_a_solution_saved_as_csv_is_a_table_player(blufflab):
    blufflab("solve leduc --to policy.csv")
    saved, nash = (
        blufflab.table(f"match {player} ideal --game leduc --hands 2000")["profit"][0]
        for player in ("table=policy.csv", "nash")
    )
    assert saved == nash


def test_a_table_with_a_column_for_each_action(here):
    (here / "t.csv").write_text("State;Fold;Call;Bet\nLow;2/3;;1/3\nunseen: bet;0,5;50%;\n")
    found = chances("vajda", "table=t.csv", "player_probability")
    assert found.tolist() == pytest.approx([2 / 3, 1 / 3, 1, 0.5, 0.5])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"low": {"bet": 1}}, "misses 1 of the 3 states .* 'unseen: bet'"),
        ({"low": {"bet": 0.5}, "unseen: bet": {"call": 1}}, "'low' sum to 0.5"),
        ({"lo": {"bet": 1}}, "Did you mean 'low'"),
        ({"high": {"fold": 1}}, "Choose from: bet"),
        ({"low": {"bet": 2}}, "from 0 to 1"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(InputError, match=message):
        match({"table": table}, game="vajda")


@pytest.mark.parametrize(
    "line",
    [
        "solve holdem --pure",
        "match nash ideal",
        "match ideal ideal --exact --game holdem-limit",
        "match table=t.csv ideal",
        "run --set exact=true",
        "run --set benchmarks=[nash]",
    ],
)
def test_holdem_is_too_large_and_the_error_says_what_is_possible(blufflab, line):
    assert "vajda, coin-toss, kuhn, leduc" in blufflab.error(line)
