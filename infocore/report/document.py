"""The report's page: one HTML file that needs nothing else."""

import base64
from collections.abc import Iterable, Mapping

import pandas as pd

from infocore.analyses.missing_words import CAVEATS, missing_verdict
from infocore.errors import listing
from infocore.figures.display import shown_links
from infocore.report import methods
from infocore.report.diagnosis import origin_sentence, readable_origins
from infocore.report.exports import EXPORTS, Presentation
from infocore.report.findings import Findings
from infocore.report.markup import Html, tag
from infocore.report.summary import (
    OBSERVED_KEY,
    column_titles,
    missing_sentence,
    nats,
    network_sentence,
    readable_links,
)

_STYLE = Html("""
body { font: 15px/1.5 system-ui, sans-serif; color: #1F2933; max-width: 58em; margin: auto; padding: 2em }
h1 { font-size: 1.6em; margin-bottom: 0.2em } h2 { font-size: 1.15em; margin-top: 2em }
.finding { font-size: 1.1em; font-weight: 600 } figure { margin: 2em 0 } img { width: 100% }
figcaption, .quiet { color: #616E7C; font-size: 0.9em } code { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; font-size: 0.9em; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 0.3em 0.8em 0.3em 0; border-bottom: 1px solid #E4E7EB }
""")


def document(findings: Findings, shown: Presentation, files: Mapping[str, bytes], left_out: Iterable[str]) -> str:
    """The page, with the figures among `files` inside it."""
    study = findings.study
    title = study.title or "infocore report"
    results = (result for result in (findings.comparison, findings.origins) if result is not None)
    notes = [*study.notes, *(line for result in results for line in result.attrs["notes"].splitlines()), *left_out]
    body = [
        tag("h1", title),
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
        _list(dict.fromkeys(notes)),
        *_provenance(findings, files),
    ]
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", title), tag("style", _STYLE))
    return "<!doctype html>\n" + tag("html", head, tag("body", Html("\n".join(body))), lang="en")


def _figures(findings: Findings, shown: Presentation, files: Mapping[str, bytes]) -> Iterable[Html]:
    for export in EXPORTS:
        if export.caption and (svg := files.get(f"{export.name}.svg")):
            source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
            image = Html(tag("img", src=source, alt=export.title).removesuffix("</img>"))
            yield tag("figure", image, tag("figcaption", export.caption(findings, shown)))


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
    return [tag("h2", "Links"), html_table(table.rename(columns=column_titles(findings))), key, _list(doubts)]


def _missing(findings: Findings) -> list[Html]:
    if (scores := findings.missing) is None:
        return []
    pairs = ((str(run), str(name)) for name in scores["variable"].values for run in scores["run"].values)
    verdicts = _list(missing_verdict(scores, run, name) for run, name in pairs)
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


def _list(lines: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def html_table(table: pd.DataFrame) -> Html:
    def cell(value: object) -> Html:
        return tag("td", "" if pd.isna(value) else nats(value) if isinstance(value, float) else value)

    rows = (tag("tr", *map(cell, row)) for row in table.itertuples(index=False))
    return tag("table", tag("tr", *(tag("th", title) for title in table.columns)), *rows)
