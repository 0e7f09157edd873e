"""Cards, games, the match engine, exact solutions, and the Mesa model."""

from typing import TYPE_CHECKING

import lazy_loader

__all__ = ["PokerModel", "explain", "match", "pure_payoffs", "solve"]

if TYPE_CHECKING:
    from .model import PokerModel
    from .queries.explain import explain
    from .queries.match import match
    from .queries.solve import pure_payoffs, solve
else:  # Each is imported on first use, so that `blufflab --help` starts at once.
    __getattr__, __dir__, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "model": ["PokerModel"],
            "queries.explain": ["explain"],
            "queries.match": ["match"],
            "queries.solve": ["pure_payoffs", "solve"],
        },
    )
