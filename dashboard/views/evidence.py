"""The evidence on the selected link: its lag curves, and what it feeds or the rule of the variable in focus."""

import numpy as np
import panel as pn
import xarray as xr
from panel.viewable import Viewer

from dashboard.state import Curves, State
from dashboard.views.curves import Curve, CurvePlot, curve_legend, run_curve
from dashboard.views.parts import Text, card, follow, heading, quiet
from infocore.figures.diagnosis import axis_title, rule_band
from infocore.figures.display import link_name, shortened
from infocore.figures.lags import chance_level, lag_axis
from infocore.figures.palette import RUN_COLOURS
from infocore.report.diagnosis import rule_sentence
from infocore.report.summary import budget_sentence, link_sentence

_UNSCORED = "It would tell whether the model could do better with the same data."


class _Evidence(Viewer):
    """A title, a sentence and a plot of one curve for each run."""

    def __init__(self, state: State, plot: CurvePlot, name: str) -> None:
        super().__init__()
        self._state = state
        self._plot = plot
        self._words = Text(min_height=56, css_classes=[name])
        self._card = card(self._words.pane, plot.pane)
        follow(state, "theme", lambda: plot.set_theme(state.theme))

    def _say(self, title: str, kind: str, sentence: str, curves: list[Curve]) -> None:
        self._words.show(heading(title, kind), quiet(sentence), curve_legend(curves))

    def _run_curves(self, values: xr.Dataset, quantity: str) -> list[Curve]:
        names = self._state.findings.study.run_labels
        rows = {run: values.sel(run=run) for run in RUN_COLOURS if run in values["run"]}
        return [
            run_curve(run, names[run], row[quantity].values, (row["low"].values, row["high"].values))
            for run, row in rows.items()
            if np.isfinite(row[quantity].values).any()
        ]

    def __panel__(self) -> pn.Column:
        return self._card


class LinkEvidence(_Evidence):
    def __init__(self, state: State) -> None:
        super().__init__(state, CurvePlot("lags", "Transfer (nats)"), "link-evidence")
        follow(state, "findings lags", self._update)

    def _update(self) -> None:
        """The words and the curves change together, so that they never speak of different links."""
        lags = self._state.lags or Curves(self._state.link)
        if lags.subject is None:
            self._say("No link is selected", "", "Click an arrow, or a row of the table.", [])
            self._plot.clear()
            return
        comparison, curves = self._state.findings.comparison, []
        if lags.values is None:
            self._plot.clear()
        else:
            curves = self._run_curves(lags.values, "information")
            if np.isfinite(chance := chance_level(lags.values)).any():
                curves.append(Curve(name="chance", colour=self._state.theme.muted, y=chance))
            self._plot.show(*lag_axis(lags.values, comparison.attrs.get("step_seconds")), curves)
        sentence = lags.problem or link_sentence(comparison, lags.subject)
        self._say(link_name(comparison, lags.subject), "transfer entropy", sentence, curves)


class MissingEvidence(_Evidence):
    def __init__(self, state: State) -> None:
        super().__init__(state, CurvePlot("training", "Missing (nats)", log=True), "missing-evidence")
        follow(state, "findings training", self._update)
        follow(state, "rule", lambda: setattr(self._card, "visible", state.rule is None))

    def _update(self) -> None:
        findings, training = self._state.findings, self._state.training
        if training is None or training.values is None:
            self._plot.clear()
            curves = []
        else:
            curves = self._run_curves(training.values, "missing")
            self._plot.show(training.values["size"].values, "Steps that the benchmark is trained on", curves)
        if training is None:
            self._say(
                "Missing information",
                "not scored" if findings.skipped else "",
                f"{findings.skipped} {_UNSCORED}" if findings.skipped else "Fitting the benchmark…",
                [],
            )
        else:
            sentence = f"{budget_sentence(findings, training.subject)} {training.problem}"
            label = findings.study.variables[training.subject].label
            self._say(label, "missing information", sentence, curves)


class RuleEvidence(_Evidence):
    """It takes the place of the missing information while a ringed variable is in focus."""

    def __init__(self, state: State) -> None:
        super().__init__(state, CurvePlot("rule", "", in_nats=False), "rule-evidence")
        self._card.visible = False
        follow(state, "rule", self._update)

    def _update(self) -> None:
        rule, study = self._state.rule, self._state.findings.study
        self._card.visible = rule is not None
        if rule is None:
            return
        variable, curves = study.variables[rule.subject], []
        if rule.values is None:
            self._plot.clear()
        else:
            before, after = rule.values["value"].values
            curves = [
                run_curve(run, study.run_labels[run], y, band)
                for run, y, band in (("before", before, (before, before)), ("after", after, rule_band(rule.values)))
            ]
            self._plot.set_y_title(variable.units or "Value")
            self._plot.show(rule.values["input"].values, shortened(axis_title(rule.values["input"]), 56), curves)
        sentence = rule.problem or ("Working…" if rule.values is None else rule_sentence(rule.values))
        self._say(variable.label, "its rule changed", sentence, curves)
