"""The page: its views, put together around one tab's state."""

import panel as pn
import panel_material_ui as mui

from dashboard.address import requested
from dashboard.frame import built, frame
from dashboard.mailbox import Mailbox
from dashboard.resources import sample_names, samples
from dashboard.state import State
from dashboard.views import diagnosis, identification, information
from dashboard.views.address import AddressBar
from dashboard.views.data import DataView
from dashboard.views.evidence import LinkEvidence, MissingEvidence, RuleEvidence
from dashboard.views.export import ExportDialog
from dashboard.views.filters import Filters
from dashboard.views.header import Notice, Progress, StudyPicker
from dashboard.views.links import LinkTable
from dashboard.views.network import NetworkView
from dashboard.views.opening import OpenDialog
from dashboard.views.series import SeriesView
from dashboard.views.summary import Summary
from dashboard.views.tabs import Tabs
from infocore.report.workspace import Workspace
from infocore.study import Study

# A further tab is a Viewer that takes the state. It is built when it is first opened.
TABS: dict[str, type] = {"Ranked links": LinkTable, "Series": SeriesView, **diagnosis.TABS, **information.TABS}
TABS |= {"Data": DataView, **identification.TABS}

_HEIGHT = "max(calc(100vh - 310px), 450px)"  # of the network; a large one gets more


def page(study: Study | Workspace | None = None) -> mui.Page:
    """A new tab's page, opened on `study` or else on the first sample, as far as the address says nothing else."""
    return built(lambda: _page(study))


def _page(study: Study | Workspace | None) -> mui.Page:
    library, names, saved = dict(samples()), dict(sample_names()), {}
    if study is not None:
        own = study if isinstance(study, Workspace) else Workspace(study, {})
        name = own.study.title or "Your study"
        library = {name: lambda: own.study} | {title: load for title, load in library.items() if title != name}
        saved[name] = own
        names.pop(name, None)
    document = pn.state.curdoc
    assert document is not None
    mailbox = Mailbox(document)
    state = State(library, mailbox.deliver)
    state.saved = saved
    pn.state.on_session_destroyed(lambda _: state.jobs.close())
    layout = _layout(state, AddressBar(state, names))
    query = {key: [text.decode(errors="replace") for text in texts] for key, texts in pn.state.session_args.items()}
    state.load(lambda: requested(state, query, names))
    mailbox.take_what_is_ready(lambda: state.jobs.busy)
    return layout


def _layout(state: State, address: AddressBar) -> mui.Page:
    opening, export = OpenDialog(state), ExportDialog(state)
    evidence = pn.Column(
        LinkEvidence(state),
        pn.Spacer(height=10),
        MissingEvidence(state),
        RuleEvidence(state),
        width=390,
        sizing_mode="stretch_height",
        styles={"max-height": _HEIGHT, "position": "sticky", "top": "8px"},
    )
    middle = pn.Row(
        NetworkView(state),
        evidence,
        sizing_mode="stretch_width",
        styles={"min-height": _HEIGHT, "gap": "10px"},
    )
    header = [StudyPicker(state), opening.button, Progress(state), export.button]
    body = [Notice(state), Summary(state), middle, Tabs(state, TABS), opening, export, address]
    return frame(header, body, state, sidebar=[Filters(state)], sidebar_width=216)
