"""Telling the sessions of recorded hands apart, and putting each in order."""

import datetime
import tomllib

import pytest
import tomli_w

from blufflab.analysis import fit
from blufflab.runs import read_hands, save_hands


def hand(number, clock=None, players=("Ann", "Bo"), table="Oak"):
    when = f"year = 2024\nmonth = 3\nday = 2\ntime = {clock}\n" if clock else ""
    return (
        f"[{number}]\nvariant = 'NT'\nblinds_or_straddles = [1, 2]\nmin_bet = 2\n"
        f"starting_stacks = [200, 200]\nactions = ['p2 cbr {2 * number + 4}', 'p1 f']\n"
        f"hand = {number}\nplayers = {list(players)}\ntable = '{table}'\n{when}"
    )


def sessions(folder, *files):
    """Return the numbers of each session's hands, which their raises give away."""
    for index, hands in enumerate(files):
        (folder / f"{index}.phhs").write_text("".join(hands))
    table = read_hands(folder).query("action == 'raise'")
    assert table["hand"].is_monotonic_increasing
    return (table["amount"] - 1).groupby(table["session"]).agg(list).to_dict()


def test_a_pause_of_over_an_hour_ends_a_session(tmp_path):
    hands = [hand(1, "10:00:00"), hand(2, "11:00:00", ("Bo", "Ann")), hand(3, "12:00:01")]
    assert sessions(tmp_path, hands) == {0: [1, 2], 1: [3]}


def test_timed_hands_are_put_in_order_across_files(tmp_path):
    later = [hand(10, "10:02:00"), hand(9, "10:02:00")]
    others = [hand(3, "10:01:00", table="Elm"), hand(4, "10:01:00", ("Ann", "Cy"))]
    found = sessions(tmp_path, later, [*others, hand(1, "10:00:00")])
    assert found == {0: [1, 9, 10], 1: [3], 2: [4]}


def test_without_times_a_session_follows_a_pair_through_one_file(tmp_path):
    first = [hand(2), hand(1, None, ("Bo", "Ann")), hand(3, None, ("Ann", "Cy")), hand(4)]
    assert sessions(tmp_path, first, [hand(5)]) == {0: [2, 1, 4], 1: [3], 2: [5]}


@pytest.mark.parametrize("numbered", [False, True])
def test_a_folder_of_single_hands_is_a_session(tmp_path, numbered):
    for number in (1, 2, 10):
        text = hand(number).partition("\n")[2]
        (tmp_path / f"{number}.phh").write_text(text if numbered else text.replace("hand", "_a"))
    assert sessions(tmp_path) == {0: [1, 2, 10]}


@pytest.mark.parametrize(
    "stamp",
    [" # {:.5f}", "#{:.0f}", " # {:.0f}000", " # {day:%Y-%m-%dT%H:%M:%S}"],
)
def test_a_dealers_timestamps_end_sessions_and_order_them_across_files(tmp_path, stamp):
    def line(number, name, seconds):
        day = datetime.datetime(2023, 11, 14) + datetime.timedelta(seconds=seconds)
        when = stamp.format(1.7e9 + seconds, day=day)
        return f"STATE:{number}:r{200 + 100 * number}f:7c2d|8h3s:-100|100:{name}|Bot{when}\n"

    (tmp_path / "a.log").write_text(line(4, "Cy", 40) + line(5, "Ann", 60) + line(6, "Ann", 20000))
    (tmp_path / "b.log").write_text(line(1, "Ann", 0) + line(2, "Cy", 10) + line(3, "Ann", 30))
    assert sessions(tmp_path) == {0: [2, 4], 1: [1, 3, 5], 2: [6]}


def test_a_planted_tilt_comes_back_from_interleaved_pairs(tmp_path):
    tilts, pairs = {"Ann": 1.0, "Cy": 0.0}, []
    for seed, (name, tilt) in enumerate(tilts.items()):
        player = f"name={name},rule=utility,risk_after_loss={tilt}"
        keys = {"game": "holdem-limit", "hands": 400, "session": 400, "duplicate": False}
        save_hands(tmp_path / "a.phhs", player, "name=Bot,rule=utility", seed=seed, **keys)
        pairs.append(tomllib.loads((tmp_path / "a.phhs").read_text()).values())
    mixed = [fields for together in zip(*pairs, strict=True) for fields in together]
    log = {str(n): {k: v for k, v in h.items() if k[0] != "_"} for n, h in enumerate(mixed)}
    (tmp_path / "a.phhs").write_text(tomli_w.dumps(log))
    rows = read_hands(tmp_path)
    assert rows["session"].nunique() == 2
    rows.loc[rows["name"] == "Bot", "cards"] = "unknown"  # to save the time of fitting it
    found = fit(rows, rule="utility", free="risk_after_loss").set_index("name")
    for name, tilt in tilts.items():
        estimate, error = found.loc[name, ["risk_after_loss", "risk_after_loss_se"]]
        assert abs(estimate - tilt) < 3 * error
    assert found["risk_after_loss_low"]["Ann"] > 0


def test_a_mood_is_not_fitted_until_an_unknown_profit_has_faded(tmp_path):
    keys = {"hands": 120, "session": 60, "duplicate": False}
    save_hands(tmp_path / "a.phhs", "name=a,rule=utility,risk_after_loss=0.5", "caller", **keys)
    rows = read_hands(tmp_path)
    rows.loc[rows["name"] == "caller", "cards"] = "unknown"
    # A stake of 19 takes 12 log2(19 / 5) = 23.1 hands to fade, unless its session ends first.
    unknown = rows["hand"].isin([10, 55])
    rows.loc[unknown, ["profit", "pot", "to_call", "cards"]] = float("nan"), 38, 0, "unknown"
    hidden = rows["hand"].between(11, 34) | rows["hand"].between(56, 59)
    found = fit(rows, rule="utility", free="risk_after_loss").set_index("name")
    assert found["decisions"]["a"] == ((rows["cards"] == "dealt") & ~hidden).sum()


def test_each_dealers_log_is_one_session(tmp_path):
    log = "# name/game/hands/seed a holdem.limit 2 0\nSTATE:0:f:{}|2c3d:5|-5:A|B\n"
    log += "STATE:1:f:{}|2c3d:5|-5:B|A\n"
    (tmp_path / "a.log").write_text(log.format("AsAd", "KsKd") + log.format("QsQd", "JsJd"))
    assert list(read_hands(tmp_path)["session"]) == [0, 0, 1, 1]


@pytest.mark.parametrize("duplicate", [False, True])
def test_saved_sessions_come_back(tmp_path, duplicate):
    keys = {"hands": 40, "session": 10, "duplicate": duplicate}
    save_hands(tmp_path / "a.phhs", "risk_after_loss=0.5", "caller", **keys)
    hands = read_hands(tmp_path).groupby("hand")["session"].first()
    assert list(hands) == [number // 10 for number in range(40)]
