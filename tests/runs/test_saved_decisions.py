"""`match --save FILE.csv`, and the columns of a table of decisions that say more than its play."""

import pandas as pd
import pytest

from blufflab.agents.errors import InputError
from blufflab.analysis import fit
from blufflab.model import match
from blufflab.model.games import GAMES
from blufflab.model.inputs.decision_tables import read_tables
from blufflab.model.solvers.tree import tree_of
from blufflab.runs import save_hands

MOODY = "name=a,rule=utility,risk_after_loss=0.5"
CLASS = """name,hand,state,action,profit,decided_by,Study Arm
Ann,1,Q,check,-1,timeout,007
Ann,1,Q: check bet,fold,-1,Timeout,007
Ann,2,K: check,bet,1,person,007
Bo,1,J: bet,fold,-1,,High
robot,1,K,bet,1,bot,High
"""


def read(given, game="kuhn", **options):
    return read_tables(given, tree_of(GAMES[game]), {}, **options)


@pytest.mark.parametrize("duplicate", [True, False])
@pytest.mark.parametrize(
    ("game", "player"), [("vajda", "name=a"), ("kuhn", "name=a"), ("leduc", MOODY)]
)
def test_the_table_holds_the_hands_of_the_match(game, player, duplicate, here):
    keys = {"game": game, "hands": 110, "session": 20, "duplicate": duplicate}
    save_hands("h.csv", player, "name=b,play=random", **keys)
    table = pd.read_csv("h.csv")
    hands = table.drop_duplicates(["name", "session", "hand"]).groupby("name")["profit"]
    profit = match(player, "name=b,play=random", **keys)["profit"][0]
    assert hands.size().tolist() == [110, 110]
    assert hands.mean().tolist() == pytest.approx([profit, -profit])
    rows, notes = read(["h.csv"], game)
    assert (len(rows), notes) == (len(table), [])
    assert rows["deal"].nunique() == (55 if duplicate else 220)


@pytest.mark.parametrize("player", ["caller", MOODY])
def test_a_duplicate_deal_gives_each_player_the_card_that_the_other_had(player, here):
    save_hands("h.csv", player, "name=b,play=caller", game="leduc", hands=110, session=20)
    table = pd.read_csv("h.csv").dropna().drop_duplicates(["name", "session", "hand"])
    for _, deal in table.groupby("duplicate_deal"):
        mine, theirs = (own["state"].str[0].tolist() for _, own in deal.groupby("name"))
        assert len(mine) == 2 and mine == theirs[::-1]


def test_fit_finds_the_traits_in_a_saved_table(blufflab):
    player = "name=a,rule=equilibrium,bluff=0.3"
    blufflab(f"match {player} name=b,play=nash --game kuhn --hands 2000 --save h.csv")
    found = blufflab.table("fit h.csv --game kuhn").set_index("name")
    assert 0 < found.loc["a", "bluff_low"] < 0.3 < found.loc["a", "bluff_high"]
    assert found.loc["b", "bluff_low"] <= 0 <= found.loc["b", "bluff_high"]
    assert fit("h.csv", game="kuhn", without="b")["n_units"][0] == 1000


@pytest.mark.parametrize(
    ("names", "saved"),
    [
        (["=1+1", "=1+1"], ["=1+1", "=1+1 (2)"]),
        (["Zoë", "zoë"], ["Zoë", "zoë (2)"]),
        (["NA", 'a, "b"'], ["NA (1)", 'a, "b"']),
    ],
)
def test_any_two_names_are_read_back_as_two_players(names, saved, here):
    save_hands("h.csv", *({"name": name} for name in names), game="kuhn", hands=10)
    assert read(["h.csv"])[0]["name"].unique().tolist() == saved
    assert not pd.read_csv("h.csv")[["name", "opponent"]].stack().str.startswith("=").any()


@pytest.mark.parametrize(
    ("options", "message"), [("--save h.xlsx", ".csv"), ("--save h.csv --exact", "no hands")]
)
def test_a_refused_table_is_not_written(blufflab, here, options, message):
    assert message in blufflab.error(f"match nash nash --game kuhn {options}")
    assert not list(here.iterdir())


def test_timeouts_and_bots_are_left_out_but_a_timeout_keeps_its_profit(here):
    (here / "class.csv").write_text(CLASS)
    for given in (["class.csv"], pd.read_csv("class.csv")):
        rows, notes = read(given)
        assert rows["name"].tolist() == ["Ann", "Ann", "Ann", "Bo"]
        assert rows["usable"].tolist() == [False, False, True, True]
        assert rows["profit"].tolist() == ["-1", "-1", "1", "-1"]
        assert notes == ["Decisions that no person made are left out: 2 by a timeout, 1 by a bot."]


@pytest.mark.parametrize(
    ("cell", "message"), [("1", "row 0.*decided_by.*timeout"), ("bot", "no person.*5 by a bot")]
)
def test_a_code_in_decided_by_or_no_person_at_all_is_an_error(cell, message, here):
    (here / "class.csv").write_text(CLASS)
    with pytest.raises(InputError, match=message):
        read(pd.read_csv("class.csv").assign(decided_by=cell))


def test_extra_columns_are_kept_as_text(here):
    (here / "class.csv").write_text(CLASS)
    for given in (["class.csv"], pd.read_csv("class.csv")):
        rows, _ = read(given, extra=["study_arm", "name+hand"])
        assert rows["extra:study_arm"].tolist() == ["007", "007", "007", "High"]
        assert rows["extra:name+hand"].tolist() == ["Ann 1", "Ann 1", "Ann 2", "Bo 1"]
    with pytest.raises(InputError, match=r"class\.csv has no column 'arm'.*'Study Arm'"):
        read([here], extra=["arm"])


def test_rows_of_another_game_are_not_fitted_as_this_one(blufflab):
    for file, keys in {"high": "--set bet=2 --set ranks=5", "usual": ""}.items():
        blufflab(
            f"match name={file},play=caller folder --game kuhn {keys} --hands 10 --save {file}.csv"
        )
    assert "kuhn (bet=2, ranks=5), not of kuhn." in blufflab.error("fit high.csv --game kuhn")
    rows, notes = read(["high.csv", "usual.csv"])
    assert set(rows["name"]) == {"usual", "folder"}
    assert notes == ["Rows of another game are left out: 20, of kuhn (bet=2, ranks=5)."]
    assert len(read(pd.read_csv("usual.csv").assign(game="practice"))[0]) == 20
