"""From results to rankings, effects, fits, tables and figures."""

import importlib
from typing import TYPE_CHECKING

from .comparison import compare
from .metagame.pairwise import payoffs
from .ranking import rank
from .tables import export
from .trait_effects import effects

__all__ = [
    "compare",
    "effects",
    "export",
    "figures",
    "fit",
    "payoffs",
    "rank",
    "replicate",
    "write_report",
]

# These bring in Matplotlib or SciPy's optimisers, which would slow the start of every command.
_LATER = {"fit": ".fitting.estimates", "replicate": ".replication", "write_report": ".report"}

if TYPE_CHECKING:
    from . import figures
    from .fitting.estimates import fit
    from .replication import replicate
    from .report import write_report
else:

    def __getattr__(name: str) -> object:
        if name == "figures":
            return importlib.import_module(".figures", __name__)
        if name not in _LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_LATER[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
