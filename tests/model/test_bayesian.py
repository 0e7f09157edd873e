"""The Bayesian player."""

import itertools
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

from blufflab import analysis
from blufflab.agents.errors import InputError
from blufflab.model import match, solve
from blufflab.model.queries.match import Match
from blufflab.model.solvers import bayesian_library
from blufflab.runs import Experiment, run

CANDIDATES = ["caller", "raiser", "name=timid,confidence=-0.3", "name=cursed,rule=qre,cursedness=1"]
NAMES = ["caller", "raiser", "timid", "cursed", "solver"]
#: Each way that a hand of Kuhn poker can go, and the stake.
LINES = {"check check": 1, "check bet fold": 1, "check bet call": 2, "bet fold": 1, "bet call": 2}


def chances(player, column="player_probability"):
    table = solve("kuhn", player)
    return dict(zip(zip(table["state"], table["action"], strict=True), table[column], strict=True))


def seen(seat, cards, line):
    return seat, cards[seat], line, "" if line.endswith("fold") else cards[1 - seat]


def enumerated(own, other):
    """Return what one policy wins from another, and the chance of all that it may see."""
    profit, signals = 0.0, defaultdict(float)
    for seat, cards, line in itertools.product(range(2), itertools.permutations("JQK", 2), LINES):
        chance, words = 1 / 12, line.split()
        for k, word in enumerate(words):
            state = cards[k % 2] + (f": {' '.join(words[:k])}" if k else "")
            chance *= (own if k % 2 == seat else other)[state, word]
        higher = int("JQK".index(cards[1]) > "JQK".index(cards[0]))
        winner = len(words) % 2 if words[-1] == "fold" else higher
        profit += chance * LINES[line] * (1 if winner == seat else -1)
        signals[seen(seat, cards, line)] += chance
    return profit, signals


def hands_of(opponent, **keys):
    contest = Match("bayesian", opponent, duplicate=False, **keys)
    return contest._dealer().transcribe(0, chances=True)


@pytest.mark.parametrize("opponent", ["confidence=-0.3", "rule=level-k,depth=2", "caller"])
def test_the_posterior_is_a_plain_enumerations_hand_by_hand(opponent):
    theirs = [chances(player) for player in [*CANDIDATES, "nash"]]
    responses = [*(chances(player, "best_response") for player in CANDIDATES), theirs[-1]]
    found = [[enumerated(own, other) for other in theirs] for own in responses]
    profits = np.array([[profit for profit, _ in row] for row in found])
    profits = np.column_stack([profits, [*[profits.min()] * 4, 0]])
    belief, counts, used = np.array([*[0.9 / 5] * 5, 0.1]), defaultdict(Counter), set()
    for hand in hands_of(opponent, game="kuhn", hands=150, candidates=CANDIDATES):
        seat, cards = hand.players.index(0), ["JQK"[hole[0]] for hole in hand.holes]
        assert hand.beliefs[seat] == pytest.approx(dict(zip([*NAMES, "none of these"], belief)))  # noqa: B905
        assert hand.beliefs[1 - seat] == {}
        expected = (profits @ belief).round(12)
        used.add(response := np.flatnonzero(expected == expected.max())[-1])
        words = []
        for decision in hand.decisions:
            menu = ["fold", "call", None] if decision.seen["to_call"] else [None, "check", "bet"]
            if decision.seen["seat"] == seat:
                state = cards[seat] + (f": {' '.join(words)}" if words else "")
                wanted = [responses[response].get((state, word), 0) for word in menu]
                assert decision.chances == pytest.approx(wanted)
            words.append(menu[min(decision.action, 1) + 1])
        signal, own = seen(seat, cards, " ".join(words)), counts[response]
        each = [0.99 * signals[signal] + 0.01 / len(signals) for _, signals in found[response]]
        belief *= [*each, (own[signal] + 50 * np.mean(each)) / (own.total() + 50)]
        belief /= belief.sum()
        own[signal] += 1
    assert used


@pytest.mark.parametrize(
    "keys", [{"game": "vajda"}, {"game": "coin-toss"}, {"game": "leduc", "ranks": 4, "raises": 1}]
)
def test_it_comes_to_win_all_that_a_candidate_can_lose(keys):
    player = "name=x,rule=equilibrium,confidence=0.3,bluff=0.8"
    most = solve(player=player, **keys)["exploitability"][0]
    keys = keys | {"candidates": ["folder", player], "session": 2000, "workers": 1}
    row = match("bayesian", player, hands=400_000, **keys).iloc[0]
    assert abs(row["profit_last_tenth"] - most) < 4 * row["profit_last_tenth_se"] < most


def test_a_card_that_it_did_not_see_changes_nothing():
    """Opponents who ignore their cards and fold are never seen, so the deal cannot matter."""
    after = defaultdict(set)
    for hand, following in itertools.pairwise(
        hands_of("folder", game="leduc", hands=3000, session=2)
    ):
        if hand.session[1] == 0 and not hand.showdown:
            seat = hand.players.index(0)
            public = [card // 2 for card in hand.holes[seat] + hand.board]
            key = seat, *public, *(decision.action for decision in hand.decisions)
            belief = tuple(following.beliefs[1 - seat].values())
            after[key].add((belief, hand.holes[1 - seat][0] // 2))
    assert all(len({belief for belief, _ in found}) == 1 for found in after.values())
    assert any(len(found) > 1 for found in after.values())


def test_a_users_rule_can_be_a_candidate(here):
    (here / "mine.py").write_text(
        "from blufflab.agents import CALL, FOLD, offer\n"
        "def wary(view, traits, actions):\n"
        "    offer(actions, FOLD if view.strength < 1 else CALL, 1.0)\n"
    )
    player = "name=wary,rule=mine.py:wary"
    *_, last = hands_of(player, game="kuhn", hands=100, candidates=[player, "caller"])
    assert last.beliefs[last.players.index(0)]["wary"] > 0.5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"candidates": ["learner"]}, "candidates: 'learner' has a memory"),
        ({"candidates": ["bayesian"]}, "has a memory"),
        ({"candidates": ["risk_after_loss=1"]}, "has a mood"),
        ({"candidates": [f"bluff={k}%" for k in range(31)]}, "31 candidates. Give 1 to 30"),
        ({"candidates": []}, "0 candidates"),
        ({"candidates": ["caller", "caller"]}, "is taken"),
        ({"rule": "learner"}, "has a memory"),
        ({"game": "kuhn", "exact": True}, "no exact value"),
        ({"game": "leduc", "ranks": 13}, "The limit is 25,000,000"),
    ],
)
def test_mistakes_are_refused_before_any_work(monkeypatch, keys, message):
    monkeypatch.setattr(bayesian_library.Library, "_made", lambda _: pytest.fail("It began."))
    with pytest.raises(InputError, match=message):
        Experiment(benchmarks=["bayesian"], **keys)


@pytest.mark.study
def test_profit_intervals_cover():
    keys = {"game": "kuhn", "session": 50, "workers": 1}
    truth = match("bayesian", "bluff=0.5", hands=20_000_000, seed=0, **keys)["profit"][0]
    alone = {"candidates": ["nash"]}  # It then plays the equilibrium, whose profit is known.
    for opponent, wanted, more in (("bluff=0.5", truth, {}), ("rule=qre,precision=0", None, alone)):
        if wanted is None:
            wanted = match("nash", opponent, game="kuhn", exact=True)["profit"][0]
        rows = pd.concat(
            match("bayesian", opponent, hands=4000, seed=seed, **keys, **more)
            for seed in range(1, 201)
        )
        assert ((rows["profit_low"] <= wanted) & (wanted <= rows["profit_high"])).sum() > 180


@pytest.mark.study
def test_it_is_an_opponent_in_the_analyses():
    keys = {"game": "kuhn", "hands": 20_000, "session": 200, "workers": 1}
    assert analysis.invade("bayesian", "ideal", **keys)["fixation_low"][0] > 1 / 100
    best = analysis.optimise("bluff", "bayesian", **keys).iloc[0]
    again = match({"bluff": best["bluff"]}, "bayesian", seed=2, **keys).iloc[0]
    assert abs(best["profit"] - again["profit"]) < 4 * (best["profit_se"] + again["profit_se"])


@pytest.mark.study
def test_in_holdem_workers_are_handed_the_same_library(here):
    keys = {"game": "holdem-limit", "candidates": ["caller", "confidence=-0.3"], "rounds": 2}
    keys |= {"players": ["bayesian", "confidence=-0.3"], "benchmarks": [], "replicates": 2}
    one, two = (run(Experiment(**keys), str(count), workers=count) for count in (1, 2))
    pd.testing.assert_frame_equal(analysis.rank(one), analysis.rank(two))
    assert any(name.startswith("bayesian-holdem-limit") for name in one.manifest["strategies"])
    safe = match("solver", "confidence=-0.3", game="holdem-limit").iloc[0]
    assert analysis.rank(one)["profit_low"][0] > safe["profit_high"]


def test_the_default_candidates_have_the_other_players_rule():
    bold = "rule=equilibrium,confidence=0.3,bluff=1/3"
    keys = {"game": "leduc", "hands": 20_000}
    found, other_way = match("bayesian", bold, **keys), match(bold, "bayesian", **keys)
    of_nash = match("nash", bold, game="leduc", exact=True)["profit"][0]
    assert min(found["profit_low"][0], -other_way["profit_high"][0]) > 3 * of_nash > 0
