"""The Conditions tab: when does the model fail? A click on a rule filters every view to it."""

import panel as pn
import panel_material_ui as mui
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.answer import Answer, Question
from dashboard.views.parts import Text, follow
from infocore.analyses.conditions import compared_conditions, rule_conditions, rule_sentences
from infocore.analyses.missing_words import RULES_MEANING
from infocore.markup import tag

Where = tuple[str, ...]

_RULE_STYLE: dict[str, object] = {
    "justifyContent": "flex-start",
    "textAlign": "left",
    "fontSize": "13px",
    "fontWeight": 400,
}
_RULE_STYLE |= {"letterSpacing": "0", "&.MuiButton-outlined": {"color": "text.primary", "borderColor": "#88888855"}}


class ConditionsView(Viewer):
    """The rules are sought without the one that was clicked, so that the list stays as it is."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._origins: dict[Where, Where] = {}  # for each filter that a click set, the filter before it
        self._variables: tuple[object, str | None] = (None, None)
        self._buttons: list[tuple[mui.Button, Where]] = []
        self._rules = pn.Column(sizing_mode="stretch_width")
        self._back = mui.Button(
            label="Remove the filter",
            variant="text",
            size="small",
            margin=0,
            height=22,
            on_click=lambda _: state.set_network(where=self._origin()),
        )
        self._answer = Answer(state, self, "link", self._ask, self._show)
        follow(state, "request", self._mark)

    def _origin(self) -> Where:
        where = self._state.findings.missing_settings.where
        return self._origins.get(where, where)

    def _ask(self) -> Question | str:
        findings, shown = self._state.findings, self._state.shown
        assert shown is not None
        subject = shown.study, shown.pair
        # A rule may leave too few steps to score, and its variable's list must outlast that.
        variable = findings.scored_variable(self._state.link)
        if variable is None and self._variables[0] == subject:
            variable = self._variables[1]
        self._variables = subject, variable
        if variable is None and not findings.skipped:
            return "Working…"
        settings = findings.missing_settings.updated({"where": self._origin()})
        return Question(compared_conditions, (variable, settings), lambda results: results)

    def _show(self, results: list[xr.Dataset] | None) -> None:
        self._buttons = []
        self._rules.objects = [part for result in results or () for part in self._parts(result)]
        self._mark()

    def _parts(self, result: xr.Dataset) -> list[object]:
        facts = result.attrs
        scope = f" in the {facts['run_label']} run: {facts['steps']:,} steps {facts['scored']}"
        heading = Text(tag("h2", facts["label"], tag("span", scope)), margin=(10, 0, 3, 0))
        if not result.sizes["rule"]:
            return [heading.pane, Text(tag("p", *rule_sentences(result))).pane]
        return [heading.pane, *(self._button(result, rule) for rule in result["rule"].values)]

    def _button(self, result: xr.Dataset, rule: int) -> mui.Button:
        origin, row = self._origin(), result.sel(rule=rule)
        where = tuple(dict.fromkeys((*origin, *rule_conditions(result, rule))))

        def toggle(_: object) -> None:
            self._origins[where] = origin
            self._state.set_network(where=origin if self._state.request.network.where == where else where)

        label = f"{row['words'].item()} ({row['samples'].item():,} steps)"
        button = mui.Button(label=label, on_click=toggle, sx=_RULE_STYLE, sizing_mode="stretch_width", margin=(3, 0))
        self._buttons.append((button, where))
        return button

    def _mark(self) -> None:
        chosen = self._state.request.network.where
        self._back.visible = chosen in self._origins
        for button, where in self._buttons:
            button.variant = "contained" if where == chosen else "outlined"

    def __panel__(self) -> pn.Column:
        meaning = Text(
            tag(
                "p",
                f"When does the model fail? Click a condition to analyse only its steps. {RULES_MEANING}",
                class_="quiet",
            )
        )
        top = pn.Row(meaning.pane, self._back, sizing_mode="stretch_width", min_height=22)
        return pn.Column(top, self._answer, self._rules, sizing_mode="stretch_width", margin=(8, 0), min_height=120)
