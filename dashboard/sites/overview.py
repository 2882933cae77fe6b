"""Three cards: where changes start, which links changed, and the missing information."""

from pathlib import Path

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.sites.bars import share_bars, spread_boxes
from dashboard.sites.state import SitesState
from dashboard.views.parts import Text, card
from infocore.batch.exports import CAPTIONS, SPREAD_CAPTION, link_views
from infocore.figures.sites.shares import STARTS
from infocore.markup import tag

_CSS = Path(__file__).with_name("sites.css").read_text("utf-8")


class Overview(Viewer):
    def __init__(self, state: SitesState) -> None:
        super().__init__()
        self._state = state
        self._starts, self._links, self._missing = (Text(css_classes=[name]) for name in ("starts", "links", "missing"))
        for text in (self._starts, self._links, self._missing):
            text.pane.stylesheets = [*text.pane.stylesheets, _CSS]
        self._views = {shares.title: shares for shares in link_views(state.batch)}
        small = {"& .MuiToggleButton-root": {"padding": "0 8px", "fontSize": "11.5px", "whiteSpace": "nowrap"}}
        self._view = mui.RadioButtonGroup(options=list(self._views), size="small", margin=0, sx=small)
        self._view.param.watch(lambda _: self._update(), "value")
        state.param.watch(lambda _: self._update(), "theme")
        self._update()

    def _update(self) -> None:
        batch, theme = self._state.batch, self._state.theme
        if len(batch.starts):
            self._starts.show(tag("h2", STARTS.title), share_bars(batch.starts, STARTS, theme), _note(CAPTIONS[STARTS]))
        if shares := self._views.get(self._view.value):
            self._links.show(share_bars(batch.links, shares, theme))
        if len(batch.missing):
            title = tag("h2", "Missing information ", tag("span", "in nats"))
            self._missing.show(title, spread_boxes(batch.missing), _note(SPREAD_CAPTION))

    def __panel__(self) -> pn.Row:
        batch = self._state.batch
        title = Text(tag("h2", "Links"), align="center").pane
        parts = (
            (len(batch.starts), 5, [self._starts.pane]),
            (len(self._views), 8, [pn.Row(title, self._view, sizing_mode="stretch_width"), self._links.pane]),
            (len(batch.missing), 6, [self._missing.pane]),
        )
        cards = []
        for _, share, content in (part for part in parts if part[0]):
            cards.append(box := card(*content))
            box.styles = box.styles | {"flex": f"{share} 1 0"}
        return pn.Row(*cards, sizing_mode="stretch_width", styles={"gap": "10px"})


def _note(text: str) -> str:
    return tag("p", text, class_="quiet", style="margin-top: 8px")
