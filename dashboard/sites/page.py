"""The page of a batch: all its sites or, where the address names one, that site's ordinary page."""

from pathlib import Path

import panel as pn
import panel_material_ui as mui

from dashboard.frame import built, frame
from dashboard.page import page
from dashboard.sites.export import SitesExportDialog
from dashboard.sites.overview import Overview
from dashboard.sites.scatter import ScatterView
from dashboard.sites.state import SITE_KEY, SitesState
from dashboard.sites.table import SiteTable
from dashboard.views.parts import Text, card, problem
from infocore.batch import words
from infocore.batch.across import Batch, open_batch, site_study
from infocore.errors import InputError, listing
from infocore.markup import tag


def batch_page(folder: Path) -> mui.Page:
    """The folder is read for each tab, so a reload shows how far a running batch has come."""
    return built(lambda: _batch_page(folder))


def _batch_page(folder: Path) -> mui.Page:
    message = ""
    if keys := pn.state.session_args.get(SITE_KEY):
        try:
            return page(site_study(folder, keys[0].decode(errors="replace")))
        except InputError as error:
            message = str(error)
    state = SitesState(open_batch(folder))
    export = SitesExportDialog(state)
    status = tag("p", f"{folder.name}: {words.status_sentence(state.batch)}", class_="line status")
    header = [Text(status, align="center", margin=(0, 24), styles={"color": "white"}).pane, export.button]
    views = [*([ScatterView(state)] if state.y else []), card(SiteTable(state))]
    body = [
        _summary(state.batch, message),
        Overview(state),
        pn.Row(*views, sizing_mode="stretch_width", margin=(10, 0), styles={"gap": "10px"}),
        _remarks(state.batch),
        export,
    ]
    return frame(header, body, state)


def _summary(batch: Batch, message: str) -> pn.pane.HTML:
    lines = (tag("p", line) for line in words.findings(batch) or ["No site has results."])
    failed = f"Failed: {listing(batch.failed, 5)}. The table's notes say why." if batch.failed else ""
    text = Text(margin=(6, 2, 8, 2))
    text.show(problem(message), tag("div", *lines, class_="summary"), tag("p", failed, class_="quiet"))
    return text.pane


def _remarks(batch: Batch) -> pn.pane.HTML:
    lines = [
        "A click on a point or on a site's name opens its study in a new tab.",
        words.CAVEAT,
        *words.remarks(batch),
    ]
    return Text(tag("ul", *(tag("li", line) for line in lines), class_="quiet remarks"), margin=(0, 0, 14, 0)).pane
