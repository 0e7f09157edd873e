import copy
import json
import pickle

import pandas as pd
import pytest

from blufflab.analysis import figures, rank
from blufflab.app.browser.leaderboard import LIVING, NO_INTERVALS, leaderboard
from blufflab.app.browser.live import Live
from blufflab.model.notes import Kind, Note, note_kind
from blufflab.runs import Experiment, run

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def unfinished():
    results = run(Experiment(game="kuhn", grid={"bluff": [0, 0.2]}, rounds=1, hands=20), workers=1)
    results.runs["finished"] = False
    return rank(results)


def heading(table):
    return figures.ranking(table).figure.get_suptitle()


def reword(table):
    notes = table.attrs["notes"]
    table.attrs["notes"] = [Note(f"Text {k}.", note_kind(note)) for k, note in enumerate(notes)]
    return dict(zip(notes, table.attrs["notes"], strict=True))


def test_notes_are_strings_that_keep_their_kind_in_copies(unfinished):
    notes = unfinished.attrs["notes"]
    assert json.loads(json.dumps(notes)) == notes
    for table in (
        unfinished.head(1),
        copy.deepcopy(unfinished),
        pickle.loads(pickle.dumps(unfinished)),
    ):
        assert table.attrs["notes"] == notes
        assert [*map(note_kind, table.attrs["notes"])] == [
            Kind.UNFINISHED,
            Kind.REMARK,
            *[Kind.CAUTION] * 2,
        ]


def test_a_table_read_back_from_parquet_is_still_drawn_as_unfinished(unfinished):
    unfinished.to_parquet("ranking.parquet")
    table = pd.read_parquet("ranking.parquet")
    assert table.attrs["notes"] == unfinished.attrs["notes"]
    assert heading(table) == "Unfinished results"


def test_rewording_a_note_does_not_change_a_figure(unfinished):
    reword(unfinished)
    assert heading(unfinished) == "Unfinished results"
    unfinished.attrs["notes"][0] = "A note of my own."
    assert not heading(unfinished)


def test_rewording_a_note_does_not_move_it_on_the_leaderboard():
    live = Live(Experiment(game="kuhn", grid={"bluff": [0, 0.2]}, evolution={}, hands=20))
    live.step()
    before = leaderboard(live, 0)
    assert [caution.split()[:4] for caution in before["cautions"]] == [
        NO_INTERVALS.split()[:4],
        LIVING.split()[:4],
        ["Profit", "is", "no", "measure"],
    ]
    reword(live.ranking())
    live.ranking().attrs["notes"].append("Only a note of my own.")
    after = leaderboard(live, 0)
    assert after["cautions"][:2] == before["cautions"][:2]
    assert [caution[:4] for caution in after["cautions"][2:]] == ["Text"]
    assert after["notes"][-1] == "Only a note of my own."


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_advice_is_for_the_terminal_and_not_for_a_paper(blufflab, format):
    keys = "--set game=kuhn --set hands=2 --set rounds=2 --set evolution.selection=50"
    blufflab(f"run {keys} --set pairing=random --workers 1 --out r")
    paper = blufflab(f"rank r --format {format}")
    assert "luck is selected too" in paper and "No intervals" in paper
    for advice in ("exact = true", "Use more replicates"):
        assert advice in blufflab.err and advice not in paper
    assert "final_share" not in paper.replace("\\", "")
