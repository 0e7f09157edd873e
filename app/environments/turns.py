"""The PettingZoo environment: two learners who take turns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from ...agents.errors import unknown
from ...model.settings.play import OF_MATCHES, PlaySettings
from .base_env import (
    DEFAULT_RAISES,
    RENDER_MODES,
    BaseEnv,
    Observation,
    Options,
    checked_seed,
    only,
)
from .described import Described

AGENTS = ("player_0", "player_1")


class PokerAECEnv(Described, AECEnv):  # type: ignore[misc]
    """One hand between `player_0`, the button or first player, and `player_1`.

    Actions, observations and rewards are those of `PokerEnv`.

    Parameters
    ----------
    game, raises, render_mode
        As in `PokerEnv`.
    **keys
        Keys of play that shape the game, such as `stack`.
    """

    metadata = {  # noqa: RUF012
        "name": "blufflab_poker_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        game: str = "holdem",
        *,
        raises: Sequence[float] | int = DEFAULT_RAISES,
        render_mode: str | None = None,
        **keys: Any,
    ) -> None:
        super().__init__()
        options = {"game": game, "raises": raises, "render_mode": render_mode, **keys}
        # Nobody but the two learners plays.
        PlaySettings.without([*OF_MATCHES, "rule"], game=game, **keys)
        self._base = BaseEnv(Options.of(options), 1, opposed=False)
        self.render_mode, self.np_random = render_mode, np.random.default_rng()
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in AGENTS:
            self.observation_spaces[agent], self.action_spaces[agent] = self._base.spaces()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the next hand, or the first of a new seed."""
        if (seed := checked_seed(seed)) is not None:
            self.np_random = np.random.default_rng(seed)
        self._base.deal(seed, self.np_random)
        self.agents = list(AGENTS)
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._illegal = dict.fromkeys(AGENTS, False)
        self._pass_turn()

    def observe(self, agent: str) -> Observation:
        """Return what an agent sees. While it is the other's turn, its mask is empty."""
        self._look_as(agent)
        return only(self._base.look())

    def step(self, action: Any) -> None:
        """Play an action for `agent_selection`, or `None` once the hand has ended."""
        if not self.agents:
            raise ResetNeeded("No hand is being played. Call reset() first.")
        agent, sittings = self.agent_selection, self._base.sittings
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._look_as(agent)
        self._base.play(action)
        self._illegal[agent] = sittings["illegal"].item()
        if sittings["ended"][0]:
            won = sittings["reward"].item()
            self.rewards = {name: won if name == agent else 0.0 - won for name in AGENTS}
            self.terminations = dict.fromkeys(AGENTS, True)
            self._accumulate_rewards()
        self._pass_turn()

    def render(self) -> Any:
        """Describe what `agent_selection` sees, as `PokerEnv` does."""
        self._base.require_ready()
        self._look_as(self.agent_selection)
        return super().render()

    def close(self) -> None:
        """Do nothing, since nothing is held open."""

    def _look_as(self, agent: str) -> None:
        if agent not in AGENTS:
            raise unknown("agent", agent, AGENTS)
        self._base.sittings["seat"] = AGENTS.index(agent)

    def _pass_turn(self) -> None:
        base = self._base
        self.agent_selection = AGENTS[base.sittings["hand"]["state"]["seat"][0]]
        self.infos = {agent: {"illegal": self._illegal[agent]} for agent in AGENTS}
        if base.game.is_small:
            for agent in AGENTS:
                self.observe(agent)
                self.infos[agent] |= only(base.infos())
        self._follow()
