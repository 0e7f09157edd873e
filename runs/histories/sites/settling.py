"""From a site's account of a hand to a recorded hand, by following the money."""

import dataclasses
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ..hand import (
    DAMAGED,
    ILLEGAL,
    NOT_HEADS_UP,
    WRONG_TOTALS,
    Anonymous,
    RecordedHand,
    Skipped,
    Unusable,
)
from ..phh import LABELS, hand_from_fields
from .account import POSTS, ZERO, Account
from .blinds import Blinds, blinds_of

#: The largest share of a pot that may go missing, where a file does not state its rake.
MOST_RAKE = Decimal("0.25")


def settled(account: Account) -> RecordedHand | Skipped:
    """Return the hand that an account describes, or why it cannot be used."""
    try:
        return _hand(account)
    except Unusable as reason:
        return Skipped(account.line, *reason.args)
    except ArithmeticError:  # as with an unknown stack that goes all-in
        return Skipped(account.line, DAMAGED)


def read_and_settled(
    line: int, read: Callable[..., Account], *source: Any
) -> RecordedHand | Skipped:
    """Return the same for `read(line, *source)`, which may itself find the hand unusable."""
    try:
        return settled(read(line, *source))
    except Unusable as reason:
        return Skipped(line, *reason.args)


def _hand(account: Account) -> RecordedHand:
    taking_part = {event.player for event in account.events}
    if len(taking_part) > 2:
        raise Unusable(NOT_HEADS_UP)
    if len(account.stacks) < 2 or not taking_part <= account.stacks.keys():
        raise Unusable(DAMAGED)
    blinds = blinds_of(account)
    names = blinds.players
    stacks = [min(account.stacks[name], account.cap or account.stacks[name]) for name in names]
    actions, bets = _betting(account, blinds, stacks)
    won = winnings(account, blinds, bets)
    for label, name in zip(LABELS, names, strict=True):
        for cards, action in ((account.dealt, f"d dh {label}"), (account.shown, f"{label} sm")):
            if known := "".join(dict.fromkeys(cards.get(name, ()))):
                actions.append(f"{action} {known}")
    paid = [ante + bet for ante, bet in zip(blinds.antes, bets, strict=True)]
    for seat, name in enumerate(names):  # Sites also say that a winner mucks.
        if name in account.mucked and won and won[seat] == -min(bets) - blinds.antes[seat]:
            actions.append(f"{LABELS[seat]} sm")

    limit = account.limit
    if limit is None:  # Limit stakes are the two sizes of bet, and the smaller is the big blind.
        limit = account.stakes == (blinds.big, 2 * blinds.big)
    fields = {
        "variant": "FT" if limit else "NT",
        "antes": blinds.antes,
        "blinds_or_straddles": (blinds.small, blinds.big),
        **{"min_bet": blinds.big, "small_bet": blinds.big, "big_bet": 2 * blinds.big},
        "starting_stacks": stacks[::-1],
        "finishing_stacks": won and (stacks[1] + won[1], stacks[0] + won[0]),
        "winnings": won and (paid[1] + won[1], paid[0] + won[0]),  # for unknown stacks
        "players": names[::-1],
        "actions": actions,
        "hand": account.number,
    }
    button, big_blind = (_anonymous(account, names[s], won and won[s]) for s in range(2))
    return dataclasses.replace(
        hand_from_fields(fields, account.line),
        table=account.table,
        time=account.time,
        from_site=True,
        anonymous=(button, big_blind),
    )


def _betting(
    account: Account, blinds: Blinds, stacks: list[Decimal]
) -> tuple[list[str], list[Decimal]]:
    """Return the betting and the board as PHH actions, and all that each seat bet, antes aside."""
    behind = [stack - ante for stack, ante in zip(stacks, blinds.antes, strict=True)]
    front = list(blinds.posted)  # on this street
    carried, street, actions = ZERO, 0, []
    boards = ["".join(account.board[:3]), *account.board[3:]]
    for event in account.events:
        if event.verb in POSTS:
            continue
        if event.street > street:
            if front[0] != front[1] or event.street > len(account.board) - 2:
                raise Unusable(DAMAGED)
            actions += [f"d db {cards}" for cards in boards[street : event.street]]
            carried, street, front = carried + front[0], event.street, [ZERO, ZERO]
        seat = blinds.players.index(event.player)
        mine, theirs, most = front[seat], front[1 - seat], behind[seat] - carried
        matched = min(max(mine, theirs), most)
        total = event.total if event.added is None else mine + event.added
        if mine == most and event.verb in ("fold", "check"):
            continue  # Some sites go through the motions for a player who is all-in.
        if event.verb == "all-in" and event.added == most:
            total = most  # Some sites count what was in front already.
        if event.verb in ("fold", "check"):
            total = mine
        elif total is None:
            total = matched
        if event.verb == "check" and mine < matched:
            raise Unusable(ILLEGAL)
        # Against an all-in, more than a call changes nothing, and comes back.
        opponent_all_in = theirs >= behind[1 - seat] - carried
        raises = total > matched and not opponent_all_in
        if event.verb == "call":  # A short blind may be called in full.
            most = min(most, max(matched, ZERO if street else blinds.big))
        if event.verb != "fold" and not matched <= total <= most:
            raise Unusable(WRONG_TOTALS)
        front[seat] = total
        if event.verb == "fold":
            actions.append(f"{LABELS[seat]} f")
        elif raises:
            actions.append(f"{LABELS[seat]} cbr {total}")
        elif mine < matched or not opponent_all_in:  # or else it had no choice
            actions.append(f"{LABELS[seat]} cc")
    if account.board and not account.run_twice:
        actions += [f"d db {cards}" for cards in boards[street:]]
    return actions, [carried + total for total in front]


def _anonymous(account: Account, name: str, won: Decimal | None) -> Anonymous | None:
    if name not in account.anonymous:
        return None
    stack, deposit = account.stacks[name], account.deposit[name]
    left = ZERO if won is None else stack + won
    # A seat that was emptied may be filled by anyone.
    return Anonymous({stack, stack - deposit}, {left, left + deposit} if left else set())


def winnings(
    account: Account, blinds: Blinds, bets: list[Decimal]
) -> tuple[Decimal, Decimal] | None:
    """Return what each seat won after rake, if the file says. Totals that do not fit raise.

    Sites differ, even from hand to hand, in whether a bet that was not called counts in the pot
    and in what is collected, and in whether the pot is stated before rake.
    """
    names, antes = blinds.players, list(blinds.antes)
    paid = [ante + bet for ante, bet in zip(antes, bets, strict=True)]
    # Antes are dead money, unless one of them took a whole stack.
    live = bets if all(blinds.posted) else paid
    uncalled = [amount - min(live) for amount in live]
    pot = sum(paid) - sum(uncalled)

    returned = [account.returned[name] for name in names]
    if any(returned) and returned != uncalled:
        raise Unusable(WRONG_TOTALS)
    if account.pot is not None:
        stated = {account.pot, account.pot + (account.rake or ZERO)}
        if stated.isdisjoint({pot, sum(paid)}):
            raise Unusable(WRONG_TOTALS)

    collected = [account.collected[name] for name in names]
    if account.net:
        collected = [account.net[name] + cost for name, cost in zip(names, paid, strict=True)]
    if not any(collected):
        return None
    with_uncalled = [amount + back for amount, back in zip(collected, uncalled, strict=True)]
    for taken in [with_uncalled] if any(returned) else [collected, with_uncalled]:
        rake = sum(paid) - sum(taken)
        fits = 0 <= rake <= MOST_RAKE * pot if account.rake is None else rake == account.rake
        if fits and taken[0] >= uncalled[0] and taken[1] >= uncalled[1]:
            return taken[0] - paid[0], taken[1] - paid[1]
    raise Unusable(WRONG_TOTALS)
