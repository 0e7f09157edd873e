"""Front doors: the command line, the browser page, learning environments and oTree projects."""

from typing import TYPE_CHECKING

import lazy_loader

__all__ = ["PokerAECEnv", "PokerEnv", "PokerVectorEnv", "write_otree"]

if TYPE_CHECKING:
    from .environments import PokerAECEnv, PokerEnv, PokerVectorEnv
    from .otree.writing import write_otree
else:  # Each is imported on first use, so that `blufflab --help` starts at once.
    __getattr__, __dir__, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "environments": ["PokerAECEnv", "PokerEnv", "PokerVectorEnv"],
            "otree.writing": ["write_otree"],
        },
    )
