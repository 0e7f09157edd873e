"""Vajda and Winton, against arithmetic on the rules of their game."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

from blufflab.analysis.replication import replicate, vajda, winton
from blufflab.analysis.replication.first_seat import FirstSeat, Mixture
from blufflab.analysis.replication.verdicts import least
from blufflab.model.games import GAMES

PLANS = [Mixture(low, high) for low in (0, 0.3, 1) for high in (0, 0.8, 1)]
FOLDS = [0, 0.4, 1]


def by_hand(plan, fold):
    """Giving up loses 1, a fold wins 1, and a call wins 2 on heads and loses 2 on tails."""
    sides = (plan.high, 2), (plan.low, -2)
    return sum(bet * (fold + (1 - fold) * called) - (1 - bet) for bet, called in sides) / 2


def test_the_first_seat_earns_what_the_rules_say():
    seat = FirstSeat("coin-toss", 40_000, 1)
    expected = np.array([by_hand(plan, fold) for plan in PLANS for fold in FOLDS])
    assert seat.exact(PLANS, FOLDS).values == pytest.approx(expected, abs=1e-12)
    played = seat.simulated(PLANS, FOLDS).columns("profit")
    assert (np.abs(played["profit"] - expected) <= 4 * played["profit_se"] + 1e-12).all()


def test_every_hand_asked_for_is_played_in_the_first_seat():
    # Always betting into a caller wins or loses 2, so the total is a whole number of fours.
    hands = 20_034
    found = least(FirstSeat("vajda", hands, 5).simulated([Mixture(1)], [0]))
    assert found.value != 0
    assert found.value * hands / 4 == pytest.approx(round(found.value * hands / 4), abs=1e-9)
    assert found.se == pytest.approx(2 / hands**0.5, rel=4 / (2 * 99) ** 0.5)


def test_simulated_intervals_cover_the_exact_value_95_times_in_100():
    trials, plan, fold = 200, Mixture(0.3), 0.4
    found = [least(FirstSeat("vajda", 2000, s).simulated([plan], [fold])) for s in range(trials)]
    misses = sum(not each.low <= by_hand(plan, fold) <= each.high for each in found)
    assert stats.binom.ppf(0.0005, trials, 0.05) <= misses <= stats.binom.ppf(0.9995, trials, 0.05)


def test_vajda_is_supported_both_ways():
    table = replicate("vajda")
    expected = [1 / 2, 0, 0, 1, 1 / 3, 1 / 3, 2 / 3]
    exact, played = (table[table["kind"] == kind] for kind in ("exact", "simulated"))
    assert list(exact["claimed"]) == list(played["claimed"]) == expected
    assert list(exact["measured"]) == pytest.approx(expected, abs=1e-9)
    assert ((played["measured"] - expected).abs() <= 4 * played["measured_se"] + 1e-9).all()
    assert set(table["verdict"]) == {"supported"}


def test_a_small_sample_decides_nothing_that_is_left_to_chance():
    table = replicate("vajda", hands=1000)
    assert set(table.loc[table["measured_se"] > 1e-9, "verdict"]) == {"undecided"}


@pytest.mark.parametrize("source", [vajda, winton])
def test_other_rules_give_other_verdicts(source, monkeypatch):
    larger_bets = dataclasses.replace(GAMES[source.GAME], fixed_raise=(2,))
    monkeypatch.setitem(GAMES, source.GAME, larger_bets)
    rows = source.findings(50_000, 1).rows
    failed = {(row["claim"], row["kind"]) for row in rows if row["verdict"] == "not supported"}
    claims = {
        vajda: ["Honest A earns 1/2 from a caller", "A should bluff with chance 1/3"],
        winton: ["A earns x1(1 - x2)/2 + (1 - x1)x2", "The two lines cross at x1 = 2/3"],
    }
    assert failed >= {(claim, kind) for claim in claims[source] for kind in ("exact", "simulated")}


def test_winton_holds_but_for_the_last_claim():
    table = replicate("winton")
    last = table["measure"] == "shortfall"
    assert set(table.loc[~last, "verdict"]) == {"supported"}
    exact = table[~last & (table["kind"] == "exact")]
    assert list(exact["measured"]) == pytest.approx([1, 0, 2 / 3, 1 / 3, 0, 3 / 8, 1 / 4])

    # Against the mirror, profit has slope d / 2 at x1 = 1/2, and curvature -3(1 - 2d).
    shortfalls = {f"mirror, d = {d}": (d / 2) ** 2 / (6 * (1 - 2 * d)) for d in (0, 0.25)}
    shortfalls |= {"mirror, d = 0.5": 1 / 2 - 3 / 8, "best response, d = 0.5": 0}
    shortfalls |= {f"best response, d = {d}": 1 / 3 - 1 / 4 for d in (0, 0.25)}
    rows = table[last].set_index("setting")
    assert rows["measured"].to_dict() == pytest.approx(shortfalls, abs=1e-12)
    assert rows["verdict"].to_dict() == {
        setting: "not supported" if lost else "supported" for setting, lost in shortfalls.items()
    }
