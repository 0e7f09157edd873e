"""The Poker Hand History format (Kim 2024, arXiv 2312.11753): TOML, one table for each hand.

Heads-up, p1 is the big blind and p2 the button. Blinds and antes are listed the other way round.
"""

import dataclasses
import datetime
import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from ...agents.errors import shown as quoted
from ...agents.view import CALL, FOLD
from ...model.games.betting import UNLIMITED
from ...model.games.holdem import CAPPED
from ...model.settings.keys import check_dotted
from .hand import (
    BAD_CARDS,
    DAMAGED,
    NOT_HEADS_UP,
    ODD_BLINDS,
    OTHER_GAME,
    RAISE,
    UNNAMED,
    UNSTATED,
    Cards,
    Move,
    RecordedHand,
    Skipped,
    Unusable,
    cards_in,
    holdem,
    names_of,
)

SIGN = re.compile(r"""^[ \t]*["']?(?:variant|starting_stacks|actions)["']?[ \t]*=""", re.MULTILINE)
LABELS = ("p2", "p1")  # by seat
#: The fields that give each variant's bet sizes. PHH has no capped game, so that name is ours.
BETS = {"NT": ("min_bet",), "FT": ("small_bet", "big_bet"), CAPPED.name: ("min_bet",)}

# Brackets are no heading within a string of several lines, or as an item of a nested array.
_HEADING = re.compile(
    r"""=[ \t]*+(?P<quotes>"{3}|'{3})(?s:.{0,10000}?)(?P=quotes)"""
    r"|^[ \t]*\[(?P<name>[^\[\],\n]+)\][ \t]*(?:#.*)?\n(?!(?:\s|#.*+)*+[\],])",
    re.MULTILINE,
)
KINDS = {"f": FOLD, "cc": CALL}


def read_phh(text: str) -> Iterator[RecordedHand | Skipped]:
    """Yield the hands of a .phh or .phhs file. Each is parsed alone, so damage costs only one."""
    check_dotted(text)
    found = [heading for heading in _HEADING.finditer(text) if heading["name"]]
    starts = [(None, 0), *((heading["name"], heading.end()) for heading in found)]
    ends = [*(heading.start() for heading in found), len(text)]
    line = 1
    for (name, start), end in zip(starts, ends, strict=True):
        table, first = text[start:end], line - bool(name)
        if SIGN.search(table):
            try:
                yield hand_from_fields({"hand": name} | tomllib.loads(table), first)
            except Unusable as reason:
                yield Skipped(first, *reason.args)
            except (ValueError, RecursionError) as error:
                yield Skipped(first, DAMAGED, f"not TOML: {str(error).partition(' (at ')[0][:80]}")
        line += table.count("\n") + 1


def hand_from_fields(fields: Mapping[str, Any], line: int) -> RecordedHand:
    """Return the hand that PHH fields describe."""
    try:
        return _hand(fields, line)
    except KeyError as error:
        raise Unusable(DAMAGED, f"it has no {error.args[0]}") from None
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError):
        raise Unusable(DAMAGED) from None  # A field holds the wrong kind of value.


def _hand(fields: Mapping[str, Any], line: int) -> RecordedHand:
    if fields["variant"] not in BETS:
        raise Unusable(OTHER_GAME, f"its variant is {quoted(fields['variant'])}, not NT or FT")
    if len(fields["starting_stacks"]) != 2:
        raise Unusable(NOT_HEADS_UP)
    small, big = map(float, fields["blinds_or_straddles"])
    if min(small, big) <= 0:
        raise Unusable(ODD_BLINDS)
    # The engine bets whole chips, so make them far smaller than any coin.
    scale: int = 10 ** max(0, 4 - math.floor(math.log10(big)))

    def chips(amount: Any) -> int:
        return round(min(float(amount) * scale, UNLIMITED))

    stacks = [chips(stack) for stack in fields["starting_stacks"]]
    antes = [chips(ante) for ante in fields.get("antes", [0])]
    if len(set(antes)) > 1 and fields.get("ante_trimming_status"):
        raise Unusable(ODD_BLINDS)
    ante, behind, credit = _equal_antes(antes, stacks[::-1])
    bets = tuple(chips(fields[name]) for name in BETS[fields["variant"]])
    moves, board, street = [], "", 0
    dealt: list[Cards] = [(), ()]
    shown: list[Cards] = [(), ()]
    mucked: list[int] = []
    showing: dict[int, str] = {}
    for action in fields["actions"]:
        match action.partition("#")[0].split():
            case []:
                pass
            case ["d", "dh", label, cards]:
                dealt[LABELS.index(label)] += cards_in(cards)
            case ["d", "db", cards]:
                board += cards
                street = max(len(board) // 2 - 2, 0)
            case [label, "sm"]:
                mucked.append(LABELS.index(label))
            case [label, "sm", cards]:
                seat = LABELS.index(label)
                showing[seat] = cards
                shown[seat] = shown[seat] if "?" in cards else cards_in(cards.strip("-"))
            case [label, "cbr", amount]:
                total = max(chips(amount), 0) + (0 if street else ante)
                moves.append(Move(street, LABELS.index(label), RAISE, total))
            case [label, word] if word in KINDS:
                moves.append(Move(street, LABELS.index(label), KINDS[word]))
            case _:
                raise Unusable(DAMAGED, f"{quoted(action)} is no action")
    if any(
        first and not set(later) <= set(first) for first, later in zip(dealt, shown, strict=True)
    ):
        raise Unusable(BAD_CARDS)
    holes = [held if len(held) > 1 else () for held in map(max, dealt, shown)]

    logged = collected = None
    if len(board) > 10:  # An all-in was run twice. The betting stands, but no one board decides.
        board = board[: 2 * (moves[-1].street + 2)] if moves[-1].street else ""
    if (ends := fields.get("finishing_stacks")) and max(stacks) < UNLIMITED:
        logged = (chips(ends[1]) - stacks[1], chips(ends[0]) - stacks[0])
    if any(winnings := fields.get("winnings") or []):
        collected = (chips(winnings[1]), chips(winnings[0]))
    # Only a hand that is shown can win, though a file may have lost a winner's cards.
    withheld = [seat for seat, cards in showing.items() if "?" in cards and not shown[seat]]
    if (len(showing), len(withheld)) == (2, 1) and (all(holes) or not (logged or collected)):
        mucked += withheld
    names = fields["players"] if any(n != "" for n in fields.get("players") or ()) else LABELS[::-1]
    game = holdem((chips(small), chips(big)), behind, bets, ante)
    if fields["variant"] == CAPPED.name:
        caps = tuple(chips(cap * big / CAPPED.big_blind) for cap in CAPPED.cap)
        game = dataclasses.replace(CAPPED, cap=caps, big_blind=game.big_blind, blind=game.blind)
    simulated = fields.get("_simulated")
    time = None if "_session" in fields else _time(fields)
    # Without the time of day, a session lasts until the date changes.
    place = ("venue", "table", "_session", *(("year", "month", "day") if time is None else ()))
    return RecordedHand(
        line=line,
        number=None if fields.get("hand") is None else str(fields["hand"]),
        players=names_of(*(UNNAMED if name == "" else name for name in reversed(names))),
        game=game,
        big_blind=chips(big),
        holes=(holes[0], holes[1]),
        shown=(len(dealt[0]) < len(holes[0]), len(dealt[1]) < len(holes[1])),
        simulated=(simulated == LABELS[0], simulated == LABELS[1]),
        board=cards_in(board.partition("?")[0]),
        moves=tuple(moves),
        mucked=mucked[0] if mucked else UNSTATED,
        logged=logged,
        collected=collected,
        ante_credit=credit,
        table=str([fields.get(name) for name in place]),
        time=time,
    )


def _equal_antes(antes: list[int], stacks: list[int]) -> tuple[int, tuple[int, int], float]:
    """Return an ante for both seats, their stacks, and a credit to the button's winnings.

    Dead money shared out evenly leaves the pot, the price of a call and the chips behind as they
    were. So a big blind's ante needs nothing new of the engine.
    """
    button, big_blind = antes * 2 if len(antes) == 1 else antes
    if button == big_blind or button >= stacks[0] or big_blind >= stacks[1]:
        return max(antes), (stacks[0], stacks[1]), 0
    if min(antes) < 0:
        raise Unusable(DAMAGED)
    ante = (button + big_blind) // 2
    first, second = (
        stack if stack == UNLIMITED else stack - own + ante
        for stack, own in zip(stacks, antes, strict=True)
    )
    return ante, (first, second), (big_blind - button) / 2


def _time(fields: Mapping[str, Any]) -> float | None:
    try:
        day = datetime.date(fields["year"], fields["month"], fields["day"])
        return datetime.datetime.combine(day, fields["time"], datetime.UTC).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return None  # All four fields are optional.
