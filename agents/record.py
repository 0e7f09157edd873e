"""A player as compiled code sees it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .jit import Record
from .traits import TRAITS

MAX_TRAITS = 16

PLAYER = np.dtype(
    [
        *((trait, "f8") for trait in TRAITS),
        ("extra", "f8", MAX_TRAITS - len(TRAITS)),  # the rule's own traits, in its order
        ("bluff_chance", "f8"),  # its `bluff`, unless its rule bluffs in a way of its own
        ("bluff_calls", "i8"),  # whether it also bluffs when it faces a bet
        ("data", "i8"),  # where the array that the player carries is, or 0
        ("data_length", "i8"),
        ("memory", "i8"),  # address, or 0
        ("rule", "i8"),  # address
        ("sampler", "i8"),  # address, or 0
        ("many_sizes", "i8"),  # whether its rule may offer a raise of every size
    ],
    align=True,
)


def traits_dtype(extra_traits: Iterable[str], with_data: bool = False) -> np.dtype[Any]:
    """Return the start of a `PLAYER`, with the names by which one rule reads it."""
    traits = dict.fromkeys([*TRAITS, *extra_traits])
    fields = {trait: (np.dtype("f8"), 8 * index) for index, trait in enumerate(traits)}
    if with_data:
        places: Any = PLAYER.fields
        fields |= {name: places[name][:2] for name in ("data", "data_length")}
    return np.dtype(fields, align=True)  # type: ignore[call-overload, no-any-return]


def read_as(record: Record, dtype: np.dtype[Any]) -> Record:
    """Return a copy of the start of a record, such as a `PLAYER`, as a rule gets it."""
    return np.frombuffer(bytearray(record.tobytes()), dtype, 1).view(np.recarray)[0]
