"""Tables of decisions, as classes and laboratories save them."""

import contextlib
import itertools
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blufflab.agents import InputError
from blufflab.analysis import fit
from blufflab.app.browser.play.download import file_of
from blufflab.app.browser.play.visitors import Visitor
from blufflab.model.games import GAMES
from blufflab.model.inputs.decision_tables import read_tables
from blufflab.model.inputs.files import Files
from blufflab.model.inputs.players import PlayerReader
from blufflab.model.solvers.tree import tree_of

SAMPLES = Path(__file__).parents[1] / "samples" / "decisions"
SHORT = "name,state,action\nAnn,K,bet\nAnn,Q: check bet,call\nBo,J: bet,fold\nBo,K,check\n"
COUNTS = {("K", "bet"): 1, ("K", "check"): 1, ("Q: check bet", "call"): 1, ("J: bet", "fold"): 1}
HEADER = "name,session,hand,state,action,profit\n"
WEEK_1 = HEADER + "Ann,1,1,Q,check,-2\nAnn,1,1,Q: check bet,call,-2\nBo,1,1,K: check,bet,2\n"
WEEK_2 = HEADER + "Ann,1,2,J: bet,fold,-1\nBo,1,2,K,bet,1\n"
LAB = "Session,Subject,Period,state,action\nA,1,1,K,bet\nA,2,1,J: bet,fold\n"
LAB_B = "B,1,1,Q,check\nB,2,1,K: check,bet\n"
ZTREE = {"name": "Subject", "hand": "Period"}
OTREE = {"name": "participant.code", "card": "player.card", "betting": "player.betting"}


def counts(table):
    return dict(table[table["count"] > 0].set_index(["state", "action"])["count"])


def read(given, game="kuhn", **headings):
    return read_tables(
        [given] if isinstance(given, Path) else given, tree_of(GAMES[game]), headings
    )


def people(given, **headings):
    """Return each person's number of decisions."""
    return dict(read(given, **headings)[0].query("usable")["name"].value_counts())


@pytest.fixture
def folder(here):
    """`folder(a, b)` writes a.csv and b.csv, and returns their folder."""

    def written(*texts):
        for name, text in zip("abcdef", texts, strict=False):
            Path(f"{name}.csv").write_text(text)
        return Path()

    return written


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (SHORT, ""),
        ("Class 3\n\n" + SHORT.replace(",", ";").upper().replace("\n", "\r\n"), ""),
        (SHORT.replace("K,bet", "K,raise").replace("K,check", "K,call"), ""),
        (SHORT + "Bo,Q,\n,,\n", ""),
        (
            "p.code,name,state,p.card,Betting,action\n1,x,Ohio,K,,bet\n"
            '1,x,Utah,Q,"check, bet",call\n'
            "2,x,Iowa,j,bet,fold\n2,x,Ohio,K,,check\n",
            "--column name=p.code --column card=p.card",
        ),
    ],
)
def test_tables_as_people_save_them(blufflab, here, text, options):
    (here / "t.csv").write_text(text, newline="")
    assert counts(blufflab.table(f"fit t.csv --game kuhn --table states {options}")) == COUNTS
    assert ("t.csv, row 6" in blufflab.err) == ("Bo,Q" in text)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SHORT + "Bo,A,bet", "", "t.csv, row 6: Unknown state of kuhn: 'A'"),
        (SHORT + "Bo,K,fold", "", "row 6: 'fold' is no legal action in the state 'K'"),
        (SHORT + "Bo,K,call", "", "row 6: 'call' is no legal"),
        (SHORT + "Bo,K: bet,check", "", "row 6: 'check' is no legal"),
        (SHORT + ",K,bet", "", "row 6: name = ''"),
        (SHORT.replace("name", "who"), "", "--column name=HEADING"),
        (SHORT.replace("state", "card"), "", "no column 'betting'"),
        (SHORT[:18], "", "no decisions"),
        (SHORT, "--column hand=round", "no column 'round'"),
        (SHORT, "--column nme=who", "Did you mean 'name'"),
        (SHORT, "--column name", "name=participant.code"),
        (SHORT + "NA,K,bet", "", "row 6: name = 'NA' means that it is missing"),
        (SHORT + "ann,K,bet", "", "'Ann' in t.csv, row 2 and 'ann' in t.csv, row 6 look alike"),
        (SHORT + "7,K,bet\n007,K,bet", "", "look alike"),
        ("name,hand,state,action\nAnn,K,K,bet", "", "row 2: the column hand holds 'K'"),
        ("name,hand,betting,action\nAnn,K,,bet", "", "card=hand"),
        (
            "name,card,betting,action\nAnn,3,,bet",
            "",
            "Replace the codes with these words: J, Q, K.",
        ),
        (WEEK_1 + "Ann,1,1,K,bet,1", "", "t.csv, row 5 and t.csv, row 2 both give hand 1"),
        (WEEK_1 + 'Bo,1,"1,001",K,bet,1', "--free risk_after_loss", "can be read two ways"),
    ],
    ids=itertools.count(),
)
def test_mistakes(blufflab, here, text, options, message):
    (here / "t.csv").write_text(text)
    assert message in blufflab.error(f"fit t.csv --game kuhn {options}")


def test_a_number_is_one_person_however_it_is_spelt(folder):
    assert people(folder("name,state,action\n7,K,bet\n7.0,K,bet\nTotal,,")) == {"7": 2}
    assert {*read(Path())[0]["name"]} == {"7"}
    frame = pd.DataFrame({"name": [7, 7.0, "7"], "state": "K", "action": "bet"})
    assert people(frame) == {"7": 3}


def test_a_hand_column_can_be_named_as_the_card(folder):
    assert people(folder("name,hand,betting,action\nAnn,K,,bet"), card="hand") == {"Ann": 1}


def test_kuhn_is_not_fitted_as_leduc(folder):
    with pytest.raises(InputError, match="--game kuhn"):
        read(folder(SHORT + "Ann,K,bet\n" * 50), "leduc")
    assert len(read(folder(SHORT + "Ann,K: bet,raise\n" * 50), "leduc")[0]) == 54


# Laboratories


def test_z_tree_interleaves_tables_and_repeats_their_headers():
    rows, notes = read(SAMPLES / "ztree-one-treatment.xls", **ZTREE)
    states = tree_of(GAMES["kuhn"]).states
    said = rows.assign(state=[states[index].label for index in rows["state"]])
    assert said.groupby("name")["state"].agg(list).to_dict() == {
        "250302_1000 1": ["J", "Q", "J"],
        "250302_1000 2": ["K: bet", "K: check", "K: check"],
    }
    assert list(rows["kind"]) == [2, 1, 1, 1, 1, 1] and not notes


def test_z_tree_has_other_treatments_before_and_after(here):
    game = (SAMPLES / "ztree-one-treatment.xls").read_text()
    quiz = "250302_1000\t0\tsubjects\tPeriod\tSubject\tProfit\tAnswer\n"
    quiz += "".join(f"250302_1000\t0\tsubjects\t1\t{n}\t500\tyes\n" for n in range(1, 70))
    again = game.replace("_1000\t1\t", "_1000\t2\t").replace("Group\tProfit", "Profit\tGroup")
    (here / "250302_1000.xls").write_text(quiz + game + again)
    rows, _ = read(here, **ZTREE)
    assert list(rows.groupby("name")["session"].nunique()) == [2, 2]
    assert list(rows["profit"]) == ["0"] * 6 + ["1"] * 6


@pytest.mark.parametrize("headings", [ZTREE, {"name": "Subject"}])
def test_z_tree_numbers_subjects_afresh_in_each_session(headings):
    assert list(people(SAMPLES / "ztree-two-sessions", **headings).values()) == [3] * 4


def test_other_subject_numbers_that_start_again_are_asked_about(folder):
    with pytest.raises(InputError, match=r"row 2 and again in a.csv, row 4.*Session\+Subject"):
        read(folder(LAB + LAB_B), **ZTREE)
    assert [*people(Path(), name="Session+Subject")] == ["A 1", "A 2", "B 1", "B 2"]
    assert people(folder(LAB.replace("Subject", "name") + LAB_B)) == {"1": 2, "2": 2}
    files = (LAB + "\n").replace("Session", "day"), LAB.replace("Session", "day")[:32] + LAB_B
    for headings in (ZTREE, {"name": "Subject"}):
        with pytest.raises(InputError, match=r"(a.csv.*b.csv|b.csv.*a.csv).*name=file\+HEADING"):
            read(folder(*files), **headings)
    assert len(people(Path(), name="file+Subject", hand="Period")) == 4
    assert people(Path(), **ZTREE, session="file") == {"1": 2, "2": 2}


def test_r_writes_an_empty_cell_as_na():
    assert people(SAMPLES / "r-na.csv") == {"Ann": 2, "Bob": 1}
    assert "r-na.csv, row 5" in read(SAMPLES / "r-na.csv")[1][0]


@pytest.mark.parametrize("headings", [{}, OTREE, {"name": "participant.code"}])
def test_otree_is_asked_for_the_export_of_one_app(headings):
    with pytest.raises(InputError, match="export of one app"):
        read(SAMPLES / "otree-wide.csv", **headings)


def test_otree_is_asked_for_words():
    with pytest.raises(InputError, match=r"row 2: .* codes with these words: check, bet, fold, c"):
        read(SAMPLES / "otree-codes.csv", **OTREE, action="player.bet")
    with pytest.raises(InputError, match=r"--column name=HEADING.* 'participant.code'"):
        read(SAMPLES / "otree-codes.csv")


# Folders


def downloads(*totals):
    """Return what a person downloads from /play after so many hands, checking and calling."""
    game, visitor, files = GAMES["kuhn"], Visitor(), []
    visitor.name = "Ann"
    visitor.move_to(visitor.sit(game, PlayerReader(game, Files()).read("nash")), visitor.choice)
    for total in totals:
        while len(visitor.sitting.hands) < total:
            visitor.move(visitor.turn, "deal" if visitor.sitting.view is None else "call")
        files.append(file_of(visitor.played(game)).decode())
    return files


def test_a_second_download_counts_once_and_another_sitting_is_an_error(folder):
    early, late = downloads(50, 110)
    rows, notes = read(folder(early, late))
    pd.testing.assert_frame_equal(
        rows.drop(columns="file"), read(Path("b.csv"))[0].drop(columns="file")
    )
    assert (rows["deal"].nunique(), len(rows)) == (110, late.count("\n") - 1)
    assert "counts once" in notes[0]
    with pytest.raises(InputError, match=r"(a.csv.*b.csv|b.csv.*a.csv).*both give hand"):
        read(folder(*downloads(50), late))


@pytest.mark.parametrize(
    "texts",
    [
        (WEEK_1, WEEK_2),
        (WEEK_1, WEEK_1, WEEK_2),
        (WEEK_1, WEEK_1 + WEEK_2.removeprefix(HEADER)),
        (WEEK_1 + WEEK_1 + WEEK_2,),
        (WEEK_1.replace(",1,", ",1.0,").lower().title(), WEEK_2 + WEEK_1),
        (WEEK_1 + "Ann,1,2,,,0\nBo,1,2,K,,0\n", WEEK_2),
        (HEADER + "Ann,1,1,Q,check,\n", WEEK_2, WEEK_1),
    ],
    ids=itertools.count(),
)
def test_exports_that_overlap_give_each_decision_once(folder, texts):
    rows, _ = read(folder(*texts))
    assert sorted(rows["name"] + rows["hand"] + rows["profit"]) == [
        *("Ann1-2", "Ann1-2", "Ann2-1", "Bo12", "Bo21")
    ]
    assert rows["session"].nunique() == 2


@pytest.mark.parametrize("row", ["K,check,-2", "Q,bet,-2", "Q: check,bet,-2", "Q,check,1"])
def test_one_hand_told_two_ways_names_both_files(folder, row):
    with pytest.raises(InputError, match=r"(a.csv.*b.csv|b.csv.*a.csv).* of 'Ann'"):
        read(folder(WEEK_1, f"{HEADER}Ann,1,1,{row}"))


def test_exports_without_numbers_of_hands(folder):
    assert people(folder(SHORT, SHORT + "Ann,J,check\nCy,K,bet")) == {"Ann": 3, "Bo": 2, "Cy": 1}
    # One person's rows may agree by chance.
    assert people(folder(SHORT, SHORT.replace("Bo,K", "Bo,Q"))) == {"Ann": 4, "Bo": 4}
    long = SHORT + "Ann,J,check\n" * 20
    with pytest.raises(InputError, match="Add a hand column"):
        read(folder(long, long.replace("Bo,K", "Bo,Q")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WEEK_2.replace("fold", "flod"), "b.csv, row 2: 'flod' is no legal action"),
        (WEEK_2.replace("action", "acton"), "b.csv has no column 'action'"),
        (WEEK_2.removeprefix(HEADER), "b.csv has no column 'name'"),
        (WEEK_2.replace("-1", "-1,5"), "b.csv, row 2 has more cells"),
        ("PK\x03\x04 cut short", "b.csv is not a readable xlsx"),
    ],
    ids=itertools.count(),
)
def test_a_mistake_in_one_file_stops_the_fit(blufflab, folder, text, message):
    folder(WEEK_1, text)
    assert message in blufflab.error("fit . --game kuhn")


def test_only_what_is_no_table_of_decisions_is_passed_over(folder):
    policy = "state,action,probability\nK,bet,1\nJ,check,1\n"
    folder(WEEK_1, "name,hand,mark\nAnn,left,7\n", policy, "", HEADER)
    Path("saved by Excel.txt").write_text(WEEK_2.replace(",", "\t"), "utf-16")
    Path("notes.txt").write_text("Ann came late.\n")
    Path("Cy.ods").touch()
    rows, notes = read(Path())
    assert len(rows) == 5
    for note, name in zip(notes, ["b.csv", "c.csv", "d.csv", "notes.txt", "Cy.ods"], strict=True):
        assert name in note and "passed over" in note


def test_every_worksheet_of_decisions_is_read(folder):
    folder(WEEK_1, WEEK_2, "name,mark\nAnn,7\n")
    with pd.ExcelWriter("class.xlsx") as book:
        for name in "cab":
            pd.read_csv(f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    assert people(Path("class.xlsx")) == {"Ann": 3, "Bo": 2}


@st.composite
def damaged_tables(draw):
    """Return a sound table with a few cells or rows changed."""
    rows = [line.split(",") for line in SHORT.splitlines()]
    extra = ["session,hand,profit", "1,1,1", "1,2,-2", "1,1,-1", "2,1,1"]
    rows = [row + more.split(",") for row, more in zip(rows, extra, strict=True)]
    words = st.sampled_from([*sum(rows, []), "", '"', "card", "betting", "nan", "1e308", "1,5"])  # noqa: RUF017
    for _ in range(draw(st.integers(0, 3))):
        row, place = draw(st.sampled_from(rows)), draw(st.integers(0, 5))
        row[place : place + 1] = draw(st.lists(words | st.text(max_size=3), max_size=2))
    text = "\n".join(map(draw(st.sampled_from(",;\t")).join, rows))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-16", "cp1252"])), "replace")


def test_any_table_gives_a_result_or_a_clear_error(here):
    results = []

    @settings(max_examples=200)
    @given(damaged_tables() | st.binary(max_size=40), st.sampled_from(["", "risk_after_win"]))
    def read(data, free):
        (here / "t.csv").write_bytes(data)
        with contextlib.suppress(InputError):
            results.append(fit("t.csv", game="kuhn", free=free)["decisions"].sum())

    read()
    assert len(results) > 10 and set(results) <= {1, 2, 3, 4}
