"""What should be rewritten? Calibrate a model, assimilate the observations, and identify its rules."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from infocore.analyses import identification_tables as tables
from infocore.analyses.identification_data import Data, fitting_problem, forcing_table, labelled_run, prepared
from infocore.analyses.results import described
from infocore.errors import InputError, listing
from infocore.identification.assimilation import assimilated_run, measurement_errors
from infocore.identification.calibration import calibrate, equally_good
from infocore.identification.corrections import learn_corrections
from infocore.identification.curves import place_knots
from infocore.identification.ranking import rank_processes
from infocore.identification.uncertainty import parameter_uncertainty
from infocore.kernels import Floats
from infocore.models import Model, simulate
from infocore.models.catalogue import as_model
from infocore.models.rules import Corrections
from infocore.models.simulation import balance_errors
from infocore.runs.convert import as_run
from infocore.settings.identification import IdentificationSettings
from infocore.study import Study
from infocore.work import checkpoint


@dataclass(frozen=True)
class IdentifiedModel:
    """A model with its calibrated parameters and the corrections that were learnt."""

    model: Model
    parameters: Floats
    corrections: Corrections

    def run(self, forcings: xr.Dataset | pd.DataFrame) -> xr.Dataset:
        """A free run on any forcings, from the model's initial stores."""
        run = as_run(forcings, "forcings")
        table = forcing_table(self.model, run)
        return labelled_run(
            self.model, run["time"], table, simulate(self.model, table, self.parameters, self.corrections)
        )


@dataclass(frozen=True, kw_only=True)
class Identification:
    study: Study
    """before (calibrated), after (identified), observed, assimilated, and each equally good alternative."""
    model: IdentifiedModel
    skill: xr.Dataset
    processes: xr.Dataset
    parameters: xr.Dataset
    rules: xr.Dataset
    balances: dict[str, float]
    """The most that the identified run gained or lost, for each balance of the model."""
    settings: IdentificationSettings

    @property
    def finding(self) -> str:
        """Which process to rewrite, in a sentence."""
        return _finding(self.processes, bool(self.model.corrections.values.any()))


def identify(
    data: xr.Dataset | pd.DataFrame | Study,
    model: Model | str = "hymod",
    settings: IdentificationSettings | None = None,
    *,
    title: str = "",
) -> Identification:
    """Run the three stages on `data`, which holds the model's forcings and the observations under its names.

    Of a Study, the observed run is used, with any forcings that only another run holds.
    """
    model, settings = as_model(model), settings or IdentificationSettings()
    if isinstance(data, Study):
        settings = settings.updated({"period": settings.period or data.calibration})
    given = prepared(model, observations(data), settings)
    problem, seed = fitting_problem(given, settings), settings.seed

    calibration = calibrate(problem, seed)
    position, parameters = calibration.position, problem.parameters(calibration.position)
    others = equally_good(problem, calibration, settings.alternatives, seed)
    errors = measurement_errors(problem, position)
    assimilated = assimilated_run(
        problem, given.forcings, parameters, errors, members=settings.members, lag=settings.lag, seed=seed
    )
    curves = place_knots(problem, position)
    ranking = rank_processes(problem, position, curves, seed)
    checkpoint("Learning the corrections")
    corrections = curves.corrections(np.zeros(curves.size))
    if ranking.correctable:
        corrections = learn_corrections(problem, calibration, curves)

    identified = simulate(model, given.forcings, parameters, corrections)
    stages = {
        "calibrated": given.labelled(simulate(model, given.forcings, parameters)),
        "assimilated": given.labelled(assimilated),
        "identified": given.labelled(identified),
    }
    alternatives = [given.labelled(simulate(model, given.forcings, other)) for other in problem.parameters(others)]
    uncertainty = parameter_uncertainty(problem, calibration, seed)
    return Identification(
        study=_study(given, problem.names, stages, alternatives, title),
        model=IdentifiedModel(model, parameters, corrections),
        skill=described(tables.skill_table(given, stages), settings, ()),
        processes=described(tables.process_table(model, ranking), settings, ()),
        parameters=described(tables.parameter_table(problem, position, others, uncertainty), settings, ()),
        rules=described(tables.rule_table(problem, parameters, corrections), settings, ()),
        balances=balance_errors(model, given.forcings, parameters, identified),
        settings=settings,
    )


def observations(data: xr.Dataset | pd.DataFrame | Study) -> xr.Dataset:
    """The one run, of forcings and observations, that `identify` learns from."""
    if not isinstance(data, Study):
        return as_run(data, "data")
    if data.observed is None:
        raise InputError("Identification needs observations. Give the study an observed run.")
    if data.remove_cycles:
        raise InputError("A model cannot be run on anomalies. Use the study without remove_cycles.")
    forcings = {name: run[name] for run in reversed(data.runs.values()) for name in data.forcings if name in run}
    return data.observed.assign({name: values for name, values in forcings.items() if name not in data.observed})


def _study(
    data: Data,
    fitted: tuple[str, ...],
    stages: dict[str, xr.Dataset],
    alternatives: list[xr.Dataset],
    title: str,
) -> Study:
    model, before = data.model, stages["calibrated"]
    forcings = [forcing.name for forcing in model.forcings]
    measured = {name: before[name].copy(data=series.values) for name, series in data.observed.items()}
    labels = [before[name].attrs["label"].lower() for name in fitted]
    return Study(
        before=before,
        after=stages["identified"],
        observed=before[forcings].assign(measured),
        other_runs={
            "assimilated": stages["assimilated"],
            **{f"alternative_{index}": run for index, run in enumerate(alternatives, 1)},
        },
        forcings=forcings,
        links=model.links or None,
        calibration=data.calibration,
        title=title or model.name,
        description=f"{model.name} before and after system identification, with its rules learnt from the "
        f"observed {listing(labels)}.",
    )


def _finding(processes: xr.Dataset, corrected: bool) -> str:
    if not processes.sizes["process"]:
        return "The model declares no process, so there was nothing to correct."
    if not processes["stands_out"].any():
        kept = "; the corrections are spread over them all" if corrected else ", so the rules are unchanged"
        return f"No process stands out from noise{kept}."
    first = processes.isel(process=processes["stands_out"].values.argmax())
    return (
        f"Look first at {first['process'].item()}: correcting it alone removes "
        f"{first['removed'].item():.1%} of the weighted error."
    )
