"""The report's page: one HTML file that needs nothing else."""

from collections.abc import Iterable, Mapping

import pandas as pd

from infocore.analyses.missing_words import CAVEATS, missing_verdict
from infocore.errors import listing
from infocore.figures.display import shown_links
from infocore.markup import Html, bullets, html_page, svg_figure, tag
from infocore.report import methods
from infocore.report.diagnosis import origin_sentence, readable_origins
from infocore.report.exports import EXPORTS, Presentation
from infocore.report.findings import Findings
from infocore.report.summary import (
    OBSERVED_KEY,
    column_titles,
    missing_sentence,
    nats,
    network_sentence,
    readable_links,
)


def document(findings: Findings, shown: Presentation, files: Mapping[str, bytes], left_out: Iterable[str]) -> str:
    """The page, with the figures among `files` inside it."""
    study = findings.study
    title = study.title or "infocore report"
    results = (result for result in (findings.comparison, findings.origins) if result is not None)
    notes = [*study.notes, *(line for result in results for line in result.attrs["notes"].splitlines()), *left_out]
    body = [
        tag("p", study.description, class_="quiet"),
        tag("p", origin_sentence(findings), class_="finding"),
        tag("p", network_sentence(findings), class_="finding"),
        tag("p", missing_sentence(findings), class_="finding" if findings.missing is not None else "quiet"),
        *_figures(findings, shown, files),
        *_origins(findings),
        *_links(findings, shown),
        *_missing(findings),
        tag("h2", "Methods"),
        tag("p", methods.methods_paragraph(findings)),
        bullets(dict.fromkeys(notes)),
        *_provenance(findings, files),
    ]
    return html_page(title, body)


def _figures(findings: Findings, shown: Presentation, files: Mapping[str, bytes]) -> Iterable[Html]:
    for export in EXPORTS:
        if export.caption and (svg := files.get(f"{export.name}.svg")):
            yield svg_figure(svg, export.title, export.caption(findings, shown))


def _origins(findings: Findings) -> list[Html]:
    if findings.origins is None:
        return []
    return [tag("h2", "Where the change starts"), html_table(readable_origins(findings))]


def _links(findings: Findings, shown: Presentation) -> list[Html]:
    """The shown links, then each doubt with the links that it concerns."""
    links = shown_links(findings.comparison, shown.display)
    table = readable_links(findings, links)
    doubts = [
        f"{lead}{reason} ({listing(names.tolist())})"
        for column, lead in (("unresolved", "Unresolved: "), ("caveat", ""))
        for reason, names in table["link"].groupby(links[column])
        if reason
    ]
    key = tag("p", OBSERVED_KEY if "stated" in table else "", class_="quiet")
    return [tag("h2", "Links"), html_table(table.rename(columns=column_titles(findings))), key, bullets(doubts)]


def _missing(findings: Findings) -> list[Html]:
    if (scores := findings.missing) is None:
        return []
    pairs = ((str(run), str(name)) for name in scores["variable"].values for run in scores["run"].values)
    verdicts = bullets(missing_verdict(scores, run, name) for run, name in pairs)
    return [tag("h2", "Missing information"), verdicts, tag("p", CAVEATS, class_="quiet")]


def _provenance(findings: Findings, files: Mapping[str, bytes]) -> list[Html]:
    ways = {
        methods.WORKSPACE: "holds the data as analysed, every setting and the selection. In any folder that has it, "
        "this computes every table afresh:",
        methods.STUDY_FILE: "holds every setting and names the original files. Where it finds them, this starts "
        "from those:",
    }
    parts = []
    for source in (source for source in ways if source in files):
        parts += [tag("p", f"{source} {ways[source]}"), tag("p", tag("code", methods.command(findings, source)))]
    if rows := [(run, *known) for run, known in findings.study.inputs().items()]:
        parts.append(html_table(pd.DataFrame(rows, columns=["Run", "File", "SHA-256"])))
    return [tag("h2", "Making it again"), *parts] if parts else []


def html_table(table: pd.DataFrame) -> Html:
    def cell(value: object) -> Html:
        return tag("td", "" if pd.isna(value) else nats(value) if isinstance(value, float) else value)

    rows = (tag("tr", *map(cell, row)) for row in table.itertuples(index=False))
    return tag("table", tag("tr", *(tag("th", title) for title in table.columns)), *rows)
