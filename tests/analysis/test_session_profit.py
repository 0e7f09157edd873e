"""With carried stacks, who wins most is not who wins most a hand. And what a learner comes to."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from stored import covered

from blufflab.analysis import (
    compare,
    effects,
    figures,
    invade,
    optimise,
    payoffs,
    profit_by_hand,
    rank,
)
from blufflab.analysis.metagame.alpha_rank import alpha_ranks
from blufflab.analysis.metagame.invasion import Selection
from blufflab.model import PokerModel, match
from blufflab.model.queries.match import Match
from blufflab.runs import Experiment, run

FIELD = [
    "ideal",
    "raiser",
    "caller",
    "folder",
    "name=timid,confidence=-0.2",
    "name=bold,confidence=0.2",
]
CARRIED = {"carry_stacks": True, "players": FIELD, "benchmarks": []}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run(Experiment(rounds=2, hands=20_000, **CARRIED), tmp_path_factory.mktemp("carried"))


def won(results):
    last = results.rounds[results.rounds["round"] == results.rounds["round"].max()]
    return last.set_index("name")["bankroll"] - 1000


def test_the_biggest_winner_comes_first(results):
    ranking = rank(results)
    assert ranking["name"].tolist() == won(results).sort_values(ascending=False).index.tolist()
    assert ranking["name"].tolist()[:3] == ["timid", "ideal", "bold"]
    assert rank(results, by="profit")["name"].tolist()[:3] == ["bold", "ideal", "timid"]
    sessions = 5 * 2 * 20_000 / 500
    assert ranking["session_profit"].tolist() == pytest.approx(
        won(results)[ranking["name"]] / sessions
    )
    assert "profit" not in ranking.attrs["show"]
    assert "a session" in figures.ranking(ranking).get_xlabel()
    assert "a session" in figures.profit_against_trait(ranking).get_ylabel()


def test_comparisons_and_effects_follow(results):
    difference = compare(results, "timid", "bold").iloc[0]
    assert difference.measure == "session_profit"
    assert difference.difference == pytest.approx(
        (won(results)["timid"] - won(results)["bold"]) / 400
    )
    slope = effects(results, kind="slope").iloc[0]
    assert slope.outcome == "session_profit"
    assert slope.effect == pytest.approx(-difference.difference / 0.4)


@pytest.mark.parametrize(
    "keys",
    [
        {"hands": 2300, "session": 10, "replicates": 2},
        {"hands": 75, "session": 20, "duplicate": False},
        {"hands": 90, "session": 20, "pairing": "random"},
    ],
)
def test_a_pairing_s_sessions_are_counted_as_the_engine_counts_them(here, keys):
    pair = {"players": ["bluff=0.5", "caller"], "stack": 5, "rounds": 7}
    results = run(Experiment(**CARRIED | pair | keys), workers=1)
    ranking = rank(results).set_index("name")
    for row in payoffs(results).itertuples():
        assert row.session_profit == pytest.approx(ranking.loc[row.player, "session_profit"])


def test_alpha_rank_counts_each_hand_scheduled(results):
    ranking = rank(results, by="alpha_rank").sort_values("id")
    square = payoffs(results).pivot(index="player", columns="opponent", values="session_profit")
    square = square.loc[ranking["name"], ranking["name"]].fillna(0).to_numpy()
    assert ranking["alpha_rank"].tolist() == pytest.approx(alpha_ranks(square / 500, Selection()))


def test_each_member_of_a_type_counts_alike_however_long_it_lasts(here):
    players = [{"play": name, "type": "fixed"} for name in ("raiser", "folder")]
    results = run(Experiment(**CARRIED | {"players": [*players, "ideal"]}, rounds=1))
    members = rank(results).groupby("type")["session_profit"].mean()
    types = rank(results, group="type").set_index("type")["session_profit"]
    assert types.to_dict() == pytest.approx(members.to_dict())


def test_fitness_is_what_was_won_however_quickly():
    model = PokerModel(**CARRIED, hands=4000, rng=1)
    model.step()
    for agent in model.agents:
        assert agent.profit == pytest.approx((agent.bankroll - 1000) / (5 * 4000))


def test_winning_the_same_stacks_sooner_is_no_advantage_in_an_invasion():
    """Both take all that `folder` has, but `raiser` needs fewer hands than `caller`."""
    keys = {"carry_stacks": True, "stack": 5, "hands": 20_000}
    quick, slow = (invade(name, "folder", **keys).iloc[0] for name in ("raiser", "caller"))
    assert quick.profit > 2 * slow.profit
    assert quick.session_profit == slow.session_profit == 5
    d = 5 / 500 * 100 / 99
    assert quick.fixation == slow.fixation == pytest.approx(math.expm1(-d) / math.expm1(-100 * d))
    assert math.isnan(quick.fixation_low)  # The next session need not end as all of these did.


def test_optimise_seeks_the_most_a_session():
    keys = {"carry_stacks": True, "stack": 20, "session": 200, "hands": 40_000}
    best = optimise("confidence", "caller", **keys).iloc[0]
    greedy = match("confidence=0.3", "caller", **keys).iloc[0]
    assert greedy.profit > best.profit
    assert best.session_profit > greedy.session_profit_high


def test_both_measures_are_those_of_the_transcribed_hands():
    contest = Match("learner", "bluff=0.3", hands=4000, session=20, carry_stacks=True, stack=60)
    hands = pd.DataFrame(
        {"session": hand.session[0], "place": hand.session[1]}
        | {"won": hand.payoff * (1 - 2 * hand.players[0]) / 2}
        for hand in contest.hands()
    )
    table = contest.results()
    found, sessions = table.iloc[0], hands.groupby("session")["won"].sum()
    assert found.session_profit == pytest.approx(sessions.mean())
    blocks = sessions.groupby(sessions.index // 2).mean()
    assert found.session_profit_low == pytest.approx(
        stats.ttest_1samp(blocks, 0).confidence_interval().low
    )
    assert found.profit_last_tenth == pytest.approx(hands.query("place >= 18")["won"].mean())
    assert table.attrs["show"][:3] == ["session_profit", "profit", "profit_last_tenth"]


@pytest.mark.study
@pytest.mark.parametrize(
    ("measure", "keys"),
    [
        ("session_profit", {"carry_stacks": True, "stack": 10}),
        ("profit_last_tenth", {"game": "kuhn"}),
    ],
)
@pytest.mark.parametrize("opponent", ["confidence=0.2,bluff=0.3", "learner"])
def test_intervals_cover_and_find_nothing_between_equals(measure, keys, opponent):
    keys = keys | {"session": 50, "duplicate": opponent != "learner", "workers": 1}
    truth = match("learner", opponent, hands=3_000_000, seed=0, **keys)[measure][0]
    runs = pd.concat(match("learner", opponent, hands=5000, seed=n, **keys) for n in range(1, 201))
    misses = 200 - sum(covered(runs, measure, 0 if opponent == "learner" else truth))
    assert stats.binomtest(misses, 200, 0.05).pvalue > 0.005


def test_a_ranking_shows_the_last_tenth_where_someone_learns(here):
    keys = {"game": "kuhn", "rounds": 1, "hands": 4000, "session": 100}
    results = run(Experiment(grid={"bluff": [0, 0.5]}, benchmarks=["ideal", "learner"], **keys))
    ranking = rank(results, against="learner").sort_values("id")
    assert "profit_last_tenth" in ranking.attrs["show"]
    last = profit_by_hand(results, "learner").query("last_hand == 100")
    for end in ("", "_low"):
        assert np.allclose(ranking[f"profit_last_tenth{end}"], last[f"profit{end}"])
    assert "profit_last_tenth" not in rank(results, against="ideal").attrs["show"]
    assert (
        "profit_last_tenth"
        in rank(run(Experiment(players=["learner", "ideal"], **keys))).attrs["show"]
    )
    for table in (
        invade("learner", "ideal", game="kuhn", hands=4000),
        match("ideal", "learner", hands=4000),
    ):
        assert "profit_last_tenth" in table.attrs["show"]
    assert "profit_last_tenth" not in match("risk_after_loss=1", hands=4000).attrs["show"]
