from .agent import PokerAgent
from .errors import InputError
from .rules.custom import with_memory, with_traits
from .traits import Trait
from .view import CALL, FOLD, offer

__all__ = [
    "CALL",
    "FOLD",
    "InputError",
    "PokerAgent",
    "Trait",
    "offer",
    "with_memory",
    "with_traits",
]
