"""What stands behind the page, without a browser."""

import base64
import io
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from blufflab.agents.errors import InputError
from blufflab.analysis import export
from blufflab.app.browser import leaderboard, plots
from blufflab.app.browser import live as live_module
from blufflab.app.browser.downloads import experiment_file, experiment_name
from blufflab.app.browser.draft import Draft, default_experiment, first_run
from blufflab.app.browser.hands import hand_of
from blufflab.app.browser.live import Live
from blufflab.app.browser.panels import Choices, panels
from blufflab.app.browser.tab import Driver, Tab
from blufflab.model import PokerModel
from blufflab.runs import Experiment
from blufflab.runs.experiment import BUNDLED

RULE_FILE = """
from blufflab.agents.view import CALL, offer

def calls(view, traits, actions):
    offer(actions, CALL, 1.0)

def fails(view, traits, actions):
    offer(actions, CALL, 0.5)
"""


def small(**changes):
    return default_experiment().replace({"population.size": 9, "hands": 20} | changes)


def played(experiment, rounds):
    live = Live(experiment)
    for _ in range(rounds):
        live.step()
    return live


def edited(experiment, edits):
    draft = Draft(experiment)
    for key, value in edits.items():
        draft = draft.edited(key, value)
    return draft


@pytest.mark.parametrize("name", BUNDLED)
def test_untouched_controls_change_nothing(name):
    experiment, _ = first_run(Experiment.read(name))
    assert Draft(experiment).outcome == experiment


def test_an_edit_leaves_the_rest_of_a_distribution_at_full_precision():
    traits = {"confidence": {"mean": 0.123456789, "sd": 0.2}, "bluff": {"high": 0.4}}
    base = Experiment(population={"size": 5, "risk_appetite": "1/3", **traits})
    edits = {"population.confidence.sd": "0", "population.bluff.low": "40%"}
    player = edited(
        base, edits | {"population.risk_appetite.sd": "0"}
    ).outcome.initial_population.players(0)[0]
    assert player.traits == {"confidence": 0.123456789, "risk_appetite": 1 / 3, "bluff": 0.4}


def test_controls_that_are_hidden_again_have_no_effect():
    there = {"rule": "utility", "population.precision.mean": "3", "pairing": "network"}
    there |= {"network.degree": "x", "evolution.update": "ruin", "evolution.mutation": "0.1"}
    draft = edited(small(), there)
    assert "network.degree = 'x'" in str(draft.outcome)
    for key, value in ("rule", "truncnorm"), ("pairing", "round-robin"):
        draft = draft.edited(key, value)
    assert draft.outcome.evolution.mutation == 0.1
    assert draft.edited("evolution.update", "none").outcome == small()


def test_changing_the_rule_drops_traits_that_it_lacks():
    base = Experiment(rule="utility", population={"size": 4, "precision": 3})
    assert edited(base, {"rule": "truncnorm"}).outcome.population == {"size": 4}


def test_drawn_players_join_the_listed_ones():
    assert edited(Experiment(), {"population.size": "5"}).outcome.initial_population.size == 48 + 5
    both = Experiment(players=["caller", "raiser"], population={"size": 3})
    assert edited(both, {"population.size": "0"}).outcome.initial_population.names == [
        "caller",
        "raiser",
    ]


@pytest.mark.parametrize(
    ("key", "text", "named"),
    [
        ("seed", "", "seed"),
        ("seed", "-1", "seed"),
        ("hands", "7", "must be even"),
        ("population.size", "0", "population.size"),
        ("population.size", "1", "at least 2"),
        ("population.size", "5000", "round-robin"),
        ("population.bluff.mean", "3", "from 0 to 1"),
        ("population.confidence.sd", "0,2", "such as 0.25"),
    ],
)
def test_a_bad_setting_is_named(key, text, named):
    outcome = edited(small(), {key: text}).outcome
    assert isinstance(outcome, InputError) and named in str(outcome)


def test_the_page_cannot_name_a_file():
    assert edited(small(), {"rule": "other.py:rule", "roster": "other.csv"}).edits == {}


def test_history_is_thinned_and_true(monkeypatch):
    monkeypatch.setattr(live_module, "MAX_MOMENTS", 8)
    experiment = small(**{"evolution.update": "imitation", "collect_every": 7})
    live, twin = played(experiment, 51), PokerModel(experiment, collect_every=1)
    for _ in range(51):
        twin.step()
    assert [moment.round for moment in live.history] == [*range(0, 51, 8), 51]
    assert live.model.observer.records.collector.model_vars["round"] == []
    agents = twin.datacollector.get_agent_vars_dataframe()
    for moment in live.history:
        then = agents[agents["round"] == moment.round]
        assert moment.bankrolls.tolist() == then["bankroll"].tolist()
        assert moment.census["bluff_mean"] == pytest.approx(then["bluff"].mean())


@pytest.mark.parametrize(
    "changes",
    [{}, {"game": "leduc"}, {"pairing": "network", "evolution.update": "imitation"}],
    ids=str,
)
def test_the_hands_shown_add_up_to_what_the_player_won_in_the_last_round(changes):
    live = played(small(**changes), 3)
    won = []
    for other in hand_of(live, 4, None, 1)["opponents"]:
        for number in range(1, 21) if other["name"] not in ("ideal", "nash") else ():
            result = hand_of(live, 4, other["place"], number)["result"]
            verb, amount = re.search(r"(wins|loses|splits) ([\d.]*)", result).groups()
            won.append(float(amount or 0) * (1 if verb == "wins" else -1))
    assert np.mean(won) == pytest.approx(live.model.in_order()[4].profit)


def test_a_bluff_is_shown_as_one():
    players = [{"name": "liar", "bluff": 1}, "caller"]
    live = played(Experiment(game="kuhn", hands=40, players=players), 1)
    firsts = set()
    for number in range(1, 41, 2):
        hand = hand_of(live, 0, 1, number)
        first = hand["decisions"][0]
        firsts.add(
            (*hand["seats"][0]["cards"], first["strength"], first["believed"], first["bluff"])
        )
    assert firsts == {
        ("J", "0.00", "1.00", True),
        ("Q", "0.50", "0.50", False),
        ("K", "1.00", "1.00", False),
    }


def test_colours_are_each_players_own_profit():
    live = played(small(), 1)
    assert plots.profits(live) == pytest.approx([agent.profit for agent in live.model.in_order()])


def test_a_picked_founder_is_followed_through_its_descendants():
    live = played(small(**{"evolution.update": "imitation", "evolution.selection": 50}), 6)
    gone = set(range(9)) - set(live.lines.tolist())
    assert gone and panels(live, Choices(), {}).picked not in gone
    for line in range(9):
        assert (
            live.index_of(line) is None if line in gone else live.lines[live.index_of(line)] == line
        )
    assert "no descendant" in panels(live, Choices(picked=min(gone)), {}).hand["missing"]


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
    shown = panels(played(experiment, 1), Choices(picked=99, x="precision", opponent=77), {})
    assert len(shown.leaderboard["rows"]) == experiment.initial_population.size
    assert shown.hand.get("missing") or shown.hand["decisions"]
    for panel in (shown.population, shown.history, shown.curves):
        assert ElementTree.fromstring(base64.b64decode(panel["image"].partition(",")[2])).tag


def test_a_long_leaderboard_keeps_its_ends_and_the_picked_player(monkeypatch):
    monkeypatch.setattr(leaderboard, "MAX_ROWS", 4)
    live = played(small(), 1)
    ids = live.ranking()["id"].tolist()
    board = leaderboard.leaderboard(live, ids[4])
    assert [row["id"] for row in board["rows"]] == [*ids[:2], ids[4], *ids[-2:]]
    assert "first and last 2 of 9" in board["cautions"][0]


def test_threads_draw_what_one_would_and_leave_matplotlib_alone():
    live, before = played(small(), 1), dict(matplotlib.rcParams)
    with ThreadPoolExecutor(4) as pool:
        images = set(pool.map(lambda _: plots.history(live, 0), range(4)))
    assert images == {plots.history(live, 0)}
    assert dict(matplotlib.rcParams) == before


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
    assert "sum to 0.5" in panels(live, Choices(), {}).curves["note"]


def test_a_step_that_play_began_before_reset_leaves_the_new_run_alone():
    tab = Tab(small())
    with ThreadPoolExecutor(1) as play:
        play.submit(Driver(tab).step).result()
        driver = Driver(tab)
        play.submit(driver.step).result()
    assert driver.steps == 0
    (again := threading.Thread(target=driver.step)).start()
    again.join()
    driver.step()
    assert driver.steps == 2


def test_play_stops_with_the_last_round_or_the_tab():
    driver = Driver(Tab(small(rounds=2)))
    for _ in range(3):
        driver.step()
    assert driver.steps == 2 and not driver.running
    driver = Driver(driver.tab)
    assert driver.running
    driver.tab.close()
    assert not driver.running
