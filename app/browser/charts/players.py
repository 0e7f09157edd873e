"""The map of the players: in the space of two traits, or on their network."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....analysis.tables.layout import header, words
from ....model.hooks import is_own
from ..choices import Choices
from ..hands import name_at
from ..live import Live
from ..network import is_grid
from .colouring import colouring, colourings
from .echarts import FAINT, GOLD, INK, Chart, among, axis, grid, menu, numbers

MAX_POINTS = 10_000
MAX_LINKS = 20_000
MAX_FAN = 3  # ems, from a point to the farthest of the players there


def players_chart(live: Live, chosen: Choices, index: int | None) -> Chart:
    """`index` is the picked player, who gets a ring."""
    linked = live.model.schedule.links is not None and not is_own(live.model.pair)
    views = {"network": "Network", "traits": "Traits"}
    networked = linked and among(chosen.view, views) == "network"
    ways = colourings(live, networked)
    menus = [menu("view", "View", among(chosen.view, views), views)] if linked else []
    menus.append(menu("colour", "Colour", by := among(chosen.colour, ways), ways))
    colours, key = colouring(live, by)

    sizes, notes, axes = np.ones(len(live.lines)), [], []
    if networked:
        points, option = live.positions[live.places], _network(live)
    else:
        usual = sorted(live.model.observer.traits, key=lambda trait: not live.varies(trait))
        x, y, labels = among(chosen.x, usual), among(chosen.y, usual[1:] + usual), _labels(usual)
        axes = [menu("x", "Across", x, labels), menu("y", "Up", y, labels)]
        points = np.column_stack([live.values(x), live.values(y)])
        tied = pd.DataFrame(points).duplicated().any()  # Their fans need room at the edges.
        option = _space(live, x, y, margin=0.2 if tied else 0.07)
        if third := next((t for t in usual if t not in (x, y) and live.varies(t)), None):
            low, high = _extent(live, third)
            sizes = np.nan_to_num(
                0.65 + 0.8 * (live.values(third) - low) / (high - low or 1), nan=1
            )
            notes.append(f"Larger points have more {words(third)}.")

    shown = np.flatnonzero(~np.isnan(points).any(axis=1))
    if unplaced := len(points) - len(shown):
        notes.append(f"Not shown: {unplaced:,} without these traits.")
    if (every := -(-len(shown) // MAX_POINTS)) > 1:
        notes.append(f"One player in {every} is shown.")
        shown = shown[::every]
    sizes = sizes * np.clip(
        (14 if networked else 9) / np.sqrt(len(sizes)), 0.2, 1.5 if networked else 1.1
    )
    profits, places, labels = live.profits, live.places, _labels(live.model.observer.traits)
    if (offsets := _fanned(points, sizes))[shown].any():
        notes.append("Ties are fanned out.")

    def point(at: int) -> dict[str, Any]:
        return {
            "value": points[at].tolist(),
            "symbolSize": f"{sizes[at]:.2f}em",
            "symbolOffset": [f"{part:.0f}%" for part in offsets[at]] if offsets[at].any() else 0,
            "itemStyle": {"color": colours[at]},
            "tip": _tip(live, at, profits[at], labels),
            "pick": {"picked": int(live.lines[at]), "place": int(places[at])},
        }

    edge = {"opacity": 1, "borderColor": FAINT, "borderWidth": 0.7 if len(shown) < 2000 else 0}
    data = [point(at) for at in shown[np.argsort(-sizes[shown], kind="stable")].tolist()]
    option["series"].append(
        {"type": "scatter", "id": "players", "clip": False, "itemStyle": edge, "data": data}
    )
    if index is not None and not np.isnan(points[index]).any():
        option["series"].append(_ring(points[index], sizes[index], offsets[index]))
    chart = {"name": "population", "title": "Players", "menus": menus, "axes": axes}
    return chart | key | {"option": option, "note": " ".join(notes)}


def _extent(live: Live, trait: str) -> tuple[float, float]:
    """Return a trait's least and most, with the founders', so that a change shows as one."""
    everyone = (*live.players, *live.founders.values())
    values = [player.traits[trait] for player in everyone if trait in player.traits]
    return min(values, default=0), max(values, default=0)


def _fanned(points: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return offsets that set players of one point apart, like a sunflower's seeds.

    Each is in per cent of its own player's size.
    """
    alike = pd.DataFrame(points).groupby([0, 1], dropna=False)[0]
    place, count = alike.cumcount().to_numpy(), alike.transform("size").to_numpy()
    step = np.minimum(0.5 * sizes.max(initial=0), MAX_FAN / np.sqrt(count)) * (count > 1)
    radius, angle = 100 * step * np.sqrt(place + 0.5) / sizes, place * np.pi * (3 - np.sqrt(5))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _labels(traits: list[str]) -> dict[str, str]:
    return {trait: header(trait) for trait in traits}


def _tip(live: Live, index: int, profit: float, labels: dict[str, str]) -> list[str]:
    player = live.players[index]
    lines = [name_at(live, index), *([f"Type: {player.type}"] if player.type else [])]
    if not np.isnan(profit):
        lines.append(
            f"{'Profit in the last round' if live.changes else header(live.payoff)}: {profit:.3g}"
        )
    return lines + [
        f"{labels.get(trait, trait)}: {value:.3g}" for trait, value in player.traits.items()
    ]


def _ring(point: NDArray[np.float64], size: float, offset: NDArray[np.float64]) -> dict[str, Any]:
    """Gold within ink, so that it shows on any colour and in either theme."""
    rings = [
        {"value": point.tolist(), "itemStyle": {"borderColor": colour, "borderWidth": width}}
        for colour, width in ((INK, 5), (GOLD, 3))
    ]
    look = {
        "symbolSize": f"{size + 0.7:.2f}em",
        "symbolOffset": [f"{part * size / (size + 0.7):.0f}%" for part in offset],
        "itemStyle": {"color": "transparent", "opacity": 1},
    }
    return {
        "type": "scatter",
        "id": "ring",
        "clip": False,
        "silent": True,
        "z": 3,
        "data": rings,
    } | look


def _space(live: Live, x: str, y: str, margin: float) -> dict[str, Any]:
    def along(trait: str, upright: bool) -> dict[str, Any]:
        low, high = _extent(live, trait)
        room = margin * (high - low) or 0.1
        made = axis(header(trait), upright, min=low - room, max=high + room)
        made["axisLabel"] |= {"showMinLabel": False, "showMaxLabel": False}
        made["splitLine"]["show"] = True
        return made

    return {
        "grid": grid(left="4.5em", bottom="3.2em", containLabel=False),
        "xAxis": along(x, False),
        "yAxis": along(y, True),
        "series": [],
    }


def _network(live: Live) -> dict[str, Any]:
    links, places = np.asarray(live.model.schedule.links), live.places
    ends = live.positions[links[np.isin(links, places).all(axis=1)]]
    if is_grid(live.model):  # The links that wrap round would cross the whole picture.
        ends = ends[np.abs(ends[:, 0] - ends[:, 1]).max(axis=1) == 1]
    ends = ends if len(ends) <= MAX_LINKS else ends[:0]
    path = np.pad(ends.round(4), [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2)
    drawn = {"type": "line", "data": numbers(path), "symbol": "none", "silent": True, "z": 1}
    drawn["lineStyle"] = {"color": FAINT, "width": 0.7, "opacity": 0.6}
    hidden = {"type": "value", "show": False, "min": "dataMin", "max": "dataMax"}
    sides = dict.fromkeys(("left", "right", "top", "bottom"), "1.4em")
    return {"grid": sides, "xAxis": hidden, "yAxis": hidden, "series": [drawn]}
