"""Random numbers that are a function of where they are used, not of what was drawn before.

So results cannot depend on workers or on order, and any hand can be dealt again by itself.
"""

from enum import IntEnum

import numpy as np

from ...agents.jit import inlined


class Stream(IntEnum):
    """The separate uses of one root seed."""

    TRAITS = 0
    PAIRING = 1
    CARDS = 2
    DECISIONS = 3
    NETWORK = 4
    EVOLUTION = 5
    SAMPLING = 6
    BOOTSTRAP = 7
    MODEL = 8  # Mesa's `rng` and `random`, for users' own code
    EXPLOITER = 9
    PLACES = 10  # of types, on a network
    SEARCH = 11


def generator(seed: int, stream: Stream, *place: int) -> np.random.Generator:
    """Return the generator for one stream at one place, such as a replicate and a round."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *place)))


def hand_keys(seed: int, replicate: int) -> tuple[int, int]:
    """Return the keys from which a run's cards and its decisions derive."""
    cards, decisions = (
        int(generator(seed, stream, replicate).integers(2**63))
        for stream in (Stream.CARDS, Stream.DECISIONS)
    )
    return cards, decisions


@inlined
def derive(key: int, index: int) -> int:
    """Return 64 random bits: output `index` of SplitMix64 (Steele, Lea and Flood) from `key`."""
    z = np.uint64(key) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ z >> np.uint64(31))  # type: ignore[return-value]


@inlined
def decision_draws(key: int, street: int, index: int) -> tuple[float, float]:
    """Return the numbers in (0, 1) behind a bluff and an action, whoever sits there."""
    bits = derive(key, 4 * index + street)
    return ((bits & 0xFFFFFFFF) + 0.5) / 2**32, ((bits >> 32 & 0xFFFFFFFF) + 0.5) / 2**32
