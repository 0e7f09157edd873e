"""The Gymnasium environment: one learner at one table."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from .base_env import RENDER_MODES, BaseEnv, Observation, Options, checked_seed, only
from .described import Opposed


class PokerEnv(Opposed, gymnasium.Env[Observation, Any]):
    """A learner against any player. An episode is a hand, and its reward is the learner's profit.

    A masked action is played as the nearest legal one. A hand that is over before the learner's
    turn still takes one step, which gives its reward.

    Parameters
    ----------
    game
        The game's name.
    opponent
        A player as `match` takes it, or a list of them; by default `ideal`. Each hand draws one. If
        any has a mood or a memory, each stays for a `session` of hands.
    **options
        `roster` and `population` (drawn from `population_seed`) add opponents, as in an experiment.
        There are also `seat` (0 or 1; by default drawn for each hand), `raises` (shares of the
        pot, or in a small game their number), `render_mode`, and keys of play such as `stack`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, game: str = "holdem", opponent: Any = None, **options: Any) -> None:
        self._base = BaseEnv(Options.of({"game": game, "opponent": opponent, **options}), 1)
        self.render_mode = self._base.render_mode
        self.observation_space, self.action_space = self._base.spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal the next hand, or the first of a new seed."""
        seed = checked_seed(seed)
        super().reset(seed=seed)
        observation = only(self._base.deal(seed, self.np_random))
        self._follow()
        return observation, only(self._base.infos())

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play an action, and the opponent's until it is the learner's turn or the hand ends."""
        base = self._base
        if base.sittings["ended"][0]:
            raise ResetNeeded("The hand has ended. Call reset() for the next.")
        observation = only(base.play(action))
        self._follow()
        reward, ended = base.sittings["reward"].item(), base.sittings["ended"].item()
        return observation, reward, ended, False, only(base.infos())

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the current mask, under the name by which maskable learners ask for it."""
        return np.asarray(self._base.look()["action_mask"][0], bool)
