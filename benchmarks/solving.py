"""Solving Leduc beside OpenSpiel's CFR+, an exact round-robin, and the hold'em solver and bounds.

Run with: python benchmarks/solving.py. Times are CPU time.
"""

import resource
import tempfile
import time

import numpy as np
import pyspiel

from blufflab.analysis import rank
from blufflab.model import solve
from blufflab.model.games import GAMES
from blufflab.model.queries.match import Match
from blufflab.model.solvers.betting_tree import menu_of
from blufflab.model.solvers.bound import exploited, per_hand
from blufflab.model.solvers.exploiter import MENU
from blufflab.model.solvers.strategies import solved
from blufflab.runs import Experiment, run

MENUS = (
    MENU,
    menu_of([(0.6, 1.5, 4), (0.8, 2)], [(0.2, 0.5, 1.4, 3.5), (0.4, 1.4)]),
    menu_of([(0.6, 1.5, 4, 10), (0.4, 1, 2.5)], [(0.05, 0.6, 1.5, 4), (0.15, 1, 2.5)]),
)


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
    for player in ("ideal", "rule=utility", "confidence=0.3,risk_appetite=0.3,bluff=1/3"):
        print(f"| The bound of {player} | {timed(solve, 'holdem', player):.1f} s |")
    for player in Match("solver", "ideal").players:
        won = [exploited(GAMES["holdem"], player, 1, menu).sum(axis=0) for menu in MENUS]
        found = per_hand(np.array(won), "won")
        margins = zip(found["won"], found["won_high"] - found["won"], strict=True)
        told = ", ".join(f"{value:.2f} ± {margin:.2f}" for value, margin in margins)
        print(f"| What exploiters with three menus of sizes win from {player.name} | {told} |")


if __name__ == "__main__":
    main()
