"""What each panel shows, as plain data for its template."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.traits import format_number
from ...analysis.tables.layout import header
from . import plots
from .hands import hand_of, name_at
from .leaderboard import leaderboard
from .live import Live

#: For each figure, the arguments that it was last drawn from, and the image.
Drawn = dict[str, tuple[Any, str]]


class Choices(NamedTuple):
    """What the user chose to look at. A choice that a new run lacks gives way to the default."""

    picked: int | None = None  # a founder
    x: str = "confidence"
    y: str = "risk_appetite"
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
    if picked is None or picked >= len(live.lines):
        picked = int(live.lines.min())  # the first whose line has not died out
    place = live.place_of(picked)
    x = chosen.x if chosen.x in model.traits else Choices().x
    y = chosen.y if chosen.y in model.traits else Choices().y
    networked = chosen.network and model.links is not None
    unplaced = np.isnan(plots.trait_values(live, x) + plots.trait_values(live, y)).sum()
    drawing = (plots.network_map, live) if networked else (plots.trait_map, live, x, y)
    population = {
        "image": image("population", *drawing, place),
        "traits": [{"key": trait, "label": header(trait)} for trait in model.traits],
        "x": x,
        "y": y,
        "linked": model.links is not None,
        "network": networked,
        "note": f"Not shown: {unplaced:,} without these traits."
        if unplaced and not networked
        else "",
    }

    player = model.founders[picked] if place is None else model.dealer.lineup.players[place]
    traits = (f"{header(key).lower()} {_short(value)}" for key, value in player.traits.items())
    curves = {
        "name": "curves",
        "title": f"How {player.name if place is None else name_at(live, place)} plays",
        "note": ", ".join([player.rule.name, *traits]),
    }
    try:
        curves["image"] = image("curves", plots.curves, model.settings.played_game, player)
    except InputError as error:  # A rule may fail in a situation that play has not reached.
        curves["note"] = str(error)
    history = {"name": "history", "title": "Over time"}
    history["image"] = image("history", plots.history, live, place)
    hand = hand_of(live, place, chosen.opponent, chosen.number)
    return Panels(picked, population, leaderboard(live, picked), history, curves, hand)


def _short(value: float) -> str:
    return min(format_number(value), f"{value:.3g}", key=len)
