"""The figures and tables across sites. The report writes them all, and the page offers each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from infocore.batch import words
from infocore.batch.across import STARTS_AT, Batch
from infocore.batch.attributes import coordinates
from infocore.errors import unknown
from infocore.figures.export import FORMATS, figure_bytes
from infocore.figures.sites.scatter import MOST_TICKS, Scatter, scatter_figure
from infocore.figures.sites.shares import (
    CHANGED,
    MOST_BARS,
    SIGNIFICANT,
    STARTS,
    STATED,
    Shares,
    shares_figure,
    spread_figure,
)
from infocore.io.tables import table_csv

MOST_PANELS = 12
_FIGURES = ("starts", "link_shares", "link_errors", "missing_spread", "starts_map", "map", "scatter")
_TABLES = ("starts", "link_shares", "missing_spread", "sites", "site_links")
NAMES = (*(f"{name}.{format}" for name in _FIGURES for format in FORMATS), *(f"{name}.csv" for name in _TABLES))
CAPTIONS = {
    CHANGED: "The share of sites where each link's transfer entropy surely fell or rose. A change spreads downstream, "
    "so the link that changed most often need not be the cause.",
    STATED: "The share of sites where the latest run surely understates or overstates each observed link. Measurement "
    "noise lowers an observed value, which makes a model look as if it overstated the link.",
    SIGNIFICANT: "The share of sites where each link passed the test of significance.",
    STARTS: "The share of sites where each variable's own rule changed, given its parents and its past.",
}
SPREAD_CAPTION = (
    "Missing information across the sites: the median, the middle half (box) and the middle 90% (line). "
    "Below zero, the run beats the benchmark."
)


@dataclass(frozen=True, eq=False)
class SitesExport:
    name: str
    title: str
    table: pd.DataFrame | None = None
    draw: Callable[[str], Figure] | None = None  # at a width
    caption: str = ""

    @property
    def formats(self) -> tuple[str, ...]:
        return (*(FORMATS if self.draw else ()), *(() if self.table is None else ("csv",)))

    def content(self, formats: Iterable[str], width: str = "double") -> list[bytes]:
        formats = list(formats)
        figure = self.draw(width) if self.draw and formats != ["csv"] else None
        return [
            figure_bytes(figure, format) if figure and format != "csv" else table_csv(self.table) for format in formats
        ]


def link_views(batch: Batch) -> list[Shares]:
    """The ways in which this batch's links can be counted."""
    return [shares for shares in (CHANGED, STATED, SIGNIFICANT) if batch.links[shares.whole].any()]


def summaries(batch: Batch) -> list[SitesExport]:
    exports = []
    if len(batch.starts):
        exports.append(_shares("starts", STARTS.title, batch.starts, STARTS, with_table=True))
    views = link_views(batch)
    main = next((shares for shares in views if shares is not STATED), None)
    if main:
        exports.append(_shares("link_shares", "Links across sites", batch.links, main, with_table=True))
    elif len(batch.links):
        exports.append(SitesExport("link_shares", "Links across sites", batch.links))
    if STATED in views:
        exports.append(_shares("link_errors", "Links against the observations", batch.links, STATED, with_table=False))
    if len(batch.missing):
        draw = partial(spread_figure, batch.missing)
        exports.append(SitesExport("missing_spread", "Missing information", batch.missing, draw, SPREAD_CAPTION))
    return [
        *exports,
        SitesExport("sites", "Table of sites", batch.sites),
        SitesExport("site_links", "Table of each site's links", batch.site_links),
    ]


def _shares(name: str, title: str, table: pd.DataFrame, shares: Shares, with_table: bool) -> SitesExport:
    count = len(shares.rows(table))
    cut = f" These are the first {MOST_BARS} of {count:,}." if count > MOST_BARS else ""
    caption = f"{CAPTIONS[shares]} Numbers count sites.{cut}"
    return SitesExport(name, title, table if with_table else None, partial(shares_figure, table, shares), caption)


def map_axes(batch: Batch) -> tuple[str, str] | None:
    return coordinates(batch.sites[batch.attributes])


def telling_attributes(batch: Batch) -> list[str]:
    """The attributes that vary, other than the coordinates and text that is different at nearly every site."""
    most_kinds = min(MOST_TICKS, len(batch.sites) - 1)
    return [
        name
        for name in batch.attributes
        if name not in (map_axes(batch) or ())
        and (kinds := batch.sites[name].nunique()) > 1
        and (batch.sites[name].dtype.kind in "iuf" or kinds <= most_kinds)
    ]


def scatter_export(batch: Batch, name: str, title: str, scatters: Sequence[Scatter], caption: str = "") -> SitesExport:
    draw = partial(scatter_figure, batch.sites, scatters, partial(words.column_title, batch))
    return SitesExport(name, title, draw=draw, caption=caption)


def scatters(batch: Batch, measure: str | None, against: Sequence[str]) -> list[SitesExport]:
    """The `measure` on a map and `against` attributes, as far as the batch has any."""
    if not batch.measures:
        return []
    if measure is not None and measure not in batch.measures:
        raise unknown("measure", measure, batch.measures)
    for name in against:
        if name not in batch.attributes:
            raise unknown("attribute", name, batch.attributes)
    measure = measure or words.main_measure(batch) or batch.measures[0]
    exports, title = [], words.column_title(batch, measure)
    if axes := map_axes(batch):
        maps = (("starts_map", STARTS_AT, "The variable whose own rule changed most"), ("map", measure, title))
        for name, colour, subject in maps:
            if colour in batch.measures:
                caption = f"{subject}, by the sites' coordinates."
                exports.append(scatter_export(batch, name, "Map", [Scatter(*axes, colour, is_map=True)], caption))
    if chosen := (against or telling_attributes(batch))[:MOST_PANELS]:
        panels = [Scatter(name, measure) for name in chosen]
        exports.append(scatter_export(batch, "scatter", "Scatter", panels, f"{title}, against the sites' attributes."))
    return exports
