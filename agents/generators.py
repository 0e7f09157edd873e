"""Lending the global generators of `random` and `np.random` to a user's code.

They are seeded for the loan, and afterwards are as they were. A process has only one of each, so
threads take turns.
"""

import contextlib
import random
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

_TURN = threading.RLock()
#: For each loan, innermost last: its thread and borrower, and the two states from before it.
_LOANS: list[tuple[Any, Any, Any]] = []


@contextlib.contextmanager
def lent(source: np.random.Generator, borrower: Any = None) -> Iterator[None]:
    """Seed the global generators from `source`, for the code inside."""
    _lend(source, borrower)
    try:
        yield
    finally:
        _take_back()


@contextlib.contextmanager
def returned(source: np.random.Generator, borrower: Any) -> Iterator[None]:
    """Interrupt a borrower's loan for long work of ours, and then seed it anew from `source`."""
    borrowed = [loan[0] for loan in _LOANS[-1:]] == [(threading.get_ident(), borrower)]
    if borrowed:
        _take_back()
    try:
        yield
    finally:
        if borrowed:
            _lend(source, borrower)


def _lend(source: np.random.Generator, borrower: Any) -> None:
    for_python, for_numpy = source.integers(2**32, size=(2, 4), dtype=np.uint32)
    _TURN.acquire()
    states = random.getstate(), np.random.get_state(legacy=False)
    _LOANS.append(((threading.get_ident(), borrower), *states))
    random.seed(for_python.tobytes())
    np.random.seed(for_numpy)


def _take_back() -> None:
    _, for_python, for_numpy = _LOANS.pop()
    random.setstate(for_python)
    np.random.set_state(for_numpy)
    _TURN.release()
