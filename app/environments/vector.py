"""The vectorised Gymnasium environment: one learner at many tables."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ...agents.errors import InputError
from .base_env import BaseEnv, Observation, Options, TableCount, checked_seed
from .described import Opposed
from .single import PokerEnv

Array = NDArray[Any]


class PokerVectorEnv(Opposed, VectorEnv[Observation, Any, Array]):
    """Many tables of `PokerEnv`, all stepped in one compiled call.

    On the step after its hand ends, a table ignores its action and deals the next hand.

    Parameters
    ----------
    game, opponent, **options
        As in `PokerEnv`.
    num_envs
        The number of tables.
    """

    metadata = PokerEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, game: str = "holdem", opponent: Any = None, *, num_envs: int = 1024, **options: Any
    ) -> None:
        self.num_envs = size = TableCount.checked({"num_envs": num_envs}).num_envs
        self._base = BaseEnv(Options.of({"game": game, "opponent": opponent, **options}), size)
        self.metadata = dict(self.metadata)  # Gymnasium's wrappers write to it.
        self.render_mode = self._base.render_mode
        self.single_observation_space, self.single_action_space = self._base.spaces()
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = batch_space(self.single_action_space, size)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new hand at every table, or at those of `options["reset_mask"]`.

        One seed serves all tables. No two tables, and no two seeds, share a run of deals.
        """
        seed = checked_seed(seed)
        where = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if where.dtype != bool or where.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one a table.")
        if seed is not None and not where.all():
            raise InputError("A seed starts every table afresh. Give a seed or a reset_mask.")
        super().reset(seed=seed)
        observations = self._base.deal(seed, self.np_random, where)
        self._follow()
        return observations, self._infos()

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """Play one action at each table, and the opponents' answers."""
        self._base.draw_from(self.np_random)
        observations = self._base.play(actions, (self.num_envs,))
        self._follow()
        rewards, ended = (self._base.sittings[key].copy() for key in ("reward", "ended"))
        return observations, rewards, ended, np.zeros(self.num_envs, bool), self._infos()

    def render(self) -> Any:
        """Describe each table in a line, as `PokerEnv` does."""
        return self._lines()

    def _infos(self) -> dict[str, Any]:
        infos = self._base.infos()
        # Gymnasium's convention: `_key` marks the tables that have `key`.
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
