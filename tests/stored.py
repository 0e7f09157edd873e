"""Shared by the tests of stored results."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from blufflab.runs import Results, load
from blufflab.runs.schemas import ALL_TABLES

BIN = Path(sys.executable).parent


def assert_same_tables(first, second):
    """Check that two folders hold the same tables, to us and to plain pandas."""
    for table in ALL_TABLES:
        ours = load(first).table(table)
        pd.testing.assert_frame_equal(ours, load(second).table(table), check_exact=True)
        if len(ours):
            pd.testing.assert_frame_equal(ours, pd.read_parquet(Path(second, table)))


def wait_for(condition, seconds=240):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return found


def start(*command):
    return subprocess.Popen(
        [BIN / command[0], *command[1:]],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # Tests run in the background would pass on that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def subsamples(results, size, times, seed=1):
    """Yield results made of `size` replicates drawn with replacement, as further seeds would give.

    The mean over all of the replicates is then the exact truth.
    """
    rng, count = np.random.default_rng(seed), results.runs["replicate"].nunique()
    tables = {name: results.table(name) for name in ("players", "scores", "rounds", "population")}
    for _ in range(times):
        drawn = pd.DataFrame({"replicate": rng.integers(count, size=size), "new": range(size)})

        def renumbered(table, drawn=drawn):
            rows = drawn.merge(table).drop(columns="replicate").rename(columns={"new": "replicate"})
            return rows[table.columns]

        some = Results(
            results.manifest, results.cells.assign(replicates=size), renumbered(results.runs), None
        )
        yield some.with_tables(**{name: renumbered(table) for name, table in tables.items()})


def covered(table, name, truth):
    """Return whether each row's interval holds the truth."""
    return ((table[f"{name}_low"] <= truth) & (truth <= table[f"{name}_high"])).tolist()
