"""How a study appears in a notebook, and the parts that the display of results shares."""

from collections.abc import Iterable, Sequence

import numpy as np

from infocore.errors import listing
from infocore.markup import Html, tag
from infocore.study.core import Study
from infocore.study.inventory import inventory

MOST_ROWS = 25


def study_html(study: Study) -> Html:
    found = inventory(study)
    rows = []
    for name, variable in study.variables.items():
        entries = [entry for entry in found.entries if entry.name == name]
        least, most = np.fmin.reduce([e.least for e in entries]), np.fmax.reduce([e.most for e in entries])
        runs = "all" if len(entries) == len(study.runs) else listing((entry.run for entry in entries), 3)
        gaps = max(entry.gaps for entry in entries)
        known = (name, variable.label, variable.role or "", variable.units)
        rows.append((*known, runs, f"{least:.4g} to {most:.4g}", gaps, entries[0].sparkline))
    links = "All pairs are tried." if study.links is None else f"Declared links: {len(study.links)}."
    return notebook_block(
        study.title or "Study",
        tag("p", study.description) if study.description else "",
        tag("p", f"{found.period}. Runs: {listing(study.runs)}. {links}"),
        notebook_table(("Variable", "Label", "Role", "Units", "In runs", "Range", "Most gaps", "Through time"), rows),
        folded("Notes", [*found.notes, *(f"Left out of {run}: {name} ({why})" for run, name, why in found.left_out)]),
    )


def notebook_block(title: str, *children: object) -> Html:
    """The classes keep MathJax away from a name with dollar signs."""
    return tag("div", tag("p", tag("b", title)), *children, class_="tex2jax_ignore mathjax_ignore")


def notebook_table(titles: Iterable[str], rows: Sequence[Iterable[object]], total: int | None = None) -> Html:
    """The first of the `rows`, of which there are `total` if not all are given."""

    def line(name: str, cells: Iterable[object]) -> Html:
        return tag("tr", *(tag(name, cell, style="text-align: left; white-space: pre") for cell in cells))

    body = tag("tbody", *(line("td", row) for row in rows[:MOST_ROWS]))
    more = (total or len(rows)) - MOST_ROWS
    table = tag("table", tag("thead", line("th", titles)), body, style="margin-left: 0")
    return tag("div", table, tag("p", f"And {more:,} more rows.") if more > 0 else "", style="overflow-x: auto")


def folded(title: str, lines: Sequence[str]) -> Html:
    items = tag("ul", *(tag("li", line) for line in lines))
    return tag("details", tag("summary", title), items) if lines else Html()
