"""Logs of the Annual Computer Poker Competition's dealer.

A hand is a line `STATE:number:betting:cards:payoffs:names`, with the big blind first. A log does
not state its blinds and stacks, so they are worked out from the hands that betray them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...agents.view import CALL, FOLD
from ...model.games.betting import UNLIMITED
from .hand import (
    BAD_CARDS,
    DAMAGED,
    NOT_HEADS_UP,
    RAISE,
    UNSTATED,
    Move,
    RecordedHand,
    Skipped,
    Unusable,
    cards_in,
    holdem,
    names_of,
)

SIGN = re.compile(r"^[ \t]*STATE:\d", re.MULTILINE)
# The competition's own games, for a log that betrays nothing.
LIMIT_BIG_BLIND, NO_LIMIT_BIG_BLIND, STACK_IN_BIG_BLINDS = 10, 100, 200

_PAYOFF = r"[-+]?\d{1,12}(?:\.\d+)?"
_STATE = re.compile(
    rf"STATE:(\d+):((?:[fc/]|r\d{{0,12}})*):([^:]*):({_PAYOFF}(?:\|{_PAYOFF})+):([^|]*\|.*)",
    re.ASCII,
)
_COMMENT = re.compile(r"\s#.*|#[\d .:T-]{10,}$")  # A name such as bot#2 keeps its mark.
_ACTION = re.compile(r"([fcr])(\d*)")
_KINDS = {"f": FOLD, "c": CALL, "r": RAISE}


class _Line(NamedTuple):
    place: int
    number: str
    betting: str
    cards: str
    payoffs: list[float]
    names: list[str]


class _Table(NamedTuple):
    blinds: tuple[int, int]
    stack: int
    bets: tuple[int, ...]


def read_acpc(text: str) -> Iterator[RecordedHand | Skipped]:
    """Yield the hands of a log, or of several that were joined into one file."""
    header = ""
    lines: list[_Line] = []
    rows = text.split("\n")
    for place, row in enumerate(rows, 1):
        row = row.strip()
        if row.startswith("# name/game/"):
            yield from _match(header, lines)
            header, lines = row, []
        elif row.startswith("STATE"):
            if not (parts := _STATE.fullmatch(_COMMENT.sub("", row))):
                yield Skipped(place, DAMAGED)
                continue
            payoffs, names = [*map(float, parts[4].split("|"))], parts[5].split("|")
            if len(payoffs) != len(names):
                yield Skipped(place, DAMAGED)
            elif len(names) != 2:
                yield Skipped(place, NOT_HEADS_UP)
            elif place == len(rows) and lines and _ends_early(names[1], lines[-1].names):
                yield Skipped(place, DAMAGED)
            else:
                lines.append(_Line(place, parts[1], parts[2], parts[3], payoffs, names))
    yield from _match(header, lines)


def _ends_early(name: str, earlier: list[str]) -> bool:
    """A file that stops within its last name would otherwise gain a player."""
    return name not in earlier and any(whole.startswith(name) for whole in earlier)


def _match(header: str, lines: list[_Line]) -> Iterator[RecordedHand | Skipped]:
    table = _table(header, lines)
    for line in lines:
        try:
            yield _hand(line, table, log=lines[0].place)
        except Unusable as reason:
            yield Skipped(line.place, str(reason))


def _table(header: str, lines: list[_Line]) -> _Table:
    def usual_stake(betting: str) -> int:
        pattern = re.compile(betting)
        stakes = Counter(abs(line.payoffs[0]) for line in lines if pattern.fullmatch(line.betting))
        del stakes[0]  # a split pot
        return int(stakes.most_common(1)[0][0]) if stakes else 0

    raises = [size for line in lines for size in re.findall(r"r(\d*)", line.betting)]
    sizes = [int(size) for size in raises if size]
    no_limit = 2 * len(sizes) > len(raises) if raises else "nolimit" in header
    small = usual_stake("f")
    big = usual_stake(r"(?:cc/)*(?:c?r\d*f|cc)") or 2 * small
    big = big or (NO_LIMIT_BIG_BLIND if no_limit else LIMIT_BIG_BLIND)
    blinds = (small or big // 2, big)
    if not no_limit:
        return _Table(blinds, UNLIMITED, (big, 2 * big))
    # Only after an all-in does a street pass without betting.
    stack = usual_stake(r".*c/+") or max(STACK_IN_BIG_BLINDS * big, *sizes, 0)
    return _Table(blinds, stack, (big,))


def _hand(line: _Line, table: _Table, log: int) -> RecordedHand:
    holes, *board = line.cards.split("/")
    if holes.count("|") != 1:
        raise Unusable(BAD_CARDS)
    moves, level = [], table.blinds[1]
    for street, betting in enumerate(line.betting.split("/")):
        carried = level if street else 0
        for letter, size in _ACTION.findall(betting):
            if size:  # A no-limit raise is to a total for the whole hand.
                level = int(size)
            elif letter == "r" and len(table.bets) == 1:
                raise Unusable(DAMAGED)
            total = max(level - carried, 0) if size else UNSTATED
            moves.append(Move(street, UNSTATED, _KINDS[letter], total))
    big_blind, button = map(cards_in, holes.split("|"))
    return RecordedHand(
        line=line.place,
        number=line.number,
        players=names_of(*reversed(line.names)),
        game=holdem(table.blinds, (table.stack, table.stack), table.bets),
        big_blind=table.blinds[1],
        holes=(button, big_blind),
        board=tuple(card for street in board for card in cards_in(street)),
        moves=tuple(moves),
        logged=(line.payoffs[1], line.payoffs[0]),
        table=str(log),
    )
