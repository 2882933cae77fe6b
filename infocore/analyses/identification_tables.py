"""What an identification found, as labelled tables."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from infocore.analyses.identification_data import Data
from infocore.identification.problem import Problem
from infocore.identification.ranking import Ranking
from infocore.identification.uncertainty import Uncertainty
from infocore.kernels import Floats
from infocore.models import Model, transfer
from infocore.models.rules import AVAILABLE, FRACTION, INPUTS, MOST_INPUTS, Corrections, packed_rules
from infocore.models.simulation import trace_processes

_POINTS = 12


def skill_table(data: Data, stages: Mapping[str, xr.Dataset]) -> xr.Dataset:
    """Over (variable, stage, period): mse, nse and samples."""
    observed = data.observed.to_dataarray("variable")
    names = list(observed["variable"].values)
    simulated = xr.concat([run[names].to_dataarray("variable") for run in stages.values()], "stage")
    periods = xr.DataArray(list(data.periods.values()), {"period": list(data.periods)}, ("period", "time"))
    observed = observed.where(periods & np.isfinite(observed))
    mse = ((simulated - observed) ** 2).mean("time")
    variance = ((observed - observed.mean("time")) ** 2).mean("time")
    table = xr.Dataset({"mse": mse, "nse": 1 - mse / variance.where(variance > 0), "samples": observed.count("time")})
    quantities = [data.model.variables[data.model.column(name)] for name in names]
    return (
        table.drop_attrs()
        .transpose("variable", "stage", "period")
        .assign_coords(
            stage=list(stages),
            label=("variable", [item.label or item.name for item in quantities]),
            units=("variable", [item.units for item in quantities]),
        )
    )


def process_table(model: Model, ranking: Ranking) -> xr.Dataset:
    """Over process, from most to least: removed, p and stands_out."""
    columns = {"removed": ranking.removed, "p": ranking.p, "stands_out": ranking.stands_out}
    names = np.array([process.name for process in model.processes], str)
    table = xr.Dataset({key: ("process", values) for key, values in columns.items()}, {"process": names})
    return table.isel(process=np.argsort(-ranking.removed, kind="stable"))


def parameter_table(problem: Problem, position: Floats, others: Floats, uncertainty: Uncertainty) -> xr.Dataset:
    """Over parameter: value, error, error_if_independent, at_bound and each equally good set."""
    declared = problem.model.parameters
    ranges = np.array([item.upper - item.lower for item in declared])
    columns = {
        "value": problem.parameters(position),
        "error": uncertainty.correlated * ranges,
        "error_if_independent": uncertainty.independent * ranges,
        "at_bound": np.abs(position - 0.5) > 0.499,
        **{f"alternative_{index}": problem.parameters(other) for index, other in enumerate(others, 1)},
    }
    return xr.Dataset(
        {key: ("parameter", values) for key, values in columns.items()},
        {
            "parameter": [item.name for item in declared],
            "units": ("parameter", [item.units for item in declared]),
        },
        {
            "memory": uncertainty.errors.memory,
            "narrowing": 1.0 - float(np.exp(np.log(uncertainty.independent / uncertainty.correlated).mean())),
        },
    )


def rule_table(problem: Problem, parameters: Floats, corrections: Corrections) -> xr.Dataset:
    """Over (process, input, point): the share that the original and the corrected rule move, by level.

    A point is the mean over a band of one input that holds a twelfth of what the process had at hand in the
    identified run, so the other inputs take the values that really go with that level.
    """
    processes = problem.model.processes
    trace = trace_processes(problem.model, problem.forcings, parameters, corrections)[problem.first_step :]
    rules = packed_rules(corrections, len(trace), len(processes))
    points = np.full((3, len(processes), MOST_INPUTS, _POINTS), np.nan)
    labels = np.full((len(processes), MOST_INPUTS), "", object)
    for index, process in enumerate(processes):
        available, fraction = trace[:, index, AVAILABLE], trace[:, index, FRACTION]
        inputs = trace[:, index, INPUTS : INPUTS + len(process.inputs)].T
        corrected = transfer(rules, index, 1.0, fraction, tuple(inputs))
        labels[index, : len(inputs)] = process.inputs
        for position, levels in enumerate(inputs if available.any() else ()):
            points[:, index, position] = _band_means(np.array([levels, fraction, corrected]), available)
    dims = ("process", "input", "point")
    return xr.Dataset(
        {name: (dims, values) for name, values in zip(("level", "original", "corrected"), points, strict=True)},
        {
            "process": np.array([process.name for process in processes], str),
            "share": ("process", np.array([process.share for process in processes], str)),
            "label": (dims[:2], labels.astype(str)),
        },
    )


def _band_means(rows: Floats, weights: Floats) -> Floats:
    """The weighted mean of each row within bands of the first row that have equal weight."""
    order = np.argsort(rows[0], kind="stable")
    reached = np.append(0.0, np.cumsum(weights[order]))
    edges = np.linspace(0.0, reached[-1], _POINTS + 1)
    totals = [np.interp(edges, reached, np.append(0.0, np.cumsum((row * weights)[order]))) for row in rows]
    return np.diff(totals) / np.diff(edges)
