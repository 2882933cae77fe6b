"""Calendar ranks, tests, blocks and the search for parents."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import infocore as ic
from benchmarks.scorecard.series import red, season
from infocore.information import smooth
from infocore.information.resampling import Estimate, entropy_estimate, information_estimate, time_blocks
from infocore.information.seasons import Calendar, neighbour_ranks, red_noise
from infocore.information.selection import select
from infocore.information.significance import Surrogates, Trial, persistence, q_values, shift_test


@given(st.integers(0, 1000), st.integers(0, 5), st.integers(11, 40))
def test_neighbour_ranks_against_their_definition(seed, reach, cells):
    rng = np.random.default_rng(seed)
    values, noise, group, cell = *rng.random((2, 200)), rng.integers(0, 3, 200), rng.integers(0, cells, 200)
    apart = np.abs(cell[:, None] - cell)
    near = (group[:, None] == group) & (np.minimum(apart, cells - apart) <= reach)
    expected = ((near & (values < values[:, None])).sum(axis=1) + noise) / near.sum(axis=1)
    assert neighbour_ranks(np.argsort(values), group, cell, cells, reach, noise) == pytest.approx(expected)


def test_red_noise_and_persistence_against_their_definitions():
    shocks = np.append(0, np.random.default_rng(0).standard_normal(500))
    noise = red_noise(shocks, 0.6)
    assert noise == pytest.approx(lfilter([0.8], [1, -0.6], shocks))
    noise[100] = np.nan
    pairs = np.delete([noise[1:], noise[:-1]], [99, 100], axis=1)
    assert persistence(1e200 * noise) == pytest.approx(np.corrcoef(pairs)[0, 1])


def test_a_stand_in_keeps_values_and_weather_but_not_the_calendar():
    weather, cycle, trend = red(np.random.default_rng(0), 3650, 0.5), season(3650, 0), np.linspace(0, 3, 3650)
    values = weather + 2 * cycle + trend
    stand_in = Calendar(np.arange(3650), 1, 365.25).stand_in(values, values, 0)
    assert np.array_equal(np.sort(stand_in), np.sort(values))
    with_weather, *with_calendar = np.corrcoef([stand_in, weather, cycle, trend])[0, 1:]
    assert with_weather > 0.8
    assert np.abs(with_calendar).max() < 0.05


def test_the_null_says_what_it_allows_for():
    assert Calendar(np.arange(30_000), 24, 8766).null.endswith("time of day, season and trend")
    assert "shorter than a year" in Calendar(np.arange(3000), 24, 8766).null
    assert "no dates" in Calendar(np.arange(3000), None, None).null


def p_of(source, target, wanted, stop_early, lags=1):
    surrogates = [Surrogates(ic.Discrete(), Trial(source, [target], []))] * lags
    return shift_test(surrogates, np.inf, wanted, stop_early)


def test_a_p_value_counts_distinct_surrogates_only():
    coin = np.random.default_rng(0).integers(0, 2, 200)
    assert p_of(coin, coin, 99, True) == (0.01, 0.01)
    assert p_of(coin, coin, 9999, True) == (1 / 200, 1 / 200)
    assert p_of(coin, coin, 9999, True, lags=4) == (1 / 50, 1 / 50)


def test_stopping_early_keeps_p_values_valid():
    rng = np.random.default_rng(0)
    p = np.array([p_of(*rng.integers(0, 4, (2, 1000)), 999, True).p for _ in range(1500)])
    for level in (0.01, 0.05, 0.2, 0.5):
        assert np.mean(p <= level) <= level + 2.5 * np.sqrt(level / p.size)
    assert np.mean(p <= 0.05) > 0.03


def test_q_values_leave_out_what_was_not_tested():
    assert q_values(np.array([0.01, np.nan, 0.04])) == pytest.approx([0.02, np.nan, 0.04], nan_ok=True)


def test_leaving_out_single_rows_gives_the_standard_error_of_a_mean():
    values = np.random.default_rng(0).standard_normal(30)
    estimate = Estimate(values.mean(), (values.sum() - values) / 29)
    assert estimate.error == pytest.approx(values.std(ddof=1) / np.sqrt(30))
    assert (estimate - estimate).interval() == (0, 0)
    assert (estimate - estimate).p == 1


@pytest.mark.parametrize("years", [1, 2, 3, 4, 5, 6, 10.2, 40])
def test_every_block_samples_the_seasons_alike(years):
    steps = np.arange(int(years * 365.25))
    blocks = time_blocks(steps, 365.25)
    means = np.bincount(blocks, np.sin(2 * np.pi * steps / 365.25)) / np.bincount(blocks)
    assert 8 <= means.size <= 24
    assert np.abs(means).max() < 0.15


def test_estimates_remove_the_first_order_bias():
    x, y = np.random.default_rng(0).integers(0, 10, (2, 2000))
    blocks = np.arange(2000) // 100
    assert ic.mutual_information(x, y, estimator=ic.Discrete()) > 0.015
    assert abs(information_estimate(x, y, blocks=blocks, estimator=ic.Discrete()).value) < 0.007
    low, high = entropy_estimate(x, blocks=blocks, estimator=ic.Discrete()).interval()
    assert low < np.log(10) < high < low + 0.02


def test_selection_drops_a_proxy_once_the_true_parents_are_in():
    past, first, second, stranger, *noise = np.random.default_rng(0).standard_normal((6, 2000))
    proxy = first + second + 0.5 * noise[0]
    curves = [smooth.curve(each) for each in (past, proxy, first, stranger, second)]
    assert sorted(select(first + second + np.abs(first) + noise[1], curves, 1, 5)) == [2, 4]
