"""What the Bayesian player costs to prepare and to play, and what it wins beside the solver.

Run with: python benchmarks/bayesian.py. Times are CPU time on one core, with an empty cache.
"""

import os
import resource
import tempfile
import time

from blufflab.model import match
from blufflab.model.settings.play import PlaySettings

LIKE_NO_CANDIDATE = ["rule=utility", "caller", "raiser", "solver"]
BIASED = [
    "rule=equilibrium,confidence=0.2,risk_appetite=0.1,bluff=0.15",
    "rule=equilibrium,confidence=-0.2,bluff=0.1",
    "rule=equilibrium,confidence=-0.1,risk_appetite=-0.3",
]
CASES = [
    ({"game": "holdem"}, ["ideal", *LIKE_NO_CANDIDATE]),
    ({"game": "holdem-limit", "rule": "equilibrium"}, [*BIASED, *LIKE_NO_CANDIDATE]),
]


def timed(work, *arguments, **keys):
    started = time.process_time()
    result = work(*arguments, **keys)
    return time.process_time() - started, result


def said(row, measure):
    return f"{row[measure]:.2f} ± {row[f'{measure}_high'] - row[measure]:.2f}"


def main():
    for keys, opponents in CASES:
        match("bayesian", "ideal", hands=2, candidates=["folder"], **keys)  # to compile
        seconds, data = timed(PlaySettings(**keys).reader.library)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"{keys}: prepared in {seconds:.0f} s; {len(data) / 1e6:.0f} MB; peak {peak:.0f} MB")
        print(
            "| Opponent | solver wins | bayesian wins | In the last tenth | Speed over solver's |"
        )
        for opponent in opponents:
            (base, safe), (own, row) = (
                timed(match, player, opponent, hands=1_000_000, workers=1, **keys)
                for player in ("solver", "bayesian")
            )
            safe, row = safe.iloc[0], row.iloc[0]
            profits = said(safe, "profit"), said(row, "profit"), said(row, "profit_last_tenth")
            print(f"| `{opponent}` | {' | '.join(profits)} | {base / own:.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        main()
