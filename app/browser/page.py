"""The page: Mesa's SolaraViz, with our settings in its sidebar and our panels beside it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import solara
from mesa.visualization import SolaraViz
from mesa.visualization.utils import update_counter

from ...agents.errors import InputError
from ...analysis import export
from ...runs import Experiment
from . import poker_table
from .components import component, template
from .downloads import experiment_file, experiment_name
from .draft import Control, default_experiment, first_run
from .panels import Choices, panels
from .play.page import Play
from .tab import Driver, Tab

#: What each new tab starts from. Solara finds this module by its name, so `serve` sets it here.
served: Experiment | None = None


@template
def Settings(controls: list[Control], event_edit: Callable[[list[str]], None]) -> None: ...


@template
def Population(view: dict[str, Any], event_choose: Callable[[dict[str, Any]], None]) -> None: ...


@template
def Leaderboard(
    board: dict[str, Any], picked: int, event_choose: Callable[[dict[str, Any]], None]
) -> None: ...


@template
def Plot(plot: dict[str, Any]) -> None: ...


@template
def Hand(
    hand: dict[str, Any], round: int, event_choose: Callable[[dict[str, Any]], None]
) -> None: ...


class OnScreen(NamedTuple):
    """What the downloads hold. The model itself may be rounds ahead of the page."""

    experiment: Experiment
    round: int
    ranking: pd.DataFrame | None


@component
def Site() -> None:
    """Both addresses have this one component, so that the tab outlives a move between them."""
    experiment, notes = solara.use_memo(lambda: first_run(served or default_experiment()), [])
    tab = solara.use_memo(lambda: Tab(experiment), [])
    solara.use_effect(lambda: tab.close, [])
    solara.use_memo(poker_table.register, [])
    playing = solara.use_router().parts[0] == "play"
    with solara.Div():
        with solara.AppBar():
            path, label = ("/", "Watch the population") if playing else ("/play", "Play a hand")
            solara.Link(path, children=[solara.Text(label)], style="color: white; margin: 0 16px")
        if playing:
            Play(tab)
        else:
            Explore(tab, notes)


@component
def Layout(children: list[Any]) -> None:
    solara.AppLayout(children=children, navigation=False)


routes = [solara.Route("/", component=Site, layout=Layout), solara.Route("play", component=Site)]


@component
def Explore(tab: Tab, notes: list[str]) -> None:
    driver = solara.use_memo(lambda: solara.Reactive(Driver(tab, reset=False)), [])
    solara.use_effect(lambda: tab.leave, [])
    with solara.Div(classes=["frame"]):
        solara.Title("blufflab")
        solara.Style(Path(__file__).with_name("page.css").read_text("utf-8"))
        SolaraViz(driver, components=[], model_params={"tab": tab}, name="blufflab")
        with solara.Sidebar():
            Sidebar(tab)
        Dashboard(tab, notes)


@component
def Sidebar(tab: Tab) -> None:
    def edit(change: list[str]) -> None:
        tab.draft.set(tab.draft.peek().edited(*change))

    Settings(controls=tab.draft.value.controls(), event_edit=edit)


@component
def Dashboard(tab: Tab, notes: list[str]) -> None:
    update_counter.get()  # Mesa raises it after each step.
    tab.drawn.clear()
    solara.use_effect(tab.drawn.set, None)
    live, chosen = tab.live.value, solara.use_reactive(Choices())
    with live.lock:
        shown = panels(live, chosen.value, solara.use_memo(dict, []))
        screen = OnScreen(live.experiment, live.model.round, live.ranking())
        fault, ended = live.fault, not live.model.running

    def choose(changes: dict[str, Any]) -> None:
        chosen.set(chosen.peek()._replace(**changes))

    experiment = screen.experiment
    facts = [f"{len(live.lines):,} players, {experiment.game}, seed {experiment.seed}.", *notes]
    if experiment.own_model:
        facts.insert(0, f"{experiment.own_model.__name__}:")
    if ended:
        facts.append("The run is over. For a longer one, raise Rounds and press Reset.")
    with solara.Div(classes=["blufflab"]):
        with solara.Div(classes=["status"]):
            solara.Text(f"Round {screen.round:,} of {experiment.rounds:,}", classes=["round"])
            solara.Text(" ".join(facts), classes=["facts"])
            Downloads(screen)
        Message(tab, fault)
        with solara.Div(classes=["panels"]):
            Population(view=shown.population, event_choose=choose)
            Leaderboard(board=shown.leaderboard, picked=shown.picked, event_choose=choose)
            Plot(plot=shown.history)
            Plot(plot=shown.curves)
            Hand(hand=shown.hand, round=screen.round, event_choose=choose)


@component
def Message(tab: Tab, fault: str | None) -> None:
    outcome, text, kind = tab.draft.value.outcome, "", "error-text"
    if isinstance(outcome, InputError):
        text = f"{outcome} The model on screen is unchanged."
    elif outcome != tab.live.value.experiment:
        text, kind = "The settings have changed. Press Reset to start a run with them.", "pending"
    elif fault:
        text = fault
    solara.Text(text, classes=["message", kind])


@component
def Downloads(screen: OnScreen) -> None:
    latest = solara.use_ref(screen)
    latest.current = screen

    # Solara drops a download whose source changes meanwhile, as it would at each step of Play.
    def sources() -> list[Callable[[], str | bytes]]:
        return [
            lambda: export(latest.current.ranking, format="csv"),
            lambda: export(latest.current.ranking, format="latex"),
            lambda: experiment_file(latest.current.experiment, latest.current.round),
        ]

    names = "leaderboard.csv", "leaderboard.tex", experiment_name(screen.experiment)
    labels = "CSV", "LaTeX", "Experiment"
    with solara.Div(classes=["downloads"]):
        for label, name, source in zip(labels, names, solara.use_memo(sources, []), strict=True):
            look = {"icon_name": "mdi-download", "text": True, "small": True}
            if screen.ranking is None and label != "Experiment":
                solara.Button(label, disabled=True, **look)
            else:
                solara.FileDownload(source, name, children=[solara.Button(label, **look)])
