"""What a site's file says of one hand, before any of it is checked."""

import datetime
import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from ....model.cards.deck import format_cards
from ..hand import BAD_CARDS, DAMAGED, OTHER_GAME, Unusable, cards_in

ZERO = Decimal(0)
NUMBER = r"(?<![\d.,])(?:\d{1,3}(?: \d{3})++(?:[.,]\d+)?(?!\d)|\d[\d.,]*+)(?![kKM]\b)"
CURRENCY = r"(?:[A-Z]{0,3}[^\w\s(\[/-] ?)?"

_STAKES = re.compile(rf"({NUMBER}) ?[^\w\s/]? ?/ ?{CURRENCY}({NUMBER})(?![^\w\s/)]?/)")
_HOLDEM = re.compile(r"hold ?['’]?em|^LH ", re.IGNORECASE)
_VARIANT = re.compile(
    r"omaha|short.?deck|(?:6\+|six plus|double|split|showtime|swap|tempest|water) ?hold",
    re.IGNORECASE,
)
_BETTING = re.compile(r"(?i:(no|pot)?[ _-]?limit)|\b([NPF])L\b")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"(?<!\d)(\d\d?):(\d\d?)(?::(\d\d?))?")
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        r"\b(?P<day>\d\d)[-/. ](?P<month>\d\d|[A-Z][a-z]{2})[-/. ](?P<year>\d{4})\b",
        r"\b(?P<month>[A-Z][a-z]{2})[a-z]* (?P<day>\d\d?),? [\d:]+ (?:\S+ )?(?P<year>\d{4})\b",
    )
]


class Event(NamedTuple):
    """A player pays or acts. A file gives the money `added`, or the `total` for the street."""

    street: int
    player: str
    verb: str  # one of POSTS, or fold, check, call, raise or all-in
    added: Decimal | None = None
    total: Decimal | None = None


#: A "blind" is whichever one is missing, and a "post" is any other forced bet.
POSTS = ("ante", "small blind", "big blind", "blind", "post")


@dataclass(kw_only=True)
class Account:
    """Amounts are in the file's own money, and cards are text such as `As`."""

    line: int
    number: str | None = None
    table: str = ""
    time: float | None = None
    limit: bool | None = None  # None if the file does not say
    stakes: tuple[Decimal, ...] = ()  # the blinds, or in limit perhaps the two sizes of bet
    cap: Decimal | None = None  # the most that a player can lose in a hand
    stacks: dict[str, Decimal] = field(default_factory=dict)
    button: str | None = None
    anonymous: set[str] = field(default_factory=set)  # labels that do not identify a person
    events: list[Event] = field(default_factory=list)
    dealt: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    shown: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    mucked: set[str] = field(default_factory=set)
    board: list[str] = field(default_factory=list)
    run_twice: bool = False
    pot: Decimal | None = None
    rake: Decimal | None = None  # with any other fees
    returned: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    collected: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    net: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    deposit: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    @property
    def street(self) -> int:
        return max(len(self.board) - 2, 0)


@functools.lru_cache(maxsize=4096)
def money(text: str) -> Decimal:
    """Return the first amount in text: 1,234.50, 1.234,50, 12,50, 1.234 or 1 234."""
    if not (found := re.search(NUMBER, text)):
        raise Unusable(DAMAGED)
    digits = found[0].replace(" ", "").rstrip(".,")
    if re.fullmatch(r"[\d.]+,\d\d?|[1-9]\d{0,2}(?:\.\d{3})+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"[\d,]{1,20}(?:\.\d{1,8})?", digits):
        raise Unusable(DAMAGED)
    return Decimal(digits.replace(",", ""))


@functools.lru_cache(maxsize=512)
def plain_card(text: str) -> str:
    """Return a card such as `10♠` or `AS` as `Ts` or `As`."""
    cards = cards_in(text)
    if len(cards) != 1:
        raise Unusable(BAD_CARDS)
    return format_cards(cards)


def stakes_in(heading: str) -> tuple[Decimal, ...]:
    """Return the two amounts of text such as $1/$2, or the last two of ante/small/big."""
    found = _STAKES.search(_DATES[0].sub("", heading))
    return tuple(map(money, found.groups())) if found else ()


def is_limit(heading: str) -> bool | None:
    """Return whether a heading names limit or no-limit hold'em, or None if just hold'em."""
    # The name of a tournament or of a mix of games comes first, so the last word counts.
    named = [(word or letter or "f")[0].lower() for word, letter in _BETTING.findall(heading)]
    if not _HOLDEM.search(heading) or _VARIANT.search(heading) or named[-1:] == ["p"]:
        raise Unusable(OTHER_GAME)
    return named[-1] == "f" if named else None


def time_in(heading: str) -> float | None:
    """Return the first date and time in text as seconds, whatever its time zone."""
    date = next(filter(None, (pattern.search(heading) for pattern in _DATES)), None)
    if not date or not (clock := _CLOCK.search(heading)):
        return None
    try:
        month = date["month"].lower()
        number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
        day = datetime.datetime(int(date["year"]), number, int(date["day"]), tzinfo=datetime.UTC)
    except ValueError:
        return None
    hours, minutes, seconds = map(int, clock.groups("0"))
    return day.timestamp() + 3600 * hours + 60 * minutes + seconds
