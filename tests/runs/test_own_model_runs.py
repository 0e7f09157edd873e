"""A user's model, stored, resumed, swept and analysed."""

import json
import shutil
import sys
import types

import distributed
import pandas as pd
import pytest
from stored import assert_same_tables

from blufflab.agents import InputError, PokerAgent
from blufflab.analysis import compare, effects, rank, write_report
from blufflab.model import PokerModel, match
from blufflab.runs import Experiment, load, run
from blufflab.runs.running import pieces
from blufflab.runs.storage.store import Store

SOURCE = """
import random
from pathlib import Path
import numpy as np
from mesa.discrete_space import OrthogonalMooreGrid
from blufflab.agents import PokerAgent
from blufflab.model import PokerModel

Path("ran").touch()

class Chaser(PokerAgent):
    losses = 0

    def step(self):
        if self.profit < 0:
            self.losses += 1
            self.set_traits(bluff=min(self.bluff + self.model.push * self.random.random(), 1))

class Casino(PokerModel):
    agent_class = Chaser
    push = 0.1
    model_reporters = {"richest": lambda m: max(a.bankroll for a in m.agents), "motto": "motto"}
    agent_reporters = {"losses": "losses", "behind": lambda a: a.bankroll < 1000}

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.motto, self.fallen = "<b>", []

    def pair(self):
        ladder = list(self.agents.shuffle().sort("bankroll"))
        return zip(ladder[::2], ladder[1::2])

class Churn(Casino):
    def evolve(self):
        best, *_, worst = self.agents.sort("bankroll")
        self.fallen.append(worst)
        worst.remove()
        Chaser(self, parent=best).set_traits(confidence=self.rng.uniform(-0.1, 0.1))
        if self.round == 2:
            Chaser(self, {"name": "late", "bluff": len(self.fallen) / 10})
        if self.round == 3 and self.replicate == 0:
            Chaser(self, {"name": "rare"})

class Early(Casino):
    def step(self):
        for agent in self.agents:
            agent.set_traits(confidence=self.random.uniform(-0.5, 0.5))
        super().step()
        self.running = self.round < 3

class Club(Casino):
    model_reporters = {"members": lambda m: len(m.club)}

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.club = self.agents.select()
        for agent in self.club:
            agent.itself = agent

    def evolve(self):
        self.in_order()[0].remove()
        Chaser(self)

class Watcher(PokerModel):
    model_reporters = {"richest": lambda m: max(a.bankroll for a in m.agents)}

class Town(PokerModel):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.grid = OrthogonalMooreGrid((10, 10), torus=True, random=self.random)
        for cell in self.grid:
            cell.neighborhood
        for agent, cell in zip(self.agents, self.grid.all_cells):
            agent.home = cell
            cell.add_agent(agent)

    def pair(self):
        visits = [(a, a.home.neighborhood.select_random_cell()) for a in self.agents]
        return [(a, b) for a, cell in visits for b in cell.agents]

TAX = np.random.random()

class Lottery(Casino):
    agent_reporters = {"luck": lambda a: random.random()}

    def pair(self):
        return [random.sample(self.in_order(), 2) for _ in range(3)]

    def evolve(self):
        random.choice(self.in_order()).bankroll -= TAX * np.random.random()

class Late(Casino):
    def evolve(self):
        self.motto = str(1 / (3 - self.round))
"""
KEYS = {"grid": {"confidence": [-0.2, -0.1, 0, 0.1, 0.2]}, "rounds": 4, "hands": 100}


@pytest.fixture(autouse=True)
def casino(here):
    (here / "c.py").write_text(SOURCE)


def run_with_stops(monkeypatch, experiment, folder):
    add = Store.add

    def add_and_stop(*arguments):
        add(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pieces, "PIECE_SECONDS", 0)  # A piece for each batch.
        patch.setattr(Store, "add", add_and_stop)
        for stops in range(100):
            try:
                run(experiment, folder, workers=1)
                return stops
            except KeyboardInterrupt:
                pass


@pytest.mark.parametrize("name", ["Casino", "Churn", "Early", "Club", "Watcher", "Town", "Lottery"])
def test_a_live_an_unbroken_and_a_much_interrupted_run_agree(monkeypatch, name):
    experiment = Experiment(model=f"c.py:{name}", **KEYS | {"hands": 20_000}, replicates=2)
    whole = run(experiment, "whole", workers=1)
    assert run_with_stops(monkeypatch, experiment, "broken") >= 6
    assert_same_tables("whole", "broken")
    model = PokerModel(experiment)
    model.run_model()
    for table in ("rounds", "population", "scores"):
        stored = whole.table(table).query("replicate == 0")
        pd.testing.assert_frame_equal(load(model).table(table), stored)


def test_a_grid_and_the_global_generators_give_the_same_tables_on_any_workers():
    experiment = Experiment(**KEYS, replicates=2, sweep={"model": ["c.py:Town", "c.py:Lottery"]})
    assert_same_tables(*(run(experiment, f"on{n}", workers=n).folder for n in (1, 2)))


IMPORTING = {
    "m.py": """
import helper, town.rates
from blufflab.model import PokerModel

class M(PokerModel):
    model_reporters = {"levy": lambda m: helper.LEVY + town.rates.RATE + m.late()}

    def late(self):
        from notes.extra import EXTRA
        return EXTRA
""",
    "r.py": """
import helper
from town.rates import halved
from blufflab.agents import CALL, FOLD, offer

def stays(view, traits, actions):
    offer(actions, CALL, halved(helper.share()))
    offer(actions, FOLD, 1 - halved(helper.share()))
""",
    "helper.py": "LEVY = {levy}\ndef share(): return LEVY / 2",
    "town/__init__.py": "",
    "town/rates.py": "from .base import RATE\ndef halved(x): return x / 2",
    "town/base.py": "RATE = 10",
    "notes/extra.py": "EXTRA = 100",
}


def importing(folder, levy):
    for name, text in IMPORTING.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("{levy}", str(levy)))


@pytest.mark.parametrize("prefix", ["", "code/", "../code/"])
def test_local_imports_are_found_hashed_and_kept(here, monkeypatch, caplog, prefix):
    (study := here / "study").mkdir()
    importing(study / prefix, 1)
    (study / prefix / "unused.py").touch()
    monkeypatch.syspath_prepend(study / prefix)
    (study / "e.toml").write_text(
        f'model = "{prefix}m.py:M"\nrule = "{prefix}r.py:stays"\ngame = "kuhn"\n'
        'rounds = 2\nhands = 20\nreplicates = 2\nplayers = ["name=a", "raiser"]'
    )
    results = run("study/e.toml", "out", workers=1)
    assert set(results.population["levy"]) == {111}
    assert set(results.manifest["files"]) == {prefix + name for name in IMPORTING}
    assert "could not be compiled" not in caplog.text

    importing(study / prefix, 2)
    with pytest.raises(InputError, match=r"helper\.py has changed"):
        run("study/e.toml", "out")
    assert set(run("study/e.toml", "edited", workers=1).population["levy"]) == {112}
    shutil.rmtree(study / prefix)
    assert_same_tables("out", run("out/inputs/experiment.toml", "again", workers=1).folder)


def test_two_folders_helpers_do_not_mix_here_or_on_workers_that_lack_the_files(here):
    importing(here / "a", 1), importing(here / "b", 2)
    sweep = {"model": ["a/m.py:M", "b/m.py:M"], "rule": ["a/r.py:stays", "b/r.py:stays"]}
    experiment = Experiment(
        game="kuhn", rounds=1, exact=True, players=["name=a", "raiser"], sweep=sweep
    )
    shutil.rmtree("a"), shutil.rmtree("b")
    results = run(experiment, "here", workers=1)
    assert results.population.groupby("cell")["levy"].first().tolist() == [111, 111, 112, 112]
    profits = rank(results).query("name == 'a'").sort_values("cell")["profit"].tolist()
    assert profits[0] == profits[2] != profits[1] == profits[3]
    assert "helper" not in sys.modules
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        assert_same_tables("here", run(experiment, scheduler=cluster.scheduler_address).folder)


@pytest.mark.parametrize(
    ("helper", "message"),
    [
        ("\nx = 1 / 0", "m.py could not be run. helper.py, line 2: ZeroDivisionError"),
        ("x = (", "helper.py, line 1: SyntaxError"),
        ("import helpr", "helper.py, line 1: ModuleNotFoundError: No module named 'helpr'"),
        ("y = 1", "cannot import name 'x' from 'helper'"),
    ],
)
def test_a_fault_in_a_local_import_names_its_file(here, helper, message):
    (here / "m.py").write_text("from helper import x")
    (here / "helper.py").write_text(helper)
    with pytest.raises(InputError, match=message):
        Experiment(model="m.py:M")


def test_a_local_module_may_import_the_model_back_and_a_plain_folder_hides_no_library(here):
    (here / "m.py").write_text(
        "import mesa.agent, helper\nfrom blufflab.model import PokerModel\n"
        "class M(PokerModel):\n"
        "    model_reporters = {'same': lambda m: type(m) is helper.m.M and bool(mesa.Agent)}"
    )
    (here / "helper.py").write_text("import m")
    for name in ("mesa/agent.py", "blufflab/model.py"):
        (here / name).parent.mkdir()
        (here / name).write_text("1 / 0")
    assert PokerModel(model="m.py:M").datacollector.model_vars["same"] == [True]


def test_classes_from_a_script_keep_their_identity_on_workers_and_over_a_resume(monkeypatch):
    class Marked(PokerAgent):
        pass

    class Model(PokerModel):
        model_reporters = {"marked": lambda m: sum(isinstance(a, Marked) for a in m.agents)}

        def evolve(self):
            Marked(self, parent=self.random.choice(self.in_order()))

    experiment = Experiment(model=Model, **KEYS, replicates=2)
    assert run(experiment, "two", workers=2).population["marked"].tolist() == [0, 1, 2, 3, 4] * 2
    run_with_stops(monkeypatch, Experiment(model=Model, **KEYS, replicates=2), "broken")
    assert_same_tables("two", "broken")


def test_identity_follows_a_scripts_code_and_constants_and_nothing_else():
    def identity(step="self.model.round * RATE", rate=1, **others):
        scope = {"__name__": "__main__", "A": PokerAgent, "M": PokerModel, "RATE": rate, **others}
        exec(f"class B(A):\n def step(self): {step}\nclass N(M): agent_class = B", scope)
        return Experiment(model=scope["N"]).identity

    assert identity() == identity(model=PokerModel(), round=3)
    assert len({identity(), identity(rate=2), identity(step="self.model.round + RATE")}) == 3
    assert identity("A1 or A2", A1=None, A2=1) != identity("A1 or A2", A1=1, A2=None)
    modules = [types.ModuleType("helper") for _ in range(3)]
    for module, rate, unread in zip(modules, (1, 1, 2), (1, 2, 2), strict=True):
        module.rate, module.unread = rate, unread
    first, second, third = (identity("helper.rate", helper=module) for module in modules)
    assert first == second != third


def test_a_model_that_only_reports_has_the_plain_models_tables():
    plain, watched = (run(Experiment(model=m, **KEYS)) for m in ("PokerModel", "c.py:Watcher"))
    pd.testing.assert_frame_equal(rank(plain), rank(watched))
    assert watched.population.drop(columns="richest").equals(plain.population)
    assert set(effects(watched).query("kind == 'final'")["outcome"]) == {"gini", "richest"}


def test_births_and_newcomers_are_recorded_with_the_traits_that_played():
    results = run(Experiment(model="c.py:Churn", **KEYS, replicates=2))
    players = results.players.set_index(["replicate", "id"])
    first_seen = results.rounds.groupby(["replicate", "id"]).first()
    same = players.loc[first_seen.index]
    assert same["born"].equals(first_seen["round"].rename("born"))
    assert same[["line", "confidence"]].equals(first_seen[["line", "confidence"]])
    assert results.population["births"].tolist() == [0, 1, 3, 5, 6, 0, 1, 3, 4, 5]
    met = results.matches.set_index(["replicate", "id"]).index
    assert met.isin(players.index).all()
    table = rank(results)
    assert "late" in set(table["name"]) and "rare" not in set(table["name"])
    assert "the same in every replicate" in " ".join(table.attrs["notes"])


def test_replicates_that_a_model_starts_differently_are_not_pooled():
    results = run(Experiment(model="c.py:Early", **KEYS, replicates=5))
    table = rank(results)
    assert table["confidence"].nunique() == 25
    assert table["profit_se"].isna().all()
    assert table.attrs["sample"].startswith("3 rounds of 100 hands")
    assert set(effects(results)["n_units"]) == {5}


def test_a_sweep_over_classes_and_parameters_is_read_without_running_code(here):
    sweep = {"model": ["c.py:Casino", "c.py:Churn"], "parameters.push": [0, 0.2]}
    run(Experiment(**KEYS, replicates=5, sweep=sweep), "out", workers=2)
    shutil.copytree("out/inputs", "kept")
    (here / "c.py").unlink(), (here / "ran").unlink(), (here / "out/inputs/c.py").unlink()
    loaded = set(sys.modules)

    assert set(rank("out")["independent_unit"]) == {"replicate"}
    found = effects("out").set_index(["kind", "outcome"]).sort_index()
    assert found.loc["change", "bluff"]["effect"].gt(0).tolist()[:2] == [False, True]
    assert found.loc["final", "richest"]["effect_low"].gt(1000).all()
    assert ("slope", "risk_appetite") not in found.index  # Its final value never varies.
    assert "confidence" in set(found.loc["slope", "profit"]["term"])
    assert compare("out", 1, 0).query("measure == 'final bluff'")["difference_low"].item() > 0
    assert not (here / "ran").exists()
    assert not [name for name in set(sys.modules) - loaded if name.startswith("blufflab_")]
    assert_same_tables("out", run("kept/experiment.toml", "again", workers=1).folder)


def test_the_report_says_what_the_model_does_and_draws_its_reporters():
    results = run(Experiment(model="c.py:Casino", **KEYS, replicates=5, parameters={"push": 0.2}))
    page = write_report(results).read_text()
    methods = (results.folder / "report/methods.txt").read_text()
    for said in ("Casino", "chooses the pairs", "c.py:Casino (push 0.2)", "first round"):
        assert said in methods
    assert "every other player" not in methods
    assert "The reporter richest" in page


@pytest.mark.study
def test_intervals_cover_when_agents_change_their_traits():
    class Fickle(PokerAgent):
        def step(self):
            if self.name == "a" and self.random.random() < 0.3:
                self.set_traits(confidence=0.6)

    class Model(PokerModel):
        agent_class = Fickle

    plays = "ideal", "confidence=0.6"
    before, after = (match(p, "caller", game="kuhn", exact=True)["profit"][0] for p in plays)
    truth = sum(0.7**r * before + (1 - 0.7**r) * after for r in range(4)) / 4
    keys = {"game": "kuhn", "players": ["name=a", "caller"], "benchmarks": [], "collect_every": 9}
    sweep = {"seed": list(range(100))}
    experiment = Experiment(model=Model, **keys, rounds=4, hands=2000, replicates=8, sweep=sweep)
    rows = rank(run(experiment, workers=1)).query("name == 'a'")
    covered = ((rows["profit_low"] <= truth) & (truth <= rows["profit_high"])).mean()
    assert abs(covered - 0.95) < 3 * (0.95 * 0.05 / 100) ** 0.5
    assert ((rows["profit_low"] <= before) & (before <= rows["profit_high"])).mean() < 0.5


def test_a_fault_in_a_run_names_the_hook_the_round_and_the_line(blufflab):
    line = SOURCE.split("\n").index("        self.motto = str(1 / (3 - self.round))") + 1
    error = blufflab.error("run --set model=c.py:Late --set hands=2 --set replicates=2 --workers 2")
    assert f"Late.evolve failed in round 3: c.py, line {line}: ZeroDivisionError" in error


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def __init__(self): pass", "M.__init__ failed before round 1"),
        ("def step(self): pass", r"M.step failed in round 1: it must call super\(\).step"),
        ("def step(self): self.x", "M.step failed in round 1: m.py, line 3: AttributeError"),
        ("def evolve(self): self.datacollector.model_vars", "line 3: `datacollector` is not"),
        ("def _start(self, k): self.datacollector = 1; super()._start(k)", "replaces `datacoll"),
        ("def _start(self, k): self.x = (n for n in ''); super()._start(k)", "cannot be saved"),
        ("def _start(self, k): self.datacollector.tables['t'] = {}; super()._start(k)", "in vain"),
        ("def evolve(self): self.x = (n for n in '')", "cannot be saved"),
        ("n = [0]\n    def evolve(m): m.n[0] += 1; m.in_order()[0].bankroll = m.n[0]", "twice"),
        (
            "def evolve(m): import numpy; m.in_order()[0].bankroll = "
            "numpy.random.default_rng().random()",
            "M played differently twice from one seed",
        ),
        ("model_reporters = {'x': lambda m: [1]}", r"'x' gave \[1\]. Only a number"),
        ("model_reporters = {'x': lambda m: 'a' if m.round else 0}", "reporter 'x' gave 0 and"),
        ("agent_reporters = {'x': lambda a: a.set_traits(bluff=a.model.round / 9)}", "a reporter"),
        (
            "def evolve(self): self.agent_class(self, 'rule=utility')",
            "precision, which would not be",
        ),
        ("def __init__(self, e, **k): super().__init__(e, hands=20, **k)", "pass on just what"),
        ("def __init__(self, tax=1, **k): super().__init__(size=6, **k)", "pass on just what"),
        ("def __init__(self, e=None, **k): super().__init__(e)", "replicate 1: .*pass on just"),
        ("rounds = 3", "sets rounds, which would have no effect"),
        ("x = (", "m.py, line 3: SyntaxError"),
    ],
)
def test_what_cannot_be_stored_is_refused(here, body, message):
    (here / "m.py").write_text(
        f"from blufflab.model import PokerModel\nclass M(PokerModel):\n    {body}\n"
    )
    with pytest.raises(InputError, match=message):
        run(Experiment(model="m.py:M", **KEYS, replicates=2))


def test_a_parameter_cannot_be_lost_quietly():
    class Model(PokerModel):
        push = mutation = 0.1

        def __init__(self, *args, push=0.1, **kwargs):
            super().__init__(*args, **kwargs)
            self.push = push

    with pytest.raises(InputError, match="overwrote the parameter push"):
        run(Experiment(model=Model, parameters={"push": 0.3}))
    with pytest.raises(InputError, match=r"could be evolution\.mutation"):
        PokerModel(model=Model, mutation=0.2)


def test_newcomers_are_pooled_by_what_they_are_and_all_count_for_the_whole_field():
    class Model(PokerModel):
        bias = 0.0

        def evolve(self):
            super().evolve()
            if self.round == 2:
                PokerAgent(self, "name=invader,bluff=0.3")
                PokerAgent(self, {"confidence": self.bias + self.random.random() / 100})

    sweep = {"parameters.bias": [0, 0.8]}
    results = run(Experiment(model=Model, **KEYS, evolution={}, replicates=6, sweep=sweep))
    founders = results.players.query("cell == 0 and name == 'invader' and id == line")
    assert founders["id"].nunique() > 1
    won = results.scores.merge(founders[["cell", "replicate", "id"]]).query("group == 'field'")
    row = rank(results).query("cell == 0 and name == 'invader'").iloc[0]
    assert (row["profit"], row["n_units"]) == (won["winnings"].sum() / won["hands"].sum(), 6)
    sums = results.scores.query("group == 'ideal'").groupby("cell")[["winnings", "hands"]].sum()
    found = compare(results, 1, 0, against="ideal").query("name == '(whole field)'")
    found = found.set_index("measure")["difference"]["profit"]
    assert found == pytest.approx((sums["winnings"] / sums["hands"]).diff()[1]) != 0


def test_players_who_meet_in_one_replicate_get_no_interval_and_a_missing_report_a_note():
    class Model(PokerModel):
        model_reporters = {"once": lambda model: None if model.replicate else 1}

        def pair(self):
            agents = self.in_order()
            return [agents[2:4]] if self.replicate else [agents[:2], agents[2:4]]

    results = run(Experiment(model=Model, **KEYS, replicates=6))
    row = compare(results, "confidence=-0.2", "confidence=-0.1", against="field").iloc[0]
    assert (row["n_units"], pd.isna(row["difference_se"])) == (1, True)
    assert "1 of 6 replicates ended with any once" in " ".join(effects(results).attrs["notes"])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("c.py:Casin", "Did you mean 'Casino'"),
        ("c.py:Chaser", "must be a subclass of PokerModel"),
        ("c.py", "a file and a class"),
        ("d.py:Casino", "no file"),
        (3, "must be a subclass"),
    ],
)
def test_mistakes_in_naming_a_model(model, message):
    with pytest.raises(InputError, match=message):
        Experiment(model=model)


def test_a_pickled_state_from_other_libraries_is_played_again(here, monkeypatch):
    experiment = Experiment(model="c.py:Casino", **KEYS)
    add = Store.add
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(pieces, "PIECE_SECONDS", 0)
        patch.setattr(Store, "add", lambda *arguments: add(*arguments) or 1 / 0)
        run(experiment, "old")
    manifest = json.loads((here / "old/manifest.json").read_text())
    manifest["versions"]["mesa"] = "3.0"
    (here / "old/manifest.json").write_text(json.dumps(manifest))
    unreadable = lambda store, *run: b"?" if store.receipt(*run).state else None  # noqa: E731
    monkeypatch.setattr(Store, "state", unreadable)
    assert_same_tables(run(experiment, "old").folder, run(experiment, "whole").folder)


def test_a_rules_trait_may_be_called_model(here):
    (here / "r.py").write_text(
        "from blufflab.agents import *\n@with_traits(model=Trait(0, 0, 1))\n"
        "def f(view, traits, actions): offer(actions, CALL, 1)"
    )
    experiment = Experiment(rule="r.py:f", grid={"model": [0, 1]}, population={"model": 0.5})
    assert [agent.traits["model"] for agent in PokerModel(experiment).agents][:3] == [0, 1, 0.5]
