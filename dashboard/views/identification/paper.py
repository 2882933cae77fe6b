"""The tab that runs the paper's experiments, and sets each claim beside what we find."""

from functools import cache, partial

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.jobs import STOPPED
from dashboard.state import State
from dashboard.views.identification.outcome import to_scale
from dashboard.views.identification.source import FIELD
from dashboard.views.parts import Text, problem
from infocore.experiments.catalogue import EXPERIMENTS
from infocore.report.markup import Html, tag

_JOB = "experiment"


@cache
def _findings(name: str, quick: bool) -> tuple[Html, Html]:
    """The verdict and the figure. They hold nothing of a user's, so all tabs share them."""
    experiment = EXPERIMENTS[name]
    result = experiment.run(quick=quick)
    verdict = tag("p", tag("b", "Here: "), experiment.verdict(result), class_="verdict", style="margin: 4px 0 8px")
    return verdict, to_scale(experiment.figure(result), experiment.title)


class PaperView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._found: dict[tuple[str, bool], tuple[Html, Html]] = {}
        titles = {experiment.title: name for name, experiment in EXPERIMENTS.items()}
        self._experiment = mui.Select(label="Experiment", options=titles, width=400, **FIELD)
        self._size = mui.Select(label="Repeats", options=["Fewer", "All"], width=120, **FIELD)
        self._run = mui.Button(label="Run", margin=FIELD["margin"], on_click=lambda _: self._start())
        self._text = Text(margin=(8, 0))
        for select in (self._experiment, self._size):
            select.param.watch(lambda _: self._show(), "value")
        self._show()

    def __panel__(self) -> pn.Column:
        return pn.Column(pn.Row(self._experiment, self._size, self._run), self._text.pane, sizing_mode="stretch_width")

    def _chosen(self) -> tuple[str, bool]:
        return self._experiment.value, self._size.value == "Fewer"

    def _start(self) -> None:
        chosen = self._chosen()

        def done(findings: tuple[Html, Html]) -> None:
            self._found[chosen] = findings
            self._show()

        self._show()
        stage = EXPERIMENTS[chosen[0]].title.partition(":")[0]
        self._state.jobs.start(_JOB, partial(_findings, *chosen), done, lambda error: self._show(str(error)), stage)

    def _show(self, message: str = "") -> None:
        claim = tag("p", tag("b", "The paper: "), EXPERIMENTS[self._experiment.value].claim)
        invitation = tag("p", "Run it to see what we find. The open study plays no part.", class_="quiet")
        self._text.show(
            claim, problem("" if message == STOPPED else message), *self._found.get(self._chosen(), [invitation])
        )
