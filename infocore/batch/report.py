"""The report across sites: figures, tables and one page that needs nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

import pandas as pd

from infocore.batch import words
from infocore.batch.across import Batch
from infocore.batch.exports import NAMES, SitesExport, scatters, summaries
from infocore.batch.folder import write_file
from infocore.markup import Html, bullets, html_page, svg_figure, tag

REPORT_FILE = "report.html"
FILE_NAMES = (REPORT_FILE, *NAMES)
MOST_SHOWN_ATTRIBUTES = 8

_STYLE = """
body { max-width: 66em } figure { max-width: 58em } a { color: #0B6E99 } .sites { max-height: 80vh; overflow: auto }
td { white-space: nowrap } th { position: sticky; top: 0; background: white; vertical-align: bottom }
th button { all: unset; cursor: pointer } th button:focus-visible { outline: 2px solid #0B6E99 }
[aria-sort=ascending]::after { content: " ▲" } [aria-sort=descending]::after { content: " ▼" }
"""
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
        tag("p", words.status_sentence(batch), class_="quiet"),
        *(tag("p", sentence, class_="finding") for sentence in words.findings(batch)),
        bullets(words.remarks(batch)),
        *(svg_figure(files[f"{each.name}.svg"], each.title, each.caption) for each in exports if each.draw),
        tag("h2", "Sites"),
        tag("p", "A click on a title sorts the table. sites.csv has every measure and attribute.", class_="quiet"),
        tag("div", _table(batch), class_="sites"),
        *([tag("h2", "Failed sites"), bullets(failed)] if failed else []),
        tag("h2", "Methods"),
        tag("p", words.methods_paragraph(batch)),
        tag("script", _SORT),
    ]
    return html_page(title, body, _STYLE)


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
