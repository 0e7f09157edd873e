"""What the charts share.

A chart has a `name`, a `title`, an ECharts `option`, and may have `menus`, a `legend`, a colour
`scale` and a `note`. In an option, a colour may be a CSS variable and a length may be in em. A
series or a point may have a `tip`, lines of text shown on hover, and a `pick`, sent on a click.
"""

import colorsys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ....agents.traits import format_number

Chart = dict[str, Any]

INK, FAINT, RULE, GOLD = "var(--ink)", "var(--faint)", "var(--line)", "var(--gold)"
GREY = "#9aa0a6"
#: Okabe and Ito's palette, without the black and the gold that marks the picked player.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#F0E442"]
_GOLDEN = (5**0.5 - 1) / 2


def colour_of(number: int) -> str:
    """Return the colour of a line or a type. Past the palette, hues keep as far apart as can be."""
    if number < len(COLOURS):
        return COLOURS[number]
    parts = colorsys.hls_to_rgb(number * _GOLDEN % 1, (0.42, 0.56, 0.7)[number % 3], 0.6)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def numbers(values: Any) -> Any:
    """Return an array as lists, with None where a value is missing."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array.astype(object), None).tolist()  # type: ignore[call-overload]


def short(value: float) -> str:
    return min(format_number(value), f"{value:.3g}", key=len)


def axis(name: str = "", upright: bool = False, **more: Any) -> dict[str, Any]:
    """Return a numeric axis."""
    return {
        "type": "value",
        "name": name,
        "nameLocation": "middle",
        "nameGap": "3.3em" if upright else "1.8em",
        "nameTextStyle": {"color": INK, "fontSize": "0.95em"},
        "splitNumber": 4,
        "axisLabel": {"color": FAINT, "fontSize": "0.9em", "hideOverlap": True},
        "axisLine": {"show": not upright, "onZero": False, "lineStyle": {"color": RULE}},
        "axisTick": {"show": False},
        "splitLine": {"show": upright, "lineStyle": {"color": RULE, "opacity": 0.6}},
    } | more


def grid(**more: Any) -> dict[str, Any]:
    sides = {"left": "0.4em", "right": "1.2em", "top": "0.7em", "bottom": "1.6em"}
    return sides | {"containLabel": True} | more


def line(x: Any, y: Any, colour: str, tip: list[str], **more: Any) -> dict[str, Any]:
    return {
        "type": "line",
        "data": numbers(np.column_stack([x, y])),
        "color": colour,
        "tip": tip,
        "symbol": "circle",
        "showSymbol": len(x) == 1,
        "triggerLineEvent": True,
        "emphasis": {"disabled": True},
    } | more


def area(x: Any, y: Any, colour: str, tip: list[str], **more: Any) -> dict[str, Any]:
    """Return the area under a curve. To stack some, draw each over the taller ones."""
    look = {"areaStyle": {"opacity": 1}, "lineStyle": {"width": 0}, "showSymbol": False}
    return line(x, y, colour, tip, **look | more)


def band(x: Any, low: Any, high: Any, colour: str, tip: list[str]) -> dict[str, Any]:
    """Return the area between two curves, by going along one and back along the other."""
    return area(np.r_[x, np.flip(x)], np.r_[high, np.flip(low)], colour, tip)


def entry(label: str, colour: str, mark: str = "area") -> dict[str, str]:
    """Return a part of a legend. Its mark is an `area`, a `dot`, a `ring` or a kind of line."""
    return {"label": label, "colour": colour, "mark": mark}


def menu(key: str, label: str, value: str, options: Mapping[str, str]) -> dict[str, Any]:
    """Return a menu that sets the field `key` of `Choices`."""
    return {"key": key, "label": label, "value": value, "options": list(options.items())}


def among(choice: str, options: Iterable[str]) -> str:
    """Return what was chosen if it is on offer, and else the first option."""
    offered = list(options)
    return choice if choice in offered else offered[0]
