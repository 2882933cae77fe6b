"""What was read, where roles, names and links can be corrected and the study file downloaded."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.corrections import NO_ROLE, corrected, links_text
from dashboard.state import Request, State
from dashboard.views.export import Download
from dashboard.views.parts import Text, column_title, fill, follow, table
from infocore.errors import InputError
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.markup import tag
from infocore.study import Study
from infocore.study.inventory import Inventory, inventory
from infocore.study.variables import ROLES

_TITLES = {
    "run": "Run",
    "name": "Name",
    "label": "Label",
    "role": "Role",
    "units": "Units",
    "gaps": "Gaps (steps)",
    "range": "Range",
    "sparkline": "Through time (means)",
    "remark": "Remark",
}
_WIDTHS = {"name": "14%", "label": "14%", "gaps": "7%", "range": "14%", "sparkline": 200, "remark": "12%"}
_EDITORS = dict.fromkeys(_TITLES) | {name: {"type": "input"} for name in ("name", "label")}
_EDITORS["role"] = {"type": "list", "values": [NO_ROLE, *ROLES]}
_HOW = "Click a name, a label or a role to correct it. Variables with the same name are compared across runs."


class DataView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._study: Study | None = None
        self._read = pd.DataFrame()
        self._extent, self._notes = Text(margin=(8, 0)), Text(margin=(8, 0))
        self._table = table(selectable=False, max_height=420, widths=_WIDTHS, css_classes=["data-table"])
        self._links = mui.TextAreaInput(
            label="Links",
            helper_text="One to a line, such as rain -> soil. With none, all pairs are tried.",
            rows=6,
            width=420,
            margin=(14, 20, 0, 0),
        )
        self._apply = mui.Button(label="Apply corrections", margin=(8, 10, 8, 0), on_click=self._correct)
        self._download = Download(self._study_file, label="study.toml", filename="study.toml", variant="outlined")
        follow(state, "findings", self._update)

    def __panel__(self) -> pn.Column:
        editing = pn.Column(self._links, pn.Row(self._apply, self._download))
        below = pn.Row(editing, self._notes.pane, sizing_mode="stretch_width")
        return pn.Column(self._extent.pane, self._table, below, sizing_mode="stretch_width")

    def _update(self) -> None:
        assert self._state.shown is not None
        if (study := self._state.shown.study) is not self._study:
            self._study, self._read = study, pd.DataFrame()
            self._links.value = links_text(study)
            self._state.jobs.start("inventory", lambda: inventory(study, 32), self._show, self._state.refuse)

    def _show(self, found: Inventory) -> None:
        assert self._study is not None
        rows = pd.DataFrame([asdict(entry) for entry in found.entries])
        rows["range"] = [f"{entry.least:.4g} to {entry.most:.4g}" for entry in found.entries]
        rows["role"] = rows["role"].replace("", NO_ROLE)
        self._read = rows[list(_TITLES)]
        fill(
            self._table,
            self._read.copy(),
            {name: column_title(title) for name, title in _TITLES.items()},
            editors=_EDITORS,
        )
        self._extent.show(tag("p", f"{self._study.description} {found.period}."), tag("p", _HOW, class_="quiet"))
        left_out = [f"{run}: {name}: {reason}" for run, name, reason in found.left_out]
        analysed = self._state.findings.comparison.attrs.get("notes", "").splitlines()
        self._notes.show(*_listed("Notes", [*found.notes, *analysed]), *_listed("Left out", left_out))

    def _recipe(self) -> Callable[[], Recipe]:
        """A maker of the recipe with what is now in the table and the list of links."""
        shown, read, links = self._state.shown, self._read, self._links.value
        edited = self._table.value.copy()

        def recipe() -> Recipe:
            if shown is None or read.empty:
                raise InputError("The study is still being read. Try again when its table is filled.")
            return replace(corrected(shown.study, read, edited, links), network=shown.network, missing=shown.missing)

        return recipe

    def _study_file(self) -> Callable[[], bytes]:
        recipe = self._recipe()
        return lambda: study_toml(recipe()).encode()

    def _correct(self, _: Any) -> None:
        shown, recipe = self._state.shown, self._recipe()
        if shown is not None:
            name = shown.name if shown.name not in self._state.library else f"{shown.name} (corrected)"
            self._state.load(lambda: Request.of(name, recipe().build(), shown.uploads))


def _listed(title: str, lines: list[str]) -> list[str]:
    items = tag("ul", *(tag("li", line) for line in lines), class_="quiet", style="max-height: 200px; overflow: auto")
    return [tag("h2", title), items] if lines else []
