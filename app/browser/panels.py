"""What each panel shows, as plain data for its template."""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.mood import REACTIONS
from ...agents.traits import format_number
from ...analysis.tables.layout import header
from ...model.hooks import is_own
from ...model.observer import agent_report
from . import plots
from .hands import hand_of, name_at
from .leaderboard import leaderboard
from .live import Live

#: For each figure, the arguments that it was last drawn from, and the image.
Drawn = dict[str, tuple[Any, str]]


class Choices(NamedTuple):
    """What the user chose to look at. A choice that a new run lacks gives way to the default."""

    picked: int | None = None  # a founder
    x: str = ""
    y: str = ""
    network: bool = True
    opponent: int | None = None
    number: int = 1


class Panels(NamedTuple):
    picked: int
    population: dict[str, Any]
    leaderboard: dict[str, Any]
    history: dict[str, Any]
    curves: dict[str, Any]
    hand: dict[str, Any]


def panels(live: Live, chosen: Choices, drawn: Drawn) -> Panels:
    """Return every panel for the present round, redrawing only the figures that have changed."""
    model = live.model

    def image(name: str, plot: Callable[..., str], *arguments: Any) -> str:
        key = plot, arguments, model.round if live in arguments else None
        if name not in drawn or drawn[name][0] != key:
            drawn[name] = key, plot(*arguments)
        return drawn[name][1]

    picked = chosen.picked
    if picked is None or picked not in live.founders:
        picked = int(live.lines.min())  # the first whose line has not died out
    index = live.index_of(picked)
    usual = sorted(model.observer.traits, key=lambda trait: not live.varies(trait))
    x = chosen.x if chosen.x in usual else usual[0]
    y = chosen.y if chosen.y in usual else usual[1]
    linked = model.schedule.links is not None and not is_own(model.pair)
    networked = chosen.network and linked
    unplaced = np.isnan(plots.trait_values(live, x) + plots.trait_values(live, y)).sum()
    drawing = (plots.network_map, live) if networked else (plots.trait_map, live, x, y)
    population = {
        "image": image("population", *drawing, index),
        "traits": [{"key": trait, "label": header(trait)} for trait in model.observer.traits],
        "x": x,
        "y": y,
        "linked": linked,
        "network": networked,
        "note": f"Not shown: {unplaced:,} without these traits."
        if unplaced and not networked
        else "",
    }

    player = live.founders[picked] if index is None else live.players[index]
    traits = (
        f"{header(key).lower()} {_short(value)}"
        for key, value in player.traits.items()
        if value or key not in REACTIONS
    )
    curves = {
        "name": "curves",
        "title": f"How {player.name if index is None else name_at(live, index)} plays",
        "note": ", ".join([player.rule.name, *traits]),
    }
    try:
        curves["image"] = image("curves", plots.curves, model.settings.played_game, player)
    except InputError as error:  # A rule may fail in a situation that play has not reached.
        curves["note"] = str(error)
    if index is not None and live.agents[index] in model.agents and not live.fault:
        with contextlib.suppress(InputError):  # It stops the run when it is next collected.
            said = {name: agent_report(name, live.agents[index]) for name in model.agent_reporters}
            curves["note"] = ", ".join([curves["note"], *_reports(said)])
    said = {name: model.observer.figures[name] for name in model.model_reporters}
    history = {"name": "history", "title": "Over time", "note": ", ".join(_reports(said))}
    history["image"] = image("history", plots.history, live, index)
    hand = hand_of(live, index, chosen.opponent, chosen.number)
    return Panels(picked, population, leaderboard(live, picked), history, curves, hand)


def _reports(values: dict[str, Any]) -> list[str]:
    """Return what a user's reporters say, in words."""
    return [f"{k} {v:.6g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items()]


def _short(value: float) -> str:
    return min(format_number(value), f"{value:.3g}", key=len)
