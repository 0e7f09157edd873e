"""A program against the public API of release 1.0. Never edit it: it must keep working as it is."""

from pathlib import Path

import blufflab.analysis
from blufflab.agents import CALL, FOLD, InputError, PokerAgent, Trait, offer, with_traits
from blufflab.analysis import compare, effects, export, figures, fit, payoffs, rank, replicate
from blufflab.app import PokerAECEnv, PokerEnv, PokerVectorEnv
from blufflab.model import PokerModel, explain, match, pure_payoffs, solve
from blufflab.runs import Experiment, Results, RunError, load, read_hands, run, save_hands


@with_traits(nerve=Trait(default=0.5, low=0, high=1))
def stayer(view, traits, actions):
    offer(actions, CALL, traits.nerve)
    offer(actions, FOLD, 1 - traits.nerve)


keys = {"game": "holdem", "hands": 600, "seed": 2, "duplicate": True, "stack": 50}
played = match({"rule": stayer, "nerve": 1}, opponent="caller", exact=False, workers=1, **keys)
assert played["profit"][0] == 0
situation = {"game": "holdem", "pot": 20, "to_call": 4, "pressure": 1.25}
assert explain("caller", hole="AsKd", board="7h8h2c", **situation)["action"].tolist() == ["call"]
assert solve(game="kuhn", player="nash")["exploitability"][0] == 0
assert len(pure_payoffs(game="vajda")) == 4

experiment = Experiment(rounds=1, hands=20, grid={"confidence": [-0.1, 0.1], "bluff": [0, "1/3"]})
Path("study.toml").write_text(experiment.replace({"sweep.stack": [20, 40]}).to_toml())
results = run(
    Experiment.read("study.toml", changes={"seed": 3}), out="out", workers=1, scheduler=None
)
assert isinstance(load(results.folder), Results)
assert results.manifest["experiment"]["seed"] == 3
assert len(results.cells) == len(results.runs) == 2
for name in ("players", "scores", "matches", "blocks", "rounds", "population", "curves"):
    assert len(getattr(results, name)) == 2 * len(results.table(name, cell=0)) > 0
ranking = rank(results.with_tables(scores=results.scores), by="hands_won", against="ideal")
assert ranking.attrs["notes"]
assert "difference" in compare("out", a=0, b="stack=40", by="profit", against="ideal")
assert "effect" in effects(results, against="field")
assert "opponent" in payoffs(results)
assert "tabular" in export(ranking, format="latex")
export(ranking, to="ranking.xlsx")
figures.save(figures.ranking(ranking.query("cell == 0"), ax=None), "ranking.png")
assert set(replicate(source="vajda", hands=1000, seed=1)["source"]) == {"vajda"}

model = PokerModel(size=4, confidence_mean=0.1, confidence_sd=0.1, update="moran", hands=2, rng=1)
model.step()
agent = next(iter(model.agents))
assert isinstance(agent, PokerAgent)
assert (model.round, model.settings.seed, agent.player.name[0]) == (1, 1, "p")
assert None not in (
    agent.bankroll,
    agent.profit,
    agent.id,
    agent.line,
    agent.player.traits["bluff"],
)

save_hands("hands.phhs", "name=a", "name=b,bluff=0.2", **keys | {"hands": 10})
assert set(fit(read_hands("hands.phhs"), rule="utility")["name"]) == {"a", "b"}
for environment in (PokerEnv("kuhn", opponent="nash"), PokerVectorEnv("kuhn", num_envs=2)):
    assert "action_mask" in environment.reset(seed=1)[0]
PokerAECEnv("leduc").reset(seed=1)

assert issubclass(InputError, ValueError)
assert issubclass(RunError, RuntimeError)
assert callable(blufflab.analysis.write_report)
drawn = "actions bankrolls heat_map payoff_matrix profit_against_hands_won trait_effects"
assert all(callable(getattr(figures, name)) for name in (*drawn.split(), "traits_over_time"))
