import numpy as np
import pytest

from benchmarks.faulty_hymod import FAULTS
from infocore.io.identified_model import load_model
from infocore.models import simulate
from infocore.models.catalogue import BUILT_IN
from infocore.models.hymod import HYMOD
from infocore.models.simulation import Ensemble, balance_errors, store_levels
from tests.models.examples import (
    FLUX_TOWER,
    HYMOD_PARAMETERS,
    LEAF_RIVER,
    forcings_of,
    random_corrections,
    random_parameters,
)


def plain_hymod(forcings, capacity, exponent, split, slow_rate, quick_rate):
    """Moore's store as the integral of its distribution of capacities, then linear tanks."""
    most, soil, tanks, flows = capacity / (exponent + 1), 0.0, np.zeros(4), []
    for rain, potential in forcings:
        level = capacity * (1 - (1 - soil / most) ** (1 / (exponent + 1)))
        wetted = most * (1 - (1 - min(level + rain, capacity) / capacity) ** (exponent + 1))
        runoff, soil = rain - (wetted - soil), max(wetted - potential * wetted / most, 0)
        passing = split * runoff
        for tank in range(3):
            tanks[tank], passing = (tanks[tank] + passing) * np.array([1 - quick_rate, quick_rate])
        tanks[3], base = (tanks[3] + (1 - split) * runoff) * np.array([1 - slow_rate, slow_rate])
        flows.append(passing + base)
    return flows


@pytest.mark.parametrize("seed", range(3))
def test_hymod_follows_its_equations(seed):
    forcings, parameters = forcings_of(HYMOD)[:800], random_parameters(HYMOD, np.random.default_rng(seed))
    flow = simulate(HYMOD, forcings, parameters, keep=["streamflow"])[:, 0]
    np.testing.assert_allclose(flow, plain_hymod(forcings, *parameters), atol=1e-10)


@pytest.mark.parametrize("model", BUILT_IN.values(), ids=BUILT_IN)
def test_no_correction_breaks_a_balance_or_a_bound(model):
    rng, forcings = np.random.default_rng(0), forcings_of(model)
    for _ in range(30):
        parameters = random_parameters(model, rng)
        record = simulate(model, forcings, parameters, random_corrections(model, rng, size=2.0))
        assert max(balance_errors(model, forcings, parameters, record).values()) < 1e-8
        stores = record[:, : len(model.stores)]
        assert (stores >= store_levels(model, parameters[None], "lower") - 1e-9).all()
        assert (stores <= store_levels(model, parameters[None], "upper") + 1e-9).all()


def test_a_leak_shows_in_the_balance():
    forcings = forcings_of(HYMOD)
    record = simulate(HYMOD, forcings, HYMOD_PARAMETERS)
    record[100, HYMOD.column("streamflow")] += 0.25
    assert balance_errors(HYMOD, forcings, HYMOD_PARAMETERS, record)["water"] == pytest.approx(0.25)


def slopes_of_one_step(model, parameters, corrections, forcing, stores):
    """For each variable, the gradients of its new and its last value in the step's forcings and stores."""
    count, point = len(forcing), np.concatenate([forcing, stores])

    def stepped(point):
        ensemble = Ensemble(model, parameters, corrections)
        ensemble.stores[0] = point[count:]
        return np.concatenate([point[:count], ensemble.advance(point[:count])[0, 0]])

    basis = np.eye(len(point))
    new = np.array([stepped(point + 1e-6 * row) - stepped(point - 1e-6 * row) for row in basis]).T / 2e-6
    names = [item.name for item in (*model.forcings, *model.variables)]
    return dict(zip(names, new, strict=True)), dict(zip(names[count:], basis[count:], strict=False))


def unexplained(gradient, known):
    basis = np.array([row / (np.linalg.norm(row) or 1.0) for row in known]).T
    return np.linalg.norm(gradient - basis @ np.linalg.lstsq(basis, gradient, rcond=1e-5)[0])


@pytest.mark.parametrize("folder", [LEAF_RIVER, FLUX_TOWER], ids=lambda folder: folder.name)
def test_the_links_are_the_bayesian_network(folder):
    """A variable is a function of others just where its gradient lies in the span of theirs."""
    identified = load_model(folder)
    model, fit = identified.model, (identified.parameters, identified.corrections)
    forcings = forcings_of(model)
    record, needed = simulate(model, forcings, *fit), set()
    for step in np.flatnonzero((forcings > 1).all(axis=1))[20::15]:
        new, last = slopes_of_one_step(model, *fit, forcings[step], record[step - 1, : len(model.stores)])
        for variable in (variable for variable in model.variables if variable.parents):
            own = [last.get(variable.name, 0 * new[variable.name])]
            # Soil and leaves act as the last step left them. Everything else acts within the step.
            causes = {name: (last if name.startswith(("soil", "leaf")) else new)[name] for name in variable.parents}
            size = np.linalg.norm(new[variable.name])
            assert unexplained(new[variable.name], [*own, *causes.values()]) < 1e-4 * size, variable.name
            for parent in causes:
                others = [gradient for name, gradient in causes.items() if name != parent]
                if unexplained(new[variable.name], [*own, *others]) > 1e-4 * size:
                    needed.add((parent, variable.name))
    # Latent heat depends on the resistance and on both of its causes, so any one of the three is implied.
    assert {target for _, target in set(model.links) - needed} <= {"latent_heat"}


def test_what_an_identified_tank_keeps_tells_what_it_released():
    identified = load_model(LEAF_RIVER)
    pairs = ["quick_1", "quick_1_outflow", "quick_3", "quick_flow", "slow", "slow_flow"]
    record = simulate(HYMOD, forcings_of(HYMOD), identified.parameters, identified.corrections, pairs)
    for kept, released in record.T.reshape(3, 2, -1):
        assert (np.diff(kept[np.argsort(kept + released)]) > -1e-12).all()


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_changes_the_rules_that_it_names(fault):
    forcings = forcings_of(HYMOD)[:400]
    record = simulate(fault.model, forcings, HYMOD_PARAMETERS)
    assert balance_errors(fault.model, forcings, HYMOD_PARAMETERS, record)["water"] < 1e-9
    _, _, _, slow_rate, quick_rate = HYMOD_PARAMETERS
    now, last = record[1:], record[:-1]
    expected = {}
    for step, stores in enumerate(last[:, :5]):
        ensemble = Ensemble(HYMOD, HYMOD_PARAMETERS)
        ensemble.stores[0] = stores
        row = ensemble.advance(forcings[step + 1])[0, 0]
        for name in ("soil", "quick_1", "slow"):
            expected.setdefault(name, []).append(row[HYMOD.column(name)])
    expected["quick_2"] = (1 - quick_rate) * last[:, 2] + quick_rate * now[:, 1]
    expected["quick_3"] = (1 - quick_rate) * last[:, 3] + quick_rate * now[:, 2]
    expected["streamflow"] = now[:, 3] * quick_rate / (1 - quick_rate) + now[:, 4] * slow_rate / (1 - slow_rate)
    changed = {name for name, values in expected.items() if not np.allclose(values, now[:, HYMOD.column(name)])}
    assert changed == set(fault.changed)
