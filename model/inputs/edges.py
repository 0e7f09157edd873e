"""An edge list: two players a row, by name."""

import itertools
import re
from collections.abc import Iterator, Sequence

from ...agents.errors import InputError, log, nearest, shown
from .players import checked_name
from .sheets import HEADER_WITHIN, Row, Source, only_one, readings, sources_in, squeezed

_HEADERS = ({"source", "target"}, {"from", "to"}, {"player", "opponent"})
#: A table of all pairs marks with 0 those that are not linked.
_WEIGHTS = ("weight", "tie", "link", "edge", "strength", "value", "count")
_NO_LINK = re.compile(r"0(?:[.,]0+)?|false|no", re.IGNORECASE)


def read_edges(data: bytes, name: str, players: Sequence[str]) -> list[tuple[int, int]]:
    """Return the distinct links in a file, as sorted pairs of places in `players`."""
    index = {player: place for place, player in enumerate(players)}
    found = {part: _best_reading(s, part, index) for part, s in sources_in(data, name).items()}
    # Any second sheet with a link would be lost.
    name = only_one({n: any(len(index.keys() & row) > 1 for _, row in found[n]) for n in found})
    columns, weight, rows = _below_header(found[name], index, name)
    edges = set()
    for number, cells in rows:
        ends = [cells[column] if column < len(cells) else "" for column in columns]
        if weight is not None and weight < len(cells):
            if _NO_LINK.fullmatch(cells[weight]):
                continue
            if cells[weight] in index and not cells[weight].isdigit():
                raise InputError(f"{name}, row {number} names three players. Give a link a row.")
        if not all(ends):
            raise InputError(f"{name}, row {number} needs two players, and has {shown(cells)}.")
        first, second = (_place(end, index, f"{name}, row {number}") for end in ends)
        if first == second:
            raise InputError(f"{name}, row {number} links {ends[0]!r} to itself.")
        edges.add((min(first, second), max(first, second)))
    if not edges:
        raise InputError(
            f"{name} has no links. Each row names two players, such as {players[0]!r}."
        )
    if any(sum(map(bool, cells)) > 2 for _, cells in rows):
        log.warning("%s: other columns are ignored. All links count alike, both ways.", name)
    return sorted(edges)


def _best_reading(source: Source, name: str, index: dict[str, int]) -> list[Row]:
    ways = readings(source, name)
    if isinstance(source, str):  # networkx separates with spaces
        split = enumerate((line.split() for line in source.split("\n")), 1)
        ways.append((n, cells) for n, cells in split if cells and not cells[0].startswith("#"))
    best: tuple[tuple[int, int], list[Row], Iterator[Row]] = ((-1, 0), [], iter(()))
    for rows in ways:
        head = list(itertools.islice(rows, HEADER_WITHIN))
        named = sum(cell in index for _, cells in head for cell in cells)
        if (score := (named, sum(len(cells) > 1 for _, cells in head))) > best[0]:
            best = score, head, rows
    return [*best[1], *best[2]]


def _below_header(
    rows: list[Row], index: dict[str, int], name: str
) -> tuple[list[int], int | None, list[Row]]:
    """Return the two columns of players, that of weights, and the rows below any headings."""
    for start, (_, cells) in enumerate(rows):
        words = [squeezed(cell) for cell in cells]
        for header in _HEADERS:
            if header <= set(words):
                body = [row for row in rows[start + 1 :] if row[1] != cells]
                weight = next((words.index(word) for word in _WEIGHTS if word in words), None)
                return [words.index(word) for word in sorted(header)], weight, body
        # Two near misses make a misspelt link, not a heading.
        near = (nearest(cell, itertools.islice(index, 2000)) for cell in cells if cell)
        if any(cell in index for cell in cells) or sum(map(bool, near)) > 1:
            if start:
                log.warning("%s: rows above row %d are taken as headings.", name, rows[start][0])
            first = next(column for column, cell in enumerate(cells) if cell)
            above = rows[start - 1][1][first + 2 :][:1] if start else []
            weighs = all(squeezed(heading) in _WEIGHTS for heading in above)
            return [first, first + 1], first + 2 if weighs else None, rows[start:]
    return [0, 1], None, rows[-1:]


def _place(cell: str, index: dict[str, int], where: str) -> int:
    if cell in index:
        return index[cell]
    try:
        return index[checked_name(cell)]
    except (KeyError, InputError):
        guess = nearest(cell, itertools.islice(index, 2000))
        hint = f"Did you mean {guess!r}?" if guess else f"Names are like {next(iter(index))!r}."
        raise InputError(f"{where}: there is no player {shown(cell)}. {hint}") from None
