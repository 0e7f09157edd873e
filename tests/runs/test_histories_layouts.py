"""Hands that PokerKit played, in every site's layout: whole, and then damaged."""

import contextlib
import random
import re

import numpy as np
import pytest
from site_layouts import NAMES, SITES, play, written

from blufflab.agents import InputError
from blufflab.runs import read_hands
from blufflab.runs.histories import hand as reasons

AMOUNTS = ["pot", "to_call", "amount", "profit"]
NO_STAKES = ("ignition", "pokernow")  # So the size of a blind that is all-in is unknown.


@pytest.fixture(scope="module")
def hands():
    return play(seed=1, count=200)


def read(folder, text):
    (folder / "hands.txt").write_bytes(text.encode())
    return read_hands(folder / "hands.txt")


def has_short_blind(hand):
    antes = sum(step.added for step in hand.steps if step[1:3] == (0, "ante"))
    return hand.stacks[0] - antes <= 100


@pytest.mark.parametrize("site", SITES)
def test_each_layout_gives_pokerkits_pots_prices_and_payoffs(tmp_path, hands, site):
    if site in NO_STAKES:
        hands = [hand for hand in hands if not has_short_blind(hand)]
    # PokerNow's writer reverses them itself, and strangers have no session to be ordered in.
    newest_first = hands if site in ("pokernow", "ignition") else hands[::-1]
    table = read(tmp_path, written(newest_first, site))
    assert (table.attrs["hands"], table.attrs["skipped"]) == (len(hands), {})
    rows = [row for hand in hands for row in hand.rows]
    np.testing.assert_allclose(table[AMOUNTS], [row[1:] for row in rows])

    owners = np.array([row[0] == NAMES[0] for row in rows])
    showdown = np.array([hand.showdown for hand in hands for _ in hand.rows])
    assert table["name"][owners].nunique() == 1
    assert set(table["name"][owners]).isdisjoint(table["name"][~owners])
    assert (table["cards"][owners] == "dealt").all()
    assert list(table["cards"] != "unknown") == list(owners | showdown)
    if site != "ignition":  # whose opponent is new whenever the stack is
        assert set(table["session"]) == {0}


@pytest.mark.parametrize("site", SITES)
def test_a_stated_result_settles_a_showdown_whose_cards_are_hidden(tmp_path, hands, site):
    hands = [h._replace(showdown=False) for h in hands if h.showdown and not has_short_blind(h)]
    table = read(tmp_path, written(hands, site))
    assert (table["cards"] == "unknown").any() and table.attrs["skipped"] == {}
    np.testing.assert_allclose(table["profit"], [row[-1] for hand in hands for row in hand.rows])


def test_a_short_blind_of_unknown_size_is_skipped(tmp_path, hands):
    short = next(hand for hand in hands if has_short_blind(hand) and hand.rows)
    with pytest.raises(InputError, match=reasons.ODD_BLINDS):
        read(tmp_path, written([short], "ignition"))


@pytest.mark.parametrize("site", ["stars", "gg", "full tilt", "winning", "winamax", "ignition"])
def test_a_wrong_bet_or_a_lost_line_never_changes_the_play_unnoticed(tmp_path, hands, site):
    chosen = [hand for hand in hands if len(hand.rows) > 4 and not has_short_blind(hand)][:3]
    for hand in chosen:
        lines = written([hand], site).splitlines()
        betting = re.compile(
            r"(?i) (checks|folds|calls|bets|raises|blind|ante)( \$?\d| of| chip| to|$)"
        )
        places = [n for n, line in enumerate(lines) if betting.search(line.replace(NAMES[0], "A"))]
        assert len(places) > 4
        for place in places:
            larger = re.sub(r"(\d+)(\.\d\d\D*)$", lambda m: f"{int(m[1]) + 1}{m[2]}", lines[place])
            for line in {"", larger} - {lines[place]}:
                with pytest.raises(InputError, match="No hand can be used"):
                    read(tmp_path, "\n".join([*lines[:place], line, *lines[place + 1 :]]))


PIECES = [
    *'0159.,-:()[]{}<>"/@ \n٣',
    *("", "Al", "As", "10", "9" * 30, "9" * 5000, "1e999", "NaN", "null", "[]", "10000000"),
    *(" " * 5000, '"' * 999, "(" * 499, "<a " * 3000, "1 000" * 99, "Seat 1: " * 60, "[" * 5000),
]


@pytest.mark.parametrize("site", SITES)
def test_damage_gives_sound_decisions_or_a_clear_error(tmp_path, hands, site):
    rng = random.Random(site)
    for _ in range(40):
        parts = re.split(r"(\W)", written(rng.sample(hands, 4), site))
        for _ in range(rng.randint(1, 12)):
            start = rng.randrange(len(parts))
            parts[start : start + rng.choice([0, 1, 1, 20])] = [
                rng.choice(rng.choice([PIECES, parts]))
            ]
        with contextlib.suppress(InputError):
            table = read(tmp_path, "".join(parts))
            assert table["strength"].dropna().between(0, 1).all()
            assert (table["pot"] > table["to_call"]).all() and (table["to_call"] >= 0).all()
            raises = table[table["action"] == "raise"]
            assert raises["amount"].between(raises["min_raise"], raises["max_raise"]).all()
