"""Mesa's agents are views of one array, and behave as plain objects would."""

import pytest

from blufflab.agents import InputError, PokerAgent
from blufflab.model import PokerModel
from blufflab.runs import Experiment, run

SMALL = {"game": "kuhn", "size": 4, "hands": 20, "rng": 1}


class Brief(PokerModel):
    def evolve(self):
        child = PokerAgent(self, parent=self.in_order()[0])
        child.set_traits(bluff=0.3)
        child.remove()


@pytest.mark.parametrize("benchmark", ["learner", "rule=utility", "risk_after_loss=0.5"])
def test_a_users_model_may_have_a_benchmark_with_traits_of_its_own(benchmark):
    model = PokerModel(model=Brief, benchmarks=[benchmark], **SMALL)
    model.step()
    assert model.round == 1


def test_an_agent_who_never_played_is_stored_with_its_last_traits(here):
    players = run(Experiment(model=Brief, game="kuhn", population={"size": 4}, rounds=1)).players
    assert list(players.query("born == 1")["bluff"]) == [0.3]


@pytest.mark.parametrize("name", ["id", "line", "bankroll", "profit"])
def test_a_class_cannot_hide_what_the_model_keeps(name):
    mixin = type("Mixin", (), {name: 0})
    with pytest.raises(InputError, match=f"declares {name}"):
        type("Own", (mixin, PokerAgent), {})


def test_an_edited_set_of_agents_is_refused():
    model = PokerModel(**SMALL)
    model.agents.remove(model.in_order()[0])
    with pytest.raises(InputError, match=r"agent\.remove\(\)"):
        model.step()


def test_a_step_of_a_single_agent_is_called():
    model, profits = PokerModel(**SMALL), []
    agent = model.in_order()[2]
    agent.step = lambda: profits.append(agent.profit)
    model.step()
    assert profits == [agent.profit]
