"""A listed player with its `count` and `type`."""

import dataclasses
from collections.abc import Mapping

from ...agents.errors import InputError, located, shown
from ...agents.player import Player
from ...agents.traits import parse_number
from .players import PlayerLike, PlayerReader, checked_name, parse_player

COPY_KEYS = ("count", "type")


def read_copies(given: PlayerLike, reader: PlayerReader, room: int) -> list[Player]:
    """Return `count` numbered copies of a player. Unless it is given, their type is its name."""
    entry = parse_player(given) if isinstance(given, str) else given
    if not isinstance(entry, Mapping) or entry.keys().isdisjoint(COPY_KEYS):
        return [reader.read(given)]
    traits = reader.rule_for(entry.get("rule")).traits  # A rule's own trait keeps its meaning.
    ours = {key: entry[key] for key in COPY_KEYS if key in entry and key not in traits}
    player = reader.read({key: value for key, value in entry.items() if key not in ours})
    if not ours:
        return [player]
    with located("type"):
        player = dataclasses.replace(player, type=checked_name(ours.get("type", player.name)))
    try:
        count = parse_number("count", ours.get("count", 1))
    except InputError:
        count = -1
    if count % 1 or not 0 <= count <= room:
        raise InputError(
            f"count = {shown(ours['count'])} is the number of copies of the player, and must be "
            f"a whole number from 0 to {max(room, 0):,}."
        )
    if count == 1:
        return [player]
    width = len(str(int(count)))
    return [
        dataclasses.replace(player, name=f"{player.name} {number:0{width}}")
        for number in range(1, int(count) + 1)
    ]
