"""Follow the solver's strategy for the hand that the player thinks it has.

With u its strength, it perceives u' with logit u' = logit u + shift + `noise` · ε, where ε is
standard logistic. With every trait at 0 this is the solver itself.
"""

import math

from ..jit import Record, inlined, kernel
from ..policy_rows import NO_ROW, offer_row, row_of, rows_at
from ..strategy import (
    LOST,
    NEARLY_ALL,
    OVERLOOKED,
    band_of,
    chance_of,
    grade_of,
    grades_on,
    header_of,
    locate,
    node_of,
    played_alike,
    top_of,
)
from ..traits import Trait
from ..view import CALL, FOLD, offer

EXTRA_TRAITS = {"bluff": Trait(0.0, -1.0, 1.0), "noise": Trait(0.0, 0.0, 10.0)}
BLUFF_SIZE = 2 / 3  # pots
POINTS = 32  # over which noise is averaged within a card's share of the ranking


@kernel
def equilibrium(view: Record, traits: Record, actions: Record) -> None:
    shift = 4 * traits.confidence
    if traits.risk_appetite:  # P at a hand's first decision is two big blinds, or both antes.
        shift += traits.risk_appetite * math.log((view.pot + view.to_call) / (2 * view.unit))
    if view.information >= 0:
        _in_small_game(view, traits, shift, actions)
    else:
        lower, upper, weight = locate(view, traits)
        _at_node(view, traits, shift, lower, weight, actions)
        if weight < 1:
            _at_node(view, traits, shift, upper, 1 - weight, actions)
    add_bluff(view, traits.bluff, actions)


@inlined
def shifted(u: float, shift: float) -> float:
    """Return the strength whose logit is that of u, plus `shift`."""
    if not shift:
        return u
    odds = u * math.exp(shift)
    return odds / (odds + (1 - u))  # Summed in another order, the nuts can come out above 1.


@kernel
def seems_below(top: float, low: float, high: float, shift: float, noise: float) -> float:
    """Return the chance that u' < `top`, where u is uniform from `low` to `high`."""
    if top >= 1:
        return 1.0
    top = shifted(top, -shift)
    if not noise:
        return min(max((top - low) / (high - low), 0.0), 1.0)
    points, total = POINTS if high > low else 1, 0.0
    for point in range(points):
        u = low + (high - low) * (point + 0.5) / points
        total += 1 / (1 + (u * (1 - top) / ((1 - u) * top)) ** (1 / noise))
    return total / points


@inlined
def _in_small_game(view: Record, traits: Record, shift: float, actions: Record) -> None:
    rows, own = rows_at(traits.data, traits.data_length), row_of(view, traits)
    card, below = own.weakest, 0.0
    while card != NO_ROW:
        chance = seems_below(rows[card].high, own.low, own.high, shift, traits.noise) - below
        if chance:
            offer_row(view, rows[card], chance, actions)
        card, below = rows[card].stronger, below + chance


@kernel
def _at_node(
    view: Record, traits: Record, shift: float, node: int, weight: float, actions: Record
) -> None:
    pot, u = view.pot + view.to_call, shifted(view.strength, shift)
    if node in (OVERLOOKED, LOST):  # Off the tree it stays in if the pot odds allow.
        stays = node == OVERLOOKED or u**view.pressure * pot >= view.to_call
        offer(actions, CALL if stays else FOLD, weight)
        return
    here, header, start = node_of(traits, node), header_of(traits), actions.count
    for child in range(here.first, here.first + here.children):
        share = node_of(traits, child).share
        chips = max(int(share * pot + 0.5), 1) if share > CALL else int(share)
        most = node_of(traits, child).most and chips > NEARLY_ALL * view.max_raise
        offer(actions, view.max_raise if most else chips, 0.0)

    grades, below = grades_on(header.bands, view.street), 0.0
    only = grade_of(u, grades)
    for grade in range(0 if traits.noise else only, grades if traits.noise else only + 1):
        chance, band = 1.0, band_of(header, view.street, grade, view.potential)
        if traits.noise:
            above = band_of(header, view.street, min(grade + 1, grades - 1), view.potential)
            if above != band and played_alike(traits, here, band, above):
                continue  # A run of such grades is weighed once, at its top.
            chance = seems_below(top_of(grade, grades), u, u, 0.0, traits.noise) - below
            below += chance
        for index in range(here.children):
            actions.probability[start + index] += (
                weight * chance * chance_of(traits, here.first + index, band)
            )


@inlined
def add_bluff(view: Record, bluff: float, actions: Record) -> None:
    """With a weak hand, turn that share of checks into bets, or below 0, of bets into checks."""
    if not (bluff and view.strength < 0.5 and view.to_call == 0 and view.max_raise > 0):
        return
    moved = 0.0
    for index in range(actions.count):
        if (actions.action[index] > CALL) == (bluff < 0):
            moved += abs(bluff) * actions.probability[index]
            actions.probability[index] *= 1 - abs(bluff)
    offer(actions, max(int(BLUFF_SIZE * view.pot + 0.5), 1) if bluff > 0 else CALL, moved)
