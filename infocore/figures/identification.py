"""Figures of an identification: the three stages' errors, the series, the ranking and the corrected rules."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from infocore import timeaxis
from infocore.analyses.identification import Identification
from infocore.errors import InputError
from infocore.figures.export import figure_bytes
from infocore.figures.palette import LIGHT, run_colour
from infocore.figures.style import date_ticks, fitted, inches, new_figure, run_line, styled, top_legend
from infocore.figures.ticks import time_title
from infocore.study import Study

STAGE_RUNS = {"calibrated": "before", "assimilated": "assimilated", "identified": "after"}
_HATCHES = ("////", "....", "")
_COLUMNS = 3


def identification_figures(result: Identification) -> dict[str, Figure]:
    """Every figure that applies, by the stem of its file."""
    return {stem: draw() for stem, draw in identification_drawers(result).items()}


def identification_drawers(result: Identification) -> dict[str, Callable[..., Figure]]:
    """What draws each of those figures, at a `width` or else at the one that suits it."""
    drawers = {"skill": partial(skill_figure, result.skill), "series": partial(series_figure, result.study)}
    if result.processes.sizes["process"]:
        drawers |= {
            "processes": partial(ranking_figure, result.processes),
            "rules": partial(rules_figure, result.rules),
        }
    return dict(drawers)


def pdf_files(figures: Mapping[str, Figure]) -> dict[str, bytes]:
    return {f"{stem}.pdf": figure_bytes(figure, "pdf") for stem, figure in figures.items()}


@styled()
def skill_figure(skill: xr.Dataset, width: str | None = None) -> Figure:
    """The mean squared error of each stage in each period, with a panel for each observed variable."""
    figure, panels = _panels(skill.sizes["variable"], width)
    places = np.arange(skill.sizes["period"])
    for axes, name in zip(panels, skill["variable"].values, strict=True):
        own = skill.sel(variable=name)
        for index, (stage, run) in enumerate(STAGE_RUNS.items()):
            look: dict[str, Any] = {
                "color": run_colour(run),
                "hatch": _HATCHES[index],
                "edgecolor": LIGHT.paper,
                "linewidth": 0,
            }
            heights = own["mse"].sel(stage=stage).values
            bars = axes.bar(places + 0.28 * (index - 1), heights, 0.26, label=stage.capitalize(), **look)
            axes.bar_label(bars, fmt="{:.3g}", padding=1, fontsize="small" if len(panels) == 1 else "x-small")
        units = own["units"].item()
        axes.set_xticks(places, [period.capitalize() for period in skill["period"].values])
        axes.set(title=own["label"].item(), ylabel="Mean squared error" + (f"\n({units})²" if units else ""))
        axes.margins(y=0.1)
    return _with_legend(figure, panels[0])


@styled()
def series_figure(study: Study, period: str | None = None, width: str = "double") -> Figure:
    """Each observed series with the calibrated and the identified run: for a river, its hydrographs."""
    if study.observed is None:
        raise InputError("The series are drawn against observations. Give the study an observed run.")
    names = [str(name) for name in study.observed.data_vars if name not in study.forcings]
    shown = timeaxis.in_period(study.time, period) if period else np.ones(study.time.size, bool)
    places, axis_label = _time_places(study.time)
    figure = new_figure(width, (0.85 + 1.4 * len(names)) / inches(width))
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for axes, name in zip(panels, names, strict=True):
        observed = study.observed[name].values[shown]
        axes.plot(places[shown], observed, ".", color=run_colour("observed"), markersize=1.5, label="Observed")
        for stage in ("calibrated", "identified"):
            run = STAGE_RUNS[stage]
            if name in study.runs.get(run, ()):
                values = study.runs[run][name].values[shown]
                axes.plot(places[shown], values, linewidth=0.5, label=stage.capitalize(), **run_line(run))
        if study.calibration and (fitted := timeaxis.in_period(study.time, study.calibration) & shown).any():
            axes.axvspan(*places[fitted][[0, -1]], color=LIGHT.grid, linewidth=0, zorder=0, label="Calibration period")
        axes.set(title=study.variables[name].label, ylabel=study.variables[name].units or "Value")
        axes.margins(x=0)
        if (observed > 10 * np.nanmean(study.observed[name])).any() and axes.dataLim.y0 >= 0:
            _root_scale(axes)
    panels[-1].set_xlabel(axis_label)
    if places.dtype.kind == "M":
        date_ticks(panels[-1].xaxis, 8 if width == "double" else 5)
    return _with_legend(figure, panels[0])


def _root_scale(axes: Axes) -> None:
    """Keep low flows readable beside floods."""
    axes.set_ylim(bottom=0)
    axes.set_yscale("function", functions=(lambda y: np.sign(y) * np.sqrt(np.abs(y)), lambda y: y * np.abs(y)))
    axes.set_ylabel(f"{axes.get_ylabel()}\n(square-root scale)")


def _time_places(time: xr.DataArray) -> tuple[np.ndarray, str]:
    """Where each step lies on the axis. matplotlib knows only the standard calendar."""
    if isinstance(time.to_index(), xr.CFTimeIndex):
        return time.dt.decimal_year.values, "Year"
    return time.values, time_title(time)


@styled()
def ranking_figure(processes: xr.Dataset, width: str = "single") -> Figure:
    """The share of the error that each process alone can remove."""
    figure = new_figure(width, (0.9 + 0.25 * processes.sizes["process"]) / inches(width))
    axes, stands_out = figure.subplots(), processes["stands_out"].values
    colours = np.where(stands_out, run_colour("after"), LIGHT.quiet)
    bars = axes.barh(range(len(colours)), processes["removed"].values, color=colours)
    pairs = zip(processes["removed"].values, stands_out, strict=True)
    axes.bar_label(bars, [f"{share:.1%}" + ("" if clear else ", within noise") for share, clear in pairs], padding=2)
    axes.set_yticks(range(len(colours)), [_sentence(name) for name in processes["process"].values])
    axes.set_xlabel("Weighted error removed\nby correcting it alone")
    axes.set_title("" if stands_out.any() else "No process stands out from noise")
    axes.set_xlim(0, max(float(processes["removed"].max()), 0.01) * (1.2 if stands_out.all() else 1.7))
    axes.xaxis.set_major_formatter(PercentFormatter(1.0))
    axes.locator_params("x", nbins=5)
    axes.invert_yaxis()
    return figure


@styled()
def rules_figure(rules: xr.Dataset, width: str | None = None) -> Figure:
    """Each corrected rule beside the original, against each of its inputs."""
    declared = np.argwhere(rules["label"].values != "")
    figure, panels = _panels(len(declared), width)
    for axes, (process, position) in zip(panels, declared, strict=True):
        curve = rules.isel(process=process, input=position)
        for name, run in (("original", "before"), ("corrected", "after")):
            axes.plot(curve["level"], curve[name], marker=".", label=f"{name.capitalize()} rule", **run_line(run))
        axes.set(
            title=fitted(_sentence(curve["process"].item()), 24),
            xlabel=fitted(curve["label"].item(), 18 if width == "single" else 28),
            ylabel=fitted(curve["share"].item(), 22),
        )
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    return _with_legend(figure, panels[0])


def _sentence(name: str) -> str:
    return name[:1].upper() + name[1:]


def _panels(count: int, width: str | None) -> tuple[Figure, Sequence[Axes]]:
    width = width or ("single" if count == 1 else "double")
    columns = min(count, _COLUMNS) if width == "double" else 1 if count <= 5 else 2
    rows = -(-count // columns)
    figure = new_figure(
        width, (2.6 if count == 1 else 0.3 + (1.95 if width == "double" else 1.55) * rows) / inches(width)
    )
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    handles, labels = axes.get_legend_handles_labels()
    top_legend(figure, dict(zip(labels, handles, strict=True)))
    return figure
