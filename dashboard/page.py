"""The page: its views, put together around one tab's state."""

import builtins
import importlib

import panel as pn
import panel_material_ui as mui

from dashboard.address import requested
from dashboard.mailbox import Mailbox
from dashboard.memory import released_on_close
from dashboard.resources import ASSETS, sample_names, samples
from dashboard.state import State
from dashboard.views import diagnosis, identification, information
from dashboard.views.address import AddressBar
from dashboard.views.curves import AXIS_THEME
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
from infocore.figures.palette import DARK, LIGHT, Theme
from infocore.report.workspace import Workspace
from infocore.study import Study

# A further tab is a Viewer that takes the state. It is built when it is first opened.
TABS: dict[str, type] = {"Ranked links": LinkTable, "Series": SeriesView, **diagnosis.TABS, **information.TABS}
TABS |= {"Data": DataView, **identification.TABS}

_HEIGHT = "max(calc(100vh - 310px), 450px)"  # of the network; a large one gets more
_BAR = "#16324A"


def page(study: Study | Workspace | None = None) -> mui.Page:
    """A new tab's page, opened on `study` or else on the first sample, as far as the address says nothing else."""
    _load_extension()
    library, names, saved = dict(samples()), dict(sample_names()), {}
    if study is not None:
        own = study if isinstance(study, Workspace) else Workspace(study, {})
        name = own.study.title or "Your study"
        library = {name: lambda: own.study} | {title: load for title, load in library.items() if title != name}
        saved[name] = own
        names.pop(name, None)
    document = pn.state.curdoc
    assert document is not None
    document.theme = AXIS_THEME
    state = State(library, Mailbox(document).deliver)
    state.saved = saved
    pn.state.on_session_destroyed(lambda _: state.jobs.close())
    layout = _layout(state, AddressBar(state, names))

    def follow_theme(*_: object) -> None:
        state.theme = DARK if layout.dark_theme else LIGHT

    layout.param.watch(follow_theme, "dark_theme")
    follow_theme()
    query = {key: [text.decode(errors="replace") for text in texts] for key, texts in pn.state.session_args.items()}
    state.load(lambda: requested(state, query, names))
    return released_on_close(layout)


def _load_extension() -> None:
    if hasattr(builtins, "__IPYTHON__"):
        # There pn.extension would also write Panel's scripts, which come from other hosts, into the notebook.
        importlib.import_module("panel.models.tabulator")
        pn.config.respect_explicit_sizing = True
    else:
        pn.extension("tabulator", respect_explicit_sizing=True)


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
    main = pn.Column(
        Notice(state),
        Summary(state),
        middle,
        Tabs(state, TABS),
        opening,
        export,
        address,
        sizing_mode="stretch_width",
        margin=(0, 14),
    )
    return mui.Page(
        title="infocore",
        logo=str(ASSETS / "logo.svg"),
        favicon=str(ASSETS / "logo.svg"),
        header=[
            pn.Row(
                StudyPicker(state),
                opening.button,
                Progress(state),
                export.button,
                sizing_mode="stretch_width",
            )
        ],
        sidebar=[Filters(state)],
        sidebar_width=216,
        main=[main],
        busy_indicator=None,
        theme_config={"light": _material(LIGHT), "dark": _material(DARK)},
        sx={
            "& .MuiToolbar-root": {"minHeight": "52px"},
            "& .header": {"background": _BAR, "color": "white", "boxShadow": "none"},
            "& .title": {"fontSize": "19px", "fontWeight": 600},
        },
    )


def _material(theme: Theme) -> dict[str, object]:
    return {
        "palette": {
            "primary": {"main": theme.accent},
            "background": {"default": theme.paper, "paper": theme.paper},
            "text": {"primary": theme.ink, "secondary": theme.muted},
        },
        "typography": {"fontSize": 12, "button": {"textTransform": "none"}},
        "shape": {"borderRadius": 6},
    }
