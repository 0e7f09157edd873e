"""Growing a sample where the group and each person need it, until the intervals stay still."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....model.measures import Array
from ..held_out import FOLDS
from ..likelihood import Likelihood, Sample
from ..profile import estimate_with_intervals
from .group import Group, Trial
from .importance_sampling import DRAWS, ImportanceSample, Target

#: Rounds of the sample: before intervals are first sought, at least, and at most.
EARLY_ROUNDS, ROUNDS, MAX_ROUNDS = 2, 6, 20
#: The likelihoods, by person and point, beyond which a large group gets only the least rounds.
MAX_LIKELIHOODS = 25_000_000
MOST_NEEDY = 64  # people who get points of their own in a round
#: A person's effective number of points: enough, and too few to trust.
ENOUGH_POINTS, FEW_POINTS = 100, 25
SETTLED = 0.08  # the most that an interval's end may move in a round, as a share of its width
FINEST = 0.01  # of a range, added to that width
NEGLIGIBLE = 0.2  # a spread, as a share of the largest that fits
CELLS_AT_ONCE = 2_000_000


class Logs:
    """Log likelihoods at the sample's points, kept by cell, or by fold and person if smaller."""

    def __init__(self, space: Likelihood, counts: sparse.csr_array) -> None:
        self._space, self._kept = space, list[Array]()
        same = sparse.eye_array(min(counts.shape), format="csr")
        self._before, self._after = (
            (same, counts) if space.size < counts.shape[0] else (counts, same)
        )

    def add(self, points: Array) -> None:
        parts = min(1 + len(points) * self._space.size // CELLS_AT_ONCE, len(points))
        for part in np.array_split(points, parts):
            logs = np.log(np.maximum(self._space.chances_at(part), 1e-300))
            self._kept.append((self._before @ logs.T).astype(np.float32))

    def by_person(self, without: int | None = None) -> Array:
        """Return `[person, point]`, of all the folds or all but one."""
        people = self._after.shape[0] // FOLDS
        folds = [self._after[f * people :][:people] for f in range(FOLDS) if f != without]
        counts, edges = sum(folds), np.cumsum([0, *(part.shape[1] for part in self._kept)])
        logs = np.empty((people, edges[-1]))
        for start, stop, part in zip(edges, edges[1:], self._kept, strict=False):
            logs[:, start:stop] = counts @ part
        return logs


class Integral(NamedTuple):
    group: Group
    top: Trial
    ends: list[Trial]  # as from `Group.region`
    settled: bool


def integrate(
    pooled: Sample,
    own: list[Likelihood],
    logs: Logs,
    advance: Callable[[float], None],
) -> Integral:
    """`pooled` is one player fitted to everyone. `advance` is told shares of the most work."""
    space = pooled.likelihood
    errors, centres, finest = _first_guesses(pooled, len(own))
    starts = [np.concatenate([centre, errors]) for centre in centres]
    targets = [_target(centres[0], factor * errors, 1) for factor in (0.5, 1, 2, 4, 16)]
    targets += [_target(centre, errors, 3 / len(centres)) for centre in centres]
    sampled, before, narrowest = ImportanceSample(len(errors)), np.zeros((2, 1)), errors / 3
    rounds = int(np.clip(MAX_LIKELIHOODS // (len(own) * DRAWS), ROUNDS, MAX_ROUNDS))
    done = 0
    while True:
        done += 1
        logs.add(space.low + space.span * sampled.grow(targets))
        group = Group(sampled, logs.by_person(), narrowest, space.theory.widening)
        if done <= EARLY_ROUNDS:  # There may be several hills.
            ends = [group.climb(start) for start in starts]
            top = group.best(ends[0].shape)
        else:
            top, ends = group.region(starts)
        starts = [trial.shape for trial in (top, *ends)]
        targets = _for_the_group(group, top, ends)
        effective, best = np.transpose([_peak(sampled, one) for one in group.posteriors(top.shape)])
        needy = effective.argsort()[: min((effective < ENOUGH_POINTS).sum(), MOST_NEEDY)]
        claim = 3 * sum(target.claim for target in targets) / max(len(needy), 30)
        for index in needy:
            rough = _for_a_person(space, own[index], sampled.points[int(best[index])], top)
            targets.append(Target(*rough, claim))

        now = extremes([top, *ends])
        moved = (np.abs(now - before) / (now[1] - now[0] + FINEST)).max()
        if done == rounds or (done >= ROUNDS and moved < SETTLED and not len(needy)):
            advance(1 - (done - 1) / rounds)
            return Integral(group, top, ends, moved < 2 * SETTLED and effective.min() >= FEW_POINTS)
        advance(1 / rounds)
        del group  # so that only one at a time takes up memory
        before = now
        if done > EARLY_ROUNDS and not len(needy):  # Else the sample has yet to catch up.
            narrowest = np.sqrt(narrowest * NEGLIGIBLE * np.split(now[1], 2)[1])  # halfway there
            narrowest = np.maximum(narrowest, finest)


def _peak(sampled: ImportanceSample, posterior: Array) -> tuple[float, int]:
    """Return a posterior's effective number of points, and the one where it is densest."""
    densest = np.argmax(np.log(posterior + 1e-300) + sampled.log_density)
    return 1 / float(posterior @ posterior), int(densest)


def extremes(trials: list[Trial]) -> Array:
    """Return `[(low, high), moment]`."""
    moments = np.array([trial.moments for trial in trials])
    return np.array([moments.min(axis=0), moments.max(axis=0)])


def _first_guesses(pooled: Sample, people: int) -> tuple[Array, Array, Array]:
    """Return a person's rough standard errors, far points that fit the pool, and the least widths.

    A group much narrower than the error of its mean could not be moved across its interval.
    """
    space = pooled.likelihood
    point, low, high = estimate_with_intervals(pooled, np.arange(len(space.cells)), widening=3)
    value = pooled.best[0]
    information = pooled.score_and_information(point, np.ones(len(point), bool))[1]
    errors = np.sqrt(people / np.maximum(np.diag(information) * space.span**2, 1e-9))
    near = np.array([tried for fits, tried in pooled.tried if fits > value - 6])
    far = near[np.unique([near.argmin(axis=0), near.argmax(axis=0)])]
    errors = errors.clip(0.005, 0.25)
    finest = np.minimum((high - low) / space.span / 8, errors / 6)
    return errors, (np.vstack([point, far]) - space.low) / space.span, finest


def _target(means: Array, spreads: Array, claim: float) -> Target:
    return Target(means.clip(0, 1), np.diag(np.minimum(spreads, 0.25) ** 2), claim)


def _for_the_group(group: Group, top: Trial, ends: list[Trial]) -> list[Target]:
    means, spreads = np.split(top.moments, 2)
    targets = [_target(means, np.hypot(spreads, 4 * group.narrowest), 0.5)]
    # The sample must reach past an end, or it would be what sets that end.
    for end in (top, *ends):
        there, widths = np.split(end.moments, 2)
        past = (there - means) / 8
        least = np.minimum(group.narrowest, np.minimum(there, 1 - there) + group.narrowest / 8)
        widths = np.hypot(np.maximum(widths, least), past)
        targets.append(_target(there + past, widths, 2 if end is top else 6 / len(ends)))
    return targets


def _for_a_person(
    space: Likelihood, own: Likelihood, best: Array, top: Trial
) -> tuple[Array, Array]:
    """Return a posterior's rough mean and covariance, by Fisher scoring from its best point."""
    centre, width = np.split(top.moments, 2)
    width = np.maximum(width, 1e-5)
    everything = np.ones(len(best), bool)
    score, information = Sample(own).score_and_information(
        space.low + space.span * best, everything
    )
    covariance = np.linalg.inv(information * np.outer(space.span, space.span) + np.diag(width**-2))
    # Half a step, since slopes mislead at kinks and bounds. The spread covers the other half.
    half = covariance @ (score * space.span + (centre - best) / width**2) / 2
    return np.clip(best + half, 0, 1), (covariance + covariance.T) / 2 + np.outer(half, half)
