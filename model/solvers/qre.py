"""The logit agent quantal response equilibrium (McKelvey and Palfrey, 1998).

It is the policy that is its own response. There may be several, so the branch that starts from even
chances at precision 0 is followed, by pseudo-arclength continuation (Turocy, 2010), to where it
first reaches the precision that is wanted.

A point on it holds ln(1 - ln p) for each chance p, and then ln(1 + precision). On that scale the
actions that are all but never taken do not swamp the others, which would make each turn a hairpin.
"""

import functools
import math
import threading
from typing import Any, NamedTuple

import numpy as np

from ...agents.jit import Record, inlined, kernel
from ...agents.prospects import Numbers
from ..games.game import Game
from .response import TASTES, Outlook, even_policy, normalise, outlook_of, respond

MAX_STEPS = 2_048
FIRST_STEP = 0.5
#: Loss aversion puts corners in the branch. A step that fails at this length is taken to meet one.
CORNER = 5e-5
#: How far a log chance may be from its response, along the branch and at its end.
ROUGH, EXACT = 1e-6, 1e-11
MAX_ITERATIONS, FRESH_JACOBIANS = 30, 5
#: A step is too long if the branch bends away by more than this share of it, or if an iteration of
#: Newton's leaves more than twice this share of the error. Either could mean another branch.
#: If the branch is lost all the same, it is followed again with the next share.
BENDS = (0.2, 0.07, 0.015)
#: Above a precision of 10, other branches can pass close by, so a step raises it by about a tenth.
CROWDED, MOST_GROWTH = math.log1p(10), 0.1
MAX_DIRECTIONS = 600
NUDGE = 1e-7  # of a finite difference


class Workspace(NamedTuple):
    """For Newton's method. The Jacobian maps `steps[k]` to the orthonormal `images[k]`."""

    bend: float
    steps: Numbers
    images: Numbers
    start: Numbers  # where the Jacobian is taken
    at_start: Numbers  # the gap there
    gap: Numbers
    nudged: Numbers
    believed: Numbers


class Branch:
    """The part that has been followed so far. Its steps do not depend on what was asked of it."""

    def __init__(self, game: Game, tastes: tuple[float, ...], bend: float) -> None:
        self._bend = bend
        self._outlook, self._tastes = outlook_of(game), np.array([tastes], TASTES)[0]
        size = len(self._outlook.legal) + 1
        self._points = np.zeros((32, size))
        self._points[0, :-1] = np.where(self._outlook.legal, np.log1p(-even_policy(game)), 0)
        self._count, self._length, self._lock = 1, FIRST_STEP, threading.Lock()

    @property
    def exhausted(self) -> bool:
        return self._count >= MAX_STEPS

    def policy_at(self, precision: float) -> Numbers | None:
        """Return the log policy by cell, or None if the branch cannot be followed so far."""
        size, precision = self._points.shape[1], math.log1p(precision)
        steps, images = np.empty((2, min(size, MAX_DIRECTIONS), size))
        work = Workspace(self._bend, steps, images, *np.zeros((5, size)))
        context = self._outlook, self._tastes, work
        with self._lock:
            while self._count < 2 or self._points[self._count - 1, -1] < precision:
                if self._length == 0 or self.exhausted:
                    break
                if self._count == len(self._points):
                    self._points = np.vstack([self._points, np.zeros_like(self._points)])
                self._count, self._length = _extend(
                    *context,
                    self._points,
                    self._count,
                    self._length,
                    precision,
                    *np.zeros((2, size)),
                )
            reached = np.flatnonzero(self._points[1 : self._count, -1] >= precision)
            if not len(reached):
                return None
            ends, found = self._points[reached[0] : reached[0] + 2].copy(), np.zeros((2, size))
            if not _land(*context, ends, precision, found[0], found[1]):
                return None
        return np.where(self._outlook.legal, -np.expm1(found[0, :-1]), -np.inf)


# A fit, or a figure, asks one branch for many precisions.
_branch = functools.lru_cache(maxsize=8)(Branch)


def qre(game: Game, tastes: tuple[float, ...], precision: float) -> Numbers | None:
    """Return the log policy by cell, or None if it is not found. `tastes` are a `TASTES`."""
    for bend in BENDS:
        policy = (branch := _branch(game, tastes, bend)).policy_at(precision)
        if policy is not None or branch.exhausted:
            break
    return policy


@kernel
def _extend(
    outlook: Outlook,
    tastes: Record,
    work: Workspace,
    points: Numbers,
    count: int,
    length: float,
    precision: float,
    direction: Numbers,
    tangent: Numbers,
) -> tuple[int, float]:
    """Add points until one has that precision.

    Return their count and the next step's length, which is 0 if the branch is lost.
    """
    while count < len(points):
        last, new, failures = points[count - 1], points[count], 0
        if count > 1:
            _between(points[count - 2], last, direction)
        else:
            direction[-1] = 1
        if last[-1] > CROWDED:
            length = min(length, MOST_GROWTH / abs(direction[-1]))
        while True:
            if failures == int(count > 1):  # There is no secant, or it has misled.
                _tangent(outlook, tastes, work, last, direction, tangent)
                _copy(direction, tangent)
            _step(new, last, direction, length)
            strain = _settle(outlook, tastes, work, new, direction, ROUGH, work.bend * length)
            if strain < 1 or length < CORNER:
                break
            length, failures = length / 2, failures + 1
        if not strain < 1:  # Beyond a corner the branch has another tangent, which may point back.
            _step(new, last, direction, 2 * length)
            _tangent(outlook, tastes, work, new, direction, tangent)
            for length in (20 * CORNER, -20 * CORNER):
                _step(new, last, tangent, length)
                strain = _settle(outlook, tastes, work, new, tangent, ROUGH, 5 * CORNER)
                if strain < 1:
                    break
        if not (strain < 1 and new[-1] > 0):  # Only the branch's start is at precision 0.
            return count, 0.0
        count, length = count + 1, abs(length) * min(0.7 / math.sqrt(strain + 1e-9), 2.5)
        if new[-1] >= precision:
            break
    return count, length


@kernel
def _land(
    outlook: Outlook,
    tastes: Record,
    work: Workspace,
    ends: Numbers,
    precision: float,
    point: Numbers,
    direction: Numbers,
) -> bool:
    """Find the point with that precision between two others, halving the stretch if need be."""
    for _ in range(MAX_ITERATIONS):
        span = _between(ends[0], ends[1], direction)
        _step(point, ends[0], direction, (precision - ends[0, -1]) / direction[-1])
        _scale(direction, 0.0)
        direction[-1] = 1
        reach = work.bend * span + ROUGH
        if _settle(outlook, tastes, work, point, direction, ROUGH, reach) < 1:
            exact = EXACT * (1 + _norm(point))
            for _ in range(FRESH_JACOBIANS):
                if _settle(outlook, tastes, work, point, direction, exact, math.inf) < 1:
                    return True
        _between(ends[0], ends[1], direction)
        _step(point, ends[0], direction, span / 2)
        if not _settle(outlook, tastes, work, point, direction, ROUGH, reach) < 1:
            break
        _copy(ends[int(point[-1] >= precision)], point)
    return False


@kernel
def _settle(
    outlook: Outlook,
    tastes: Record,
    work: Workspace,
    point: Numbers,
    direction: Numbers,
    tolerance: float,
    reach: float,
) -> float:
    """Move a point onto the branch, at right angles to `direction`, by Newton's chord method.

    Return how near that came to failing, where 1 or more, or NaN, is a failure.
    """
    gap, known, strain, before = work.gap, 0, 0.0, math.inf
    _copy(work.start, point)
    _gap(outlook, tastes, work, point, work.at_start)
    _copy(gap, work.at_start)
    for _ in range(MAX_ITERATIONS):
        error = _norm(gap)
        if error < tolerance:
            return strain
        strain = max(error / before / (2 * work.bend), strain)
        if not strain < 1 or math.isnan(error):
            break
        known = _solve(outlook, tastes, work, direction, known, error * work.bend / 7, point)
        before = error
        strain = max(_between(work.start, point, work.nudged) / reach, strain)
        _gap(outlook, tastes, work, point, gap)
    return math.inf


@kernel
def _tangent(
    outlook: Outlook,
    tastes: Record,
    work: Workspace,
    point: Numbers,
    ahead: Numbers,
    tangent: Numbers,
) -> None:
    """Fill in the unit vector along which the gap does not change, on the side of `ahead`."""
    _copy(work.start, point)
    _gap(outlook, tastes, work, point, work.at_start)
    _step(work.nudged, point, ahead, NUDGE)
    _gap(outlook, tastes, work, work.nudged, work.gap)
    _add(work.gap, work.at_start, -1.0)
    _scale(work.gap, 1 / NUDGE)
    _copy(tangent, ahead)
    _solve(outlook, tastes, work, ahead, 0, 1e-4, tangent)
    _scale(tangent, 1 / _norm(tangent))


@kernel
def _solve(
    outlook: Outlook,
    tastes: Record,
    work: Workspace,
    across: Numbers,
    known: int,
    tolerance: float,
    point: Numbers,
) -> int:
    """Move a point so that the Jacobian would close `work.gap`, at right angles to `across`.

    The method is generalised conjugate residuals, which needs no matrix. It starts from the
    directions that are `known`, and returns how many are known after it.
    """
    for k in range(len(work.steps)):
        if k == known:
            if not _norm(work.gap) > tolerance:
                break
            _new_direction(outlook, tastes, work, across, k)
            known += 1
        share = _dot(work.images[k], work.gap)
        _add(point, work.steps[k], -share)
        _add(work.gap, work.images[k], -share)
    return known


@inlined
def _new_direction(
    outlook: Outlook, tastes: Record, work: Workspace, across: Numbers, k: int
) -> None:
    step, image = work.steps[k], work.images[k]
    _copy(step, work.gap)
    _scale(step, 1 / _norm(step))
    _step(work.nudged, work.start, step, NUDGE)
    _gap(outlook, tastes, work, work.nudged, image)
    _add(image, work.at_start, -1.0)
    _scale(image, 1 / NUDGE)
    image[-1] = _dot(across, step)
    for earlier in range(k):
        share = _dot(work.images[earlier], image)
        _add(image, work.images[earlier], -share)
        _add(step, work.steps[earlier], -share)
    length = _norm(image)
    _scale(image, 1 / length)
    _scale(step, 1 / length)


@kernel
def _gap(outlook: Outlook, tastes: Record, work: Workspace, point: Numbers, gap: Numbers) -> None:
    """Fill in how far the response is from a point's log policy. The last entry is 0."""
    legal = outlook.legal
    for cell in range(len(legal)):
        work.believed[cell] = 1 - math.exp(point[cell]) if legal[cell] else 0.0
    for state in range(len(legal) // 3):
        normalise(work.believed, legal, state)
    respond(outlook, tastes, math.expm1(point[-1]), work.believed, gap)
    for cell in range(len(legal)):
        gap[cell] = math.log(1 - gap[cell]) - point[cell] if legal[cell] else 0.0
    gap[-1] = 0


@inlined
def _between(start: Numbers, end: Numbers, direction: Numbers) -> float:
    """Fill in the unit vector from one point to another, and return their distance."""
    _copy(direction, end)
    _add(direction, start, -1.0)
    distance = _norm(direction)
    _scale(direction, 1 / distance)
    return distance


@inlined
def _step(end: Numbers, start: Numbers, direction: Numbers, length: float) -> None:
    _copy(end, start)
    _add(end, direction, length)


# Kernels cannot allocate, so they cannot use NumPy's arithmetic on arrays.
@inlined
def _dot(a: Numbers, b: Numbers) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@inlined
def _norm(a: Numbers) -> float:
    return math.sqrt(_dot(a, a))


@inlined
def _add(target: Numbers, other: Numbers, factor: float) -> None:
    for index in range(len(target)):
        target[index] += factor * other[index]


@inlined
def _scale(target: Numbers, factor: float) -> None:
    for index in range(len(target)):
        target[index] *= factor


@inlined
def _copy(target: Numbers, other: Any) -> None:
    for index in range(len(target)):
        target[index] = other[index]
