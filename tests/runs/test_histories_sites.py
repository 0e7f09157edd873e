"""One made-up hand in each site's format. All must read as the same play."""

import re
import sys

import pytest

from blufflab.runs.histories import hand as reasons
from blufflab.runs.histories.reading import read_hands

STARS = """\
PokerStars Hand #101:  Hold'em No Limit ($0.25/$0.50 USD) - 2020/01/02 3:04:05 ET
Table 'Alpha' 2-max Seat #1 is the button
Seat 1: Ann Lee ($50.10 in chips)
Seat 2: Bo ($1200 in chips)
Ann Lee: posts small blind $0.25
Bo: posts big blind $0.50
*** HOLE CARDS ***
Dealt to Ann Lee [As Td]
Ann Lee: raises $1 to $1.50
Bo said, "he always: folds"
Bo: calls $1
*** FLOP *** [2c 7d Th]
Bo: bets $2
Ann Lee: raises $4 to $6
Bo: calls $4
*** TURN *** [2c 7d Th] [Jc]
Bo: checks
Ann Lee: checks
*** RIVER *** [2c 7d Th Jc] [3s]
Bo: checks
Ann Lee: checks
*** SHOW DOWN ***
Bo: shows [7s 8s] (a pair of Sevens)
Ann Lee: shows [As Td] (a pair of Tens)
Ann Lee collected $14.50 from pot
*** SUMMARY ***
Total pot $15 | Rake $0.50
Seat 1: Ann Lee (button) (small blind) showed [As Td] and won ($14.50) with a pair of Tens
Seat 2: Bo (big blind) showed [7s 8s] and lost with a pair of Sevens
"""
FULL_TILT = """\
Full Tilt Poker Game #102: Table Alpha (heads up) - $0.25/$0.50 - No Limit Hold'em - \
3:04:05 ET - 2009/01/02
Seat 1: Ann Lee ($50.10)
Seat 2: Bo ($1,200)
Ann Lee posts the small blind of $0.25
Bo posts the big blind of $0.50
The button is in seat #1
*** HOLE CARDS ***
Dealt to Ann Lee [As Td]
Ann Lee raises to $1.50
Bo: she never folds
Bo calls $1
*** FLOP *** [2c 7d Th]
Bo bets $2
Ann Lee raises to $6
Bo calls $4
*** TURN *** [2c 7d Th] [Jc]
Bo checks
Ann Lee checks
*** RIVER *** [2c 7d Th Jc] [3s]
Bo checks
Ann Lee checks
*** SHOW DOWN ***
Bo shows [7s 8s] a pair of Sevens
Ann Lee shows [As Td] a pair of Tens
Ann Lee wins the pot ($14.50) with a pair of Tens
*** SUMMARY ***
Total pot $15 | Rake $0.50
"""
PARTY = """\
Game #103 starts.

#Game No : 103
***** Hand History for Game 103 *****
$50 USD NL Texas Hold'em - Friday, January 02, 03:04:05 EDT 2009
Table Alpha (Real Money)
Seat 1 is the button
Total number of players : 2
Seat 1: Ann Lee ( $50.10 USD )
Seat 2: Bo ( $1,200 USD )
Ann Lee posts small blind [$0.25 USD].
Bo posts big blind [$0.50 USD].
** Dealing down cards **
Dealt to Ann Lee [  As Td ]
Ann Lee raises [$1.25 USD]
Bo calls [$1 USD]
** Dealing Flop ** [ 2c, 7d, Th ]
Bo bets [$2 USD]
Ann Lee raises [$6 USD]
Bo calls [$4 USD]
** Dealing Turn ** [ Jc ]
Bo checks
Ann Lee checks
** Dealing River ** [ 3s ]
Bo checks
Ann Lee checks
Bo shows [ 7s, 8s ]a pair of Sevens.
Ann Lee shows [ As, Td ]a pair of Tens.
Ann Lee wins $14.50 USD from the main pot with a pair of Tens.
"""
ONGAME = """\
***** History for hand R5-104-1 *****
Start hand: Fri Jan 02 03:04:05 CET 2009
Table: Alpha [104] (NO_LIMIT TEXAS_HOLDEM $0.25/$0.50, Real money)
Button: seat 1
Players in round: 2
Seat 1: Ann Lee ($50.10)
Seat 2: Bo ($1200)
Ann Lee posts small blind ($0.25)
Bo posts big blind ($0.50)
---
Dealing pocket cards
Dealing to Ann Lee: [As, Td]
Ann Lee raises $1.25 to $1.50
Bo calls $1
--- Dealing flop [2c, 7d, Th]
Bo bets $2
Ann Lee raises $6 to $6
Bo calls $4
--- Dealing turn [Jc]
Bo checks
Ann Lee checks
--- Dealing river [3s]
Bo checks
Ann Lee checks
---
Summary:
Main pot: $15 won by Ann Lee ($14.50)
Rake taken: $0.50
Seat 1: Ann Lee ($57.10), net: +$7, [As, Td] (PAIR TEN)
Seat 2: Bo ($1192.50), net: -$7.50, [7s, 8s] (PAIR SEVEN)
***** End of hand R5-104-1 *****
"""
ABSOLUTE = """\
Stage #105: Holdem (1 on 1)  No Limit $0.50 - 2009-01-02 03:04:05 (ET)
Table: ALPHA (Real Money) Seat #1 is the dealer
Seat 1 - Ann Lee ($50.10 in chips)
Seat 2 - Bo ($1,200 in chips)
Ann Lee - Posts small blind $0.25
Bo - Posts big blind $0.50
*** POCKET CARDS ***
Dealt to Ann Lee [As 10d]
Ann Lee - Raises $1.25 to $1.50
Bo - Calls $1
*** FLOP *** [2c 7d 10h]
Bo - Bets $2
Ann Lee - Raises $6 to $6
Bo - Calls $4
*** TURN *** [2c 7d 10h] [Jc]
Bo - Checks
Ann Lee - Checks
*** RIVER *** [2c 7d 10h Jc] [3s]
Bo - Checks
Ann Lee - Checks
*** SHOW DOWN ***
Bo - Shows [7s 8s] (One pair, sevens)
Ann Lee - Shows [As 10d] (One pair, tens)
Ann Lee Collects $14.50 from main pot
*** SUMMARY ***
Total Pot($15) | Rake ($0.50)
"""
IPOKER = """\
<session sessioncode="1">
<general><gametype>Holdem NL $0.25/$0.50</gametype></general>
 <game gamecode="106">
  <player seat="1" name="Ann Lee" chips="$50.10" dealer="1" win="$14.50" bet="$7.50" />
  <player seat="2" name="Bo" chips="$1,200" dealer="0" win="$0" bet="$7.50" />
  <action no="1" player="Ann Lee" type="1" sum="$0.25" />
  <action no="2" player="Bo" type="2" sum="$0.50" />
  <cards type="Pocket" player="Ann Lee">SA D10</cards>
  <cards type="Pocket" player="Bo">S7 S8</cards>
  <action no="3" player="Ann Lee" type="23" sum="$1.50" />
  <action no="4" player="Bo" type="3" sum="$1" />
  <cards type="Flop" player="">C2 D7 H10</cards>
  <action no="5" player="Bo" type="5" sum="$2" />
  <action no="6" player="Ann Lee" type="23" sum="$6" />
  <action no="7" player="Bo" type="3" sum="$4" />
  <cards type="Turn" player="">CJ</cards>
  <action no="8" player="Bo" type="4" sum="$0" />
  <action no="9" player="Ann Lee" type="4" sum="$0" />
  <cards type="River" player="">S3</cards>
  <action no="10" player="Bo" type="4" sum="$0" />
  <action no="11" player="Ann Lee" type="4" sum="$0" />
 </game>
</session>
"""
SITES = {
    "stars": STARS,
    "full tilt": FULL_TILT,
    "party": PARTY,
    "ongame": ONGAME,
    "absolute": ABSOLUTE,
    "ipoker": IPOKER,
}
OPENING = STARS[: STARS.index("Ann Lee: raises")]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "hands.txt").write_bytes(text.encode())
        return read_hands(tmp_path / "hands.txt")

    return read


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \n\n"])
@pytest.mark.parametrize("site", SITES)
def test_every_site_gives_the_same_play(read, site, ending):
    table = read(SITES[site].replace("\n", ending))
    assert list(table["name"][:3]) == ["Ann Lee", "Bo", "Bo"]
    assert list(table["amount"]) == [2, 0, 4, 8, 0, 0, 0, 0, 0]
    assert list(table["pot"]) == [1.5, 4, 6, 10, 22, 30, 30, 30, 30]
    assert list(table["max_raise"][:2]) == [99.2, 2397]
    assert list(table["profit"][:2]) == [15, -15]
    assert list(table["strength"]) == list(read(STARS)["strength"])
    # iPoker lists cards in one place, whether they were dealt face up or shown.
    assert list(table["cards"][:2]) == ["dealt", "dealt" if site == "ipoker" else "shown"]


def test_the_owners_cards_are_known_without_a_showdown(read):
    table = read(FULL_TILT[: FULL_TILT.index("Bo calls")] + "Bo folds\n")
    assert list(table["cards"]) == ["dealt", "unknown"]
    assert list(table["profit"]) == [1, -1]


def test_cards_mucked_at_showdown_are_read_from_the_summary(read):
    text = STARS.replace("Bo: shows [7s 8s] (a pair of Sevens)", "Bo: mucks hand")
    assert read(text.replace("showed [7s 8s] and", "mucked [7s 8s]"))["cards"][1] == "shown"
    assert read(text.replace("showed [7s 8s] and lost", "mucked"))["cards"][1] == "unknown"


def test_the_better_hand_loses_if_it_is_mucked(read):
    text = (
        STARS[: STARS.index("Ann Lee: shows")] + "Ann Lee: mucks hand\nBo collected $15 from pot\n"
    )
    assert read(text)["profit"][0] == -15
    assert read(STARS.replace("Ann Lee: shows [As Td]", "Ann Lee: mucks hand"))["profit"][0] == 15


def test_decimal_commas(read):
    assert list(read(IPOKER.replace("1,200", "1200").replace(".", ","))["pot"][:3]) == [1.5, 4, 6]


def test_no_break_spaces_and_xml_escapes(read):
    assert read(IPOKER.replace("Bo", "B&amp;o").replace(" ", "\xa0"))["name"][1] == "B&o"


def test_limit(read):
    opening = OPENING.replace("No Limit ($0.25/$0.50", "Limit ($0.50/$1")
    raises = "Ann Lee: raises $0.50 to $1\nBo: raises $0.50 to $1.50\nAnn Lee: raises $0.50 to $2\n"
    assert list(read(f"{opening}{raises}Bo: folds\n")["max_raise"]) == [1, 1, 1, 0]


def test_antes_and_a_short_all_in(read):
    antes = "Ann Lee: posts the ante $0.10\nBo: posts the ante $0.10\nAnn Lee: posts small"
    ending = re.sub(r".*: (bets|checks|raises|calls).*\n", "", STARS[STARS.index("*** FLOP") :])
    ending = ending.replace("$14.50", "$99.70").replace("$15", "$100.20")
    all_in = "Ann Lee: raises $49.50 to $50 and is all-in\nBo: calls $49.50\n"
    table = read(OPENING.replace("Ann Lee: posts small", antes) + all_in + ending)
    assert list(table["pot"]) == [1.9, 101.4]
    assert list(table["profit"]) == [100.2, -100.2]


def test_an_all_in_run_twice(read):
    table = read(
        OPENING + "Ann Lee: raises $49.60 to $50.10 and is all-in\nBo: calls $49.60\n"
        "*** FIRST FLOP *** [2c 7d Th]\n*** FIRST TURN *** [2c 7d Th] [Jc]\n"
        "*** FIRST RIVER *** [2c 7d Th Jc] [3s]\n*** SECOND FLOP *** [2d 7h 4h]\n"
        "*** SECOND TURN *** [2d 7h 4h] [Kc]\n*** SECOND RIVER *** [2d 7h 4h Kc] [3d]\n"
        "*** FIRST SHOW DOWN ***\nBo: shows [7s 8s] (a pair)\nAnn Lee: shows [As Td] (a pair)\n"
        "*** SECOND SHOW DOWN ***\nBo: shows [7s 8s] (a pair)\nAnn Lee: shows [As Td] (ace high)\n"
    )
    assert list(table["action"]) == ["raise", "call"]
    assert table["profit"].isna().all()


@pytest.mark.parametrize(
    ("text", "most"),
    [
        (STARS.replace(" USD)", " - $20 Cap - USD)"), 39),
        (FULL_TILT.replace("No Limit", "$10 Cap No Limit"), 19),
        (FULL_TILT.replace("No Limit", "CAP NL"), 29),
        (STARS.replace("Alpha", "5 Cap Limit Omaha"), 99.2),
    ],
    ids=range(4),
)
def test_a_cap_shortens_the_stacks(read, text, most):
    assert read(text)["max_raise"][0] == most


@pytest.mark.parametrize(("heading", "most"), [("$0.50/$1 USD", 1), ("$50 USD NL", 99.2)])
def test_stakes_betray_limit_where_it_is_not_named(read, heading, most):
    opening = PARTY[: PARTY.index("Ann Lee raises")].replace("$50 USD NL", heading)
    assert read(opening + "Ann Lee folds\n")["max_raise"][0] == most


@pytest.mark.parametrize("chat", ['Bo said, "[Ks Kd]"', "Bo: [Ks Kd] Bo folds", "Cy shows [Ks Kd]"])
def test_chat_shows_no_cards(read, chat):
    text = FULL_TILT[: FULL_TILT.index("Bo calls")] + f"{chat}\nBo folds\n"
    assert list(read(text)["cards"]) == ["dealt", "unknown"]


def test_files_joined_without_a_line_end(read):
    assert read(STARS.rstrip() + FULL_TILT.rstrip() + ONGAME).attrs["hands"] == 3


def test_dashes_and_accents_as_editors_change_them(read):
    text = ABSOLUTE.replace(" - ", " – ").replace("Bo ", "Zoë ").replace("ë", "e\u0308", 1)
    assert list(read(text)["name"][:2]) == ["Ann Lee", "Zoë"]


def test_a_first_hand_without_its_heading_is_counted(read):
    assert read(STARS[40:] + FULL_TILT).attrs["skipped"] == {reasons.DAMAGED: 1}


def test_each_players_own_file_adds_its_cards_and_no_hand(read):
    anns = OPENING + "Ann Lee: raises $1 to $1.50\nBo: folds\n"
    bos = anns.replace("Ann Lee [As Td]", "Bo [7s 8s]").replace("3:04:05 ET", "9:04:05 CET")
    table = read(anns + bos)
    assert list(table["cards"]) == ["dealt", "dealt"]
    assert table.attrs["skipped"] == {reasons.REPEATED: 1}
    assert read(anns + anns.replace("As Td", "2s 2d")).attrs["hands"] == 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (OPENING + "Seat 3: Cy ($9 in chips)\nCy: folds\nAnn Lee: folds\n", reasons.NOT_HEADS_UP),
        (STARS.replace("Hold'em No Limit", "Omaha Pot Limit"), reasons.OTHER_GAME),
        (STARS[: STARS.index("Bo: calls $4")], reasons.CUT_OFF),
        (STARS[:130], reasons.DAMAGED),
        (STARS.replace("Bo: checks\n", "", 1), reasons.ILLEGAL),
        (STARS.replace("Bo: posts big blind $0.50\n", ""), reasons.ODD_BLINDS),
        (STARS, reasons.REPEATED),
        (STARS.replace("Hold'em No", "6+ Hold'em No"), reasons.OTHER_GAME),
        (STARS.replace("No Limit", "Pot Limit"), reasons.OTHER_GAME),
        (STARS.replace("*** HOLE", "Ann Lee: posts straddle $1\n*** HOLE"), reasons.ODD_BLINDS),
        (STARS.replace("Dealt to Ann Lee [As", "Dealt to Ann Lee [Es"), reasons.BAD_CARDS),
        (STARS.replace("pot $15", "pot $16"), reasons.WRONG_TOTALS),
        (STARS.replace("Rake $0.50", "Rake $0.40"), reasons.WRONG_TOTALS),
        (PARTY.replace("wins $14.50", "wins $15.50"), reasons.WRONG_TOTALS),
        (PARTY.replace("wins $14.50", "wins $4.50"), reasons.WRONG_TOTALS),
        (ONGAME.replace("+$7", "+$6"), reasons.WRONG_TOTALS),
        (PARTY.replace("Ann Lee wins", "Bo wins"), reasons.WRONG_PAYOFF),
    ],
    ids=range(17),
)
def test_a_bad_hand_is_skipped_quietly_and_counted(read, capsys, text, reason):
    table = read(f"{STARS}\n{text}")
    assert (table.attrs["hands"], table.attrs["skipped"]) == (1, {reason: 1})
    assert re.search(r"line 3[14]\)", table.attrs["notes"][0])
    assert capsys.readouterr() == ("", "")


def test_reading_needs_no_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pokerkit", None)
    assert len(read(STARS)) == 9
