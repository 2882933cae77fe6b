"""The Series tab: each run through time, with its skill on the steps in sight."""

from typing import Any

import panel as pn
import panel_material_ui as mui
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import CHOICE, Text, control, follow, heading, plain_table, quiet, side_by_side
from dashboard.views.zoom import ZoomView
from infocore.errors import InputError
from infocore.figures.series import Stack, variable_stack
from infocore.report.series import PART_NAMES, compared_variables, readable_skill, shown_skill, shown_variables
from infocore.report.summary import counted
from infocore.study import Study

_ENDS = 0  # the choice of the selected link's ends, which is no variable's name
_STEPS = "Every run is measured on the same steps: those in sight that pass the filters and that no run lacks."
_UNOBSERVED = "It has no observations, so no skill is scored."


class SeriesView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._asked: object = None
        self._scored: tuple[Study, str] | None = None
        self._skill = Text(css_classes=["skill"])
        self._zoom = ZoomView(state, self, "series", 2, self._score)
        select = mui.Select(label="Series of", **CHOICE)
        control(select, state, "findings display", self._choices, lambda name: state.set_display(series=name or None))
        self._layout = side_by_side([self._zoom], [select, self._skill.pane])
        follow(state, "findings display link tab", self._update)

    def __panel__(self) -> pn.Row:
        return self._layout

    def _choices(self) -> dict[str, Any]:
        study, chosen = self._state.findings.study, self._state.display.series
        names = compared_variables(study)
        options = {f"{row}. {study.variables[name].label}": name for row, name in enumerate(names, start=1)}
        return {
            "options": {"The selected link's ends": _ENDS, **options},
            "value": chosen if chosen in names else _ENDS,
        }

    def _update(self) -> None:
        state = self._state
        if state.tab is not SeriesView:
            return
        study, settings = state.findings.study, state.findings.network_settings
        names = shown_variables(study, state.display, state.link)
        if self._asked == (asked := (study, settings, names)):
            return
        self._asked = asked

        def show(stack: Stack) -> None:
            self._scored = study, names[-1]
            self._zoom.plot(stack)

        state.jobs.start("series", lambda: variable_stack(study, names, settings), show, self._fail)

    def _fail(self, error: InputError) -> None:
        self._skill.show(quiet(str(error)))

    def _score(self, stack: Stack) -> None:
        assert self._scored is not None
        (study, variable), span = self._scored, self._state.display.span

        def show(skill: xr.Dataset) -> None:
            runs, parts = list(skill["run"].values), []
            for part in skill["part"].values:
                steps = counted(int(skill["samples"].loc[part]), "step")
                parts += [quiet(f"{steps}{PART_NAMES[part]}"), plain_table(readable_skill(study, skill.sel(part=part)))]
            note = f"{_STEPS} {'' if 'observed' in runs else _UNOBSERVED}" if parts else f"{_STEPS} There are none."
            self._skill.show(heading(study.variables[variable].label, "in sight"), *parts, quiet(note))

        self._state.jobs.start("skill", lambda: shown_skill(study, variable, stack, span), show, self._fail)
