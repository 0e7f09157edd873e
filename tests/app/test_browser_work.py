"""Work that the page starts, follows and stops, without a browser."""

import threading
import time
from pathlib import Path

import pytest

from blufflab.analysis import rank
from blufflab.app.browser import runner
from blufflab.app.browser.choices import Choices
from blufflab.app.browser.live import Live
from blufflab.app.browser.panels import panels
from blufflab.app.browser.runner import Pace, Runner
from blufflab.app.browser.starts import default_experiment, start_from
from blufflab.app.browser.tab import Tab
from blufflab.model.progress import SOLVING
from blufflab.model.solvers import strategies
from blufflab.runs import Experiment, run

# Were the hands played ahead of this `step`, they would be played with other traits.
EARLY = """
from blufflab.model import PokerModel

class Early(PokerModel):
    def step(self):
        self.in_order()[0].set_traits(confidence=self.random.random())
        super().step()
"""


def small(**changes):
    return default_experiment().replace({"population.size": 9, "hands": 20} | changes)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def open_tab():
    tabs = []
    yield lambda experiment: tabs.append(Tab(start_from(experiment))) or tabs[-1]
    for tab in tabs:
        tab.close()
        tab.wait()


@pytest.mark.parametrize("own", [False, True])
def test_a_stopped_round_stands_still_and_then_gives_the_numbers_of_an_unbroken_one(
    own, here, monkeypatch
):
    monkeypatch.setattr(runner, "BRIEF_SECONDS", 0)
    monkeypatch.setattr(runner, "REPORT_SECONDS", 0)
    Path("early.py").write_text(EARLY)
    keys = {"model": "early.py:Early"} if own else {"evolution": {"update": "moran"}}
    experiment = Experiment(game="kuhn", hands=100_000, rounds=2, grid={"bluff": [0, 1]}, **keys)
    live, held = Live(experiment), []

    def changed():
        if (progress := work.progress) and progress.held:
            held.append(progress.share)
        elif progress and progress.share and len(held) == live.round:
            work.stop()

    work = Runner(live, changed)
    for round in (1, 2):
        work.ask(1)
        until(lambda: len(held) == round)  # noqa: B023
        hands = live.model.dealer.hands
        time.sleep(0.1)
        assert live.model.dealer.hands == hands and 0 < held[-1] < 1
        with live.lock:  # The page can still be drawn, as of the round before.
            assert (
                live.round == round - 1 and "unfinished" in panels(live, Choices()).hand["missing"]
            )
        work.ask(1)
        work.wait()
    assert live.ranking().equals(rank(run(experiment, workers=1)))


def test_step_plays_one_round_whatever_the_render_interval_and_no_click_is_lost(open_tab):
    tab = open_tab(small())
    tab.set_pace(Pace(rounds=100))
    for _ in range(3):
        tab.step()
    tab.wait()
    assert tab.showing.value.round == tab.live.value.model.round == 3


def test_play_ends_with_the_last_round(open_tab):
    tab = open_tab(small(rounds=5))
    tab.set_pace(Pace(rounds=3))
    tab.play()
    tab.wait()
    assert tab.showing.value == (5, None, True) and not tab.activity.value.playing


def test_reset_ends_a_long_round_and_its_threads(open_tab):
    before = set(threading.enumerate())
    tab = open_tab(small(hands=10**10))
    tab.play()
    until(lambda: (progress := tab.activity.value.progress) and progress.share)
    tab.draft.set(tab.draft.value.edited("hands", "20"))
    tab.reset()
    until(lambda: set(threading.enumerate()) <= before)
    assert tab.live.value.experiment == small()
    assert tab.showing.value.round == 0 and tab.activity.value == (False, None, False, None)


@pytest.mark.parametrize("edit", [("benchmarks.solver", True), ("rule", "equilibrium")])
def test_a_reset_that_must_solve_shows_progress_and_can_be_given_up(
    edit, open_tab, tmp_path, monkeypatch
):
    def endless(game):
        while True:
            next(strategies._iterations())
            time.sleep(0.01)

    monkeypatch.setattr(strategies, "solved", endless)
    monkeypatch.setattr(strategies.platformdirs, "user_cache_path", lambda name: tmp_path)
    tab = open_tab(small(players=[{"name": "listed", "confidence": 0.1}]))
    first = tab.live.value
    tab.draft.set(tab.draft.value.edited("stack", "37").edited(*edit))
    tab.reset()
    until(lambda: (progress := tab.activity.value.progress) and progress.task == SOLVING)
    assert list(tab.draft.value.edited("seed", "-1").errors) == ["seed"]
    tab.stop()
    until(lambda: not strategies._SOLVING.locked())
    tab.step()
    tab.wait()
    assert tab.live.value is first and first.round == 1
