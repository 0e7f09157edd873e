"""This checkout's speed beside an earlier commit's.

Run with: python benchmarks/release.py [COMMIT]
Both use this environment's libraries, and take turns in processes of their own. Work is timed in
CPU time on one core, after start-up and compiling, and whole commands in elapsed time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from blufflab import runs
from blufflab.analysis import rank
from blufflab.model import match
from blufflab.runs import Experiment, run

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "bb32927"  # 2.0
WARM_UP = 0.01  # of the full size


def even(number):
    return 2 * max(round(number / 2), 1)


def default_tournament(scale):
    return Experiment.read("tournament", {"hands": even(5000 * scale)})


def tournament(scale, folder):
    rank(run(default_tournament(scale), folder, workers=1))


def population(hands, scale, folder):
    experiment = Experiment(
        population={
            "size": even(10_000 * scale),
            "confidence": {"sd": 0.2},
            "bluff": {"high": 0.3},
        },
        pairing="random",
        evolution={"update": "imitation"},
        rounds=30,
        hands=hands,
    )
    run(experiment, folder, workers=1)


def one_match(player, opponent, scale, folder, **keys):
    match(player, opponent, hands=even(2_000_000 * scale), workers=1, **keys)


def small_cells(scale, folder):
    keys = {"players": ["confidence=0.1", "bluff=0.2"], "rounds": 1, "hands": 200}
    rank(
        run(Experiment(**keys, sweep={"seed": list(range(even(2000 * scale)))}), folder, workers=1)
    )


BOLD = "confidence=0.1,risk_appetite=0.1"
WORK = {
    "Default tournament, stored and ranked": tournament,
    "10,000 evolving agents, 30 rounds of 2 hands, stored": partial(population, 2),
    "The same with 100 hands a round": partial(population, 100),
    "One match, a fresh deal every hand": partial(one_match, BOLD, "ideal", duplicate=False),
    "One match with a mood": partial(one_match, f"{BOLD},risk_after_loss=0.5", "ideal"),
    "One match with the solver": partial(one_match, BOLD, "solver"),
    "`run` and `rank` of 2,000 small cells": small_cells,
}
FIRST = "The very first default run"
COMMANDS = {
    FIRST: "run --out default",
    "`explain`": "explain confidence=0.1 AsKd 7h8h2c --pot 20 --to-call 4",
    "A small `match`": "match confidence=0.1 ideal --hands 1000",
    "`rank` of the default run": "rank default",
}


def measure(scale):
    """Print the seconds of each piece of work, as JSON."""
    seconds = {}
    for name, work in WORK.items():
        for size in (WARM_UP, scale):
            with tempfile.TemporaryDirectory() as folder:
                started = time.process_time()
                work(size, folder)
                seconds[name] = time.process_time() - started
    print(json.dumps(seconds))


def measured_apart(side, scale):
    """Run `measure` with the blufflab that is in the folder `side`, and return what it prints."""
    environment = os.environ | {"PYTHONPATH": str(side), "NUMBA_CACHE_DIR": str(side / "compiled")}
    environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, Path(__file__).resolve(), "--measure", f"--scale={scale}"]
    return subprocess.check_output(command, cwd=side, env=environment)


def time_commands(side):
    """Return the seconds of each command, the first with nothing compiled and the rest warm."""
    program = "import sys; from blufflab.app.cli import program; sys.exit(program())"
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": str(side), "NUMBA_CACHE_DIR": folder}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.

        def seconds(line):
            started, command = time.perf_counter(), [sys.executable, "-c", program, *line.split()]
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            return time.perf_counter() - started

        return {
            name: min(seconds(line) for _ in range(1 if name == FIRST else 4))
            for name, line in COMMANDS.items()
        }


def compare_times(then, now, scale, passes):
    seconds = {then: [], now: []}
    for number in range(passes):
        for side in (now, then) if number % 2 else (then, now):
            work = json.loads(measured_apart(side, scale))
            seconds[side].append(work | time_commands(side))
    print(f"\nMedians of {passes} passes, at {scale:g} times the full size.\n")
    print("| Work | Then | Now | Now over then (range) |\n|---|--:|--:|--:|")
    for name in WORK | COMMANDS:
        old, new = ([one[name] for one in seconds[side]] for side in (then, now))
        ratios = [after / before for before, after in zip(old, new, strict=True)]
        times = " | ".join(f"{statistics.median(some):.2f} s" for some in (old, new))
        ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"
        print(f"| {name} | {times} | {ratio} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE, help="By default, release 2.0.")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="Multiplies the hands or agents.")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.passes < 1 or options.scale <= 0:
        parser.error("--passes and --scale must be positive")
    if options.measure:
        if not Path(runs.__file__).is_relative_to(os.environ["PYTHONPATH"]):
            raise SystemExit(f"The wrong blufflab was imported: {runs.__file__}")
        return measure(options.scale)

    archive = subprocess.run(["git", "archive", options.commit], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        parser.error(f"git cannot export {options.commit}")
    with tempfile.TemporaryDirectory() as scratch:
        then, now = Path(scratch, "then"), Path(scratch, "now")
        (then / "blufflab").mkdir(parents=True)
        subprocess.run(["tar", "-xf", "-"], input=archive.stdout, cwd=then / "blufflab", check=True)
        now.mkdir()
        (now / "blufflab").symlink_to(ROOT)
        compare_times(then, now, options.scale, options.passes)


if __name__ == "__main__":
    main()
