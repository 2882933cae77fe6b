"""The side bar: what is analysed, what is shown, and the method's settings, folded away."""

import dataclasses
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.state import MOST_TOP, SHARED_SETTINGS, State
from dashboard.views.parts import Text, control, several
from infocore.figures.display import labels
from infocore.information.catalogue import ESTIMATORS
from infocore.markup import tag
from infocore.settings.base import flag, names
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.timeaxis import has_dates

_FIELD: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (7, 10), "size": "small"}
_SEASONS = {"All year": "all", "Dec–Feb": "DJF", "Mar–May": "MAM", "Jun–Aug": "JJA", "Sep–Nov": "SON"}
_SEASONS |= {"Oct–Mar": "oct-mar", "Apr–Sep": "apr-sep"}
_MOST_LISTED = 200
_IN_SIGHT = {"period", "season", "variables", "lags", "where", "direct"}
_ELSEWHERE = {"by", "only_links"}  # the When tab and the study file set these
_CLASSES = {"network": NetworkSettings, "missing": MissingSettings}
_LABELS = {"alpha": "Level (alpha)", "given": "Condition on", "examined": "Changes to examine"}


class Filters(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._method = pn.Column(sizing_mode="stretch_width", visible=False)
        self._unfold = mui.Button(label="Method ▸", variant="text", margin=(6, 4), on_click=self._toggle)

    def __panel__(self) -> pn.Column:
        return pn.Column(
            _heading("Analyse"),
            *(self._run(place, label) for place, label in enumerate(("Compare", "With"))),
            self._text("network", "period", "Period", placeholder="1955-10-01:1962-09-30"),
            self._season(),
            self._variables("network", "variables", "Variables"),
            self._text("network", "lags", "Lags (steps)", placeholder="0-3"),
            self._text("network", "where", "Only when", placeholder="rain > 30; soil < 25%", separator="; "),
            self._switch("network", "direct", "Direct links only"),
            _heading("Show"),
            self._significant(),
            self._top(),
            self._link(),
            self._unfold,
            self._method,
            sizing_mode="stretch_width",
            margin=0,
        )

    def _toggle(self, _: object) -> None:
        if not self._method.objects:
            self._method.objects = [
                _heading("Links"),
                *self._controls("network", skip=_IN_SIGHT | _ELSEWHERE),
                _heading("Missing information"),
                *self._controls("missing", skip=SHARED_SETTINGS),
            ]
        self._method.visible = not self._method.visible
        self._unfold.label = "Method ▾" if self._method.visible else "Method ▸"

    def _controls(self, analysis: str, skip: Any) -> list[Any]:
        """A control for each field of a settings class, so that a new setting needs no change here."""
        controls = []
        for field in dataclasses.fields(_CLASSES[analysis]):
            name, label = field.name, _LABELS.get(field.name, field.name.replace("_", " ").capitalize())
            if name in skip:
                continue
            if name == "estimator":
                controls += self._estimator(analysis)
            elif field.metadata["convert"] is flag:
                controls.append(self._switch(analysis, name, label))
            elif field.metadata["convert"] is names:
                controls.append(self._variables(analysis, name, label))
            else:
                controls.append(self._text(analysis, name, label))
        return controls

    def _setting(
        self, widget: Any, analysis: str, name: str, show: Callable[[Any], dict], parse: Callable[[Any], Any]
    ) -> Any:
        """`widget` tied to one setting. Leaving it empty restores the default."""
        state = self._state
        change = state.set_network if analysis == "network" else state.set_missing

        def write(entered: Any) -> None:
            value = parse(entered)
            change(**{name: _field(analysis, name).default if value in ("", []) else value})

        return control(
            widget, state, "request", lambda: show(getattr(state.request, analysis).plain().get(name)), write
        )

    def _switch(self, analysis: str, name: str, label: str) -> Any:
        switch = mui.Switch(label=label, description=_field(analysis, name).metadata["help"], **_FIELD)
        return self._setting(switch, analysis, name, lambda value: {"value": value}, bool)

    def _text(self, analysis: str, name: str, label: str, placeholder: str = "", separator: str = ",") -> Any:
        def show(value: Any) -> dict[str, str]:
            parts = value if isinstance(value, list) else [] if value is None else [value]
            return {"value": separator.join(map(str, parts))}

        def parse(text: str) -> Any:
            return text.strip() if separator == "," else [part for part in text.split(";") if part.strip()]

        help = _field(analysis, name).metadata["help"]
        widget = mui.TextInput(label=label, placeholder=placeholder, description=help, **_FIELD)
        return self._setting(widget, analysis, name, show, parse)

    def _season(self) -> Any:
        def show(season: str | None) -> dict[str, Any]:
            own = {season: season} if season and season not in _SEASONS.values() else {}
            undated = not has_dates(self._state.request.study.time)
            return {"options": _SEASONS | own, "value": season or "all", "disabled": undated}

        widget = mui.Select(label="Season", options=_SEASONS, **_FIELD)
        return self._setting(widget, "network", "season", show, lambda season: "" if season == "all" else season)

    def _variables(self, analysis: str, name: str, label: str) -> Any:
        """The choice counts once the list closes, since one variable alone makes no network."""
        state = self._state
        change = state.set_network if analysis == "network" else state.set_missing
        widget = several(label, margin=_FIELD["margin"])

        def chosen() -> list[str]:
            return list(getattr(getattr(state.request, analysis), name) or ())

        def write(_: object) -> None:
            if state.request and not widget.dropdown_open and widget.value != chosen():
                change(**{name: widget.value or _field(analysis, name).default})

        widget.param.watch(write, "dropdown_open")
        return control(
            widget,
            state,
            "request",
            lambda: {"options": list(state.request.study.variables), "value": chosen()},
            write,
        )

    def _estimator(self, analysis: str) -> list[Any]:
        kind = mui.Select(label="Estimator", options=list(ESTIMATORS), **_FIELD)
        options = mui.TextInput(label="Its options", description="Such as bins=6, edges=width or k=4.", **_FIELD)
        return [
            self._setting(kind, analysis, "estimator", lambda text: {"value": text.partition(":")[0]}, str),
            self._setting(
                options,
                analysis,
                "estimator",
                lambda text: {"value": text.partition(":")[2]},
                lambda text: f"{kind.value}:{text}",
            ),
        ]

    def _run(self, place: int, label: str) -> Any:
        state = self._state

        def read() -> dict[str, Any]:
            runs = list(state.request.study.runs)
            choice = {"before", "after"} <= set(runs) and len(set(runs) - {"observed"}) > 2
            options = [run for run in runs if run != "observed"] if choice else list(state.request.pair)
            return {"options": options, "value": state.request.pair[place], "visible": choice}

        def write(run: str) -> None:
            before, after = state.request.pair
            state.ask(replace(state.request, pair=(before, run) if place else (run, after)))

        return control(mui.Select(label=label, visible=False, **_FIELD), state, "request", read, write)

    def _link(self) -> Any:
        """The way to each shown link from the keyboard."""
        state = self._state
        select = mui.Select(label="Selected link", **_FIELD)

        def read() -> dict[str, Any]:
            links = state.shown_links()
            ends = list(zip(links["source"], links["target"], strict=True))[:_MOST_LISTED]
            ends += [state.link] if state.link and state.link not in ends else []
            names = labels(state.findings.comparison)
            options = {f"{row + 1}. {names[a]} → {names[b]}": (a, b) for row, (a, b) in enumerate(ends)}
            return {"options": options, "value": state.link or next(iter(ends), None)}

        return control(select, state, "findings display link", read, state.select, later=True)

    def _significant(self) -> Any:
        state = self._state
        return control(
            mui.Switch(label="Significant only", **_FIELD),
            state,
            "display",
            lambda: {"value": state.display.significant_only},
            lambda value: state.set_display(significant_only=value),
        )

    def _top(self) -> Any:
        state = self._state

        def write(text: str) -> None:
            if text.strip().isdecimal() and 1 <= float(text) <= MOST_TOP:
                state.message = ""
                state.set_display(top=int(text))
            else:
                state.message = f"Top links cannot be {text!r}. Give a whole number from 1 to {MOST_TOP}."

        widget = mui.TextInput(label="Top links", **_FIELD)
        return control(widget, state, "display", lambda: {"value": str(state.display.top)}, write)


def _field(analysis: str, name: str) -> dataclasses.Field[Any]:
    return next(field for field in dataclasses.fields(_CLASSES[analysis]) if field.name == name)


def _heading(text: str) -> pn.pane.HTML:
    return Text(tag("p", text, class_="section"), margin=(12, 12, 4, 12)).pane
