"""Numbers as text: as many digits as their precision earns, lined up at the decimal point."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.traits import TRAITS, format_number

NOISE = 1e-12  # Anything smaller is a rounding error.
EXACT_DECIMALS = 4
_EXACT = ("profit", "value", "exploitability", "strength", "potential", "best_response")
_COUNTS = ("hands", "n_hands", "hands_needed", "decisions")


def decimals(sizes: Any, figures: int = 2) -> int:
    """Return the decimals that give a typical one of `sizes` so many significant figures."""
    sizes = np.abs(np.asarray(sizes, float))
    sizes = sizes[np.isfinite(sizes) & (sizes > NOISE)]
    if not sizes.size:
        return EXACT_DECIMALS
    return max(figures - 1 - math.floor(math.log10(np.median(sizes))), 0)


def estimates(values: Any, low: Any, high: Any, kinds: pd.Series) -> list[str]:
    """Return `value ± margin`, or `value [low, high]` in a column where that would mislead.

    Rows of one kind share the decimals that give their typical margin two figures, as long as
    that leaves a row's own margin from one to three.
    """
    values, low, high = (np.asarray(column, float) for column in (values, low, high))
    with np.errstate(invalid="ignore", divide="ignore"):
        margins = np.fmax(high - values, values - low)
        sampled = margins > NOISE
        own = 1 - np.floor(np.log10(np.where(sampled & np.isfinite(margins), margins, np.nan)))
        skew = np.abs((high - values) - (values - low))
    decimal_places, among_sampled = np.zeros(len(values), int), np.zeros(len(values), bool)
    for rows in kinds.groupby(kinds).indices.values():
        among_sampled[rows] = any_sampled = sampled[rows].any()
        if any_sampled:
            near = np.fmin(np.fmax(decimals(margins[rows]), own[rows] - 1), own[rows] + 1)
            decimal_places[rows] = np.maximum(near, 0)
        else:
            exact, unsure = _exact_decimals(values[rows]), decimals(values[rows], 3)
            decimal_places[rows] = np.where(np.isnan(margins[rows]), unsure, exact)
    lopsided = (skew > 10.0**-decimal_places).any() or (np.isnan(low) != np.isnan(high)).any()

    middles = _all_fixed(values, decimal_places)
    if lopsided:
        ends = zip(_all_fixed(low, decimal_places), _all_fixed(high, decimal_places), strict=True)
        tails = [f" [{first or '?'}, {last or '?'}]" for first, last in ends]
    else:
        tails = [f" ± {margin or '?'}" for margin in _all_fixed(margins, decimal_places)]
    known = (~np.isnan(values) & np.where(np.isnan(margins), sampled.any(), among_sampled)).tolist()
    return [a + b if told else a for a, b, told in zip(middles, tails, known, strict=True)]


def plain(values: pd.Series, name: str) -> list[str]:
    """Return numbers that have no interval: settings as people type them, the rest rounded."""
    if values.dtype.kind in "iu":
        return ["" if pd.isna(v) else f"{v:,}" if name in _COUNTS else str(v) for v in values]
    values = values.astype(float)
    distinct = values[np.isfinite(values)].unique()
    if name in _EXACT or name.endswith("probability"):
        places = _exact_decimals(distinct) if name == "profit" else EXACT_DECIMALS
        return [_fixed(value, places) for value in values]
    for places in range(4):
        if (distinct.round(places) == distinct).all():
            return [_fixed(value, places) for value in values]
    if all(len(format_number(abs(value))) <= 5 for value in distinct):  # such as 1/3
        return [format_number(v) if math.isfinite(v) else _fixed(v, 0) for v in values]
    places = min(decimals(distinct, 3), 6)
    # A drawn trait that is nearly 0 is as good as 0. Another number may matter at any size.
    smallest = 0 if name in TRAITS else 10.0**-places
    return [f"{v:.2g}" if NOISE < abs(v) < smallest else _fixed(v, places) for v in values]


def rank(place: Any, low: Any, high: Any) -> str:
    """Return a rank with its range, which is `(?)` if it is not known."""
    if pd.isna(place):
        return ""
    return f"{place:.0f} (?)" if pd.isna(low) else f"{place:.0f} ({low:.0f}–{high:.0f})"


def span(counts: Any) -> str:
    """Return the least and the greatest of some whole numbers, or the one number."""
    return "–".join(f"{count:,.0f}" for count in sorted({counts.min(), counts.max()}))


def aligned(cells: list[str], blank: Callable[[str], str], ink: Callable[[str], str]) -> list[str]:
    """Return cells whose decimal points line up when they are set flush right.

    `ink` writes text in the format at hand, and `blank` writes space as wide as some text.
    """
    text = "\n".join(cells)
    for digit in "123456789":
        text = text.replace(digit, "0")
    shapes = text.split("\n") if cells else []
    split = {shape: shape.partition(" ") for shape in dict.fromkeys(shapes)}
    parts = {
        shape: (Counter("".join(number.partition(".")[1:])), Counter(gap + tail))
        for shape, (number, gap, tail) in split.items()
    }
    widest: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for fraction, rest in parts.values():
        widest = widest[0] | fraction, widest[1] | rest

    def padding(room: Counter[str]) -> str:
        return blank("".join(room.elements())) if room else ""

    plans = {
        shape: (len(split[shape][0]), padding(widest[0] - fraction), padding(widest[1] - rest))
        for shape, (fraction, rest) in parts.items()
    }
    return [
        f"{ink(cell[:end])}{within}{ink(cell[end:])}{after}" if end else ""
        for cell, (end, within, after) in zip(cells, map(plans.__getitem__, shapes), strict=True)
    ]


def typeset(cells: list[str]) -> list[str]:
    """Return `aligned` cells in Unicode, with true minus signs, for a proportional font."""
    spaces = {" ": "\u00a0"} | dict.fromkeys(".,()[]", "\u2008")
    return aligned(
        cells,
        lambda text: "".join(spaces.get(letter, "\u2007") for letter in text),
        lambda text: text.replace("-", "−").replace(" ", "\u00a0"),
    )


def _exact_decimals(values: Any) -> int:
    return int(np.clip(decimals(values, 3), EXACT_DECIMALS, 8))


def _all_fixed(values: NDArray[np.float64], places: NDArray[np.int64]) -> list[str]:
    """Write each distinct number once, since a long table repeats many."""
    texts = np.empty(len(values), object)
    for count in np.unique(places).tolist():
        rows, distinct = pd.factorize(values[places == count], use_na_sentinel=False)
        written = np.array([_fixed(value, count) for value in distinct.tolist()], object)
        texts[places == count] = written[rows]
    return list(texts)


def _fixed(value: float, places: int) -> str:
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "-∞"
    return f"{value:z,.{places}f}" if abs(value) < 1e15 else f"{value:.3g}"
