"""Steps a second of the hold'em environments, beside RLCard's no-limit hold'em.

A step is one decision made in Python, evenly at random among the legal actions, with the
observation that follows it. Choosing, dealing and paying out are timed on both sides. All of
RLCard's steps count, at either seat. Ours leave out the built-in opponent's decisions, steps that
only deal, and hands that were over before the learner's turn. Times are CPU time on one core.

Run: python benchmarks/learning.py
"""

import random
import statistics
import time

import numpy as np
import rlcard

from blufflab.app import PokerAECEnv, PokerEnv, PokerVectorEnv

TABLES = 1024
SECONDS = 1.0
REPEATS = 5


def rlcard_steps():
    env = rlcard.make("no-limit-holdem", {"seed": 1, "chips_for_each": 200})  # 100 big blinds
    choose = random.Random(1).choice
    while True:
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(choose(list(state["legal_actions"])))
            yield 1
        env.get_payoffs()


def vector_steps():
    env, rng = PokerVectorEnv("holdem", "ideal", num_envs=TABLES), np.random.default_rng(1)
    over = env.observation_parts["over"]
    seen, _ = env.reset(seed=1)
    while True:
        mask = seen["action_mask"]
        decisions = np.count_nonzero(seen["observation"][:, over] == 0)
        seen, *_ = env.step((rng.random(mask.shape) * mask).argmax(axis=1))
        yield decisions


def single_steps():
    env, choose = PokerEnv("holdem", "ideal"), random.Random(1).choice
    over = env.observation_parts["over"]
    seen, _ = env.reset(seed=1)
    while True:
        decisions = int(seen["observation"][over][0] == 0)
        seen, _, ended, _, _ = env.step(choose(np.flatnonzero(seen["action_mask"])))
        if ended:
            seen, _ = env.reset()
        yield decisions


def turn_steps():
    env, choose = PokerAECEnv("holdem"), random.Random(1).choice
    env.reset(seed=1)
    while True:
        seen, _, ended, _, _ = env.last()
        if ended:
            env.reset()
        else:
            env.step(choose(np.flatnonzero(seen["action_mask"])))
            yield 1


def rate(steps):
    done, begun = 0, time.process_time()
    while time.process_time() - begun < SECONDS:
        done += sum(next(steps) for _ in range(50))  # Reading the clock is not free.
    return done / (time.process_time() - begun)


def main():
    runs = {
        "RLCard": rlcard_steps(),
        "PokerVectorEnv": vector_steps(),
        "PokerEnv": single_steps(),
        "PokerAECEnv": turn_steps(),
    }
    for steps in runs.values():
        next(steps)  # Importing and compiling are not timed.
    # Taking turns spreads a busy spell of the machine over all of them.
    repeats = [{name: rate(steps) for name, steps in runs.items()} for _ in range(REPEATS)]
    print(f"{'environment':<16}{'steps a second':>16}   times RLCard: median (range of {REPEATS})")
    for name in runs:
        ratios = [rates[name] / rates["RLCard"] for rates in repeats]
        speed = statistics.median(rates[name] for rates in repeats)
        spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{name:<16}{speed:>16,.0f}   {statistics.median(ratios):.2f} {spread}")


if __name__ == "__main__":
    main()
