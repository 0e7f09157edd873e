"""Rosters, edge lists and players, as people write them."""

import datetime
import io
import itertools
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

from blufflab.agents import InputError
from blufflab.model import PokerModel
from blufflab.model.inputs import files

SAMPLES = Path(__file__).parents[1] / "samples" / "rosters"
CLEAN = "name,confidence,risk_appetite,bluff\nZoë,0.1,-0.25,0.25\nBo,-0.1,1,1/3\n"
EXPECTED = [("Zoë", 0.1, -0.25, 0.25), ("Bo", -0.1, 1, 1 / 3)]


def workbook(*rows, **others):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for sheet, own in [(book.active, rows), *((book.create_sheet(t), others[t]) for t in others)]:
        for row in own:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def roster(folder, data):
    (folder / "r.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return [(agent.name, *agent.traits.values()) for agent in PokerModel(roster="r.csv").agents]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("\nZoë", "\n,-,-,-\nZoë"),
        CLEAN.replace("ë", "e\u0308").replace("-", "−"),
        CLEAN.replace("name,confidence,risk_appetite", " NAME , Confidence,Risk Appetite"),
        CLEAN.replace("risk_appetite", "RiskAppetite").replace("0.25\n", "25 %\n"),
        "Confidence survey, spring\n,,,\n\n" + CLEAN.replace("\nBo", "\n\n,,,\n# a comment\nBo"),
        CLEAN.replace("0.1,-0.25", '"0,1","-0,25"').replace("\n", ",\n"),
        CLEAN.replace("\nBo", "\nname,confidence,risk_appetite,bluff\nBo"),
        '"","name","confidence","risk_appetite","bluff","rule","count"\n'
        '"1","Zoë",0.1,-0.25,0.25,NA,NA\n"2","Bo",-0.1,1,"1/3",NA,1\n',
        workbook(["name", "mark"], ["Cy", 3], more=[CLEAN.split()[0].split(","), *EXPECTED]),
        workbook(["Players"], [], CLEAN.split()[0].split(","), *EXPECTED),
    ],
    ids=itertools.count(),
)
def test_a_roster_reads_as_people_save_it(here, data):
    assert roster(here, data) == EXPECTED


WESTERN = ["", "é", "José", "Zoë,Bo\n", "name\nO’Neil\n€uro™\n", "ÉÈÀ,çñß\n" * 500, "$$$_#1,<<|>>"]
WESTERN += ["# coding: cp1252\n# ±§ Müller\n", "# coding: utf-8\n# Søren\n", "a,b\n" * 5000 + "ë"]


@pytest.mark.parametrize("end", ["", "\n"])  # Only an even number of bytes could be UTF-16.
@pytest.mark.parametrize("text", WESTERN, ids=range(len(WESTERN)))
def test_windows_1252_is_read(text, end):
    assert files.decode((text + end).encode("cp1252")) == text + end


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_read_however_short_or_strange(encoding):
    marks = ["", "\ufeff"] if encoding == "utf-8" else ["\ufeff"]
    texts = [*WESTERN, "Иван,Ольга", "王伟", "🙂,🃏", "▶x", "♠♥♦♣ Łódź"]
    for mark, text, end in itertools.product(marks, texts, ["", "\n"]):
        assert files.decode((mark + text + end).encode(encoding)) == text + end


def test_what_windows_1252_cannot_be_is_read_as_mac_roman():
    assert files.decode("Hélène".encode("mac-roman")) == "Hélène"


@pytest.mark.parametrize(
    "data", [CLEAN.encode("utf-16")[:-1], CLEAN.encode("utf-16-be"), bytes(range(256)), bytes(8)]
)
def test_what_is_not_text_is_never_read_as_players(here, data):
    with pytest.raises(InputError, match=r"r\.csv"):
        roster(here, data)


def test_extra_columns_are_named_in_a_note(here, caplog):
    assert roster(here, "name,Age,bluff,bluff_se\nA,31,0,1\nB,45,1,1\n")[1] == ("B", 0, 0, 1)
    assert "ignored: Age, bluff_se" in caplog.text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.replace("confidence", "confidense"), "'confidense' looks like 'confidence'"),
        (CLEAN.replace("risk_appetite", "risk"), "'risk' looks like 'risk_appetite'"),
        (CLEAN.replace("bluff", "Bluff frequency"), "looks like 'bluff'"),
        (CLEAN.replace("1/3", "3"), "row 3: bluff = 3 .* one in 3 is written 1/3"),
        (CLEAN.replace("1/3", "NaN"), "row 3: bluff is empty"),
        (CLEAN.replace("1/3", "1/0"), "not a number"),
        (CLEAN.replace("1/3", "03-Jan"), "is a date"),
        (CLEAN.replace("1/3", ""), "row 3: bluff is empty"),
        (CLEAN.replace("-0.1,", "-1.1,"), "confidence = -1.1 must be from -1 to 1"),
        (CLEAN.replace("Bo", " Zoë"), "row 3: the name 'Zoë' is also in row 2"),
        (CLEAN.replace("0.1,-0.25", "0,1,-0,25"), "row 2 has more cells"),
        (CLEAN.replace("risk_appetite", "Bluff"), "'bluff' twice"),
        (CLEAN.replace("Bo", "ideal"), "belongs to the benchmark"),
        (CLEAN + "Total,0,0.75,0.58\n", "row of totals"),
        (CLEAN.partition("\n")[2], "no header"),
        (CLEAN.rpartition("Bo")[0], "at least 2 players"),
        (CLEAN.partition("\n")[0], "no players"),
        ("", "empty"),
        (bytes(range(256)), "no header"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (workbook(["name", "bluff"], ["A", datetime.date(2026, 1, 3)]), "is a date"),
    ],
    ids=range(21),
)
def test_a_bad_roster_is_refused_with_the_place_and_the_cause(here, data, message):
    with pytest.raises(InputError, match=message):
        roster(here, data)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("open_quote.csv", "row 3 opens a quotation mark"),
        ("percent_header.csv", "is 1 meant as 1% or as 100%"),
        ("formula_cell.xlsx", "row 2 has a formula .* Open the workbook .* and save it"),
        ("average_row.csv", "row 4: 'Average' looks like a row of totals"),
        ("greek.csv", "'α' looks like 'confidence'.* 'β' looks like 'risk_appetite'"),
        ("shift_risk.csv", "'shift' looks like 'confidence'.* 'risk_appetite'.* written 1/4"),
    ],
)
def test_a_roster_that_would_be_misread_is_refused(here, file, message):
    with pytest.raises(InputError, match=message):
        roster(here, (SAMPLES / file).read_bytes())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('name;bluff;notes\nA;0,1;"tight\nB;0,2;y\nC;0,3;6 ft 1"\n', "row 2 opens a quotation"),
        ('name,bluff\nA,0\nB,0\n"C,1\nD,1', "row 4 opens a quotation"),
        ("name,bluff\nA,0\nB,1\nClass mean:,0.5\n", "row of totals or averages"),
        (workbook(["name", "bluff %"], ["A", 0.25], ["B", 0.1]), "can be read two ways"),
        ("bluff\n0.1\n#DIV/0!\n0.2\n", "row 3: bluff = '#DIV/0!' is not a number"),
        ("type,count,confidence\nbold,3,0.2\nshy,1,0.1\nTotal,4,0.3\n", "row 4: 'Total' looks"),
        ("type,count,confidence\nbold,3,0.2\nbold Total,3,0.2\nshy,1,0\n", "row 3: 'bold Total'"),
        ("count,type,bluff\n3,bold,0.2\n1,shy,0\n2,Average,0.1\n", "row 4: 'Average' looks"),
        ("id,bluff\n1,0.2\n2,0\nMean,0.1\n", "row 4: 'Mean' looks"),
        (workbook(["name", "bluff"], ["A", 0], b=[["name", "bluff"], ["B", 1]]), "Both .* 'b'"),
    ],
    ids=itertools.count(),
)
def test_others_of_those_kinds(here, data, message):
    with pytest.raises(InputError, match=message):
        roster(here, data)


@pytest.mark.parametrize(
    "data",
    [
        "bluff\n0,1\n0,25\n",
        "name,bluff (%)\nA,10\nB,25\n",
        "name,bluff (%)\nA,10%\nB,1/4\n",
        'name,bluff,notes\nA,0.1,"tight,\nloose, wild, and sly"\nB,0.25,"6 ft',
        "name,confidence,alpha,bluff\nMax,0,3,0.1\nMin,0,4,0.25\n",
        workbook(["name", "bluff", "twice"], ["A", 0.1, "=2*B2"], ["B", 0.25], ["", "", "=2*B4"]),
        "type,bluff\naverage,0.1\nwild,0.25\n",
        "skill,bluff\naverage,0.1\naverage,0.25\n",
    ],
    ids=itertools.count(),
)
def test_their_harmless_neighbours_are_read(here, data):
    assert [player[-1] for player in roster(here, data)] == [0.1, 0.25]


def test_one_column_with_decimal_commas(here):
    players = roster(here, (SAMPLES / "one_column.csv").read_bytes())
    assert [player[1] for player in players] == [0.1, 0.25]


def with_saved_value(value, asks_to_calculate):
    """Return a workbook whose formula has a value beside it, which openpyxl never writes."""
    source = zipfile.ZipFile(io.BytesIO(workbook(["name", "bluff"], ["A", "=1/4"], ["B", 1])))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as book:
        for part in source.namelist():
            text = re.sub(
                r"</f><v ?/>|</f><v></v>", f"</f><v>{value}</v>", source.read(part).decode()
            )
            book.writestr(
                part, text if asks_to_calculate else text.replace('OnLoad="1', 'OnLoad="0')
            )
    return data.getvalue()


def test_a_formula_counts_only_once_it_was_worked_out(here):
    assert roster(here, with_saved_value(0.25, asks_to_calculate=True))[0][-1] == 0.25
    assert roster(here, with_saved_value(0, asks_to_calculate=False))[0][-1] == 0
    with pytest.raises(InputError, match="formula with no saved value"):
        roster(here, with_saved_value(0, asks_to_calculate=True))


def test_an_oversized_file_is_refused_unread(here):
    with (here / "r.csv").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        PokerModel(roster="r.csv")


@pytest.mark.parametrize("ranking", ["ranking.csv", "ranking.xlsx"])
def test_an_exported_ranking_is_a_roster(blufflab, here, ranking):
    (here / "r.csv").write_text("name,bluff,rule,play\n=1+1,0.5,utility,\n-x,0,,\nc,,,caller\n")
    (here / "e.toml").write_text('roster = "r.csv"\nrounds = 1\nhands = 20\n')
    blufflab(f"run e.toml --to {ranking}")
    assert ranking.endswith("xlsx") or "'=1+1" in (here / ranking).read_text()
    before, after = (
        {a.name: a.player.behaviour for a in PokerModel(roster=name).agents}
        for name in ("r.csv", ranking)
    )
    assert before == after


def links(folder, text):
    (folder / "e.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    players = [{"name": name} for name in ("Ann", "Bo", "Cy")]
    return PokerModel(players=players, pairing="network", file="e.csv").schedule.links.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "source,target\nAnn,Bo\nCy,Bo\n",
        "Ann,Bo\nCy,Bo\nBo,Ann\n",
        "Ann Bo {}\nBo Cy {}\n",
        "Friends\n\nweight;To;From\n1;Ann;Bo\n0,5;Bo;Cy\n",
        "one\tother\nAnn\tBo\nCy\tBo\n",
        "from,to,tie\nAnn,Ann,0\nAnn,Bo,1\nAnn,Cy,0\nBo,Cy,1\n",
        "Ann Bo 2.0\nAnn Cy 0.0\nBo Cy 1.0\n",
        "one,other,same sex\nAnn,Bo,0\nBo,Cy,1\n",
        workbook(["name"], ["Ann"], ["Bo"], ["Cy"], ["Ann"], links=[["Ann", "Bo"], ["Cy", "Bo"]]),
    ],
    ids=itertools.count(),
)
def test_an_edge_list_reads_as_people_save_it(here, text):
    assert links(here, text) == [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann,Bo\nAnne,Cy\n", "row 2: there is no player 'Anne'. Did you mean 'Ann'"),
        ("Anne,Bob\nAnn,Cy\n", "row 1: there is no player 'Anne'"),
        ("Ann,Bo\nCy,Cy\n", "to itself"),
        ("Ann,Bo\nCy\n", "row 2 needs two players"),
        ("source,target\n", "no links"),
        ("1,2\n2,3\n", "no player"),
        ("Ann,Bo,Cy\nBo,Cy\n", "row 1 names three players"),
        (workbook(["Ann", "Bo"], later=[["Bo", "Cy"]]), "Both .* sheet 'later'"),
    ],
    ids=itertools.count(),
)
def test_a_bad_edge_list(here, text, message):
    with pytest.raises(InputError, match=message):
        links(here, text)
