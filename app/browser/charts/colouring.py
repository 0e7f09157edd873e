"""The colours of the players: by profit, by a trait, by type or by line."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ....analysis.tables.layout import header
from ....runs.schemas import FIELD
from ..live import Live
from .echarts import GREY, colour_of, entry, short

#: These have a space, which no trait's name has.
PROFIT, TYPE, LINE = "by profit", "by type", "by line"
MAX_LEGEND = 5
LOSS_TO_GAIN = ["#b2182b", "#ef8a62", "#f2f2f2", "#67a9cf", "#2166ac"]
LOW_TO_HIGH = ["#482878", "#31688e", "#1f9e89", "#6ece58", "#fde725"]  # from viridis


class Colouring(NamedTuple):
    colours: list[str]  # of each player
    key: dict[str, Any]  # a chart's `legend` or `scale`


def colourings(live: Live, networked: bool) -> dict[str, str]:
    """Return the labels of the ways to colour, with the most telling first."""
    traits = sorted(live.model.observer.traits, key=lambda trait: not live.varies(trait))
    kinds = {TYPE: "Type"} if live.model.observer.types else {}
    kinds |= {LINE: "Line"} if live.changes else {}
    of_traits, profit = {trait: header(trait) for trait in traits}, {PROFIT: "Profit"}
    if not live.changes:
        return profit | of_traits | kinds
    # One round's profit is mostly luck, and the trait space shows traits already.
    return (of_traits | kinds if networked else kinds | of_traits) | profit


def colouring(live: Live, by: str) -> Colouring:
    if by == LINE:
        names = {line: founder.name for line, founder in live.founders.items()}
        return _by_kind(live.lines.tolist(), names)
    if by == TYPE:
        types = {name: number for number, name in enumerate(live.model.observer.types)}
        kinds = [types.setdefault(player.type, len(types)) for player in live.players]
        return _by_kind(kinds, {number: name or "no type" for name, number in types.items()})
    if by != PROFIT:
        known = (values := live.values(by))[~np.isnan(values)].tolist() or [0]
        return _by_number(values, min(known), max(known), LOW_TO_HIGH, header(by))
    sizes = np.abs(np.nan_to_num(profits := live.profits))
    # One heavy loser must not wash out the colours of all the others.
    reach = float(f"{np.quantile(sizes, 0.95) or sizes.max() or 1:.2g}")
    unit = live.model.settings.played_game.profit_unit
    profit = "Profit" if live.against == FIELD else f"Against {live.against}"
    label = f"Last round, {unit} a hand" if live.changes else f"{profit}, {live.payoff_unit}"
    return _by_number(profits, -reach, reach, LOSS_TO_GAIN, label)


def _by_kind(kinds: list[int], names: dict[int, str]) -> Colouring:
    common = Counter(kinds).most_common(MAX_LEGEND)
    legend = [entry(names[kind], colour_of(kind), "dot") for kind, _ in common]
    if (more := len(set(kinds)) - len(common)) > 0:
        legend.append(entry(f"and {more:,} more", "", "none"))
    return Colouring([colour_of(kind) for kind in kinds], {"legend": legend})


def _by_number(values: Any, low: float, high: float, stops: list[str], label: str) -> Colouring:
    where = (
        np.nan_to_num((values - low) / (high - low)) if high > low else np.full(len(values), 0.5)
    )
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    mixed = np.column_stack([np.interp(where, np.linspace(0, 1, len(stops)), c) for c in channels])
    colours = [
        GREY if np.isnan(value) else f"#{bytes(parts).hex()}"
        for value, parts in zip(values, mixed.round().astype(int).tolist(), strict=True)
    ]
    scale = {"label": label, "low": short(low), "high": short(high), "colours": stops}
    return Colouring(colours, {"scale": scale})
