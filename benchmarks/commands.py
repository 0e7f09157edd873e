"""Whole commands, each in a process of its own: start-up, memory, and the gain from cores.

Run with: python benchmarks/commands.py (on Linux, with at least two idle cores)
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BLUFFLAB = str(Path(sys.executable).with_name("blufflab"))
DEPENDENCIES = "import mesa, numba, numpy, pandas, pyarrow, pydantic, rich, scipy, typer"
# The default run, stored, with the median of three turns each. Start-up takes one core either way.
TWO_OVER_ONE = """
import statistics, tempfile, time
from blufflab.runs import run

def seconds(workers):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run(out=folder, workers=workers)
        return time.perf_counter() - started

seconds(2)
print(f"{statistics.median(seconds(1) / seconds(2) for _ in range(3)):.2f}")
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def cost(*command, **environment):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        return Cost(time.perf_counter() - started, usage.ru_maxrss / 1000)


def run(workers, experiment="tournament", **keys):
    changes = [f"--set={key.replace('__', '.')}={value}" for key, value in keys.items()]
    return cost(BLUFFLAB, "run", experiment, f"--workers={workers}", *changes)


def row(measure, found):
    print(f"| {measure} | {found} |", flush=True)


def main():
    print("| Measure | Found |\n|---|--:|")
    with tempfile.TemporaryDirectory() as empty:
        cold = cost(BLUFFLAB, "run", NUMBA_CACHE_DIR=empty)
    run(2, rounds=1), cost(BLUFFLAB, "match", "caller", "ideal")
    warm = run(2)
    row("The very first default run, compiling included", f"{cold.seconds:.0f} s")
    row("A later default run", f"{warm.seconds:.1f} s")
    memory = f"{cold.megabytes:.0f} MB, {warm.megabytes:.0f} MB"
    row("Their peak memory", memory)

    small = BLUFFLAB, "match", "confidence=0.1", "ideal", "--hands=1000"
    imports = sys.executable, "-c", DEPENDENCIES
    ratio = statistics.median(cost(*small).seconds / cost(*imports).seconds for _ in range(5))
    row("`--help`", f"{cost(BLUFFLAB, '--help').seconds:.2f} s")
    row("A small `match`, over importing its dependencies", f"{ratio:.2f}")

    long = run(2, rounds=200)
    row("Memory for ten times the hands", f"{long.megabytes / warm.megabytes:.2f}")
    moody = BLUFFLAB, "match", "risk_after_loss=0.5", "learner"
    _, short, long = (cost(*moody, f"--hands={hands}") for hands in ("100", "2e6", "2e7"))
    row("The same, with a mood and the learner", f"{long.megabytes / short.megabytes:.2f}")
    few, many = (run(1, rounds=2, hands=200, sweep__seed=list(range(n))) for n in (30, 300))
    row("Memory for ten times the cells", f"{many.megabytes / few.megabytes:.2f}")

    gain = subprocess.check_output([sys.executable, "-c", TWO_OVER_ONE], text=True).strip()
    row("Two cores over one, in one run, after start-up", gain)
    one, two = (run(workers, "evolution", sweep__seed=[1, 2]).seconds for workers in (1, 2))
    row("Two cores over one, in a sweep", f"{one / two:.2f}")


if __name__ == "__main__":
    main()
