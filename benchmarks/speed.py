"""Hands a second, in CPU time on one core, beside OpenSpiel, PokerKit and RLCard.

Run with: python benchmarks/speed.py
All take turns for several passes, so that a change in the machine's speed reaches them alike.
Each figure is the median over the passes.
"""

import random
import statistics
import tempfile
import time
import warnings

import pokerkit
import pyspiel
import rlcard

from blufflab.analysis import rank
from blufflab.model import match
from blufflab.model.queries.match import Match
from blufflab.runs import Experiment, run

PASSES = 5
BASELINE = "OpenSpiel universal_poker, C++ uniform bots"
PLAYER = "confidence=0.1,risk_appetite=0.1"
MOODY = f"{PLAYER},risk_after_loss=0.5"


def openspiel(hands=40_000):
    """No-limit with fold, call, pot and all-in. Only the loop over hands is in Python."""
    game = pyspiel.load_game(pyspiel.hunl_game_string("fcpa"))
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    for seed in range(hands):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    def decisions():
        states = [game.new_initial_state() for _ in range(2000)]
        for seed, state in enumerate(states):
            pyspiel.evaluate_bots(state, bots, seed)
        return statistics.mean(sum(a.player >= 0 for a in s.full_history()) for s in states)

    return hands, decisions


def pokerkit_random(hands=300):
    rng, decisions = random.Random(1), 0
    warnings.filterwarnings("ignore", module="pokerkit")
    for _ in range(hands):
        state = pokerkit.NoLimitTexasHoldem.create_state(
            tuple(pokerkit.Automation), True, 0, (1, 2), 2, 200, 2
        )
        while state.status:
            options = [state.check_or_call]
            options += [state.fold] * bool(state.checking_or_calling_amount)
            options += [state.complete_bet_or_raise_to] * state.can_complete_bet_or_raise_to()
            rng.choice(options)()
            decisions += 1
    return hands, lambda: decisions / hands


def rlcard_random(hands=1000):
    env = rlcard.make("no-limit-holdem", config={"seed": 1})
    rng = random.Random(1)
    for _ in range(hands):
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
        env.get_payoffs()
    return hands, lambda: env.timestep / hands


def tournament(**changes):
    """From the experiment to its stored results and its ranking."""
    with tempfile.TemporaryDirectory() as folder:
        results = run(Experiment.read("tournament", changes), folder, workers=1)
        rank(results)
        totals = results.matches.sum()
    return totals[
        "hands"
    ], lambda: (totals["actions"] + totals["opponent_actions"]) / totals["hands"]


def one_match(hands=3_000_000):
    match(PLAYER, "ideal", hands=hands, duplicate=False, workers=1)
    sample = Match(PLAYER, "ideal", hands=5000, duplicate=False)
    return hands, lambda: statistics.mean(len(hand.decisions) for hand in sample.hands())


def against_ideal(player, hands=3_000_000, **keys):
    row = match(player, "ideal", hands=hands, workers=1, **keys).iloc[0]
    sample = Match(player, "ideal", hands=5000, **keys)
    return row["hands"], lambda: statistics.mean(len(hand.decisions) for hand in sample.hands())


WORK = {
    BASELINE: openspiel,
    "Default tournament, truncnorm": tournament,
    "Default tournament, utility": lambda: tournament(rule="utility"),
    "One match, a fresh deal every hand": one_match,
    "One match with a mood": lambda: against_ideal(MOODY),
    "The same, a fresh deal every hand": lambda: against_ideal(MOODY, duplicate=False),
    "One match with the learner": lambda: against_ideal("learner", 1_000_000),
    "One match with the solver": lambda: against_ideal("solver"),
    "One match with carried stacks": lambda: against_ideal(PLAYER, 30_000_000, carry_stacks=True),
    "Default field, duplicate = false": lambda: tournament(duplicate=False, hands=200),
    "PokerKit, random actions": pokerkit_random,
    "RLCard, random actions": rlcard_random,
}


def main():
    for changes in ({}, {"rule": "utility"}, {"duplicate": False}):  # Start-up is not timed.
        tournament(rounds=1, hands=200, **changes)
    against_ideal("learner", 100), against_ideal("solver", 100)
    rates, decisions = {name: [] for name in WORK}, {}
    for _ in range(PASSES):
        for name, work in WORK.items():
            started = time.process_time()
            hands, decisions[name] = work()
            rates[name].append(hands / (time.process_time() - started))

    print("| Work | Hands a second | Times the baseline (range) | Decisions a hand |")
    print("|---|--:|--:|--:|")
    for name in WORK:
        ratios = [rate / base for rate, base in zip(rates[name], rates[BASELINE], strict=True)]
        rate = float(f"{statistics.median(rates[name]):.3g}")
        times = f"{statistics.median(ratios):.3g} ({min(ratios):.3g}–{max(ratios):.3g})"
        print(f"| {name} | {rate:,.0f} | {times} | {decisions[name]():.1f} |")


if __name__ == "__main__":
    main()
