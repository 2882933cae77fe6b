"""Exports of the network and its links."""

import io
import tempfile
from collections.abc import Iterable
from pathlib import Path

import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

from infocore.analyses.curves import lag_curves
from infocore.figures.display import labels, link_name, link_table, shown_links
from infocore.figures.export import FORMATS
from infocore.figures.lags import lag_figure
from infocore.figures.network.figure import network_figure
from infocore.io.netcdf import NETCDF_LOCK
from infocore.io.tables import table_csv
from infocore.report.exports.base import Export, Presentation, of_figure, of_table
from infocore.report.findings import Findings
from infocore.report.summary import link_sentence, network_caption


def _network(findings: Findings, shown: Presentation) -> Figure:
    return network_figure(findings.comparison, shown.display, shown.width, findings.ringed, findings.study.run_labels)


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


def has_link(findings: Findings, shown: Presentation) -> bool:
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


EXPORTS = (
    Export(
        "network",
        "Network",
        FORMATS,
        of_figure(_network),
        caption=lambda findings, shown: network_caption(findings, shown.display),
    ),
    Export("lags", "Lag curves of the selected link", FORMATS, of_figure(_lags), has_link, _lags_caption),
    Export("shown_links", "Table of the shown links", ("csv",), of_table(_shown_links)),
    Export("links", "Table of all links", ("csv", "nc", "graphml"), _links),
)
