"""From results to rankings, effects, fits, tables and figures."""

from typing import TYPE_CHECKING

import lazy_loader

from .comparison import compare
from .metagame.invasion import invade
from .metagame.pairwise import payoffs
from .ranking import rank
from .sessions import profit_by_hand
from .tables import export
from .trait_effects import effects

__all__ = [
    "compare",
    "effects",
    "export",
    "figures",
    "fit",
    "invade",
    "optimise",
    "payoffs",
    "profit_by_hand",
    "rank",
    "replicate",
    "write_report",
]

if TYPE_CHECKING:
    from . import figures
    from .fitting.estimates import fit
    from .metagame.optimisation import optimise
    from .replication import replicate
    from .report import write_report
else:  # These bring in Matplotlib or SciPy's optimisers, which would slow every command's start.
    _LATER = {
        "fitting.estimates": ["fit"],
        "metagame.optimisation": ["optimise"],
        "replication": ["replicate"],
        "report": ["write_report"],
    }
    __getattr__, _, _ = lazy_loader.attach(__name__, ["figures"], _LATER)

    def __dir__() -> list[str]:
        return __all__
