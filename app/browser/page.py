"""The site. Its first page is Mesa's SolaraViz, with our settings and panels."""

from pathlib import Path
from typing import Any

import solara
from mesa.visualization import solara_viz

from ...runs import Experiment
from . import poker_table
from .components import component
from .dashboard import Dashboard
from .play.page import Play
from .sidebar import Controller, Sidebar
from .starts import start_from
from .tab import Tab

#: What each new tab starts from. Solara finds this module by its name, so `serve` sets it here.
served: Experiment | None = None


@component
def Site() -> None:
    """Both addresses have this one component, so that the tab outlives a move between them."""
    tab = solara.use_memo(lambda: Tab(start_from(served)), [])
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
            Explore(tab)


@component
def Layout(children: list[Any]) -> None:
    solara.AppLayout(children=children, navigation=False)


routes = [solara.Route("/", component=Site, layout=Layout), solara.Route("play", component=Site)]
solara_viz.ModelController = Controller


@component
def Explore(tab: Tab) -> None:
    solara.use_effect(lambda: tab.pause, [])
    with solara.Div(classes=["frame"]):
        solara.Title("blufflab")
        solara.Style(Path(__file__).with_name("page.css").read_text("utf-8"))
        solara_viz.SolaraViz(tab, components=[], model_params={"start": None}, name="blufflab")
        with solara.Sidebar():
            Sidebar(tab)
        Dashboard(tab)
