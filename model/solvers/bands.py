"""Hold'em with its cards reduced to bands, which move from street to street as a Markov chain.

The two players' bands are taken as independent, and the higher band on the river wins.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, kernel, new_record
from ...agents.strategy import CLASSES, HEADER, band_of, grade_of, grades_on
from ..engine.deals import appraise, new_deal, shuffle, tables_for
from ..games.betting import MAX_STREETS
from ..games.holdem import NO_LIMIT

DEALS = 400_000  # Each gives two hands.
_KEYS = (13, 0)  # No run's seed decides these deals.
#: Of potential within a grade of strength. The top class is that of real draws.
QUANTILES = (0.6, 0.88)

Array = NDArray[np.float32]


class Chances(NamedTuple):
    """What the cards do in a banded game. Both seats are alike."""

    start: Array  # [band]
    onward: Array  # [street, band, band on the next street]
    backward: Array  # the same, with the bands the other way round
    #: `[street, opponent's band, band]`: what one wins for each chip at stake in a showdown.
    showdown: Array
    #: Likewise, the weight of two bands meeting. It is empty where all weights are 1.
    together: Array


class Bands(NamedTuple):
    header: Record  # with `bands` and `cuts` filled in
    chances: Chances
    strength: NDArray[np.float64]  # [street, band], of a typical hand
    potential: NDArray[np.float64]


@functools.cache
def holdem_bands(count: int) -> Bands:
    """Return `count` bands a street, with the chances of moving between them in sampled deals."""
    strength, potential = np.zeros((2, MAX_STREETS, 2 * DEALS))
    _sample(NO_LIMIT.record, tables_for(NO_LIMIT), strength, potential)
    header, bands = new_record(HEADER), np.zeros(strength.shape, np.int64)
    header["bands"] = count
    _sort(header, strength, potential, bands)
    for street in (1, 2):
        grades = bands[street] // CLASSES
        for grade in np.unique(grades):
            header["cuts"][street, grade] = np.quantile(
                potential[street, grades == grade], QUANTILES
            )
    _sort(header, strength, potential, bands)

    sizes = np.array([np.bincount(some, minlength=count) for some in bands])
    # A band that no hand is in, but that a biased player may think it is in, is like its neighbour.
    like = [_nearest(np.flatnonzero(some), count) for some in sizes]

    def means(values: NDArray[Any]) -> NDArray[np.float64]:
        sums = (np.bincount(b, v, count) for b, v in zip(bands, values, strict=True))
        return np.array([s[k] / n[k] for s, n, k in zip(sums, sizes, like, strict=True)])

    onward = np.zeros((MAX_STREETS, count, count))
    for street in range(MAX_STREETS - 1):
        moves = np.bincount(bands[street] * count + bands[street + 1], minlength=count**2)
        onward[street] = (
            moves.reshape(count, count)[like[street]] / sizes[street, like[street], None]
        )
    showdown = np.zeros_like(onward)
    showdown[-1] = np.sign(np.arange(count) - np.arange(count)[:, None])
    for street in reversed(range(MAX_STREETS - 1)):  # Unlike BLAS, einsum sums alike everywhere.
        halfway = np.einsum("ab,bc", onward[street], showdown[street + 1])
        showdown[street] = np.einsum("ac,dc", halfway, onward[street])
    parts = sizes[0] / sizes[0].sum(), onward, onward.transpose(0, 2, 1), showdown, showdown[:0]
    chances = Chances(*(np.ascontiguousarray(part, np.float32) for part in parts))
    return Bands(header, chances, means(strength), means(potential))


def _nearest(filled: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    return np.asarray(filled[np.abs(np.arange(count)[:, None] - filled).argmin(axis=1)])


@kernel
def _sample(game: Record, tables: Record, strength: NDArray[Any], potential: NDArray[Any]) -> None:
    deal = new_deal()
    for hand in range(strength.shape[1]):
        if hand % 2 == 0:
            shuffle(game, deal, _KEYS, 0, hand // 2)
        for street in range(MAX_STREETS):
            appraise(game, tables, deal, street, hand % 2)
            strength[street, hand] = deal.strength[street, hand % 2]
            potential[street, hand] = deal.potential[street, hand % 2]


@kernel
def _sort(
    header: Record, strength: NDArray[Any], potential: NDArray[Any], bands: NDArray[Any]
) -> None:
    for street in range(MAX_STREETS):
        for hand in range(strength.shape[1]):
            grade = grade_of(strength[street, hand], grades_on(header.bands, street))
            bands[street, hand] = band_of(header, street, grade, potential[street, hand])
