"""What an environment tells its user about the game, the hands and the opponents."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.jit import Record
from ...model.cards.deck import format_cards
from ...model.games import require_small
from ...model.games.betting import PLAYING
from ...model.solvers.tree import tree_of
from .base_env import BaseEnv


class Described:
    """What every environment tells about its game."""

    _base: BaseEnv
    render_mode: str | None

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action, by its number."""
        return self._base.action_names

    @property
    def observation_parts(self) -> dict[str, slice]:
        """Where each named part lies in `observation["observation"]`."""
        return dict(self._base.layout.parts)

    @property
    def states(self) -> list[str]:
        """A small game's information states, named as by `solve`; `info["state"]` indexes them."""
        require_small(self._base.game, "A list of states", "learn from the observation")
        return [state.label for state in tree_of(self._base.game).states]

    def render(self) -> Any:
        """Describe what the learner sees, in a line: returned for "ansi", printed for "human"."""
        lines = self._lines()
        return lines[0] if lines else None

    def _lines(self) -> tuple[str, ...] | None:
        if self.render_mode is None:
            return None
        lines = tuple(map(self._line, self._base.sittings, self._base.look()["observation"]))
        if self.render_mode == "human":
            print(*lines, sep="\n")
            return None
        return lines

    def _follow(self) -> None:
        """Render after a reset or a step, as both libraries expect in the human mode."""
        if self.render_mode == "human":
            self.render()

    def _line(self, sitting: Record, row: NDArray[np.float32]) -> str:
        game, layout, seat = self._base.game, self._base.layout, sitting["seat"]
        words = [f"seat {seat}"]
        for part in ("hole", "board"):
            cards = np.flatnonzero(row[layout.parts[part]]) % layout.record["cards"]
            if len(cards):
                named = game.rank_names[cards[0]] if game.is_small else format_cards(cards)
                words.append(f"{part} {named}")
        state = sitting["hand"]["state"]
        put = state["put"] / game.big_blind
        words.append(f"put in {put[seat]:g} against {put[1 - seat]:g} {game.profit_unit}")
        return ", ".join(words if state["status"] == PLAYING else [*words, "over"])


class Opposed(Described):
    """What the environments with a built-in opponent add."""

    @property
    def opponents(self) -> pd.DataFrame:
        """The name, rule and traits of each opponent; `info["opponent"]` is a row's number."""
        players = self._base.lineup.players
        return pd.DataFrame({"name": p.name, "rule": p.rule.name, **p.traits} for p in players)
