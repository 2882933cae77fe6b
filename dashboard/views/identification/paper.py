"""The tab that runs the paper's experiments, and sets each claim beside what we find."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import panel as pn
import panel_material_ui as mui
from matplotlib.figure import Figure
from panel.viewable import Viewer

from dashboard.jobs import STOPPED
from dashboard.state import State
from dashboard.views.answer import picture
from dashboard.views.identification.source import FIELD
from dashboard.views.parts import Text, problem, quiet
from dashboard.views.saving import FigureSaver
from infocore.experiments.catalogue import EXPERIMENTS
from infocore.markup import Html, tag

_JOB = "experiment"
_INTRODUCTION = (
    "Repeat an experiment of the paper that the method comes from, and set its claim beside what is found here. "
    "The open study plays no part."
)


class _Found(NamedTuple):
    verdict: Html
    picture: Html
    draw: Callable[..., Figure]


@cache
def _findings(name: str, quick: bool) -> _Found:
    """The verdict and the figure. They hold nothing of a user's, so all tabs share them."""
    experiment = EXPERIMENTS[name]
    result = experiment.run(quick=quick)
    verdict = tag("p", tag("b", "Here: "), experiment.verdict(result), class_="verdict", style="margin: 4px 0 8px")
    return _Found(verdict, picture(experiment.figure(result), experiment.title), partial(experiment.figure, result))


class PaperView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._found: dict[tuple[str, bool], _Found] = {}
        titles = {experiment.title: name for name, experiment in EXPERIMENTS.items()}
        self._experiment = mui.Select(label="Experiment", options=titles, width=400, **FIELD)
        self._size = mui.Select(label="Repeats", options=["Fewer", "All"], width=120, **FIELD)
        self._run = mui.Button(label="Run", margin=FIELD["margin"], on_click=lambda _: self._start())
        self._text, self._saver = Text(margin=(8, 0)), FigureSaver()
        for select in (self._experiment, self._size):
            select.param.watch(lambda _: self._show(), "value")
        self._show()

    def __panel__(self) -> pn.Column:
        about = Text(quiet(_INTRODUCTION), margin=(8, 0, 6, 0)).pane
        choice = pn.Row(self._experiment, self._size, self._run)
        return pn.Column(about, choice, self._text.pane, self._saver, sizing_mode="stretch_width")

    def _chosen(self) -> tuple[str, bool]:
        return self._experiment.value, self._size.value == "Fewer"

    def _start(self) -> None:
        chosen = self._chosen()

        def done(findings: _Found) -> None:
            self._found[chosen] = findings
            self._show()

        self._show()
        stage = EXPERIMENTS[chosen[0]].title.partition(":")[0]
        self._state.jobs.start(_JOB, partial(_findings, *chosen), done, lambda error: self._show(str(error)), stage)

    def _show(self, message: str = "") -> None:
        claim = tag("p", tag("b", "The paper: "), EXPERIMENTS[self._experiment.value].claim)
        found = self._found.get(self._chosen())
        shown = (
            (found.verdict, found.picture) if found else (quiet("Press Run. Fewer repeats are quicker, and rougher."),)
        )
        self._text.show(claim, problem("" if message == STOPPED else message), *shown)
        self._saver.offer({self._experiment.value: found.draw} if found else {})
