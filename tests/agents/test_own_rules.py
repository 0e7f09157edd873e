import functools
import types

import pandas as pd
import pytest

from blufflab.agents import CALL, FOLD, InputError, Trait, offer, with_traits
from blufflab.analysis import effects, rank
from blufflab.model import explain, match, solve
from blufflab.runs import Experiment, run

RULES = """
from fractions import Fraction
from pathlib import Path
from blufflab.agents import CALL, FOLD, Trait, offer, with_traits

Path("ran").touch()

def scaled(strength, grit):
    return min(strength * grit, 1.0)

@with_traits(grit=Trait(default=1, low=0, high=4))
def gritty(view, traits, actions):
    stay = scaled(view.strength, traits.grit)
    offer(actions, view.min_raise, stay / 2)
    offer(actions, FOLD, 1 - stay)
    offer(actions, CALL, stay / 2)

def plain_python(view, traits, actions):
    stay = float(Fraction(view.strength))
    offer(actions, view.min_raise, stay / 2)
    offer(actions, FOLD, 1 - stay)
    offer(actions, CALL, stay / 2)

def divides(view, traits, actions):
    offer(actions, CALL, view.to_call / view.to_call)

def raises(view, traits, actions):
    if view.street == 1:
        raise KeyError("no flop for me")
    offer(actions, CALL, 1.0)

def raises_in_python(view, traits, actions):
    Fraction("x")

def short(view, traits, actions):
    offer(actions, CALL, 0.7)

def negative(view, traits, actions):
    offer(actions, CALL, 1.5)
    offer(actions, FOLD, -0.5)

def silent(view, traits, actions):
    pass

def two_arguments(view, traits):
    pass
"""


@pytest.fixture
def rules(here):
    (here / "mine.py").write_text(RULES)
    return here


def test_a_rule_with_a_trait_gives_its_own_probabilities_without_a_note(rules, caplog):
    table = explain("rule=mine.py:gritty,grit=0.5", "K", game="kuhn", pot=3, to_call=1)
    assert table.groupby("action")["probability"].mean().to_dict() == {"call": 0.5, "fold": 0.5}
    assert not caplog.records


def test_a_rule_that_cannot_compile_says_so_and_gives_the_same_numbers(rules, caplog):
    slow = match("rule=mine.py:plain_python", hands=2000, workers=2)
    assert "'mine.py:plain_python' could not be compiled" in caplog.text
    fast = match("rule=mine.py:gritty", hands=2000)
    pd.testing.assert_frame_equal(slow.drop(columns="player"), fast.drop(columns="player"))


def test_a_rule_has_exact_values_that_its_play_agrees_with(rules):
    player = "rule=mine.py:gritty,grit=2,bluff=0.2"
    exact, played = (match(player, game="leduc", exact=exact).iloc[0] for exact in (True, False))
    assert abs(exact.profit - played.profit) < 4 * played.profit_se
    assert solve("leduc", player)["exploitability"][0] > 0


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("divides", "ZeroDivisionError"),
        ("raises", "mine.py, line 29: KeyError: 'no flop for me'"),
        ("raises_in_python", "ValueError"),
        ("short", "sum to 0.7"),
        ("negative", "probability -0.5"),
        ("silent", "no action"),
    ],
)
def test_a_fault_names_the_rule_the_cause_and_the_situation(rules, rule, cause):
    with pytest.raises(InputError, match=f"mine.py:{rule}") as raised:
        match(f"rule=mine.py:{rule}", "caller", hands=10)
    assert cause in str(raised.value)
    assert "pot " in str(raised.value)


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("rule=mine.py:grity", "Did you mean 'gritty'"),
        ("rule=mine.py:two_arguments", "view, traits, actions"),
        ("rule=mine.py:gritty,grit=5", "from 0 to 4"),
        ("grit=1", "Unknown trait"),
        ("rule=other.py:gritty", "no file"),
        ("rule=broken.py:f", "broken.py, line 1: SyntaxError"),
    ],
)
def test_mistakes_in_naming_a_rule(rules, player, message):
    (rules / "broken.py").write_text("def f(:")
    with pytest.raises(InputError, match=message):
        match(player)


def test_its_trait_is_swept_on_workers_and_reading_the_results_runs_no_code(rules):
    (rules / "roster.csv").write_text("name;Grit;rule\nrock;0,5;mine.py:gritty\n")
    experiment = Experiment(
        game="kuhn",
        rule="mine.py:gritty",
        rounds=1,
        hands=2000,
        roster="roster.csv",
        population={"size": 5, "grit": {"low": 0, "high": 3}},
        sweep={"population.bluff": [0, 0.5]},
    )
    serial = rank(run(experiment, "serial", workers=1))
    run(experiment, "parallel", workers=2)
    (rules / "mine.py").unlink()
    (rules / "ran").unlink()
    pd.testing.assert_frame_equal(rank("parallel"), serial)
    assert set(serial.loc[serial["name"] == "rock", "grit"]) == {0.5}
    assert rank("parallel", by="exploitability")["exploitability"].notna().all()
    assert "grit" in set(effects("parallel")["term"])
    assert not (rules / "ran").exists()


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import random", "random.random()"),
        ("from random import random as chance", "chance()"),
        ("import numpy as np", "np.random.rand()"),
        ("from numpy.random import uniform", "uniform()"),
        ("import numpy as np; rng = np.random.default_rng(1)", "rng.random()"),
        ("import numpy as np", "np.random.default_rng().random()"),
        ("import random; r = random.Random(1)", "r.random()"),
        ("from scipy.stats import uniform", "uniform.rvs()"),
        ("import dice", "dice.roll()"),
        ("def roll():\n    import random\n    return random.random()", "roll()"),
    ],
)
def test_a_rule_that_draws_is_refused_and_one_beside_it_is_not(here, top, draw):
    (here / "dice.py").write_text("import random\ndef roll(): return random.random()")
    (here / "r.py").write_text(
        f"{top}\nimport numpy\nfrom blufflab.agents import *\n"
        f"def f(view, traits, actions): offer(actions, CALL if {draw} < 0.5 else FOLD, 1)\n"
        f"def count(hand, traits, memory): memory.n = {draw}\n"
        "def g(view, traits, memory, actions): offer(actions, CALL, 1)\n"
        "g = with_memory(count, n=0)(g)\n"
        "@with_traits(random=Trait(0, 0, 1))\n"
        "def h(view, traits, actions): offer(actions, CALL, numpy.exp(traits.random))\n"
    )
    for name in "fg":
        with pytest.raises(InputError, match=f"'r.py:{name}' draws random numbers"):
            match(f"rule=r.py:{name}")
    assert "random" in Experiment(rule="r.py:h").initial_population.traits


def stayer(level):
    @with_traits(nerve=Trait(0, -1, 1))
    def stay(view, traits, actions):
        view.strength += traits.nerve  # Changing its view must reach nobody else.
        offer(actions, CALL if view.strength > level else FOLD, 1)

    return stay


def test_a_python_function_is_a_rule_on_workers_too(here):
    keys = {"rounds": 1, "hands": 1000, "replicates": 2, "grid": {"nerve": [-0.2, 0, 0.2]}}
    serial, parallel = (
        run(Experiment(rule=stayer(0.5), **keys), f"on{workers}", workers=workers)
        for workers in (1, 2)
    )
    pd.testing.assert_frame_equal(serial.scores, parallel.scores)
    alone = match({"rule": stayer(0.5)}, {"rule": stayer(0.5), "nerve": 0.2}, hands=1000)
    pairing = serial.matches.query("replicate == 0 and id == 1 and opponent == 2")
    assert pairing["winnings"].item() == alone["profit"].item() * 1000
    with pytest.raises(InputError, match="different experiment"):
        run(Experiment(rule=stayer(0.6), **keys), "on1")


@pytest.mark.parametrize("name", ["bluff", "profit", "mean"])
def test_a_trait_cannot_take_a_name_that_is_in_use(name):
    with pytest.raises(InputError, match="is taken"):
        with_traits(**{name: Trait(0, 0, 1)})(lambda view, traits, actions: None)


def test_a_raise_above_the_stack_is_all_in():
    def shove(view, traits, actions):
        offer(actions, 1e12, 1.0)

    table = explain({"rule": shove}, "AsKd")
    assert table[["action", "amount", "probability"]].values.tolist() == [["raise", 198, 1.0]]
    assert match({"rule": shove}, "caller", hands=100)["showdowns"].item() == 1


def threshold(view, traits, actions, level):
    offer(actions, CALL if view.strength > level else FOLD, 1)


LEVEL = 0


class Limits:
    level = 0


def test_rules_that_differ_only_in_a_value_that_they_reach_are_told_apart(monkeypatch):
    def identities(level):
        holder = types.SimpleNamespace(level=level)
        monkeypatch.setattr(Limits, "level", level)
        monkeypatch.setitem(globals(), "LEVEL", level)
        rules = (
            functools.partial(threshold, level=level),
            lambda view, traits, actions: threshold(view, traits, actions, holder.level),
            lambda view, traits, actions: threshold(view, traits, actions, Limits.level),
            lambda view, traits, actions: (lambda: threshold(view, traits, actions, LEVEL))(),
        )
        return [Experiment(rule=rule).identity for rule in rules]

    assert identities(-1) == identities(-1)
    assert len({*identities(-1), *identities(2)}) == 8
    players = ({"rule": functools.partial(threshold, level=level)} for level in (-1, 2))
    profits = [match(p, "raiser", game="kuhn", exact=True)["profit"][0] for p in players]
    assert profits == pytest.approx([0, -1])
