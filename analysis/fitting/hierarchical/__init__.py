"""People as draws from one group, so that each borrows strength from the others."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import ndtri

from ....model.measures import CONFIDENCE_LEVEL, Array, Z, with_ends
from ..fitted import Fitted, People, criteria
from ..held_out import FOLDS, folds_of
from ..likelihood import Likelihood, Sample
from ..profile import estimate_with_intervals
from ..search import confounded, effective, maximise, starting_points
from ..theory import Theory
from .group import Group, Trial
from .integration import Integral, Logs, extremes, integrate

RESAMPLED = 128  # points behind a prediction, and groups behind a person's interval
INTEGRATING = 0.4  # roughly its share of the work. The rest is the people's and the folds'.


def fit_group(theory: Theory, people: People, advance: Callable[[float], None]) -> Fitted:
    """Fit the group, and give each person the mean and central interval of their posterior."""
    fitted, theory = Fitted(theory), effective(theory, "everyone", theory.rows)
    own = [Likelihood(theory, name, theory.rows.iloc[places]) for name, places in people.items()]
    folds = [folds_of(theory.rows.iloc[places]) for places in people.values()]
    space, count = Likelihood(theory, "everyone", theory.rows), len(people)
    rows = np.concatenate([fold * count + index for index, fold in enumerate(folds)])
    cells = space.cells[np.concatenate([*people.values()])]
    counts = sparse.csr_array((np.ones(len(rows)), (rows, cells)), (FOLDS * count, space.size))
    maximise(pooled := Sample(space), starting_points(theory, space.name, theory.rows))
    fitted.confounded = dict.fromkeys(people, confounded(space))
    logs, step = Logs(space, counts), (1 - INTEGRATING) * len(rows) / (1 + FOLDS) / count
    integral = integrate(pooled, own, logs, lambda share: advance(INTEGRATING * share * len(rows)))
    if not integral.settled:
        fitted.notes.append(
            f"Under {theory.name} the integral over people's traits did not settle, so the "
            "estimates and intervals are rough. People with long histories can be fitted alone."
        )
    _estimate(fitted, people, pooled, own, integral, lambda: advance(step))

    sampled, narrowest, shape = integral.group.sampled, integral.group.narrowest, integral.top.shape
    del integral  # so that only one group at a time takes up memory
    points = space.low + space.span * sampled.points
    for fold in range(FOLDS):
        others = Group(sampled, logs.by_person(without=fold), narrowest)
        posteriors = others.posteriors(others.best(shape).shape)
        for one, posterior, own_folds in zip(own, posteriors, folds, strict=True):
            held = own_folds == fold
            chances = _predicted(one, points, posterior)[one.cells[held]]
            fitted.losses[people[one.name][held]] = -np.log(chances)
            advance(step)
        del others, posteriors
    return fitted


def _estimate(
    fitted: Fitted,
    people: People,
    pooled: Sample,
    own: list[Likelihood],
    integral: Integral,
    advance: Callable[[], None],
) -> None:
    """Fill in the group's table, and each person's estimates and chances."""
    (group, top, ends, _), space = integral, pooled.likelihood
    size, points = len(space.span), space.low + space.span * group.sampled.points
    default = (space.default - space.low) / space.span
    alike = _alike(pooled, max(top.value, pooled.best[0]) - group.cut)
    starts = [np.append(point, group.narrowest) for point in alike[:1]]
    plain = group.plainest(default, top.shape, *starts)
    found = np.array([group.reported(trial) for trial in (plain, top, *ends)])
    found = np.vstack([found, extremes([top, *ends]), np.hstack([alike, 0 * alike])])
    means = np.array([group.own_means(trial.shape) for trial in (plain, *ends)])
    means = np.concatenate([means, np.repeat(alike[:, None], len(own), axis=1)])
    values = group.by_person(top.shape)
    if pooled.best[0] > plain.value:  # People do not differ.
        found[0], means[0] = np.append(alike[0], np.zeros(size)), alike[0]
    if pooled.best[0] > top.value:
        values = np.array([Sample(one)(pooled.best[1]) for one in own])

    centres, spreads = np.hsplit(_with_extremes(found) * np.tile(space.span, 2), 2)
    fitted.group = pd.DataFrame(
        {"trait": list(space.theory.parameters)}
        | with_ends("mean", *space.reported(space.low + centres))
        | with_ends("sd", *spreads)
    )
    shares, orders = ((1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2), points.argsort(0).T
    posteriors = group.posteriors(*group.allowed(_plausible(top, ends)))
    for index, (one, posterior) in enumerate(zip(own, posteriors, strict=True)):
        central = [order[np.searchsorted(posterior[order].cumsum(), shares)] for order in orders]
        # An interval also holds the person's estimate under every group that fits nearly as well.
        levels = [
            space.low + space.span * means[:, index],
            points[np.transpose(central), range(size)],
        ]
        row = fitted.estimates[one.name] = criteria(values[index], 2 * size / len(own), len(own))
        reported = space.reported(_with_extremes(np.vstack(levels)))
        for trait, estimates in zip(space.theory.parameters, reported.T, strict=True):
            row |= with_ends(trait, *estimates)
        chances = _predicted(one, points, posterior).reshape(-1, 3)
        fitted.chances[people[one.name]] = chances[one.cells // 3]
        advance()


def _alike(pooled: Sample, level: float) -> Array:
    """Return the estimate and ends, from 0 to 1, of a group with no spread, if it is above a level.

    At a kink, even the narrowest spread that a sample can follow may fit far worse than none.
    """
    space, room = pooled.likelihood, pooled.best[0] - level
    if room <= 0:
        return np.zeros((0, len(space.span)))
    found = estimate_with_intervals(pooled, np.arange(len(space.cells)), 2 * room / Z**2)
    return np.asarray((found - space.low) / space.span)


def _with_extremes(rows: Array) -> Array:
    """Return the first row, and the least and the greatest of each column."""
    return np.array([rows[0], rows.min(axis=0), rows.max(axis=0)])


def _plausible(top: Trial, ends: list[Trial]) -> Array:
    """Return shapes as uncertain as the group's is, so that people's intervals allow for that."""
    down, up = np.abs(extremes([top, *ends]) - top.moments)
    draws = ndtri(stats.qmc.Sobol(len(up), scramble=False).random(RESAMPLED) + 0.5 / RESAMPLED)
    draws = np.where(down < up / 10, np.abs(draws), draws)  # At a bound, all of it is on one side.
    return np.asarray(top.shape + np.clip(draws / Z, -1, 1) * np.where(draws > 0, up, down))


def _predicted(own: Likelihood, points: Array, posterior: Array) -> Array:
    """Return the chance of each cell, averaged over a person's posterior."""
    chosen = np.searchsorted(posterior.cumsum(), (np.arange(RESAMPLED) + 0.5) / RESAMPLED)
    return np.asarray(own.chances_at(points[chosen]).mean(axis=0))
