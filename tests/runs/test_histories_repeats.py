"""Each hand counts once and each person has one name, however the files overlap."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from site_layouts import play, written

from blufflab.agents.player import Player
from blufflab.agents.rules import RULES
from blufflab.app.browser.play.download import file_of
from blufflab.app.browser.play.visitors import Visitor
from blufflab.model.games import GAMES
from blufflab.runs import read_hands, save_hands
from blufflab.runs.histories.hand import REPEATED

SAMPLES = Path(__file__).parents[1] / "samples" / "histories"
PLAYERS = "name=Ann,rule=utility,risk_after_loss=0.5", "name=Bo,rule=utility"


def same(one, other):
    pd.testing.assert_frame_equal(*(t.drop(columns=["file", "line"]) for t in (one, other)))


def folder_of(folder, *texts, suffix="phhs"):
    folder.mkdir()
    for place, text in enumerate(texts):
        (folder / f"{place}.{suffix}").write_text(text, "utf-8")
    return read_hands(folder)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The text of each of 110 hands, in sessions of 80."""
    file = tmp_path_factory.mktemp("saved") / "a.phhs"
    save_hands(file, *PLAYERS, hands=110, session=80, duplicate=False)
    return re.split(r"(?m)^(?=\[\d+\])", file.read_text())[1:]


@pytest.mark.parametrize(
    "parts",
    [
        [(0, 50), (0, 110)],
        [(0, 110), (0, 50), (0, 110)],
        [(40, 110), (0, 50)],
        [(0, 50), (60, 110), (45, 65)],
    ],
    ids=str,
)
@pytest.mark.parametrize("without", ["$^", r"hand = \d+"])
def test_overlapping_files_give_the_hands_and_sessions_of_the_whole(
    tmp_path, saved, parts, without
):
    hands = [re.sub(without, "", hand) for hand in saved]
    table = folder_of(tmp_path / "parts", *("".join(hands[a:b]) for a, b in parts))
    assert table.attrs["skipped"] == {REPEATED: sum(b - a for a, b in parts) - 110}
    whole = folder_of(tmp_path / "whole", "".join(hands))
    columns = ["name", "strength", "action", "profit"]
    found, right = (
        {str(s[columns].to_numpy().tolist()) for _, s in t.groupby("session")}
        for t in (table, whole)
    )
    assert found == right and len(right) == 2


def test_two_players_own_files_give_both_holdings(tmp_path, saved):
    def own_file(other):
        for hand in saved:
            label = "p1" if f'players = ["{other}"' in hand else "p2"
            yield re.sub(rf"dh {label} \w+", f"dh {label} ????", hand)

    table = folder_of(tmp_path / "own", *("".join(own_file(name)) for name in ("Ann", "Bo")))
    same(table, folder_of(tmp_path / "whole", "".join(saved)))


@pytest.mark.parametrize(
    ("players", "changes"),
    [
        (PLAYERS, {"player": f"{PLAYERS[0]},confidence=0.05"}),
        (PLAYERS, {"seed": 9}),
        (("folder", "caller"), {"stack": 50}),
        (("folder", "caller"), {"game": "holdem-limit"}),
    ],
)
def test_matches_that_share_some_hands_lose_none(tmp_path, players, changes):
    keys = {"player": players[0], "opponent": players[1], "hands": 200, "session": 4}
    save_hands(tmp_path / "a.phhs", **keys)
    save_hands(tmp_path / "b.phhs", **keys | changes)
    assert read_hands(tmp_path).attrs["hands"] == 400
    joined = "".join(file.read_text() for file in tmp_path.iterdir())
    assert folder_of(tmp_path / "joined", joined).attrs["hands"] == 400


@pytest.mark.parametrize("when", ["", "year = 2024\nmonth = 3\nday = 2\ntime = {}:00:00\n"])
def test_a_fold_of_unknown_cards_is_no_repeat_for_having_the_same_number(tmp_path, when):
    fold = re.sub(r"(QsQh|KsKh)", "????", (SAMPLES / "phh-nested-array.phh").read_text())
    texts = (f"hand = 1\n{when.format(hour)}{fold}" for hour in (10, 15))
    assert folder_of(tmp_path / "a", *texts, suffix="phh").attrs["hands"] == 2


@pytest.mark.parametrize("name", ["phh-nested-array.phh", "pokernow.csv", "ignition.txt"])
def test_a_copy_of_a_file_adds_nothing(tmp_path, name):
    shutil.copy(SAMPLES / name, tmp_path)
    same(read_hands([SAMPLES / name, tmp_path]), read_hands(tmp_path))


@pytest.mark.parametrize("site", ["stars", "ipoker", "ohh", "pokernow"])
def test_a_sites_later_export_adds_only_its_new_hands(tmp_path, site):
    hands = play(seed=2, count=20)
    texts = [written(hands[:count], site) for count in (10, 20)]
    same(folder_of(tmp_path / "a", *texts, suffix="txt"), read_hands(tmp_path / "a" / "1.txt"))


def test_a_short_log_is_a_copy_although_it_does_not_betray_its_stacks(tmp_path):
    short = "STATE:0:f:QsJd|8c3h:1|-1:Bo|Ann\n"
    long = f"{short}STATE:1:cr100c///:KsKh|AcAh/2d8s9c/Ts/3d:-100|100:Ann|Bo\n"
    same(folder_of(tmp_path / "a", short, long, suffix="log"), read_hands(tmp_path / "a" / "1.log"))


def test_a_download_from_the_browser_counts_once_under_the_later_name(tmp_path):
    visitor, game = Visitor(), GAMES["holdem"]
    visitor.move_to(visitor.sit(game, Player(name="bot", rule=RULES["utility"])), {})
    for name, count in ((visitor.name, 5), ("Ann", 11)):
        visitor.name = name
        while len(visitor.played(game).hands) < count:
            visitor.move(visitor.turn, "call" if visitor.sitting.view is not None else "deal")
        (tmp_path / f"{count:02}.phhs").write_bytes(file_of(visitor.played(game)))
    same(read_hands(tmp_path), read_hands(tmp_path / "11.phhs"))


@pytest.mark.parametrize(
    ("file", "old", "new", "people"),
    [
        ("phh-loser-mucks.phh", "Ann", " ANN", 2),
        ("phh-loser-mucks.phh", "Ann", "A nn", 2),
        ("phh-loser-mucks.phh", "Bob", "ann", 3),  # They play each other.
        ("winamax.txt", "Ann", "ANN", 2),
        ("winamax.txt", "Ann", "A nn", 3),  # another account
        ("pokernow-loser-mucks.csv", "Ann @", "Annie @", 2),
        ("pokernow-loser-mucks.csv", "@ aaaa", "@ AAAA", 3),
    ],
)
def test_a_person_has_one_name(tmp_path, file, old, new, people):
    text = (SAMPLES / file).read_text("utf-8")
    other = text.replace(old, new).replace("2c", "3c").replace("2♣", "3♣")
    table = folder_of(tmp_path / "a", text, other, suffix="txt")
    assert (table.attrs["hands"], table["name"].nunique()) == (2, people)
    assert any("same person" in note for note in table.attrs["notes"]) == (people == 2)
