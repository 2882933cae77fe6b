"""The figures of the paper's experiments."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from infocore.figures.display import Display
from infocore.figures.network.figure import network_figure
from infocore.figures.palette import FURTHER_COLOURS, LIGHT, RUN_COLOURS
from infocore.figures.style import BAND_ALPHA, new_figure, plain_log_ticks, styled

CALIBRATED_NETWORK = Display(quantity="before")
_COLOURS = (*RUN_COLOURS.values(), *FURTHER_COLOURS)
_MARKERS = "os^"
_BENCHMARKS = {"networks": "Default benchmark", "paper": "The paper's benchmark"}


@styled()
def ranking_figure(result: xr.Dataset, width: str = "double") -> Figure:
    """Figure A.1. Bars are one standard deviation over the bootstraps, cut off at 0 and 1."""
    figure, panels = _panels(result.sizes["rain_noise"], "Probability of the model", width, 0.32)
    places = np.arange(result.sizes["flow_noise"])
    for axes, nash in zip(panels, result["probability"], strict=True):
        mean, spread = nash.mean("bootstrap").values, nash.std("bootstrap").values
        for index, (name, share) in enumerate((("Nash cascade", mean), ("abc", 1 - mean))):
            reach = np.minimum(spread, [share, 1 - share])
            look = {
                "color": _COLOURS[index],
                "hatch": "////" * index,
                "edgecolor": LIGHT.paper,
                "linewidth": 0,
            }
            axes.bar(
                places + 0.36 * (index - 0.5),
                share,
                0.34,
                yerr=reach,
                label=name,
                error_kw={"lw": 0.7, "ecolor": LIGHT.ink},
                **look,
            )
        axes.axhline(0.5, color=LIGHT.muted, linewidth=0.5, linestyle=":")
        axes.set_xticks(places, [f"{noise:g}" for noise in result["flow_noise"].values])
        axes.set(title=f"Assumed noise on rain: {float(nash['rain_noise']):g} mm/d", ylim=(0, 1.02))
        axes.set_xlabel("Assumed noise on flow (mm/d)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled()
def convergence_figure(result: xr.Dataset, width: str = "double") -> Figure:
    """Figure B.1."""
    figure, panels = _panels(result.sizes["benchmark"], "Information captured (nats)", width, 0.4)
    sizes = result["size"].values
    for axes, benchmark in zip(panels, result["benchmark"].values, strict=True):
        for index, noise in enumerate(result["rain_noise"].values):
            curve, colour = result.sel(benchmark=benchmark, rain_noise=noise), _COLOURS[index]
            for name, look in (("in_sample", {"linestyle": "--", "mfc": LIGHT.paper}), ("out_of_sample", {})):
                label = f"{name.replace('_', ' ').capitalize()}, rain noise {noise:g} mm/d"
                axes.plot(sizes, curve[name], color=colour, marker=_MARKERS[index], label=label, **look)
                band = curve[f"{name}_low"], curve[f"{name}_high"]
                axes.fill_between(sizes, *band, color=colour, alpha=BAND_ALPHA, linewidth=0)
        axes.set(title=_BENCHMARKS[benchmark], xlabel="Training days", xscale="log")
        axes.set_xticks(sizes)
        axes.set_xticks([], minor=True)
        plain_log_ticks(axes.xaxis)
    panels[0].set_ylim(0, None)
    columns = result.sizes["rain_noise"] if width == "double" else 1
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns)
    return figure


@styled()
def estimate_figure(result: xr.Dataset, width: str = "double") -> Figure:
    """Figure B.2. Bars are one standard deviation over the cascades."""
    figure, panels = _panels(2, "Missing information (nats)", width, 0.38)
    titles = {"data": "Missing from the data", "model": "Missing from the Nash cascades"}
    for axes, (part, title) in zip(panels, titles.items(), strict=True):
        lines = {"True, as the paper defines it": result[f"true_{part}"].isel(benchmark=0)}
        lines |= {label: result[f"estimated_{part}"].sel(benchmark=name) for name, label in _BENCHMARKS.items()}
        for index, (label, values) in enumerate(lines.items()):
            table = values.values.reshape(values.sizes["rain_noise"], -1)
            look = {"color": _COLOURS[index - 1], "linestyle": "--"} if index else {"color": LIGHT.ink}
            spread = table.std(axis=1) if part == "model" else None
            # A small shift keeps the bars apart.
            places = result["rain_noise"].values + (0.04 * (index - 1) if part == "model" else 0)
            axes.errorbar(
                places,
                table.mean(axis=1),
                spread,
                marker=_MARKERS[index],
                elinewidth=0.6,
                label=label,
                **look,
            )
        axes.axhline(0, color=LIGHT.muted, linewidth=0.5)
        axes.set(title=title, xlabel="Noise on rain (mm/d)")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3 if width == "double" else 1
    )
    return figure


def _panels(count: int, y_title: str, width: str, aspect: float) -> tuple[Figure, list[Any]]:
    """Panels on one scale: in a row with this `aspect` across two columns, or else one above another."""
    wide = width == "double"
    figure = new_figure(width, aspect if wide else 0.25 + 0.55 * count)
    panels = list(figure.subplots(*((1, count) if wide else (count, 1)), sharey=True, squeeze=False).flat)
    for axes in panels[: 1 if wide else count]:
        axes.set_ylabel(y_title)
    return figure, panels


def bayesian_network_figure(comparison: xr.Dataset, width: str = "double") -> Figure:
    """Figure C.2, with the information that each link of the calibrated model carries."""
    return network_figure(comparison, CALIBRATED_NETWORK, width)


def change_figure(comparison: xr.Dataset, width: str = "double") -> Figure:
    """Figure C.4."""
    return network_figure(comparison, Display(), width)
