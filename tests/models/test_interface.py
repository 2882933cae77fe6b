from dataclasses import replace

import numba
import numpy as np
import pytest

from infocore import InputError
from infocore.models import Flux, Forcing, Model, Parameter, Process, Store, simulate, transfer
from infocore.models.rules import packed_rules
from tests.models.examples import bucket, documented_code, forcings_of, random_corrections, random_parameters

RAIN = np.array([[1.0], [2.0], [-1.0], [4.0]])


def tank(step, **changes):
    declared = {
        "forcings": [Forcing("rain")],
        "stores": [Store("water", parents=["rain"])],
        "fluxes": [Flux("flow", parents=["water"])],
        "parameters": [Parameter("rate", 0.1, 0.9)],
    }
    return Model(name="Tank", step=step, **declared | changes)


def test_transfer_multiplies_the_odds_by_the_curves():
    rng, model = np.random.default_rng(0), bucket()
    corrections = random_corrections(model, rng, size=2.0)
    available, fraction, inputs = rng.exponential(size=500), rng.random(500), rng.exponential(40, (2, 500))
    curves = sum(np.interp(inputs[k], corrections.knots[0, k], corrections.values[0, k]) for k in range(2))
    odds = fraction / (1 - fraction) * np.exp(np.clip(curves, -3, 3))
    moved = transfer(packed_rules(corrections, 500, 2), 0, available, fraction, tuple(inputs))
    np.testing.assert_allclose(moved, available * odds / (1 + odds))


def test_plain_and_numba_steps_give_the_same_ensemble():
    rng, plain = np.random.default_rng(1), bucket()
    parameters = np.array([random_parameters(plain, rng) for _ in range(4)])
    arguments = forcings_of(plain)[:300], parameters, random_corrections(plain, rng)
    compiled = simulate(replace(plain, step=numba.njit(plain.step)), *arguments)
    np.testing.assert_allclose(simulate(plain, *arguments), compiled, atol=1e-12)
    np.testing.assert_allclose(simulate(plain, arguments[0], parameters[2], arguments[2]), compiled[2], atol=1e-12)


def test_the_manual_runs_a_model():
    namespace = {}
    exec(documented_code("models.md")[1], namespace)
    assert namespace["streamflow"].shape == (2,)
    assert (namespace["streamflow"] > 0).all()


def gives_nan(forcings, stores, parameters, rules):
    return (stores[0] + 1.0,), (np.sqrt(forcings[0]),)


def raises(forcings, stores, parameters, rules):
    if forcings[0] < 0:
        raise ValueError("negative rain")
    return (stores[0],), (0.0,)


def spreads_nan(forcings, stores, parameters, rules):
    flow = np.sqrt(forcings[0])
    return (stores[0] - flow,), (flow,)


def reads_too_far(forcings, stores, parameters, rules):
    flow = (0.1, 0.2)[0 if forcings[0] > 0 else 2]
    return (stores[0],), (flow,)


def gives_two_flows(forcings, stores, parameters, rules):
    return (stores[0],), (np.zeros(2),)


def too_many_fluxes(forcings, stores, parameters, rules):
    return (stores[0],), (0.0, 0.0)


def undeclared_process(forcings, stores, parameters, rules):
    return (stores[0],), (transfer(rules, 0, 1.0, 0.5, (1.0,)),)


@pytest.mark.parametrize("compiled", [False, True], ids=["plain", "numba"])
@pytest.mark.parametrize(
    ("step", "message"),
    [
        (gives_nan, "At step 3, Tank returned nan for 'flow', with rate = 0.5"),
        (spreads_nan, "At step 3, Tank returned nan for 'water', 'flow'"),
        (raises, "At step 3, Tank raised ValueError.*negative rain"),
        (reads_too_far, r"At step 3, Tank raised IndexError.* of test_interface.py: flow = "),
        (gives_two_flows, "At step 1, Tank returned the wrong shape for 'flow'"),
        (too_many_fluxes, r"At step 1, Tank did not return its fluxes \(flow\)"),
        (undeclared_process, "At step 1, Tank raised IndexError.*does not declare"),
    ],
)
def test_a_bad_step_is_named(step, message, compiled):
    with pytest.raises(InputError, match=message):
        simulate(tank(numba.njit(step) if compiled else step), RAIN, [0.5])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda *_: ((0.0,), (np.zeros(7),)), "At step 1.*wrong shape for 'flow'"),
        (lambda *_: None, "Return two tuples"),
        (lambda _, stores, *rest: ((max(stores[0], 1.0),), (0.0,)), "use np.minimum"),
        (numba.njit(lambda forcings, stores, parameters, rules: 1.0), "Return two tuples"),
        (
            numba.njit(lambda forcings, stores, parameters, rules: ((0.0,), (float(len(bucket().name)),))),
            "numba cannot compile",
        ),
    ],
)
def test_a_step_of_the_wrong_form_is_told_the_fix(step, message):
    with pytest.raises(InputError, match=message):
        simulate(tank(step), RAIN, [[0.5], [0.6]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fluxes": [Flux("rain")]}, "declares 'rain' twice"),
        ({"fluxes": [Flux("flow", parents=["watre"])]}, "Did you mean 'water'"),
        ({"parameters": [Parameter("rate", 1, 0)]}, "finite bounds"),
        ({"processes": [Process("release", "water")]}, "a list of 1 to 3 inputs"),
    ],
)
def test_a_bad_declaration_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        tank(raises, **changes)


def test_the_wrong_number_of_parameters_is_refused():
    with pytest.raises(InputError, match="takes the parameters rate"):
        simulate(tank(raises), RAIN, [0.5, 0.5])
