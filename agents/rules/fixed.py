"""Players that ignore their cards."""

from ..jit import Record, kernel
from ..view import CALL, FOLD, offer


@kernel
def caller(view: Record, traits: Record, actions: Record) -> None:
    offer(actions, CALL, 1.0)


@kernel
def raiser(view: Record, traits: Record, actions: Record) -> None:
    offer(actions, view.min_raise, 1.0)  # 0, a call, when raising is closed


@kernel
def folder(view: Record, traits: Record, actions: Record) -> None:
    offer(actions, FOLD if view.to_call > 0 else CALL, 1.0)


@kernel
def random(view: Record, traits: Record, actions: Record) -> None:
    chance = 1 / (1 + int(view.to_call > 0) + int(view.min_raise > 0))
    if view.to_call > 0:
        offer(actions, FOLD, chance)
    offer(actions, CALL, chance)
    if view.min_raise > 0:
        offer(actions, view.min_raise, chance)


@kernel
def tit_for_tat(view: Record, traits: Record, actions: Record) -> None:
    """From the program of Chakraborty, Sarkar and Saha (2025). The big blind is no bet."""
    only_blinds = 2 * view.pot <= 3 * view.unit
    offer(actions, 5 * view.unit if view.to_call > 0 and not only_blinds else CALL, 1.0)
