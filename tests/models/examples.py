"""Data and models that the tests of models and of identification share."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from infocore.models.rules import KNOTS, MOST_INPUTS, Corrections

ROOT = Path(__file__).parents[2]
LEAF_RIVER = ROOT / "sample_runs" / "leaf_river"
FLUX_TOWER = ROOT / "sample_runs" / "flux_tower"
HYMOD_PARAMETERS = np.array([400.0, 0.3, 0.8, 0.02, 0.45])


@cache
def _table(path):
    return pd.read_csv(path, index_col=0, parse_dates=True)


def river():
    return _table(LEAF_RIVER / "leaf_river.csv").copy()


def forcings_of(model):
    names = [forcing.name for forcing in model.forcings]
    return (_table(FLUX_TOWER / "us_ar1.csv") if "net_radiation" in names else river())[names].to_numpy()


def documented_code(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def bucket():
    """The plain NumPy model of the manual."""
    namespace = {}
    exec(documented_code("models.md")[0], namespace)
    return namespace["model"]


def random_parameters(model, rng):
    return rng.uniform(*np.transpose([(item.lower, item.upper) for item in model.parameters]))


def random_corrections(model, rng, size=1.0):
    shape = (len(model.processes), MOST_INPUTS, KNOTS)
    return Corrections(np.sort(rng.exponential(30.0, shape)), size * rng.standard_normal(shape))
