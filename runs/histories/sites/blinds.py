"""Who posted what before the deal, which also tells the seats apart."""

from decimal import Decimal
from typing import NamedTuple

from ..hand import DAMAGED, NOT_HEADS_UP, ODD_BLINDS, Unusable
from .account import POSTS, ZERO, Account


class Blinds(NamedTuple):
    """What comes in twos is by seat, the small blind first."""

    players: tuple[str, str]
    antes: tuple[Decimal, Decimal]
    posted: tuple[Decimal, Decimal]  # less than the blinds if a stack is too short
    small: Decimal
    big: Decimal


def blinds_of(account: Account) -> Blinds:
    """Return the forced bets of a hand of two players."""
    posts = [event for event in account.events if event.verb in POSTS]
    antes = dict.fromkeys(account.stacks, ZERO)
    for event in posts:
        if event.verb == "ante":
            antes[event.player] += event.added or ZERO
    left = {name: stack - antes[name] for name, stack in account.stacks.items()}
    order = ("small blind", "blind", "big blind", "post")
    blinds = sorted((e for e in posts if e.verb != "ante"), key=lambda e: order.index(e.verb))
    if not blinds:
        first, second = _by_button(account)
        small, big = min(account.stakes[0], left[first]), min(account.stakes[1], left[second])
    elif len(blinds) == 2 and blinds[0].verb in order[:2] and blinds[1].verb in order[1:3]:
        first, second = (event.player for event in blinds)
        small, big = (event.added or ZERO for event in blinds)
    else:
        raise Unusable(ODD_BLINDS)
    if first == second:
        raise Unusable(ODD_BLINDS)
    if small > left[first] or big > left[second] or min(small, big) < 0:
        raise Unusable(DAMAGED)
    if not {event.player for event in account.events} <= {first, second}:
        raise Unusable(NOT_HEADS_UP)

    full = big
    if big == left[second]:  # All-in, so the blind itself may be larger.
        stated = [s for s in account.stakes if s >= big and small < s <= 3 * small]
        # Its size matters only if the small blind has a choice to make.
        if not stated and small < min(big, left[first]) and big != 2 * small:
            raise Unusable(ODD_BLINDS)
        full = min(stated, default=max(small, big))
    return Blinds((first, second), (antes[first], antes[second]), (small, big), small or full, full)


def _by_button(account: Account) -> tuple[str, str]:
    """Return the seats of a hand whose blinds are only in its heading."""
    if len(account.stacks) > 2:
        raise Unusable(NOT_HEADS_UP)
    if account.button is None or len(account.stakes) != 2 or not account.events:
        raise Unusable(DAMAGED)
    if account.limit is not False:  # The stakes may then be blinds or bets.
        raise Unusable(ODD_BLINDS)
    (other,) = account.stacks.keys() - {account.button}
    return account.button, other
