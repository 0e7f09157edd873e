"""People as draws from one group, so that each borrows strength from the others."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import ndtri

from ...model.measures import CONFIDENCE_LEVEL, Array
from .cloud import Cloud, Target
from .fitted import Fitted, People, criteria, with_ends
from .group import Group, moments
from .held_out import FOLDS, folds_of
from .likelihood import Likelihood, Sample
from .profile import Z
from .search import maximise, starting_points
from .theory import Theory

#: Rounds of the cloud: before intervals are first sought, at least, and at most.
EARLY_ROUNDS, ROUNDS, MAX_ROUNDS = 2, 5, 16
#: A person's effective number of points: enough, and so few that a note says so.
ENOUGH_POINTS, FEW_POINTS = 100, 25
RESAMPLED = 128  # points behind a prediction, and groups behind a person's interval
CELLS_AT_ONCE = 2_000_000


def fit_group(theory: Theory, people: People, advance: Callable[[float], None]) -> Fitted:
    """Fit the group, and give each person the mean and central interval of their posterior."""
    own = [Likelihood(theory, name, theory.rows.iloc[places]) for name, places in people.items()]
    folds = [folds_of(theory.rows.iloc[places]) for places in people.values()]
    group, top, ends, logs = _integrate(theory, people, own, folds, advance)
    fitted, points = Fitted(theory), own[0].low + own[0].span * group.cloud.points
    if _effective(group.posteriors(top)).min() < FEW_POINTS:
        fitted.notes.append(
            f"Under {theory.name}, too few points of the integral lie where some people's traits "
            "do, so the estimates are rough. People with long histories can be fitted alone."
        )

    found = np.array([[group.reported(shape) for shape in pair] for pair in ends])
    values = np.vstack([group.reported(top), np.diagonal(found, axis1=0, axis2=2)])
    means, spreads = np.hsplit(values * np.tile(own[0].span, 2), 2)
    fitted.group = pd.DataFrame(
        {"trait": list(theory.parameters)}
        | with_ends("mean", *theory.reported(own[0].low + means))
        | with_ends("sd", *spreads)
    )

    posteriors = group.posteriors(*_plausible(top, ends))
    shares = (1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2
    orders, count = points.argsort(axis=0).T, len(people)
    for index, (name, value) in enumerate(zip(people, group.by_person(top).tolist(), strict=True)):
        row = fitted.estimates[name] = criteria(value, len(top) / count, count)
        for trait, levels, order in zip(theory.parameters, points.T, orders, strict=True):
            low, high = levels[order[np.searchsorted(posteriors[index, order].cumsum(), shares)]]
            row |= with_ends(trait, posteriors[index] @ levels, low, high)
        chances = _predicted(own[index], points, posteriors[index])
        fitted.chances[people[name]] = chances.reshape(-1, 3)[own[index].cells // 3]
    for fold in range(FOLDS):
        others = Group(group.cloud, logs.sum(axis=0) - logs[fold], group.errors)
        for index, posterior in enumerate(others.posteriors(others.best(top))):
            held, places = folds[index] == fold, people[own[index].name]
            chances = _predicted(own[index], points, posterior)
            fitted.losses[places[held]] = -np.log(chances[own[index].cells[held]])
    return fitted


def _integrate(
    theory: Theory,
    people: People,
    own: list[Likelihood],
    folds: list[np.ndarray],
    advance: Callable[[float], None],
) -> tuple[Group, Array, Array, Array]:
    """Return the group, its `region`, and the log likelihoods by `[fold, person, point]`."""
    space = Likelihood(theory, "everyone", theory.rows)
    rows = np.concatenate([fold * len(people) + index for index, fold in enumerate(folds)])
    cells = space.cells[np.concatenate([*people.values()])]
    counts = sparse.csr_array((np.ones(len(rows)), (rows, cells)), (FOLDS * len(own), space.size))

    # Start from one player fitted to everyone, with groups of several widths around it.
    pooled, everything = Sample(space), np.ones(len(space.span), bool)
    point = maximise(pooled, starting_points(theory, space.name, theory.rows))[1]
    information = np.diag(pooled.score_and_information(point, everything)[1]) * space.span**2
    errors = np.clip(np.sqrt(len(people) / np.maximum(information, 1e-9)), 0.005, 0.25)
    top = np.concatenate([(point - space.low) / space.span, errors])
    shapes = [top * np.repeat([1, factor], len(errors)) for factor in (0.5, 1, 2, 4, 16)]
    cloud, logs, targets = Cloud(len(errors)), np.zeros((FOLDS, len(own), 0)), list[Target]()
    for done in range(1, MAX_ROUNDS + 1):
        for means, spreads in (moments(shape).reshape(2, -1) for shape in shapes):
            targets.append(Target(means, np.diag(spreads**2), 1 / len(shapes)))
        new = space.low + space.span * cloud.grow(targets)
        parts = np.array_split(new, min(1 + len(new) * space.size // CELLS_AT_ONCE, len(new)))
        added = [counts @ np.log(np.maximum(space.chances_at(part), 1e-300)).T for part in parts]
        logs = np.dstack([logs, np.hstack(added).reshape(FOLDS, len(own), -1)])

        group = Group(cloud, logs.sum(axis=0), errors)
        if done <= EARLY_ROUNDS:
            top = group.best(top)
            shapes = [
                top,
                np.concatenate([top[: len(errors)], np.hypot(top[len(errors) :], errors)]),
            ]
        else:
            top, ends = group.region(top)
            shapes = [top, top, *ends.reshape(-1, len(top))]
        posteriors = group.posteriors(top)
        needy = np.flatnonzero(_effective(posteriors) < ENOUGH_POINTS)
        claim = min(3 / max(len(needy), 1), 0.1)
        targets = [_around(own[index], cloud, posteriors[index], top, claim) for index in needy]
        advance(len(theory.rows) / ROUNDS * (done <= ROUNDS))
        if done >= ROUNDS and not targets:
            break
    return group, top, ends, logs


def _effective(posteriors: Array) -> Array:
    return np.asarray(1 / np.einsum("pk,pk->p", posteriors, posteriors))


def _around(own: Likelihood, cloud: Cloud, posterior: Array, shape: Array, claim: float) -> Target:
    """Return about where one person's posterior is, by a step of Fisher scoring."""
    best = cloud.points[np.argmax(np.log(posterior + 1e-300) + cloud.log_density)]
    centre, width = shape.reshape(2, -1)
    everything = np.ones(len(best), bool)
    score, information = Sample(own).score_and_information(own.low + own.span * best, everything)
    covariance = np.linalg.inv(information * np.outer(own.span, own.span) + np.diag(width**-2))
    step = covariance @ (score * own.span + (centre - best) / width**2)
    # Half a step, since slopes mislead at kinks and bounds. The spread covers the other half.
    covariance = (covariance + covariance.T) / 2 + np.outer(step, step) / 4
    return Target(np.clip(best + step / 2, 0, 1), covariance, claim)


def _plausible(top: Array, ends: Array) -> Array:
    """Return shapes spread as the group's own uncertainty is, so that people's intervals have it."""
    low, high = (extreme(np.vstack([top, *ends]), axis=0) for extreme in (np.min, np.max))
    draws = ndtri(stats.qmc.Sobol(len(top), scramble=False).random(RESAMPLED) + 0.5 / RESAMPLED)
    # At a bound all of the uncertainty is on one side.
    draws = np.where(np.isclose(top, low), np.abs(draws), draws)
    return np.asarray(top + np.clip(draws / Z, -1, 1) * np.where(draws > 0, high - top, top - low))


def _predicted(own: Likelihood, points: Array, posterior: Array) -> Array:
    """Return the chance of each cell, averaged over a person's posterior."""
    chosen = np.searchsorted(posterior.cumsum(), (np.arange(RESAMPLED) + 0.5) / RESAMPLED)
    return np.asarray(own.chances_at(points[chosen]).mean(axis=0))
