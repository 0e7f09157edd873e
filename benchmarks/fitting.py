"""How long `fit` takes on an ACPC log, and how often its intervals cover planted traits.

python benchmarks/fitting.py
python benchmarks/fitting.py --coverage 50 --hands 2000
"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd

from blufflab.analysis.fitting.estimates import fit
from blufflab.model.cards.notation import format_cards
from blufflab.model.queries.match import Match
from blufflab.runs.histories.saving import save_hands

HANDS = 20_000
CHIP = 50  # The competition's blinds are 50 and 100.

# The second truncnorm player sits on the kink where risk appetite equals confidence, and both
# second players on the bound of the bluff.
PLANTED = {
    "truncnorm": [
        {"confidence": 0.1, "risk_appetite": 0.3, "bluff": 0.2},
        {"confidence": 0.0, "risk_appetite": 0.0, "bluff": 0.0},
    ],
    "utility": [
        {"confidence": 0.2, "risk_appetite": -0.5, "bluff": 0.15, "precision": 6.0},
        {"confidence": -0.1, "risk_appetite": 0.3, "bluff": 0.0, "precision": 10.0},
    ],
}


def players(rule: str) -> list[dict]:
    return [{"name": f"p{n}", "rule": rule, **traits} for n, traits in enumerate(PLANTED[rule])]


def acpc_log(rule: str, hands: int) -> str:
    """Return a no-limit match as the competition's dealer would log it."""
    lines = []
    for hand in Match(*players(rule), hands=hands, stack=200, duplicate=False).hands():
        board = [cards for cards in (hand.board[:3], hand.board[3:4], hand.board[4:]) if cards]
        streets = [""] * (1 + len(board))
        for decision in hand.decisions:
            seen, action = decision.seen, decision.action
            total = CHIP * ((seen["pot"] + seen["to_call"]) // 2 + action)
            streets[seen["street"]] += f"r{total}" if action > 0 else "cf"[action]
        holes = "|".join(map(format_cards, hand.holes[::-1]))
        lines.append(
            f"STATE:{hand.number}:{'/'.join(streets)}:"
            f"{'/'.join([holes, *map(format_cards, board)])}:"
            f"{-CHIP * hand.payoff}|{CHIP * hand.payoff}:p{hand.players[1]}|p{hand.players[0]}\n"
        )
    return "".join(lines)


def speed(folder: Path, hands: int) -> None:
    """Print the CPU time to read and fit each rule's log under each rule."""
    log = folder / "match.log"
    print(f"CPU seconds to read and fit an ACPC log of {hands:,} hands, both players")
    for played in PLANTED:
        log.write_text(acpc_log(played, 200))
        for rule in PLANTED:  # Compiling is not timed.
            fit(log, rule)
        log.write_text(acpc_log(played, hands))
        for rule in PLANTED:
            started = time.process_time()
            table = fit(log, rule)
            seconds = time.process_time() - started
            decisions = table["decisions"].sum()
            print(f"played {played:9}  fitted {rule:9}  {decisions:7,} decisions  {seconds:5.1f}")


def coverage(folder: Path, hands: int, seeds: int) -> None:
    """Print, for duplicate matches saved and read back, the share of intervals that cover."""
    rows, file = [], folder / "match.phhs"
    for rule, planted in PLANTED.items():
        for seed in range(1, seeds + 1):
            save_hands(file, *players(rule), hands=hands, seed=seed)
            table = fit(file, rule).set_index("name")
            for number, traits in enumerate(planted):
                found = table.loc[f"p{number}"]
                for trait, value in traits.items():
                    low, high = found[f"{trait}_low"], found[f"{trait}_high"]
                    key = {"rule": rule, "player": number, "trait": trait, "planted": value}
                    measured = {"mean": found[trait], "half_width": (high - low) / 2}
                    rows.append(key | measured | {"covered": low <= value <= high})
    results = pd.DataFrame(rows)
    print(f"95% intervals from {hands:,} hands, over {seeds} seeds")
    print(results.groupby(["rule", "player", "trait"], sort=False).mean().round(3).to_string())
    print(results.groupby("rule")["covered"].agg(["mean", "size"]).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=HANDS)
    parser.add_argument("--coverage", type=int, metavar="SEEDS", help="Measure this, not speed.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.coverage:
            coverage(Path(scratch), options.hands, options.coverage)
        else:
            speed(Path(scratch), options.hands)
