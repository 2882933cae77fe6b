import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infocore import InputError
from infocore.identification.covariance import ErrorCovariance, estimated_memory, growing_scale
from infocore.identification.gaussian import (
    covariance_intersection,
    error_covariance,
    gaussian_update,
    residual_distances,
)

generators = st.integers(0, 10**6).map(np.random.default_rng)
sizes = st.integers(1, 4)


def random_covariance(rng, size):
    factor = rng.standard_normal((size, size + 1))
    return factor @ factor.T + 1e-3 * np.eye(size)


def at_least(larger, smaller):
    return np.linalg.eigvalsh(larger - smaller)[0] > -1e-7 * np.abs(larger).max()


def test_two_observations_of_one_value_add_their_precisions():
    mean, covariance = gaussian_update(0.0, 1.0, [[1], [1]], [3.0, 6.0], np.diag([0.5, 2.0]))
    assert covariance.item() == pytest.approx(1 / 3.5)
    assert mean.item() == pytest.approx(9 / 3.5)


@given(generators, sizes, sizes)
def test_one_more_observation_never_widens_the_posterior(rng, states, count):
    prior = np.zeros(states), random_covariance(rng, states), rng.standard_normal((count, states))
    observed, errors = rng.standard_normal(count), random_covariance(rng, count)
    fewer = gaussian_update(*prior, [*observed[:-1], np.nan], errors)[1]
    assert at_least(fewer, gaussian_update(*prior, observed, errors)[1])


@given(generators, sizes, sizes)
def test_a_duplicate_with_correlation_one_changes_nothing(rng, states, count):
    prior, errors = (np.zeros(states), random_covariance(rng, states)), random_covariance(rng, count)
    operator, observed, again = (
        rng.standard_normal((count, states)),
        rng.standard_normal(count),
        [*range(count), 0],
    )
    once = gaussian_update(*prior, operator, observed, errors)
    twice = gaussian_update(*prior, operator[again], observed[again], errors[np.ix_(again, again)])
    for first, second in zip(once, twice, strict=True):
        np.testing.assert_allclose(first, second, atol=1e-7)


def test_units_do_not_decide_which_observation_counts():
    units = np.array([1e-9, 1e9])
    mean, _ = gaussian_update([0, 0], np.eye(2), np.diag(units), 2 * units, np.diag(units**2))
    np.testing.assert_allclose(mean, 1.0)


@given(generators, sizes, st.integers(2, 3))
def test_covariance_intersection_is_never_overconfident(rng, size, count):
    joint = random_covariance(rng, size * count)
    blocks = [joint[k * size : (k + 1) * size, k * size : (k + 1) * size] for k in range(count)]
    # The fused mean is linear in the inputs, so unit inputs read off its gain.
    fusions = [covariance_intersection(unit.reshape(count, size), blocks) for unit in np.eye(size * count)]
    gain, claimed = np.array([mean for mean, _ in fusions]).T, fusions[0][1]
    assert at_least(claimed, gain @ joint @ gain.T)
    np.testing.assert_allclose(gain.reshape(size, count, size).sum(axis=1), np.eye(size), atol=1e-7)
    assert np.linalg.det(claimed) <= 1.001 * min(map(np.linalg.det, blocks))


def test_distances_of_a_correlated_pair():
    distances = residual_distances([1.0, -1.0, np.nan], error_covariance(2.0, [0, 3, 4], memory=3 / np.log(2)))
    assert distances.mahalanobis == pytest.approx(2 / (4 * 0.5))
    assert distances.canonical == pytest.approx(np.sqrt(8))
    assert distances.eigenvalue_ratio == pytest.approx(np.sqrt(1.5 / 0.5))


def test_an_impossible_covariance_is_refused():
    with pytest.raises(InputError, match="negative eigenvalue"):
        residual_distances([0, 0], [[1, 2], [2, 1]])


@given(generators, sizes, st.sampled_from([0.0, 0.7, 20.0]))
def test_whitening_gives_the_cost_of_the_full_covariance(rng, count, memory):
    between = random_covariance(rng, count)
    correlation = between / np.sqrt(np.outer(np.diag(between), np.diag(between)))
    scale, residuals = rng.uniform(0.5, 2, (15, count)), rng.standard_normal((15, count))
    residuals[1:][rng.random((14, count)) < 0.3] = np.nan
    dense = error_covariance(np.ones(count), range(15), memory, correlation) * np.outer(scale, scale)
    cost = np.square(ErrorCovariance(scale, correlation, memory).whitened(residuals)).sum()
    assert cost == pytest.approx(residual_distances(residuals.ravel(), dense).mahalanobis, rel=1e-7)


def test_a_duplicated_series_adds_no_cost():
    residuals = np.random.default_rng(0).standard_normal((50, 1))
    once = ErrorCovariance(np.ones(1), np.eye(1), 3.0).whitened(residuals)
    twice = ErrorCovariance(np.ones(2), np.ones((2, 2)), 3.0).whitened(np.tile(residuals, 2))
    assert np.square(twice).sum() == pytest.approx(np.square(once).sum())


@pytest.mark.parametrize("every", [1, 4])
def test_the_size_and_memory_of_errors_are_recovered(every):
    rng = np.random.default_rng(0)
    truth = rng.exponential(3.0, (40_000, 1))
    errors = ErrorCovariance(0.2 + 0.1 * truth, np.eye(1), 6.0).sample(rng, 1, len(truth))[0]
    errors[np.arange(len(truth)) % every > 0] = np.nan
    scale = growing_scale(errors, truth + errors)
    np.testing.assert_allclose(scale[::every], 0.2 + 0.1 * truth[::every], rtol=0.1)
    assert estimated_memory(errors / scale) == pytest.approx(6.0, rel=0.1)
