"""Real processes that fail, die and are killed."""

import json
import os
import signal
import socket

import distributed
import psutil
import pytest
from stored import assert_same_tables, start, wait_for

from blufflab.agents import InputError
from blufflab.runs import Experiment, RunError, load, run
from blufflab.runs.running import executors

# Cell 2 waits at a gate while the file `hold` exists, so a test can strike at a known moment.
RULE = """
import os, pathlib, time
from blufflab.agents import CALL, FOLD, offer

def gated(view, traits, actions):
    here = pathlib.Path({here!r})
    if traits.confidence == 0.2 and (here / "hold").exists():
        (here / f"waiting-{{os.getpid()}}").touch()
        while (here / "hold").exists():
            time.sleep(0.05)
    if traits.confidence == 0.2 and (here / "fail").exists():
        raise ValueError("told to fail")
    offer(actions, CALL if view.strength + traits.confidence > 0.4 else FOLD, 1)
"""
EXPERIMENT = """
game = "kuhn"
rule = "rule.py:gated"
rounds = 2
hands = 20
players = [{ name = "probe" }, "random"]
[sweep]
"players.probe.confidence" = [0, 0.1, 0.2, 0.3]
"""


@pytest.fixture
def study(here):
    (here / "rule.py").write_text(RULE.format(here=str(here)))
    (here / "e.toml").write_text(EXPERIMENT)
    run("e.toml", "whole", workers=1)
    started = []
    yield lambda *command: started.append(start(*command)) or started[-1]
    for process in started:
        process.kill()
        process.communicate()


def held_worker(here, folder):
    """Wait until cell 2 is at the gate and cell 0 is stored. Return the waiting process's id."""
    wait_for((here / folder / "progress/c00000-r000000.json").exists)
    return int(wait_for(lambda: list(here.glob("waiting-*")))[0].name.split("-")[1])


def finish(here, folder):
    (here / "hold").unlink(missing_ok=True)
    assert "unfinished" in load(folder).unfinished
    run("e.toml", folder, workers=1)
    assert_same_tables("whole", folder)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_that_raises_is_named_and_the_others_are_kept(here, study, workers):
    (here / "fail").touch()
    with pytest.raises(
        InputError, match=r"cell 2 \(players.probe.confidence=0.2\), replicate 0.*told to"
    ):
        run("e.toml", "out", workers=workers)
    assert load("out").runs["cell"].tolist() == [0, 1, 3]
    (here / "fail").unlink()
    finish(here, "out")


def test_a_dead_worker_ends_the_command_with_an_error_that_names_the_run(here, study):
    (here / "hold").touch()
    command = study("blufflab", "run", "e.toml", "--out", "out", "--workers", "2")
    os.kill(held_worker(here, "out"), signal.SIGKILL)
    errors = command.communicate(timeout=120)[1]
    assert command.returncode == 1
    assert "A worker died" in errors
    assert "cell 2" in errors
    assert "Traceback" not in errors
    finish(here, "out")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_command_leaves_no_worker_and_no_lock(here, study, how):
    (here / "hold").touch()
    command = study("blufflab", "run", "e.toml", "--out", "out", "--workers", "2")
    worker = psutil.Process(held_worker(here, "out"))
    with pytest.raises(InputError, match="Another process is writing"):
        run("e.toml", "out")
    command.send_signal(how)
    errors = command.communicate(timeout=120)[1]
    if how == signal.SIGINT:
        assert command.returncode == 130
        assert "the same command goes on" in errors
        assert "Traceback" not in errors
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 20)
    finish(here, "out")


def test_dask_finishes_with_one_of_two_workers_killed_and_no_shared_files(here, study, monkeypatch):
    elsewhere = here / "cluster"
    elsewhere.mkdir()
    monkeypatch.chdir(elsewhere)
    local = "--host", "127.0.0.1", "--no-dashboard"
    quiet = "--dashboard-address", "127.0.0.1:0"
    study("dask", "scheduler", *local, *quiet, "--port", "0", "--scheduler-file", "s.json")
    text = wait_for(lambda: (elsewhere / "s.json").exists() and (elsewhere / "s.json").read_text())
    address = json.loads(text)["address"]
    workers = [
        study("dask", "worker", address, *local, *quiet, "--no-nanny", "--nthreads", "1")
        for _ in range(2)
    ]
    monkeypatch.chdir(here)
    (here / "hold").touch()
    command = study("blufflab", "run", "e.toml", "--out", "out", "--scheduler", address)
    wait_for((here / "out/manifest.json").exists)
    (here / "rule.py").unlink()
    victim = int(wait_for(lambda: list(here.glob("waiting-*")))[0].name.split("-")[1])
    assert victim in [worker.pid for worker in workers]
    os.kill(victim, signal.SIGKILL)
    (here / "hold").unlink()
    errors = command.communicate(timeout=240)[1]
    assert command.returncode == 0, errors
    assert_same_tables("whole", "out")
    assert not list(elsewhere.rglob("*.parquet"))


MODEL = """
import os, pathlib, time
from blufflab.agents import PokerAgent
from blufflab.model import PokerModel
from blufflab.runs.running import pieces

here = pathlib.Path({here!r})
pieces.PIECE_SECONDS = 0 if (here / "hold").exists() else pieces.PIECE_SECONDS

class Chaser(PokerAgent):
    losses = 0

    def step(self):
        self.losses += self.profit < 0
        self.set_traits(bluff=self.random.random() * self.losses / self.model.round)

class Casino(PokerModel):
    agent_class = Chaser
    agent_reporters = {{"losses": "losses"}}

    def evolve(self):
        self.draws = [*getattr(self, "draws", []), self.rng.random()]
        Chaser(self, parent=self.in_order()[int(sum(self.draws))])
        while self.round == 4 and (here / "hold").exists():
            (here / f"waiting-{{os.getpid()}}").touch()
            time.sleep(0.05)
"""


@pytest.mark.parametrize("where", ["workers", "dask"])
def test_a_users_model_killed_and_resumed_equals_an_unbroken_run(here, study, where):
    (here / "m.py").write_text(MODEL.format(here=str(here)))
    (here / "m.toml").write_text('model = "m.py:Casino"\nrounds = 6\nhands = 20\nreplicates = 2')
    run("m.toml", "unbroken", workers=1)
    (here / "hold").touch()
    command = study("blufflab", "run", "m.toml", "--out", "out", "--workers", "2")
    wait_for(lambda: len(list(here.glob("waiting-*"))) == 2)
    command.kill(), command.wait()
    assert load("out").runs["rounds"].tolist() == [3, 3]
    (here / "hold").unlink()
    if where == "workers":
        run("m.toml", "out", workers=2)
    else:
        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
        with distributed.LocalCluster(n_workers=1, **options) as cluster:
            run("m.toml", "out", scheduler=cluster.scheduler_address)
    assert_same_tables("unbroken", "out")


def test_no_scheduler_at_the_address(here, monkeypatch):

    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:  # Ours, and bound but not listening.
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            run(Experiment(hands=2), scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_an_unforeseen_failure_is_not_blamed_on_the_input(here, monkeypatch):
    monkeypatch.setattr("blufflab.model.play.dealer.Dealer.open", lambda *arguments: 1 / 0)
    with pytest.raises(RunError, match="cell 0, replicate 0: ZeroDivisionError"):
        run(Experiment(hands=2))
