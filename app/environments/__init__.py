"""Environments for learning agents. Importing this registers `blufflab/Poker-v0` in Gymnasium."""

from ...agents.errors import require

for _library in ("gymnasium", "pettingzoo"):
    require(_library, "rl", "A learning environment")

import gymnasium  # noqa: E402

from .single import PokerEnv  # noqa: E402
from .turns import PokerAECEnv  # noqa: E402
from .vector import PokerVectorEnv  # noqa: E402

__all__ = ["PokerAECEnv", "PokerEnv", "PokerVectorEnv"]

gymnasium.register(
    "blufflab/Poker-v0",
    entry_point=f"{__name__}:PokerEnv",
    vector_entry_point=f"{__name__}:PokerVectorEnv",
)
