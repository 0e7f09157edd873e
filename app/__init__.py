"""Front doors: the command line, the browser page and the learning environments."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["PokerAECEnv", "PokerEnv", "PokerVectorEnv"]

if TYPE_CHECKING:
    from .environments import PokerAECEnv, PokerEnv, PokerVectorEnv
else:

    def __getattr__(name: str) -> type:
        """Load the environments on first use, so that `blufflab --help` starts without them."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(".environments", __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
