"""The report across sites: figures, tables and one page that needs nothing else."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

import pandas as pd

from infocore.batch import words
from infocore.batch.across import Batch
from infocore.batch.exports import NAMES, SitesExport, scatters, summaries
from infocore.batch.folder import write_file
from infocore.markup import Html, tag

REPORT_FILE = "report.html"
FILE_NAMES = (REPORT_FILE, *NAMES)
MOST_SHOWN_ATTRIBUTES = 8

_STYLE = Html("""
body { font: 15px/1.5 system-ui, sans-serif; color: #1F2933; max-width: 66em; margin: auto; padding: 2em }
h1 { font-size: 1.6em; margin-bottom: 0.2em } h2 { font-size: 1.15em; margin-top: 2em } a { color: #0B6E99 }
.finding { font-size: 1.1em; font-weight: 600 } figure { margin: 2em 0; max-width: 58em } img { width: 100% }
figcaption, .quiet { color: #616E7C; font-size: 0.9em } .sites { max-height: 80vh; overflow: auto }
table { border-collapse: collapse; width: 100%; font-size: 0.85em; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 0.3em 0.8em 0.3em 0; border-bottom: 1px solid #E4E7EB } td { white-space: nowrap }
th { position: sticky; top: 0; background: white; vertical-align: bottom } th button { all: unset; cursor: pointer }
th button:focus-visible { outline: 2px solid #0B6E99 }
[aria-sort=ascending]::after { content: " ▲" } [aria-sort=descending]::after { content: " ▼" }
""")
# Each cell carries its rank in its column, so sorting compares whole numbers. Empty cells stay last.
_SORT = Html("""
for (const title of document.querySelectorAll(".sites th")) title.onclick = () => {
    const sign = title.ariaSort == "ascending" ? -1 : 1, body = title.closest("table").tBodies[0]
    const rank = row => sign * row.cells[title.cellIndex].dataset.rank || Number.MAX_SAFE_INTEGER
    for (const other of title.parentNode.children) other.ariaSort = null
    title.ariaSort = sign > 0 ? "ascending" : "descending"
    body.append(...[...body.rows].sort((one, other) => rank(one) - rank(other)))
}
""")


def write_report(batch: Batch, measure: str | None = None, against: Sequence[str] = ()) -> None:
    """Every file is made before any is written, so that a failure leaves an earlier report whole."""
    exports = [*summaries(batch), *scatters(batch, measure, against)]
    files = {
        f"{export.name}.{format}": content
        for export in exports
        for format, content in zip(export.formats, export.content(export.formats), strict=True)
    }
    files[REPORT_FILE] = _document(batch, exports, files).encode(errors="replace")
    for name in set(FILE_NAMES) - files.keys():
        (batch.folder / name).unlink(missing_ok=True)  # It would pass for part of this report.
    for name, content in files.items():
        write_file(batch.folder / name, content)


def _document(batch: Batch, exports: Iterable[SitesExport], files: Mapping[str, bytes]) -> str:
    title = f"Across sites: {batch.folder.resolve().name}"
    failed = [f"{site}: {problem}" for site, problem in batch.failed.items()]
    body = [
        tag("h1", title),
        tag("p", words.status_sentence(batch), class_="quiet"),
        *(tag("p", sentence, class_="finding") for sentence in words.findings(batch)),
        _list(words.remarks(batch)),
        *(_figure(export, files[f"{export.name}.svg"]) for export in exports if export.draw),
        tag("h2", "Sites"),
        tag("p", "A click on a title sorts the table. sites.csv has every measure and attribute.", class_="quiet"),
        tag("div", _table(batch), class_="sites"),
        *([tag("h2", "Failed sites"), _list(failed)] if failed else []),
        tag("h2", "Methods"),
        tag("p", words.methods_paragraph(batch)),
        tag("script", _SORT),
    ]
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", title), tag("style", _STYLE))
    return "<!doctype html>\n" + tag("html", head, tag("body", Html("\n".join(body))), lang="en")


def _list(lines: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def _figure(export: SitesExport, svg: bytes) -> Html:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = Html(tag("img", src=source, alt=export.title).removesuffix("</img>"))
    return tag("figure", image, tag("figcaption", export.caption))


def _table(batch: Batch) -> Html:
    sites = batch.sites
    names = ["site", "status", *words.shown_columns(batch), *batch.attributes[:MOST_SHOWN_ATTRIBUTES]]
    contents = {name: [words.cell_text(batch, name, value) for value in sites[name]] for name in names}
    contents["site"] = [_site_link(batch, *row) for row in sites[["site", "folder", "status"]].itertuples(index=False)]
    columns = (
        [
            tag("td", content, data_rank=rank + 1)
            for content, rank in zip(contents[name], pd.factorize(sites[name], sort=True)[0], strict=True)
        ]
        for name in names
    )
    titles = (tag("th", tag("button", words.column_title(batch, name))) for name in names)
    rows = (tag("tr", *cells) for cells in zip(*columns, strict=True))
    return tag("table", tag("thead", tag("tr", *titles)), tag("tbody", *rows))


def _site_link(batch: Batch, site: str, folder: str, status: str) -> str:
    """A link to the site's own report, or else to its tables."""
    page = REPORT_FILE if (batch.folder / folder / REPORT_FILE).exists() else ""
    return tag("a", site, href=f"./{quote(folder)}/{page}") if status == "done" else site
