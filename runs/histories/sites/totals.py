"""The check of a hand's betting against the pot, rake and winnings that its file states."""

from decimal import Decimal

from ..hand import WRONG_TOTALS, Unusable
from .account import ZERO, Account
from .blinds import Blinds

#: The largest share of a pot that may go missing, where a file does not state its rake.
MOST_RAKE = Decimal("0.25")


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
