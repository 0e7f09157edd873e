"""A model's state as plain arrays, from which another process can go on exactly.

Every random number follows from the seed and its place in the run, so none is saved.
"""

import io
import math
from typing import Any

import numpy as np

from ...agents.player import Player
from ...model.collection import new_collector
from ...model.model import PokerModel

_AGENT_STATE = ("id", "line", "bankroll", "profit")


def save(model: PokerModel) -> bytes:
    """Return the state of a model, between rounds or within one."""
    arrays: dict[str, Any] = model.dealer.ledger.arrays()
    arrays |= {key: [getattr(agent, key) for agent in model.field] for key in _AGENT_STATE}
    arrays["traits"] = [
        [agent.player.traits.get(trait, math.nan) for trait in model.traits]
        for agent in model.field
    ]
    arrays["counts"] = model.round, model.births, model.dealer.batches_done
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def restore(model: PokerModel, state: bytes) -> None:
    """Bring a new model of the same settings and replicate to a saved state."""
    with np.load(io.BytesIO(state)) as arrays:
        for name, array in model.dealer.ledger.arrays().items():
            array[...] = arrays[name]
        model.round, model.births, model.dealer.batches_done = arrays["counts"].tolist()
        for key in _AGENT_STATE:
            for agent, value in zip(model.field, arrays[key].tolist(), strict=True):
                setattr(agent, key, value)
        for agent, values in zip(model.field, arrays["traits"].tolist(), strict=True):
            founder, saved = (
                model.founders[agent.line],
                dict(zip(model.traits, values, strict=True)),
            )
            traits = {trait: saved[trait] for trait in founder.traits}
            agent.player = Player(founder.name, founder.rule, traits, founder.table)
    model.datacollector = new_collector(model)  # Round 0 is stored already.
