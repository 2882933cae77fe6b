"""A link in each part of the record."""

import re
from collections.abc import Mapping

import xarray as xr
from matplotlib.figure import Figure

from infocore.figures.diagnosis import dots_by_part
from infocore.figures.missing_curves import SEASONS
from infocore.figures.style import fitted, styled

_NAMES = {"low": "Lower half", "high": "50 to 90%", "extreme": "Top tenth", **SEASONS}
_TITLES = {"season": "Season", "window": "Window", "step": "Time step"}


@styled()
def parts_figure(
    parts: xr.Dataset, labels: Mapping[str, str], run_labels: Mapping[str, str], width: str = "single"
) -> Figure:
    kind, _, detail = (text.strip() for text in parts.attrs["by"].partition(":"))
    names = [_NAMES.get(name, name) for name in map(str, parts["part"].values)]
    days = [re.sub(r" \d\d:\d\d:\d\d", "", name) for name in names]
    names = days if len(set(days)) == len(days) else names
    link = " → ".join(labels[parts.attrs[end]] for end in ("source", "target"))
    figure = dots_by_part(
        parts, [name.replace(" to ", "\nto ") if len(name) > 20 else name for name in names], run_labels, link, width
    )
    figure.axes[0].set_ylabel(fitted(_TITLES.get(kind) or f"Regime of {labels.get(detail, detail)}", 24))
    return figure
