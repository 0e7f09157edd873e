"""Experiments: their files, running them, and their stored results."""

from .execution import RunError, run
from .experiment import Experiment
from .results import Results, load

__all__ = ["Experiment", "Results", "RunError", "load", "run"]
