import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from reference_values import rows
from scipy import stats

from blufflab.agents import InputError
from blufflab.analysis import payoffs
from blufflab.model import PokerModel, explain, match
from blufflab.model.games import GAMES
from blufflab.model.queries.match import Match
from blufflab.runs import load


def assert_agrees(row, measures, tolerance):
    keys = {"game": row.game, "hands": 2_000_000, "bluff_calls": True}
    found = match(row.player, row.opponent, **keys).iloc[0]
    assert abs(found.profit - row.profit) < 4 * math.hypot(found.profit_se, row.profit_se)
    for measure in measures:
        assert found[measure] == pytest.approx(getattr(row, measure), abs=tolerance)


@pytest.mark.study
@pytest.mark.parametrize("row", rows("matches"))
def test_agrees_with_the_prototypes(row):
    assert_agrees(row, ["hands_won", "showdowns", "tendency"], 0.004)


@pytest.mark.parametrize("row", rows("original_program"))
def test_agrees_with_the_original_program(row):
    assert_agrees(row, ["hands_won", "tendency"], 0.015)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("player", ["confidence=0.2,bluff=0.3", "rule=utility,bluff=0.3", "random"])
def test_a_player_scores_exactly_zero_against_its_copy(game, player):
    found = match(player, player, game=game, hands=2000).iloc[0]
    assert (found.profit, found.profit_se, found.hands_won) == (0, 0, 0.5)
    assert found.profit_sd > 0


def test_workers_do_not_matter_and_seeds_do():
    first, *others = (match("bluff=0.2", hands=300_000, workers=n) for n in (1, 2, 3))
    for other in others:
        pd.testing.assert_frame_equal(first, other, check_exact=True)
    assert match("bluff=0.2", hands=300_000, seed=2)["profit"][0] != first["profit"][0]


@pytest.mark.parametrize(("duplicate", "hands"), [(True, 1000), (False, 1001)])
def test_the_measures_are_those_of_the_transcribed_hands(duplicate, hands):
    contest = Match("bluff=0.3", "rule=utility", hands=hands, duplicate=duplicate)
    played, found = list(contest.hands()), contest.results().iloc[0]
    won = np.array([hand.payoff * (1 - 2 * hand.players[0]) / 2 for hand in played])
    mine = [d for hand in played for d in hand.decisions if hand.players[d.seen.seat] == 0]
    lean = [np.sign(d.action) - (d.action == 0 and d.seen.to_call == 0) for d in mine]
    assert found.profit == pytest.approx(won.mean())
    assert found.profit_sd == pytest.approx(won.std())
    assert found.hands_won == pytest.approx((1 + np.sign(won)).mean() / 2)
    assert found.showdowns == pytest.approx(np.mean([hand.showdown for hand in played]))
    assert found.tendency == pytest.approx(np.mean(lean))
    assert [hand.players[0] for hand in played[:4]] == [0, 1, 0, 1]
    assert len({str(hand.holes) for hand in played}) > 0.99 * hands / (1 + duplicate)
    assert (played[0].holes == played[1].holes) == duplicate
    if duplicate:  # Blocks of equal size, so the textbook formula holds.
        blocks = won.reshape(-1, 100, 2).mean(axis=(0, 2))
        assert found.profit_high == pytest.approx(
            stats.ttest_1samp(blocks, 0).confidence_interval().high
        )


def test_every_card_is_equally_likely_in_every_place():
    hands = Match("caller", "caller", hands=5200, duplicate=False).hands()
    deals = [[*hand.holes[0], *hand.holes[1], *hand.board] for hand in hands]
    assert all(len(set(cards)) == 9 for cards in deals)
    counts = Counter(pair for cards in deals for pair in enumerate(cards))
    assert len(counts) == 9 * 52
    assert stats.chisquare(list(counts.values()), ddof=8).pvalue > 1e-4


@pytest.mark.parametrize("game", ["holdem", "holdem-capped", "leduc", "vajda"])
def test_playing_pairings_together_equals_playing_each_alone(game):
    players = ["bluff=0", "bluff=0.3,confidence=0.2", "rule=utility,bluff=0.2", "random", "raiser"]
    model = PokerModel(game=game, players=players, hands=600, rng=5, benchmarks=[])
    model.step()
    together = load(model).matches
    for row, (a, b) in zip(together.itertuples(), itertools.combinations(players, 2), strict=True):
        alone = match(a, b, game=game, hands=600, seed=5).iloc[0]
        assert (row.winnings / 600, row.wins / 600) == (alone.profit, alone.hands_won)
        assert row.lean / row.actions == alone.tendency


def test_a_field_of_several_tiles_plays_every_pairing_once():
    model = PokerModel(size=130, confidence_sd=0.3, bluff_high=0.5, hands=20, rng=2)
    model.step()
    table = payoffs(model).set_index(["player", "opponent"])
    assert len(table) == 130 * 130
    assert set(table["n_hands"]) == {20}
    for a, b in ((0, 129), (70, 3), (64, 65)):
        first, second = model.in_order()[a].player, model.in_order()[b].player
        alone = match(first.traits, second.traits, hands=20, seed=2)
        assert table.loc[(first.name, second.name), "profit"] == alone["profit"][0]


def test_few_deals_get_a_warning_and_few_units_no_interval():
    assert "heavy tails" in match("caller", hands=998).attrs["notes"][0]
    assert not match("caller", hands=1000).attrs["notes"]
    few = match("caller", hands=8)
    assert few[["profit_se", "profit_low", "profit_high"]].isna().all(axis=None)
    assert "5 independent units" in few.attrs["notes"][0]


@pytest.mark.parametrize(
    ("cards", "keys", "message"),
    [
        (["As"], {}, "2 hole cards"),
        (["AsKx"], {}, "'Kx' .* is not a card"),
        (["AsKd", "2c3c"], {}, "3, 4 or 5"),
        (["AsKd"], {"pot": 4, "to_call": 10}, "at least 12"),
        (["AsKd"], {"pot": 1000}, "at most 200"),
        (["AsKd"], {"to_call": -1}, "from 0"),
        (["AsKd"], {"pressure": math.nan}, "not a number"),
        (["A"], {"game": "kuhn"}, "J, Q, K"),
        (["K", "Q"], {"game": "kuhn"}, "no board"),
    ],
)
def test_explain_refuses_impossible_situations(cards, keys, message):
    with pytest.raises(InputError, match=message):
        explain("ideal", *cards, **keys)


def test_explain_defaults_to_the_first_decision_of_a_real_hand():
    stated = explain("rule=utility,precision=2", "AsAh")
    assert stated[["action", "amount"]].values.tolist() == [
        ["fold", 0], ["call", 1], ["raise", 2], ["raise", 4], ["raise", 8],
    ]  # fmt: skip
    hand = next(Match("rule=utility,precision=2", "ideal").hands())
    seen = hand.decisions[0].seen
    assert (seen.pot, seen.to_call, seen.pressure) == tuple(
        stated.loc[0, ["pot", "to_call", "pressure"]]
    )
    assert stated["probability"].sum() == pytest.approx(1)
