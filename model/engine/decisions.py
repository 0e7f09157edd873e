"""From a player's rule to an action: the bluff, the check of what it offers, and the draw."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, address_caller, copy_record, inlined, kernel, local_record
from ...agents.rule import MAX_TRAITS
from ...agents.traits import TRAITS
from ...agents.view import ACTIONS, CALL, FOLD, VIEW
from ..games.betting import legal

#: In place of an action: the rule raised an exception, or its probabilities were not any.
FAULT = -2
#: What a kernel returns, in place of the index of a player whose rule failed.
NO_FAULT = -1
SUM_TOLERANCE = 1e-6
ROUNDING = 1e-9  # How far below 0 a difference of probabilities may come out.

# It starts with the traits in the rule's own order, so a rule reads it as its record of traits.
PLAYER = np.dtype(
    [
        *((trait, "f8") for trait in TRAITS),
        ("extra", "f8", MAX_TRAITS - len(TRAITS)),
        ("rule", "i8"),  # address
        ("sampler", "i8"),  # address, or 0
    ],
    align=True,
)

new_view = local_record(VIEW)
new_actions = local_record(ACTIONS)
_new_player = local_record(PLAYER)
_call_rule = address_caller(numba.types.none)
_call_sampler = address_caller(numba.int64)


@inlined
def bluff_chance(player: Record, seen: Record) -> float:
    """Return the chance that the player acts as if its strength were 1 - strength."""
    return float(player.bluff) if seen.strength < 0.5 else 0.0


@inlined
def believed(player: Record, seen: Record, bluff_draw: float) -> float:
    """Return the strength that the player's rule is given."""
    return float(1 - seen.strength if bluff_draw < bluff_chance(player, seen) else seen.strength)


@kernel
def consult(game: Record, player: Record, seen: Record, strength: float, actions: Record) -> bool:
    """Fill in the rule's offers at this strength, made legal and ascending. False on a fault."""
    # The rule gets copies, so that changing them cannot reach another decision.
    given, traits = new_view(), _new_player()
    copy_record(given, seen)
    copy_record(traits, player)
    given.strength = strength
    actions.count = 0
    if _call_rule(player.rule, given, traits, actions)[0]:
        return False
    total = 0.0
    for index in range(actions.count):
        action, probability = legal(game, seen, actions.action[index]), actions.probability[index]
        if not probability >= -ROUNDING:
            return False
        total += probability
        while index > 0 and actions.action[index - 1] > action:
            actions.action[index] = actions.action[index - 1]
            actions.probability[index] = actions.probability[index - 1]
            index -= 1
        actions.action[index], actions.probability[index] = action, max(probability, 0.0)
    return abs(total - 1) <= SUM_TOLERANCE


@inlined
def decide(
    game: Record, player: Record, seen: Record, draws: tuple[float, float], actions: Record
) -> int:
    """Return the action that the two draws select, by the inverse CDF, or FAULT."""
    strength = believed(player, seen, draws[0])
    if player.sampler:
        real, seen.strength = seen.strength, strength
        action = _call_sampler(player.sampler, seen, player, draws[1])[1]
        seen.strength = real
        return legal(game, seen, action)
    if not consult(game, player, seen, strength, actions):
        return FAULT
    action, left = FAULT, draws[1]
    for index in range(actions.count):
        if left >= 0 and actions.probability[index] > 0:
            action = actions.action[index]
            left -= actions.probability[index]
    return int(action)


@kernel
def fill_chances(
    game: Record, players: NDArray[Any], views: NDArray[Any], chances: NDArray[Any], fault: Record
) -> int:
    """Add to zeroed `chances[player, view]` those of a fold, a check or call, and any raise."""
    actions = new_actions()
    for who in range(len(players)):
        for where in range(len(views)):
            player, seen = players[who], views[where]
            bluff = bluff_chance(player, seen)
            for strength, weight in ((seen.strength, 1 - bluff), (1 - seen.strength, bluff)):
                if weight == 0:
                    continue
                if not consult(game, player, seen, strength, actions):
                    copy_record(fault, seen)
                    return who
                for index in range(actions.count):
                    kind = min(actions.action[index], CALL + 1) - FOLD
                    chances[who, where, kind] += weight * actions.probability[index]
    return NO_FAULT
