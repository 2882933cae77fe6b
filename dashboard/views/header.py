"""The bar at the top: which study is open, what is being computed, and any notice below it."""

from typing import Any

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import Text, bar_button, control, follow, problem
from infocore.markup import tag


class StudyPicker(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        white = {"color": "white", "& fieldset": {"borderColor": "#FFFFFF55"}, "& svg": {"color": "white"}}
        select = mui.Select(size="small", width=270, margin=(0, 6, 0, 24), align="center", sx=white)
        self._select = control(select, state, "request uploaded", self._read, state.open)

    def _read(self) -> dict[str, Any]:
        state = self._state
        names = [*state.library, *(request.name for request in (state.uploaded, state.request) if request)]
        return {"options": list(dict.fromkeys(names)), "value": state.request.name}

    def __panel__(self) -> mui.Select:
        return self._select


class Progress(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._text = Text(width=230, height=26, sizing_mode="fixed", align="center", styles={"color": "white"})
        self._stop = bar_button("Stop", state.stop)
        self._stop.visible = False
        follow(state, "progress", self._update)

    def _update(self) -> None:
        self._stop.visible = self._state.progress is not None
        if self._state.progress is None:
            self._text.show()
            return
        stage, fraction = self._state.progress
        bar = tag("div", tag("i", style=f"width: {max(fraction, 0.03):.0%}"))
        self._text.show(tag("div", tag("p", f"{stage}…", class_="line"), bar, class_="progress", role="status"))

    def __panel__(self) -> pn.Row:
        return pn.Row(pn.HSpacer(), self._text.pane, self._stop, sizing_mode="stretch_width", align="center")


class Notice(Viewer):
    """What was left out of an address or a workspace. It goes with the next results."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._text = Text(margin=(6, 2, 0, 2), css_classes=["notice"])

        def update() -> None:
            self._text.show(problem(state.notice))
            self._text.pane.visible = bool(state.notice)

        follow(state, "notice", update)

    def __panel__(self) -> pn.pane.HTML:
        return self._text.pane
