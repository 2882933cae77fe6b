"""The shown links as a ranked table. A click on a row, or the arrow keys, select a link."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.keys import RowKeys
from dashboard.views.parts import Drawn, Text, column_title, fill, follow, quiet, table
from infocore.figures.display import Link, labels, link_table, ranked, shortened
from infocore.report.summary import column_titles, counted, readable_links
from infocore.report.terms import meaning

_PADDING, _LETTER, _NUMBER_WIDTH, _TABLE_WIDTH = 19, 6.0, 62, 1120  # in pixels, on a laptop
_LEAST_LINK = 40  # letters
_HOW = "Click a row, or press Tab to reach the table and then ↑ and ↓, to select a link."
_WORDED = ("finding", "stated", "verdict")
_NUMBER = {"type": "money", "precision": 3, "thousand": False, "negativeSign": "−"}


def _widths(rows: pd.DataFrame, titles: dict[str, str], numbers: list[str]) -> dict[str, int]:
    """The room that each column needs, but for the link's, which takes what is left."""
    widths = {}
    for column in map(str, rows.columns[1:]):
        cells = () if column in numbers else rows[column].unique()
        letters = max(
            [3 + len(titles[column].partition(" (")[0]), *map(len, [*titles[column].split(" (")[1:], *cells])]
        )
        widths[column] = max(round(_PADDING + _LETTER * letters), _NUMBER_WIDTH)
    return widths


def _room(widths: dict[str, int]) -> int:
    """The letters that are left for the names of a link's ends."""
    return int((_TABLE_WIDTH - sum(widths.values()) - _PADDING) / _LETTER) - 4


def _fitted(source: str, target: str, room: int) -> str:
    """Both ends of a link stay in sight."""
    ends = ((source, target), (target, source))
    return " → ".join(shortened(end, max(room // 2, room - len(other))) for end, other in ends)


def _terms(rows: pd.DataFrame) -> str:
    cells = (cell for column in _WORDED if column in rows for cell in rows[column].unique())
    return ", ".join(sorted({word for cell in cells for word in re.split(", | → ", cell) if meaning(word)}))


class LinkTable(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._links: list[Link] = []
        self._drawn, self._filters = Drawn(), state.display
        self._table = table(disabled=True, selectable=1, max_height=420, css_classes=["link-table"])
        self._table.on_click(self._clicked)
        self._keys = RowKeys(child=self._table, sizing_mode="stretch_width", margin=0)
        self._keys.step = self._step
        self._all = mui.Switch(size="small", margin=(0, 0, 0, 10), visible=False)
        self._all.param.watch(lambda _: self._update(), "value")
        self._note = Text(align="center", margin=(6, 0))
        follow(state, "findings display tab", self._update, later=True)
        follow(state, "link", self._mark)

    def _update(self) -> None:
        state, findings, earlier = self._state, self._state.findings, self._filters
        if state.tab is not LinkTable or findings is None:
            return
        self._filters = replace(state.display, positions={}, series=None, span=None)
        if not self._drawn.differs(findings.comparison, findings.choices, self._all.value) and earlier == self._filters:
            return
        links, total = state.shown_links(), int(findings.comparison["analysed"].values.sum())
        self._all.param.update(label=f"List all {counted(total, 'link')}", visible=len(links) < total)
        if self._all.value:
            links = ranked(link_table(findings.comparison), state.display.quantity)
        self._links = list(zip(links["source"], links["target"], strict=True))
        rows = readable_links(findings, links)
        titles = column_titles(findings)
        numbers = list(rows.select_dtypes("number"))
        widths, names = _widths(rows, titles, numbers), labels(findings.comparison)
        if _room(widths) < _LEAST_LINK:
            del rows["samples"], widths["samples"]  # the selected link's card has them
        room = max(_room(widths), _LEAST_LINK // 2)
        rows["link"] = [_fitted(names[source], names[target], room) for source, target in self._links]
        terms = _terms(rows)
        self._note.show(quiet(f"{_HOW} Terms: {terms}." if terms else _HOW))
        rows[numbers] = (rows[numbers].round(3) + 0.0).astype(object).where(rows[numbers].notna(), None)
        formatters, right = dict.fromkeys(numbers, _NUMBER), dict.fromkeys(numbers, "right")
        fill(
            self._table,
            rows,
            {column: column_title(title) for column, title in titles.items()},
            widths=widths,
            editors=dict.fromkeys(rows),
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

    def _step(self, rows: int, order: list[int]) -> None:
        if links := [self._links[row] for row in order if 0 <= row < len(self._links)]:
            place = links.index(self._state.link) if self._state.link in links else -1
            self._state.select(links[min(max(place + rows, 0), len(links) - 1)])

    def __panel__(self) -> pn.Column:
        below = pn.Row(self._note.pane, self._all, sizing_mode="stretch_width")
        return pn.Column(self._keys, below, sizing_mode="stretch_width")
