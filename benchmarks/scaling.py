"""What the Mesa model and the runner add to the engine, and how time grows with size.

Run with: python benchmarks/scaling.py. Times are CPU time on one core.
"""

import tempfile
import time

from blufflab.model import PokerModel
from blufflab.runs import Experiment, run


def society(size, rounds=100):
    return Experiment(
        population={"size": size, "confidence": {"sd": 0.2}, "bluff": {"high": 0.3}},
        pairing="random",
        evolution={"update": "imitation"},
        rounds=rounds,
        hands=100,
    )


def stored(experiment):
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        run(experiment, folder, workers=1)
        return time.process_time() - started


def engine(experiment):
    """Return the time of the same run's matches alone."""
    model, seconds = PokerModel(experiment.replace({"collect_every": 10**6}), workers=1), 0.0
    while model.running:
        batches = model.play()
        started = time.process_time()
        sum(batches)
        seconds += time.process_time() - started
        model.step()
    return seconds


def sweep(cells):
    return Experiment(rounds=2, hands=1000, sweep={"seed": list(range(cells))})


def main():
    stored(society(100, rounds=2)), stored(sweep(1))
    small, large = stored(society(1000)), stored(society(10_000))
    over_engine = large / engine(society(10_000))
    print("| Measure | Found |\n|---|--:|")
    print(f"| 10,000 evolving agents, 100 rounds of 100 hands, stored | {large:.0f} s |")
    print(f"| That, over the engine's own time | {over_engine:.2f} |")
    print(f"| Time for ten times the agents | {large / small:.1f} |")
    growth = stored(sweep(100)) / stored(sweep(10))
    print(f"| Time for ten times the cells | {growth:.1f} |")


if __name__ == "__main__":
    main()
