"""Downloads: every export of the library, just as the page shows it."""

import asyncio
import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.jobs import as_input_error
from dashboard.state import State
from dashboard.views.parts import CHOICE, Text, bar_button, follow, problem
from infocore.errors import Cancelled
from infocore.io.workspace import ENDING
from infocore.markup import tag
from infocore.report.bundle import report_archive
from infocore.report.exports import EXPORTS, Export, Presentation
from infocore.report.workspace import workspace_bytes
from infocore.work import Monitor, monitored

_REPORT = Export(
    "report",
    "Everything, as a report",
    ("zip",),
    lambda findings, shown, _: [report_archive(findings, shown)],
)
_WORKSPACE = "A workspace holds the data, the settings, the results and the layout in one file, for Open files."


class Download(Viewer):
    """A button whose file is made off the tab's thread. `prepare` reads the state and returns the maker."""

    def __init__(self, prepare: Callable[[], Callable[[], bytes]], **options: Any) -> None:
        super().__init__()
        self._prepare = prepare
        self._status = Text()
        self.button = mui.FileDownload(callback=self._make, margin=0, **options)
        self._monitor = monitor = Monitor()
        pn.state.on_session_destroyed(lambda _: monitor.cancelled.set())

    async def _make(self) -> io.BytesIO:
        # The browser saves a file when the data change, so the same file twice needs a change between.
        self.button.data = None
        # Not the button's own `loading`: after a quick file the browser can send it back, and it stays on for good.
        self._status.show(tag("p", "Making the file…", class_="quiet", role="status"))
        try:
            with monitored(self._monitor):
                content = await asyncio.to_thread(self._prepare())
            self._status.show()
            return io.BytesIO(content)
        except Cancelled:
            return io.BytesIO()  # the tab has gone
        except Exception as error:
            self._status.show(problem(str(as_input_error(error))))
            raise

    def __panel__(self) -> pn.Column:
        return pn.Column(self.button, self._status.pane, margin=(8, 0))


class ExportDialog(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.button = bar_button("Export", self._open)
        self._dialog = mui.Dialog(title="Export", show_close_button=True, close_on_click=True, width_option="xs")
        self.button.disabled = True
        follow(state, "findings", lambda: setattr(self.button, "disabled", False))

    def _build(self) -> None:
        self._what = mui.Select(label="What", **CHOICE)
        self._format = mui.RadioButtonGroup(**CHOICE)
        widths = {"Two columns (183 mm)": "double", "One column (89 mm)": "single"}
        self._width = mui.RadioButtonGroup(options=widths, **CHOICE)
        self._dpi = mui.Select(label="Resolution (dpi)", options=[150, 300, 600], value=300, **CHOICE)
        self._download = Download(self._prepare, label="Download")
        for widget in (self._what, self._format):
            widget.param.watch(lambda _: self._offer(), "value")
        note = Text(tag("p", "Figures are exported just as you filtered and arranged them.", class_="quiet"))
        saving = Download(self._workspace, label="Save workspace", filename=f"workspace{ENDING}", variant="outlined")
        self._saving = saving.button
        kept = Text(margin=(12, 0, 0, 0))
        kept.show(tag("h2", "Come back to this screen"), tag("p", _WORKSPACE, class_="quiet"))
        parts = (note.pane, self._what, self._format, self._width, self._dpi, self._download, kept.pane, saving)
        self._dialog.objects = [pn.Column(*parts, width=380)]

    def _open(self) -> None:
        if not self._dialog.objects:
            self._build()
        findings, shown = self._state.findings, self._shown()
        exports = (export for export in (*EXPORTS, _REPORT) if export.offered(findings, shown))
        self._what.options = {export.title: export for export in exports}
        self._saving.filename = f"{file_stem(findings.study.title) or 'workspace'}{ENDING}"
        self._offer()
        self._dialog.open = True

    def _offer(self) -> None:
        formats = self._what.value.formats
        chosen = self._format.value if self._format.value in formats else formats[0]
        self._format.param.update(options={name.upper(): name for name in formats}, value=chosen)
        self._width.visible = chosen in ("svg", "pdf", "png", "zip")
        self._dpi.visible = chosen in ("png", "zip")
        self._download.button.filename = f"{self._what.value.name}.{chosen}"

    def _shown(self) -> Presentation:
        return self._state.presentation(width=self._width.value, dpi=self._dpi.value)

    def _prepare(self) -> Callable[[], bytes]:
        export, arguments = self._what.value, (self._state.findings, self._shown(), [self._format.value])
        return lambda: export.content(*arguments)[0]

    def _workspace(self) -> Callable[[], bytes]:
        return partial(workspace_bytes, self._state.findings, self._shown(), self._state.tab_name)

    def __panel__(self) -> mui.Dialog:
        return self._dialog


def file_stem(title: str) -> str:
    """The words of `title`, which every system takes as a file's name."""
    return "-".join(re.findall(r"\w+", title.lower()))[:60]
