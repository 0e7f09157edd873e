"""The elapsed time of `power` on two cores, for 200 studies of 60 people with 50 Kuhn hands each.

Run with: python benchmarks/power.py
"""

import time

from blufflab.analysis import power
from blufflab.runs import Experiment


def plan(replicates):
    types = {
        "control": {"share": 0.5, "confidence": {"mean": 0, "sd": 0.1}},
        "treated": {"confidence": {"mean": 0.1, "sd": 0.1}},
    }
    keys = {"game": "kuhn", "rule": "equilibrium", "hands": 50, "population": {"size": 60}}
    return Experiment(types=types, replicates=replicates, **keys)


if __name__ == "__main__":
    power(plan(2), "confidence", workers=1)  # to compile
    started = time.perf_counter()
    found = power(plan(200), "confidence", workers=2)["power"][0]
    print(f"| 200 studies, with a power of {found:.2f} | {time.perf_counter() - started:.0f} s |")
