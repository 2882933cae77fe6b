"""Everything that can be exported. The page's Export dialog and the report both offer `EXPORTS`."""

import io
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

from infocore.analyses.curves import lag_curves
from infocore.analyses.missing_curves import training_curve
from infocore.analyses.missing_words import CAVEATS
from infocore.figures.display import Display, Link, labels, link_name, link_table, shown_links
from infocore.figures.export import FORMATS, figure_bytes
from infocore.figures.lags import lag_figure
from infocore.figures.missing import budget_figure
from infocore.figures.missing_curves import training_figure
from infocore.figures.network.figure import network_figure
from infocore.io.netcdf import NETCDF_LOCK
from infocore.io.tables import table_csv
from infocore.report.findings import Findings
from infocore.report.summary import link_sentence, network_caption


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """What is on show, and the size at which to export it."""

    display: Display
    link: Link | None = None
    width: str = "double"
    dpi: int = 300


Content = Callable[[Findings, Presentation, Iterable[str]], list[bytes]]  # a file for each format


@dataclass(frozen=True, eq=False)
class Export:
    name: str  # of the file, without its ending
    title: str
    formats: tuple[str, ...]
    content: Content
    offered: Callable[[Findings, Presentation], bool] = lambda findings, shown: True
    caption: Callable[[Findings, Presentation], str] | None = None  # figures have one


def _figure(draw: Callable[[Findings, Presentation], Figure]) -> Content:
    def content(findings: Findings, shown: Presentation, formats: Iterable[str]) -> list[bytes]:
        figure = draw(findings, shown)
        return [figure_bytes(figure, format, shown.dpi) for format in formats]

    return content


def _table(make: Callable[[Findings, Presentation], pd.DataFrame]) -> Content:
    return lambda findings, shown, formats: [table_csv(make(findings, shown))]


def _network(findings: Findings, shown: Presentation) -> Figure:
    return network_figure(findings.comparison, shown.display, shown.width)


def _lags(findings: Findings, shown: Presentation) -> Figure:
    assert shown.link is not None
    comparison, study = findings.comparison, findings.study
    curves = lag_curves(study, *shown.link, findings.network_settings)
    step = comparison.attrs.get("step_seconds")
    return lag_figure(curves, link_name(comparison, shown.link), step, study.run_labels, shown.width)


def _lags_caption(findings: Findings, shown: Presentation) -> str:
    assert shown.link is not None
    name, evidence = (
        link_name(findings.comparison, shown.link),
        link_sentence(findings.comparison, shown.link),
    )
    return f"Transfer entropy along {name} against the lag, with 95% intervals. {evidence}"


def _has_curves(findings: Findings, shown: Presentation) -> bool:
    return shown.link is not None and bool(findings.comparison["lag"].loc[shown.link].notnull())


def _links(findings: Findings, shown: Presentation, formats: Iterable[str]) -> list[bytes]:
    writers = {
        "csv": lambda _: table_csv(link_table(findings.comparison)),
        "nc": _netcdf,
        "graphml": _graphml,
    }
    return [writers[format](findings) for format in formats]


def _netcdf(findings: Findings) -> bytes:
    with NETCDF_LOCK, tempfile.TemporaryDirectory() as folder:
        findings.comparison.to_netcdf(path := Path(folder, "links.nc"))
        return path.read_bytes()


def _graphml(findings: Findings) -> bytes:
    graph, comparison = nx.DiGraph(), findings.comparison
    for (name, label), role in zip(labels(comparison).items(), comparison["role"].values, strict=True):
        graph.add_node(name, label=label, role=str(role))
    for row in link_table(comparison).to_dict("records"):
        ends = row.pop("source"), row.pop("target")
        graph.add_edge(*ends, **{str(key): value for key, value in row.items() if pd.notna(value) and value != ""})
    buffer = io.BytesIO()
    nx.write_graphml(graph, buffer)
    return buffer.getvalue()


def _shown_links(findings: Findings, shown: Presentation) -> pd.DataFrame:
    return shown_links(findings.comparison, shown.display).drop(columns="supported")


def _missing(findings: Findings, shown: Presentation) -> pd.DataFrame:
    assert findings.missing is not None
    return findings.missing.to_dataframe(["run", "variable"]).reset_index()


def _budget(findings: Findings, shown: Presentation) -> Figure:
    assert findings.missing is not None
    return budget_figure(findings.missing)


def _budget_caption(findings: Findings, shown: Presentation) -> str:
    return f"What each run captures of the observations, and what it misses. {CAVEATS}"


def _training(findings: Findings, shown: Presentation) -> Figure:
    curve = training_curve(findings.study, findings.scored_variable(shown.link), findings.missing_settings)
    return training_figure(curve, shown.width)


def _training_caption(findings: Findings, shown: Presentation) -> str:
    return (
        "The information that the benchmark captures against the amount of training data, and that of each "
        "run. The gap from a run up to the out-of-sample curve is its missing information."
    )


def _is_scored(findings: Findings, shown: Presentation) -> bool:
    return findings.missing is not None


EXPORTS = (
    Export(
        "network",
        "Network",
        FORMATS,
        _figure(_network),
        caption=lambda findings, shown: network_caption(findings, shown.display),
    ),
    Export("lags", "Lag curves of the selected link", FORMATS, _figure(_lags), _has_curves, _lags_caption),
    Export("budget", "Information budget", FORMATS, _figure(_budget), _is_scored, _budget_caption),
    Export(
        "training",
        "Missing information by training size",
        FORMATS,
        _figure(_training),
        _is_scored,
        _training_caption,
    ),
    Export("shown_links", "Table of the shown links", ("csv",), _table(_shown_links)),
    Export("links", "Table of all links", ("csv", "nc", "graphml"), _links),
    Export("missing", "Table of missing information", ("csv",), _table(_missing), _is_scored),
)
