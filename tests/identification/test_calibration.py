from dataclasses import replace

import numpy as np
import pytest

from infocore import InputError
from infocore.identification.calibration import EQUALLY_GOOD, calibrate, equally_good
from infocore.identification.covariance import ErrorCovariance
from infocore.identification.gaussian import error_covariance
from infocore.identification.problem import Problem
from infocore.identification.uncertainty import parameter_uncertainty
from infocore.models import Flux, Forcing, Model, Parameter, Store, simulate
from infocore.models.hymod import HYMOD
from tests.models.examples import HYMOD_PARAMETERS, forcings_of, river

LEVEL = Model(
    name="Level",
    step=lambda forcings, stores, parameters, rules: (stores, (parameters[0], parameters[0])),
    forcings=[Forcing("unused")],
    stores=[Store("still")],
    fluxes=[Flux("first"), Flux("second")],
    parameters=[Parameter("level", -50, 50)],
)


def level_problem(errors, steps=150, **known):
    """Two gauges of one constant, with stated errors of 1 and 2."""
    observed = 3.0 + errors.sample(np.random.default_rng(0), 1, steps)[0]
    stated = np.tile([1.0, 2.0], (steps, 1))
    return Problem(
        model=LEVEL,
        forcings=np.zeros((steps, 1)),
        observed=observed,
        names=("first", "second"),
        errors=stated,
        **known,
    )


def river_problem(observed):
    return Problem(model=HYMOD, forcings=forcings_of(HYMOD)[:1160], observed=observed[:1160], names=("streamflow",))


def test_the_true_parameters_are_recovered_through_gaps():
    flow = simulate(HYMOD, forcings_of(HYMOD), HYMOD_PARAMETERS, keep=["streamflow"])
    flow[::3] = np.nan
    problem = river_problem(flow)
    np.testing.assert_allclose(problem.parameters(calibrate(problem).position), HYMOD_PARAMETERS, rtol=1e-4)


def test_equally_good_sets_are_as_good_and_differ():
    problem = river_problem(river()[["streamflow"]].to_numpy())
    best = calibrate(problem)
    positions = np.vstack([best.position, equally_good(problem, best, 3)])
    mse = np.square(problem.residuals(positions)).mean(axis=(1, 2))
    assert (mse[1:] > mse[0]).all()
    assert (mse <= (1 + EQUALLY_GOOD) * mse[0]).all()
    assert np.linalg.norm(positions[:, None] - positions, axis=2)[np.triu_indices(4, 1)].min() > 0.02


def test_several_observations_are_combined_by_generalised_least_squares():
    correlation = np.array([[1.0, 0.7], [0.7, 1.0]])
    problem = level_problem(ErrorCovariance(np.array([1.0, 2.0]), correlation, 4.0), correlation=0.7, memory=4.0)
    weights = np.linalg.inv(error_covariance([1, 2], range(150), 4.0, correlation)).sum(axis=0)
    found = calibrate(problem)
    level = problem.parameters(found.position).item()
    assert level == pytest.approx(weights @ problem.observed.ravel() / weights.sum(), abs=1e-5)
    assert 100 * parameter_uncertainty(problem, found).correlated.item() == pytest.approx(
        weights.sum() ** -0.5, rel=0.1
    )


def test_independence_narrows_a_mean_by_the_known_factor():
    problem = level_problem(ErrorCovariance(np.array([1.0, 2.0]), np.eye(2), 5.0), steps=2000, correlation=0.0)
    uncertainty = parameter_uncertainty(problem, calibrate(problem))
    persistence = np.exp(-1 / 5)
    expected = np.sqrt((1 - persistence) / (1 + persistence))
    assert (uncertainty.independent / uncertainty.correlated).item() == pytest.approx(expected, rel=0.12)


def test_with_unknown_correlation_a_second_gauge_neither_helps_nor_harms():
    problem = level_problem(ErrorCovariance(np.array([1.0, 2.0]), np.eye(2)), correlation="unknown", memory=0.0)
    found = calibrate(problem)
    assert problem.parameters(found.position).item() == pytest.approx(problem.observed[:, 0].mean(), abs=1e-3)
    assert 100 * parameter_uncertainty(problem, found).correlated.item() == pytest.approx(150**-0.5, rel=0.1)


def test_the_error_of_a_model_reaches_the_user_through_the_search():
    broken = replace(LEVEL, step=lambda forcings, stores, parameters, rules: (stores, (np.log(parameters[0]), 0.0)))
    problem = replace(level_problem(ErrorCovariance(np.ones(2), np.eye(2))), model=broken)
    with pytest.raises(InputError, match="At step 1, Level returned nan for 'first', with level = -"):
        calibrate(problem)
