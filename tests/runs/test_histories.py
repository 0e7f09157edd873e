"""Saving PHH, and reading PHH and ACPC logs."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pokerkit
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blufflab.agents import InputError
from blufflab.model import match
from blufflab.model.queries.match import Match
from blufflab.runs.histories import hand as reasons
from blufflab.runs.histories.reading import read_hands
from blufflab.runs.histories.saving import save_hands

DEALER_LOGS = Path(__file__).parents[3] / "shared" / "histories"
BOLD = "confidence=0.3,risk_appetite=0.5,bluff=1/3"
PLACES = ["file", "line"]


def read(folder, text, name="hands.txt"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_hands(path)


def same_play(one, other):
    pd.testing.assert_frame_equal(one.drop(columns=PLACES), other.drop(columns=PLACES))


# Saving


@pytest.mark.parametrize(
    ("game", "player", "opponent", "stack", "hands"),
    [
        ("holdem", BOLD, "rule=utility,precision=2", 100, 800),
        ("holdem", "random", "rule=utility,precision=1", 7, 400),  # short all-ins
        ("holdem", "random", BOLD, 1, 50),  # all-in from the blind
        ("holdem-limit", BOLD, "random", 100, 700),
        ("holdem-limit", "raiser", "rule=utility,confidence=0.5", 100, 100),  # capped streets
    ],
)
def test_pokerkit_finds_saved_hands_legal_with_the_same_payoffs(
    tmp_path, game, player, opponent, stack, hands
):
    keys = {"game": game, "hands": hands, "stack": stack, "duplicate": False}
    save_hands(tmp_path / "hands.phhs", player, opponent, **keys)
    with (tmp_path / "hands.phhs").open("rb") as file:
        histories = list(pokerkit.HandHistory.load_all(file))
    assert len(histories) == hands
    profit, name = 0, histories[0].players[1]
    for history in histories:
        # Iterating a history mends it silently, so each action is applied here, or raises.
        state = history.create_state()
        for action in history.actions:
            if action.startswith("d db"):
                state.burn_card("??")
            pokerkit.parse_action(state, action)
        assert not state.status
        assert state.stacks == history.finishing_stacks
        profit += state.payoffs[history.players.index(name)]
    assert profit / 2 / hands == pytest.approx(match(player, opponent, **keys)["profit"][0])


@pytest.mark.parametrize("game", ["holdem", "holdem-limit"])
def test_reading_back_gives_what_the_players_saw(tmp_path, game):
    keys = {"game": game, "hands": 200, "stack": 10, "seed": 4}
    save_hands(tmp_path / "hands.phhs", BOLD, "rule=utility", **keys)
    table = read_hands(tmp_path / "hands.phhs")
    played = [d for hand in Match(BOLD, "rule=utility", **keys).hands() for d in hand.decisions]
    for name in ("strength", "potential", "pressure", "street", "seat"):
        np.testing.assert_allclose(table[name], [d.seen[name] for d in played])
    for name in ("pot", "to_call", "min_raise", "max_raise"):
        assert list(2 * table[name]) == [d.seen[name] for d in played]
    assert list(2 * table["amount"]) == [max(d.action, 0) for d in played]
    assert list(table["action"] == "fold") == [d.action < 0 for d in played]
    deals = table.groupby("hand")["deal"].first().to_numpy()
    assert list(deals[::2]) == list(deals[1::2]) == list(range(100))


def test_match_saves_awkward_and_equal_names(blufflab):
    player = """'name=Zoë "\\\\ #1 [x]'"""
    table = blufflab.table(f"match {player} {player} --hands 20 --save hands.phhs")
    name = table["player"][0]
    assert set(read_hands("hands.phhs")["name"]) == {name, f"{name} (2)"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--game kuhn --save h.phhs", "holdem or holdem-limit"),
        ("--game holdem-capped --save h.phhs", "holdem or holdem-limit"),
        ("--save missing/h.phhs", "no folder"),
        ("--save h.csv --to h.csv", "its own file"),
        ("--save h.phhs --workers 0", "workers"),
    ],
)
def test_a_refused_save_writes_nothing(blufflab, here, options, message):
    assert message in blufflab.error(f"match ideal caller --hands 10 {options}")
    assert not list(here.iterdir())


def test_a_rule_that_fails_leaves_an_earlier_file_as_it_was(blufflab, here):
    (here / "bad.py").write_text("def rule(view, traits, actions):\n    pass\n")
    (here / "h.phhs").write_text("earlier")
    assert "no action" in blufflab.error("match rule=bad.py:rule caller --hands 10 --save h.phhs")
    assert (here / "h.phhs").read_text() == "earlier"


# PHH

HAND = {
    "variant": "NT",
    "antes": [0, 0],
    "blinds_or_straddles": [0.05, 0.1],
    "min_bet": 0.1,
    "starting_stacks": [2.35, 4000.01],
    "players": ["Big", "Button"],
    "actions": [
        *("d dh p1 ????", "d dh p2 AsAd", "p2 cbr 0.3 # opens", "p1 cc", "# a remark"),
        *("d db 2c7d9h", "p1 cbr 0.45", "p2 cbr 10", "p1 cc", "p1 sm 9s9d", "p2 sm -"),
        *("d db Jc", "d db 3s"),
    ],
    "finishing_stacks": [4.5, 3997.66],  # after a rake of 0.20
}


def phh(**changes):
    fields = {key: value for key, value in (HAND | changes).items() if value is not None}
    return "".join(f"{key} = {json.dumps(v)}\n" for key, v in fields.items()).replace(
        "Infinity", "inf"
    )


def edited(old, *new):
    index = HAND["actions"].index(old)
    return [*HAND["actions"][:index], *new, *HAND["actions"][index + 1 :]]


def test_cents_unequal_stacks_rake_and_shown_cards(tmp_path):
    table = read(tmp_path, phh())
    assert list(table["name"]) == ["Button", "Big", "Big", "Button", "Big"]
    assert list(table["action"]) == ["raise", "call", "raise", "raise", "call"]
    assert list(table["cards"]) == ["dealt", "shown", "shown", "dealt", "shown"]
    assert list(table["pot"][:4]) == [1.5, 4, 6, 10.5]
    assert list(table["to_call"]) == [0.5, 2, 0, 4.5, 16]
    assert list(table["amount"]) == [2, 0, 4.5, 95.5, 0]
    assert list(table["profit"][:2]) == [-23.5, 23.5]
    assert table["strength"][2] == 1  # top set on a dry flop


def test_unknown_cards_and_stacks_leave_gaps_not_guesses(tmp_path):
    actions = edited("p1 sm 9s9d")
    table = read(tmp_path, phh(actions=actions, starting_stacks=[2.35, float("inf")]))
    assert list(table["strength"].isna()) == list(table["name"] == "Big")
    assert table["profit"].isna().all()


@pytest.mark.parametrize(
    ("showing", "winnings", "profit"),
    [
        (["p1 sm"], None, 23.5),
        (["p1 sm ????"], None, 23.5),  # as in PokerKit
        (["p1 sm 9s??"], [4.5, 0], -23.5),
        ([], [4.5, 0], -23.5),
        ([], [4.5, 7.95], -23.5),  # with the bet that was not called
        ([], [2.25, 2.25], 0),
        ([], [2.25, 10.2], 0),
        ([], [0, 0], np.nan),  # PokerKit's converters write this where they find no winner.
    ],
)
def test_a_muck_or_the_winnings_settle_a_pot_without_cards(tmp_path, showing, winnings, profit):
    text = phh(actions=edited("p1 sm 9s9d", *showing), finishing_stacks=None, winnings=winnings)
    np.testing.assert_equal(read(tmp_path, text)["profit"][0], profit)


@pytest.mark.parametrize(
    "field",
    [
        '_a = [\n  ["x"]\n]',
        "_a = [\n[1] # c\n# d\n,\n[2]\n\n]",
        '_a = """\n[Flop]\nb = 1"""',
        "[_a]",
    ],
)
def test_brackets_within_a_hand_do_not_end_it(tmp_path, field):
    text = f"{phh()}{field}\n" if field == "[_a]" else f"{field}\n{phh()}"
    table = read(tmp_path, f"[1]\n{text}[2]\n{text}")
    assert (table.attrs["hands"], table.attrs["skipped"]) == (2, {})
    assert set(table["line"]) == {1, 2 + text.count("\n")}


@pytest.mark.parametrize(("stack", "legal"), [(1.0, True), (1.01, False)])
def test_a_raise_below_the_minimum_must_put_the_opponent_all_in(tmp_path, stack, legal):
    actions = ["p2 cbr 0.3", "p1 cbr 0.9", "p2 cbr 1", "p1 f"]
    text = phh(actions=actions, starting_stacks=[stack, 9], finishing_stacks=None)
    assert read(tmp_path, f"[1]\n{phh()}[2]\n{text}").attrs["hands"] == 1 + legal


def test_equal_antes_join_the_pot(tmp_path):
    table = read(tmp_path, phh(antes=[0.02, 0.02], finishing_stacks=None))
    assert list(table["pot"][:4]) == [1.9, 4.4, 6.4, 10.9]
    assert list(table["amount"][:3]) == [2, 0, 4.5]


@pytest.mark.parametrize("big_blinds_cards", ["9s9d", "KsKd", "AhAc"])
def test_a_big_blinds_ante_is_dead_money(tmp_path, big_blinds_cards):
    actions = edited("p1 sm 9s9d", f"p1 sm {big_blinds_cards}")
    table = read(tmp_path, phh(antes=[0, 0.1], actions=actions, finishing_stacks=None))
    assert list(table["pot"][:3]) == [2.5, 5, 7]
    assert list(table["to_call"]) == [0.5, 2, 0, 4.5, 15]
    assert table["profit"][0] == {"9s9d": -22.5, "KsKd": 23.5, "AhAc": 0.5}[big_blinds_cards]


def test_an_empty_name_is_an_unknown_player(tmp_path):
    table = read(tmp_path, phh(players=["", "Hero"]))
    assert list(table["name"][:2]) == ["Hero", "unnamed"]
    assert "may be several people" in table.attrs["notes"][0]
    table = read(tmp_path, phh(players=["", ""]))
    assert list(table["name"][:2]) == ["p2", "p1"] and "any button" in table.attrs["notes"][0]


def test_a_hand_that_is_all_in_from_the_blinds_has_no_decisions(tmp_path):
    actions = [action for action in HAND["actions"] if " c" not in action]
    table = read(tmp_path, phh(actions=actions, starting_stacks=[5, 0.03], finishing_stacks=None))
    assert (len(table), table.attrs["hands"]) == (0, 1)


def test_a_board_run_twice_keeps_its_decisions(tmp_path):
    actions = [*HAND["actions"], "d db Ac", "d db 4s"]
    table = read(tmp_path, phh(actions=actions, finishing_stacks=None))
    assert len(table) == 5 and table["profit"].isna().all()
    # A split board and a lost one, after a rake of 0.20.
    table = read(tmp_path, phh(actions=actions, finishing_stacks=[3.37, 3998.79]))
    assert table["profit"][0] == -23.5 / 2


def test_a_limit_table_may_allow_a_fifth_bet(tmp_path):
    limit = {"variant": "FT", "small_bet": 0.1, "big_bet": 0.2, "finishing_stacks": None}
    raises = ["p2 cbr 0.2", "p1 cbr 0.3", "p2 cbr 0.4"]
    four, five = (phh(**limit, actions=raises + end) for end in (["p1 f"], ["p1 cbr 0.5", "p2 f"]))
    assert list(read(tmp_path, four)["min_raise"]) == [1, 1, 1, 0]
    assert list(read(tmp_path, f"[1]\n{four}[2]\n{five}")["min_raise"]) == [1] * 8 + [0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (phh(starting_stacks=[5, 5, 5]), reasons.NOT_HEADS_UP),
        (phh(variant="PO"), reasons.OTHER_GAME),
        (phh(antes=[0, 0.1], ante_trimming_status=True), reasons.ODD_BLINDS),
        (phh(blinds_or_straddles=[0.1, 0.05]), reasons.ODD_BLINDS),
        (phh(actions=HAND["actions"][:7]), reasons.CUT_OFF),
        (phh()[:-70], reasons.DAMAGED),
        (phh(min_bet=None), reasons.DAMAGED),
        (phh(starting_stacks=["deep", -1]), reasons.DAMAGED),
        (phh(actions=edited("d db Jc", "d db As")), reasons.BAD_CARDS),
        (phh(actions=edited("p2 sm -", "p2 sm KsKd")), reasons.BAD_CARDS),
        (phh(actions=edited("d db 2c7d9h", "d db ??????")), reasons.BAD_CARDS),
        (phh(players=["Big", "Big"]), reasons.BAD_NAMES),
        (phh(actions=edited("p2 cbr 10", "p2 cbr 0.8")), reasons.ILLEGAL),
        (phh(actions=edited("p1 cbr 0.45", "p1 cbr 3")), reasons.ILLEGAL),
        (phh(actions=edited("p1 cbr 0.45", "p2 cbr 0.45")), reasons.ILLEGAL),
        (phh(finishing_stacks=[0, 4002.36]), reasons.WRONG_PAYOFF),
        (phh(finishing_stacks=None, winnings=[0, 4.5]), reasons.WRONG_PAYOFF),
        (phh(hand=1), reasons.REPEATED),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_bad_hand_is_counted_and_located_and_costs_no_other(tmp_path, text, reason):
    table = read(tmp_path, f"# A comment\n[1]\n{phh(hand=1)}\n[2]\n{text}")
    assert (table.attrs["hands"], table.attrs["skipped"]) == (1, {reason: 1})
    assert re.fullmatch(
        r"Skipped 1 of 2 hands: .*hands.txt, line 13(: .*)?\)\.", table.attrs["notes"][0]
    )
    same_play(table, read(tmp_path, phh()))


def test_a_folder_is_searched_and_formats_mix(tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper" / "one.phh").write_text(phh())
    (tmp_path / "two.log").write_text(NO_LIMIT)
    (tmp_path / "README.md").write_text("Not hands.")
    assert read_hands(tmp_path).attrs["hands"] == 5


def test_an_unreadable_file_costs_only_itself_unless_it_was_named(tmp_path):
    (tmp_path / "a.txt").write_bytes(bytes(range(256)))
    (tmp_path / "b.csv").write_text("name,bluff\n")
    with pytest.raises(
        InputError, match=r"No hand was found. Passed over 2 files .*a\.txt, .*b\.csv\)"
    ):
        read_hands(tmp_path)
    (tmp_path / "c.phh").write_text(phh())
    assert read_hands(tmp_path).attrs["notes"][0].startswith("Passed over 2 files")
    with pytest.raises(InputError, match=r"b\.csv holds no hands"):
        read_hands([tmp_path / "c.phh", tmp_path / "b.csv"])


def test_a_file_of_hands_that_cannot_be_read_stops_its_folder(tmp_path):
    (tmp_path / "a.phh").write_text(phh())
    (tmp_path / "b.csv").write_text(f'entry,at\n-- starting hand #1,\n"{"x" * 200_000}')
    with pytest.raises(InputError, match=r"b\.csv.*cannot be read"):
        read_hands(tmp_path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\x1f\x8b\x08\x00\x00", "plain text, in UTF-8"),
        (b'{"hands": [{"id": "h1", "handVersion": 2}]}', "JSON export. Download .* as CSV"),
        ("a." * 20_000 + f"a = 1\n{phh()}", "goes too deep"),
        ("STATE:0:rc/crf:Qh|Ks/Js:-3|3:A|B\nSTATE:1:cc/cc:Ks|Qh/Js:1|-1:B|A", "2 of a game other"),
        ("STATE:0:f:AsKs|2c3d:5|-5:A|B\nSTATE:1:cc/cc:AsKs|2c3d/4h7h9c:10|-10:B|A", "2 of a game"),
        ("STATE:0:f:AsKsQsJs|2c3d4d5d:5|-5:A|B", "1 of a game other"),
        (phh(variant="nt"), "line 1: its variant is 'nt', not NT or FT"),
        (phh(min_bet=None), "line 1: it has no min_bet"),
        (phh(actions=["p2 raise"]), "line 1: 'p2 raise' is no action"),
        (f"```toml\n{phh()}```", "line 1: not TOML: Invalid statement"),
        (b"name,bluff\na,0\n", "no hands in a known format"),
        (phh(variant="PO"), "No hand can be used: 1 of a game other than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_without_hands_is_an_error(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


# ACPC

NO_LIMIT = """\
# name/game/hands/seed trial holdem.nolimit.2p.reverse_blinds.game 4 0
STATE:0:r6c/r10r30c/cc/r60f:AsAd|7c2h/Kd8h3c/4s/9d:30|-30:Ann|bot#2
STATE:1:f:QsJd|8c3h:1|-1:bot#2|Ann
STATE:2:cr400c///:KsKh|AcAh/2d8s9c/Ts/3d:-400|400:Ann|bot#2
STATE:3:r5f:4s2d|AcKh:-2|2:bot#2|Ann
SCORE:-369|369:Ann|bot#2
"""
LIMIT = "STATE:0:crc/rrc/cc/rf:AsAd|7c2h/Kd8h3c/4s/9d:40|-40:Ann|Bo\n"


def test_a_log_betrays_its_blinds_and_stacks_and_raises_are_totals(tmp_path):
    first = read(tmp_path, NO_LIMIT).query("hand == 0")
    assert list(first["name"][:3]) == ["bot#2", "Ann", "Ann"]
    assert list(first["amount"]) == [2, 0, 2, 10, 0, 0, 0, 15, 0]
    assert list(first["pot"]) == [1.5, 4, 6, 8, 20, 30, 30, 30, 45]
    assert first["max_raise"][0] == 199


def test_joined_logs_each_keep_their_game(tmp_path):
    table = read(tmp_path, NO_LIMIT + "# name/game/hands/seed other holdem.limit 1 0\n" + LIMIT)
    assert list(table.query("hand == 4")["amount"]) == [0, 1, 0, 1, 1, 0, 0, 0, 2, 0]


@pytest.mark.parametrize(
    "variant",
    [
        NO_LIMIT.replace("\n", "\r\n").encode("utf-8-sig"),
        NO_LIMIT.encode("utf-16"),
        NO_LIMIT.replace("\n", " # 1373570513.734712\n"),
        NO_LIMIT.replace("\n", "# 1373570513.734712\n"),
        NO_LIMIT.replace("\n", "  \n\n"),
        NO_LIMIT.replace("30|-30", "30.000000|-30.000000"),
        NO_LIMIT[NO_LIMIT.index("STATE") : NO_LIMIT.index("\nSCORE")],
    ],
    ids=range(7),
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, variant):
    same_play(read(tmp_path, variant), read(tmp_path, NO_LIMIT))


def test_a_log_cut_anywhere_in_its_last_hand_loses_only_that(tmp_path):
    last, end = NO_LIMIT.index("STATE:3"), NO_LIMIT.index("\nSCORE")
    for cut in range(last + len("STATE"), end):
        table = read(tmp_path, NO_LIMIT[:cut])
        assert (table.attrs["hands"], table.attrs["skipped"]) == (3, {reasons.DAMAGED: 1})


def test_bigger_tables_and_false_payoffs_are_skipped(tmp_path):
    three = "STATE:4:ff:2c3c|4c5c|6c7c:-1|1|0:a|b|c\n"
    table = read(tmp_path, NO_LIMIT.replace("-400|400", "400|-400") + three)
    assert table.attrs["skipped"] == {reasons.NOT_HEADS_UP: 1, reasons.WRONG_PAYOFF: 1}


@pytest.mark.skipif(not DEALER_LOGS.is_dir(), reason="the dealer's own logs are kept elsewhere")
@pytest.mark.parametrize(("name", "big_blind"), [("limit", 10), ("nolimit", 100)])
def test_the_dealers_own_logs_replay_to_their_payoffs(name, big_blind):
    log = DEALER_LOGS / f"acpc_{name}.log"
    lines = [line.split(":") for line in log.read_text().split() if line.startswith("STATE")]
    table = read_hands(log).groupby("hand").first()  # The button acts first.
    assert len(table) == len(lines) == 1000
    np.testing.assert_allclose(
        big_blind * table["profit"], [int(line[4].split("|")[1]) for line in lines]
    )


PIECES = st.sampled_from(
    [
        *"fcr/|:#-.0159?\n ٣",
        "STATE:",
        "As",
        "Kd",
        "r0",
        "9" * 12,
        "9" * 5000,
        "////",
        "[1]\n",
        "nan",
    ]
)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        filling = draw(PIECES | st.text(max_size=3))
        text = text[:start] + filling + text[start + draw(st.integers(0, 4)) :]
    return text.encode()


@settings(max_examples=300)
@given(
    damaged(NO_LIMIT[NO_LIMIT.index("STATE") :])
    | damaged(LIMIT)
    | damaged(phh())
    | st.binary().map(b"STATE:0".__add__)
)
def test_any_input_gives_sound_decisions_or_a_clear_error(tmp_path, data):
    try:
        table = read(tmp_path, data)
    except InputError as error:
        assert "hands.txt" in str(error)
    else:
        assert table["strength"].dropna().between(0, 1).all()
        assert (table["pot"] > table["to_call"]).all() and (table["to_call"] >= 0).all()
        raises = table[table["action"] == "raise"]
        assert raises["amount"].between(raises["min_raise"], raises["max_raise"]).all()
