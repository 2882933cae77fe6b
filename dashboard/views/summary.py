"""The findings in a few sentences, and what went wrong with the last request."""

import panel as pn
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import Text, follow, problem
from infocore.markup import tag
from infocore.report.diagnosis import origin_sentence
from infocore.report.summary import missing_sentence, network_sentence
from infocore.report.terms import explained


class Summary(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._text = Text(min_height=42, margin=(6, 2, 8, 2))
        follow(state, "message findings", self._update)

    def _update(self) -> None:
        findings, message = self._state.findings, self._state.message
        if findings is None:
            lines = ["Open other files, or change a setting." if message else "Analysing the study…"]
        else:
            lines = [network_sentence(findings), missing_sentence(findings) or "Fitting the benchmark…"]
            if findings.paired:
                lines.insert(0, origin_sentence(findings) or "Looking for where the change starts…")
            message = message and f"{message} The results below are unchanged."
        told: set[str] = set()
        sentences = (tag("p", explained(line, told)) for line in lines)
        about = tag("p", findings.study.description if findings else "", class_="quiet description")
        self._text.show(problem(message), about, tag("div", *sentences, class_="summary"))

    def __panel__(self) -> pn.pane.HTML:
        return self._text.pane
