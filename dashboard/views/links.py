"""The shown links as a ranked table. A click on a row selects its link."""

from typing import Any

import pandas as pd
import panel as pn
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import Drawn, fill, follow, table
from infocore.figures.display import Link
from infocore.report.summary import column_titles, readable_links

_PADDING, _LONGEST_LINK = 4, 48  # in letters
_NUMBER = {"type": "money", "precision": 3, "thousand": False, "negativeSign": "−"}


def _widths(rows: pd.DataFrame, titles: dict[str, str], numbers: list[str]) -> dict[str, str]:
    """Each column's share of the table follows its longest text. The link takes what is left."""
    letters = {
        column: _PADDING + max([len(titles[column]) + 1, *([6] if column in numbers else rows[column].map(len))])
        for column in map(str, rows)
    }
    letters["link"] = min(letters["link"], _LONGEST_LINK)
    return {column: f"{100 * letters[column] / sum(letters.values()):.1f}%" for column in list(letters)[1:]}


class LinkTable(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._links: list[Link] = []
        self._drawn = Drawn()
        self._table = table(
            disabled=True,
            selectable=1,
            max_height=420,
        )
        self._table.on_click(self._clicked)
        follow(state, "findings display", self._update)
        follow(state, "link", self._mark)

    def _update(self) -> None:
        findings, links = self._state.findings, self._state.shown_links()
        if not self._drawn.differs(links, findings.choices):
            return
        self._links = list(zip(links["source"], links["target"], strict=True))
        rows = readable_links(findings, links)
        titles = column_titles(findings)
        numbers = list(rows.select_dtypes("number"))
        widths = _widths(rows, titles, numbers)
        rows[numbers] = rows[numbers].astype(object).where(rows[numbers].notna(), None)
        formatters, right = dict.fromkeys(numbers, _NUMBER), dict.fromkeys(numbers, "right")
        fill(
            self._table,
            rows,
            titles,
            widths=widths,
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
