"""The export of figures that belong to a tab, not to the open study."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
import panel_material_ui as mui
from matplotlib.figure import Figure
from panel.viewable import Viewer

from dashboard.views.export import Download
from infocore.figures.export import FORMATS, figure_bytes

_FIELD: dict[str, Any] = {"size": "small", "margin": (8, 10, 8, 0)}


class FigureSaver(Viewer):
    """It is out of sight until it is offered figures."""

    def __init__(self) -> None:
        super().__init__()
        self._drawers: Mapping[str, Callable[..., Figure]] = {}
        self._which = mui.Select(label="Figure", width=130, **_FIELD)
        self._format = mui.Select(label="Format", options={name.upper(): name for name in FORMATS}, width=90, **_FIELD)
        widths = {"Two columns (183 mm)": "double", "One column (89 mm)": "single"}
        self._width = mui.Select(label="Width", options=widths, width=200, **_FIELD)
        self._dpi = mui.Select(label="Resolution (dpi)", options=[150, 300, 600], value=300, width=130, **_FIELD)
        self._download = Download(self._prepare, label="Export the figure", variant="outlined")
        self._layout = pn.Row(self._which, self._format, self._width, self._dpi, self._download, visible=False)
        for select in (self._which, self._format):
            select.param.watch(lambda _: self._name(), "value")

    def __panel__(self) -> pn.Row:
        return self._layout

    def offer(self, drawers: Mapping[str, Callable[..., Figure]]) -> None:
        """`drawers` take a `width`, and are named by the stems of their files."""
        self._drawers, self._layout.visible = drawers, bool(drawers)
        if drawers:
            self._which.param.update(options=list(drawers), value=next(iter(drawers)), visible=len(drawers) > 1)
            self._name()

    def _name(self) -> None:
        self._dpi.visible = self._format.value == "png"
        self._download.button.filename = f"{self._which.value}.{self._format.value}"

    def _prepare(self) -> Callable[[], bytes]:
        draw, width, format, dpi = (
            self._drawers[self._which.value],
            self._width.value,
            self._format.value,
            self._dpi.value,
        )
        return lambda: figure_bytes(draw(width=width), format, dpi)
