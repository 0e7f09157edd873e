"""What stands behind the page's panels, without a browser."""

import io
import json
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from blufflab.analysis import export
from blufflab.app.browser import leaderboard
from blufflab.app.browser import live as live_module
from blufflab.app.browser.charts import players
from blufflab.app.browser.charts.colouring import LINE, LOSS_TO_GAIN, LOW_TO_HIGH, TYPE
from blufflab.app.browser.choices import Choices
from blufflab.app.browser.downloads import experiment_file, experiment_name
from blufflab.app.browser.draft import Draft
from blufflab.app.browser.hands import hand_of
from blufflab.app.browser.live import Live
from blufflab.app.browser.panels import panels
from blufflab.app.browser.play.visitors import Visitor
from blufflab.app.browser.starts import default_experiment, first_run, start_named
from blufflab.app.browser.tab import Tab
from blufflab.model import PokerModel
from blufflab.runs import Experiment

RULE_FILE = """
from blufflab.agents.view import CALL, offer

def calls(view, traits, actions):
    offer(actions, CALL, 1.0)

def fails(view, traits, actions):
    offer(actions, CALL, 0.5)

def fails_once_mutated(view, traits, actions):
    offer(actions, CALL, 0.5 if traits.confidence else 1.0)
"""


def small(**changes):
    return default_experiment().replace({"population.size": 9, "hands": 20} | changes)


def played(experiment, rounds):
    live = Live(experiment)
    for _ in range(rounds):
        live.step()
    return live


def test_history_is_thinned_and_true(monkeypatch):
    monkeypatch.setattr(live_module, "MAX_MOMENTS", 8)
    experiment = small(**{"evolution.update": "imitation", "collect_every": 7})
    live, twin = played(experiment, 51), PokerModel(experiment, collect_every=1)
    for _ in range(51):
        twin.step()
    assert [moment.round for moment in live.history] == [*range(0, 51, 8), 51]
    assert live.model.observer.records.snapshots == []
    agents = twin.datacollector.get_agent_vars_dataframe()
    for moment in live.history:
        then = agents[agents["round"] == moment.round]
        assert moment.bankrolls.tolist() == then["bankroll"].tolist()
        assert moment.census["bluff_mean"] == pytest.approx(then["bluff"].mean())


def test_a_picked_founder_is_followed_through_its_descendants():
    live = played(small(**{"evolution.update": "imitation", "evolution.selection": 50}), 6)
    gone = set(range(9)) - set(live.lines.tolist())
    assert gone and panels(live, Choices()).picked not in gone
    for line in range(9):
        assert (
            live.index_of(line) is None if line in gone else live.lines[live.index_of(line)] == line
        )
    assert "no descendant" in panels(live, Choices(picked=min(gone))).hand["missing"]


@pytest.mark.parametrize(
    "keys",
    [
        {"game": "vajda", "exact": True},
        {"game": "coin-toss", "pairing": "random", "population": {"size": 3}},
        {"game": "holdem-limit", "players": ["caller", "folder"], "benchmarks": []},
        {"stack": 1, "pairing": "network", "network": {"kind": "lattice"}},
    ],
    ids=str,
)
def test_unusual_experiments_draw_every_panel(keys):
    experiment = Experiment(hands=10, **keys)
    shown = panels(played(experiment, 1), Choices(picked=99, x="precision", opponent=77))
    assert len(shown.leaderboard["rows"]) == experiment.initial_population.size
    assert shown.hand.get("missing") or shown.hand["decisions"]
    for chart in (shown.population, shown.history, shown.curves):
        assert json.loads(json.dumps(chart, allow_nan=False))["option"]["series"]


def test_a_long_leaderboard_keeps_its_ends_and_the_picked_player(monkeypatch):
    monkeypatch.setattr(leaderboard, "MAX_ROWS", 4)
    live = played(small(), 1)
    ids = live.ranking()["id"].tolist()
    board = leaderboard.leaderboard(live, ids[4])
    assert [row["id"] for row in board["rows"]] == [*ids[:2], ids[4], *ids[-2:]]
    assert "first and last 2 of 9" in board["cautions"][0]


def test_the_archive_holds_files_as_they_were_read_wherever_they_lay(here, blufflab):
    Path("study/run").mkdir(parents=True)
    Path("study/mine.py").write_text(RULE_FILE)
    Path("study/run/players.csv").write_text(
        "name,bluff,rule\na,0,../mine.py:calls\nb,0.2,utility\n"
    )
    Path("study/run/x.toml").write_text('game = "kuhn"\nhands = 100\nroster = "players.csv"')
    live = played(first_run(Experiment.read("study/run/x.toml"))[0], 2)
    Path("study/run/players.csv").write_text("changed since")
    assert experiment_name(live.experiment).endswith(".zip")
    zipfile.ZipFile(io.BytesIO(experiment_file(live.experiment, 2))).extractall("copy")
    printed = blufflab("run copy/run/blufflab-experiment.toml --workers 1 --format csv")
    assert printed == export(live.ranking(), format="csv")


def test_a_failing_rule_stops_the_run_with_its_message(here):
    Path("mine.py").write_text(RULE_FILE)
    live = played(small(game="kuhn", rule="mine.py:fails"), 2)
    assert "sum to 0.5" in live.fault and not live.running and live.ranking() is None
    assert "sum to 0.5" in panels(live, Choices()).curves["note"]


def test_a_rule_that_fails_in_round_2_leaves_round_1_on_screen(here):
    Path("mine.py").write_text(RULE_FILE)
    keys = {"rule": "mine.py:fails_once_mutated", "evolution": {"update": "moran"}}
    live = played(Experiment(game="kuhn", hands=20, population={"size": 9}, **keys), 1)
    scores, before = export(live.ranking(), format="csv"), panels(live, Choices())
    live.step()
    assert "sum to 0.5" in live.fault and live.round == 1
    assert export(live.ranking(), format="csv") == scores
    assert panels(live, Choices())[:5] == before[:5]


def points(chart):
    """Return the map's points by place."""
    (series,) = (s for s in chart["option"]["series"] if s.get("id") == "players")
    return {point["pick"]["place"]: point for point in series["data"]}


def colours(live, by):
    drawn = points(panels(live, Choices(colour=by)).population)
    return [drawn[place]["itemStyle"]["color"] for place in range(len(drawn))]


def test_points_stand_at_their_traits_and_are_red_for_losers_and_blue_for_winners():
    live = played(small(), 1)
    drawn = points(panels(live, Choices(x="bluff", y="confidence")).population)
    for agent in live.model.agents:
        point = drawn[agent.place]
        assert point["value"] == [agent.traits["bluff"], agent.traits["confidence"]]
        assert point["tip"][:2] == [agent.name, f"Profit: {agent.profit:.3g}"]
        red, _, blue = bytes.fromhex(point["itemStyle"]["color"][1:])
        assert np.sign(blue - red) in (0, np.sign(agent.profit))
    assert colours(live, "")[np.argmin(live.profits)] == LOSS_TO_GAIN[0]


def test_a_network_shows_any_trait_type_or_line():
    keys = {"pairing": "network", "network.kind": "lattice", "types": {"a": {"count": 4}, "b": {}}}
    first = played(small(**keys), 1)
    for trait in ("confidence", "risk_appetite", "bluff"):
        values, shown = [player.traits[trait] for player in first.players], colours(first, trait)
        assert [shown[np.argmin(values)], shown[np.argmax(values)]] == LOW_TO_HIGH[::4]

    live = played(small(**keys, **{"evolution.update": "imitation"}), 3)
    assert colours(live, "") == colours(live, "confidence")  # not one round's profit
    for by, kinds in (LINE, live.lines.tolist()), (TYPE, [p.type for p in live.players]):
        shown = colours(live, by)
        assert 1 < len(set(kinds)) == len(set(shown)) == len(set(zip(kinds, shown, strict=True)))


def test_a_crowded_map_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(players, "MAX_POINTS", 4)
    chart = panels(Live(small(players=["caller"])), Choices()).population
    assert len(points(chart)) == 3
    assert "Not shown: 1 without these traits. One player in 3 is shown." in chart["note"]


def test_the_living_lead_with_their_shares_and_the_extinct_are_marked():
    experiment = small(**{"evolution.update": "imitation", "evolution.selection": 50})
    shown, twin = panels(played(experiment, 4), Choices()), PokerModel(experiment)
    alive = [Counter(agent.line for agent in twin.agents)]
    for _ in range(4):
        twin.step()
        alive.append(Counter(agent.line for agent in twin.agents))

    rows = shown.leaderboard["rows"]
    counts = [alive[-1][row["id"]] for row in rows]
    assert counts == sorted(counts, reverse=True) and counts[-1] == 0
    for row, count in zip(rows, counts, strict=True):
        assert row["extinct"] == (row["cells"][2] == "extinct") == (count == 0)
        assert not count or float(row["cells"][2]) == pytest.approx(100 * count / 9, abs=0.51)

    below = np.zeros(5)
    for series in reversed(shown.history["option"]["series"]):
        top = np.array(series["data"])[:, 1]
        assert top - below == pytest.approx(
            [100 * then[series["pick"]["picked"]] / 9 for then in alive]
        )
        below = top
    assert below == pytest.approx(100)
    assert shown.history["title"] == f"{len(alive[-1])} of 9 lines alive"


def test_a_clicked_descendant_is_the_one_that_is_shown():
    live = played(small(**{"evolution.update": "imitation", "evolution.selection": 50}), 4)
    for place, point in points(panels(live, Choices()).population).items():
        note = panels(live, Choices(**point["pick"])).curves["note"]
        assert f"confidence {live.players[place].traits['confidence']:.3g}," in note


def test_equal_mean_traits_do_not_hide_each_other():
    keys = {"population": {"size": 4}, "evolution": {"mutation": 0}}
    chart = panels(played(Experiment(hands=10, **keys), 2), Choices()).traits
    lines = [series for series in chart["option"]["series"] if series["tip"]]
    assert len(lines) == 3 and all(series["data"] == lines[0]["data"] for series in lines)
    widths = [series["lineStyle"]["width"] for series in lines]
    assert widths[0] > widths[1] > widths[2]


def test_the_gold_line_the_cards_and_a_range_of_ranks_are_explained():
    shown = panels(played(small(game="kuhn", hands=200), 1), Choices(picked=3))
    gold = shown.history["option"]["series"][-1]["color"]
    assert [e["label"] for e in shown.history["legend"] if e["colour"] == gold] == ["p4"]
    assert [axis["data"] for axis in shown.curves["option"]["xAxis"]] == [["J", "Q", "K"]] * 2
    first = shown.leaderboard["rows"][0]["cells"][0]
    assert f"{first}: ranked 1, and could be 1 to {first[-2]}." in shown.leaderboard["note"]


def test_bars_are_the_chances_of_each_card():
    live = Live(Experiment(game="kuhn", players=["nash", "folder"]))
    bars = panels(live, Choices(picked=0)).curves["option"]["series"]
    folds, calls, raises = ([bar["value"] for bar in series["data"]] for series in bars[3:])
    # Kuhn's second player folds a jack, calls with a third of its queens, and with every king.
    assert calls == pytest.approx([0, 100 / 3, 100], abs=0.01)
    assert folds == pytest.approx([100, 200 / 3, 0], abs=0.01) and raises == [0, 0, 0]


def column(board, header):
    at = [column["header"] for column in board["columns"]].index(header)
    return {row["id"]: row["cells"][at] for row in board["rows"]}


def test_an_evolving_leaderboard_has_the_traits_of_the_living():
    keys = {"evolution.update": "imitation", "evolution.selection": 50, "evolution.mutation": 0.2}
    live = played(small(**keys), 8)
    shown = column(panels(live, Choices()).leaderboard, "Confidence")
    for line, cell in shown.items():
        own = live.values("confidence")[live.lines == line]
        assert float(cell) == pytest.approx(own.mean(), abs=0.006) if len(own) else cell == ""


def test_a_start_and_its_download_rank_against_the_opponent_of_its_question(blufflab):
    live = played(start_named("bluffing").experiment.replace({"hands": 40_000}), 1)
    board = panels(live, Choices()).leaderboard
    assert next(iter(column(board, "Profit against learner"))) == live.ranking()["id"][0]
    assert 0 < live.ranking()["bluff"][0] < 1
    needed = [column["header"] for column in board["columns"] if column["needed"]]
    assert needed == ["Rank", "Name", "Profit against learner", "Bluff"]
    Path("x.toml").write_bytes(experiment_file(live.experiment, 1))
    assert blufflab("run x.toml --workers 1 --format csv") == export(live.ranking(), format="csv")


def test_theories_is_a_start_whose_players_can_all_be_pointed_at():
    shown = panels(played(start_named("theories").experiment, 1), Choices())
    profits = column(shown.leaderboard, "Profit against nash")
    assert shown.leaderboard["rows"][0]["cells"][:2] == ["1", "precise"]
    assert all(cell.startswith("-") for cell in profits.values())
    drawn = points(shown.population).values()
    assert len({str(point["value"]) for point in drawn}) == 5
    assert len({str((point["value"], point["symbolOffset"])) for point in drawn}) == 13


def test_an_optional_trait_shows_and_mutates_only_once_it_is_changed():
    draft = Draft(small(game="kuhn", rule="qre", evolution={"update": "moran"}))
    for changed, edit in enumerate((draft, draft.edited("population.cursedness.mean", "0.5"))):
        shown = panels(live := played(edit.outcome, 4), Choices())
        headers = {column["header"] for column in shown.leaderboard["columns"]}
        colours = {label for _, label in shown.population["menus"][0]["options"]}
        for offered in (headers, colours):
            assert offered & {"Cursedness", "Loss aversion"} == set(["Cursedness"][:changed])
        assert (len({player.value("cursedness") for player in live.players}) > 1) == changed


def test_colours_span_the_living_and_not_the_founders():
    keys = {"evolution.update": "imitation", "evolution.selection": 50, "pairing": "network"}
    live = played(small(**keys), 12)
    founders = [player.traits["confidence"] for player in live.founders.values()]
    assert np.ptp(live.values("confidence")) < np.ptp(founders)
    assert {*LOW_TO_HIGH[::4]} <= {*colours(live, "confidence")}


def test_with_carried_stacks_hands_are_counted_and_stepped_as_they_were_played():
    keys = {"stack": 10, "carry_stacks": True, "session": 20, "hands": 80, "benchmarks": []}
    live = played(Experiment(players=["raiser", "caller"], **keys), 1)
    hands = list(live.model.dealer.transcribe(0))
    lengths, numbers = Counter(hand.session[0] for hand in hands), [h.number + 1 for h in hands]
    assert len(lengths) == 4 and max(lengths.values()) > 1 and len(hands) < 80
    asked = 1
    for hand, previous in zip(hands, [0, *numbers], strict=False):
        shown, (session, place) = hand_of(live, 0, 1, asked), hand.session
        assert (shown["number"] - shown["before"], shown["hands"]) == (place + 1, lengths[session])
        assert (shown["session_number"], shown["previous"]) == (session + 1, previous)
        asked = shown["next"]
    assert hand_of(live, 0, 1, asked)["number"] == 1


def test_bayesian_says_whom_it_takes_its_opponent_for():
    keys = {"players": ["ideal", "caller"], "candidates": ["caller", "folder"], "hands": 200}
    live = played(Experiment(game="kuhn", benchmarks=["bayesian"], **keys), 1)
    assert "takes its opponent for caller, 100%" in hand_of(live, 1, 2, 100)["moods"]
    assert column(panels(live, Choices()).leaderboard, "Profit against bayesian")


def test_a_person_is_entered_once_and_only_until_another_start():
    tab = Tab(start_named("drawn players"))
    for name in ("Ann", "Ann Lee"):
        tab.enter({"name": name, "confidence": 0.1})
    assert [player["name"] for player in tab.draft.value.outcome.players] == ["Ann Lee"]
    tab.start_from("tilt")
    assert tab.draft.value.outcome == start_named("tilt").experiment
    moods = next(group for group in tab.draft.value.sidebar() if "tilt" in group["name"])
    assert "drawn players" in moods["hint"]
    tab.close()


def test_a_reload_leaves_a_person_beside_the_same_population():
    visitor, before, after = Visitor(), *(Tab(start_named("drawn players")) for _ in range(2))
    before.step(), before.wait()
    assert visitor.population(before) is visitor.population(after) is before.live.value
    after.step(), after.wait()
    assert visitor.population(after) is after.live.value
