"""The report's page: one HTML file that needs nothing else."""

import base64
from collections.abc import Iterable, Mapping

import pandas as pd

from infocore.analyses.missing_words import CAVEATS, missing_verdict
from infocore.figures.display import shown_links
from infocore.report import methods
from infocore.report.exports import EXPORTS, Presentation
from infocore.report.findings import Findings
from infocore.report.markup import Html, tag
from infocore.report.summary import column_titles, missing_sentence, nats, network_sentence, readable_links

_STYLE = Html("""
body { font: 15px/1.5 system-ui, sans-serif; color: #1F2933; max-width: 58em; margin: auto; padding: 2em }
h1 { font-size: 1.6em; margin-bottom: 0.2em } h2 { font-size: 1.15em; margin-top: 2em }
.finding { font-size: 1.1em; font-weight: 600 } figure { margin: 2em 0 } img { width: 100% }
figcaption, .quiet { color: #616E7C; font-size: 0.9em } code { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; font-size: 0.9em; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 0.3em 0.8em 0.3em 0; border-bottom: 1px solid #E4E7EB }
""")


def document(findings: Findings, shown: Presentation, files: Mapping[str, bytes]) -> str:
    """The page, with the figures among `files` inside it."""
    study = findings.study
    title = study.title or "infocore report"
    links = readable_links(findings, shown_links(findings.comparison, shown.display))
    notes = [*study.notes, *findings.comparison.attrs.get("notes", "").splitlines()]
    body = [
        tag("h1", title),
        tag("p", study.description, class_="quiet"),
        tag("p", network_sentence(findings), class_="finding"),
        tag("p", missing_sentence(findings), class_="finding" if findings.missing is not None else "quiet"),
        *_figures(findings, shown, files),
        tag("h2", "Links"),
        _table(links.rename(columns=column_titles(findings))),
        *_missing(findings),
        tag("h2", "Methods"),
        tag("p", methods.methods_paragraph(findings)),
        _list(notes),
        *_provenance(findings, shown),
    ]
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", title), tag("style", _STYLE))
    return "<!doctype html>\n" + tag("html", head, tag("body", Html("\n".join(body))), lang="en")


def _figures(findings: Findings, shown: Presentation, files: Mapping[str, bytes]) -> Iterable[Html]:
    for export in EXPORTS:
        if export.caption and (svg := files.get(f"{export.name}.svg")):
            source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
            image = Html(tag("img", src=source, alt=export.title).removesuffix("</img>"))
            yield tag("figure", image, tag("figcaption", export.caption(findings, shown)))


def _missing(findings: Findings) -> list[Html]:
    if (scores := findings.missing) is None:
        return []
    pairs = ((str(run), str(name)) for name in scores["variable"].values for run in scores["run"].values)
    verdicts = _list(missing_verdict(scores, run, name) for run, name in pairs)
    return [tag("h2", "Missing information"), verdicts, tag("p", CAVEATS, class_="quiet")]


def _provenance(findings: Findings, shown: Presentation) -> list[Html]:
    if not findings.study.sources:
        return []
    rows = [(run, *known) for run, known in methods.input_hashes(findings).items()]
    return [
        tag("h2", "Making it again"),
        tag("p", f"{methods.STUDY_FILE} holds every setting and names the runs' files. In its folder, run:"),
        tag("p", tag("code", methods.command(findings, shown))),
        _table(pd.DataFrame(rows, columns=["Run", "File", "SHA-256"])),
    ]


def _list(lines: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def _table(table: pd.DataFrame) -> Html:
    def cell(value: object) -> Html:
        return tag("td", "" if pd.isna(value) else nats(value) if isinstance(value, float) else value)

    rows = (tag("tr", *map(cell, row)) for row in table.itertuples(index=False))
    return tag("table", tag("tr", *(tag("th", title) for title in table.columns)), *rows)
