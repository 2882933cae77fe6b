"""The information budget of each run, and what a model adds to the data-only priors."""

import textwrap
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from infocore.analyses.missing_words import rounded
from infocore.figures.display import shortened
from infocore.figures.missing_curves import draw_band, places, run_legend
from infocore.figures.palette import LIGHT
from infocore.figures.style import FONT_SIZE, fitted, inches, new_figure, run_line, styled

_CAPTURED = {"facecolor": LIGHT.blues[2], "label": "Captured by the run"}
_MISSING = {
    "facecolor": LIGHT.reds[1],
    "hatch": "////",
    "edgecolor": LIGHT.paper,
    "linewidth": 0,
    "label": "Missing (a lower bound)",
}
_BEYOND = {
    "facecolor": LIGHT.blues[0],
    "hatch": "....",
    "edgecolor": LIGHT.blues[2],
    "linewidth": 0,
    "label": "Captured beyond the benchmark",
}
_REST = {"facecolor": LIGHT.grid, "label": "Captured by neither"}
_SKILLS = {"missing": "Missing", "nse": "NSE", "kge": "KGE", "bias": "Bias"}
_HEADER: dict[str, Any] = {"ha": "right", "color": LIGHT.muted, "annotation_clip": False}


@styled()
def budget_figure(result: xr.Dataset, width: str = "double") -> Figure:
    """A bar for each run and variable of `missing_information`, with its NSE, KGE and bias beside it."""
    count, runs, wide = result.sizes["variable"], result.sizes["run"], width == "double"
    height = (0.55 if wide else 1.0) + count * ((0.58 if wide else 0.72) + 0.16 * runs)
    figure = new_figure(width, height / inches(width))
    panels = figure.subplots(count, 2, squeeze=False, sharex="col", width_ratios=(2.2 if wide else 0.9, 1))
    for index, (bars, table) in enumerate(panels):
        budget = result.isel(variable=index)
        _draw_bars(bars, budget)
        _draw_skills(table, budget, FONT_SIZE if wide else 6)
        title = f"{shortened(budget['label'].item(), 40)}, {budget['scored'].item()}"
        # In one column the title runs on over the table's heads.
        bars.set_title(title if wide else fitted(title, 46), pad=6 if wide else 22, size=FONT_SIZE + 0.5 * wide)
    panels[-1, 0].set_xlabel("Information (nats)")
    parts = [_CAPTURED, _MISSING, *([_BEYOND] if (result["missing"] < 0).any() else [])]
    parts += [_REST] if result["entropy"].notnull().any() else []
    label = f"Benchmark, with the {100 * result.attrs['level']:.4g}% interval of the gap"
    marker = Line2D([], [], color=LIGHT.ink, marker="D", linewidth=0.7, label=label)
    handles = [*(Patch(**part) for part in parts), marker]  # type: ignore[arg-type]
    columns = len(handles) if wide and len(handles) < 5 else 3 if wide else 1
    figure.legend(handles=handles, loc="outside lower center", ncols=columns, columnspacing=1.0, handlelength=1.4)
    return figure


def _draw_bars(axes: Axes, budget: xr.Dataset) -> None:
    rows = np.arange(budget.sizes["run"])
    captured, benchmark, missing = (budget[name].values for name in ("captured", "benchmark", "missing"))
    shared = np.minimum(captured, benchmark)
    spans = (
        (0, budget["entropy"].values, _REST),
        (0, shared, _CAPTURED),
        (shared, benchmark - shared, _MISSING),
        (shared, captured - shared, _BEYOND),
    )
    for left, length, look in spans:
        axes.barh(rows, np.nan_to_num(length), 0.66, np.nan_to_num(left), **look)
    reach = missing - budget["low"].values, budget["high"].values - missing
    axes.errorbar(benchmark, rows, xerr=reach, fmt="D", color=LIGHT.ink, elinewidth=0.7)
    axes.set_yticks(rows, budget["run_label"].values)
    axes.tick_params(labelbottom=True)
    axes.set(ylim=(rows.size - 0.5, -0.5))


def _draw_skills(axes: Axes, budget: xr.Dataset, size: float) -> None:
    axes.set(xlim=(-0.8, len(_SKILLS) - 1), ylim=(budget.sizes["run"] - 0.5, -0.5), xticks=[], frame_on=False)
    axes.set_yticks([])
    units = {"missing": "nats", "bias": textwrap.shorten(budget["units"].item(), 22, placeholder="…")}
    for column, (name, title) in enumerate(_SKILLS.items()):
        # Units have a line of their own, where long ones can run on under the scores that have none.
        for words, rise in ((title, 12), (f"({units[name]})" if units.get(name) else "", 3)):
            axes.annotate(words, (column, -0.5), (0, rise), textcoords="offset points", size=size, **_HEADER)
        for row, value in enumerate(budget[name].values):
            axes.text(column, row, _skill(name, value), ha="right", va="center", size=size)


def _skill(name: str, value: float) -> str:
    if np.isnan(value):
        return "–"
    return f"{float(f'{value:.2g}'):+g}".replace("-", "−") if name == "bias" else rounded(value)


@styled()
def priors_figure(curve: xr.Dataset, width: str = "double") -> Figure:
    """The result of `model_information_curve`: each prior's divergence and gain through time."""
    count, wide = curve.sizes["prior"], width == "double"
    figure = new_figure(width, 0.5 if wide else 0.15 + 0.4 * count)
    shape = (2, count) if wide else (count, 2)
    panels = figure.subplots(*shape, squeeze=False, sharex=True, sharey="row" if wide else "col")
    panels = panels if wide else panels.T
    for row, name in zip(panels, ("divergence", "gain"), strict=True):
        for column, axes in enumerate(row):
            axes.axhline(0, color=LIGHT.muted, linewidth=0.5)
            axes.set(xlabel="Time", ylabel=f"{name.capitalize()} (nats)")
            x = places(axes, curve["time"])
            for position, run in enumerate(curve["run"].values):
                line = curve.isel(run=position, prior=column)
                values = (line[f"{name}{end}"] for end in ("", "_low", "_high"))
                draw_band(axes, x, *values, **run_line(run, position))
            if not axes.get_subplotspec().is_last_row():
                axes.set_xlabel("")
    for axes, label in zip(panels[0], curve["prior_label"].values, strict=True):
        axes.set_title(label)
    run_legend(figure, panels[0, 0].lines[1:], curve, width)
    return figure
