from dataclasses import replace

import numpy as np
import pytest

from infocore.identification.assimilation import assimilate, assimilated_run
from infocore.identification.covariance import ErrorCovariance
from infocore.identification.gaussian import error_covariance, gaussian_update
from infocore.identification.problem import Problem
from infocore.models import Flux, Forcing, Model, Parameter, Store, simulate
from infocore.models.hymod import HYMOD
from tests.models.examples import HYMOD_PARAMETERS, forcings_of

STEPS, NOISE = 12, np.array([0.5, 0.3])
TRANSITION = np.array([[0.8, 0.0], [0.4, 0.6]])
OUTPUT = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, 1.0]])
ERRORS, CORRELATION = np.array([0.6, 0.4]), np.array([[1.0, 0.6], [0.6, 1.0]])


def linear_step(forcings, stores, parameters, rules):
    new = TRANSITION @ stores + np.array([[forcings[0]], [0.0]])
    return new, (OUTPUT[2] @ new,)


LINEAR = Model(
    name="Linear",
    step=linear_step,
    forcings=[Forcing("push")],
    stores=[Store(name, lower=-np.inf, noise=0, noise_floor=size) for name, size in zip("ab", NOISE, strict=True)],
    fluxes=[Flux("out")],
    parameters=[Parameter("unused", 0, 1)],
)


def linear_problem():
    rng = np.random.default_rng(0)
    forcings = rng.standard_normal((STEPS, 1))
    observed = simulate(LINEAR, forcings, [0.5], keep=["a", "out"]) + rng.standard_normal((STEPS, 2))
    observed[3:6], observed[8, 0] = np.nan, np.nan
    return Problem(model=LINEAR, forcings=forcings, observed=observed, names=("a", "out"))


def exact(problem, memory, lag):
    """Each step's mean and spread given the observations up to `lag` later, from the joint Gaussian."""
    power = np.linalg.matrix_power
    response = np.block(
        [[OUTPUT @ power(TRANSITION, max(t - s + 1, 0)) * NOISE * (s <= t) for s in range(STEPS)] for t in range(STEPS)]
    )
    prior = simulate(LINEAR, problem.forcings, [0.5]).ravel(), response @ response.T
    operator, errors = (
        np.kron(np.eye(STEPS), np.eye(3)[[0, 2]]),
        error_covariance(ERRORS, range(STEPS), memory, CORRELATION),
    )
    means, spreads = [], []
    for step in range(STEPS):
        seen = np.where(np.arange(STEPS)[:, None] <= step + lag, problem.observed, np.nan)
        mean, covariance = gaussian_update(*prior, operator, seen.ravel(), errors)
        means.append(mean.reshape(STEPS, 3)[step])
        spreads.append(np.sqrt(np.diag(covariance)).reshape(STEPS, 3)[step])
    return np.array(means), np.array(spreads)


def test_the_exact_answer_is_the_kalman_filter():
    problem, mean, covariance = linear_problem(), np.zeros(2), np.zeros((2, 2))
    for push, observed, expected in zip(problem.forcings, problem.observed, exact(problem, 0.0, 0)[0], strict=True):
        mean = TRANSITION @ mean + [push[0], 0]
        covariance = TRANSITION @ (covariance + np.diag(NOISE**2)) @ TRANSITION.T
        seen = ~np.isnan(observed)
        operator, errors = OUTPUT[[0, 2]][seen], (CORRELATION * np.outer(ERRORS, ERRORS))[seen][:, seen]
        gain = covariance @ operator.T @ np.linalg.inv(operator @ covariance @ operator.T + errors)
        mean, covariance = (
            mean + gain @ (observed[seen] - operator @ mean),
            covariance - gain @ operator @ covariance,
        )
        np.testing.assert_allclose(mean, expected[:2], atol=1e-9)


@pytest.mark.parametrize("memory", [0.0, 2.0])
@pytest.mark.parametrize("lag", [0, 2, STEPS])
def test_the_ensemble_converges_to_the_exact_answer(memory, lag):
    problem, errors = linear_problem(), ErrorCovariance(ERRORS, CORRELATION, memory)
    mean, spread = exact(problem, memory, lag)
    few, many = (assimilate(problem, np.array([0.5]), errors, members=size, lag=lag) for size in (100, 40_000))
    np.testing.assert_allclose(many.mean, mean, atol=0.05)
    np.testing.assert_allclose(many.spread, spread, rtol=0.02)
    assert np.abs(many.mean - mean).mean() < np.abs(few.mean - mean).mean() / 5


def river_problem(factor):
    forcings = forcings_of(HYMOD)[:250]
    observed = factor * simulate(HYMOD, forcings, HYMOD_PARAMETERS, keep=["streamflow"])
    problem = Problem(model=HYMOD, forcings=forcings, observed=observed, names=("streamflow",))
    return problem, ErrorCovariance(0.05 * np.abs(observed) + 0.01, np.eye(1))


@pytest.mark.parametrize("factor", [-5.0, 50.0])
def test_absurd_observations_cannot_push_a_store_out_of_bounds(factor):
    problem, errors = river_problem(factor)
    stores = assimilate(problem, HYMOD_PARAMETERS, errors, members=30, lag=3).mean[:, :5]
    assert stores.min() >= 0
    assert stores[:, 0].max() <= 400 / 1.3 + 1e-9


def test_assimilation_stops_helping_once_the_stores_forget():
    problem, errors = river_problem(1.5)
    forcings = forcings_of(HYMOD)[:1500]
    free = simulate(HYMOD, forcings, HYMOD_PARAMETERS)[:, -1]
    run = assimilated_run(problem, forcings, HYMOD_PARAMETERS, errors, members=50, lag=3)[:, -1]
    assert np.square(run - 1.5 * free)[:250].mean() < 0.1 * np.square(0.5 * free)[:250].mean()
    assert abs(run[250] - 1.5 * free[250]) < 0.5 * free[250]
    np.testing.assert_allclose(run[1000:], free[1000:], atol=1e-3)


def test_a_step_that_fails_in_assimilation_is_named():
    problem = linear_problem()
    forcings = np.where(np.arange(STEPS)[:, None] == 6, np.nan, problem.forcings)
    with pytest.raises(ValueError, match=r"At step 7, Linear returned nan for 'a'"):
        assimilate(
            replace(problem, forcings=forcings),
            np.ones(1),
            ErrorCovariance(ERRORS, CORRELATION),
            members=9,
            lag=0,
        )
