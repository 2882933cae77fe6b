"""The information budget of each run, and what a model adds to the data-only priors."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from infocore.figures.missing_curves import draw_band, places
from infocore.figures.palette import LIGHT
from infocore.figures.style import inches, new_figure, run_line, styled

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
_REST = {"facecolor": LIGHT.grid, "label": "Not extracted"}
_SKILLS = {"missing": "Missing", "nse": "NSE", "kge": "KGE", "bias": "Bias"}


@styled()
def budget_figure(result: xr.Dataset) -> Figure:
    """A bar for each run and variable of `missing_information`, beside its NSE, KGE and bias."""
    count = result.sizes["variable"]
    figure = new_figure("double", (0.5 + count * (0.45 + 0.26 * result.sizes["run"])) / inches("double"))
    panels = figure.subplots(count, 2, squeeze=False, sharey=True, width_ratios=(2.2, 1))
    for index, (bars, table) in enumerate(panels):
        budget = result.isel(variable=index)
        _draw_bars(bars, budget)
        _draw_skills(table, budget)
    panels[-1, 0].set_xlabel("Information (nats)")
    parts = [_CAPTURED, _MISSING, *([_BEYOND] if (result["missing"] < 0).any() else [])]
    parts += [_REST] if result["entropy"].notnull().any() else []
    label = f"Benchmark, with the {100 * result.attrs['level']:.4g}% interval of the gap"
    marker = Line2D([], [], color=LIGHT.ink, marker="D", linewidth=0.7, label=label)
    handles = [*(Patch(**part) for part in parts), marker]  # type: ignore[arg-type]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), columnspacing=1.0, handlelength=1.4)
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
    axes.set(title=f"{budget['label'].item()}, {budget['scored'].item()}", ylim=(rows.size - 0.5, -0.5))


def _draw_skills(axes: Axes, budget: xr.Dataset) -> None:
    axes.set(xlim=(-0.8, len(_SKILLS) - 1))
    axes.set_axis_off()
    for column, (name, title) in enumerate(_SKILLS.items()):
        units = budget["units"].item() if name == "bias" else ""
        axes.text(
            column,
            -0.6,
            f"{title}\n({units})" if units else title,
            ha="right",
            va="bottom",
            color=LIGHT.muted,
        )
        for row, value in enumerate(budget[name].values):
            text = "–" if np.isnan(value) else f"{value:+.2g}" if name == "bias" else f"{value:.2f}"
            axes.text(column, row, text.replace("-", "−"), ha="right", va="center")


@styled()
def priors_figure(curve: xr.Dataset) -> Figure:
    """The result of `model_information_curve`: one column for each prior, divergence above and gain below."""
    figure = new_figure("double", 0.5)
    panels = figure.subplots(2, curve.sizes["prior"], squeeze=False, sharex=True, sharey="row")
    measures = {"divergence": "Divergence from\nthe prior (nats)", "gain": "Gain on the\nobservations (nats)"}
    for row, (name, title) in zip(panels, measures.items(), strict=True):
        row[0].set_ylabel(title)
        for column, axes in enumerate(row):
            axes.axhline(0, color=LIGHT.muted, linewidth=0.5)
            x = places(axes, curve["time"])
            for position, run in enumerate(curve["run"].values):
                line = curve.isel(run=position, prior=column)
                values = (line[f"{name}{end}"] for end in ("", "_low", "_high"))
                draw_band(axes, x, *values, label=line["run_label"].item(), **run_line(run, position))
    for axes, label in zip(panels[0], curve["prior_label"].values, strict=True):
        axes.set_title(label)
    figure.legend(
        panels[0, 0].lines[1:],
        curve["run_label"].values,
        loc="outside lower center",
        ncols=min(curve.sizes["run"], 6),
    )
    return figure
