"""The one reader of sites' text, which `wording.py` steers."""

import functools
import re
from collections.abc import Iterator, Mapping

from ..hand import BAD_CARDS, DAMAGED, OTHER_GAME, RecordedHand, Skipped, Unusable
from .account import (
    CURRENCY,
    NUMBER,
    ZERO,
    Account,
    Event,
    is_limit,
    money,
    plain_card,
    stakes_in,
    time_in,
)
from .settling import read_and_settled
from .wording import LEADS, PHRASES, POKERNOW, SITES, TABLE_PHRASES, Site

_OPENINGS = "|".join(f"({site.opening})" for site in SITES)
SIGN = re.compile(rf"^[ \t]*(?:{_OPENINGS})", re.MULTILINE)
USUAL_CAP = 30  # big blinds, at the sites that mark a table as capped and give no amount
LONGEST_LINE = 500  # Anything longer is chat or damage, and would be slow to search.

# A hand starts in the middle of a line if the one before was cut off, or files were joined.
_START = re.compile(rf"""(?:^[ \t]*|(?<=[^\s"]))(?:{_OPENINGS})""", re.MULTILINE)
_AMOUNT = rf"[(\[]? ?{CURRENCY}"
_SEAT = re.compile(rf"Seat (\d+)(?::| -) (.+) \( ?{CURRENCY}({NUMBER})[^()]*\)")
_BUTTON = re.compile(r"Seat #?(\d+) is the (?:button|dealer)")
_CAP = re.compile(rf"({NUMBER})\S? Cap\b")
_FEE = re.compile(rf"(?:rake|fee|jackpot|bingo|fortune|tax):? {_AMOUNT}({NUMBER})", re.IGNORECASE)
_CARD = r"(?:10|[2-9TJQKA])[cdhs♣♦♥♠]"
_HOLDING = re.compile(rf"\[ ?({_CARD})(?:,? ?({_CARD}))? ?[-\]]", re.IGNORECASE)
_BY_PLAYER = ("returned", "collected", "net", "deposit")

Phrases = list[tuple[str, re.Pattern[str]]]


def _compiled(phrases: Mapping[str, str], separator: str = "") -> Phrases:
    parts = {f"{{{name}}}": f"{_AMOUNT}(?P<{name}>{NUMBER})" for name in ("added", "total", "any")}
    parts["@:"] = f"@{separator}"
    blank = re.compile("|".join(map(re.escape, parts)))
    return [
        (meaning, re.compile(blank.sub(lambda found: parts[found[0]], phrase), re.IGNORECASE))
        for meaning, phrase in phrases.items()
    ]


_TABLE_PHRASES = _compiled(TABLE_PHRASES)
_PHRASES = {s.opening: _compiled({**PHRASES, **s.phrases}, s.separator) for s in (*SITES, POKERNOW)}


def read_site(text: str) -> Iterator[RecordedHand | Skipped]:
    """Yield the hands of a site's file, or of several that were joined."""
    openings = list(_START.finditer(text))
    line, start = 1, 0
    if re.search(r"^[ \t]*Seat \d", text[: openings[0].start()], re.MULTILINE):
        yield Skipped(line, DAMAGED)  # A first hand that has lost its heading.
    for opening, end in zip(openings, [*(o.start() for o in openings[1:]), len(text)], strict=True):
        line, start = line + text.count("\n", start, opening.start()), opening.start()
        site = SITES[(opening.lastindex or 1) - 1]
        yield read_and_settled(line, account_of, site, text[start:end].split("\n"))


def account_of(line: int, site: Site, raw: list[str]) -> Account:
    """Return what the lines of one hand say."""
    lines = [text for row in raw if 0 < len(text := " ".join(row.split())) < LONGEST_LINE]
    seats: dict[str, tuple[int, str, str]] = {}
    for place, text in enumerate(lines):
        if seat := _SEAT.match(text):
            seats.setdefault(seat[1], (place, seat[2], seat[3]))  # The summary has them again.
    if not seats:
        raise Unusable(DAMAGED)
    body = min(seats.values())[0]
    heading = "\n".join(lines[:body])
    account = _from_heading(site, heading, line)

    names = {}
    for _, label, stack in seats.values():
        name = names[label] = owner[0] if (owner := re.search(site.owner, label)) else label
        account.stacks[name] = money(stack)
    account.anonymous = {name for name in account.stacks if re.fullmatch(site.anonymous, name)}
    if (button := _BUTTON.search(heading)) and button[1] in seats:
        account.button = names[seats[button[1]][1]]

    naming = _naming(frozenset(names))
    for text in lines[body:]:
        named = naming.match(text)
        if not (named and _read_player(site, account, names[named["label"]], named)):
            _read_table(account, text)
    return account


def _from_heading(site: Site, heading: str, line: int) -> Account:
    table = re.search(site.table, heading, re.MULTILINE)
    # A table may be called anything, and "players : 2/2" is no stakes.
    about = heading[: table.start()] + heading[table.end() :] if table else heading
    about = re.sub("Total number of players.*", "", about)
    account = Account(
        line=line,
        number=number[1] if (number := re.search(site.number, heading)) else None,
        table=f"{site.name} {table[0] if table else ''}",
        time=time_in(about),
        limit=is_limit(re.sub(site.limit, "limit", about)),
        stakes=stakes_in(about),
    )
    if cap := _CAP.search(about):
        account.cap = money(cap[1])
    elif re.search(site.capped, heading):
        account.cap = USUAL_CAP * max(account.stakes, default=ZERO)
    return account


@functools.lru_cache(maxsize=256)
def _naming(labels: frozenset[str]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return re.compile(rf"(?P<lead>{LEADS})?(?P<label>{longest_first})(?P<rest>(?:[ :].*)?$)")


def _read_player(site: Site, account: Account, name: str, named: re.Match[str]) -> bool:
    """Note what a line says of a player, and return whether it said anything."""
    lead, rest = (named["lead"] or "").lstrip("*").removeprefix("Player "), named["rest"]
    meaning, found = _first_fit(_PHRASES[site.opening], f"{lead}@{rest}")
    # However a site words it, cards beside a name are that player's, except in chat.
    spoken = not lead and (
        not rest.startswith(site.separator) or rest.startswith((" said", " says"))
    )
    if holding := None if spoken else _HOLDING.search(rest):
        cards = [plain_card(card) for card in holding.groups() if card]
        if meaning == "dealt":
            account.dealt[name] += cards
        elif len(cards) == 2 or "show" in rest.lower():
            account.shown[name] += cards
    elif meaning == "dealt" and re.search(r"\[ ?[^\W_xX]", rest):
        raise Unusable(BAD_CARDS)
    if meaning == "muck":
        account.mucked.add(name)
    elif found and meaning != "dealt":
        parts = found.groupdict()
        added, total = (money(text) if (text := parts.get(p)) else None for p in ("added", "total"))
        if meaning in _BY_PLAYER:
            sign = -1 if parts.get("sign") == "-" else 1
            getattr(account, meaning)[name] += sign * (added or total or ZERO)
        else:
            added = None if total else added
            account.events.append(Event(account.street, name, meaning, added, total))
    return bool(found or holding)


def _read_table(account: Account, text: str) -> None:
    meaning, found = _first_fit(_TABLE_PHRASES, text)
    if meaning == "deal":  # Some sites write a blind that takes a whole stack as an all-in.
        for place, event in enumerate(account.events[:4]):
            if event.verb == "all-in":
                account.events[place] = event._replace(verb="blind")
    elif meaning == "second board":
        raise Unusable(OTHER_GAME)
    elif meaning == "second run":
        account.run_twice = True
    elif meaning == "board":
        # Some sites repeat the earlier streets' cards, or a whole street.
        cards = map(plain_card, " ".join(re.findall(r"\[(.*?)\]", text)).replace(",", " ").split())
        account.board += [card for card in cards if card not in account.board]
    elif found and meaning == "rake":
        account.rake = money(found["added"])
    elif found:
        account.pot = money(found["added"])
        if fees := _FEE.findall(text):
            account.rake = sum(map(money, fees), ZERO)


def _first_fit(phrases: Phrases, text: str) -> tuple[str, re.Match[str] | None]:
    for meaning, phrase in phrases:
        if found := phrase.match(text):
            return meaning, found
    return "", None
