"""Open Hand History (hh-specs.handhistory.org): JSON, with an object for each hand."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ....model.inputs.sheets import squeezed
from ..hand import DAMAGED, OTHER_GAME, UNNAMED, RecordedHand, Skipped, Unusable
from .account import ZERO, Account, Event, plain_card, time_in
from .settling import read_and_settled

SIGN = re.compile(r'"ohh"\s*:\s*(?=\{)')
VERBS = {
    **{"fold": "fold", "check": "check", "call": "call", "bet": "raise", "raise": "raise"},
    **{"post ante": "ante", "post sb": "small blind", "post bb": "big blind"},
    **dict.fromkeys(("straddle", "post dead", "post extra blind", "add to pot"), "post"),
}
STREETS = {"preflop": 0, "flop": 1, "turn": 2, "river": 3}
#: Programs differ in which amounts are totals for the street. The first settles a tie.
CONVENTIONS = ((), ("raise",), ("raise", "call"))


def read_ohh(text: str) -> Iterator[RecordedHand | Skipped | str]:
    """Yield the hands of a file, read by the convention under which most of them add up."""
    objects: list[tuple[int, Any]] = []
    before, *parts = re.split(f"({SIGN.pattern})", text)
    line = 1 + before.count("\n")
    for key, part in zip(parts[::2], parts[1::2], strict=True):
        try:
            objects.append((line, json.JSONDecoder().raw_decode(part)[0]))
        except (ValueError, RecursionError):
            yield Skipped(line, DAMAGED)
        line += key.count("\n") + part.count("\n")
    readings = [
        [read_and_settled(at, _account, hand, totals) for at, hand in objects]
        for totals in CONVENTIONS
    ]
    misfits = [sum(isinstance(hand, Skipped) for hand in hands) for hands in readings]
    best, *tied = (hands for hands, n in zip(readings, misfits, strict=True) if n == min(misfits))
    yield from best
    if any(hands != best for hands in tied):
        yield "raises are read as the chips added, but would also add up as totals for the street"


def _account(line: int, hand: Any, totals: tuple[str, ...]) -> Account:
    try:
        account = _from_heading(hand, line)
        names = {player["id"]: str(player.get("name") or UNNAMED) for player in hand["players"]}
        for player in hand["players"]:
            name = names[player["id"]]
            account.stacks[name] = _money(player["starting_stack"])
            account.dealt[name] += _cards(player)
            if "Anonymous" in (hand.get("flags") or ()) and player["id"] != hand.get(
                "hero_player_id"
            ):
                account.anonymous.add(name)
        for betting in hand["rounds"]:
            _read_round(account, betting, names, totals)
        if pots := hand.get("pots"):
            account.pot = sum((_money(pot["amount"]) for pot in pots), ZERO)
            fees = (_money(pot.get(fee)) for pot in pots for fee in ("rake", "jackpot"))
            account.rake = sum(fees, ZERO) or None
            for win in (win for pot in pots for win in pot.get("player_wins") or ()):
                account.collected[names[win["player_id"]]] += _money(win["win_amount"])
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError):
        raise Unusable(DAMAGED) from None  # A field is missing, or holds the wrong kind of value.
    return account


def _from_heading(hand: Any, line: int) -> Account:
    betting = hand["bet_limit"]
    kind = squeezed(hand["game_type"]), squeezed(betting["bet_type"])
    if kind not in (("holdem", "nl"), ("holdem", "fl")):
        raise Unusable(OTHER_GAME)
    return Account(
        line=line,
        number=str(hand.get("game_number") or "") or None,
        table=f"{hand.get('site_name')} {hand.get('table_name')}",
        time=time_in(str(hand.get("start_date_utc"))[:100]),
        limit=kind[1] == "fl",
        stakes=(_money(hand.get("small_blind_amount")), _money(hand.get("big_blind_amount"))),
        cap=_money(betting.get("bet_cap")),
    )


def _read_round(
    account: Account, betting: Any, names: dict[Any, str], totals: tuple[str, ...]
) -> None:
    cards, street = _cards(betting), STREETS.get(betting["street"].lower())
    if street and cards:
        if street <= account.street:
            account.run_twice = True
        else:  # Some programs repeat the earlier streets' cards.
            account.board += [card for card in cards if card not in account.board]
    for action in sorted(betting["actions"], key=lambda action: action.get("action_number", 0)):
        word = action["action"].lower()
        if verb := VERBS.get(word):
            amount = _money(action.get("amount")) or None
            sums = (None, amount) if verb in totals else (amount, None)
            if verb == "raise" and not amount:
                raise Unusable(DAMAGED)
            account.events.append(Event(account.street, names[action["player_id"]], verb, *sums))
        elif word == "mucks cards":
            account.mucked.add(names[action["player_id"]])
        elif word == "added chips":
            account.deposit[names[action["player_id"]]] += _money(action.get("amount"))
        if cards := _cards(action):
            known = account.dealt if word.startswith("dealt") else account.shown
            known[names[action["player_id"]]] += cards


def _cards(holder: Any) -> list[str]:
    return [plain_card(card) for card in holder.get("cards") or () if card.strip("?xX")]


def _money(amount: Any) -> Decimal:
    """Programs write sums of floats, such as 0.30000000000000004."""
    return Decimal(round(float(amount or 0) * 10**6)) / 10**6
