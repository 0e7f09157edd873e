from .experiment import Experiment
from .histories.reading import read_hands
from .histories.saving import save_hands
from .results import Results, load
from .running.execution import RunError, run

__all__ = ["Experiment", "Results", "RunError", "load", "read_hands", "run", "save_hands"]
