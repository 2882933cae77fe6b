"""The shown links as a ranked table. A click on a row selects its link."""

from typing import Any

import panel as pn
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import fill, follow, table
from infocore.figures.display import Link
from infocore.report.summary import column_titles, readable_links

_NUMBER = {"type": "money", "precision": 3, "thousand": False, "negativeSign": "−"}


class LinkTable(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._links: list[Link] = []
        self._drawn: object = None
        self._table = table(
            disabled=True,
            selectable=1,
            max_height=420,
            widths={"link": "30%", "interval": "12%", "lag": "6%"},
        )
        self._table.on_click(self._clicked)
        follow(state, "findings display", self._update)
        follow(state, "link", self._mark)

    def _update(self) -> None:
        findings, links = self._state.findings, self._state.shown_links()
        if links is self._drawn:
            return
        self._drawn = links
        self._links = list(zip(links["source"], links["target"], strict=True))
        rows = readable_links(findings, links)
        numbers = list(rows.select_dtypes("number"))
        rows[numbers] = rows[numbers].astype(object).where(rows[numbers].notna(), None)
        formatters, right = dict.fromkeys(numbers, _NUMBER), dict.fromkeys(numbers, "right")
        fill(
            self._table,
            rows,
            column_titles(findings),
            formatters=formatters,
            text_align=right,
            header_align=right,
        )
        # The browser forgets the selection when the rows change, so it is sent again after them.
        self._table.selection = []
        pn.state.execute(self._mark, schedule=True)

    def _mark(self) -> None:
        self._table.selection = [row for row, link in enumerate(self._links) if link == self._state.link]

    def _clicked(self, event: Any) -> None:
        if event.row < len(self._links):
            self._state.select(self._links[event.row])

    def __panel__(self) -> pn.widgets.Tabulator:
        return self._table
