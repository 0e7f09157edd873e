"""The iPoker network's XML. Files are often cut off or badly escaped, so tags are read singly."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal

from ..hand import DAMAGED, RecordedHand, Skipped, Unusable
from .account import ZERO, Account, Event, is_limit, money, plain_card, stakes_in, time_in
from .settling import read_and_settled

SIGN = re.compile(r"""<game\s+gamecode\s*=\s*["']""")
#: Each type of action, and whether its sum is a total for the street.
TYPES = {
    "0": ("fold", False),
    "1": ("small blind", False),
    "2": ("big blind", False),
    "3": ("call", False),
    "4": ("check", False),
    "5": ("raise", True),
    "6": ("raise", False),
    "7": ("all-in", False),
    "15": ("ante", False),
    "23": ("raise", True),
}
UNKNOWN_STACK = 10_000_000  # as archives of observed hands write it

_TAG = re.compile(r"""<(\w++)((?:\s++\w++\s*+=\s*+(?:"[^"\n]*+"|'[^'\n]*+'))*+)\s*+/?>([^<]*+)""")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(["'])(.*?)\2""")

Tag = tuple[str, dict[str, str], str]  # its name, its attributes and the text after it


def read_ipoker(text: str) -> Iterator[RecordedHand | Skipped]:
    """Yield the hands of one or more sessions."""
    session = {"gametype": "Holdem NL"}  # What a session says holds for the games below it.
    line = 1
    for part in re.split(r"(?=<game\s+gamecode|<session\b)", text):
        tags = [
            (name, {k: html.unescape(v) for k, _, v in _ATTRIBUTE.findall(given)}, after.strip())
            for name, given, after in _TAG.findall(part)
        ]
        texts = {name: " ".join(after[:200].split()) for name, _, after in tags}
        if SIGN.match(part):
            texts = session | {"startdate": ""} | texts
            yield read_and_settled(line, _account, tags, texts)
        else:
            session |= texts
        line += part.count("\n")


def _account(line: int, tags: list[Tag], texts: dict[str, str]) -> Account:
    game = re.sub(r"\bL\b", "FL", texts["gametype"])
    account = Account(
        line=line,
        table=f"iPoker {texts.get('tablename', '')}",
        time=time_in(texts["startdate"]),
        limit=is_limit(game),
        stakes=stakes_in(f"{game} {texts.get('smallblind')}/{texts.get('bigblind')}"),
    )
    numbered: list[tuple[int, int, Event]] = []
    round_number = None  # 0 for the blinds, 1 before the flop, and so on
    try:
        for name, given, after in tags:
            if name == "game":
                account.number = given["gamecode"]
            elif name == "player":
                _seat(account, given)
            elif name == "round":
                round_number = int(given["no"])
            elif name == "cards":
                cards = [plain_card(c[1:] + c[0]) for c in after.split() if c.upper() != "X"]
                if given["type"] == "Pocket":
                    account.dealt[given["player"]] += cards
                else:
                    account.board += cards
            elif name == "action" and given["type"] in TYPES:
                street = account.street if round_number is None else max(round_number - 1, 0)
                verb, is_total = TYPES[given["type"]]
                verb = "blind" if verb == "all-in" and round_number == 0 else verb
                amount = None if verb in ("fold", "check") else money(given["sum"])
                sums = (None, amount) if is_total else (amount, None)
                event = Event(street, given["player"], verb, *sums)
                numbered.append((street, int(given.get("no", 0)), event))
    except (KeyError, ValueError):
        raise Unusable(DAMAGED) from None
    account.events = [event for *_, event in sorted(numbered, key=lambda entry: entry[:2])]
    account.run_twice = len(account.board) > 5
    return account


def _seat(account: Account, given: dict[str, str]) -> None:
    name, stack = given["name"], money(given["chips"])
    account.stacks[name] = Decimal("inf") if stack == UNKNOWN_STACK else stack
    bet, won = (
        money(t) if re.search(r"\d", t := given.get(k, "")) else ZERO for k in ("bet", "win")
    )
    account.pot = ((account.pot or ZERO) + bet) or None
    account.collected[name] = won
    if given.get("dealer") == "1":
        account.button = name
    if re.fullmatch(r"Player \d+", name):
        account.anonymous.add(name)
