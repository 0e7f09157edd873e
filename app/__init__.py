"""Front doors: the command line, the browser page and the learning environments."""

from typing import TYPE_CHECKING

import lazy_loader

__all__ = ["PokerAECEnv", "PokerEnv", "PokerVectorEnv"]

if TYPE_CHECKING:
    from .environments import PokerAECEnv, PokerEnv, PokerVectorEnv
else:  # Each is imported on first use, so that `blufflab --help` starts at once.
    __getattr__, __dir__, _ = lazy_loader.attach(
        __name__, submod_attrs={"environments": ["PokerAECEnv", "PokerEnv", "PokerVectorEnv"]}
    )
