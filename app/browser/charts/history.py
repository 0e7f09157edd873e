"""The run over time: who is alive, the bankrolls, and the mean traits."""

from typing import Any

import numpy as np

from ....agents.mood import REACTIONS
from ....agents.traits import TRAITS
from ....analysis.tables.layout import header
from ....model.table import SHARE
from ..choices import Choices
from ..hands import name_at
from ..live import Live
from .colouring import LINE, MAX_LEGEND, TYPE
from .echarts import (
    GOLD,
    GREY,
    INK,
    Chart,
    among,
    area,
    axis,
    band,
    colour_of,
    entry,
    grid,
    line,
    menu,
)

BANKROLLS = "bankrolls"
MAX_LAYERS = 24
_PALE, _DARK = "#8a8f9838", "#8a8f9870"
_DASHES = ("solid", "dashed", "dotted")


def history_chart(live: Live, chosen: Choices, index: int | None) -> Chart:
    views = {BANKROLLS: "Bankrolls"}
    if live.changes:
        of_types = {TYPE: "Types"} if live.model.observer.types else {}
        views = of_types | {LINE: "Lines"} | views
    view = among(chosen.history, views)
    chart = _bankrolls(live, index) if view == BANKROLLS else _shares(live, view)
    menus = [menu("history", "Show", view, views)] if len(views) > 1 else []
    return {"name": "history", "menus": menus} | chart


def traits_chart(live: Live) -> Chart:
    """Each line is thinner than the one beneath it and dashed otherwise, so none hides another."""
    series, legend, rounds = [], [], _rounds(live)
    means = {t: [m.census[f"{t}_mean"] for m in live.history] for t in live.model.observer.traits}
    spans: list[list[float]] = [[], []]
    for number, (trait, values) in enumerate(means.items()):
        own_scale = trait not in TRAITS and trait not in REACTIONS and abs(values[0]) > 1
        label, colour = header(trait) + (" (right)" if own_scale else ""), colour_of(number)
        style = {"width": 1 + 3 * 0.6**number, "type": _DASHES[number % len(_DASHES)]}
        tip = [f"Mean {header(trait).lower()}", f"From {values[0]:.3g} to {values[-1]:.3g}"]
        series.append(line(rounds, values, colour, tip, lineStyle=style, yAxisIndex=int(own_scale)))
        legend.append(entry(label, colour, str(style["type"])))
        if np.isfinite(values[0]):
            room = 0.05 * max(abs(values[0]), 1)
            spans[own_scale] += [values[0] - room, values[0] + room]
    # Unseen points keep an axis from zooming in until the slightest drift looks like a trend.
    for side, span in enumerate(spans):
        unseen = {"silent": True, "yAxisIndex": side, "lineStyle": {"width": 0}}
        series.append(line([0] * len(span), span, GREY, [], **unseen))
    sides = [axis(upright=True, scale=True) for _ in spans]
    sides[1]["splitLine"]["show"] = False
    option = _over_time(live, series, sides)
    return {"name": "traits", "title": "Mean traits", "legend": legend, "option": option}


def _shares(live: Live, view: str) -> Chart:
    """Shares of the agents, in per cent. The largest now, and then at their peak, are drawn."""
    if view == TYPE:
        names = dict(enumerate(live.model.observer.types))
        shares = np.array(
            [[m.census[SHARE + name] for m in live.history] for name in names.values()]
        )
    else:
        names = {id: founder.name for id, founder in live.founders.items()}
        size = max(names) + 1
        counts = [np.bincount(m.lines, minlength=size)[list(names)] for m in live.history]
        shares = np.transpose(counts) / [max(len(m.lines), 1) for m in live.history]
    shares, ids, rounds = 100 * shares, list(names), _rounds(live)
    largest = np.lexsort((-shares.max(axis=1), -shares[:, -1]))[:MAX_LAYERS].tolist()
    if len(rounds) == 1:  # An area needs two ends.
        rounds, shares = [0, 1], np.tile(shares, 2)

    def said(row: int) -> str:
        return f"{shares[row, -1]:.3g}%" if shares[row, -1] else "extinct"

    series, rows = list[dict[str, Any]](), sorted(largest)
    for row, top in zip(rows, shares[rows].cumsum(axis=0), strict=True):
        id = ids[row]
        pick = {"pick": {"picked": id}} if view == LINE else {}
        series.insert(0, area(rounds, top, colour_of(id), [names[id], said(row)], **pick))
    if len(rows) < len(ids):
        series.insert(0, area(rounds, np.full(len(rounds), 100), _PALE, ["All others"]))
    living = [row for row in largest if shares[row, -1] or view == TYPE][:MAX_LEGEND]
    legend = [entry(names[ids[row]], colour_of(ids[row])) | {"value": said(row)} for row in living]
    kinds = "types" if view == TYPE else "lines"
    alive = f"{np.count_nonzero(shares[:, -1]):,} of {len(ids):,} {kinds} alive"
    option = _over_time(live, series, axis("Share (%)", upright=True, min=0, max=100, interval=25))
    option["grid"]["left"], option["yAxis"]["nameGap"] = "1.7em", "2.6em"
    return {"title": alive, "legend": legend, "option": option}


def _bankrolls(live: Live, index: int | None) -> Chart:
    rounds = _rounds(live)
    least, low, median, high, most = np.transpose([moment.quartiles for moment in live.history])
    series = [
        band(rounds, least, most, _PALE, ["Range", f"{least[-1]:,.0f} to {most[-1]:,.0f}"]),
        band(rounds, low, high, _DARK, ["Middle half", f"{low[-1]:,.0f} to {high[-1]:,.0f}"]),
        line(rounds, median, INK, ["Median", f"{median[-1]:,.0f}"]),
    ]
    legend = [entry("Median", INK, "solid"), entry("Middle half", _DARK), entry("Range", _PALE)]
    if index is not None:
        place, name = live.agents[index].place, name_at(live, index)
        own = [next(iter(m.bankrolls[m.places == place]), np.nan) for m in live.history]
        series.append(line(rounds, own, GOLD, [name, f"{own[-1]:,.0f}"], lineStyle={"width": 3}))
        legend.insert(0, entry(name, GOLD, "solid"))
    unit = live.model.settings.played_game.profit_unit
    option = _over_time(live, series, axis(upright=True, scale=True, minInterval=1))
    return {"title": f"Bankrolls, in {unit}", "legend": legend, "option": option}


def _rounds(live: Live) -> list[int]:
    return [moment.round for moment in live.history]


def _over_time(live: Live, series: list[dict[str, Any]], upright: Any) -> dict[str, Any]:
    across = axis("Round", min=0, max=max(live.round, 1), minInterval=1)
    return {"grid": grid(), "xAxis": across, "yAxis": upright, "series": series}
