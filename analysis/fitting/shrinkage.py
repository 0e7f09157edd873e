"""People as draws from one group, so that each borrows strength from the others."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import ndtri

from ...model.measures import CONFIDENCE_LEVEL, Array, Z, with_ends
from .fitted import Fitted, People, criteria
from .group import Group, Trial
from .held_out import FOLDS, folds_of
from .integration import extremes, integrate
from .likelihood import Likelihood, Sample
from .search import maximise, starting_points
from .theory import Theory

RESAMPLED = 128  # points behind a prediction, and groups behind a person's interval


def fit_group(theory: Theory, people: People, advance: Callable[[float], None]) -> Fitted:
    """Fit the group, and give each person the mean and central interval of their posterior."""
    own = [Likelihood(theory, name, theory.rows.iloc[places]) for name, places in people.items()]
    folds = [folds_of(theory.rows.iloc[places]) for places in people.values()]
    space, count = Likelihood(theory, "everyone", theory.rows), len(people)
    rows = np.concatenate([fold * count + index for index, fold in enumerate(folds)])
    cells = space.cells[np.concatenate([*people.values()])]
    counts = sparse.csr_array((np.ones(len(rows)), (rows, cells)), (FOLDS * count, space.size))
    maximise(pooled := Sample(space), starting_points(theory, space.name, theory.rows))
    group, top, ends, logs, settled = integrate(
        pooled, own, counts, lambda share: advance(share * len(rows))
    )

    fitted, points = Fitted(theory), space.low + space.span * group.cloud.points
    fitted.group = _table(space, group, top, ends)
    if not settled:
        fitted.notes.append(
            f"Under {theory.name} the integral over people's traits did not settle, so the "
            "estimates and intervals are rough. People with long histories can be fitted alone."
        )
    posteriors = group.posteriors(*group.allowed(_plausible(top, ends)))
    shares, orders = ((1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2), points.argsort(0).T
    for one, posterior, value in zip(own, posteriors, group.by_person(top.shape), strict=True):
        row = fitted.estimates[one.name] = criteria(value, len(top.shape) / count, count)
        for trait, levels, order in zip(theory.parameters, points.T, orders, strict=True):
            low, high = levels[order[np.searchsorted(posterior[order].cumsum(), shares)]]
            row |= with_ends(trait, posterior @ levels, low, high)
        chances = _predicted(one, points, posterior).reshape(-1, 3)
        fitted.chances[people[one.name]] = chances[one.cells // 3]

    for fold in range(FOLDS):
        others = Group(group.cloud, logs.sum(axis=0) - logs[fold], group.narrowest)
        posteriors = others.posteriors(others.best(top.shape).shape)
        for one, posterior, own_folds in zip(own, posteriors, folds, strict=True):
            held = own_folds == fold
            chances = _predicted(one, points, posterior)[one.cells[held]]
            fitted.losses[people[one.name][held]] = -np.log(chances)
    return fitted


def _table(space: Likelihood, group: Group, top: Trial, ends: list[Trial]) -> pd.DataFrame:
    found = np.array([group.reported(trial) for trial in (top, *ends)])
    every = np.vstack([found, extremes([top, *ends])])
    values = np.vstack([found[0], every.min(axis=0), every.max(axis=0)])
    means, spreads = np.hsplit(values * np.tile(space.span, 2), 2)
    return pd.DataFrame(
        {"trait": list(space.theory.parameters)}
        | with_ends("mean", *space.reported(space.low + means))
        | with_ends("sd", *spreads)
    )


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
