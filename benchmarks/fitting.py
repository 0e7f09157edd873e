"""How long `fit` takes, and how often its intervals cover what was planted.

python benchmarks/fitting.py
python benchmarks/fitting.py --coverage 50 --hands 2000
python benchmarks/fitting.py --classes 50
python benchmarks/fitting.py --moods 100
python benchmarks/fitting.py --unbiased 40
python benchmarks/fitting.py --scale
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from blufflab.agents.traits import TRAITS
from blufflab.analysis.fitting.estimates import Fit, fit
from blufflab.model.cards.deck import format_cards
from blufflab.model.queries.match import Match
from blufflab.runs.histories.saving import save_hands

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from classes import a_class, class_of, played, slipping, with_habits

HANDS = 20_000
DECISIONS = 100_000  # under equilibrium
CHIP = 50  # The competition's blinds are 50 and 100.
PEAK_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes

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
    "equilibrium": [
        {"confidence": 0.1, "risk_appetite": -0.2, "bluff": 0.15, "noise": 0.5},
        {"confidence": -0.05, "risk_appetite": 0.0, "bluff": 0.0, "noise": 0.2},
    ],
}

_BIASED = {"confidence": (0.1, 0.15), "risk_appetite": (-0.5, 0), "bluff": (0.2, 0.15)}
_NOISY = _BIASED | {"noise": (0.6, 0)}
_PRECISE = {"confidence": (0.1, 0.15), "risk_appetite": (-0.3, 0), "precision": (5, 0)}
#: The arguments of `a_class`: a rule, each trait's mean and sd, and what is not as usual.
CLASSES = {
    "kuhn": ("equilibrium", _NOISY, {}),
    "alike": ("equilibrium", {trait: (mean, 0) for trait, (mean, _) in _NOISY.items()}, {}),
    "leduc": ("utility", _PRECISE, {"game": "leduc"}),
    "twelve": ("equilibrium", _NOISY, {"people": 12}),
    "long": ("equilibrium", _NOISY, {"decisions": 500}),
    "tilt": ("utility", _PRECISE | {"risk_after_loss": (1.5, 0)}, {"game": "leduc"}),
    "calm": ("utility", _PRECISE | {"risk_after_loss": (0, 0)}, {"game": "leduc"}),
}
GAMES = ["kuhn", "leduc", "vajda", "coin-toss", "holdem", "holdem-limit"]
#: People, and the decisions of each.
WAYS = {"alone": (1, 200), "pooled": (30, 30), "shrunk": (30, 30)}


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
    """Print the CPU time to read and fit each rule's log, and a class, under that rule."""
    log = folder / "match.log"
    for rule in PLANTED:
        log.write_text(acpc_log(rule, 1000))
        each = fit(log, rule)["decisions"].sum() / 1000  # Compiling and solving are not timed.
        needed = int(1.05 * DECISIONS / each) if rule == "equilibrium" else hands
        log.write_text(acpc_log(rule, needed))
        timed(f"An ACPC log of {needed:,} hands", log, rule)
        timed("One person in leduc", played("one", {"rule": rule}, "leduc", 200, 1), rule, "leduc")
        timed(
            "A class in kuhn",
            a_class(rule, _PRECISE if rule == "utility" else _BIASED, 1)[0],
            rule,
            "kuhn",
        )


def timed(what: str, hands: Path | pd.DataFrame, rule: str, game: str | None = None) -> None:
    if game:
        fit(hands, rule, game=game, pool=True)  # to solve the game
    started = time.process_time()
    decisions = fit(hands, rule, game=game)["decisions"].sum()
    print(f"{what:30} {rule:12} {decisions:7,} decisions {time.process_time() - started:6.1f} s")


def coverage(folder: Path, hands: int, seeds: int, rules: list[str]) -> None:
    """Print, for duplicate matches saved and read back, the share of intervals that cover."""
    rows, file = [], folder / "match.phhs"
    for rule in rules:
        for seed in range(1, seeds + 1):
            save_hands(file, *players(rule), hands=hands, seed=seed)
            table = fit(file, rule).set_index("name")
            for number, traits in enumerate(PLANTED[rule]):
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


def judged(found: pd.Series, column: str, truth: float) -> dict:
    low, high = found[f"{column}_low"], found[f"{column}_high"]
    sizes = {"planted": truth, "found": found[column], "half_width": (high - low) / 2}
    return sizes | {"covered": low <= truth <= high, "not_0": not low <= 0 <= high}


def classes(seeds: int, names: list[str]) -> None:
    """Print how often the group's and the people's intervals cover, by default for 40 by 30."""
    for name in names:
        (rule, group, keys), rows, started = CLASSES[name], [], time.process_time()
        rough = 0
        free = [trait for trait in group if "after" in trait]
        for seed in range(1, seeds + 1):
            table, traits = a_class(rule, group, seed, **keys)
            found = Fit(table, rule, game=keys.get("game", "kuhn"), free=free, shrink=True).run()
            people, summary = found.people().set_index("name"), found.group().set_index("trait")
            rough += any("rough" in note for note in people.attrs["notes"])
            for trait, planted in group.items():
                for column, truth in zip(("mean", "sd"), planted, strict=True):
                    rows.append(
                        {"of": column, "trait": trait} | judged(summary.loc[trait], column, truth)
                    )
                for person, truth in traits[trait].items():
                    rows.append(
                        {"of": "person", "trait": trait} | judged(people.loc[person], trait, truth)
                    )
        results = pd.DataFrame(rows)
        each = (time.process_time() - started) / seeds
        print(f"{name}: {seeds} classes, {each:.1f} s each, of which {rough} did not settle")
        print(results.groupby(["of", "trait"]).mean().round(3).to_string())
        print(
            results.groupby("of")["covered"].agg(["mean", "size"]).round(3).to_string(), flush=True
        )


def moods(seeds: int) -> None:
    """Print how often one person's tilt is covered, and how often it is found."""
    rows, own = [], {"rule": "equilibrium", "confidence": 0.1, "noise": 0.5}
    for seed in range(1, seeds + 1):
        for tilt in (0.0, 1.0):
            table = played("one", own | {"risk_after_loss": tilt}, "leduc", 600, seed, session=200)
            found = fit(table, "equilibrium", game="leduc", free="risk_after_loss").iloc[0]
            rows.append(judged(found, "risk_after_loss", tilt))
    print(f"risk_after_loss from 600 hands of leduc, over {seeds} seeds")
    print(pd.DataFrame(rows).groupby("planted").mean().round(3).to_string())


def unbiased(folder: Path, seeds: int, games: list[str]) -> None:
    """Print the share of a plain fit's intervals that call optimal play biased."""
    for game in games:
        rows, file = [], folder / "match.phhs"
        for seed in range(1, seeds + 1):
            if game.startswith("holdem"):
                opponent = "name=other,play=solver" if seed % 2 else "ideal"
                save_hands(file, "solver", opponent, game=game, hands=200, seed=seed)
                fits = {("alone", 0.0): fit(file).query("name == 'solver'")}
            else:
                fits, draws = {}, np.random.default_rng(seed)
                for slips in (0.0, 0.1):
                    for way, (people, decisions) in WAYS.items():
                        everyone = dict.fromkeys(map(str, range(people)), slipping(game, slips))
                        table = class_of(everyone, draws, decisions, game)
                        fits[way, slips] = fit(table, game=game, pool=way == "pooled")
            for (way, slips), found in fits.items():
                for end in ("", "_mean") if way == "shrunk" else ("",):
                    low, high = (found[[t + end + e for t in TRAITS]] for e in ("_low", "_high"))
                    missed = ((low.to_numpy() > 0) | (high.to_numpy() < 0)).mean(axis=0)
                    key = {"way": way + end, "slips": slips}
                    rows.append(key | dict(zip(TRAITS, missed, strict=True)))
        print(f"{game}: intervals that leave out 0, over {seeds} seeds")
        print(pd.DataFrame(rows).groupby(["way", "slips"]).mean().round(3).to_string(), flush=True)


def scale() -> None:
    """Print the time and memory for 200 and 2,000 people in Kuhn, who follow no rule."""
    draws, seconds = np.random.default_rng(1), []
    table = class_of({f"{n:04}": with_habits("kuhn", draws) for n in range(2000)}, draws)
    fit(table[:1000], game="kuhn", pool=True)  # Compiling and solving are not timed.
    for people in (200, 2000):
        own, started = table[table["name"] < f"{people:04}"], time.process_time()
        fit(own, game="kuhn")
        seconds.append(time.process_time() - started)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * PEAK_UNIT / 1e9
        print(f"{people:5,} people: {seconds[-1]:5.1f} s of CPU time, and at most {peak:.2f} GB")
    print(f"The ratio of the times is {seconds[1] / seconds[0]:.1f}.")
    if peak > 1 or seconds[1] > 12 * seconds[0]:
        sys.exit("That is over 1 GB, or over 12 times as long.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=HANDS)
    for study in ("--coverage", "--classes", "--moods", "--unbiased"):
        parser.add_argument(study, type=int, metavar="SEEDS", help="Measure this, not speed.")
    parser.add_argument("--scale", action="store_true", help="Time a large class.")
    parser.add_argument("--only", nargs="+", choices=[*PLANTED, *CLASSES, *GAMES])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.coverage:
            coverage(Path(scratch), options.hands, options.coverage, options.only or [*PLANTED])
        elif options.classes:
            classes(options.classes, options.only or [*CLASSES])
        elif options.moods:
            moods(options.moods)
        elif options.unbiased:
            unbiased(Path(scratch), options.unbiased, options.only or GAMES)
        elif options.scale:
            scale()
        else:
            speed(Path(scratch), options.hands)
