"""A program against the public API of release 3.0. Never edit it: it must keep working as it is."""

from pathlib import Path

import pandas as pd

from blufflab.analysis import export, figures, fit, power, rank
from blufflab.app import write_otree
from blufflab.model import match, solve, to_efg
from blufflab.runs import Experiment, run, save_hands

game = {"game": "kuhn", "ante": 2, "bet": 3, "ranks": 4, "suits": 2, "raises": 2}
assert abs(solve(**game)["value"][0] + 0.04747035) < 1e-7
assert to_efg("leduc", second_bet=6).startswith("EFG 2 R")
figures.save(figures.policy(solve("kuhn", "rule=qre", over="precision")), "policy.png")

biases = {"cursedness": 0.5, "loss_aversion": 2, "probability_weighting": 0.7}
players = [
    {"rule": "qre", **biases},
    {"rule": "level-k", "depth": 1.5},
    {"rule": "utility", **biases},
]
results = run(Experiment(exact=True, rounds=1, players=players, bluff_calls=False, **game), "out")
assert (rank(results, against="nash")["profit"] < 0).all()

keys = {"game": "kuhn", "hands": 2000, "session": 100, "candidates": ["caller", "folder"]}
assert match("bayesian", "folder", **keys)["session_profit_low"][0] > 0

tables = []
for k in range(10):
    person = {"name": f"s{k}", "rule": "qre", "precision": 2 + 4 * (k % 2)}
    save_hands("one.csv", person, "nash", game="kuhn", hands=40, seed=k)
    tables.append(pd.read_csv("one.csv").query("name != 'nash'").assign(arm=k % 2, group=k))
keys = {"game": "kuhn", "free": "cursedness", "fix": {"bluff": 0}, "cluster": "group"}
contrasts = fit(pd.concat(tables), "qre", by="arm", table="contrasts", **keys)
assert {"trait", "group", "versus", "difference", "difference_low"} <= {*contrasts}
export(contrasts, "contrasts.tex")
figures.save(figures.contrasts(contrasts), "contrasts.pdf")
assert len(fit(pd.concat(tables), "qre", game="kuhn", without=["s0", "s1"])) == 8

plan = Experiment(game="kuhn", rule="qre", hands=30, replicates=2, population={"size": 6})
table = power(plan, "precision", against="nash", workers=1)
assert {"power", "power_low", "difference"} <= {*table}
figures.save(figures.power(table), "power.pdf")

write_otree("study", game="leduc", bet=3, hands=10, against="nash")
assert Path("study/settings.py").exists()
