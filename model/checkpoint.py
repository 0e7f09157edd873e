"""A model's state as bytes, from which another process can go on exactly.

The plain model is saved as arrays, which hold no code. Its random numbers follow from the seed and
their place in the run. A user's model is pickled whole.
"""

import io
import pickle
from typing import Any

import numpy as np

from ..agents.errors import InputError
from ..agents.fingerprint import classes_behind
from .model import PokerModel
from .pickling import packed, unpacked
from .settings.run import Settings


def begin(settings: Settings, replicate: int, workers: int | None = None) -> PokerModel:
    """Return a new model whose records are kept until its observer is drained."""
    model: PokerModel = PokerModel.unstarted(settings, replicate=replicate, workers=workers)
    model.observer.streaming = True
    model._start({})
    model.observer.withdraw_collector()
    return model


def save(model: PokerModel) -> bytes:
    """Return the state of a drained model, between rounds or within one."""
    buffer = io.BytesIO()
    np.savez(buffer, **(_pickled(model) if model.settings.own_model else _arrays(model)))
    return buffer.getvalue()


def restore(settings: Settings, replicate: int, workers: int, state: bytes) -> PokerModel:
    """Return the model that `save` was given."""
    with np.load(io.BytesIO(state)) as arrays:
        if not settings.own_model:
            return _from_arrays(begin(settings, replicate, workers), arrays)
        model: PokerModel = unpacked(_known(settings), arrays["pickle"].tobytes())
    model.workers = workers
    return model


def _known(settings: Settings) -> list[Any]:
    """Return what both ends have. A second copy of a notebook's class would fail `isinstance`."""
    given = [] if isinstance(settings.model, str) else classes_behind(settings.model)
    return [settings, *given]


def _pickled(model: PokerModel) -> dict[str, Any]:
    try:
        _, data = packed(model, _known(model.settings))
    except (pickle.PicklingError, TypeError, RecursionError) as error:
        raise InputError(
            f"The state of {type(model).__name__} cannot be saved, which resuming needs: {error}. "
            "Keep only what can be pickled in its attributes and its agents'."
        ) from error
    return {"pickle": np.frombuffer(data, np.uint8)}


def _arrays(model: PokerModel) -> dict[str, Any]:
    batches = model.dealer.batches_done if model.within_round else 0
    return {
        **model.dealer.ledger.arrays(),
        "sessions": model.dealer.ledger.sessions,
        "agents": model.lineage.table.rows,
        "counts": (model.round, model.lineage.births, batches),
    }


def _from_arrays(model: PokerModel, arrays: Any) -> PokerModel:
    lineage = model.lineage
    lineage.settle()
    model.round, lineage.births, batches = arrays["counts"].tolist()
    lineage.next_id += lineage.births
    lineage.table.rows[:] = arrays["agents"]
    if model.dealer.design.sessions:
        model.dealer.ledger.sessions = arrays["sessions"]
    if batches:
        model.play()  # This pairs the round, and plays nothing.
    model.dealer.batches_done = batches
    for name, new in model.dealer.ledger.arrays().items():
        # Saving forgets alignment.
        setattr(model.dealer.ledger, name, arrays[name].view(new.dtype))
    model.observer.drain()  # Round 0 is stored already.
    return model
