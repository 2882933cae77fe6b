"""The tabs below the network."""

from collections.abc import Callable, Mapping

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import follow


class Tabs(Viewer):
    def __init__(self, state: State, views: Mapping[str, Callable[[State], Viewer]]) -> None:
        super().__init__()
        self._state = state
        self._views = list(views.values())
        self._holders = [pn.Column(sizing_mode="stretch_width") for _ in views]
        self._tabs = mui.Tabs(
            *zip(views, self._holders, strict=True),
            sizing_mode="stretch_width",
            margin=(0, 0, 14, 0),
            sx={
                "& .MuiTab-root, & .MuiTabs-root": {"minHeight": "38px", "paddingBlock": 0},
                "minHeight": "38px",
            },
        )
        state.tabs = list(views)
        self._tabs.param.watch(lambda _: self._build(), "active")
        self._build()
        follow(state, "tab_name", lambda: setattr(self._tabs, "active", state.tabs.index(state.tab_name)))

    def _build(self) -> None:
        self._state.param.update(tab=self._views[self._tabs.active], tab_name=self._state.tabs[self._tabs.active])
        if not (holder := self._holders[self._tabs.active]).objects:
            holder.append(self._views[self._tabs.active](self._state))

    def __panel__(self) -> mui.Tabs:
        return self._tabs
