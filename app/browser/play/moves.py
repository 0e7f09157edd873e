"""The table as the person sees it, and the moves on their buttons."""

from typing import Any

from ....agents.errors import InputError
from ....agents.jit import Record
from ....agents.traits import parse_number
from ....agents.view import CALL, FOLD
from ....model.games.betting import legal
from ....model.games.game import Game
from ..poker_table import likeliest, money, scenes, unit_of, word_for
from .sitting import OPPONENT, PERSON, Sitting

_SHARES = {"½ pot": 0.5, "Pot": 1.0}


def table_of(sitting: Sitting, name: str) -> dict[str, Any]:
    """Return what `playing.vue` draws."""
    game, hand, seen = sitting.game, sitting.hand, sitting.view
    names = {PERSON: name, OPPONENT: sitting.opponent.name}
    shown = scenes(game, hand, [names[player] for player in hand.players], sitting.seat)
    level = 0 if seen is None else _level(game, shown[-1])
    return {
        "number": hand.number + 1,
        "scene": shown[-1],
        "belief": likeliest(sitting.belief),
        "actions": [scene["action"] for scene in shown if "action" in scene],
        "moves": {} if seen is None else _moves(game, seen, level),
    }


def action_for(sitting: Sitting, move: str, size: object) -> int:
    """Return the engine's action for a button. A raise is to `size`, where that can be chosen."""
    if move != "raise":
        return FOLD if move == "fold" else CALL
    game, offered = sitting.game, table_of(sitting, "")["moves"].get("raise")
    if offered is None:
        raise InputError("You cannot raise now.")
    least, most, step = offered["least"], offered["most"], offered["step"]
    to = least if least == most else parse_number("The size", size or 0)
    if least != most and (not least <= to <= most or to % step):
        raise InputError(f"The size must be from {least:,g} to {most:,g}, in steps of {step:g}.")
    return round(float(to - offered["level"]) * unit_of(game))


def _level(game: Game, scene: dict[str, Any]) -> int:
    """Return the chips that each has bet on this street once the bets are matched."""
    return round(float(max(seat["bet"] for seat in scene["seats"])) * unit_of(game))


def _moves(game: Game, seen: Record, level: int) -> dict[str, dict[str, Any]]:
    least, most, unit = int(seen["min_raise"]), int(seen["max_raise"]), unit_of(game)
    actions = {"fold": FOLD, "call": CALL} | ({"raise": least} if least else {})
    moves: dict[str, dict[str, Any]] = {
        move: {"label": word_for(game, seen, action).capitalize()}
        for move, action in actions.items()
        if legal(game.record, seen, action) == action
    }
    if seen["to_call"]:
        moves["call"]["label"] += f" {money(game, seen['to_call'])}"
    if game.is_small:
        for move, effect in _effects(seen).items():
            if move in moves:
                moves[move]["effect"] = effect
    if "raise" in moves:
        pot = int(seen["pot"] + seen["to_call"])
        sizes = {"Least": least} | {name: round(share * pot) for name, share in _SHARES.items()}
        sizes["All-in" if game.has_stacks else "Most"] = most
        to = {name: (level + min(max(by, least), most)) / unit for name, by in sizes.items()}
        moves["raise"]["label"] += " to" if level else ""
        moves["raise"] |= {"level": level / unit, "step": 1 / unit, "sizes": list(to.items())}
        moves["raise"] |= {"least": (level + least) / unit, "most": (level + most) / unit}
    return moves


def _effects(seen: Record) -> dict[str, str]:
    """Return what each move of a small game does and costs."""
    owed = int(seen["to_call"])
    return {
        "fold": f"Stop, and lose your {(seen['pot'] - owed) // 2:,} in the pot",
        "call": f"Pay {owed:,} to stay in" if owed else "Stay in, and pay nothing",
        "raise": f"Pay {owed + seen['min_raise']:,}. It must match or fold",
    }
