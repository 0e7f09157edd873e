"""The sidebar: the buttons that drive a run, and its settings."""

from collections.abc import Callable
from typing import Any

import solara

from .components import component, template
from .runner import Pace
from .starts import questions
from .tab import Tab


@template
def Settings(
    groups: list[dict[str, Any]],
    starts: list[list[str]],
    start: str,
    event_edit: Callable[[list[str]], None],
    event_begin: Callable[[str], None],
) -> None: ...


@component
def Sidebar(tab: Tab) -> None:
    starts = solara.use_memo(lambda: {tab.served: ""} | questions(), [])

    def edit(change: list[str]) -> None:
        tab.draft.set(tab.draft.peek().edited(*change))

    def begin(name: str) -> None:
        if name in starts:
            tab.start_from(name)

    Settings(
        groups=tab.draft.value.sidebar(),
        starts=[list(start) for start in starts.items()],
        start=tab.start.value.name,
        event_edit=edit,
        event_begin=begin,
    )


@component
def Controller(model: Any, *, play_interval: Any, render_interval: Any, **others: Any) -> None:
    """Stands in for Mesa's `ModelController`, which plays a round within the click.

    The arguments are Mesa's reactive values: the tab, and its two sliders.
    """
    tab: Tab = model.value
    pace = Pace(play_interval.value / 1000, render_interval.value)
    solara.use_effect(lambda: tab.set_pace(pace), [pace])
    Buttons(tab)


@component
def Buttons(tab: Tab) -> None:
    playing, over = tab.activity.value.playing, tab.showing.value.over
    with solara.Row(justify="space-between", classes=["transport"]):
        solara.Button("Reset", on_click=tab.reset, color="primary")
        label, action = ("❚❚", tab.stop) if playing else ("▶", tab.play)
        solara.Button(label, on_click=action, color="primary", disabled=over)
        solara.Button("Step", on_click=tab.step, color="primary", disabled=playing or over)
