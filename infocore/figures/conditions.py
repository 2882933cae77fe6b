"""The conditions under which a model fails."""

import textwrap

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from infocore.figures.palette import LIGHT
from infocore.figures.style import inches, new_figure, styled


@styled()
def conditions_figure(result: xr.Dataset) -> Figure:
    """Each rule of `failure_conditions`, with the probability of its failure under it and elsewhere."""
    rows = np.arange(result.sizes["rule"])
    figure = new_figure("double", (0.95 + 0.45 * rows.size) / inches("double"))
    axes = figure.subplots()
    title = f"When {result.attrs['label']} fails in the {result.attrs['run_label']} run"
    figure.suptitle(title, x=0.01, ha="left", size="medium")
    if not rows.size:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "No condition was confirmed on held-out blocks.", ha="center", va="center")
        return figure
    axes.hlines(rows, result["elsewhere"], result["probability"], color=LIGHT.quiet)
    axes.plot(result["elsewhere"], rows, "o", color=LIGHT.muted, mfc=LIGHT.paper, ms=5, label="Otherwise")
    axes.plot(
        result["probability"],
        rows,
        "o",
        color=LIGHT.reds[2],
        ms=5,
        label="Under the condition",
        clip_on=False,
    )
    parts = zip(*(result[name].values for name in ("condition", "failure", "samples")), strict=True)
    labels = [f"{textwrap.fill(words, 75)}\n{failure}; {samples:,} steps" for words, failure, samples in parts]
    axes.set_yticks(rows, labels)
    axes.set(xlim=(0, 1), ylim=(rows.size - 0.5, -0.5), xlabel="Probability of that failure")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower right", ncols=2)
    return figure
