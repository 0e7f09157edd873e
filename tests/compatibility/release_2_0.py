"""A program against the public API of release 2.0. Never edit it: it must keep working as it is."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd

from blufflab.agents import CALL, FOLD, PokerAgent, offer, with_memory
from blufflab.analysis import (
    compare,
    effects,
    figures,
    fit,
    invade,
    optimise,
    payoffs,
    profit_by_hand,
    rank,
)
from blufflab.model import PokerModel, explain, match, solve
from blufflab.runs import Experiment, run, save_hands


class Chaser(PokerAgent):
    def step(self):
        if self.profit < 0:
            self.set_traits(risk_appetite=min(self.traits["risk_appetite"] + self.model.push, 3))


class Casino(PokerModel):
    agent_class = Chaser
    push = 0.1
    model_reporters = {"richest": lambda model: max(a.bankroll for a in model.agents)}
    agent_reporters = {"behind": lambda agent: agent.bankroll < 1000}

    def pair(self):
        ladder = list(self.agents.sort("bankroll"))
        return list(zip(ladder[::2], ladder[1::2], strict=False))

    def evolve(self):
        if self.round == 1:
            Chaser(self, "name=new,bluff=0.2", bankroll=500)
            Chaser(self, parent=next(iter(self.agents)))


model = Casino(size=4, confidence_sd=0.1, push=0.2, hands=20, rounds=2, rng=1)
copy.deepcopy(model).run_model()
model.run_model()
assert len(model.agents) == 6
assert "new" in [agent.name for agent in model.agents]
assert pickle.loads(pickle.dumps(PokerModel(size=4, rng=1))).round == 0
small = {"rounds": 2, "hands": 40, "session": 20}
own = Experiment(model=Casino, parameters={"push": 0.2}, grid={"confidence": [0, 0.1]}, **small)
results = run(own, "own", workers=1)
assert "richest" in results.population
assert "behind" in results.rounds


def count(hand, traits, memory):
    memory.bets += hand.opponent_bets + hand.opponent_calls + hand.opponent_checks
    memory.won += hand.winnings + 0 * (hand.seat + hand.street + hand.opponent_folds)
    memory.seen = hand.opponent_strength if hand.showdown else memory.seen


@with_memory(count, bets=0, won=0, seen=0.5)
def sheriff(view, traits, memory, actions):
    offer(actions, CALL if memory.bets >= 0 else FOLD, 1.0)


play = {"hands": 400, "session": 20, "carry_stacks": True, "stack": 100}
assert match({"rule": sheriff}, "caller", **play)["sessions_won"][0] == 0.5
moody = "confidence_after_win=0.1,confidence_after_loss=-0.1,risk_after_win=0.1,risk_after_loss=0.2"
assert match(f"{moody},half_life=5,swing=10", "learner", **play)["session_hands"][0] <= 20
assert match("rule=equilibrium,noise=0", "solver", hands=100)["profit"][0] == 0
assert len(explain("tit-for-tat", "AsKd", stack=50)) == 1
bound = solve("holdem-limit", "folder", seed=2, stack=100)["exploitability_bound"][0]
assert abs(bound - 0.75) < 1e-9
save_hands("hands.phhs", "name=a", "name=b,risk_after_loss=0.5", **play)

Path("types.toml").write_text("""
game = "kuhn"
rounds = 2
hands = 40
session = 20
replicates = 5
benchmarks = ["ideal", "solver", "confidence=0.3,bluff=0.5"]
log = ["evolution.selection"]

[population]
size = 6

[types.cautious]
confidence = { distribution = "normal", mean = -0.1, sd = 0.1 }

[types.reckless]
share = 0.3
confidence = { distribution = "normal", mean = 0.2, sd = 0.1 }
risk_appetite = { distribution = "normal", mean = 0.3, sd = 0.2 }
risk_after_loss = 0.5
correlation = { "confidence,risk_appetite" = 0.5 }

[[players]]
name = "resident"
count = 2

[evolution]
mutation = { confidence = 0.02 }

[sweep]
"evolution.selection" = [0.1, 1]
""")
results = run("types.toml", "types", workers=1)
assert set(rank(results, group="type")["type"]) == {"cautious", "reckless", "resident"}
assert {"final_share", "extinct"} <= set(rank(results, by="final_share"))
assert "difference" in compare(results, "cautious", "reckless")
shares = effects(results, outcome="share.reckless", kind=["final"], log="evolution.selection")
figures.across_cells(shares, outcome="share.reckless", x="evolution.selection", hue=None, log=True)
figures.shares_over_time(results.population, type="reckless", cells=results.cells)
figures.traits_over_time(results.population, trait="confidence", cells=results.cells)
assert len(results.sessions)

grid = {"rule": "equilibrium", "confidence": [-0.1, 0, 0.1]}
results = run(Experiment(game="kuhn", exact=True, rounds=1, grid=grid), "grid")
ranking = rank(results, by="alpha_rank", size=50, selection=2)
assert abs(ranking["alpha_rank"].sum() - 1) < 1e-9
assert "nash_weight" in rank(results, by="nash_average")
figures.invasibility(payoffs(results, trait="confidence"))
figures.profit_against_trait(ranking, trait="confidence", by="profit", hue=None, log=False)
figures.price_of_bias(ranking, trait="confidence")
figures.actions(results.curves, player=0, game="kuhn")
results = run(Experiment(players=["risk_after_loss=0.5", "ideal"], **small), "moods")
figures.profit_by_hand(profit_by_hand(results))

kuhn = {"game": "kuhn", "exact": True, "seed": 1, "hands": 100, "workers": 1}
row = invade("ideal", "ideal", size=20, selection=1, **kuhn).iloc[0]
assert abs(row["fixation"] - row["neutral"]) < 1e-12
best = optimise("bluff", against="caller", start="confidence=0.1", **kuhn)
assert {"bluff", "bluff_low", "bluff_high", "profit", "profit_se", "n_hands"} <= set(best)

choices = [("K", "bet"), ("J", "check"), ("Q", "check"), ("Q: bet", "call"), ("J: bet", "fold")]
decisions = pd.DataFrame(choices * 30, columns=["state", "action"]).assign(who="Ann")
options = {"game": "kuhn", "columns": {"name": "who"}, "free": (), "pool": True, "shrink": False}
rules = fit(decisions, ["nash", "equilibrium"], table="rules", **options)
assert {"log_likelihood", "n_parameters", "aic", "bic"} <= set(rules)
states = fit(decisions, "nash", table="states", **options)
assert {"observed", "nash", "fitted"} <= set(states)
figures.frequencies(states)

command = [str(Path(sys.executable).with_name("blufflab")), "rank", "types", "--group", "type"]
assert b"reckless" in subprocess.check_output([*command, "--format", "csv"])
