"""Logs of the Annual Computer Poker Competition's dealer.

A hand is a line `STATE:number:betting:cards:payoffs:names`, with the big blind first, and perhaps
`# time`. A log does not state its game, so that is worked out from the hands that betray it.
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
    OTHER_GAME,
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
from .sites.account import time_in

SIGN = re.compile(r"^[ \t]*STATE:\d", re.MULTILINE)
# The competition's own games, for a log that betrays nothing.
LIMIT_BIG_BLIND, NO_LIMIT_BIG_BLIND, STACK_IN_BIG_BLINDS = 10, 100, 200

_PAYOFF = r"[-+]?\d{1,12}(?:\.\d+)?"
_STATE = re.compile(
    rf"STATE:(\d+):((?:[fc/]|r\d{{0,12}})*):([^:]*):({_PAYOFF}(?:\|{_PAYOFF})+):([^|]*\|.*)",
    re.ASCII,
)
_COMMENT = re.compile(r"\s#.*|#[\d .:T-]{10,}$")  # A name such as bot#2 keeps its mark.
_UNIX_TIME = re.compile(r"(?<![\d.])(\d{10})(?:\.?(\d{1,9}))?\b")  # in seconds, or finer
_ACTION = re.compile(r"([fcr])(\d*)")
_KINDS = {"f": FOLD, "c": CALL, "r": RAISE}


class _Line(NamedTuple):
    place: int
    number: str
    betting: str
    cards: str
    payoffs: list[float]
    names: list[str]
    time: float | None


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
            state = _COMMENT.sub("", row)
            comment = row[len(state) :]
            if not (parts := _STATE.fullmatch(state)):
                yield Skipped(place, DAMAGED)
                continue
            payoffs, names = [*map(float, parts[4].split("|"))], parts[5].split("|")
            if len(payoffs) != len(names):
                yield Skipped(place, DAMAGED)
            elif len(names) != 2:
                yield Skipped(place, NOT_HEADS_UP)
            elif place == len(rows) and not comment and _ends_early(names[1], lines):
                yield Skipped(place, DAMAGED)
            else:
                lines.append(
                    _Line(place, parts[1], parts[2], parts[3], payoffs, names, _time(comment))
                )
    yield from _match(header, lines)


def _time(comment: str) -> float | None:
    if stamp := _UNIX_TIME.search(comment):
        return float(f"{stamp[1]}.{stamp[2] or 0}")
    return time_in(comment[:100]) if comment else None


def _ends_early(name: str, lines: list[_Line]) -> bool:
    """A file that stops within its last name would otherwise gain a player."""
    earlier = {whole for line in lines for whole in line.names}
    return name not in earlier and any(whole.startswith(name) for whole in earlier)


def _match(header: str, lines: list[_Line]) -> Iterator[RecordedHand | Skipped]:
    if not _is_holdem(lines):
        yield from (Skipped(line.place, OTHER_GAME) for line in lines)
        return
    table = _table(header, lines)
    for line in lines:
        try:
            # Without times, only its place tells a log from another with the same header.
            yield _hand(line, table, log=str(lines[0].place) if line.time is None else header)
        except Unusable as reason:
            yield Skipped(line.place, str(reason))


def _is_holdem(lines: list[_Line]) -> bool:
    """Most holdings must be of two cards, and most showdowns must come after four streets."""
    holes = [held for line in lines for held in line.cards.split("/")[0].split("|") if held]
    boards = [line.cards.count("/") for line in lines if not line.betting.endswith("f")]
    pairs = sum(len(held) == len("AsKd") for held in holes)
    return 2 * pairs >= len(holes) and 2 * boards.count(3) >= len(boards)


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


def _hand(line: _Line, table: _Table, log: str) -> RecordedHand:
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
        table=log,
        time=line.time,
        guessed=True,
    )
