"""The time that `optimise` takes, and how often the intervals of types and of `optimise` cover.

Run with: python benchmarks/metagame.py [SEEDS]
"""

import sys
import tempfile
import time

import numpy as np

from blufflab.analysis import optimise, rank
from blufflab.model import match
from blufflab.runs import Experiment, run

TYPES = {"cautious": {"confidence": -0.1}, "reckless": {"share": 0.3, "confidence": 0.2}}


def covers(row, name, truth):
    return row[f"{name}_low"] <= truth <= row[f"{name}_high"]


def reckless(seed, **keys):
    keys |= {"game": "kuhn", "benchmarks": [], "types": TYPES, "collect_every": 99}
    with tempfile.TemporaryDirectory() as folder:
        results = run(Experiment(seed=seed, population={"size": 10}, **keys), folder, workers=1)
        return rank(results, group="type").set_index("type").loc["reckless"]


def coverage(seeds):
    exact = reckless(0, exact=True, rounds=1)["profit"]
    yield "A type's profit", [covers(reckless(s, rounds=1), "profit", exact) for s in seeds]
    # With no selection, the expected share stays what it was.
    keys = {"evolution": {"selection": 0}, "exact": True, "rounds": 10, "replicates": 10}
    yield "A type's final share", [covers(reckless(s, **keys), "final_share", 0.3) for s in seeds]
    best = optimise("confidence", "ideal", game="kuhn", exact=True)["confidence"].item()
    found = [
        optimise("confidence", "ideal", game="kuhn", hands=2000, seed=s).iloc[0] for s in seeds
    ]
    true = (
        match({"confidence": row.confidence}, game="kuhn", exact=True)["profit"] for row in found
    )
    yield (
        "`optimise`'s profit",
        [covers(r, "profit", t.item()) for r, t in zip(found, true, strict=True)],
    )
    yield "`optimise`'s region", [covers(row, "confidence", best) for row in found]


def main():
    optimise("confidence", "ideal", hands=200)
    started = time.perf_counter()
    optimise("confidence,risk_appetite,bluff")
    seconds = time.perf_counter() - started
    print(f"Three traits against the default field: {seconds:.0f} s", flush=True)
    for name, hits in coverage(range(int(sys.argv[1]) if sys.argv[1:] else 200)):
        print(f"{name} covers in {np.mean(hits):.1%} of {len(hits)} seeds", flush=True)


if __name__ == "__main__":
    main()
