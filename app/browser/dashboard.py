"""The panels beside the sidebar, under a line that says where the run stands."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import pandas as pd
import solara
from solara.server import kernel_context

from ...agents.errors import InputError
from ...analysis import export
from ...model.progress import PLAYING, SOLVING
from ...runs import Experiment
from .choices import Choices
from .components import component, template
from .downloads import experiment_file, experiment_name
from .live import Live
from .panels import panels
from .sidebar import Buttons
from .tab import Tab

Choose = Callable[[dict[str, Any]], None]


@template
def Chart(json: str, event_choose: Choose) -> None: ...


@template
def Leaderboard(json: str, picked: int, event_choose: Choose) -> None: ...


@template
def Hand(hand: dict[str, Any], round: int, event_choose: Choose) -> None: ...


class OnScreen(NamedTuple):
    """What the downloads hold. The model itself may be rounds ahead of the page."""

    experiment: Experiment
    round: int
    ranking: pd.DataFrame | None


@component
def Dashboard(tab: Tab) -> None:
    tab.drawn.clear()
    solara.use_effect(tab.drawn.set, None)
    live, showing = tab.live.value, tab.showing.value
    made = solara.use_reactive((cast(Live | None, None), Choices()))

    def chosen() -> Choices:
        choices: Choices = made.value[1]
        choices = choices if made.value[0] is tab.live.peek() else choices.for_another_run()
        return choices._replace(picked=tab.entered) if choices.picked is None else choices

    with live.lock:
        shown = panels(live, chosen())
        screen = OnScreen(live.experiment, live.round, live.ranking())
        players = len(live.lines)

    def choose(changes: dict[str, Any]) -> None:
        made.set((tab.live.peek(), chosen()._replace(**changes)))

    def sent(panel: dict[str, Any]) -> str:
        return json.dumps(panel | {"round": screen.round}, allow_nan=False)

    experiment, start = screen.experiment, tab.start.value
    game = experiment.played_game.label
    facts = [f"{players:,} players, {game}, seed {experiment.seed}."]
    facts += start.notes if experiment == start.experiment else []
    if experiment.own_model:
        facts.insert(0, f"{experiment.own_model.__name__}:")
    if showing.over and not showing.fault:
        facts.append("The run is over. For a longer one, raise Rounds and press Reset.")
    with solara.Div(classes=["blufflab"]):
        with solara.Div(classes=["status"]):
            solara.Text(f"Round {screen.round:,} of {experiment.rounds:,}", classes=["round"])
            with solara.Div(classes=["about"]):
                solara.Text(start.question, classes=["question"])
                solara.Text(" ".join(facts), classes=["facts"])
                Work(tab)
            Buttons(tab)  # for a narrow window, whose sidebar is shut
            Downloads(screen)
        Message(tab)
        with solara.Div(classes=["panels"]):
            with solara.Div(classes=["upper"]):
                Chart(json=sent(shown.population), event_choose=choose)
                Leaderboard(json=sent(shown.leaderboard), picked=shown.picked, event_choose=choose)
            with solara.Div(classes=["lower"]):
                for chart in filter(None, (shown.history, shown.traits, shown.curves)):
                    Chart(json=sent(chart), event_choose=choose).key(chart["name"])
        with solara.Div(classes=["replay"]):
            Hand(hand=shown.hand, round=screen.round, event_choose=choose)


@component
def Work(tab: Tab) -> None:
    progress, round = tab.activity.value.progress, tab.showing.value.round + 1
    pages = kernel_context.get_current_context().page_status.values()
    if kernel_context.PageStatus.CONNECTED not in pages:  # Its browser died without a word.
        tab.pause()
    with solara.Div(classes=["work"] if progress else []):
        if progress:
            task, share, held = progress
            words = {PLAYING: f"Playing round {round:,}", SOLVING: "Solving, once only"}
            text = f"Round {round:,} is stopped" if held else words.get(task, task)
            solara.Text(f"{text}: {share:.1%}" if task in words else text, classes=["task"])
            solara.v.ProgressLinear(value=100 * share, height=8, rounded=True)
            label, action = ("Go on", tab.step) if held else ("Stop", tab.stop)
            solara.Button(label, on_click=action, small=True, outlined=True)


@component
def Message(tab: Tab) -> None:
    draft, activity, fault = tab.draft.value, tab.activity.value, tab.showing.value.fault
    outcome, experiment, text, kind = draft.outcome, tab.live.value.experiment, "", "error-text"
    if isinstance(outcome, InputError) or activity.refusal:
        faulty = (
            f"{c.label}: {draft.errors[c.key]}" for c in draft.controls if c.key in draft.errors
        )
        text = (
            f"{' '.join(faulty) or activity.refusal or outcome} The model on screen is unchanged."
        )
    elif outcome != experiment and not activity.resetting:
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
