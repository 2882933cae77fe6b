"""Each kernel against its slow twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infocore as ic
from infocore.errors import Cancelled
from infocore.information import bins
from infocore.work import Monitor, monitored
from tests.information import twins

seeds = st.integers(0, 10_000)


def symbols(rng, count, size, levels):
    return list(rng.integers(-3, levels - 3, (count, size)))


@given(seeds, st.integers(2, 400), st.sampled_from([1, 2, 5, 60, 10**12]), st.integers(0, 3))
def test_counted_information(seed, size, levels, conditions):
    rng = np.random.default_rng(seed)
    x, y, z = (symbols(rng, count, size, levels) for count in (1 + seed % 2, 1, conditions))
    expected = twins.information(x, y, z)
    assert ic.Discrete().information(x, y, z).value == pytest.approx(expected, abs=1e-12)
    assert ic.Discrete().local_information(x, y, z).mean() == pytest.approx(expected, abs=1e-12)


@given(seeds, st.integers(5, 1500), st.sampled_from([1, 2, 7, 70]), st.integers(0, 2), st.integers(1, 40))
def test_shifted_counts(seed, size, levels, conditions, stride):
    rng = np.random.default_rng(seed)
    (x,), y, z = symbols(rng, 1, size, levels), symbols(rng, 1, size, 2), symbols(rng, conditions, size, 2)
    shifts = range(-2 * stride, 3 * stride, stride)
    expected = [twins.information([np.roll(x, -shift)], y, z) for shift in shifts]
    assert ic.Discrete().shifted_information(x, y, z, shifts) == pytest.approx(expected, abs=1e-12)


def test_shifted_counts_over_several_batches_and_full_bytes():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(3000) < 0.99, 0, rng.integers(0, 9, 3000))
    y, z = symbols(rng, 1, 3000, 2), symbols(rng, 1, 3000, 2)
    values = ic.Discrete().shifted_information(x, y, z, range(0, 2100, 3))
    expected = [twins.information([np.roll(x, -shift)], y, z) for shift in range(0, 2100, 3 * 37)]
    assert values[::37] == pytest.approx(expected, abs=1e-12)


@given(seeds, st.integers(20, 300), st.sampled_from([2, 5, 60]))
def test_left_out_counts(seed, size, levels):
    rng = np.random.default_rng(seed)
    x, y, z = symbols(rng, 3, size, levels)
    blocks = np.arange(size) // 3 % 5
    expected = [twins.information([x[kept]], [y[kept]], [z[kept]]) for kept in blocks != np.arange(5)[:, None]]
    assert ic.Discrete().left_out_information([x], [y], [z], blocks) == pytest.approx(expected, abs=1e-12)


@given(
    seeds,
    st.integers(8, 500),
    st.integers(1, 7),
    st.integers(0, 3),
    st.sampled_from(["plain", "ties", "sorted"]),
)
def test_neighbours(seed, size, k, conditions, kind):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((3 + conditions, size)) ** 3
    values = {"plain": values, "ties": np.maximum(values, 0).round(1), "sorted": np.sort(values)}[kind]
    values[:, 0] += 1
    estimator = ic.KSG(k=k)
    columns = [estimator.prepare(column, index) for index, column in enumerate(values)]
    x, y, z = columns[: 1 + seed % 2], columns[2:3], columns[3:]
    assert estimator.local_information(x, y, z) == pytest.approx(twins.local_ksg(x, y, z, k), abs=1e-12)
    expected = [twins.local_ksg([np.roll(x[0], -shift)], y, z, k).mean() for shift in (-3, 4)]
    assert estimator.shifted_information(x[0], y, z, range(-3, 5, 7)) == pytest.approx(expected, abs=1e-12)


@given(seeds, st.integers(20, 300), st.integers(2, 6))
def test_left_out_counts_with_fresh_bins(seed, size, count):
    sides = [[column] for column in np.maximum(np.random.default_rng(seed).standard_normal((3, size)), 0).round(1)]
    blocks, estimator = np.arange(size) // 3 % 5, ic.Binned(bins=count)
    expected = [
        twins.information(*([estimator.prepare(side[0][blocks != block])] for side in sides)) for block in range(5)
    ]
    assert estimator.left_out_afresh(sides, blocks) == pytest.approx(expected, abs=1e-12)


def test_a_cancelled_neighbour_search_gives_no_value():
    monitor = Monitor()
    monitor.cancelled.set()
    with monitored(monitor), pytest.raises(Cancelled):
        ic.transfer_entropy(*np.random.default_rng(0).random((2, 1000)), estimator=ic.KSG())


@given(seeds, st.integers(0, 2))
def test_gaussian(seed, conditions):
    rng = np.random.default_rng(seed)
    columns = list((np.eye(6) + 0.4 * rng.random((6, 6))) @ rng.standard_normal((6, 101)))
    x, y, z = columns[:2], columns[2:4], columns[4 : 4 + conditions]
    assert ic.Gaussian().information(x, y, z).value == pytest.approx(twins.gaussian(x, y, z))
    assert ic.Gaussian().local_information(x, y, z).mean() == pytest.approx(twins.gaussian(x, y, z))
    expected = [twins.gaussian([np.roll(x[0], -shift)], y, z) for shift in range(-7, 15, 7)]
    assert ic.Gaussian().shifted_information(x[0], y, z, range(-7, 15, 7)) == pytest.approx(expected)


@given(seeds, st.integers(2, 50), st.integers(2, 20))
def test_quantile_bins_of_distinct_values_hold_equal_counts(seed, count, each):
    values = np.random.default_rng(seed).standard_normal(count * each)
    assert np.array_equal(ic.Binned(bins=count).prepare(values), np.argsort(np.argsort(values)) // each)


@given(
    st.lists(st.sampled_from([0, 0, 0, 0, 1, 2, 3, 5, 5, 5, 8, 9, 11]), min_size=2, max_size=80),
    st.integers(2, 6),
)
def test_quantile_bins_keep_ties_together_and_leave_no_bin_empty(values, count):
    values = np.array(values, float)
    codes = ic.Binned(bins=count).prepare(values)
    assert len(set(zip(values, codes, strict=True))) == len(set(values))
    assert np.all(np.diff(codes[np.argsort(values)]) >= 0)
    assert min(2, len(set(values))) <= len(set(codes)) == codes.max() + 1 <= count


def test_dry_days_get_one_bin_and_wet_days_share_the_rest():
    rain = np.concatenate([np.zeros(950), np.arange(1.0, 51)])
    assert np.bincount(ic.Binned(bins=6).prepare(rain)).tolist() == [950, 10, 10, 10, 10, 10]


@given(seeds, st.sampled_from([1, 5, 40]))
def test_digitise(seed, count):
    rng = np.random.default_rng(seed)
    values, cuts = rng.integers(0, 50, 5000).astype(float), np.sort(rng.permutation(50)[:count]).astype(float)
    assert np.array_equal(bins.digitise(values, cuts), np.digitize(values, cuts))
