"""What an environment tells its user about the game and the opponents."""

import pandas as pd

from ...model.exact.tree import tree_of
from ...model.games import require_small
from .room import Room


class Described:
    """What every environment tells about its game."""

    _room: Room

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action, by its number."""
        return self._room.action_names

    @property
    def observation_parts(self) -> dict[str, slice]:
        """Where each named part lies in `observation["observation"]`."""
        return dict(self._room.layout.parts)

    @property
    def states(self) -> list[str]:
        """A small game's information states, named as by `solve`; `info["state"]` indexes them."""
        require_small(self._room.game, "A list of states", "learn from the observation")
        return [state.label for state in tree_of(self._room.game).states]


class Opposed(Described):
    """What the environments with a built-in opponent add."""

    @property
    def opponents(self) -> pd.DataFrame:
        """The name, rule and traits of each opponent; `info["opponent"]` is a row's number."""
        players = self._room.lineup.players
        return pd.DataFrame({"name": p.name, "rule": p.rule.name, **p.traits} for p in players)
