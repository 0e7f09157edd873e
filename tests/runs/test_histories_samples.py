"""A made-up file of each kind that sites write, and who is who where they name nobody."""

import csv
import json
from pathlib import Path

import pytest

from blufflab.agents import InputError
from blufflab.runs import read_hands
from blufflab.runs.histories import hand as reasons

SAMPLES = Path(__file__).parents[1] / "samples" / "histories"
EXPECTED = list(csv.DictReader(SAMPLES.with_suffix(".csv").read_text().splitlines()))
STRAY_BYTE, RUN_TWICE = "fulltilt-utf16-odd-length.txt", "stars-run-twice-cards-lost.txt"


def test_every_sample_has_its_value():
    assert {row["file"] for row in EXPECTED} == {path.name for path in SAMPLES.iterdir()}


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_a_sample_gives_its_value(row, tmp_path):
    path = SAMPLES / row["file"]
    if path.name == STRAY_BYTE:
        with pytest.raises(InputError, match="plain text, in UTF-8"):
            read_hands(path)
        (tmp_path / "mended.txt").write_bytes(path.read_bytes()[:-1])
        path = tmp_path / "mended.txt"
    table = read_hands(path)
    assert (table.attrs["hands"], len(table)) == (1, int(row["decisions"]))
    profit = float(row["profit"])
    assert table.set_index("name")["profit"][[row["player"]]].iloc[0] == pytest.approx(profit)


@pytest.mark.parametrize(
    ("file", "column", "values"),
    [
        ("ipoker-antes-ignored.xml", "pot", [2]),
        ("stars-short-big-blind.txt", "to_call", [0.25]),
        ("stars-mixed-game-limit.txt", "max_raise", [1, 1]),
        (RUN_TWICE, "cards", ["dealt", "shown"]),
        ("absolute-mucked-cards.txt", "cards", ["shown"] * 9),
        ("ipoker-actions-grouped-by-player.xml", "action", ["raise", "raise", "fold"]),
        ("ignition.txt", "cards", ["dealt", "dealt"]),
        ("phh-big-blind-ante.phh", "pot", [2.5, 4.5]),
    ],
)
def test_what_else_a_sample_is_about(file, column, values):
    assert list(read_hands(SAMPLES / file)[column]) == values


def test_the_notes_of_samples():
    repeated = read_hands(SAMPLES / "stars-zoom-hand-repeated.txt")
    assert repeated.attrs["skipped"] == {reasons.REPEATED: 1}
    (note,) = read_hands(SAMPLES / "folder-with-summary").attrs["notes"]
    assert note.startswith("Passed over 1 file") and "summary.txt" in note


def test_a_folder_gives_its_csv_and_ohh_files():
    files = {Path(file).name for file in read_hands(SAMPLES)["file"]}
    assert {"pokernow.csv", "open-hand-history.ohh"} <= files


def ignition(number, stack, table=1, also=""):
    """The button raises and takes the blind. The owner has it in odd hands."""
    button, blind = ("Dealer [ME]", "Big Blind") if number % 2 else ("Dealer", "Big Blind [ME]")
    stacks = (500, stack) if number % 2 else (stack, 500)
    return f"""\
Bovada Hand #{number} TBL#{table} HOLDEM No Limit - 2024-03-02 10:{number:02}:00
Seat 1: {button} (${stacks[0]} in chips)
Seat 2: {blind} (${stacks[1]} in chips)
{button} : Small Blind $1
{blind} : Big blind $2
*** HOLE CARDS ***
{button} : Card dealt to a spot [Ks 9h]
{blind} : Card dealt to a spot [7c 2h]
{button} : Raises $4 to $5
{blind} : Folds
{button} : Return uncalled portion of bet $3
{button} : Hand result $4
{also}
"""


def test_an_anonymous_opponent_is_followed_by_the_stack(tmp_path):
    topped_up = ignition(3, 200, also="Big Blind : Table deposit $20")
    (tmp_path / "a.txt").write_text(ignition(1, 200) + ignition(2, 198) + topped_up)
    later = [topped_up, ignition(4, 218), ignition(5, 150), ignition(6, 148, table=2)]
    (tmp_path / "b.txt").write_text("".join(later))
    table = read_hands(tmp_path)
    assert table.attrs["skipped"] == {reasons.REPEATED: 1}
    assert list(table.query("name == '[ME]'")["seat"]) == [0, 1] * 3
    others = table.query("name != '[ME]'")
    assert list(others["name"]) == [f"anonymous {number}" for number in (1, 1, 1, 1, 5, 6)]
    assert list(others["session"]) == [0, 0, 0, 0, 1, 2]


def test_a_pokernow_log_gives_its_owner_away_only_by_a_showing(tmp_path):
    log = (SAMPLES / "pokernow.csv").read_text("utf-8")
    table = read_hands(SAMPLES / "pokernow.csv")
    assert set(table["cards"]) == {"unknown"}
    assert "does not say whose it is" in table.attrs["notes"][0]
    for player, cards, known in [
        ("Bob @ bbbbbbbbbb", "K♠, 9♥", ["unknown", "dealt"]),
        ("Bob @ bbbbbbbbbb", "A♠, 10♥", ["dealt", "shown"]),
    ]:
        showing = f'"""{player}"" shows a {cards}.",2024-03-02T10:00:14.000Z,170937360001400\n'
        (tmp_path / "log.csv").write_text(log.replace("order\n", f"order\n{showing}"), "utf-8")
        assert list(read_hands(tmp_path)["cards"][:2]) == known


def test_two_pokernow_logs_give_both_holdings_unless_they_were_joined(tmp_path):
    showing = '"""Bob @ bbbbbbbbbb"" shows a A♠, 10♥.",2024-03-02T10:00:14.000Z,170937360001400\n'
    anns = (SAMPLES / "pokernow.csv").read_text("utf-8").replace("order\n", f"order\n{showing}")
    bobs = anns.replace("K♠, 9♥", "A♠, 10♥")
    for name, text in {"ann.csv": anns, "bob.csv": bobs, "joined.tmp": anns + bobs}.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert list(read_hands(tmp_path)["cards"]) == ["dealt"] * 5
    assert list(read_hands(tmp_path / "joined.tmp")["cards"][:2]) == ["unknown", "shown"]


def test_a_pokernow_log_reads_the_same_after_a_spreadsheet(tmp_path):
    _, *rows = csv.reader((SAMPLES / "pokernow.csv").read_text("utf-8").splitlines())
    for order in (rows, rows[::-1]):
        with (tmp_path / "log.csv").open("w", encoding="utf-8-sig", newline="") as file:
            saved = ([at, entry, "1,70937E+14"] for entry, at, _ in order)
            csv.writer(file, delimiter=";").writerows([["At", "Entry", "Order"], *saved])
        assert list(read_hands(tmp_path)["pot"]) == [1.5, 3.5, 5, 5, 8]


def test_open_hand_history_says_when_a_raise_can_be_read_two_ways(tmp_path):
    hand = json.loads((SAMPLES / "open-hand-history.ohh").read_text())
    hand["ohh"]["rounds"][0]["actions"][-1:] = [
        {"action_number": 4, "player_id": 1, "action": "Raise", "amount": 5},
        {"action_number": 5, "player_id": 2, "action": "Fold"},
    ]
    hand["ohh"]["pots"] = [{"amount": 4, "player_wins": [{"player_id": 1, "win_amount": 4}]}]
    (tmp_path / "a.ohh").write_text(json.dumps(hand))
    table = read_hands(tmp_path)
    assert table["amount"][0] == 2
    assert "would also add up as totals" in table.attrs["notes"][0]
