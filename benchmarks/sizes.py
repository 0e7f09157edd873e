"""Large experiments, and how near the estimates of running time come.

Run with: python benchmarks/sizes.py [commands | estimates]. Times are CPU time after start-up.
"""

import contextlib
import gc
import io
import sys
import tempfile
import time
from pathlib import Path

from blufflab.analysis import report  # noqa: F401  Importing is start-up.
from blufflab.app.cli import main as blufflab
from blufflab.runs import Experiment, run
from blufflab.runs.running import execution, plan

DRAWN = {"confidence": {"sd": 0.2}, "risk_appetite": {"sd": 0.2}, "bluff": {"high": 0.3}}
LEVELS = [level / 100 for level in range(-50, 50)]
GRID = {"pairing": "random", "grid": {"confidence": LEVELS, "risk_appetite": LEVELS}}
PAIR = {"players": ["confidence=0.1", "confidence=-0.1"], "rounds": 1, "hands": 200}


def field(size, **keys):
    return {"population": {"size": size, **DRAWN}, **keys}


def seeds(count):
    return {"sweep": {"seed": list(range(count))}}


COMMANDS = {
    "A grid of 10,000 over 2,000 seeds": (GRID | seeds(2000), ["run --dry-run"]),
    "The same with too many replicates": (GRID | seeds(2000), ["run --set replicates=1000"]),
    "2,000 cells of two players": (PAIR | seeds(2000), ["run", "rank"]),
    "A round-robin of 500": (field(500, rounds=1, hands=200), ["run", "payoffs"]),
    "100,000 players": (field(100_000, pairing="random", rounds=10, hands=20), ["run", "report"]),
}
ESTIMATES = {
    "The default run": Experiment.read().to_dict(),
    "A round-robin of 2,000, 40 hands": field(2000, rounds=1, hands=40),
    "A round-robin of 500, 2 hands": field(500, rounds=5, hands=2),
    "500 cells of two players": PAIR | seeds(500),
    "The bundled evolution, 3 replicates": Experiment.read("evolution").to_dict()
    | {"replicates": 3},
    "20,000 evolving": field(20_000, pairing="random", rounds=10, hands=20, evolution={}),
    "Sessions with a mood": field(30, players=["risk_after_loss=0.5"], rounds=2, hands=4000),
    "Carried stacks": field(30, carry_stacks=True, rounds=5, hands=4000),
    "Exact Leduc, evolving": field(100, game="leduc", exact=True, rounds=100, evolution={}),
}


def seconds(work, *arguments, **keys):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        started = time.process_time()
        work(*arguments, **keys)
        return time.process_time() - started


def commands():
    print("| Experiment | Command | Seconds |\n|---|---|--:|")
    for name, (keys, lines) in COMMANDS.items():
        with tempfile.TemporaryDirectory() as folder:
            file, out = Path(folder, "e.toml"), str(Path(folder, "out"))
            file.write_text(Experiment(**keys).to_toml())
            for command, *options in map(str.split, lines):
                given = [str(file), "--out", out, "--workers", "1"] if command == "run" else [out]
                taken = seconds(blufflab, [command, *given, *options])
                print(f"| {name} | `{' '.join([command, *options])}` | {taken:.1f} |", flush=True)


def estimates():
    plan.clock = time.process_time  # So that other work on the machine slows neither.
    print("| Experiment | Estimate | Seconds | Ratio |\n|---|--:|--:|--:|")
    for name, keys in ESTIMATES.items():
        experiment = Experiment(**keys)
        with tempfile.TemporaryDirectory() as folder:
            estimate = execution.dry_run(experiment, Path(folder)).seconds
            taken = seconds(run, experiment, folder, workers=1)
        print(f"| {name} | {estimate:.1f} | {taken:.1f} | {estimate / taken:.2f} |", flush=True)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as the command does
    with tempfile.TemporaryDirectory() as scratch:
        seconds(blufflab, ["run", "--set", "rounds=1", "--out", scratch])  # Kernels are loaded.
    for part in sys.argv[1:] or ["commands", "estimates"]:
        {"commands": commands, "estimates": estimates}[part]()
