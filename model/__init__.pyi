from .model import PokerModel
from .queries.explain import explain
from .queries.match import match
from .queries.solve import pure_payoffs, solve, to_efg

__all__ = ["PokerModel", "explain", "match", "pure_payoffs", "solve", "to_efg"]
