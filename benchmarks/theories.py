"""Quantal response beside Gambit, an evolving population, a fit of five rules, and a large Leduc.

Run with: python benchmarks/theories.py. Times are CPU time on one core. The comparison with Gambit
needs `pip install --pre pygambit`, and is left out without it.
"""

import importlib.util
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from blufflab.analysis import fit
from blufflab.model import solve, to_efg
from blufflab.runs import Experiment, run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from classes import a_class

RULES = ["qre", "level-k", "utility", "truncnorm", "equilibrium"]


def timed(work, *arguments, **keys):
    started = time.process_time()
    result = work(*arguments, **keys)
    return time.process_time() - started, result


def gambit(precision):
    """Return Gambit's time for Leduc, and its chances by state and action."""
    import pygambit

    game = pygambit.read_efg(io.BytesIO(to_efg("leduc").encode()))
    seconds, (found,) = timed(pygambit.qre.logit_solve_lambda, game, [precision])
    return seconds, found.profile


def evolve(rounds):
    spread = {"size": 200, "confidence": {"sd": 0.1}, "precision": {"mean": 10, "sd": 2}}
    keys = {"game": "kuhn", "rule": "qre", "pairing": "random", "exact": True, "evolution": {}}
    with tempfile.TemporaryDirectory() as folder:
        run(Experiment(rounds=rounds, population=spread, **keys), folder, workers=1)


def main():
    solve("leduc", "rule=qre,precision=0.1,confidence=0.1")  # to compile, and to build the tree
    ours, table = timed(solve, "leduc", "rule=qre,precision=1")
    print(f"| Leduc's `qre` at λ = 1 | {ours:.3f} s |")
    if importlib.util.find_spec("pygambit"):
        theirs, profile = gambit(1.0)
        print(f"| Gambit's time, over that | {theirs / ours:.0f} |")
        print(f"| The largest gap between their chances | {gap(table, profile):.0e} |")
    for precision in (10, 100):
        seconds, _ = timed(solve, "leduc", {"rule": "qre", "precision": precision})
        print(f"| Going on to λ = {precision} | {seconds:.1f} s |")
    evolve(2)
    print(f"| 200 `qre` agents evolving in Kuhn for 200 rounds | {timed(evolve, 200)[0]:.0f} s |")
    table, _ = a_class("qre", {"precision": (4, 1)}, seed=1, decisions=60)
    fit(table[:300], RULES[2:], game="kuhn", pool=True)
    seconds, _ = timed(fit, table, RULES, game="kuhn", pool=True)
    print(f"| A pooled class of 40 under five rules | {seconds:.1f} s |")
    print(f"| Solving Leduc with 13 ranks | {timed(solve, 'leduc', ranks=13)[0]:.0f} s |")


def gap(table, profile):
    """Gambit has a seat's information sets in its own order, so they are matched by sorting."""
    theirs = [c for seat in ("first", "second") for _, own in profile[seat] for _, c in own]
    return np.abs(np.sort(theirs) - np.sort(table["player_probability"])).max()


if __name__ == "__main__":
    main()
