"""PokerNow's log: a CSV file with a row for each entry, the newest first."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from ....agents.errors import InputError
from ..hand import RecordedHand, Skipped, Unusable
from .account import Account, plain_card
from .settling import settled
from .text import account_of
from .wording import POKERNOW

SIGN = re.compile(r"""^[^\n]{0,20}?-- starting hand #\d""", re.MULTILINE)
NO_OWNER = (
    "a PokerNow log does not say whose it is, and no cards that were shown give it away, so "
    '"Your hand" is not used'
)

_CARD = re.compile(r"(?:10|[2-9TJQKA])[♣♦♥♠]")
_SEAT = re.compile(r'"([^"]{1,200} @ [^" ]+)" \(([^)]*)\)')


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
    separator = re.search(r'\bentry"? *([,;\t|])', text, re.IGNORECASE)
    reader = csv.reader(io.StringIO(text), delimiter=separator[1] if separator else ",")
    try:
        filled = [(reader.line_num, [*filter(None, map(str.strip, cells))]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"row {reader.line_num} cannot be read: {error}.") from None
    rows = [(line, cells) for line, cells in filled if cells]
    # A spreadsheet rounds the column `order`, so only the direction of time is taken from it.
    steps = [(a[1:], b[1:]) for (_, a), (_, b) in itertools.pairwise(rows)]
    if sum(a > b for a, b in steps) >= sum(a < b for a, b in steps):
        rows.reverse()
    starts = [
        place for place, (_, cells) in enumerate(rows) if re.match(POKERNOW.opening, cells[0])
    ]
    for start, end in itertools.pairwise([*starts, len(rows)]):
        line, cells = rows[start]
        yield line, "".join(cells[1:2]), [cells[0] for _, cells in rows[start:end]]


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
    showed, possible = set(), None
    for account, own in hands:
        shown = {_id(name): set(account.shown[name]) for name in account.stacks}
        showed |= {player for player, cards in shown.items() if cards and cards <= own}
        fitting = {player for player, cards in shown.items() if cards <= own}
        possible = fitting if possible is None else possible & fitting
    return showed or (possible if possible and len(possible) == 1 else set())


def _id(name: str) -> str:
    """A player can change the name before the @, but not the id after it."""
    return name.rpartition("@ ")[2]
