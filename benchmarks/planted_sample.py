"""Writes the planted-fault sample: `python -m benchmarks.planted_sample sample_runs/planted_fault`."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.faulty_hymod import FAULTS
from benchmarks.scorecard.systems import FORCINGS, hymod_run, leaf_river
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.models.hymod import HYMOD
from infocore.runs.options import ReadOptions, Source

PARAMETERS = np.array([350.0, 0.6, 0.7, 0.03, 0.48])
DESCRIPTION = (
    "A known answer. Before, a fault was planted in the soil's rule: evaporation is held back only once the soil "
    "is half dry. After, it is repaired. Nothing else differs, so the ring belongs on soil moisture alone."
)


def write(folder: Path) -> None:
    models = {"before": FAULTS["evaporation is stressed only when dry"].model, "after": HYMOD}
    runs = {name: hymod_run(model, leaf_river(), PARAMETERS) for name, model in models.items()}
    flow = runs["after"][["streamflow"]]
    runs["observed"] = flow * np.exp(0.1 * np.random.default_rng(0).standard_normal(flow["time"].size))
    for name, run in runs.items():
        run.to_netcdf(folder / f"{name}.nc", encoding={key: {"zlib": True} for key in run.data_vars})
    recipe = Recipe(
        runs={name: Source(folder / f"{name}.nc", ReadOptions()) for name in runs},
        forcings=FORCINGS,
        links=HYMOD.links,
        title="Planted fault: HyMod",
        description=DESCRIPTION,
    )
    (folder / "study.toml").write_text(study_toml(recipe, folder), "utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
