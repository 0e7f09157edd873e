"""Fitting a table to a page: wrap its text, and if that is not enough, set it in parts."""

import re
from typing import NamedTuple

from .layout import Column

GAP = 0.9  # between columns. Every width here is in ems.
_WIDTHS = dict.fromkeys("iljft.,:;'!|[]() ", 0.36) | dict.fromkeys("mw±-−×<>=+%&@#_~", 0.84)
_WIDTHS |= dict.fromkeys("0123456789/–", 0.5) | dict.fromkeys("MW—", 1.05)
_SHORT = 10.0  # Longer text may wrap, and a longer word may be broken.


class Fitted(NamedTuple):
    column: Column
    width: float
    wraps: bool


def width_of(text: str) -> float:
    """Return a width that a serif font seldom exceeds."""
    return sum(
        _WIDTHS.get(c) or (0.78 if c.isupper() else 0.54 if ord(c) < 0x400 else 1.05) for c in text
    )


def total(part: list[Fitted]) -> float:
    return sum(fitted.width + GAP for fitted in part) - GAP


def wrapped(text: str, width: float) -> list[str]:
    """Return text in lines of at most `width`, or of one word."""
    lines: list[str] = []
    for word in re.split(r" (?!\(%\))", text):
        if lines and width_of(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def fit(columns: list[Column], comfortable: float, most: float) -> list[list[Fitted]]:
    """Return the parts of a table, none wider than `most`. Each repeats the naming columns."""
    narrowest = [_fitted(column, 0) for column in columns]
    parts = [narrowest]
    if total(narrowest) > most and len(columns) > 1:
        names = [column.name for column in columns]
        keys = names.index("name") + 1 if "name" in names else 1
        measured = [any("±" in cell or " [" in cell for cell in c.cells) for c in columns]
        keys = measured.index(True) if any(measured[1:]) and not measured[0] else keys
        while keys > 1 and total(narrowest[:keys]) > comfortable / 2:
            keys -= 1
        parts = [narrowest[: keys + 1]]
        for fitted in narrowest[keys + 1 :]:
            if total([*parts[-1], fitted]) > comfortable:
                parts.append(narrowest[:keys])
            parts[-1].append(fitted)
    return [_widened([fitted.column for fitted in part], comfortable) for part in parts]


def _widened(columns: list[Column], room: float) -> list[Fitted]:
    """Give columns of text what room there is, the narrow ones first."""
    widths = [_extent(column) for column in columns]
    for limit in range(int(room), -1, -1):
        if sum(min(most, max(least, limit)) + GAP for least, most in widths) - GAP <= room:
            break
    return [_fitted(column, limit) for column in columns]


def _fitted(column: Column, limit: float) -> Fitted:
    least, most = _extent(column)
    width = min(most, max(least, limit))
    return Fitted(column, width, width < most)


def _extent(column: Column) -> tuple[float, float]:
    """Return the least width that a column can have, and the width at which nothing wraps."""
    cells = set(column.cells) | {""}
    head = max(map(width_of, wrapped(column.header, 0)))
    if column.numeric:
        pieces = [re.split(r"(?=[. ])", cell, maxsplit=1) for cell in cells]
        whole = max(width_of(piece[0]) for piece in pieces)
        width = max(head, whole + max(width_of("".join(piece[1:])) for piece in pieces))
        return width, width
    most = max(head, *map(width_of, cells))
    word = max(width_of(word) for cell in cells for word in cell.split(" "))
    least = max(head, min(word, _SHORT), min(1.5 * most**0.5, 2 * _SHORT))
    return most if most <= _SHORT else least, most
