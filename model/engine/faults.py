"""Why a rule failed in the engine, found by running it again as plain Python."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...agents.bluff import beliefs
from ...agents.errors import InputError
from ...agents.jit import Record, new_record
from ...agents.jit.addresses import Code, record_at
from ...agents.memory import HAND
from ...agents.player import Player
from ...agents.record import read_as
from ...agents.rule import Rule
from ...agents.sources import describe
from ...agents.view import ACTIONS, VIEW
from ..games.game import Game
from .choice import ROUNDING, SUM_TOLERANCE

_TOLD = [name for name in VIEW.names or () if name not in ("information", "betting")]


def rule_error(game: Game, player: Player, seen: Record, record: Record) -> InputError:
    """Return the error for a decision, by a player whose `PLAYER` was `record`."""
    given, problem = read_as(seen, VIEW), None
    for strength, chance in beliefs(seen, record):
        if chance and not problem:
            given["strength"] = strength
            problem = _problem(player.rule, given, record)
    told = ", ".join(f"{name} {given[name]:.6g}" for name in _TOLD)
    return _error("Rule", game, player, problem, f"The situation was: {told}")


def session_error(game: Game, player: Player, failure: Record) -> InputError:
    """Return the error for a decision or an update in a session."""
    rule = player.rule
    if not (failure["updating"] and rule.memory):
        return rule_error(game, player, failure["seen"], failure["player"])
    hand = read_as(failure["hand"], HAND)
    arguments = hand, *_own_records(rule, failure["player"])
    problem = _exception(rule.memory.update, rule.code.update, arguments)
    told = ", ".join(
        f"{name} {hand[name]:.6g}" for name in HAND.names or () if not HAND[name].shape
    )
    return _error("The update of rule", game, player, problem, f"The hand was: {told}")


def _error(what: str, game: Game, player: Player, problem: str | None, where: str) -> InputError:
    return InputError(
        f"{what} {player.rule.name!r} failed for player {player.name!r} in {game.name}: "
        f"{problem or 'it failed only in compiled form'}. {where}."
    )


def _own_records(rule: Rule, player: Record) -> list[Record]:
    """Return a player's traits, and any memory, as its rule reads them."""
    kept = [record_at(int(player["memory"]), rule.memory.initial.dtype)] if rule.memory else []
    return [read_as(player, rule.dtype), *kept]


def _exception(function: Any, code: Code, arguments: Sequence[Record]) -> str | None:
    """Return what a function raises, if anything, on copies of its arguments."""
    plain = getattr(function, "py_func", function)
    # Plain Python names the line. The compiled form also raises where NumPy's numbers only warn.
    for form in (plain, code.owner) if hasattr(code.owner, "py_func") else (plain,):
        copies = [argument.copy() for argument in arguments]
        try:
            with np.errstate(all="ignore"):
                form(*copies)
        except Exception as error:
            return describe(error, getattr(plain, "__module__", ""))
    return None


def _problem(rule: Rule, seen: Record, player: Record) -> str | None:
    arguments = seen.copy(), *_own_records(rule, player), (actions := new_record(ACTIONS))
    if problem := _exception(rule.definition, rule.code.definition, arguments):
        return problem
    with np.errstate(all="ignore"):
        rule.function(*arguments)
    offered = actions["probability"][: actions["count"]].tolist()
    if bad := [p for p in offered if not -ROUNDING <= p < math.inf]:
        return f"it offered the probability {bad[0]:g}, which is not from 0 to 1"
    if not offered:
        return "it offered no action. Call offer(actions, action, probability) at least once"
    if abs(sum(offered) - 1) > SUM_TOLERANCE:
        return f"its probabilities sum to {sum(offered):.8g}, not to 1"
    return None
