"""PokerNow's log: a CSV file with a row for each entry, the newest first."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from ....agents.errors import InputError
from ..hand import RecordedHand, Skipped, Unusable
from .account import Account, plain_card
from .settling import settled
from .text import account_of
from .wording import POKERNOW

SIGN = re.compile(r"-- starting hand #\d")
JSON_SIGN = re.compile(r'"handVersion"\s*:')
NO_OWNER = (
    "a PokerNow log does not say whose it is, and no cards that were shown give it away, so "
    '"Your hand" is not used'
)

_CARD = re.compile(r"(?:10|[2-9TJQKA])[♣♦♥♠]")
_SEAT = re.compile(r'"([^"]{1,200} @ [^" ]+)" \(([^)]*)\)')


class _Row(NamedTuple):
    line: int
    entry: str
    at: str
    order: str


def read_pokernow(text: str) -> Iterator[RecordedHand | Skipped | str]:
    """Yield the hands of a log, and a note if its owner cannot be told."""
    read: list[tuple[Account, set[str]]] = []
    for line, time, entries in _hands(text):
        try:
            account = account_of(line, POKERNOW, [f"{entries[0]} {time}", *_lines(entries[1:])])
        except Unusable as reason:
            yield Skipped(line, str(reason))
            continue
        # Every game counts its hands from 1, and older logs give them no id.
        hand_id = re.search(r"\(id: (\w+)\)", entries[0])
        account.number = f"{account.number} {hand_id[1] if hand_id else time}"
        yours = next((entry for entry in entries if entry.startswith("Your hand is")), "")
        read.append((account, {plain_card(card) for card in _CARD.findall(yours)}))

    owners, unused = _owners([(account, own) for account, own in read if own]), False
    for account, own in read:
        seated = [name for name in account.stacks if _id(name) in owners]
        if len(seated) == 1:
            account.dealt[seated[0]] = sorted(own)
        unused |= bool(own) and len(seated) != 1
        yield settled(account)
    if unused:
        yield NO_OWNER


def _hands(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each hand's line, time and entries, the oldest first."""
    rows = _rows(text)
    # A spreadsheet rounds the column `order`, so only the direction of time is taken from it.
    steps = [((a.at, a.order), (b.at, b.order)) for a, b in itertools.pairwise(rows)]
    if sum(a > b for a, b in steps) >= sum(a < b for a, b in steps):
        rows.reverse()
    starts = [place for place, row in enumerate(rows) if row.entry.startswith(POKERNOW.opening)]
    for start, end in itertools.pairwise([*starts, len(rows)]):
        yield rows[start].line, rows[start].at, [row.entry for row in rows[start:end]]


def _rows(text: str) -> list[_Row]:
    separator = re.search(r'\bat"? *([,;\t|])', text[:1000], re.IGNORECASE)
    reader = csv.reader(io.StringIO(text), delimiter=separator[1] if separator else ",")
    rows, columns = [], list(_Row._fields[1:])
    try:
        for cells in reader:
            if "entry" in (headings := [cell.strip().lower() for cell in cells]):
                columns = headings
            elif any(headings):
                row = dict(zip(columns, map(str.strip, cells), strict=False))
                rows.append(_Row(reader.line_num, *(row.get(c, "") for c in _Row._fields[1:])))
    except csv.Error as error:
        raise InputError(f"row {reader.line_num} cannot be read: {error}.") from None
    return rows


def _lines(entries: list[str]) -> Iterator[str]:
    """Yield entries in the layout of other sites."""
    for entry in entries:
        if entry.startswith(("Player stacks", "Players stacks")):
            for seat, (name, stack) in enumerate(_SEAT.findall(entry[:5000])):
                yield f"Seat {seat}: {name} ({stack})"
        else:
            entry = re.sub(r"(shows a |\(hand: )([^.)]*)", r"\1[\2]", entry)
            yield entry.replace('"', "").replace("\ufe0f", "")


def _owners(hands: list[tuple[Account, set[str]]]) -> set[str]:
    """Return the ids of whoever showed "Your hand", or of the only one who can have held it."""
    showed, showed_others, possible = set(), set(), None
    for account, own in hands:
        shown = {_id(name): set(account.shown[name]) for name in account.stacks}
        showed |= {player for player, cards in shown.items() if cards and cards <= own}
        fitting = {player for player, cards in shown.items() if cards <= own}
        showed_others |= shown.keys() - fitting
        possible = fitting if possible is None else possible & fitting
    if showed:  # Whoever also showed other cards owns only a part, as when two logs were joined.
        return showed - showed_others
    return possible if possible and len(possible) == 1 else set()


def _id(name: str) -> str:
    """A player can change the name before the @, but not the id after it."""
    return name.rpartition("@ ")[2]
