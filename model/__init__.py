"""Cards, games, the match engine, exact solutions, and the Mesa model."""

from .exact.solve import pure_payoffs, solve
from .explain import explain
from .match import match
from .model import PokerModel

__all__ = ["PokerModel", "explain", "match", "pure_payoffs", "solve"]
