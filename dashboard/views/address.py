"""Keeps the browser's address up to date."""

import json
from collections.abc import Mapping

import panel as pn
from bokeh.models import CustomJS, Spacer
from panel.viewable import Viewer

from dashboard.address import OWN_KEYS, address_text, query_of
from dashboard.state import State
from dashboard.views.parts import follow

# Panel's own Location adds a step to the history for every click, so that Back would no longer leave the page.
_REPLACE = f"""
const own = {json.dumps(sorted(OWN_KEYS))}
const others = location.search.slice(1).split("&").filter(pair => !own.includes(pair.split("=")[0]))
const query = [...others, cb_obj.tags[0]].filter(Boolean).join("&")
history.replaceState(history.state, "", location.pathname + (query && "?" + query) + location.hash)
"""


class AddressBar(Viewer):
    """It shows nothing. Keys of the address that are not this page's stay as they are."""

    def __init__(self, state: State, names: Mapping[str, str]) -> None:
        super().__init__()
        self._state, self._names = state, names
        self._carrier = Spacer(visible=False)
        self._carrier.js_on_change("tags", CustomJS(code=_REPLACE))
        follow(state, "findings display link by second tab_name", self._update)

    def _update(self) -> None:
        if self._state.findings is not None:
            self._carrier.tags = [address_text(query_of(self._state, self._names))]

    def __panel__(self) -> pn.pane.Bokeh:
        return pn.pane.Bokeh(self._carrier, margin=0)
