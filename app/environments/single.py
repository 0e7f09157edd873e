"""The Gymnasium environment: one learner at one table."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from .described import Opposed
from .options import RENDER_MODES, Options
from .room import Observation, Room, checked_seed, only


class PokerEnv(Opposed, gymnasium.Env[Observation, Any]):
    """A learner against any player. An episode is a hand, and its reward is the learner's profit.

    `opponent` is a player as `match` takes it, or a list of them; by default `ideal`. `roster`
    and `population` (drawn from `population_seed`) add more, as in an experiment, and each hand
    draws one of them all. Other options: `rule`, `stack`, `bluff_calls`, `seat` (0 or 1; by
    default drawn for each hand), `raises` (shares of the pot) and `render_mode`. If any opponent
    has a mood or a memory, each stays for a `session` of hands.

    A masked action is played as the nearest legal one. A hand that is over before the learner's
    turn still takes one step, which gives its reward.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, game: str = "holdem", opponent: Any = None, **options: Any) -> None:
        self._room = Room(Options.checked({"game": game, "opponent": opponent, **options}), 1)
        self.render_mode = self._room.render_mode
        self.observation_space, self.action_space = self._room.spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal the next hand, or the first of a new seed."""
        seed = checked_seed(seed)
        super().reset(seed=seed)
        observation = only(self._room.deal(seed, self.np_random))
        self._follow()
        return observation, only(self._room.infos())

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play an action, and the opponent's until it is the learner's turn or the hand ends."""
        room = self._room
        if room.sittings["ended"][0]:
            raise ResetNeeded("The hand has ended. Call reset() for the next.")
        observation = only(room.play(action))
        self._follow()
        reward, ended = room.sittings["reward"].item(), room.sittings["ended"].item()
        return observation, reward, ended, False, only(room.infos())

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the current mask, under the name by which maskable learners ask for it."""
        return np.asarray(self._room.look()["action_mask"][0], bool)
