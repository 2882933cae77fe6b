"""The conditions under which a model fails."""

import textwrap
from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from infocore.figures.palette import LIGHT
from infocore.figures.style import fitted, inches, new_figure, styled

_LINE_INCHES = 0.135


@styled()
def conditions_figure(results: Sequence[xr.Dataset], width: str = "double") -> Figure:
    """A panel for each result of `failure_conditions`: the probability of a failure under a rule and elsewhere."""
    letters = 75 if width == "double" else 30
    labels = [_labels(result, letters) for result in results]
    lines = [len(rules) * (max(rule.count("\n") for rule in rules) + 2) for rules in labels]
    figure = new_figure(width, (0.75 + 0.3 * len(results) + _LINE_INCHES * sum(lines)) / inches(width))
    panels = figure.subplots(len(results), sharex=True, squeeze=False, height_ratios=lines)[:, 0]
    for axes, result, rules in zip(panels, results, labels, strict=True):
        _draw_rules(axes, result)
        axes.set_yticks(np.arange(len(rules)), rules)
        axes.set(xlim=(0, 1), ylim=(len(rules) - 0.5, -0.5), title=result.attrs["run_label"])
    panels[-1].set_xlabel("Probability of failure")
    panels[-1].xaxis.set_major_formatter(PercentFormatter(1))
    figure.suptitle(fitted(f"When {results[0].attrs['label']} fails", width), x=0.01, ha="left", size="medium")
    figure.legend(handles=panels[0].lines, loc="outside lower right", ncols=2)
    return figure


def _labels(result: xr.Dataset, letters: int) -> list[str]:
    parts = zip(*(result[name].values for name in ("condition", "failure", "samples")), strict=True)
    labels = [f"{textwrap.fill(words, letters)}\n{failure}; {samples:,} steps" for words, failure, samples in parts]
    return labels or ["No condition was confirmed"]


def _draw_rules(axes: Axes, result: xr.Dataset) -> None:
    rows, elsewhere, under = np.arange(result.sizes["rule"]), result["elsewhere"], result["probability"]
    axes.hlines(rows, elsewhere, under, color=LIGHT.quiet)
    axes.plot(elsewhere, rows, "o", color=LIGHT.muted, mfc=LIGHT.paper, ms=5, label="Otherwise")
    axes.plot(under, rows, "o", color=LIGHT.reds[2], ms=5, label="Under the condition", clip_on=not rows.size)
