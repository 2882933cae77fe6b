"""The ensemble Kalman filter and its fixed-lag smoother."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from infocore.identification.covariance import ErrorCovariance, growing_scale
from infocore.identification.gaussian import inverse
from infocore.identification.problem import Problem
from infocore.kernels import Floats
from infocore.models.simulation import Ensemble, store_levels
from infocore.work import checkpoint


@dataclass(frozen=True)
class Assimilation:
    """The ensemble's mean and standard deviation, over (step, variable of the model)."""

    mean: Floats
    spread: Floats


def measurement_errors(problem: Problem, position: Floats) -> ErrorCovariance:
    """The stated errors, or else half the size of the residuals, which leaves the rest to the stores."""
    scale = problem.stated_or(0.5 * growing_scale(problem.residuals(position), problem.observed))
    return problem.covariance(position, scale, problem.memory or 0.0)


def assimilate(
    problem: Problem, parameters: Floats, errors: ErrorCovariance, *, members: int, lag: int, seed: int = 0
) -> Assimilation:
    """Estimate each step from the observations up to `lag` steps after it. A lag of 0 is the filter.

    Every member carries its own observation errors, which are updated with its stores. That is how
    their correlation, between variables and in time, is allowed for across any gaps.
    """
    model, rng = problem.model, np.random.default_rng(seed)
    ensemble = Ensemble(model, np.tile(parameters, (members, 1)))
    stores, columns = len(model.stores), [model.column(name) for name in problem.names]
    lower, upper = (store_levels(model, parameters[None], which)[0] for which in ("lower", "upper"))
    noise, floor = np.array([(store.noise, store.noise_floor) for store in model.stores]).reshape(-1, 2).T
    root, scale = errors.root, np.broadcast_to(errors.scale, problem.observed.shape)
    error = _draws(rng, members, len(columns)) @ root
    window: deque[Floats] = deque(maxlen=lag + 1)
    mean, spread = np.empty((2, len(problem.forcings), len(model.variables)))
    for step, observed in enumerate(problem.observed):
        checkpoint("Assimilating", step / len(mean))
        shaken = ensemble.stores + (noise * np.abs(ensemble.stores) + floor) * _draws(rng, members, stores)
        ensemble.stores = np.clip(shaken, lower, upper)
        window.append(ensemble.advance(problem.forcings[step])[:, 0])
        fresh = _draws(rng, members, len(columns)) @ root
        error = errors.persistence * error + np.sqrt(1.0 - errors.persistence**2) * fresh
        if (present := ~np.isnan(observed)).any():
            predicted = (window[-1][:, columns] + scale[step] * error)[:, present]
            _update([error, *window], predicted, observed[present])
        for age, values in enumerate(reversed(window)):
            np.clip(values[:, :stores], lower, upper, out=values[:, :stores])
            if age == lag or step == len(mean) - 1:
                mean[step - age], spread[step - age] = values.mean(axis=0), values.std(axis=0, ddof=1)
        ensemble.stores = window[-1][:, :stores]
    return Assimilation(mean, spread)


def assimilated_run(
    problem: Problem, forcings: Floats, parameters: Floats, errors: ErrorCovariance, **ensemble: int
) -> Floats:
    """A record of all `forcings`: the smoother's mean while the problem lasts, then a free run from it."""
    mean = assimilate(problem, parameters, errors, **ensemble).mean
    free = Ensemble(problem.model, parameters)
    free.stores[0], free.steps_done = mean[-1, : len(problem.model.stores)], len(mean)
    return np.vstack([mean, free.advance(forcings[len(mean) :])[0]])


def _draws(rng: np.random.Generator, members: int, count: int) -> Floats:
    """Standard normal draws with their mean removed, so that sampling does not push the ensemble."""
    draws = rng.standard_normal((members, count))
    return draws - draws.mean(axis=0)


def _update(tables: list[Floats], predicted: Floats, observed: Floats) -> None:
    """Move each table, in place, along its regression on what the members predicted."""
    anomalies = predicted - predicted.mean(axis=0)
    pull = (observed - predicted) @ inverse(anomalies.T @ anomalies)
    for table in tables:
        table += pull @ (anomalies.T @ (table - table.mean(axis=0)))
