"""The Information tab: could the model do better with the same data, by how much, and when?"""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as mui
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.answer import Answer, Question, picture
from dashboard.views.curves import curve_legend
from dashboard.views.information.plots import LabelledPlot, TimePlot, run_curves
from dashboard.views.parts import Text, card, follow, heading, quiet, side_by_side
from infocore.analyses.missing import missing_information
from infocore.analyses.missing_curves import CURVES
from infocore.analyses.missing_words import CAVEATS, PRIORS_MEANING, missing_verdict
from infocore.analyses.priors import model_information, model_information_curve, prior_verdicts
from infocore.figures.missing import budget_figure, priors_figure
from infocore.figures.palette import RUN_COLOURS
from infocore.markup import Html, tag
from infocore.report.terms import explained

_TITLES = {
    "time": "Through time",
    "season": "By season",
    "quantile": "By observed value",
    "training": "By training size",
    "memory": "By the benchmark's memory",
    "forcing": "Without each forcing",
}
_SKILL = "NSE, KGE and bias beside the bars are scored on the same steps."
_GAP = {"gap": "10px"}


class InformationView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._verdicts = Text(css_classes=["verdicts"], margin=(8, 0))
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
        self._top = side_by_side([Answer(state, self, "", self._ask_budget)], [self._verdicts.pane], min_height=0)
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
            label = "" if values is None else f"for {values.attrs['label']}"
            label += ". Drag to choose a period" if label and name == "time" else ""
            words.show(heading(_TITLES[name], label), curve_legend(curves))

        follow(state, "theme", lambda: show(shown))
        answer = Answer(state, self, "link", lambda: self._ask(CURVES[name], lambda values: values), show)
        top = pn.Row(words.pane, *([self._whole] if name == "time" else []), sizing_mode="stretch_width")
        holder = card(top, answer, plot.pane)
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
        told: set[str] = set()
        sentences = (explained(missing_verdict(scores, run, variable), told) for run in runs)
        verdicts = (tag("p", sentence, style="margin-bottom: 8px") for sentence in sentences)
        notes = map(quiet, (CAVEATS, _SKILL, *scores.attrs["notes"].splitlines()))
        self._verdicts.show(*verdicts, *notes)

    def __panel__(self) -> pn.Column:
        return pn.Column(self._top, self._details, sizing_mode="stretch_width", styles=_GAP)


def _budget_picture(result: xr.Dataset) -> list[Html]:
    return [picture(budget_figure(result), "The information budget of each run, beside its NSE, KGE and bias")]


def _priors_picture(curve: xr.Dataset) -> list[Html]:
    title = heading(curve.attrs["label"], "beyond the data-only priors")
    return [title, picture(priors_figure(curve), "Each prior's divergence and gain through time")]


def _priors_words(result: xr.Dataset) -> list[Html]:
    verdicts = (tag("li", sentence) for sentence in prior_verdicts(result))
    return [tag("p", PRIORS_MEANING, class_="quiet"), tag("ul", *verdicts)]
