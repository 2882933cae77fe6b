"""A link in each part of the record, and step by step."""

import re
from collections.abc import Mapping

import xarray as xr
from matplotlib.figure import Figure

from infocore.figures.diagnosis import dots_by_part
from infocore.figures.missing_curves import SEASONS
from infocore.figures.series import local_stack, stack_figure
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


def local_figure(
    local: xr.Dataset, run_labels: Mapping[str, str], width: str = "double", span: str | None = None
) -> Figure:
    """The target's series above the link's local transfer entropy, over a period or else over all that was analysed."""
    return stack_figure(local_stack(local), span, run_labels, width)
