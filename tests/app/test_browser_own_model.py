"""A user's model behind the page."""

import ipyvuetify
import pytest
import solara
from mesa.visualization import SolaraViz

from blufflab.analysis import rank
from blufflab.app.browser.choices import Choices
from blufflab.app.browser.draft import Draft
from blufflab.app.browser.live import Live
from blufflab.app.browser.panels import panels
from blufflab.app.browser.starts import first_run
from blufflab.runs import Experiment, run

SOURCE = """
from blufflab.agents import PokerAgent
from blufflab.model import PokerModel

class Club(PokerModel):
    fee = 1
    model_reporters = {"members": lambda model: len(model.agents)}
    agent_reporters = {"rich": lambda agent: agent.bankroll > 1000}

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.share = 1 / self.fee

    def evolve(self):
        self.in_order()[0].remove()
        if self.settings.pairing != "network":
            PokerAgent(self, {"name": f"new {self.round}"})
            PokerAgent(self, parent=self.in_order()[0])
        assert self.round < 4, "closed"
"""


@pytest.fixture
def club(here):
    (here / "club.py").write_text(SOURCE)
    return first_run(Experiment(model="club.py:Club", population={"size": 9}, hands=20))[0]


@pytest.mark.parametrize("pairing", ["round-robin", "random", "network"])
def test_every_panel_follows_agents_who_come_and_go(club, pairing):
    live = Live(club.replace({"pairing": pairing}))
    for _ in range(3):
        live.step()
        for picked in (0, max(live.founders), 5):
            shown = panels(live, Choices(picked))
    assert shown.history["note"] == f"members {6 if pairing == 'network' else 12}"
    assert "rich " in shown.curves["note"]
    assert panels(live, Choices(0)).hand == {"missing": "This founder has no descendant left."}
    assert live.ranking().equals(rank(run(live.experiment.replace({"rounds": 3}))))
    live.step()
    assert "Club.evolve failed in round 4: club.py, line 19: AssertionError: closed" in live.fault
    assert panels(live, Choices()).leaderboard["rows"]


def test_its_parameters_are_controls_and_its_own_refusal_is_a_message(club):
    draft = Draft(club)
    assert "evolution.update" not in {control.key for control in draft.controls}
    assert Live(draft.edited("parameters.fee", "4").outcome).model.share == 0.25
    assert (
        "line 12: ZeroDivisionError" in draft.edited("parameters.fee", "0").errors["parameters.fee"]
    )


PAGE = """
from mesa.visualization import Slider, SolaraViz, make_plot_component
from blufflab.model import PokerModel

class Casino(PokerModel):
    push = 0.1

    def __init__(self, *args, **keys):
        super().__init__(*args, **keys)

fixed = dict(size=10, confidence_sd=0.2, hands=100, rng=1)
model = KIND(**fixed)
controls = fixed | {"size": Slider("Players", 10, 2, 50)}
page = SolaraViz(model, components=[make_plot_component("gini")], model_params=controls)
"""


@pytest.mark.parametrize("kind", ["PokerModel", "Casino"])
def test_a_users_own_page_renders_steps_and_resets(here, kind):
    scope = {"__name__": "users_page"}
    exec(PAGE.replace("KIND", kind), scope)
    shown = solara.reactive(scope["model"])
    page = SolaraViz(shown, **scope["page"].kwargs)
    _, context = solara.render(solara.AppLayout(children=[page]), handle_error=False)
    for label, round in (("Step", 1), ("Step", 2), ("Reset", 0), ("Step", 1)):
        context.find(ipyvuetify.Btn, children=[label]).widget.click()
        assert (type(shown.value), shown.value.round) == (scope[kind], round)
    ginis = (model.datacollector.model_vars["gini"] for model in (shown.value, scope["model"]))
    assert next(ginis) == next(ginis)[:2]
    context.close()
