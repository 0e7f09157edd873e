from . import figures
from .comparison import compare
from .fitting.estimates import fit
from .metagame.invasion import invade
from .metagame.optimisation import optimise
from .metagame.pairwise import payoffs
from .power_analysis import power
from .ranking import rank
from .replication import replicate
from .report import write_report
from .session_course import profit_by_hand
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
    "power",
    "profit_by_hand",
    "rank",
    "replicate",
    "write_report",
]
