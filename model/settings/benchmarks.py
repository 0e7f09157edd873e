"""The opponents whom everyone also plays, outside the field."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ...agents.errors import InputError, located, unknown
from ...agents.player import Player
from ..games import require_small
from ..inputs.players import NAMED, PlayerReader, parse_player

FIELD = "field"  # the other group of opponents


def read_benchmarks(given: Sequence[Any], reader: PlayerReader) -> dict[str, Player | None]:
    """Return the benchmarks by name. A named player is None, since reading it may take solving.

    A PLAYER without a name is called as it was written, which is how `--against` will spell it.
    """
    small, found = reader.game.is_small, dict[str, Player | None]()
    for entry in [*given, *(["nash"] if given and small else [])]:
        if isinstance(entry, str) and "=" not in entry and entry.strip().lower() not in NAMED:
            raise InputError(
                f"{unknown('benchmark', entry, NAMED)} Or give traits, as in confidence=0.3."
            )
        with located("benchmarks"):
            keys = parse_player(entry) if isinstance(entry, str) else entry
            if isinstance(keys, Mapping) and set(keys) == {"play"} and keys["play"] in NAMED:
                if keys["play"] == "nash":
                    require_small(reader.game, "The benchmark nash", "the nearest is solver")
                found["nash" if small and keys["play"] == "solver" else keys["play"]] = None
                continue
            player = reader.read(keys)
            if isinstance(entry, str) and "name" not in keys:
                written = ",".join(f"{key}={value}" for key, value in keys.items())
                player = dataclasses.replace(player, name=written)
            if player.name in (FIELD, *NAMED, *found):
                raise InputError(f"the name {player.name!r} is taken. Pick another.")
            found[player.name] = player
    return found
