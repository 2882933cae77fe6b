"""How far a change can be trusted, and what the selected link shares with a second source."""

from typing import Any

import panel as pn
import panel_material_ui as mui
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.answer import NO_LINK, Answer, Question, picture
from dashboard.views.parts import CHOICE, Text, control, follow, heading, plain_table, quiet, side_by_side
from infocore.analyses.decomposition import decompose
from infocore.figures.diagnosis import choices_figure, shared_figure
from infocore.figures.display import labels, link_name
from infocore.markup import Html, tag
from infocore.report.choices import badges, examine, leading_links
from infocore.report.diagnosis import choices_sentence, range_key, readable_origins, shared_sentence
from infocore.report.terms import explained, term


class TrustView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._rules = Text(margin=(10, 0, 0, 0))
        follow(state, "findings", self._show_rules)
        select = mui.Select(label="Second source", **CHOICE)
        control(select, state, "findings link second", self._sources, lambda name: setattr(state, "second", name))
        self._layout = side_by_side(
            [Answer(state, self, "link", self._selected), Answer(state, self, "", self._leading), self._rules.pane],
            [select, Answer(state, self, "link second", self._shared)],
        )

    def _show_rules(self) -> None:
        findings = self._state.findings
        if findings.origins is None:
            self._rules.show()
            return
        table = plain_table(readable_origins(findings))
        self._rules.show(
            heading("Where the change starts", "by each variable's rule"), table, quiet(findings.origins.attrs["notes"])
        )

    def _selected(self) -> Question | str:
        findings, link = self._state.findings, self._state.link
        if not findings.paired:
            return "With fewer than two runs of the model, there is no change to examine."
        if link is None:
            return NO_LINK

        def prepare(choices: xr.Dataset) -> list[Html]:
            marks = (tag("span", term(word), class_="badge") for word in badges(choices, link))
            return [
                heading(link_name(choices, link), "under other choices"),
                tag("p", *marks, explained(choices_sentence(choices, link)), class_="choices", style="margin: 4px 0"),
            ]

        return Question(examine, ((link,), findings.network_settings), prepare)

    def _leading(self) -> Question | str:
        findings = self._state.findings
        if not (links := leading_links(findings.comparison, findings.network_settings)):
            return "To see several links together, set “Changes to examine” under Method." if findings.paired else ""

        def prepare(choices: xr.Dataset) -> list[Html]:
            figure = picture(choices_figure(choices, links), "The range of each change over the choices")
            return [figure, quiet(range_key(choices))]

        return Question(examine, (links, findings.network_settings), prepare)

    def _sources(self) -> dict[str, Any]:
        findings, link = self._state.findings, self._state.link
        if not (others := findings.other_sources(link) if link else []):
            return {"visible": False}
        names = labels(findings.comparison)
        options = {f"{row + 1}. {names[name]}": name for row, name in enumerate(others)}
        return {"options": options, "value": findings.second_source(link, self._state.second), "visible": True}

    def _shared(self) -> Question | str:
        findings, link = self._state.findings, self._state.link
        if link is None:
            return ""
        names = labels(findings.comparison)
        if (second := findings.second_source(link, self._state.second)) is None:
            return f"{names[link[1]]} has no second source with which this link could share its information."

        def prepare(shared: xr.Dataset) -> list[Html]:
            figure = shared_figure(shared, names, findings.study.run_labels)
            return [
                picture(figure, "The redundant, unique and synergistic parts"),
                quiet(shared_sentence(findings, shared), "shared"),
            ]

        return Question(decompose, ((link[0], second), link[1], findings.network_settings), prepare)

    def __panel__(self) -> pn.Row:
        return self._layout
