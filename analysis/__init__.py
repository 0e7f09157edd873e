"""From results to rankings, effects, fits, tables and figures."""

from .comparison import compare
from .pairwise import payoffs
from .ranking import rank
from .tables import export
from .trait_effects import effects

__all__ = ["compare", "effects", "export", "payoffs", "rank"]
