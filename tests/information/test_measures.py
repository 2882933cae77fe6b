"""The public functions against closed forms and peers."""

import ennemi
import numpy as np
import pandas as pd
import pyinform
import pytest
from scipy.signal import lfilter
from sklearn.feature_selection import mutual_info_regression

import infocore as ic
from benchmarks.scorecard.series import coupled
from infocore.information.catalogue import as_estimator
from tests.information import twins

ESTIMATORS = [ic.Binned(), ic.Binned(bins=5, edges="width"), ic.KSG(), ic.Gaussian()]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def standard(values):
    return (values - values.mean()) / values.std()


@pytest.mark.parametrize(("levels", "history"), [(2, 1), (2, 4), (5, 1), (11, 2)])
def test_discrete_agrees_with_pyinform(rng, levels, history):
    source = rng.integers(0, levels, 5000)
    target = np.where(rng.random(5000) < 0.5, np.roll(source, 1), rng.integers(0, levels, 5000))
    ours = ic.transfer_entropy(source, target, estimator=ic.Discrete(), history=history)
    assert ours == pytest.approx(pyinform.transfer_entropy(source, target, k=history) * np.log(2), abs=1e-12)
    local = ic.local_transfer_entropy(source, target, estimator=ic.Discrete(), history=history)
    expected = pyinform.transfer_entropy(source, target, k=history, local=True)[0] * np.log(2)
    assert np.isnan(local[:history]).all()
    assert local[history:] == pytest.approx(expected, abs=1e-12)
    information = ic.mutual_information(source, target, estimator=ic.Discrete())
    assert information == pytest.approx(pyinform.mutual_info(source, target) * np.log(2), abs=1e-12)
    assert ic.entropy(source, ic.Discrete()) == pytest.approx(pyinform.block_entropy(source, 1) * np.log(2), abs=1e-12)


def test_pooled_realisations_agree_with_pyinform(rng):
    sources, targets = rng.integers(0, 3, (2, 40, 12))
    ours = ic.transfer_entropy(sources, targets, estimator=ic.Discrete(), pooled=True)
    assert ours == pytest.approx(pyinform.transfer_entropy(sources, targets, k=1) * np.log(2), abs=1e-12)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        pd.Series,
        np.float32,
        np.uint8,
        np.int32,
        lambda x: x * 10**15,
        lambda x: x / 7,
        lambda x: x.astype(str),
    ],
)
def test_symbols_may_be_of_any_kind(rng, convert):
    x, y = rng.integers(0, 4, (2, 300))
    expected = twins.information([x[:-1]], [y[1:]], [y[:-1]])
    assert ic.transfer_entropy(convert(x), convert(y), estimator=ic.Discrete()) == pytest.approx(expected, abs=1e-12)


def test_ksg_agrees_with_scikit_learn(rng):
    x = standard(rng.standard_normal(2000))
    y = standard(np.sin(2 * x) + 0.5 * rng.standard_normal(2000))
    expected = mutual_info_regression(x[:, None], y, n_neighbors=4, random_state=0)[0]
    assert ic.mutual_information(x, y, estimator=ic.KSG(k=4)) == pytest.approx(expected, abs=1e-6)


def test_ksg_agrees_with_ennemi(rng):
    x, y = map(standard, coupled(rng, 3000, 0.5).values())
    expected = ennemi.estimate_mi(y, x, 1, k=4, cond=y, cond_lag=1, preprocess=False).item()
    assert ic.transfer_entropy(x, y, estimator=ic.KSG(k=4)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("estimator", "tolerance"), [(ic.Gaussian(), 0.003), (ic.KSG(), 0.006), (ic.Binned(), 0.012)])
def test_autoregressive_pair_has_its_closed_form(rng, estimator, tolerance):
    x, y = coupled(rng, 200_000, 0.5).values()
    assert ic.transfer_entropy(x, y, estimator=estimator) == pytest.approx(0.13483, abs=tolerance)
    assert ic.transfer_entropy(y, x, estimator=estimator) == pytest.approx(0, abs=tolerance / 2 + 0.002)


@pytest.mark.parametrize("estimator", [ic.Gaussian(), ic.KSG()])
def test_gaussian_closed_forms(rng, estimator):
    a, b, c = rng.standard_normal((3, 30_000))
    assert ic.entropy(1e3 * a, estimator) == pytest.approx(np.log(2 * np.pi * np.e * 1e6) / 2, abs=0.02)
    assert ic.entropy(np.c_[a, a + b], estimator) == pytest.approx(np.log(2 * np.pi * np.e), abs=0.03)
    assert ic.mutual_information(np.c_[a, b], a + b + c, estimator=estimator) == pytest.approx(np.log(3) / 2, abs=0.02)
    assert ic.mutual_information(a + b, a + c, given=a, estimator=estimator) == pytest.approx(0, abs=0.01)


def lattice(rng, local_map, coupling, low, high, steps, skipped):
    """A ring of 100 maps, each driven by the one before."""
    state, states = rng.uniform(low, high, 100), np.empty((steps, 100))
    for step in range(-skipped, steps):
        state = local_map(coupling * np.roll(state, 1) + (1 - coupling) * state)
        states[max(step, 0)] = state
    return states.T


@pytest.mark.parametrize("coupling", [0.03, 0.05])
def test_schreibers_tent_maps(rng, coupling):
    sites = lattice(rng, lambda x: np.where(x < 0.5, 2 * x, 2 - 2 * x), coupling, 0, 1, 30_000, 5000)
    halves = ic.Binned(edges=[0.5])
    bits = ic.transfer_entropy(sites[:-1], sites[1:], estimator=halves, pooled=True) / np.log(2)
    assert bits == pytest.approx(0.77**2 * coupling**2 / np.log(2), rel=0.1)


def test_schreibers_ulam_maps(rng):
    """Information runs forward only, and stops where the lattice falls into a cycle of period two."""

    def both_ways(coupling):
        first, second = lattice(rng, lambda x: 2 - x * x, coupling, -2, 2, 10_000, 30_000)[:2]
        estimator = ic.Binned(bins=8, edges="width")
        return ic.transfer_entropy(first, second, estimator=estimator), ic.transfer_entropy(
            second, first, estimator=estimator
        )

    forward, backward = both_ways(0.5)
    assert forward > 0.6
    assert backward < 0.15 * forward
    assert both_ways(0.18) == pytest.approx((0, 0), abs=0.01)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("scale", [1e-200, 1e-5, 1e200])
def test_units_do_not_matter(rng, estimator, scale):
    x, y = coupled(rng, 1000, 0.5).values()
    x = np.maximum(x, 0).round(1)
    expected = ic.transfer_entropy(x, y, estimator=estimator)
    assert ic.transfer_entropy(x * scale, y + 273.15, estimator=estimator) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_local_values_average_to_the_estimate(rng, estimator):
    x, y = coupled(rng, 800, 0.5).values()
    x[::9] = np.nan
    for whole, local, arguments in (
        (ic.entropy, ic.local_entropy, [x]),
        (ic.mutual_information, ic.local_mutual_information, [x, y]),
        (ic.transfer_entropy, ic.local_transfer_entropy, [x, y]),
    ):
        assert np.nanmean(local(*arguments, estimator=estimator)) == pytest.approx(
            whole(*arguments, estimator=estimator)
        )


def test_no_lag_reaches_across_a_gap(rng):
    x, y = rng.integers(0, 3, (2, 500)).astype(float)
    x[rng.random(500) < 0.2] = y[rng.random(500) < 0.2] = np.nan
    triples = np.array([x[:-2], y[2:], y[1:-1]])
    source, future, past = triples[:, ~np.isnan(triples).any(axis=0)]
    expected = twins.information([source], [future], [past])
    assert ic.transfer_entropy(x, y, 2, ic.Discrete()) == pytest.approx(expected, abs=1e-12)
    masked = np.ma.masked_equal(np.nan_to_num(x, nan=-9999), -9999)
    assert ic.transfer_entropy(masked, y, 2, ic.Discrete()) == pytest.approx(expected, abs=1e-12)


def test_histories_and_conditions_reach_what_one_step_cannot(rng):
    x, z = rng.integers(0, 2, (2, 4000))
    two_steps, with_other = np.roll(x, 1) ^ np.roll(x, 2), np.roll(x ^ z, 1)
    assert ic.transfer_entropy(x, with_other, estimator="discrete") < 0.005
    assert ic.transfer_entropy(x, with_other, estimator="discrete", given=z) == pytest.approx(np.log(2), abs=0.005)
    assert ic.transfer_entropy(x, two_steps, estimator="discrete") < 0.005
    assert ic.transfer_entropy(x, two_steps, estimator="discrete", source_history=2) == pytest.approx(
        np.log(2), abs=0.005
    )


def test_ksg_on_rain_finds_nothing_and_repeats_itself(rng):
    first, second = np.maximum(lfilter([1], [1, -0.3], rng.standard_normal((2, 5000))) - 0.3, 0).round(1)
    value = ic.transfer_entropy(first, second, estimator=ic.KSG())
    assert abs(value) < 0.02
    assert ic.transfer_entropy(first, second, estimator=ic.KSG()) == value


@pytest.mark.parametrize("estimator", [ic.KSG(), ic.Gaussian()])
def test_degenerate_series_get_a_finite_explained_result(rng, estimator):
    x, noise = rng.standard_normal((2, 2000))
    with pytest.warns(ic.EstimateWarning, match="function of the other"):
        assert 2 < ic.mutual_information(x, 3 * x, estimator=estimator) < 14
    with pytest.warns(ic.EstimateWarning, match="function of the other"):
        assert 1 < ic.transfer_entropy(x, np.roll(x, 1), estimator=estimator) < 14
    with pytest.warns(ic.EstimateWarning, match="constant"):
        assert ic.mutual_information(x, np.full(2000, 0.1), estimator=estimator) == 0
    with pytest.warns(ic.EstimateWarning, match="constant"):
        assert ic.entropy(np.full(2000, 0.1), estimator) == 0
    with pytest.warns(ic.EstimateWarning, match="function of the other"):
        assert np.isfinite(ic.entropy(np.c_[x, x], estimator))
    single = ic.mutual_information(x, x + noise, estimator=estimator)
    assert ic.mutual_information(np.c_[x, x], x + noise, estimator=estimator) == pytest.approx(single)
    assert ic.mutual_information(x, x + noise, given=x, estimator=estimator) == pytest.approx(0, abs=0.01)


def test_many_conditions_need_no_dense_table(rng):
    x, y, *given = rng.integers(0, 3, (62, 300))
    given = [np.tile(column[:30], 10) for column in given]
    value = ic.mutual_information(x, y, np.column_stack(given), ic.Discrete())
    assert value == pytest.approx(twins.information([x], [y], given), abs=1e-12)


def test_f_information_of_a_copied_coin():
    x = np.tile([0, 1], 50)
    expected = {"shannon": np.log(2), "chi-squared": 1, "total-variation": 0.5, "hellinger": 1 - np.sqrt(0.5)}
    for name, value in expected.items():
        assert ic.f_information(x, x, name, ic.Discrete()) == pytest.approx(value)
    assert ic.f_information(x, np.repeat([0, 1], 50), "jensen-shannon") == pytest.approx(0, abs=1e-12)
    assert ic.f_information(x, x, lambda u: u * u - 1) == pytest.approx(1)


@pytest.mark.parametrize(
    "estimator", [*ESTIMATORS, ic.Discrete(), ic.KSG(k=9), ic.Binned(edges=[0]), ic.Binned(edges=[0.1, 2])]
)
def test_an_estimator_is_its_text(estimator):
    assert as_estimator(str(estimator)) == estimator


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: ic.mutual_information(x, x[1:]), "differ in length"),
        (lambda x: ic.transfer_entropy(x, x, lag=-1), "swap the series"),
        (lambda x: ic.transfer_entropy(x, x, lag=1.5), "whole number"),
        (lambda x: ic.transfer_entropy(x, x, lag=200), "longer record"),
        (lambda x: ic.entropy(np.append(x, np.inf)), "infinite"),
        (lambda x: ic.entropy(x * np.nan), "Only 0 of 100"),
        (lambda x: ic.entropy([]), "Only 0 of 0"),
        (lambda x: ic.entropy(x, ic.Discrete()), "binned or the KSG"),
        (lambda x: ic.entropy(["a", "b"]), "discrete estimator"),
        (lambda x: ic.entropy([x, x]), "one row per sample"),
        (lambda x: ic.entropy(x[:4], ic.KSG()), "too few for 4 neighbours"),
        (lambda x: ic.entropy(x, "kgs"), "Did you mean 'ksg'"),
        (lambda x: ic.entropy(x, ic.KSG), "not an estimator"),
        (lambda x: ic.Binned(bins=1), "from 2"),
        (lambda x: ic.Binned(edges=[2, 1]), "numbers that rise"),
        (lambda x: ic.transfer_entropy([x, x], [x], pooled=True), "do not match"),
        (lambda x: ic.f_information(x, x, estimator=ic.KSG()), "probabilities of cells"),
    ],
)
def test_bad_input_names_the_fix(rng, call, message):
    with pytest.raises(ic.InputError, match=message):
        call(rng.standard_normal(100))
