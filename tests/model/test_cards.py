import itertools
from collections import Counter

import numba
import numpy as np
import pytest
from phevaluator import evaluate_cards
from reference_values import rows

from blufflab.agents import InputError
from blufflab.model import explain
from blufflab.model.cards.deck import bit_of, card_set, format_cards, parse_cards
from blufflab.model.cards.evaluator import CATEGORY_SHIFT, evaluate
from blufflab.model.cards.starting import MOST_POINTS, class_of, computed_points, stored_points


def value(text):
    return evaluate(card_set(parse_cards(text)))


@numba.njit
def all_five_card_values():
    values = []
    for a in range(52):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    four = bit_of(a) | bit_of(b) | bit_of(c) | bit_of(d)
                    for e in range(d):
                        values.append(evaluate(four | bit_of(e)))
    return np.array(values)


def test_counts_over_all_five_card_hands():
    values = all_five_card_values()
    assert len(np.unique(values)) == 7462
    counts = np.bincount(values >> CATEGORY_SHIFT)[::-1].tolist()
    assert counts == [40, 624, 3744, 5108, 10200, 54912, 123552, 1098240, 1302540]


def test_same_winner_as_phevaluator_in_100_000_showdowns():
    deals = np.random.default_rng(1).random((100_000, 52)).argsort(axis=1)[:, :9]
    outcomes = Counter()
    for cards in deals.tolist():  # phevaluator numbers cards as we do, and ranks the best 1
        first, second = cards[:7], cards[2:]
        theirs = np.sign(evaluate_cards(*second) - evaluate_cards(*first))
        assert np.sign(evaluate(card_set(first)) - evaluate(card_set(second))) == theirs
        outcomes[theirs] += 1
    assert min(outcomes.values()) > 3000


def test_a_six_high_straight_beats_the_wheel():
    assert value("6h9d 2c3d4h5sKd") > value("Ah9c 2c3d4h5sKd")


def test_a_straight_on_the_board_splits():
    assert value("AhKd 4c5d6h7s8c") == value("2h2d 4c5d6h7s8c")


def test_the_same_card_twice_is_named():
    with pytest.raises(InputError, match="Kd appears twice"):
        explain("ideal", "AsKd", "7hkd2c")


@pytest.mark.parametrize("text", ["AsTd", "as td", "A♠, 10♦", "AS10D"])
def test_spellings_of_cards(text):
    assert format_cards(parse_cards(text)) == "AsTd"


@pytest.mark.parametrize("row", rows("hand_strength"), ids=lambda row: row.hole + row.board)
def test_reference_strength_potential_and_equity(row):
    found = explain("caller", row.hole, row.board).iloc[0]
    assert found.strength == pytest.approx(float(row.strength), abs=1e-7)
    assert found.potential == pytest.approx(float(row.potential or "nan"), abs=1e-7, nan_ok=True)
    if row.all_in_equity:
        points = stored_points()[class_of(*sorted(parse_cards(row.hole)))]
        assert points / MOST_POINTS == pytest.approx(float(row.all_in_equity), abs=1e-7)


@pytest.mark.parametrize("name", ["AA", "T9s", "72o"])
def test_the_shipped_equities_come_from_the_generator(name):
    assert computed_points(name) == stored_points()[name]


def category(cards):
    # phevaluator's last rank of each category, from straight flush down.
    return np.searchsorted([10, 166, 322, 1599, 1609, 2467, 3325, 6185], evaluate_cards(*cards))


@pytest.mark.parametrize("board_size", [3, 4, 5])
def test_strength_and_potential_equal_plain_enumeration_where_flushes_abound(board_size):
    rng = np.random.default_rng(board_size)
    for trial in range(200):
        # Heavy in one suit, and now and then in a few ranks, for straight flushes and full houses.
        weights = np.where(np.arange(52) % 4 == trial % 4, 1 + trial % 9, 1.0)
        weights *= np.where(np.arange(52) // 4 < 6, 1 + 30 * (trial % 3 == 0), 1)
        cards = rng.choice(52, 2 + board_size, replace=False, p=weights / weights.sum())
        cards = rng.permutation(cards).tolist()
        board, unseen = cards[2:], [card for card in range(52) if card not in cards]
        found = explain("caller", format_cards(cards[:2]), format_cards(board)).iloc[0]

        theirs = [evaluate_cards(*board, *two) for two in itertools.combinations(unseen, 2)]
        beaten = (1 + np.sign(np.array(theirs) - evaluate_cards(*cards))) / 2
        assert found.strength == pytest.approx(beaten.mean(), abs=1e-12)
        if board_size < 5:
            now, run_outs = category(cards), itertools.combinations(unseen, 5 - board_size)
            lifts = np.mean([category([*cards, *more]) < now for more in run_outs])
            assert found.potential == pytest.approx(lifts, abs=1e-12)
