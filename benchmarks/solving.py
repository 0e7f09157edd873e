"""Solving Leduc beside OpenSpiel's CFR+, an exact round-robin, and the hold'em solver and bounds.

Run with: python benchmarks/solving.py. Times are CPU time.
"""

import resource
import tempfile
import time

import pyspiel

from blufflab.analysis import rank
from blufflab.model import solve
from blufflab.model.games import GAMES
from blufflab.model.solvers.strategies import solved
from blufflab.runs import Experiment, run

BOUNDS = {
    "holdem": ("solver", "ideal", "rule=utility", "confidence=0.3,risk_appetite=0.3,bluff=1/3"),
    "holdem-limit": ("solver", "ideal", "folder", "caller", "raiser"),
}


def cfr_plus(tolerance=0.001):
    """Return the time that the iterations take, leaving out the checks of exploitability."""
    game, seconds = pyspiel.load_game("leduc_poker"), 0.0
    solver = pyspiel.CFRPlusSolver(game)
    while seconds == 0 or pyspiel.exploitability(game, solver.average_policy()) > tolerance:
        started = time.process_time()
        for _ in range(10):
            solver.evaluate_and_update_policy()
        seconds += time.process_time() - started
    return seconds


def round_robin(game, size):
    population = {"size": size, "confidence": {"sd": 0.2}, "bluff": {"high": 0.4}}
    with tempfile.TemporaryDirectory() as folder:
        rank(run(Experiment(game=game, exact=True, population=population), folder, workers=1))


def timed(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def bound(game, player):
    started = time.process_time()
    value, high = solve(game, player).loc[0, ["exploitability_bound", "exploitability_bound_high"]]
    return f"{value:.3f} ± {high - value:.3f} in {time.process_time() - started:.1f} s"


def main():
    round_robin("kuhn", 2)  # Start-up, on another game so that Leduc is not remembered.
    ours, theirs = timed(solve, "leduc"), cfr_plus()
    print("| Measure | Found |\n|---|--:|")
    print(f"| Solving Leduc exactly | {ours:.1f} s |")
    print(f"| OpenSpiel's CFR+ to exploitability 0.001, over that | {theirs / ours:.0f} |")
    seconds = timed(round_robin, "leduc", 200)
    print(f"| An exact Leduc round-robin of 200 players | {seconds:.1f} s |")

    solved(GAMES["holdem"].with_stack(2)), solve("holdem", "folder")  # Start-up
    for game in ("holdem-limit", "holdem"):
        print(f"| Solving {game} | {timed(solved, GAMES[game]):.0f} s |")
    print(f"| Peak memory | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB |")
    for game, players in BOUNDS.items():
        for player in players:
            print(f"| The bound of {player} in {game} | {bound(game, player)} |")


if __name__ == "__main__":
    main()
