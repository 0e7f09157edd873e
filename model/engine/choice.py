"""From a player's rule to an action: the bluff, the check of what it offers, and the draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.bluff import beliefs
from ...agents.jit import Record, array_reader, copy_record, inlined, kernel, local_record
from ...agents.jit.addresses import call_for_integer, call_for_nothing
from ...agents.record import PLAYER
from ...agents.view import ACTIONS, UNSURE, VIEW, kind_of
from ..games.betting import legal

#: In place of an action: the rule raised an exception, or its probabilities were not any.
FAULT = -2
#: What a kernel returns, in place of the index of a player whose rule failed.
NO_FAULT = -1
SUM_TOLERANCE = 1e-6
ROUNDING = 1e-9  # How far below 0 a difference of probabilities may come out.

new_view = local_record(VIEW)
new_actions = local_record(ACTIONS)
_new_player = local_record(PLAYER)
WORD = np.dtype([("bits", "i8")])
words_at = array_reader(WORD)


@kernel
def consult(game: Record, player: Record, seen: Record, strength: float, actions: Record) -> bool:
    """Fill in the rule's offers at this strength, made legal and ascending. False on a fault."""
    # The rule gets copies, so that changing them cannot reach another decision.
    given, traits = new_view(), _new_player()
    copy_record(given, seen)
    copy_record(traits, player)
    given.strength = strength
    actions.count = 0
    if player.memory:
        memory = words_at(player.memory, 1)[0]  # The rule reads it as a record of its own kind.
        failed, _ = call_for_nothing(player.rule, (given, traits, memory, actions))
    else:
        failed, _ = call_for_nothing(player.rule, (given, traits, actions))
    if failed:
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
    game: Record, player: Record, seen: Record, strength: float, draw: float, actions: Record
) -> int:
    """Return the action that a draw selects at some strength, by the inverse CDF, or FAULT."""
    if player.sampler:
        real, seen.strength = seen.strength, strength
        action = call_for_integer(player.sampler, (seen, player, draw))[1]
        seen.strength = real
        if action != UNSURE:
            return legal(game, seen, action)
    if not consult(game, player, seen, strength, actions):
        return FAULT
    action, left = FAULT, draw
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
            for strength, weight in beliefs(seen, player):
                if weight == 0:
                    continue
                if not consult(game, player, seen, strength, actions):
                    copy_record(fault, seen)
                    return who
                for index in range(actions.count):
                    kind = kind_of(actions.action[index])
                    chances[who, where, kind] += weight * actions.probability[index]
    return NO_FAULT
