"""The Information tab: could the model do better with the same data, by how much, and when?"""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as mui
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.answer import Answer, Question, picture
from dashboard.views.curves import dash_pattern
from dashboard.views.information.plots import LabelledPlot, TimePlot, run_curves
from dashboard.views.legend import legend, line_item
from dashboard.views.parts import Text, card, follow
from infocore.analyses.missing import missing_information
from infocore.analyses.missing_curves import CURVES
from infocore.analyses.missing_words import CAVEATS, PRIORS_MEANING, missing_verdict
from infocore.analyses.priors import model_information, model_information_curve, prior_verdicts
from infocore.figures.missing import budget_figure, priors_figure
from infocore.figures.palette import RUN_COLOURS
from infocore.report.markup import Html, tag

_TITLES = {
    "time": "through time. Drag to choose a period",
    "season": "by season",
    "quantile": "by observed value",
    "training": "and the benchmark's training",
    "memory": "by the benchmark's memory",
    "forcing": "without each forcing",
}
_GAP = {"gap": "10px"}


class InformationView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._verdicts = Text(css_classes=["verdicts"], styles={"flex": "2", "min-width": "0"})
        self._whole = mui.Button(
            label="Whole record",
            variant="text",
            size="small",
            height=22,
            margin=0,
            on_click=lambda _: state.set_network(period=None),
        )
        cards = {name: self._card(name) for name in CURVES}
        cards["time"].styles = cards["time"].styles | {"flex": "1.7 1 0"}
        rows = (("time", "season", "quantile"), ("training", "memory", "forcing"))
        self._details = pn.Column(
            *(pn.Row(*map(cards.get, row), height=270, sizing_mode="stretch_width", styles=_GAP) for row in rows),
            Answer(state, self, "link", lambda: self._ask_priors(model_information_curve, _priors_picture)),
            Answer(state, self, "link", lambda: self._ask_priors(model_information, _priors_words)),
            sizing_mode="stretch_width",
            styles=_GAP,
        )
        budget = pn.Column(
            Answer(state, self, "", self._ask_budget),
            sizing_mode="stretch_width",
            styles={"flex": "4", "min-width": "0"},
        )
        self._top = pn.Row(budget, self._verdicts.pane, sizing_mode="stretch_width", styles={"gap": "18px"})
        follow(state, "findings link", self._update)

    def _card(self, name: str) -> pn.Column:
        state, words = self._state, Text()
        y_title = "Captured (nats)" if name == "training" else "Missing (nats)"
        plot = (
            TimePlot(f"missing {name}", y_title, lambda period: state.set_network(period=period))
            if name == "time"
            else LabelledPlot(f"missing {name}", y_title)
        )
        shown: xr.Dataset | None = None

        def show(values: xr.Dataset | None) -> None:
            nonlocal shown
            shown, curves = values, []
            plot.set_theme(state.theme)
            if values is None:
                plot.clear()
            else:
                plot.draw(values, curves := run_curves(values, state.theme), state.findings.study.time)
            label = "Information" if values is None else values.attrs["label"]
            key = (line_item(curve.name, curve.colour, 2, tuple(dash_pattern(curve.dashes))) for curve in curves)
            words.show(
                tag("h2", label, tag("span", f" {_TITLES[name]}"), title=f"{label} {_TITLES[name]}"), legend(*key)
            )

        follow(state, "theme", lambda: show(shown))
        answer = Answer(state, self, "link", lambda: self._ask(CURVES[name], lambda values: values), show)
        heading = pn.Row(words.pane, *([self._whole] if name == "time" else []), sizing_mode="stretch_width")
        holder = card(heading, answer, plot.pane)
        holder.styles = holder.styles | {"flex": "1 1 0"}
        return holder

    def _ask(self, analysis: Callable[..., xr.Dataset], prepare: Callable[[xr.Dataset], Any]) -> Question | str:
        findings = self._state.findings
        if (variable := findings.scored_variable(self._state.link)) is None:
            return "Not scored." if findings.skipped else "Working…"
        return Question(analysis, (variable, findings.missing_settings), prepare)

    def _ask_budget(self) -> Question | str:
        findings = self._state.findings
        if findings.missing is None:
            return findings.skipped or "Fitting the benchmark…"
        return Question(missing_information, (findings.missing_settings,), _budget_picture)

    def _ask_priors(self, analysis: Callable[..., xr.Dataset], prepare: Callable[[xr.Dataset], Any]) -> Question | str:
        return self._ask(analysis, prepare) if self._state.findings.missing_settings.priors else ""

    def _update(self) -> None:
        findings = self._state.findings
        self._whole.visible = bool(findings.missing_settings.period)
        # A period that is too short must leave the way back in sight.
        self._details.visible = not findings.skipped or self._whole.visible
        if (scores := findings.missing) is None:
            self._verdicts.show()
            return
        variable = findings.scored_variable(self._state.link)
        runs = [run for run in RUN_COLOURS if run in scores["run"]] or [str(scores["run"].values[0])]
        verdicts = (tag("p", missing_verdict(scores, run, variable), style="margin-bottom: 8px") for run in runs)
        notes = (tag("p", note, class_="quiet") for note in (CAVEATS, *scores.attrs["notes"].splitlines()))
        self._verdicts.show(*verdicts, *notes)

    def __panel__(self) -> pn.Column:
        return pn.Column(self._top, self._details, sizing_mode="stretch_width", margin=(8, 0), styles=_GAP)


def _budget_picture(result: xr.Dataset) -> list[Html]:
    return [picture(budget_figure(result), "The information budget of each run, beside its NSE, KGE and bias")]


def _priors_picture(curve: xr.Dataset) -> list[Html]:
    heading = tag("h2", curve.attrs["label"], tag("span", " beyond the data-only priors"))
    return [heading, picture(priors_figure(curve), "Each prior's divergence and gain through time")]


def _priors_words(result: xr.Dataset) -> list[Html]:
    verdicts = (tag("li", sentence) for sentence in prior_verdicts(result))
    return [tag("p", PRIORS_MEANING, class_="quiet"), tag("ul", *verdicts)]
