"""Downloads of the figures and tables across sites, with the scatter as it is shown."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.sites.state import SitesState
from dashboard.views.export import Download
from dashboard.views.parts import CHOICE, bar_button
from infocore.batch.exports import SitesExport, scatter_export, summaries

_SCATTER = "Scatter, as shown"


class SitesExportDialog(Viewer):
    def __init__(self, state: SitesState) -> None:
        super().__init__()
        self._state = state
        self._exports = {export.title: export for export in summaries(state.batch)}
        self._what = mui.Select(label="What", options=[*[_SCATTER] * bool(state.y), *self._exports], **CHOICE)
        self._format = mui.RadioButtonGroup(**CHOICE)
        widths = {"Two columns (183 mm)": "double", "One column (89 mm)": "single"}
        self._width = mui.RadioButtonGroup(options=widths, **CHOICE)
        self._download = Download(self._prepare, label="Download")
        for widget in (self._what, self._format):
            widget.param.watch(lambda _: self._offer(), "value")
        self._offer()
        content = pn.Column(self._what, self._format, self._width, self._download, width=380)
        self._dialog = mui.Dialog(
            content, title="Export", show_close_button=True, close_on_click=True, width_option="xs"
        )
        self.button = bar_button("Export", lambda: setattr(self._dialog, "open", True))

    def _chosen(self) -> SitesExport:
        state = self._state
        return self._exports.get(self._what.value) or scatter_export(state.batch, "scatter", _SCATTER, [state.scatter])

    def _offer(self) -> None:
        export = self._chosen()
        chosen = self._format.value if self._format.value in export.formats else export.formats[0]
        self._format.param.update(options={name.upper(): name for name in export.formats}, value=chosen)
        self._width.visible = chosen != "csv"
        self._download.button.filename = f"{export.name}.{chosen}"

    def _prepare(self) -> Callable[[], bytes]:
        export, format, width = self._chosen(), self._format.value, self._width.value
        return lambda: export.content([format], width)[0]

    def __panel__(self) -> mui.Dialog:
        return self._dialog
