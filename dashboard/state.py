"""One browser tab's state. It holds no widgets; views watch it and call its methods."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import pandas as pd
import param
import xarray as xr

from dashboard.jobs import Deliver, Jobs
from infocore.analyses.comparison import compare_networks
from infocore.analyses.curves import lag_curves
from infocore.analyses.missing import missing_information
from infocore.analyses.missing_curves import training_curve
from infocore.analyses.origins import locate_changes, rule_curves
from infocore.errors import InputError, unknown
from infocore.figures.display import Display, Link, first_link, labels, quantities, shown_links
from infocore.figures.palette import LIGHT
from infocore.report.choices import examine, leading_links
from infocore.report.exports import Presentation
from infocore.report.findings import Findings
from infocore.report.store import remembered
from infocore.report.view import View, presentation
from infocore.report.workspace import Workspace
from infocore.settings.base import Settings
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.study import Study

Result = TypeVar("Result")

SHARED_SETTINGS = frozenset(setting.name for setting in dataclasses.fields(Settings))
MOST_TOP = 200  # arrows
_OWN_PAIR = ("before", "after")


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """What the user has asked to see."""

    name: str
    study: Study
    network: NetworkSettings
    missing: MissingSettings
    pair: tuple[str, str] = _OWN_PAIR
    uploads: object = None  # the uploaded files last for as long as a request holds them
    view: View = field(default_factory=dict)  # what to show when the study first appears
    notice: str = ""  # and what to say then

    @classmethod
    def of(cls, name: str, opened: Study | Workspace, uploads: object = None) -> Self:
        saved = opened if isinstance(opened, Workspace) else Workspace(opened, {})
        study = saved.study
        return cls(
            name=name,
            study=study.whole,
            network=study.network,
            missing=study.missing,
            pair=study.pair,
            uploads=uploads,
            view=saved.view,
            notice=saved.notice,
        )

    def compared(self) -> Study:
        return self.study if self.pair == _OWN_PAIR else self.study.comparing(*self.pair)

    def result(self, analysis: Callable[..., Result], *arguments: Any) -> Result:
        """`analysis(study, *arguments)`, computed once."""
        return remembered(self.compared(), analysis, *arguments)


@dataclass(frozen=True, eq=False)
class Curves:
    """The curves of a link or of a variable, or the reason why there are none."""

    subject: Any
    values: xr.Dataset | None = None
    problem: str = ""


class State(param.Parameterized):
    """`request` runs ahead of `findings` while a job works, and falls back to them if the job fails."""

    request = param.Parameter(doc="The Request that the controls show.")
    uploaded = param.Parameter(doc="The latest Request of the user's own making: uploaded or corrected.")
    findings = param.Parameter(doc="The Findings that the views show.")
    display = param.Parameter(Display())
    link = param.Parameter(doc="The selected link.")
    lags = param.Parameter(doc="The Curves of the selected link.")
    training = param.Parameter(doc="The Curves of the observed variable that the selected link feeds.")
    rule = param.Parameter(doc="The Curves of the rule of the variable in focus, if that rule changed.")
    by = param.Parameter(doc="How the user chose to split the record, if they did.")
    second = param.Parameter(doc="The source that the user set beside the selected link's, if they did.")
    tab = param.Parameter(doc="The class of the open tab below the network.")
    tab_name = param.String(doc="Its name, one of `tabs`.")
    theme = param.Parameter(LIGHT)
    message = param.String(doc="What went wrong with the last request.")
    notice = param.String(doc="What the user should know about the way in which the study was opened.")
    progress = param.Parameter(doc="The stage of the running work and the fraction done, or None.")

    def __init__(self, library: Mapping[str, Callable[[], Study]], deliver: Deliver) -> None:
        super().__init__()
        self.library = library
        self.saved: Mapping[str, Workspace] = {}  # for a study of the library, the workspace that it came from
        self.tabs: Sequence[str] = ("",)
        self.jobs = Jobs(deliver, lambda stage: setattr(self, "progress", stage))
        self.shown: Request | None = None
        self._shown_links: tuple[object, object, pd.DataFrame] = (None, None, pd.DataFrame())

    def open(self, name: str) -> None:
        if self.uploaded and name == self.uploaded.name:
            self.ask(self.uploaded)
        else:
            self.load(lambda: self.offered(name))

    def offered(self, name: str) -> Request:
        """A study of the library as it opens. The first time, this reads it."""
        return Request.of(name, self.saved.get(name) or self.library[name]())

    def load(self, read: Callable[[], Request]) -> None:
        """Show the request that `read` makes, which may take long."""
        self.jobs.start("study", read, self.ask, self.refuse, stage="Reading the study")

    def set_network(self, **values: Any) -> None:
        """Change settings. The period, the season and their kin hold for every analysis."""
        shared = {name: value for name, value in values.items() if name in SHARED_SETTINGS}
        self._change(network=values, missing=shared)

    def set_missing(self, **values: Any) -> None:
        self._change(network={}, missing=values)

    def _change(self, **changes: Mapping[str, Any]) -> None:
        if self.request is None:
            return
        try:
            settings = {name: getattr(self.request, name).updated(values) for name, values in changes.items()}
        except InputError as error:
            self.param.update(message=str(error), request=self.request)
        else:
            self.ask(replace(self.request, **settings))

    def ask(self, request: Request) -> None:
        self.param.update(request=request, message="")
        self.jobs.start(
            "study",
            lambda: request.result(compare_networks, request.network),
            lambda comparison: self._show(request, comparison),
            self.refuse,
            stage="Estimating the links",
        )

    def refuse(self, error: InputError) -> None:
        """Say what is wrong, and keep showing what was there."""
        self.param.update(message=str(error), request=self.shown or self.request)

    def stop(self) -> None:
        """Give up the running work, and keep showing what was there."""
        self.jobs.cancel("study", "training", "lags")
        self.request = self.shown or self.request
        self.jobs.stop()

    def set_display(self, **values: Any) -> None:
        if values.get("layout", self.display.layout) != self.display.layout:
            values["positions"] = {}
        self.display = replace(self.display, **values)
        self._follow_focus()

    def presentation(self, **size: Any) -> Presentation:
        return Presentation(display=self.display, link=self.link, by=self.by, second=self.second, **size)

    def shown_links(self) -> pd.DataFrame:
        """The links that pass the filters. It is the same table until they or the results change."""
        comparison, display, links = self._shown_links
        if comparison is not self.findings.comparison or display != self.display:
            links = shown_links(self.findings.comparison, self.display)
            self._shown_links = self.findings.comparison, self.display, links
        return links

    def focus(self, variable: str | None) -> None:
        """Show only the links of `variable` and select the first, or show all again."""
        self.set_display(focus=variable)
        if variable is not None and variable not in (self.link or ()):
            self.select(first_link(self.findings.comparison, self.display) or self.link)

    def select(self, link: Link | None) -> None:
        self.link = link
        if link is None or self.shown is None:
            self.jobs.cancel("lags")
            self.lags = None
        else:
            self._fetch("lags", link, lag_curves, *link, self.shown.network)
        self._follow_link()

    def _fetch(self, name: str, subject: Any, analysis: Callable[..., xr.Dataset], *arguments: Any) -> None:
        """Fill the parameter `name` with the Curves that an analysis of the shown study gives."""
        request = self.shown
        assert request is not None
        self.jobs.start(
            name,
            lambda: request.result(analysis, *arguments),
            lambda values: setattr(self, name, Curves(subject, values)),
            lambda error: setattr(self, name, Curves(subject, problem=str(error))),
        )

    def _follow_link(self) -> None:
        variable = self.findings.scored_variable(self.link)
        if variable is not None and (self.training is None or self.training.subject != variable):
            self.training = Curves(variable)
            self._fetch("training", variable, training_curve, variable, self.findings.missing_settings)

    def _follow_focus(self) -> None:
        variable = self.display.focus
        if self.findings is None or variable not in self.findings.ringed:
            self.jobs.cancel("rule")
            self.rule = None
        elif self.rule is None or self.rule.subject != variable:
            self.rule = Curves(variable)
            self._fetch("rule", variable, rule_curves, variable, self.findings.network_settings)

    def _show(self, request: Request, comparison: xr.Dataset) -> None:
        earlier, self.shown = self.shown, request
        if request.name not in self.library:
            self.uploaded = request
        findings = Findings(
            study=request.compared(),
            network_settings=request.network,
            missing_settings=request.missing,
            comparison=comparison,
        )
        if earlier is None or earlier.study is not request.study:
            view = self._first_view(request, findings)
        else:
            view = self._kept_view(findings, same_split=earlier.network.by == request.network.by)
        self.jobs.cancel("training", "rule", "origins", "choices")
        self.param.update(findings=findings, lags=None, training=None, rule=None, **view)
        self.select(self.link)
        if findings.paired:
            self._diagnose(request)
        self.jobs.start(
            "missing",
            lambda: request.result(missing_information, request.missing),
            lambda scores: self._add(missing=scores),
            lambda error: self._add(skipped=str(error)),
        )

    def _first_view(self, request: Request, findings: Findings) -> dict[str, Any]:
        shown, problems = presentation(findings, request.view)
        if shown.display.top > MOST_TOP:
            shown = replace(shown, display=replace(shown.display, top=MOST_TOP))
            problems.append(f"The page draws {MOST_TOP} links at most.")
        if (tab := request.view.get("tab") or self.tab_name) not in self.tabs:
            problems.append(str(unknown("tab", str(tab)[:60], self.tabs)))
            tab = self.tab_name
        notice = f"{request.notice} {'Part of the view was not restored. ' * bool(problems)}{' '.join(problems)}"
        view = {name: getattr(shown, name) for name in ("display", "link", "by", "second")}
        return view | {"tab_name": tab, "notice": notice.strip()}

    def _kept_view(self, findings: Findings, same_split: bool) -> dict[str, Any]:
        """What is on show, as far as the new results allow."""
        comparison, display, link = findings.comparison, self.display, self.link
        if display.quantity not in quantities(comparison):
            display, link = presentation(findings, {})[0].display, None
        names = labels(comparison)
        if display.focus not in names:
            display = replace(display, focus=None)
        if not (link and set(link) <= set(names) and comparison["analysed"].loc[link]):
            link = first_link(comparison, display)
        return {"display": display, "link": link, "by": self.by if same_split else None, "notice": ""}

    def _diagnose(self, request: Request) -> None:
        """Find where the change starts, and only then, as it is less urgent, what rests on choices."""

        def located(origins: xr.Dataset) -> None:
            self._add(origins=origins)
            if links := leading_links(self.findings.comparison, request.network):
                self.jobs.start(
                    "choices",
                    lambda: request.result(examine, links, request.network),
                    lambda choices: self._add(choices=choices),
                    lambda error: None,  # no badge is given, and the Evidence tab says why
                )

        self.jobs.start(
            "origins",
            lambda: request.result(locate_changes, request.network),
            located,
            lambda error: self._add(no_origins=str(error)),
        )

    def _add(self, **results: Any) -> None:
        self.findings = replace(self.findings, **results)
        self._follow_link()
        self._follow_focus()
