"""The network as a figure for a paper, with its legend and colour bar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

from infocore.figures.display import Display
from infocore.figures.network.diagram import BADGE, Diagram
from infocore.figures.network.legend import Entry, legend_entries
from infocore.figures.network.marks import Scale
from infocore.figures.network.matrix import Matrix
from infocore.figures.network.nodes import FONT, RING, ROLES, Points, fill_of, outline, text_width
from infocore.figures.network.scene import Scene, scene
from infocore.figures.palette import LIGHT, readable_on
from infocore.figures.style import FONT_SIZE, inches, styled

_KEY = 0.55  # points per unit in the legend
_BAR, _ROW = 92.0, 12.0  # the colour bar's width and a legend row's height, in points
_TALLEST = 700.0  # a journal's page, in points


class _Sheet:
    """Axes in the geometry's own units, each of which is `unit` points long."""

    def __init__(self, figure: Figure, corner: Points, size: Points, unit: float, bottom: float) -> None:
        page = figure.get_size_inches() * 72
        wide, high = size * unit / page
        self.axes: Axes = figure.add_axes(((1 - wide) / 2, bottom / page[1], wide, high))
        self.axes.set(xlim=(corner[0], corner[0] + size[0]), ylim=(corner[1] + size[1], corner[1]))
        self.axes.set_axis_off()
        self.unit = unit
        self.shift = np.zeros(2)  # of the panel that is being drawn

    def line(self, points: Points, colour: str, width: float, dashed: bool = False) -> None:
        style = (0, (3, 2.5)) if dashed else "-"
        x, y = (points + self.shift).T
        self.axes.plot(x, y, color=colour, lw=width * self.unit, ls=style, solid_capstyle="butt", zorder=1)

    def shape(self, points: Points, fill: str, edge: str = "none", width: float = 0.9) -> None:
        self.axes.add_patch(Polygon(points + self.shift, fc=fill, ec=edge, lw=width * self.unit, clip_on=False))

    def text(self, x: float, y: float, text: str, colour: str = LIGHT.ink, **style: object) -> None:
        options: dict = {"ha": "center", "va": "center_baseline" if "\n" not in text else "center"} | style
        self.axes.text(x + self.shift[0], y + self.shift[1], text, size=FONT * self.unit, color=colour, **options)

    def badge(self, centre: Points, sign: str, colour: str) -> None:
        self.axes.add_patch(Circle(tuple(centre + self.shift), BADGE, fc=LIGHT.paper, ec=colour, lw=1.2 * self.unit))
        for stroke in np.eye(2)[: 2 if sign == "+" else 1] * BADGE * 0.55:
            self.line(np.array([centre - stroke, centre + stroke]), LIGHT.ink, 1.2)


@styled()
def network_figure(
    comparison: xr.Dataset,
    display: Display,
    width: str = "double",
    ringed: Sequence[str] = (),
    run_labels: Mapping[str, str] | None = None,
) -> Figure:
    points = inches(width) * 72
    shown = scene(comparison, display, ringed, run_labels, width)
    sheet = _page(shown, points)
    for panel in shown.panels:
        if panel.title:
            size = max(FONT * sheet.unit, FONT * _KEY)
            sheet.axes.text(*panel.title_at, panel.title, size=size, weight="bold", va="center")
        sheet.shift = panel.shift
        if isinstance(panel.geometry, Matrix):
            _draw_matrix(sheet, panel.geometry)
        else:
            _draw_diagram(sheet, panel.geometry)
    # Lines and patches are layered by kind unless told otherwise; here the order of drawing counts.
    for order, artist in enumerate(sheet.axes.get_children()):
        artist.set_zorder(order)
    figure = sheet.axes.figure
    assert isinstance(figure, Figure)
    return figure


def _page(shown: Scene, points: float) -> _Sheet:
    """A figure that is `points` wide with its legend in place, and the sheet above it."""
    entries, scales = legend_entries(shown), shown.scales
    corner, size = shown.extent
    room = (points - _BAR - 34) / _KEY
    places = _flowed(entries, room)
    key_height = max(_ROW * (places[-1][1] + 1 if places else 0), 32.0 * len(scales))
    unit = min(points / size[0], (_TALLEST - key_height - 10) / size[1], (FONT_SIZE + 0.5) / FONT)
    figure = Figure(figsize=(points / 72, (size[1] * unit + key_height + 10) / 72))
    key_size = np.array([points, key_height]) / _KEY
    key = _Sheet(figure, np.zeros(2), key_size, _KEY, bottom=3)
    for entry, (x, row) in zip(entries, places, strict=True):
        # A sample line is as wide as the arrows that it stands for.
        entry = replace(entry, width=entry.width * unit / _KEY)
        _draw_entry(key, entry, np.array([x + (_BAR + 30) / _KEY, (row + 0.6) * _ROW / _KEY]), scales[0])
    for row, scale in enumerate(scales):
        _colour_bar(figure, scale, top=key_height + 3 - 32 * row)
    return _Sheet(figure, corner, size, unit, bottom=key_height + 8)


def _flowed(entries: list[Entry], room: float) -> list[tuple[float, int]]:
    """The start and the row of each entry. The nodes' shapes begin a row of their own."""
    places, x, row = [], 0.0, 0
    first_shape = next((entry for entry in entries if entry.symbol in ROLES), None)
    for entry in entries:
        length = 30 + text_width(entry.text)
        if x and (x + length > room or entry is first_shape):
            x, row = 0.0, row + 1
        places.append((x, row))
        x += length + 12
    return places


def _draw_entry(sheet: _Sheet, entry: Entry, start: Points, scale: Scale) -> None:
    centre = start + np.array([12, 0])
    if entry.symbol in "+−":
        sheet.badge(centre, entry.symbol, scale.ramp(LIGHT)[2])
    elif entry.symbol in ROLES:
        sheet.shape(centre + outline(entry.symbol, 24, 14), fill_of(entry.symbol, LIGHT), LIGHT.muted)
    elif entry.symbol == "cell":
        sheet.shape(centre + outline("store", 14, 14), LIGHT.grid)
    elif entry.symbol == "ring":
        sheet.shape(centre + outline("flux", 24, 14), "none", LIGHT.reds[-1], 2)
    else:
        colour = LIGHT.muted if entry.symbol == "width" else LIGHT.quiet
        sheet.line(np.array([start, start + np.array([24, 0])]), colour, entry.width, entry.symbol == "dashed")
    sheet.text(start[0] + 30, start[1], entry.text, ha="left")


def _colour_bar(figure: Figure, scale: Scale, top: float) -> None:
    wide, high = figure.get_size_inches() * 72
    axes = figure.add_axes((10 / wide, (top - 18) / high, _BAR / wide, 5 / high))
    ramp = LinearSegmentedColormap.from_list("ramp", scale.ramp(LIGHT))
    bar = figure.colorbar(ScalarMappable(Normalize(0, scale.ticks[-1]), ramp), cax=axes, orientation="horizontal")
    ticks = scale.ticks if sum(len(f"{tick:g}") for tick in scale.ticks) < 16 else (0, scale.ticks[-1])
    bar.set_ticks(ticks, labels=[f"{tick:g}" for tick in ticks], size=FONT * _KEY)
    axes.spines["outline"].set_visible(False)
    axes.tick_params(length=2, pad=1.5)
    axes.set_title(scale.title, size=FONT * _KEY, pad=3.5)


def _draw_diagram(sheet: _Sheet, network: Diagram) -> None:
    for arrow in network.arrows:
        colour = network.scale.colour(arrow.mark, LIGHT)
        sheet.line(arrow.shaft, LIGHT.paper, arrow.mark.width + 2)
        sheet.line(arrow.shaft, colour, arrow.mark.width, arrow.mark.dashed)
        sheet.shape(arrow.head, colour)
    for arrow in network.arrows:
        if arrow.badge is not None:
            sheet.badge(arrow.badge, arrow.mark.sign, network.scale.colour(arrow.mark, LIGHT))
    for node in network.nodes:
        if node.ringed:
            sheet.shape(node.outline(RING), "none", LIGHT.reds[-1], 2)
        sheet.shape(node.outline(), fill_of(node.role, LIGHT), LIGHT.grid if node.faded else LIGHT.muted)
        sheet.text(node.x, node.y, node.text, LIGHT.quiet if node.faded else LIGHT.ink)


def _draw_matrix(sheet: _Sheet, cells: Matrix) -> None:
    for line in cells.grid:
        sheet.line(line, LIGHT.grid, 0.8)
    for cell in cells.cells:
        colour = cells.fill(cell, LIGHT)
        sheet.shape(cell.outline(), colour)
        if cell.mark.sign:
            sheet.text(cell.x, cell.y, cell.mark.sign, readable_on(colour))
    for label in cells.labels:
        colour = LIGHT.muted if label.name is None else LIGHT.ink
        sheet.text(label.x, label.y, label.text, colour, ha=label.align, rotation=label.angle, rotation_mode="anchor")
