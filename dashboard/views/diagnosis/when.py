"""When the selected link carries its information: by part of the record, and step by step."""

from typing import Any

import panel as pn
import panel_material_ui as mui
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.answer import NO_LINK, Answer, Question, picture
from dashboard.views.parts import CHOICE, Text, control, heading, quiet, side_by_side
from dashboard.views.zoom import ZoomView
from infocore.analyses.when import link_by, local_transfer
from infocore.figures.display import labels, link_name
from infocore.figures.series import Stack, local_stack
from infocore.figures.when import parts_figure
from infocore.markup import Html, tag
from infocore.report.diagnosis import PARTS_KEY, local_sentence, steady_sentence
from infocore.report.findings import has_seasons
from infocore.report.terms import explained


class WhenView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        select = mui.Select(label="Split by", **CHOICE)
        control(select, state, "findings by", self._splits, lambda by: setattr(state, "by", by))
        self._words, self._zoom = Text(), ZoomView(state, self, "local", 3)
        self._layout = side_by_side(
            [Answer(state, self, "link", self._local, self._show_local), self._words.pane, self._zoom],
            [select, Answer(state, self, "link by", self._parts)],
        )

    def _by(self) -> str:
        return self._state.by or self._state.findings.default_split()

    def _splits(self) -> dict[str, Any]:
        findings = self._state.findings
        options = {"Season": "season"} if has_seasons(findings.study) else {}
        options |= {"Moving window": "window", "Time step": "step"}
        options |= {f"Regime of {label}": f"regime:{name}" for name, label in labels(findings.comparison).items()}
        own = {} if self._by() in options.values() else {self._by(): self._by()}
        return {"options": options | own, "value": self._by()}

    def _parts(self) -> Question | str:
        findings, link = self._state.findings, self._state.link
        if link is None:
            return NO_LINK

        def prepare(parts: xr.Dataset) -> list[Html]:
            figure = parts_figure(parts, labels(findings.comparison), findings.study.run_labels)
            return [
                tag("p", explained(steady_sentence(findings, parts)), class_="steady"),
                picture(figure, "The link's transfer entropy in each part of the record"),
                quiet(f"Bars are 95% intervals. {PARTS_KEY}"),
            ]

        return Question(link_by, (*link, self._by(), findings.network_settings), prepare)

    def _local(self) -> Question | str:
        findings, link = self._state.findings, self._state.link
        if link is None:
            return ""

        def prepare(local: xr.Dataset) -> tuple[list[Html], Stack]:
            title = heading(link_name(findings.comparison, link), "step by step")
            return [title, quiet(local_sentence(findings, local))], local_stack(local)

        return Question(local_transfer, (*link, findings.network_settings), prepare)

    def _show_local(self, prepared: tuple[list[Html], Stack] | None) -> None:
        words, stack = prepared or ([], None)
        self._words.show(*words)
        self._zoom.plot(stack)

    def __panel__(self) -> pn.Row:
        return self._layout
