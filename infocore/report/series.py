"""Which series are on show, and their skill as people read it."""

import numpy as np
import pandas as pd
import xarray as xr

from infocore import timeaxis
from infocore.analyses.missing_words import rounded
from infocore.analyses.series import series_of, series_skill
from infocore.figures.display import Display, Link
from infocore.figures.series import Stack
from infocore.study import Study

PEAKS_KEY = "Where steps are too many to draw, the lowest and the highest of each stretch are kept."
PART_NAMES = {"all": "", "outside calibration": " outside the calibration period", "calibration": " of calibration"}


def compared_variables(study: Study) -> list[str]:
    return [name for name in study.variables if series_of(study, name)]


def shown_variables(study: Study, display: Display, link: Link | None) -> tuple[str, ...]:
    """The chosen variable, or else the link's ends. The last is the one that is scored."""
    known = compared_variables(study)
    return (display.series,) if display.series in known else link or (known[-1],)


def shown_skill(study: Study, variable: str, stack: Stack, span: str | None) -> xr.Dataset:
    """The skill on the steps in sight that pass the filters."""
    first, last = stack.ends(span)
    steps = stack.analysed.copy()
    steps[:first] = steps[last + 1 :] = False
    return series_skill(study, variable, steps)


def span_words(stack: Stack, span: str | None) -> str:
    (first, last), index = stack.ends(span), stack.time.to_index()
    return f"{timeaxis.moment(index[first])} to {timeaxis.moment(index[last])}, {last + 1 - first:,} steps"


def readable_skill(study: Study, skill: xr.Dataset) -> pd.DataFrame:
    """One part of a skill, with only the columns that it fills."""
    units = f" ({skill.attrs['units']})" if skill.attrs["units"] else ""
    titles = {"mean": f"Mean{units}", "peak": f"Peak{units}", "bias": f"Bias{units}", "nse": "NSE", "kge": "KGE"}
    table = pd.DataFrame({"Run": [study.run_labels[run] for run in skill["run"].values]})
    for name, title in titles.items():
        if skill[name].count():
            table[title] = [_number(name, value) for value in skill[name].values]
    return table


def _number(name: str, value: float) -> str:
    if np.isnan(value):
        return ""
    if name in ("nse", "kge"):
        return rounded(value)
    return (f"{float(f'{value:.2g}'):+,g}" if name == "bias" else f"{float(f'{value:.4g}'):,g}").replace("-", "−")
