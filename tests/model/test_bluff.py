"""A bluff is a bet, unless `bluff_calls` says otherwise."""

import math

import pandas as pd
import pytest
from reference_values import rows

from blufflab.agents import CALL, FOLD, offer
from blufflab.analysis import optimise, rank, write_report
from blufflab.model import explain, match, solve
from blufflab.runs import Experiment, run


def calls_if_strong(view, traits, actions):
    offer(actions, max(view.min_raise, CALL) if view.strength > 0.5 else FOLD, 1.0)


@pytest.mark.parametrize("row", rows("bluffs"))
def test_agrees_with_the_prototype(row):
    keys = {"game": row.game, "exact": row.profit_se == 0, "hands": 2_000_000}
    found = match(row.player, row.opponent, **keys).iloc[0]
    assert abs(found.profit - row.profit) < max(
        4 * math.hypot(found.profit_se, row.profit_se), 1e-6
    )


@pytest.mark.parametrize("rule", ["truncnorm", "utility", "equilibrium", calls_if_strong])
@pytest.mark.parametrize("bluff_calls", [False, True])
def test_facing_a_bet_a_bluffer_plays_as_if_honest(rule, bluff_calls):
    def chances(bluff, to_call):
        player = {"rule": rule, "bluff": bluff}
        keys = {"pot": 8 + to_call, "to_call": to_call, "bluff_calls": bluff_calls}
        table = explain(player, "3c2d", "KhQh9s8d5c", **keys)
        return table.groupby("action")["probability"].sum().to_dict()

    assert chances(0.5, 0) != pytest.approx(chances(0, 0))
    honest = chances(0.5, 4) == pytest.approx(chances(0, 4))
    assert honest == (not bluff_calls or rule == "equilibrium")


@pytest.mark.parametrize(("bluff_calls", "called"), [(False, 0), (True, 0.3)])
def test_the_jack_calls_only_with_bluff_calls(bluff_calls, called):
    table = solve("kuhn", {"rule": calls_if_strong, "bluff": 0.3}, bluff_calls=bluff_calls)
    chances = table.set_index(["state", "action"])["player_probability"]
    assert chances["J: check", "bet"] == pytest.approx(0.3)
    assert chances["J: bet", "call"] == pytest.approx(called)


def test_the_key_can_be_swept_and_a_report_says_what_was_played(here):
    keys = {"game": "kuhn", "exact": True, "rounds": 1, "players": ["bluff=0.3", "ideal"]}
    results = run(Experiment(**keys, sweep={"bluff_calls": [False, True]}))
    for row in rank(results).query("bluff == 0.3").itertuples():
        alone = match("bluff=0.3", game="kuhn", exact=True, bluff_calls=row.bluff_calls)
        assert row.profit == pytest.approx(alone["profit"][0])
    methods = write_report(run(Experiment(**keys))).with_name("methods.txt").read_text("utf-8")
    assert "only when it had nothing to call" in methods
    assert "faced a bet" not in methods


def test_the_commands_take_the_key(blufflab):
    for line in (
        "match bluff=0.3 ideal --game kuhn --exact",
        "invade bluff=0.3 ideal --game kuhn --exact",
        "optimise --over confidence --from bluff=0.3 --against ideal --game kuhn --exact",
        "solve kuhn --player bluff=0.3",
        "explain bluff=0.3 J --game kuhn",
    ):
        plain, calling = (
            blufflab.table(f"{line} --set bluff_calls={b}") for b in ("false", "true")
        )
        pd.testing.assert_frame_equal(plain, blufflab.table(line))
        assert not plain.equals(calling)


@pytest.mark.parametrize(
    ("bluff", "bluff_calls", "profit"),
    [(0, False, -0.044), (0.33, False, -0.002), (1, False, -0.137), (0.33, True, -0.051)],
)
def test_against_a_learner_a_bluff_is_worth_what_a_prototype_found(bluff, bluff_calls, profit):
    keys = {"game": "kuhn", "session": 2000, "hands": 500_000, "bluff_calls": bluff_calls}
    found = match({"bluff": bluff}, "learner", **keys).iloc[0]
    assert abs(found.profit - profit) < 4 * math.sqrt(2) * found.profit_se  # It played as many.


def test_some_bluffing_is_best_against_a_learner():
    best = optimise("bluff", "learner", game="kuhn", hands=40_000).iloc[0]
    assert 0 < best.bluff_low < best.bluff_high < 1
