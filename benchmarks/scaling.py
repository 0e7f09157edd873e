"""What the Mesa model and the runner add to the engine, and how time grows with size.

Run with: python benchmarks/scaling.py. Times are CPU time on one core, but for two cores' gain.
"""

import resource
import tempfile
import time

from blufflab.model import PokerModel
from blufflab.runs import Experiment, run


def society(size, rounds=30):
    return Experiment(
        population={"size": size, "confidence": {"sd": 0.2}, "bluff": {"high": 0.3}},
        pairing="random",
        evolution={"update": "imitation"},
        rounds=rounds,
        hands=100,
    )


def stored(experiment, workers=1, clock=time.process_time):
    with tempfile.TemporaryDirectory() as folder:
        started = clock()
        run(experiment, folder, workers=workers)
        return clock() - started


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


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
    base = peak_memory()
    (time_10, memory_10), (time_100, memory_100) = (
        (stored(society(size, rounds=5)), peak_memory() - base) for size in (10_000, 100_000)
    )
    one, two = (stored(society(10_000), workers, time.perf_counter) for workers in (1, 2))
    large = stored(society(10_000))
    print("| Measure | Found |\n|---|--:|")
    print(f"| 10,000 evolving agents, 30 rounds of 100 hands, stored | {large:.0f} s |")
    print(f"| That, over the engine's own time | {large / engine(society(10_000)):.2f} |")
    print(f"| Two cores over one, in elapsed time | {one / two:.2f} |")
    print(f"| Time for 100,000 agents, over 10,000 | {time_100 / time_10:.1f} |")
    print(f"| Memory beyond start-up, likewise | {memory_100 / memory_10:.1f} |")
    growth = stored(sweep(100)) / stored(sweep(10))
    print(f"| Time for ten times the cells | {growth:.1f} |")


if __name__ == "__main__":
    main()
