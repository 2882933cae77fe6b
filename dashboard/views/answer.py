"""A part of a tab that shows the result of an analysis, worked out in the background while the tab is open."""

import re
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import panel as pn
from matplotlib.figure import Figure
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.parts import Text, follow, quiet
from infocore.figures.export import figure_bytes
from infocore.figures.palette import LIGHT
from infocore.markup import Html, tag

NO_LINK = "Select a link: click an arrow, or a row of the table."
_PIXELS_PER_INCH = 108
_STYLE = re.compile(r'<[^<>]* style="[^"<>]*"')  # only within a tag, never in users' text
_COLOUR = re.compile("#[0-9a-f]{6}")
_THEMED = {getattr(LIGHT, name): f"var(--{name})" for name in ("paper", "ink", "muted", "quiet", "grid")}


class Question(NamedTuple):
    """`analysis(study, *arguments)`, and what `prepare` makes of its result. Both run off the tab's thread."""

    analysis: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    prepare: Callable[[Any], Any]


class Answer(Viewer):
    """`ask` gives the Question for the present state, or a sentence that says why there is none.

    It is asked again when the parameters named in `watched` change, and on `refresh`. What was prepared is shown
    as a list of markup or, with `show`, handed to that instead; `show` gets None while there is no answer.
    """

    def __init__(
        self,
        state: State,
        tab: Viewer,
        watched: str,
        ask: Callable[[], Question | str],
        show: Callable[[Any], None] | None = None,
    ) -> None:
        super().__init__()
        self._state, self._tab, self._ask, self._show = state, type(tab), ask, show
        self._text, self._job = Text(), f"answer {id(self)}"
        self._asked: object = None
        follow(state, f"findings tab {watched}", self.refresh)

    def refresh(self) -> None:
        state, request = self._state, self._state.shown
        if request is None or state.tab is not self._tab:
            if state.jobs.cancel(self._job):
                self._asked = None
            return
        question = self._ask()
        asked = (request.study, request.pair, question if isinstance(question, str) else question[:2])
        if asked == self._asked:
            return
        self._asked = asked
        if isinstance(question, str):
            state.jobs.cancel(self._job)
            self._say(question)
            return
        self._say("Working…")
        state.jobs.start(
            self._job,
            lambda: question.prepare(request.result(question.analysis, *question.arguments)),
            self._answered,
            lambda error: self._say(str(error)),
        )

    def _say(self, sentence: str) -> None:
        self._text.show(quiet(sentence))
        if self._show:
            self._show(None)

    def _answered(self, prepared: Any) -> None:
        self._text.show(*(() if self._show else prepared))
        if self._show:
            self._show(prepared)

    def __panel__(self) -> pn.pane.HTML:
        return self._text.pane


def picture(figure: Figure, description: str) -> Html:
    """A figure for the page, as it would be exported but in the page's font and theme.

    All figures are drawn to one scale, so that their text has one size.
    """
    svg = figure_bytes(figure, "svg").decode()
    svg = _STYLE.sub(lambda style: _COLOUR.sub(_themed, style[0]), svg[svg.index("<svg") :])
    return tag(
        "div", Html(svg), class_="picture", role="img", aria_label=description, style=f"max-width: {pixels(figure)}"
    )


def pixels(figure: Figure) -> str:
    return f"{figure.get_figwidth() * _PIXELS_PER_INCH:.0f}px"


def _themed(colour: re.Match[str]) -> str:
    return _THEMED.get(colour[0].upper(), colour[0])
