"""The keys that change a small game."""

import itertools
from fractions import Fraction

import numpy as np
import pyspiel
import pytest
from classes import class_of

from blufflab import analysis
from blufflab.agents.errors import InputError
from blufflab.analysis.report.methods import methods
from blufflab.model import match, pure_payoffs, solve, to_efg
from blufflab.model.settings.play import PlaySettings
from blufflab.model.solvers.tree import tree_of
from blufflab.runs import Experiment, run

CHANGED = [
    ("kuhn", {"ranks": 13}, -0.06410256),
    ("kuhn", {"ranks": 5, "bet": 2}, -0.06666667),
    ("kuhn", {"ranks": 4, "suits": 2, "ante": 2, "bet": 3, "raises": 2}, -0.04747035),
    ("leduc", {"ranks": 4, "bet": 1, "second_bet": 2, "raises": 1}, -0.07665918),
]


@pytest.mark.parametrize(("game", "keys", "value"), CHANGED)
def test_values_agree_with_two_other_linear_programs(game, keys, value):
    table = solve(game, "nash", **keys)
    assert table["value"][0] == pytest.approx(value, abs=1e-8)
    assert table["exploitability"][0] == 0


@pytest.mark.parametrize(("ante", "bet"), [(1, 1), (1, 3), (5, 2), (20, 1000)])
def test_vajda_has_its_closed_form(ante, bet):
    table = solve("vajda", ante=ante, bet=bet).set_index(["state", "action"])
    whole = bet + 2 * ante
    assert table.loc[("low", "bet"), "probability"] == pytest.approx(bet / whole)
    assert table.loc[("unseen: bet", "call"), "probability"] == pytest.approx(2 * ante / whole)
    assert table["value"].iloc[0] == pytest.approx(bet / whole)
    assert pure_payoffs("vajda", ante=ante, bet=bet)["profit"][1] == pytest.approx(bet / ante / 2)


def test_any_game_is_solved():
    rng = np.random.default_rng(0)
    for game in ["kuhn", "leduc"] * 8:
        keys = {"ante": 3, "bet": rng.integers(1, 150), "ranks": rng.integers(3, 5)}
        keys |= {"suits": rng.integers(1, 5), "raises": rng.integers(1, 4)}
        assert solve(game, "nash", **keys)["exploitability"][0] < 1e-8, keys


@pytest.mark.study
def test_the_whole_deck_is_solved():
    assert solve("leduc", "nash", ranks=13, suits=4)["exploitability"][0] < 1e-8


@pytest.mark.parametrize(("game", "keys", "_"), CHANGED)
@pytest.mark.parametrize(
    "player", ["rule=qre,cursedness=0.4,bluff=0.2", "rule=equilibrium,confidence=0.2,noise=0.5"]
)
def test_play_agrees_with_exact_values(game, keys, _, player):
    exact = match(player, "random", game=game, exact=True, **keys).iloc[0]
    played = match(player, "random", game=game, hands=200_000, workers=1, **keys).iloc[0]
    for measure in ("profit", "showdowns", "hands_won"):
        assert abs(played[measure] - exact[measure]) < 4 * played[f"{measure}_se"]


def test_only_the_ratio_of_bet_to_ante_matters():
    found = [match("confidence=0.2", "nash", game="leduc", exact=True, ante=k, bet=2 * k,
                   second_bet=4 * k, rule="equilibrium")["profit"][0] for k in (1, 7)]  # fmt: skip
    assert found[0] == pytest.approx(found[1])
    assert found[0] < 0


def test_cards_end_at_the_king_until_the_ace():
    def cards(ranks):
        return "".join(PlaySettings(game="kuhn", ranks=ranks).played_game.rank_names)

    assert [cards(2), cards(5), cards(12), cards(13)] == [
        "QK",
        "9TJQK",
        "23456789TJQK",
        "23456789TJQKA",
    ]


def test_a_learner_learns_a_game_with_many_states():
    keys = {"game": "leduc", "ranks": 5, "hands": 80_000, "session": 4_000, "workers": 1}
    assert len(solve("leduc", ranks=5)["state"].unique()) > 700
    row = match("learner", "caller", **keys).iloc[0]
    assert row["profit_last_tenth_low"] > 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"game": "leduc", "ranks": 2, "suits": 1}, "2 cards, and a hand needs 3"),
        ({"game": "leduc", "ranks": 13, "raises": 3}, "9,568 information states.*limit is 6,000"),
        ({"game": "kuhn", "bet": 51}, "over 50 antes"),
        ({"game": "kuhn", "ranks": 14}, "13"),
        ({"game": "kuhn", "bet": 1.5}, "bet"),
        ({"game": "kuhn", "second_bet": 2}, "not a key of kuhn.*leduc"),
        ({"ante": 2}, "not a key of holdem"),
        ({"ranks": 4, "sweep": {"game": ["vajda", "holdem"]}}, "not a key of vajda or holdem"),
        ({"game": "vajda", "sweep": {"suits": [1, 2]}}, "not a key of vajda"),
    ],
)
def test_impossible_games_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Experiment(**keys)


@pytest.mark.parametrize(("ranks", "suits", "raises"), [(2, 2, 4), (4, 1, 1), (3, 3, 3)])
def test_the_limit_counts_the_states_that_there_are(monkeypatch, ranks, suits, raises):
    keys = {"game": "leduc", "ranks": ranks, "suits": suits, "raises": raises}
    states = len(tree_of(PlaySettings(**keys).played_game).states)
    monkeypatch.setattr("blufflab.model.games.small.MAX_STATES", states - 1)
    with pytest.raises(InputError, match=f"has {states} information"):
        PlaySettings(**keys)


def test_a_sweep_plays_each_cell_its_own_game(here):
    players = [{"name": "a", "table": {"low": {"bet": 1}, "unseen: bet": {"call": 1}}}, "caller"]
    sweep = {"bet": [1, 4]}
    results = run(Experiment(game="vajda", ante=2, exact=True, players=players, sweep=sweep), "r")
    table = analysis.rank(results, against="nash").query("name == 'a'")
    for bet, exploitable in zip(table["bet"], table["exploitability"], strict=True):
        alone = solve("vajda", {"table": players[0]["table"]}, ante=2, bet=bet)
        assert exploitable == pytest.approx(alone["exploitability"][0])
    assert table["exploitability"].nunique() == 2
    assert table.attrs["title"].endswith("Vajda's game (ante 2)")
    assert "antes of 2 in chips and bets of 1 or 4 in chips" in methods(results)


def test_a_game_that_lacks_a_key_ignores_it():
    cells = Experiment(ranks=4, sweep={"game": ["holdem", "vajda", "kuhn"]}).cells
    assert [cell.settings.played_game.ranks for cell in cells] == [13, 2, 4]


def test_a_sample_gives_whole_bets():
    cells = Experiment(game="kuhn", sampling={"size": 8, "ranges": {"bet": [1, 4]}}).cells
    assert {cell.values["bet"] for cell in cells} == {1, 2, 3, 4}


def test_fit_takes_the_keys():
    keys, player = {"ranks": 5, "bet": 2}, {"rule": "qre", "precision": 3}
    table = class_of({"a": player}, np.random.default_rng(0), 3000, "kuhn", **keys)
    row = analysis.fit(table, "qre", game="kuhn", **keys).iloc[0]
    assert abs(row["precision"] - 3) < 4 * row["precision_se"] < 2
    with pytest.raises(InputError, match="state of kuhn"):
        analysis.fit(table, "qre", game="kuhn")


@pytest.mark.parametrize(("game", "keys"), [("vajda", {"ante": 3}), *(c[:2] for c in CHANGED[2:])])
def test_another_program_reads_the_exported_game(game, keys):
    """OpenSpiel finds our equilibrium unexploitable there, and worth as much."""
    theirs, ours = pyspiel.load_efg_game(to_efg(game, **keys)), solve(game, **keys)
    chances = dict(zip(zip(ours["state"], ours["action"], strict=True), ours["probability"]))  # noqa: B905
    policy, waiting = {}, [theirs.new_initial_state()]
    for state in waiting:
        waiting += [state.child(action) for action in state.legal_actions()]
        if state.is_player_node():
            label = (key := state.information_state_string()).split("-", 3)[3]
            policy[key] = [
                (action, chances[label, state.action_to_string(action)])
                for action in state.legal_actions()
            ]
    policy = pyspiel.TabularPolicy(policy)
    value = pyspiel.expected_returns(waiting[0], [policy, policy], -1, True)[0]
    assert value == pytest.approx(ours["value"][0])
    assert pyspiel.nash_conv(theirs, policy) == pytest.approx(0, abs=1e-8)


def test_the_command_writes_a_game_whose_chances_are_exact(blufflab, here):
    blufflab("solve leduc --set suits=3 --to game.efg")
    words = (here / "game.efg").read_text().splitlines()[3].split()
    chances = itertools.filterfalse(lambda word: "/" not in word, words)
    assert sum(map(Fraction, chances)) == 1
    assert "far too large" in blufflab.error("solve holdem --to game.efg")
    assert "only the game" in blufflab.error("solve kuhn --player nash --to game.efg")
