import numpy as np
import pytest
from scipy.optimize import minimize

from infocore.regression.benchmarks import BENCHMARKS, cross_predict
from infocore.regression.features import compact_features, moving_average
from infocore.regression.folds import purged_folds
from infocore.regression.network import loss_and_gradient, minimise, predict_network
from infocore.regression.normals import Normal
from infocore.regression.rules import tuned_virtual_events
from infocore.regression.scaling import Warp


def plain_output(weights, features):
    units = (weights.size - 1) // (features.shape[1] + 2)
    into, biases, out = np.split(weights, [units * features.shape[1], units * (features.shape[1] + 1)])
    total = features @ into.reshape(units, -1).T + biases
    return total / np.sqrt(1 + total**2) @ out[:-1] + out[-1], into @ into + out[:-1] @ out[:-1]


def plain_loss(weights, features, target):
    output, squares = plain_output(weights, features)
    return (np.sum((output - target) ** 2) + 3 * squares) / (2 * target.size)


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    features = random.normal(size=(700, 3)).astype(np.float32)
    return random.normal(size=11) / 2, features, np.tanh(features[:, 0] - features[:, 1])


def test_network_kernels_match_their_plain_twins(problem):
    weights, features, target = problem
    loss, gradient = loss_and_gradient(*problem, 3.0)
    ends = np.array([[plain_loss(weights + s * d, features, target) for d in np.eye(11)] for s in (1e-5, -1e-5)])
    assert loss == pytest.approx(plain_loss(*problem), rel=1e-5)
    assert gradient == pytest.approx((ends[0] - ends[1]) / 2e-5, abs=1e-5)
    assert predict_network(weights, features) == pytest.approx(plain_output(weights, features)[0], abs=1e-5)


def test_the_optimiser_ends_where_scipy_finds_no_better(problem):
    fitted = minimise(*problem, 3.0, 300)
    best = minimize(plain_loss, fitted, problem[1:]).fun
    assert plain_loss(fitted, *problem[1:]) == pytest.approx(best, rel=1e-2)


def test_moving_average_matches_its_plain_twin_across_gaps():
    series = np.random.default_rng(0).normal(size=40)
    series[[3, 10, 11]] = np.nan
    known = np.flatnonzero(np.isfinite(series))
    plain = [np.average(series[known[known <= t]], weights=0.75 ** (t - known[known <= t])) for t in range(40)]
    assert moving_average(series, 4) == pytest.approx(plain)


def test_folds_cover_the_usable_steps_and_are_purged():
    usable = np.random.default_rng(0).random(900) < 0.7
    folds = purged_folds(usable, 30)
    assert np.array_equal(np.concatenate([fold.held_out for fold in folds]), np.flatnonzero(usable))
    assert all(np.abs(fold.training[:, None] - fold.held_out).min() > 30 for fold in folds)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_folds_observations_do_not_touch_its_predictions(name):
    forcings = np.random.default_rng(0).gamma(1, size=(2, 500))
    features, folds = compact_features(forcings, 8), purged_folds(np.ones(500, bool), 8)
    target, rows = forcings.prod(axis=0), folds[2].held_out
    changed = target.copy()
    changed[rows] = -1000
    one, other = (cross_predict(BENCHMARKS[name], features, y, folds, seed=0).out_of_sample for y in (target, changed))
    assert np.array_equal(one[rows], other[rows])
    assert not np.allclose(one, other)


def test_the_warp_is_undone_even_beyond_its_training_range():
    warp, values = Warp.of(np.random.default_rng(0).lognormal(size=500)), np.array([-3, 0, 1, 500.0])
    assert np.isfinite(warp.offset)
    assert warp.invert(warp.apply(values)) == pytest.approx(values)


def test_divergence_of_normals_has_its_closed_form():
    posterior, prior = Normal(np.ones(1), np.ones(1)), Normal(np.zeros(1), np.full(1, 4.0))
    assert posterior.divergence(prior) == pytest.approx(np.log(2) - 0.25)


def test_virtual_events_are_tuned_to_the_held_out_rate():
    # (18 + 32 / 2) / (18 + 32) = 0.68
    searched, held_out = (np.array([18]), np.array([18])), (np.array([68]), np.array([100]))
    assert tuned_virtual_events(searched, held_out, np.array([0.5])) == 32
