"""Sessions in experiments, analyses, saved hands, the page and the learning environments."""

import copy
import pickle
import tomllib
import warnings

import numpy as np
import pandas as pd
import pokerkit
import pytest
from stored import assert_same_tables

from blufflab.agents import CALL, FOLD, InputError, PokerAgent, offer, with_memory
from blufflab.analysis import compare, effects, figures, fit, profit_by_hand, rank, write_report
from blufflab.app import PokerEnv, PokerVectorEnv
from blufflab.app.browser.draft import Draft
from blufflab.app.browser.hands import hand_of
from blufflab.app.browser.live import Live
from blufflab.model import PokerModel, match
from blufflab.runs import Experiment, read_hands, run, save_hands

PLAYERS = [
    "name=tilt,risk_after_loss=0.6",
    "name=timid,confidence=-0.1,risk_after_win=-0.2",
    "learner",
]
KEYS = {"players": PLAYERS, "rounds": 2, "hands": 2000, "session": 50}


@pytest.mark.parametrize("carry", [False, True])
def test_a_tournament_is_its_matches_from_both_sides(here, carry):
    results = run(Experiment(**KEYS, carry_stacks=carry))
    assert results.manifest["format_version"] == 3
    keys = {"hands": 4000, "session": 50, "carry_stacks": carry}
    measures = ["profit", "profit_se", "sessions_won", "sessions_won_se", "session_hands"]
    table = rank(results, against="ideal").sort_values("id")
    alone = pd.concat(match(player, "ideal", **keys) for player in PLAYERS)
    assert table[measures].to_numpy() == pytest.approx(alone[measures].to_numpy(), nan_ok=True)
    within = [
        [match(a, b, **keys)["sessions_won"].item() for b in PLAYERS if b != a] for a in PLAYERS
    ]
    by_sessions = rank(results, by="sessions_won")
    assert by_sessions["sessions_won"].tolist() == pytest.approx(sorted(np.mean(within, 1))[::-1])
    assert ("session_hands" in rank(results).attrs["show"]) == carry


def test_workers_change_nothing(here):
    experiment = Experiment(**KEYS | {"hands": 40_000}, sweep={"carry_stacks": [False, True]})
    assert_same_tables(run(experiment, "one", workers=1), run(experiment, "two", workers=2).folder)
    threads = [match("learner", workers=workers) for workers in (1, 3)]
    assert threads[0].equals(threads[1])


def test_an_unused_feature_leaves_no_trace(here):
    plain = Experiment(rounds=1, hands=20)
    assert (
        Experiment(rounds=1, hands=20, session=500, carry_stacks=False).identity == plain.identity
    )
    results = run(plain)
    assert not (results.folder / "sessions").exists() and results.sessions.empty
    assert not rank(results).filter(regex="session|after|swing").columns.size
    in_sight = [control.key for control in Draft(plain).controls if not control.group]
    assert in_sight and not [key for key in in_sight if "session" in key or "after" in key]
    with pytest.raises(InputError, match="needs sessions"):
        rank(results, by="sessions_won")
    with pytest.raises(InputError, match="have no sessions"):
        profit_by_hand(results)


def test_mood_traits_come_from_every_source_and_only_those_named_mutate(here):
    (here / "r.csv").write_text("Name;Risk after loss;half-life\nr;0,5;30\n")
    keys = {"roster": "r.csv", "players": ["caller"], "grid": {"risk_after_win": [0, -1]}}
    drawn = {"size": 2, "confidence_after_win": {"low": 0.1, "high": 0.2}}
    results = run(Experiment(**keys, population=drawn, evolution={}, rounds=6, hands=20))
    named = ["confidence_after_win", "risk_after_win", "risk_after_loss", "half_life"]
    assert results.manifest["traits"][3:] == named
    first = results.players.query("born == 0")[named].to_numpy()
    assert first[[0, 2, 3, 6]].tolist() == [
        [0, 0, 0.5, 30],
        [0, 0, 0, 12],
        [0, -1, 0, 12],
        [0, 0, 0, 12],
    ]
    assert np.isnan(first[1]).all() and (first[4:6, 0] > 0.1).all()
    later = results.players.query("born > 0 and rule == 'truncnorm'")
    assert (later[named].nunique() == len(later)).all()


def test_a_mood_may_grow_from_nothing_or_be_set_by_an_agent(here):
    keys = {"size": 4, "rounds": 3, "hands": 100, "rng": 1}
    model = PokerModel(**keys, population={"risk_after_loss": 0}, update="imitation")
    model.run_model()
    assert set(rank(model)["session_hands"]) == {50}
    with pytest.raises(InputError, match="Name it in the experiment"):
        PokerModel(**keys).in_order()[0].set_traits(risk_after_loss=1)
    model = PokerModel(**keys, game="kuhn", exact=True)
    PokerAgent(model, "learner")
    with pytest.raises(InputError, match="no exact value"):
        model.step()


@pytest.mark.study
def test_a_sweep_from_no_mood_has_intervals_and_finds_nothing_where_nothing_acts(here):
    # With a vast swing the mood is idle, so the cells differ only in how they are played.
    players = ["name=a,confidence=-0.1,swing=1e6,risk_after_loss=0", "ideal"]
    sweep = {"players.0.risk_after_loss": [0, 0.1], "seed": list(range(60))}
    players[0] = dict(part.split("=") for part in players[0].split(","))
    results = run(Experiment(players=players, rounds=1, hands=6000, session=100, sweep=sweep))
    found = pd.concat(compare(results, k, 60 + k, against="ideal") for k in range(60))
    found = found.query("name == 'a'")
    assert found["difference_se"].gt(0).all()
    assert (found["difference_low"] * found["difference_high"] > 0).sum() <= 8  # 3 ± 1.7 by chance


def test_effects_of_a_mood_and_profit_through_a_session(here):
    experiment = Experiment(
        grid={"risk_after_loss": [0, 0.3, 0.6]}, rounds=1, hands=400_000, session=20
    )
    results = run(experiment)
    slope = effects(results, "ideal").query("outcome == 'profit' and kind == 'slope'").iloc[0]
    assert (slope["term"], slope["effect_high"] < 0) == ("risk_after_loss", True)
    table = profit_by_hand(results, "ideal")
    steady, tilted = table.query("id == 0"), table.query("id == 2")
    assert tilted[["first_hand", "last_hand"]].values.tolist() == [
        [k, k + 1] for k in range(1, 20, 2)
    ]
    assert (steady["profit"] == 0).all()
    assert tilted["profit_low"].iloc[0] > tilted["profit_high"].iloc[-1]
    assert tilted["profit"].mean() == pytest.approx(rank(results)["profit_vs_ideal"].min())
    assert len(figures.profit_by_hand(table).get_legend().get_texts()) == 3


@pytest.mark.study
def test_intervals_through_a_session_cover(here):
    keys = {"players": ["risk_after_loss=0.5", "confidence=-0.1"], "benchmarks": [], "session": 10}

    def table(seed, hands):
        model = PokerModel(**keys, game="kuhn", rounds=1, hands=hands, rng=seed)
        model.step()
        return profit_by_hand(model).query("id == 0")

    truth = table(999, 4_000_000)["profit"]
    found = [table(seed, 20_000) for seed in range(20)]
    covered = [(t["profit_low"] <= truth) & (truth <= t["profit_high"]) for t in found]
    assert 0.91 <= np.mean(covered) <= 0.99


def test_the_report_describes_sessions(here):
    results = run(Experiment(**KEYS, carry_stacks=True, benchmarks=[]))
    assert "Profit in each tenth of a session" in write_report(results).read_text()
    methods = (results.folder / "report/methods.txt").read_text()
    for said in (
        "sessions of 50",
        "then carried",
        "was broke",
        "half-life in hands: 12",
        "learner",
    ):
        assert said in methods
    assert "in every hand" not in methods


def test_what_needs_a_fixed_policy_is_refused(here):
    results = run(Experiment(**KEYS, game="kuhn"))
    assert results.players["exploitability"].isna().tolist() == [True, True, True, False, False]
    with pytest.raises(InputError, match="no mood or memory"):
        rank(results, by="exploitability")
    with pytest.raises(InputError, match="has a memory"):
        fit(pd.DataFrame(), rule="learner")


def test_saved_hands_follow_stacks_and_moods_and_pokerkit_agrees(blufflab, here):
    keys = "--hands 3000 --set stack=10 --set session=30 --set carry_stacks=true"
    row = blufflab.table(f"match {PLAYERS[0]} ideal {keys} --save h.phhs").iloc[0]
    hands = list(tomllib.loads((here / "h.phhs").read_text()).values())
    assert (
        len(hands)
        == row["hands"]
        == read_hands("h.phhs")["hand"].nunique()
        + sum(
            not any(" cc" in a or " f" in a or " cbr" in a for a in hand["actions"])
            for hand in hands
        )
    )
    standing = {}
    for hand in hands:
        own = hand["players"].index("tilt")
        stack, m = standing.get(hand["_session"], (20, 0))
        assert hand["starting_stacks"][own] == stack
        assert hand["_moods"][own] == pytest.approx(np.tanh(m / 20), abs=1e-6)
        after = hand["finishing_stacks"][own]
        standing[hand["_session"]] = after, m * 2 ** (-1 / 12) + (after - stack) / 2
    assert (
        np.mean([np.sign(stack - 20) + 1 for stack, _ in standing.values()]) / 2
        == row["sessions_won"]
    )
    with (here / "h.phhs").open("rb") as file, warnings.catch_warnings(action="ignore"):
        for history in pokerkit.HandHistory.load_all(file):
            assert list(history)[-1].stacks == history.finishing_stacks
    save_hands("same.phhs", PLAYERS[0], hands=3000, stack=10, session=30, carry_stacks=True)
    assert (here / "same.phhs").read_text() == (here / "h.phhs").read_text()
    assert "Did you mean 'session'" in blufflab.error("match ideal ideal --set sessions=3")


def test_the_hand_viewer_follows_stacks_and_moods():
    drawn = {"size": 2, "risk_after_loss": 0.5}
    experiment = Experiment(population=drawn, hands=200, session=50, carry_stacks=True, stack=5)
    keys = {control.key for control in Draft(experiment).controls}
    assert {"session", "population.risk_after_loss.mean"} <= keys
    (live := Live(experiment)).step()
    first, second, late = (hand_of(live, 0, 2, number) for number in (1, 2, 50))
    assert [seat["stack"] for seat in first["scenes"][0]["seats"]] == [5 - 0.5, 5 - 1]
    assert first["moods"][0] == "mood +0.00, so confidence 0.00 and risk appetite 0.00"
    ended, begun = first["scenes"][-1]["seats"], second["scenes"][0]["seats"][::-1]
    assert [seat["stack"] + seat["bet"] for seat in begun] == [seat["stack"] for seat in ended]
    assert second["session"] == "Hand 2 of session 1"
    assert "mood +0.00" not in second["moods"][1]
    assert (late["number"], late["session"]) == (
        51,
        "Hand 1 of session 2",
    )  # One was broke by then.


def count(hand, traits, memory):
    memory.bets += hand.opponent_bets


@with_memory(count, bets=0)
def patient(view, traits, memory, actions):
    offer(actions, CALL if memory.bets >= 3 else FOLD, 1)


def test_an_environments_opponent_remembers_for_a_session():
    env = PokerEnv("kuhn", [{"rule": patient}, "folder"], session=5, seat=0)
    env.reset(seed=1)
    seen = set()
    for number in range(60):
        if number == 23:
            env = pickle.loads(pickle.dumps(copy.deepcopy(env)))
        _, reward, ended, _, info = env.step(2)
        called = info["opponent"] == 0 and number % 5 >= 3
        assert (ended, info["hand"], abs(reward)) == (True, number % 5, 2 if called else 1)
        seen.add((number // 5, info["opponent"]))
        env.reset()
    assert len(seen) == 12 and {opponent for _, opponent in seen} == {0, 1}


def test_a_caller_wins_the_same_from_a_moody_player_in_an_environment_as_in_a_match():
    opponent, tables = "confidence_after_loss=0.6,risk_after_win=-1,swing=3", 400
    envs = PokerVectorEnv("holdem", opponent, num_envs=tables, session=20)
    envs.reset(seed=1)
    won, hands = np.zeros((2, tables))
    while hands.min() < 40:
        _, reward, ended, _, _ = envs.step(np.ones(tables, int))
        won += reward * (hands < 40)
        hands += ended
    error = won.std() / 40 / tables**0.5
    moody, steady = (match("caller", p, session=20)["profit"].item() for p in (opponent, "ideal"))
    assert abs(won.mean() / 40 - moody) < 4 * error < abs(steady - moody)


def test_sessions_that_nearly_always_cancel_get_no_interval():
    found = [
        match("risk_after_loss=0.3", hands=10_000, seed=seed, carry_stacks=True)
        for seed in range(30)
    ]
    assert not any(table["profit_se"].item() < 0.01 for table in found)
    assert "nearly all came out alike" in " ".join(found[0].attrs["notes"])
    assert match("risk_after_loss=0.3", carry_stacks=True)["profit_se"].item() > 0


def test_a_session_that_does_not_fit_is_noted_and_in_a_sweep_refused(caplog):
    Experiment(players=PLAYERS, session=10_000)
    assert "needs hands = 20,000. With 5,000, sessions last only 2,500" in caplog.text
    with pytest.raises(InputError, match="In the sweep, session = 10,000 needs"):
        Experiment(players=PLAYERS, sweep={"session": [2500, 10_000]})


def test_a_roster_has_mood_columns_only_where_it_has_a_mood(here):
    (here / "old.csv").write_text("bluff,swing,wing,learning rate\n0,high,1,x\n1,3,2,y\n")
    assert Experiment(roster="old.csv").initial_population.traits[3:] == []
    (here / "new.csv").write_text("risk_after_loss;half_life\n0,5;1.500\n0;2\n")
    with pytest.raises(InputError, match="can be read two ways"):
        Experiment(roster="new.csv")
